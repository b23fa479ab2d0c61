"""Run-length encoded patterns, with Golly's extensions."""

import re
import reprlib
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lifestep._base.types import Cells, Counts
from lifestep._files import rule_field
from lifestep._files.patches import ALIVE, DEAD, NEXT_ROW, Patch, Pen, check_box
from lifestep._files.placing import Grid, Pattern, Request
from lifestep._files.source import BLOCK, LineError, Text
from lifestep._world import World

_HEADER = r"x\s*=\s*([0-9]{1,30})[\s,]*y\s*=\s*([0-9]{1,30})[\s,]*(?:rule\s*=(.*?),?)?"
_RULE_LINE = r"#r[ \t]|#R +\S*/"  # "#R x y" is a position, which Golly ignores
_COMMENT = rf"(?m)^[ \t]*(?!{_RULE_LINE})#.*"
_EXTENSIONS = {"pos": r"(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})", "gen": r"([0-9]{1,99})"}
_MOST_DIGITS = 13  # so that a block's counts cannot add up to more than a pen takes
_DIGITS, _SPACE = b"0123456789", b" \t\n"

# Digits become their values, and the letters of runs become _RUN plus their kind.
_RUN, _STRAY = 10, 255
_TWO_STATES = {DEAD: b"b.", ALIVE: b"oAxy", NEXT_ROW: b"$"}
_HISTORY_STATES = {DEAD: b"b.BDF", ALIVE: b"oAxyCE", NEXT_ROW: b"$"}


def read(text: Text, request: Request) -> Pattern:
    extensions: dict[str, list[int]] = {}
    while text.line.lstrip()[:6].upper() == "#CXRLE":
        extensions |= _parse_extensions(text)
        text.advance()

    rule, grid, size, field = None, Grid(), (0, 0), ""
    while (line := text.line.strip()).startswith("#"):
        if re.match(_RULE_LINE, line):
            rule, grid = rule_field.parse(field := line[2:], text, request)
        else:
            text.keep_comment(re.sub(r"^#([A-Za-z]\b)?", "", line))
        text.advance()
    if re.match(r"(?i)x\s*=", line):
        if not (header := re.fullmatch(_HEADER, " ".join(line.split()), re.IGNORECASE)):
            raise text.error(
                f"the header {reprlib.repr(line)} is not like 'x = 3, y = 3, rule = B3/S23'"
            )
        size = int(header[2]), int(header[1])
        if header[3]:
            rule, grid = rule_field.parse(field := header[3], text, request)
        text.advance()

    corner = extensions["pos"][::-1] if "pos" in extensions else _default_corner(size, grid)
    letters = _HISTORY_STATES if "history" in field.lower() else _TWO_STATES
    return Pattern(_patches(text, Pen(*corner), letters), rule, grid, *extensions.get("gen", []))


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
    return found


def _default_corner(size: tuple[int, int], grid: Grid) -> tuple[int, int]:
    """Golly centres the header's box on a bounded grid, if that box is believable."""
    limits = (length or claim for length, claim in zip(grid.shape, size, strict=True))
    if any(grid.shape) and all(0 < a <= b for a, b in zip(size, limits, strict=True)):
        return Grid(size).corner
    return grid.corner


def _patches(text: Text, pen: Pen, letters: dict[int, bytes]) -> Iterator[Patch]:
    codes = bytearray([_STRAY] * 256)
    codes[_DIGITS[0] : _DIGITS[-1] + 1] = range(10)
    for kind, spellings in letters.items():
        for letter in spellings:
            codes[letter] = _RUN + kind

    unfinished, last_line = b"", max(1, text.number - 1)  # a count may be cut off from its letter
    for block in text.blocks():
        data = re.sub(_COMMENT, "", block) if "#" in block else block
        data, end, _ = data.partition("!")
        if "x" in data or "y" in data:
            _refuse(r"[xy][A-X]", "is a state of a multi-state rule", text, data)
        for start in range(0, len(data), BLOCK):
            part = data[start : start + BLOCK].encode("ascii", "replace").translate(codes, _SPACE)
            if _STRAY in part:
                _refuse("#[rR]", "sets the rule too late; move it above the header", text, data)
                known = re.escape(b"".join([_DIGITS, _SPACE, *letters.values()]).decode())
                cause = "is not RLE, which has counts, b (dead), o (alive), $ and a final !"
                _refuse(f"[^{known}]", cause, text, data)
            part = unfinished + part
            whole = part.rstrip(bytes(range(10)))
            unfinished = part[len(whole) :][: _MOST_DIGITS + 1]
            if not (runs := _parse_runs(whole)):
                cause = f"is 0 or too large; a count has up to {_MOST_DIGITS} digits"
                _refuse(rf"(?<![0-9])(0+(?![0-9])|[0-9]{{{_MOST_DIGITS + 1}}})", cause, text, data)
                raise text.error(f"a count that runs over several lines {cause}")
            yield from pen.draw(*runs)
        if end:
            return
        last_line = text.number + data.rstrip().count("\n")
    raise LineError(last_line, "the pattern ends without '!'; the file may be cut short")


def _refuse(pattern: str, cause: str, text: Text, block: str) -> None:
    if found := re.search(pattern, block):
        raise text.error(f"{reprlib.repr(found[0])} {cause}", block, found.start())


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
    for power in range(1, _MOST_DIGITS):
        if not len(longer):
            break
        counts[longer] += codes[places].astype(np.int64) * 10**power
        more = is_digit[places - 1]
        longer, places = longer[more], places[more] - 1
    return None if len(longer) or not counts.all() else (codes[2:].take(ends) - _RUN, counts)


def objection(world: World) -> str | None:
    check_box(world._universe.box())
    edges = world._universe.settings.edges
    if 0 in world.rule.birth:
        return f"rule {world.rule}: it {rule_field.B0_IN_GOLLY}"
    if set(edges) == {"dead", "wrap"}:
        return "one dead and one wrapped axis"
    if any(edge != "open" and not n for edge, n in zip(edges, world.shape, strict=True)):
        return "a bounded axis of no cells"
    return None


def write(stream: BinaryIO, world: World) -> None:
    universe = world._universe
    rows, columns = universe.box()
    height, width = len(rows), len(columns)
    grid = Grid(
        (height * (not universe.settings.open[0]), width * (not universe.settings.open[1])),
        universe.settings.edges,
    )
    top, left = grid.corner
    stream.write(
        f"#CXRLE Pos={columns.start + left},{rows.start + top} Gen={world.generation}\n"
        f"x = {width}, y = {height}, rule = {rule_field.spell(world.rule, grid)}\n".encode()
    )
    row, line = 0, b""
    for piece, cells in universe.scan((rows, columns)):
        if cells.any():
            counts, last_row = _find_runs(cells[0], piece.rows.start - row)
            row = piece.rows.start + last_row
            # Lines of at most 70 characters, the last with room for "!", that split no run.
            *lines, line = re.findall(rb".{0,68}[bo$]", line + _spell_runs(counts))
            stream.write(b"\n".join([*lines, b""]))
    stream.write(line + b"!\n")


def _find_runs(cells: Cells, rows_above: int) -> tuple[Counts, int]:
    """For each live run, the counts of its `$`, `b` and `o`; and the row of the last run."""
    stride = cells.shape[1] + 1
    changes = np.diff(cells.view(np.bool_), prepend=False, append=False)
    starts, stops = np.flatnonzero(changes).reshape(-1, 2).T
    counts = np.zeros((len(starts), 3), np.int64)
    counts[1:, 1], counts[:, 2] = starts[1:] - stops[:-1], stops - starts
    rows = np.flatnonzero(cells.max(1))
    firsts = np.searchsorted(starts, rows * stride)
    counts[firsts, 0] = np.diff(rows, prepend=-rows_above)
    counts[firsts, 1] = starts[firsts] - rows * stride
    return counts, int(rows[-1])


def _spell_runs(counts: Counts) -> bytes:
    """Each run is laid out at one width, with zero bytes for whatever is to be left out."""
    largest = int(counts.max())
    numbers, digits = counts.ravel().astype(np.min_scalar_type(largest)), len(str(largest))
    text = np.empty((len(numbers), digits + 1), np.uint8)
    text[:, -1] = np.frombuffer(b"$bo" * len(counts), np.uint8) * (numbers > 0)
    numbers *= numbers > 1
    for place in reversed(range(digits)):
        tens = numbers // 10
        text[:, place] = (numbers - 10 * tens + ord("0")) * (numbers > 0)
        numbers = tens
    return text.tobytes().translate(None, b"\0")
