"""Life 1.05: drawings of cells, each at a position of its own."""

import re
import reprlib
from collections.abc import Iterator

from lifestep._files import rule_field
from lifestep._files.comments import from_hash_line
from lifestep._files.drawing import Drawing, Line
from lifestep._files.patches import Patch, Pen
from lifestep._files.placing import Grid, Pattern, gather
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import as_rule

_POSITION = r"#[Pp](?:\s*([+-]?[0-9]{1,18})\s+([+-]?[0-9]{1,18}))?"
_ROW = r"(?!#)|#[#.\s]*$(?<=[#.][#.])"  # some draw live cells as `#`


def read(text: Text, request: Request) -> Pattern:
    header = read_header(text, request)
    return header._replace(patches=gather(_patches(text, header), request))


def read_header(text: Text, request: Request) -> Pattern:
    """Everything before the first cells, as a pattern without any."""
    rule, grid = None, Grid()
    if text.line.strip().upper().startswith("#LIFE"):
        text.advance()
    while not re.match(_ROW, line := text.line.strip()) and line[:2].upper() != "#P":
        if line[:2].upper() == "#R":
            rule, grid = rule_field.parse(line[2:], text, request)
        elif line.upper() == "#N":  # the normal rule
            rule, grid = None, Grid()
        else:
            text.keep(from_hash_line(line))
        text.advance()
    return Pattern([], rule, grid)


def changes_rule(line: str, header: Pattern) -> bool:
    is_life = header.rule in (None, as_rule("B3/S23"))
    return line[:2].upper() == "#R" or (line.upper() == "#N" and not is_life)


def _patches(text: Text, header: Pattern) -> Iterator[Patch]:
    pen = Pen()
    rows: list[Line] = []
    while line := text.line.strip():
        if re.match(_ROW, line):
            rows.append((text.number, text.line))
        elif changes_rule(line, header):
            raise text.error("the rule comes after cells; move it above the first #P line")
        elif line[:2].upper() == "#P":
            if not (position := re.fullmatch(_POSITION, line)):
                raise text.error(
                    f"{reprlib.repr(line)} is not understood or too large; write it like '#P -1 4'"
                )
            yield from Drawing().draw(pen, rows)
            pen, rows = Pen(int(position[2] or 0), int(position[1] or 0)), []
        elif line.upper() != "#N":
            text.keep(from_hash_line(line))
        text.advance()
    yield from Drawing().draw(pen, rows)
