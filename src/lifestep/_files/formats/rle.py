"""Run-length encoding, with Golly's extensions. A glider is ``bo$2bo$3o!``.

A run is an optional count and a letter: `b` for dead cells, `o` for live ones, `$` for row ends.
Files have millions of runs, so NumPy reads and writes a page of them at a time.
"""

import re
import reprlib
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from lifestep._base.arguments import MAX_CELLS
from lifestep._base.boxes import Box, box_at, extent
from lifestep._base.types import Cells, Counts
from lifestep._files.formats import headers
from lifestep._files.formats.headers import Comments
from lifestep._files.formats.labels import could_be_title
from lifestep._files.placing import (
    ALIVE,
    DEAD,
    NEXT_ROW,
    BoundedGrid,
    Cursor,
    Patch,
    Pattern,
    centred,
    check_box,
    gather_patches,
)
from lifestep._files.request import Request, fits, size_text
from lifestep._files.text import MOST_COMMENTS, PAGE, LineError, Text, encode
from lifestep._storage.universe import Universe

HEADER_START = r"[xX]\s*="
SIGNATURE = rf"(?i:#CXRLE)|{HEADER_START}|[0-9bo]*+\$[0-9bo$]*+(?:!|\s*$)|[0-9bo]*o!"
# "#R x y" is no rule but a position, which Golly ignores.
RULE_LINE = r"#r(?:[ \t]|[bBsS]?[0-9/]|Life|MAP)|#R +(?:\S*(?:/|_[bBsS][0-9])|MAP)"

_HEADER = r"(?i)x\s*=\s*([0-9]{1,30})[\s,]*y\s*=\s*([0-9]{1,30})[\s,]*((?:[a-z_]+\s*=.*?)?),?"
_FIELD_NAME = r"(?:^|[\s,])([A-Za-z_]+) ?=(?!=)"  # A MAP string may end in "==".
_EXTENSIONS = {"pos": r"(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})", "gen": r"([0-9]{1,4000})"}
_COMMENT = rf"(?m)^[ \t]*(?!{RULE_LINE})#.*"
_WORD = r"[^\W\dbo]{2}"  # Runs have no such pair of letters.
_DRAWING = r"(?:[ \t]*[.boA]{1,59}[ \t]*\n)+[ \t]*[.boA]{1,59}\s*!"

# A pattern that is copied from a web page loses its line ends. These find where they were.
_ALL_ON_ONE_LINE = rf"\s*(?>#.{{0,10000}}?\s{HEADER_START})[^\n!]*+![^\n]*+\s*+\Z"
_END_OF_COMMENT = r"(?<=\S)\s+(?=#[CcNOr] |[xX]\s*=\s*[0-9]+[\s,]*[yY]\s*=)"
_END_OF_HEADER = re.compile(r"(?<![=\s])\s+(?=(?:[0-9]*+[bo.A-F] ?)*+[0-9]*+[$!])")
_LONGEST_HEADER = 300

_MOST_DIGITS = 13  # With more digits, the counts on one page could overflow 64 bits.
_TWO_STATES = {DEAD: b"b.", ALIVE: b"oAxy", NEXT_ROW: b"$"}
_HISTORY_STATES = {DEAD: b"b.BD", ALIVE: b"oAxyCE", NEXT_ROW: b"$"}
_DIGITS, _SPACES = b"0123456789", b" \t\n"
# For parsing, a digit is coded as its value, and a letter as _LETTER plus the kind of its run.
_LETTER, _STRAY = 10, 255

# With more area than this for each live cell, runs are found from coordinates. In a dense pattern,
# finding them from the rows is eight times as fast.
_SPARSE = 256


def read(text: Text, request: Request) -> Pattern:
    is_one_line = bool(re.match(_ALL_ON_ONE_LINE, text.ahead()))
    extensions: dict[str, list[int]] = {}
    while text.line.lstrip()[:6].upper() == "#CXRLE":
        if is_one_line:
            _end_comment(text)
        extensions |= _parse_extensions(text)
        text.advance()

    header, size = Pattern([]), None
    while text.line.lstrip().startswith("#") or _is_title(text):
        if is_one_line:
            _end_comment(text)
        line = text.line.strip()
        if re.match(RULE_LINE, line):
            header = headers.parse_rule(line[2:], text, request)
        else:
            _keep(text, line)
        text.advance()
    if re.match(HEADER_START, text.line.lstrip()):
        size, rule_field = _parse_header(text)
        if rule_field:
            header = headers.parse_rule(rule_field, text, request)
        text.advance()
    if (size is None or size[0] != 1) and re.match(_DRAWING, text.ahead()):
        raise text.error("these lines look like rows, but RLE ends a row with $ and not a line end")

    if "pos" in extensions:
        left, top = extensions["pos"]
    else:
        top, left = _default_corner(size, header.grid)
    letters = _HISTORY_STATES if header.is_history else _TWO_STATES
    patches = gather_patches(_patches(text, Cursor(top, left), letters), request)
    (generation,) = extensions.get("gen", [0])
    outline = box_at(top, left, *(size or (0, 0)))
    return header._replace(patches=patches, generation=generation, outline=outline)


def _end_comment(text: Text) -> None:
    if end := re.search(_END_OF_COMMENT, text.line):
        text.break_line(end.end())


def _is_title(text: Text) -> bool:
    """Whether the present line is prose, as a header a few lines further down confirms."""
    line = text.line.strip()
    if re.match(HEADER_START, line) or not could_be_title(line) or not re.search(_WORD, line):
        return False
    return bool(re.match(rf"(?:[^\n]*+\n){{1,20}}?[ \t]*{HEADER_START}", text.ahead()))


def _keep(text: Text, line: str) -> None:
    text.keep(headers.parse_comment(line) if line.startswith("#") else line.rstrip())


def _parse_header(text: Text) -> tuple[tuple[int, int], str]:
    """The (rows, columns) and the rule field. Fields that Golly passes over become comments."""
    for gap in re.finditer(r"\s+", text.line[:_LONGEST_HEADER]):
        if _END_OF_HEADER.match(text.line, gap.start()):
            text.break_line(gap.end())
            break
    line = " ".join(text.line.split())
    advice = f"the header {reprlib.repr(line)} is not like 'x = 3, y = 3, rule = B3/S23'"
    header = re.fullmatch(_HEADER, line)
    if not header:
        raise text.error(advice)
    parts = [part.strip(" ,") for part in re.split(_FIELD_NAME, header[3])[1:]]
    rule = None
    for name, value in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
        if name == "rule" and rule is None:
            rule = value
        elif name == "rule" or "/" in value:  # It is a second rule, or one under another name.
            raise text.error(advice)
        else:
            text.keep(f"{name} = {value}")
    return (int(header[2]), int(header[1])), rule or ""


def _parse_extensions(text: Text) -> dict[str, list[int]]:
    """The numbers of a line like ``#CXRLE Pos=-5,3 Gen=100``. The rest of it is a comment."""
    found = {}
    for name, value in _EXTENSIONS.items():
        if start := re.search(rf"(?i)\b{name}\s*=\s*", text.line):
            match = re.match(rf"{value}(?!\S)", text.line[start.end() :])
            if not match:
                raise text.error(
                    f"{name.title()} is not understood or too large; write the line like "
                    "'#CXRLE Pos=-5,3 Gen=100'"
                )
            found[name] = list(map(int, match.groups()))
    if rest := re.sub(r"(?i)#CXRLE|\b(?:pos|gen)\s*=[-\s0-9,]*", "", text.line).strip():
        text.keep(rest)
    return found


def _default_corner(size: tuple[int, int] | None, grid: BoundedGrid) -> tuple[int, int]:
    """Golly centres a header's box on a bounded grid if it fits, or else starts top left."""
    if size is None or not any(grid.box):
        return 0, 0
    rows, columns = centred(*size)
    for length, span in zip(size, grid.box, strict=True):
        if length == 0 or (span and length > extent(span)):
            rows, columns = grid.box
    return rows.start, columns.start


def _patches(text: Text, cursor: Cursor, letters: dict[int, bytes]) -> Iterator[Patch]:
    codes = bytearray([_STRAY] * 256)
    codes[ord("0") : ord("9") + 1] = range(10)
    for kind, spellings in letters.items():
        for letter in spellings:
            codes[letter] = _LETTER + kind

    last_digits = b""  # The end of a page may part a count from its letter.
    last_line = max(1, text.number - 1)
    pages = text.pages()
    for page in pages:
        data, after_the_end = _take_comments(text, page)
        if "x" in data or "y" in data:
            _refuse(r"[xy][A-X]", "is a state of a multi-state rule", text, data)
        for start in range(0, len(data), PAGE):
            part = data[start : start + PAGE].encode("ascii", "replace")
            coded = last_digits + part.translate(codes, _SPACES)
            if _STRAY in coded:
                _refuse_stray(text, data, letters)
            whole_runs = coded.rstrip(bytes(range(10)))
            last_digits = coded[len(whole_runs) :][: _MOST_DIGITS + 1]
            runs = _parse_runs(whole_runs)
            if runs is None:
                cause = f"is 0 or too large; a count has up to {_MOST_DIGITS} digits"
                _refuse(rf"(?<![0-9])(0+(?![0-9])|[0-9]{{{_MOST_DIGITS + 1}}})", cause, text, data)
                raise text.error(f"a count that runs over several lines {cause}")
            yield from cursor.take_runs(*runs)
        if after_the_end is not None:
            if prose := (after_the_end + "".join(pages)).strip():
                for line in prose.split("\n", MOST_COMMENTS):
                    _keep(text, line)
            return
        last_line = text.number + data.rstrip().count("\n")
    raise LineError(last_line, "the pattern ends without '!'; the file may be cut short")


def _take_comments(text: Text, page: str) -> tuple[str, str | None]:
    """A page's runs, on the lines where they stand, and what follows its `!` if it has one."""
    parts, start = [], 0
    if "#" in page:
        for comment in re.finditer(_COMMENT, page):
            if page.find("!", start, comment.start()) >= 0:
                break
            parts.append(page[start : comment.start()])
            text.keep(headers.parse_comment(comment[0]))
            start = comment.end()
    runs, end, rest = page[start:].partition("!")
    return "".join([*parts, runs]).replace("\xa0", " "), rest if end else None


def _refuse(pattern: str, cause: str, text: Text, page: str) -> None:
    if found := re.search(pattern, page):
        raise text.error(f"{reprlib.repr(found[0])} {cause}", page, found.start())


def _refuse_stray(text: Text, page: str, letters: dict[int, bytes]) -> None:
    _refuse("#[rR]", "sets the rule too late; move it above the header", text, page)
    if letters is _HISTORY_STATES:
        _refuse("F", "is History's wall state, which kills what touches it", text, page)
    known = re.escape(b"".join([_DIGITS, _SPACES, *letters.values()]).decode())
    cause = "is not RLE, which has counts, b (dead), o (alive), $ and a final !"
    _refuse(f"[^{known}]", cause, text, page)


def _parse_runs(coded: bytes) -> tuple[Cells, Counts] | None:
    """The kind and count of each run, or None if a count is 0 or too long."""
    # With two letters in front, every run has two codes before its own letter to look at.
    codes = np.frombuffer(bytes([_LETTER, _LETTER]) + coded, np.uint8)
    is_digit = codes < _LETTER
    letters = np.flatnonzero(~is_digit[2:])
    # The code before a run's letter gives the units of its count: a digit gives its own value, and
    # another letter gives 1. This arithmetic is several times as fast as numpy.where.
    units = codes * is_digit | ~is_digit
    counts = units[1:].take(letters).astype(np.int64)
    # Few counts have more digits, so only those are followed further back.
    longer = np.flatnonzero((is_digit[1:] & is_digit[:-1]).take(letters))
    places = letters[longer]
    for power in range(1, _MOST_DIGITS):
        if not len(longer):
            break
        counts[longer] += codes[places].astype(np.int64) * 10**power
        goes_on = is_digit[places - 1]
        longer, places = longer[goes_on], places[goes_on] - 1
    if len(longer) or not counts.all():
        return None
    return codes[2:].take(letters) - _LETTER, counts


def cannot_hold(universe: Universe, comments: Comments) -> str | None:
    box = universe.box()
    if all(universe.settings.open):
        shape, population = tuple(map(extent, box)), universe.populations().item()
        # The file must be readable under the world's own limit, or else under the default one.
        settings = universe.settings._replace(max_cells=max(universe.settings.max_cells, MAX_CELLS))
        if max(shape) >= 10**_MOST_DIGITS or not fits(shape, settings, population):
            return f"so large a pattern: {population:,} live cells in {size_text(shape)}"
    check_box(box)
    return headers.cannot_spell_rule(universe)


def write(stream: BinaryIO, universe: Universe, comments: Comments) -> None:
    rows, columns = box = universe.box()
    field, (top, left) = headers.spell_rule(universe)
    # From the first comment that is too long for Golly, the rest go after the `!`.
    spelled = list(map(_spell_comment, comments))
    early = list(takewhile(lambda line: len(line) <= headers.LONGEST_COMMENT, spelled))
    late = spelled[len(early) :]
    position = f"#CXRLE Pos={columns.start + left},{rows.start + top} Gen={universe.generation}\n"
    header = f"x = {len(columns)}, y = {len(rows)}, rule = {field}\n"
    stream.write(encode("".join([position, *early, header])))

    find_runs = _runs_of_rows
    is_open = all(universe.settings.open)
    if is_open and _SPARSE * universe.populations().item() < len(rows) * len(columns):
        find_runs = _runs_of_coordinates
    last_line = b""
    for counts in find_runs(universe, box):
        # A line has at most 70 characters, with room for a final "!", and splits no run.
        *lines, last_line = re.findall(rb".{0,68}[bo$]", last_line + _spell_runs(counts))
        stream.write(b"\n".join([*lines, b""]))
    stream.write(last_line + b"!\n" + encode("".join(late)))


def _spell_comment(comment: str) -> str:
    for tag, word in headers.TAG_WORDS.items():
        if comment.startswith(word):
            return f"#{tag} {comment.removeprefix(word)}\n"
    return headers.spell_comment(comment)


def _runs_of_rows(universe: Universe, box: Box) -> Iterator[Counts]:
    """For each live run, three counts: of the `$` and the `b` before it, and of its own `o`."""
    last_row = 0
    for piece, (cells,) in universe.scan(box):
        if not cells.any():
            continue
        changes = np.diff(cells.view(np.bool_), prepend=False, append=False)
        starts, stops = np.flatnonzero(changes).reshape(-1, 2).T
        counts = np.zeros((len(starts), 3), np.int64)
        counts[1:, 1] = starts[1:] - stops[:-1]
        counts[:, 2] = stops - starts
        # The first run of a row has row ends before it, and counts dead cells from the left edge.
        live_rows = np.flatnonzero(cells.max(1))
        row_starts = live_rows * changes.shape[1]
        firsts = np.searchsorted(starts, row_starts)
        counts[firsts, 0] = np.diff(live_rows, prepend=last_row - piece.rows.start)
        counts[firsts, 1] = starts[firsts] - row_starts
        last_row = piece.rows.start + int(live_rows[-1])
        yield counts


def _runs_of_coordinates(universe: Universe, box: Box) -> Iterator[Counts]:
    """As `_runs_of_rows`, in a time that follows the population and not the area of the box."""
    last_cell = np.array([[0, -1]], np.int64)
    for coordinates in filter(len, universe.live_cells()):
        cells = coordinates - np.array([box[0].start, box[1].start], np.int64)
        down, across = np.diff(cells, axis=0, prepend=last_cell).T
        gaps = np.where(down, cells[:, 1], across - 1)
        starts = np.union1d(0, np.flatnonzero(down | gaps))
        lengths = np.diff(starts, append=len(cells))
        last_cell = cells[-1:]
        yield np.stack([down[starts], gaps[starts], lengths], axis=1)


def _spell_runs(counts: Counts) -> bytes:
    """The text of some runs. Each is padded to one width with zero bytes, which are then cut."""
    numbers = counts.ravel().astype(np.min_scalar_type(int(counts.max())))
    # Multiplying by a condition gives zero where it fails, and is far quicker than numpy.where.
    text = padded_digits(numbers * (numbers > 1))  # A count of 1 is not written.
    text[:, -1] = np.frombuffer(b"$bo" * len(counts), np.uint8) * (numbers > 0)
    return text.tobytes().translate(None, b"\0")


def padded_digits(numbers: NDArray[Any]) -> Cells:
    """Each number in digits, with zero bytes for leading zeros, and a spare byte after it."""
    width = len(str(numbers.max()))
    text = np.empty((*numbers.shape, width + 1), np.uint8)
    for place in reversed(range(width)):
        tens = numbers // 10
        digits = (numbers - 10 * tens).astype(np.uint8, copy=False) + ord("0")
        text[..., place] = digits * (numbers > 0)
        numbers = tens
    return text
