"""Reading a world from a path, an open file or text."""

import io
import os
import re
from collections.abc import Callable
from itertools import islice
from typing import IO, Any, BinaryIO, NamedTuple

from lifestep._base.arguments import MAX_CELLS
from lifestep._base.errors import prefixed
from lifestep._base.types import Edges
from lifestep._files import json_lists, life105, life106, macrocell, names, npy, npz, plaintext, rle
from lifestep._files.comments import encode
from lifestep._files.compression import first_bytes, uncompressed
from lifestep._files.placing import Pattern, place_pattern
from lifestep._files.recognising import recognise
from lifestep._files.replacing import FilePath, name_of
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import Rule
from lifestep._world import World

_READERS: dict[str, Callable[[Text, Request], Pattern]] = {
    "RLE": rle.read,
    "macrocell": macrocell.read,
    "plaintext": plaintext.read,
    "Life 1.05": life105.read,
    "Life 1.06": life106.read,
}


class Contents(NamedTuple):
    format: str
    worlds: list[World]
    loss: str = ""  # what else the file holds, which no world keeps


def read(
    path: FilePath | IO[Any],
    *,
    rule: str | Rule | None = None,
    edges: Edges | None = None,
    shape: tuple[int, int] | None = None,
    max_cells: int = MAX_CELLS,
) -> World:
    """Load a pattern file, a drawing, ``.npz``, ``.npy`` or JSON, from a name or an open file.

    The content decides the format and the compression. A pattern gives an open world unless it
    names a bounded grid, and an array or a grid of 0 and 1 gives dead edges.

    Parameters
    ----------
    rule, edges
        These replace the file's own. With bounded edges, the board is the one drawn.
    shape
        The (rows, columns) of a board to centre the pattern on. Its edges are dead unless the file
        or `edges` says otherwise.
    max_cells
        The most storage, padding included, that the world may take, now or as it grows.

    Raises
    ------
    ValueError
        With the file, line and cause, if the file cannot be read exactly or is too large.
    """
    request = Request(rule, edges, shape, max_cells)
    if hasattr(path, "read"):
        name = name_of(path) or "the file"
        return _only_world(load(io.BytesIO(_as_bytes(path.read())), name, request, most=2), name)
    if "\n" in (name := os.fsdecode(path)) and not os.path.exists(name):
        raise ValueError("the name has several lines; if it is a pattern's text, use loads")
    with open(path, "rb") as stream:
        return _only_world(load(stream, name, request, most=2), name)


def loads(
    text: str | bytes,
    *,
    rule: str | Rule | None = None,
    edges: Edges | None = None,
    shape: tuple[int, int] | None = None,
    max_cells: int = MAX_CELLS,
) -> World:
    """`read`, from the text itself, or from an apgcode or the name of a classic pattern.

    Examples
    --------
    >>> loads("bo$2bo$3o!")
    <World 3 x 3, B3/S23, edges='open', generation 0, population 5>
    >>> loads("Beehive") == loads("xs6_696").rotated()
    True
    """
    request = Request(rule, edges, shape, max_cells)
    return _only_world(load_text(_as_bytes(text), "the text", request, most=2), "the text")


def _as_bytes(content: object) -> bytes:
    if isinstance(content, str):
        return encode(content)
    if not isinstance(content, bytes | bytearray | memoryview):
        raise TypeError(f"text is of type {type(content).__name__}; it must be str or bytes")
    return bytes(content)


def _only_world(contents: Contents, name: str) -> World:
    world, *others = contents.worlds
    if others:
        raise ValueError(f"{name}: the file holds several boards; a World is one, so split it")
    return world


def load_text(text: bytes, name: str, request: Request, most: int | None = None) -> Contents:
    """As `load`, but it may also be an apgcode or a pattern's name."""
    if not re.fullmatch(rb"\s*+[^$!#\n]++\s*+", text):
        return load(io.BytesIO(text), name, request, most)
    line = text.decode(errors="replace")
    try:
        runs = names.spelled_out(line)
    except ValueError as error:
        raise prefixed(f"{name}: ", error) from None
    try:
        return load(io.BytesIO(runs.encode() if runs else text), name, request, most)
    except ValueError:
        if runs or re.fullmatch(r"[\d\sbo]+", line) or not (near := names.nearest(line, 0)):
            raise
        raise ValueError(
            f"{name}: no pattern is named {line.strip()!r}; the nearest are {near}"
        ) from None


def load(stream: BinaryIO, name: str, request: Request, most: int | None = None) -> Contents:
    """Everything in a file, up to `most` boards. Errors begin with `name`."""
    try:
        return _load(uncompressed(stream), request, most)
    except ValueError as error:
        raise prefixed(f"{name}{',' if str(error).startswith('line ') else ':'} ", error) from None


def _load(stream: BinaryIO, request: Request, most: int | None) -> Contents:
    if first_bytes(stream).startswith(npy.MAGIC):
        return Contents("NumPy", [npy.read(stream, request)])
    if first_bytes(stream).startswith(npz.MAGIC):
        world, is_bare = npz.read(stream, request)
        return Contents("NumPy" if is_bare else "NumPy archive", [world])
    text = Text(stream)
    if (name := recognise(text)) == "JSON":
        contents = Contents(name, list(islice(json_lists.read(text, request), most)))
    else:
        pattern = _READERS[name](text, request)
        contents = Contents(name, [place_pattern(pattern, request)], pattern.loss)
    contents.worlds[0].comments = text.comments
    return contents
