"""Telling a format from a file's content, and reading it."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from typing import BinaryIO, NamedTuple

from lifestep._base.arguments import MAX_CELLS
from lifestep._base.errors import prefixed
from lifestep._base.rule import Rule
from lifestep._base.types import Edges
from lifestep._files import json_lists, life105, life106, npy, plaintext, rle
from lifestep._files.placing import Pattern, Request, place_pattern
from lifestep._files.replacing import FilePath
from lifestep._files.source import Text, starts_with, uncompressed
from lifestep._world import World

# Each table is tried in order on the first line that is not blank.
_REFUSALS = {
    r"\[M2\]": "the macrocell format is not supported; save the pattern from Golly as RLE",
    r"(?i)#Life\s*(?!1\.0[56])[0-9]": "only versions 1.05 and 1.06 of this format are supported",
    r"#MCell": "the MCell format is not supported; save the pattern from Golly as RLE",
    r"(?i)<!doctype|<html": "this is a web page; download the pattern file itself",
    r".?PNG|GIF8": "this is a picture, which cannot be read as a pattern",
    r".{0,80}\x00": "this is not UTF-8 text; if it is a pattern, save it as UTF-8",
    r"[^#!\[{.*$0-9boxyAOX]": "this is not the start of RLE, plaintext, Life 1.05 or 1.06, or JSON",
}
_PATTERN_FORMATS: dict[str, tuple[str, Callable[[Text, Request], Pattern]]] = {
    r"(?i)#Life\s*1\.05": ("Life 1.05", life105.read),
    r"(?i)#Life\s*1\.06": ("Life 1.06", life106.read),
    r"!|[.Oo*][^$!0-9b]*\Z": ("plaintext", plaintext.read),
    r"": ("RLE", rle.read),
}


class Contents(NamedTuple):
    format: str
    worlds: list[World]
    comments: list[str]


def read(
    path: FilePath,
    *,
    rule: str | Rule | None = None,
    edges: Edges | None = None,
    shape: tuple[int, int] | None = None,
    max_cells: int = MAX_CELLS,
) -> World:
    """Load RLE, plaintext, Life 1.05 or 1.06, ``.npy`` or a JSON list of lists, gzipped or not.

    The content decides the format. A pattern file gives an open world unless it names a bounded
    grid, and an array gives dead edges.

    Parameters
    ----------
    rule, edges
        These replace the file's own.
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
    with open(os.fspath(path), "rb") as stream:
        world, *others = load(stream, os.fsdecode(path), request, most=2).worlds
    if others:
        raise ValueError(f"{path}: the file holds several boards; read takes one, so split it")
    return world


def load(stream: BinaryIO, name: str, request: Request, most: int | None = None) -> Contents:
    """Everything in a file, up to `most` boards. Errors begin with `name`."""
    try:
        return _load(uncompressed(stream), request, most)
    except ValueError as error:
        raise prefixed(f"{name}{',' if str(error).startswith('line ') else ':'} ", error) from None


def _load(stream: BinaryIO, request: Request, most: int | None) -> Contents:
    if starts_with(stream, npy.MAGIC):
        return Contents("NumPy", [npy.read(stream, request)], [])
    with closing(Text(stream)) as text:
        if not (first := text.line.strip()):
            raise ValueError("the file is empty")
        for sign, cause in _REFUSALS.items():
            if re.match(sign, first):
                raise text.error(cause)
        if first[0] in "[{":
            return Contents("JSON", list(islice(json_lists.read(text, request), most)), [])
        name, parse = next(kind for sign, kind in _PATTERN_FORMATS.items() if re.match(sign, first))
        return Contents(name, [place_pattern(parse(text, request), request)], text.comments)
