"""Reading a world from a path, an open file or text."""

import io
import os
import re
from itertools import islice
from typing import IO, Any, BinaryIO, NamedTuple

from lifestep._base.arguments import MAX_CELLS
from lifestep._base.errors import restated
from lifestep._base.types import Edges
from lifestep._files import names
from lifestep._files.compression import first_bytes, uncompressed
from lifestep._files.formats import READERS, json_lists, npy, npz
from lifestep._files.placing import place_pattern
from lifestep._files.recognising import binary_format, looks_like_coordinates, text_format
from lifestep._files.replacing import FilePath, name_of
from lifestep._files.request import Request
from lifestep._files.text import Text, encode, printable
from lifestep._rules.rule import Rule
from lifestep._world import World


class Contents(NamedTuple):
    format: str
    worlds: list[World]
    is_history: bool = False  # `Pattern` explains this field and the next.
    is_array: bool = False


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
        stream = io.BytesIO(_as_bytes(path.read()))
        return _only_world(load(stream, name, request, most=2), name)
    name = os.fsdecode(path)
    if "\n" in name and not os.path.exists(name):
        raise ValueError("the name has several lines; if it is a pattern's text, use loads")
    with open(path, "rb") as file:
        return _only_world(load(file, name, request, most=2), name)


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
    if len(contents.worlds) > 1:
        cause = "the file holds several boards; a World is one, so split it"
        raise _located(ValueError(cause), name)
    return contents.worlds[0]


def load_text(text: bytes, name: str, request: Request, most: int | None = None) -> Contents:
    """As `load`, but the text may also be an apgcode or a pattern's name."""
    could_be_a_name = re.fullmatch(rb"\s*+[^$!#\n]++\s*+", text)
    line = text.decode(errors="replace").strip() if could_be_a_name else ""
    try:
        runs = names.spelled_out(line)
    except ValueError as error:
        raise _located(error, name) from None
    try:
        return load(io.BytesIO(runs.encode() if runs else text), name, request, most)
    except ValueError:
        is_cells = re.fullmatch(r"[\d\sboOxX_-]+", line)
        nearest = names.nearest(line, 0)
        if runs or is_cells or not nearest:
            raise
    raise _located(ValueError(f"no pattern is named {line!r}; the nearest are {nearest}"), name)


def load(stream: BinaryIO, name: str, request: Request, most: int | None = None) -> Contents:
    """Everything in a file, up to `most` boards. Errors begin with `name`."""
    try:
        return _load(uncompressed(stream), request, most)
    except ValueError as error:
        raise _located(error, name) from None


def _load(stream: BinaryIO, request: Request, most: int | None) -> Contents:
    format = binary_format(first_bytes(stream))
    if format == "npy":
        return Contents("NumPy", [npy.read(stream, request)], is_array=True)
    if format == "npz":
        world, is_array = npz.read(stream, request)
        return Contents("NumPy" if is_array else "NumPy archive", [world], is_array=is_array)
    text = Text(stream)
    start = text.ahead()
    try:
        return _load_boards(text, request, most)
    except ValueError:
        if not looks_like_coordinates(start):
            raise
    raise ValueError(
        "these look like coordinates; give (row, column) pairs to World.from_coordinates(pairs), "
        "or save them as lines of 'x y' below the line '#Life 1.06'"
    )


def _load_boards(text: Text, request: Request, most: int | None) -> Contents:
    format = text_format(text)
    if format == "JSON":
        worlds = list(islice(json_lists.read(text, request), most))
        contents = Contents(format, worlds, is_array=True)
    else:
        pattern = READERS[format].read(text, request)
        world = place_pattern(pattern, request)
        contents = Contents(format, [world], pattern.is_history, pattern.is_array)
    contents.worlds[0].comments = text.comments
    return contents


def _located(error: ValueError, name: str) -> ValueError:
    """The error with the file's name in front, and nothing in it that a terminal would obey."""
    joint = ", " if str(error).startswith("line ") else ": "
    return restated(error, printable(f"{name}{joint}{error}"))
