"""A module for each file format, and the two tables that list them.

To read a new format, add a module with ``read(text, request) -> Pattern`` and a SIGNATURE, and give
it a row in READERS. `life.read_106` is the shortest example. A format without a signature needs a
test in ../recognising.py instead. To write one, add ``write(stream, universe, comments)`` and
``cannot_hold(universe, comments)``, and a row in FORMATS. A binary format is recognised by
`binary_format` in ../recognising.py, and read from ../reading.py.

Three modules are shared by formats: headers.py, drawing.py and labels.py.
"""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from lifestep._files.formats import dblife, json_lists, life, macrocell, npy, npz, plaintext, rle
from lifestep._files.formats.headers import Comments
from lifestep._files.placing import Pattern
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import Rule, as_rule
from lifestep._storage.universe import Universe

Writer = Callable[[BinaryIO, Universe, Comments], None]


class Reader(NamedTuple):
    read: Callable[[Text, Request], Pattern]
    signature: str | None  # A line that starts with this regular expression begins such a file.


# These hold patterns. JSON, .npy and .npz hold whole boards, and ../reading.py calls them itself.
READERS = {
    "RLE": Reader(rle.read, rle.SIGNATURE),
    "macrocell": Reader(macrocell.read, macrocell.SIGNATURE),
    "plaintext": Reader(plaintext.read, plaintext.SIGNATURE),
    "Life 1.05": Reader(life.read_105, life.SIGNATURE_105),
    "Life 1.06": Reader(life.read_106, life.SIGNATURE_106),
    "dblife": Reader(dblife.read, None),
}


class Format(NamedTuple):
    write: Writer | None  # A picture has none: ../writing.py hands it to lifestep._pictures.
    cannot_hold: Callable[[Universe, Comments], str | None]  # It names what would be lost.
    write_cells: Writer | None = None  # It writes the cells alone, at a byte or two each.
    text: bool = True
    batches: bool = False
    comments: bool = True
    many_worlds: bool = False  # One may follow another in the same file.

    @property
    def is_picture(self) -> bool:
        return self.write is None


def _nothing(universe: Universe, comments: Comments) -> None:
    return None


def _more_than_cells(universe: Universe, comments: Comments) -> str | None:
    """An array is read as Life with dead edges, so it cannot hold any other world."""
    rule, edges = universe.settings.rule, universe.settings.edges
    if rule != as_rule("Life"):
        return f"rule {rule}" if isinstance(rule, Rule) else "a rule for each board"
    if edges != ("dead", "dead"):
        return f"edges={edges[0] if edges[0] == edges[1] else edges!r}"
    return None


_JSON = Format(
    json_lists.write, _more_than_cells, json_lists.write, comments=False, many_worlds=True
)

# The formats that can be written, by the ending of a file's name.
FORMATS = {
    "rle": Format(rle.write, rle.cannot_hold),
    "mc": Format(macrocell.write, macrocell.cannot_hold),
    "cells": Format(plaintext.write, plaintext.cannot_hold, plaintext.write_cells),
    "npz": Format(npz.write, _nothing, text=False, batches=True),
    "npy": Format(npy.write, _more_than_cells, npy.write, text=False, batches=True, comments=False),
    "json": _JSON,
    "jsonl": _JSON,
    "png": Format(None, _nothing, text=False, batches=True, comments=False),
}
