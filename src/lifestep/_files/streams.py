"""Patterns that follow one another in one stream."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

from lifestep._files.compression import uncompressed
from lifestep._files.names import nearest, spelled_out
from lifestep._files.reading import load, load_text
from lifestep._files.request import Request
from lifestep._world import World

_NOT_TEXT = re.compile(rb"\x93NUMPY|PK\x03\x04|[\xfe\xff]{2}|.?\0")
_HEADER, _RUNS = re.compile(rb"(?i)\s*x\s*="), re.compile(rb"\s*[0-9bo$]*(?:\$[0-9bo$]*\s*$|o!)")
_JSON_LINE = re.compile(rb"\s*\[\s*\[.*\]\s*\]\s*$")
_OTHER_START = re.compile(rb"(?i)\[M2\]|#Life|!Name")


def worlds_in(stream: BinaryIO, name: str, request: Request) -> Iterator[tuple[str, World]]:
    """Each with where it was found. Text is read as it comes."""
    first = stream.readline()
    if first.startswith(b"\x1f\x8b"):
        yield from worlds_in(uncompressed(io.BytesIO(first + stream.read())), name, request)
    elif _NOT_TEXT.match(first):
        contents = load(io.BytesIO(first + stream.read()), name, request)
        yield from _numbered(name, contents.worlds)
    else:
        for number, text in _texts(chain([first.removeprefix(b"\xef\xbb\xbf")], stream)):
            place = name if number == 1 else f"{name}:{number}"
            yield from _numbered(place, load_text(text, place, request).worlds)


def _numbered(place: str, worlds: list[World]) -> Iterator[tuple[str, World]]:
    for number, world in enumerate(worlds):
        yield (f"{place}[{number}]" if len(worlds) > 1 else place), world


def _texts(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each pattern's first line number, and its text. What is in doubt is left to the readers."""
    held: list[bytes] = []
    start, has_cells, is_rle, has_header, found = 1, False, False, False, False
    for number, line in enumerate(lines, 1):
        if not is_rle and _OTHER_START.match(line):
            if has_cells:
                yield start, b"".join(held)
                held, found = [], True
            has_cells = has_header = False
        is_comment = line.lstrip().startswith((b"#",) if is_rle else (b"#", b"!"))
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
        if is_whole or (is_rle and not is_comment and b"!" in line):
            yield (number, line) if is_whole else (start, b"".join(held))
            held, has_cells, is_rle, found = [], False, False, True
    if has_cells or not found:
        yield start, b"".join(held)


def _is_whole(line: bytes, may_be_prose: bool) -> bool:
    text = line.decode(errors="replace")
    with suppress(ValueError):  # a damaged apgcode, which is about to be reported
        if not (_JSON_LINE.match(line) or spelled_out(text)):
            return not may_be_prose and bool(nearest(text, 0.5))  # a misspelled name
    return True
