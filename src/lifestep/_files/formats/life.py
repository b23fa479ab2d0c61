"""Life 1.05, which has drawings at given positions, and Life 1.06, which lists coordinates."""

import re
import reprlib
from collections.abc import Iterator

import numpy as np

from lifestep._files.formats.drawing import Drawing, Line
from lifestep._files.formats.headers import parse_comment, parse_rule
from lifestep._files.placing import Cursor, Patch, Pattern, gather_patches, patch_of_runs
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._rules.rule import as_rule

SIGNATURE_105 = r"(?i:#Life)\s*(?:0\.|1\.0[0-5]?\b)"  # Earlier versions are read as 1.05.
SIGNATURE_106 = r"(?i:#Life)\s*1\.06"

_NUMBER = r"[+-]?[0-9]{1,18}"
_POSITION = rf"#[Pp](?:\s*({_NUMBER})\s+({_NUMBER}))?"
_ROW = r"(?!#)|#[#.\s]*$(?<=[#.][#.])"  # Some files draw live cells as `#`.
_NOT_COORDINATES = rf"(?m)^(?![ \t]*+(?:#(?![RrPp]\b).*|{_NUMBER}[ \t]+{_NUMBER}[ \t]*)?$).+"


def read_105(text: Text, request: Request) -> Pattern:
    header = _read_header(text, request)
    return header._replace(patches=gather_patches(_drawings(text, header), request))


def read_106(text: Text, request: Request) -> Pattern:
    header = _read_header(text, request)
    return header._replace(patches=gather_patches(_coordinates(text, header), request))


def _read_header(text: Text, request: Request) -> Pattern:
    """Everything before the first cells, as a pattern without any."""
    header = Pattern([])
    if text.line.strip().upper().startswith("#LIFE"):
        text.advance()
    while True:
        line = text.line.strip()
        if re.match(_ROW, line) or line[:2].upper() == "#P":
            return header
        if line[:2].upper() == "#R":
            header = parse_rule(line[2:], text, request)
        elif line.upper() == "#N":  # This asks for the normal rule.
            header = Pattern([])
        else:
            text.keep(parse_comment(line))
        text.advance()


def _changes_rule(line: str, header: Pattern) -> bool:
    is_life = header.rule in (None, as_rule("Life"))
    return line[:2].upper() == "#R" or (line.upper() == "#N" and not is_life)


def _drawings(text: Text, header: Pattern) -> Iterator[Patch]:
    cursor = Cursor()
    rows: list[Line] = []
    while text.line:
        line = text.line.strip()
        if re.match(_ROW, line):
            rows.append((text.number, text.line.rstrip()))
        elif _changes_rule(line, header):
            raise text.error("the rule comes after cells; move it above the first #P line")
        elif line[:2].upper() == "#P":
            position = re.fullmatch(_POSITION, line)
            if not position:
                raise text.error(
                    f"{reprlib.repr(line)} is not understood or too large; write it like '#P -1 4'"
                )
            yield from Drawing().read(cursor, rows)
            left, top = map(int, position.groups("0"))
            cursor, rows = Cursor(top, left), []
        elif line.upper() != "#N":
            text.keep(parse_comment(line))
        text.advance()
    yield from Drawing().read(cursor, rows)


def _coordinates(text: Text, header: Pattern) -> Iterator[Patch]:
    for page in text.pages():
        if stray := re.search(_NOT_COORDINATES, page):
            cause = "is not a cell's x and y, like '-1 4', each of up to 18 digits"
            raise text.error(f"{reprlib.repr(stray[0])} {cause}", page, stray.start())
        for comment in re.finditer(r"#.*", page):
            if comment[0].strip() == "#N" and _changes_rule("#N", header):
                raise text.error("the rule comes after cells", page, comment.start())
            text.keep(parse_comment(comment[0]))
        numbers = np.array(re.sub(r"#.*", "", page).split(), np.int64)
        columns, rows = numbers.reshape(-1, 2).T
        yield from patch_of_runs(rows, columns, np.ones_like(rows))
