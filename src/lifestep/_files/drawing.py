"""Cells drawn with a mark each, however they are indented, separated or marked."""

import os
import re
from collections.abc import Iterator

import numpy as np

from lifestep._files.patches import ALIVE, DEAD, NEXT_ROW, Patch, Pen, live_block
from lifestep._files.text import PAGE, LineError

DEAD_MARKS = ".0-_\N{MIDDLE DOT}\N{WHITE SQUARE}\N{WHITE CIRCLE}\N{LIGHT SHADE}"
LIVE_MARKS = "Oo*1#Xx@+\N{FULL BLOCK}\N{BLACK SQUARE}\N{BLACK CIRCLE}\N{BULLET}"
_CLASSIC = set("Oo*")  # pattern files mix these
_KINDS = {ord(mark): DEAD for mark in DEAD_MARKS + " "} | dict.fromkeys(map(ord, LIVE_MARKS), ALIVE)

_SEPARATOR = re.compile(r"[\s,;|]")
_GAP = r"(?: *+[,;|\t] *+| ++)"
_SEPARATED = re.compile(rf"(?:\| *+)?[^\s,;|](?:{_GAP}[^\s,;|])*+[\s,;|]*")
_NO_SEPARATORS = dict.fromkeys(map(ord, " \t,;|"))
# What NumPy and spreadsheets put around a 0 or a 1.
_TRIMMINGS = re.compile(r"""["\[\]]|(?<=[01])(?:\.0*+)?(?:[eE]\+?0++)?(?=[\s,;|\]]|$)""")

Line = tuple[int, str]  # its number and its text


class Drawing:
    """The first lines that it is given show how all are laid out."""

    def __init__(self) -> None:
        self.rows = self.columns = 0  # so far, to the last row that is not blank
        self.numeric = False  # whether it is a grid of 0 and 1
        self._separated = self._spaces_are_dead = False
        self._indent: str | None = None  # None if it does not matter
        self._marks: dict[int, None] = {}
        self._blank_rows = 0

    def draw(self, pen: Pen, lines: list[Line]) -> Iterator[Patch]:
        lines = [
            (number, line.replace("\xa0", " ").rstrip().rstrip(",;")) for number, line in lines
        ]
        if not self.rows:
            self._study([entry for entry in lines if entry[1]])
        rows = [self._row(number, line) for number, line in lines]
        if len(set(map(len, rows))) == 1:
            cells = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
            yield from live_block(cells, *pen.pass_over(len(rows)))
            return
        kinds = np.frombuffer(bytes([NEXT_ROW]).join([*rows, b""]), np.uint8)
        for start in range(0, len(kinds), PAGE):
            part = kinds[start : start + PAGE]
            yield from pen.draw(part, np.ones(len(part), np.int64))

    def _study(self, lines: list[Line]) -> None:
        texts = [line for _, line in lines]
        whole = "\n".join(texts)
        self.numeric = bool(re.fullmatch(r"[\s,;|]*+[01][01\s,;|]*+", _trim(whole)))
        if self.numeric:
            texts = [_trim(text) for text in texts]
        rows = [text.strip() for text in texts]
        indents = [text[: len(text) - len(text.lstrip())] for text in texts]
        self._indent = os.path.commonprefix(indents)  # noqa: RUF071
        shows_dead = any(mark in whole for mark in DEAD_MARKS)
        if shows_dead or re.search(r"[,;|\[]", whole) or (self.numeric and len(set(texts)) == 1):
            self._separated = any(map(_SEPARATOR.search, rows))
            # Copying often loses the first row's indent, and numbers line up however they like.
            evenly = len(rows) > 2 and len(set(indents[1:])) == 1 and len(set(map(len, rows))) == 1
            if evenly or (self.numeric and "\t" not in "".join(indents)):
                self._indent = None
            return
        self._spaces_are_dead = True
        rows = [text.removeprefix(self._indent) for text in texts]
        if " " in "".join(rows) and not "".join(row[1::2] for row in rows).strip():
            raise LineError(
                next(number for (number, _), row in zip(lines, rows, strict=True) if " " in row),
                "the spaces could be dead cells or gaps between cells; draw dead cells as '.'",
            )
        self.numeric = self.numeric and " " not in "".join(rows)

    def _row(self, number: int, line: str) -> bytes:
        if not line:
            self._blank_rows += 1
            return b""
        row = _trim(line) if self.numeric else line
        row = row.lstrip() if self._indent is None else row.removeprefix(self._indent)
        if self._indent and not line.startswith(self._indent):
            raise LineError(number, "the row is indented less than those above it")
        if self._separated:
            if not _SEPARATED.fullmatch(row):
                raise LineError(number, _explain_separators(row))
            row = row.translate(_NO_SEPARATORS)
        for mark in dict.fromkeys(row.translate(self._marks)):
            if cause := self._object_to(mark):
                column = line.index(mark, len(self._indent or "")) + 1
                raise LineError(number, f"{mark!r} in column {column} {cause}")
            self._marks[ord(mark)] = None
        if self.numeric and self.rows and self._blank_rows:
            raise LineError(number, "a blank line parts the rows; a grid of 0 and 1 has none")
        if self.numeric and self.rows and len(row) != self.columns:
            raise LineError(number, f"the row has {len(row)} cells, and those above {self.columns}")
        self.rows, self._blank_rows = self.rows + self._blank_rows + 1, 0
        self.columns = max(self.columns, len(row))
        return row.translate(_KINDS).encode()

    def _object_to(self, mark: str) -> str | None:
        """Why a mark that has not been seen before cannot be taken."""
        if mark == " " and not self._spaces_are_dead:
            return "could be an indent or a dead cell; line the rows up"
        if ord(mark) not in _KINDS:
            return "is not a mark for a cell, like . (dead) or O (alive)"
        for other in map(chr, self._marks):
            if _KINDS[ord(other)] == _KINDS[ord(mark)] and not {mark, other} <= _CLASSIC:
                state = "alive" if _KINDS[ord(mark)] == ALIVE else "dead"
                return f"and {other!r} both usually mean {state}; use one, or . and O"
        return None


def _trim(text: str) -> str:
    return _TRIMMINGS.sub("", text).rstrip() if re.search(r'[."\[\]eE]', text) else text


def _explain_separators(row: str) -> str:
    if crowded := re.search(r"[^\s,;|]{2,20}", row):
        return f"{crowded[0]!r} is not one cell, though the drawing has separators between cells"
    return "a cell is missing beside a separator; give dead cells a mark, like 0"
