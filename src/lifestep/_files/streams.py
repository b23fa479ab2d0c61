"""Patterns that follow one another in one stream, as `cat` or a search program gives them."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, cast

from lifestep._files import names
from lifestep._files.compression import GZIP_MAGIC, uncompressed
from lifestep._files.formats import rle
from lifestep._files.formats.labels import find_labels
from lifestep._files.reading import Contents, load, load_text
from lifestep._files.recognising import binary_format, format_begun_by
from lifestep._files.request import Request
from lifestep._files.text import as_text, encode
from lifestep._world import World

# If a file lacks its last line end, the next one starts on the same line, after the `!`.
_JOINT = re.compile(rf"(?<=!)(?=[ \t]*(?:#[A-Za-z]|{rle.SIGNATURE}))")

Found = tuple[str, World, bool]  # These are its place, the world, and whether it was an array.


def patterns_in(stream: BinaryIO, name: str, request: Request) -> Iterator[Found]:
    """Text is read as it comes, so the stream may go on for ever."""
    with io.BufferedReader(cast(io.RawIOBase, stream)) as buffered:
        start = buffered.peek(8)[:8]
        if start.startswith(GZIP_MAGIC):
            yield from patterns_in(uncompressed(io.BytesIO(buffered.read())), name, request)
        elif binary_format(start):
            yield from _numbered(name, load(io.BytesIO(buffered.read()), name, request))
        else:
            with as_text(buffered, start, newline="") as lines:
                for number, text in _split(_lines(lines)):
                    place = name if number == 1 else f"{name}:{number}"
                    yield from _numbered(place, load_text(encode(text), place, request))


def _numbered(place: str, contents: Contents) -> Iterator[Found]:
    for number, world in enumerate(contents.worlds):
        suffix = f"[{number}]" if len(contents.worlds) > 1 else ""
        yield place + suffix, world, contents.is_array


def _lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        parts = [line] if line.startswith(("#", "!")) else _JOINT.split(line)
        for part in parts:
            yield number, part


def _split(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The number of each pattern's first line, and its text. Any doubt is left to the readers.

    A name, an apgcode or a board of JSON is one line. RLE ends at its `!`. Any other pattern goes
    on until a line begins a new file.
    """
    first_lines = list(islice(lines, 3))
    # A name that stands above a drawing is its title, and not a pattern of its own.
    has_title = bool(find_labels("".join(line for _, line in first_lines)).titles)
    held: list[str] = []  # These are the lines of the present pattern, from line `start` on.
    start = 1
    has_cells = is_rle = False  # Both are about the lines held.
    is_first = True
    may_be_prose = False  # Prose often follows RLE that has a header.
    for number, line in chain(first_lines, lines):
        begun = None if is_rle else format_begun_by(line)
        if begun not in (None, "RLE", "JSON"):
            if has_cells:
                yield start, "".join(held)
                held, is_first = [], False
            has_cells = may_be_prose = False
        is_comment = line.lstrip().startswith("#" if is_rle else ("#", "!"))
        is_header = begun == "RLE" and bool(re.match(rle.HEADER_START, line.lstrip()))
        if is_header:  # Any text that is held may be a title.
            has_cells = is_rle = may_be_prose = True
        elif is_first and has_title:
            has_cells = True
        elif not (has_cells or is_comment or line.isspace()):
            if begun == "JSON" or _is_name(line, or_misspelled=not (is_first or may_be_prose)):
                yield number, line
                held, is_first, may_be_prose = [], False, False
                continue
            if may_be_prose and begun != "RLE":
                held = []
                continue
            has_cells, is_rle, may_be_prose = True, begun == "RLE", False
        if not held:
            if line.isspace() and not is_first:
                continue
            start = number
        held.append(line)
        if is_rle and not is_comment and "!" in line:
            yield start, "".join(held)
            held, has_cells, is_rle, is_first = [], False, False, False
    if has_cells or is_first:
        yield start, "".join(held)


def _is_name(line: str, or_misspelled: bool) -> bool:
    try:
        if names.spelled_out(line):
            return True
    except ValueError:
        return True  # It is a damaged apgcode, which reading it will report.
    return or_misspelled and bool(names.nearest(line, 0.5))
