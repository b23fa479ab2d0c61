"""The formats that can be written, and what each can hold."""

from collections.abc import Callable, Sequence
from typing import BinaryIO, NamedTuple

from lifestep._files import json_lists, macrocell, npy, npz, plaintext, png, rle_writing
from lifestep._files.comments import MOST_COMMENTS
from lifestep._pictures.render import require_pillow
from lifestep._rules.rule import Rule, as_rule
from lifestep._world import World
from lifestep._world.indexing import check_unpackable

Writer = Callable[[BinaryIO, World], None]


class Format(NamedTuple):
    write: Writer
    objection: Callable[[World], str | None]  # what it cannot hold of a world
    write_cells: Writer | None = None  # the cells alone, at a byte or two each
    text: bool = True
    batches: bool = False
    comments: bool = True


def _beyond_cells(world: World) -> str | None:
    """An array is read as Life with dead edges."""
    if (rule := world._universe.settings.rule) != as_rule("B3/S23"):
        return f"rule {rule}" if isinstance(rule, Rule) else "a rule for each board"
    return None if world.edges == "dead" else f"edges={world.edges!r}"


_JSON = Format(json_lists.write, _beyond_cells, json_lists.write, comments=False)
FORMATS = {
    "rle": Format(rle_writing.write, rle_writing.objection),
    "mc": Format(macrocell.write, macrocell.objection),
    "cells": Format(plaintext.write, plaintext.objection, plaintext.write_cells),
    "npz": Format(npz.write, lambda world: None, text=False, batches=True),
    "npy": Format(npy.write, _beyond_cells, npy.write, text=False, batches=True, comments=False),
    "json": _JSON,
    "jsonl": _JSON,
    "png": Format(
        png.write, lambda world: require_pillow(), text=False, batches=True, comments=False
    ),
}


def writer(name: str, worlds: Sequence[World], cells_only: bool = False) -> Writer:
    """What writes these worlds in a format, or an error if they would not resume from it."""
    chosen = FORMATS[name]
    if len(worlds) > 1 and chosen is not _JSON:
        raise ValueError(f".{name} cannot hold {len(worlds)} boards; use .jsonl")
    for world in worlds:
        if world._universe.batch_shape and not chosen.batches:
            raise ValueError(f".{name} cannot hold a batch; use .npz, or .npy for the cells alone")
        if chosen.write_cells:
            check_unpackable(world._universe, world._universe.box())
        if chosen.comments and len(world.comments) > MOST_COMMENTS:
            raise ValueError(f"the comments are over the limit of {MOST_COMMENTS:,} lines")
        if not (cells_only and chosen.write_cells) and (objection := _objection(name, world)):
            others = [f".{other}" for other in ("npz", "rle", "mc") if _holds(other, world)]
            alone = ", or world.to_numpy() for the cells alone" * bool(chosen.write_cells)
            raise ValueError(f".{name} cannot hold {objection}; use {' or '.join(others)}{alone}")
    return chosen.write_cells if cells_only and chosen.write_cells else chosen.write


def _objection(name: str, world: World) -> str | None:
    chosen, universe = FORMATS[name], world._universe
    spans = zip(universe.box(), universe.settings.open, strict=True)
    if chosen.text and chosen.comments and not all(span or is_open for span, is_open in spans):
        return "a bounded axis of no cells"
    return chosen.objection(world)


def _holds(name: str, world: World) -> bool:
    try:
        fits = FORMATS[name].batches or not world._universe.batch_shape
        return fits and not _objection(name, world)
    except ValueError:
        return False
