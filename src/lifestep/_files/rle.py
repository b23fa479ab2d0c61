"""Reading run-length encoded patterns, with Golly's extensions."""

import re
import reprlib
from collections.abc import Iterator

import numpy as np

from lifestep._base.boxes import Box, box_at, extent
from lifestep._base.types import Cells, Counts
from lifestep._files import rule_field
from lifestep._files.comments import MOST_COMMENTS, from_hash_line
from lifestep._files.patches import ALIVE, DEAD, NEXT_ROW, Patch, Pen
from lifestep._files.placing import Grid, Pattern, centred, gather
from lifestep._files.request import Request
from lifestep._files.text import PAGE, LineError, Text

_HEADER = r"x\s*=\s*([0-9]{1,30})[\s,]*y\s*=\s*([0-9]{1,30})[\s,]*((?:[a-z_]+\s*=.*?)?),?"
_FIELD = r"(?:^|[\s,])([A-Za-z_]+) ?=(?!=)"  # a MAP string may end with two
# "#R x y" is a position, which Golly ignores.
RULE_LINE = r"#r(?:[ \t]|[bBsS]?[0-9/]|Life|MAP)|#R +(?:\S*(?:/|_[bBsS][0-9])|MAP)"
_COMMENT = rf"(?m)^[ \t]*(?!{RULE_LINE})#.*"
_DRAWING = r"(?:[ \t]*[.boA]{1,59}[ \t]*\n)+[ \t]*[.boA]{1,59}\s*!"
_EXTENSIONS = {"pos": r"(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})", "gen": r"([0-9]{1,4000})"}
MOST_DIGITS = 13  # so that a page's counts cannot add up to more than a pen takes
_DIGITS, _SPACE = b"0123456789", b" \t\n"

# Digits become their values, and the letters of runs become _RUN plus their kind.
_RUN, _STRAY = 10, 255
_TWO_STATES = {DEAD: b"b.", ALIVE: b"oAxy", NEXT_ROW: b"$"}
_HISTORY_STATES = {DEAD: b"b.BD", ALIVE: b"oAxyCE", NEXT_ROW: b"$"}


def read(text: Text, request: Request) -> Pattern:
    extensions: dict[str, list[int]] = {}
    while text.line.lstrip()[:6].upper() == "#CXRLE":
        extensions |= _parse_extensions(text)
        text.advance()

    rule, grid, size, field = None, Grid(), None, ""
    while (line := text.line.strip()).startswith("#"):
        if re.match(RULE_LINE, line):
            rule, grid = rule_field.parse(field := line[2:], text, request)
        else:
            text.keep(from_hash_line(line))
        text.advance()
    if re.match(r"(?i)x\s*=", line):
        size, in_header = _parse_header(text)
        if in_header:
            rule, grid = rule_field.parse(field := in_header, text, request)
        text.advance()
    if (size is None or size[0] != 1) and re.match(_DRAWING, text.ahead()):
        raise text.error("these lines look like rows, but RLE ends a row with $ and not a line end")

    top, left = extensions["pos"][::-1] if "pos" in extensions else _default_corner(size, grid)
    marked = "history" in field.lower()
    letters = _HISTORY_STATES if marked else _TWO_STATES
    patches = gather(_patches(text, Pen(top, left), letters), request)
    (generation,) = extensions.get("gen", [0])
    outline = box_at(top, left, *size or (0, 0))
    return Pattern(patches, rule, grid, generation, outline, "History's marked cells" * marked)


def _parse_header(text: Text) -> tuple[tuple[int, int], str]:
    """The (rows, columns) and the rule field. Fields that Golly passes over become comments."""
    line = " ".join(text.line.split())
    header = re.fullmatch(_HEADER, line, re.IGNORECASE)
    parts = [part.strip(" ,") for part in re.split(_FIELD, header[3])[1:]] if header else []
    fields = list(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))
    rules = [value for key, value in fields if key == "rule" or "/" in value]
    if not header or rules != [value for key, value in fields if key == "rule"][:1]:
        raise text.error(
            f"the header {reprlib.repr(line)} is not like 'x = 3, y = 3, rule = B3/S23'"
        )
    for key, value in fields:
        if key != "rule":
            text.keep(f"{key} = {value}")
    return (int(header[2]), int(header[1])), "".join(rules)


def _parse_extensions(text: Text) -> dict[str, list[int]]:
    found = {}
    for key, value in _EXTENSIONS.items():
        if start := re.search(rf"(?i)\b{key}\s*=\s*", text.line):
            match = re.match(rf"{value}(?!\S)", text.line[start.end() :])
            if not match:
                raise text.error(
                    f"{key.title()} is not understood or too large; write the line like "
                    "'#CXRLE Pos=-5,3 Gen=100'"
                )
            found[key] = list(map(int, match.groups()))
    if others := re.sub(r"(?i)#CXRLE|\b(?:pos|gen)\s*=[-\s0-9,]*", "", text.line).strip():
        text.keep(others)
    return found


def _default_corner(size: tuple[int, int] | None, grid: Grid) -> tuple[int, int]:
    """Golly centres a header's box on a bounded grid, if that box is believable."""
    if size is None or not any(grid.box):
        return 0, 0
    believable = all(0 < n <= (extent(own) or n) for n, own in zip(size, grid.box, strict=True))
    box: Box = centred(*size) if believable else grid.box
    return box[0].start, box[1].start


def _patches(text: Text, pen: Pen, letters: dict[int, bytes]) -> Iterator[Patch]:
    codes = bytearray([_STRAY] * 256)
    codes[_DIGITS[0] : _DIGITS[-1] + 1] = range(10)
    for kind, spellings in letters.items():
        for letter in spellings:
            codes[letter] = _RUN + kind

    unfinished, last_line = b"", max(1, text.number - 1)  # a count may be cut off from its letter
    pages = text.pages()
    for page in pages:
        data, rest = _take_comments(text, page)
        if "x" in data or "y" in data:
            _refuse(r"[xy][A-X]", "is a state of a multi-state rule", text, data)
        for start in range(0, len(data), PAGE):
            part = data[start : start + PAGE].encode("ascii", "replace").translate(codes, _SPACE)
            if _STRAY in part:
                _refuse("#[rR]", "sets the rule too late; move it above the header", text, data)
                if letters is _HISTORY_STATES:
                    _refuse("F", "is History's wall state, which kills what touches it", text, data)
                known = re.escape(b"".join([_DIGITS, _SPACE, *letters.values()]).decode())
                cause = "is not RLE, which has counts, b (dead), o (alive), $ and a final !"
                _refuse(f"[^{known}]", cause, text, data)
            part = unfinished + part
            whole = part.rstrip(bytes(range(10)))
            unfinished = part[len(whole) :][: MOST_DIGITS + 1]
            if not (runs := _parse_runs(whole)):
                cause = f"is 0 or too large; a count has up to {MOST_DIGITS} digits"
                _refuse(rf"(?<![0-9])(0+(?![0-9])|[0-9]{{{MOST_DIGITS + 1}}})", cause, text, data)
                raise text.error(f"a count that runs over several lines {cause}")
            yield from pen.draw(*runs)
        if rest is not None:
            prose = (rest + "".join(pages)).strip()
            for line in prose.split("\n", MOST_COMMENTS) if prose else ():
                text.keep(from_hash_line(line) if line.startswith("#") else line.rstrip())
            return
        last_line = text.number + data.rstrip().count("\n")
    raise LineError(last_line, "the pattern ends without '!'; the file may be cut short")


def _take_comments(text: Text, page: str) -> tuple[str, str | None]:
    """A page's runs, on the lines where they stand, and what follows its `!` if it has one."""
    data, start = [], 0
    for comment in re.finditer(_COMMENT, page) if "#" in page else ():
        if page.find("!", start, comment.start()) >= 0:
            break
        data.append(page[start : comment.start()])
        text.keep(from_hash_line(comment[0]))
        start = comment.end()
    runs, end, rest = page[start:].partition("!")
    return "".join([*data, runs]).replace("\xa0", " "), rest if end else None


def _refuse(pattern: str, cause: str, text: Text, page: str) -> None:
    if found := re.search(pattern, page):
        raise text.error(f"{reprlib.repr(found[0])} {cause}", page, found.start())


def _parse_runs(coded: bytes) -> tuple[Cells, Counts] | None:
    """The kind and count of each run, or None if a count is 0 or too long."""
    codes = np.frombuffer(bytes([_RUN, _RUN]) + coded, np.uint8)
    is_digit = codes < _RUN
    ends = np.flatnonzero(~is_digit[2:])
    units = codes * is_digit | ~is_digit  # a run without digits counts 1
    counts = units[1:].take(ends).astype(np.int64)
    # Few counts have more digits, so only those are followed further back.
    longer = np.flatnonzero((is_digit[1:] & is_digit[:-1]).take(ends))
    places = ends[longer]
    for power in range(1, MOST_DIGITS):
        if not len(longer):
            break
        counts[longer] += codes[places].astype(np.int64) * 10**power
        more = is_digit[places - 1]
        longer, places = longer[more], places[more] - 1
    return None if len(longer) or not counts.all() else (codes[2:].take(ends) - _RUN, counts)
