"""Patterns that follow one another in one stream."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO, cast

from lifestep._files import npy, npz
from lifestep._files.comments import encode
from lifestep._files.compression import GZIP_MAGIC, uncompressed
from lifestep._files.names import nearest, spelled_out
from lifestep._files.reading import load, load_text
from lifestep._files.request import Request
from lifestep._world import World

_HEADER = re.compile(r"(?i)\s*x\s*=")
_RUNS = re.compile(r"\s*[0-9bo$]*(?:\$[0-9bo$]*\s*$|o!)")
_JOINED = re.compile(r"(?<=!)(?=[ \t]*(?:x\s*=|#[A-Za-z]|[0-9bo$]+!))")  # as `cat` joins files
_JSON_LINE = re.compile(r"\s*\[\s*\[.*\]\s*\]\s*$")
_OTHER_START = re.compile(r"(?i)\[M2\]|#Life|!Name")


def worlds_in(stream: BinaryIO, name: str, request: Request) -> Iterator[tuple[str, World]]:
    """Each with where it was found. Text is read as it comes."""
    with io.BufferedReader(cast(io.RawIOBase, stream)) as buffered:
        first = buffered.peek(8)[:8]
        if first.startswith(GZIP_MAGIC):
            yield from worlds_in(uncompressed(io.BytesIO(buffered.read())), name, request)
        elif first.startswith((npy.MAGIC, npz.MAGIC)):
            yield from _numbered(name, load(io.BytesIO(buffered.read()), name, request).worlds)
        else:
            lines = io.TextIOWrapper(buffered, json.detect_encoding(first), "surrogateescape", "")
            for number, text in _texts(lines):
                place = name if number == 1 else f"{name}:{number}"
                yield from _numbered(place, load_text(encode(text), place, request).worlds)


def _numbered(place: str, worlds: list[World]) -> Iterator[tuple[str, World]]:
    for number, world in enumerate(worlds):
        yield (f"{place}[{number}]" if len(worlds) > 1 else place), world


def _lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        for part in [line] if line.startswith(("#", "!")) else _JOINED.split(line):
            yield number, part


def _texts(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each pattern's first line number, and its text. What is in doubt is left to the readers."""
    held: list[str] = []
    start, has_cells, is_rle, has_header, found = 1, False, False, False, False
    for number, line in _lines(lines):
        if not is_rle and _OTHER_START.match(line):
            if has_cells:
                yield start, "".join(held)
                held, found = [], True
            has_cells = has_header = False
        is_comment = line.lstrip().startswith(("#",) if is_rle else ("#", "!"))
        is_whole = False
        if not (has_cells or is_comment or line.isspace()):
            is_whole = _is_whole(line, may_be_prose=has_header or not found)
            is_rle = not is_whole and bool(_HEADER.match(line) or _RUNS.match(line))
            if has_header and not (is_whole or is_rle):
                held = []  # prose, which often follows RLE
                continue
            has_cells, has_header = True, bool(_HEADER.match(line))
        if held or not (found and line.isspace()):
            start = start if held else number
            held.append(line)
        if is_whole or (is_rle and not is_comment and "!" in line):
            yield (number, line) if is_whole else (start, "".join(held))
            held, has_cells, is_rle, found = [], False, False, True
    if has_cells or not found:
        yield start, "".join(held)


def _is_whole(text: str, may_be_prose: bool) -> bool:
    with suppress(ValueError):  # a damaged apgcode, which is about to be reported
        if not (_JSON_LINE.match(text) or spelled_out(text)):
            return not may_be_prose and bool(nearest(text, 0.5))  # a misspelled name
    return True
