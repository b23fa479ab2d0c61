"""Patterns that follow one another in one stream, as `cat` or a search program gives them."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile, tee
from typing import BinaryIO, cast

from lifestep._files import names
from lifestep._files.compression import GZIP_MAGIC, uncompressed
from lifestep._files.formats import rle
from lifestep._files.formats.drawing import Line
from lifestep._files.formats.labels import find_labels
from lifestep._files.reading import Contents, load, load_text
from lifestep._files.recognising import binary_format, format_begun_by
from lifestep._files.request import Request
from lifestep._files.text import OPENING, as_text, encode
from lifestep._world import World

# If a file lacks its last line end, the next one starts on the same line, after the `!`.
_JOINT = re.compile(rf"(?<=!)(?=[ \t]*(?:#[A-Za-z]|{rle.SIGNATURE}))")
_HEADER = re.compile(rf"\s*{rle.HEADER_START}")

Found = tuple[str, World, bool]  # Where a world was found, the world, and whether it was an array.


def patterns_in(stream: BinaryIO, name: str, request: Request) -> Iterator[Found]:
    """Each world in a stream. Text is read as it comes, so the stream may go on for ever."""
    with io.BufferedReader(cast(io.RawIOBase, stream)) as buffered:
        start = buffered.peek(8)[:8]
        if start.startswith(GZIP_MAGIC):
            yield from patterns_in(uncompressed(io.BytesIO(buffered.read())), name, request)
        elif binary_format(start):
            yield from _numbered(name, load(io.BytesIO(buffered.read()), name, request))
        else:
            with as_text(buffered, start, newline="") as lines:
                for pattern in _split(_lines(lines)):
                    number, _ = pattern[0]
                    text = "".join(line for _, line in pattern)
                    place = name if number == 1 else f"{name}:{number}"
                    yield from _numbered(place, load_text(encode(text), place, request))


def _numbered(place: str, contents: Contents) -> Iterator[Found]:
    for number, world in enumerate(contents.worlds):
        suffix = f"[{number}]" if len(contents.worlds) > 1 else ""
        yield place + suffix, world, contents.is_array


def _lines(lines: Iterable[str]) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        parts = [line] if line.startswith(("#", "!")) else _JOINT.split(line)
        for part in parts:
            yield number, part


def _split(lines: Iterator[Line]) -> Iterator[list[Line]]:
    """The lines of each pattern. Lines that make no sense are passed on, for a reader to refuse.

    A name, an apgcode or a board of JSON is one line. RLE ends at its `!`. Any other pattern goes
    on until a line begins a new file.
    """
    (lines,) = tee(lines, 1)  # A copy of this can look ahead without moving it.
    held: list[Line] = []
    has_begun = False  # The lines that are held are more than comments.
    is_first = True
    may_be_prose = False  # Prose often follows RLE that has a header.
    for number, line in lines:
        format = format_begun_by(line)
        if format not in (None, "RLE", "JSON"):
            if has_begun:
                yield held
                held, is_first = [], False
            has_begun = may_be_prose = False
        is_header = format == "RLE" and bool(_HEADER.match(line))
        is_comment = line.lstrip().startswith(("#", "!"))

        if line.isspace() and not (held or is_first):
            continue
        if line.isspace() or is_comment or (has_begun and not is_header):
            held.append((number, line))
        elif format == "RLE":
            # A fence would close only after the pattern's end, so its opening is removed.
            above = [(at, OPENING.sub("", text)) for at, text in held]
            yield above + _to_end_of_rle(chain([(number, line)], lines))
            held, has_begun, is_first, may_be_prose = [], False, False, is_header
        elif format == "JSON" or _is_name(line, or_misspelled=not (is_first or may_be_prose)):
            has_begun = format != "JSON" and _is_title(line, below=tee(lines)[1])
            if has_begun:
                held.append((number, line))
            else:
                yield [(number, line)]
                held, is_first, may_be_prose = [], False, False
        elif may_be_prose:
            held = []
        else:
            held.append((number, line))
            has_begun = True
    if has_begun or is_first:
        yield held or [(1, "")]


def _is_title(name: str, below: Iterator[Line]) -> bool:
    """A name just above RLE's header or a drawing is not a pattern of its own."""
    texts = [text for _, text in islice(below, 2)]
    if _HEADER.match("".join(texts)):
        return True
    rows = takewhile(lambda text: not format_begun_by(text), texts)
    return bool(find_labels(name + "".join(rows)).titles)


def _to_end_of_rle(lines: Iterable[Line]) -> list[Line]:
    taken = []
    for number, line in lines:
        taken.append((number, line))
        if "!" in line and not line.lstrip().startswith("#"):
            break
    return taken


def _is_name(line: str, or_misspelled: bool) -> bool:
    try:
        if names.spelled_out(line):
            return True
    except ValueError:
        return True  # It is a damaged apgcode, which reading it will report.
    return or_misspelled and bool(names.nearest(line, 0.5))
