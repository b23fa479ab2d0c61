"""The one reader of cells that are drawn with a mark each, however they are indented or separated.

The first rows show how the whole drawing is laid out. Whatever is ambiguous is refused.
"""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from lifestep._files.placing import ALIVE, DEAD, NEXT_ROW, Cursor, Patch
from lifestep._files.text import PAGE, LineError

DEAD_MARKS = ".0-_\N{MIDDLE DOT}\N{WHITE SQUARE}\N{WHITE CIRCLE}\N{LIGHT SHADE}"
LIVE_MARKS = "Oo*1#Xx@+\N{FULL BLOCK}\N{BLACK SQUARE}\N{BLACK CIRCLE}\N{BULLET}"
# `#` is also a mark for a live cell, so a comment must have a tag or a word after it.
# A spreadsheet's `#N/A` has neither.
HASH_COMMENT = r"[ \t]*+#(?:[CcDNOPRr](?:\s|$)|#*+\s.*?[A-Za-z]{2}|[A-Za-z][a-z]{2}(?<![xo]{2}))"
COMMENT = re.compile(rf"[ \t]*+!|{HASH_COMMENT}")
# Prose starts with a letter, and has a word with a letter that neither drawings nor RLE use.
PROSE = re.compile(
    r"(?m)^[ \t(\"']*+(?!(?i:true|false)\b)(?=[A-Za-z])"
    r"(?=.*?(?:[a-z][c-np-wz]|[c-np-wz][a-z]|[G-NP-WZ][A-Z])).*"
)

_KINDS = {ord(mark): DEAD for mark in DEAD_MARKS + " "} | {ord(mark): ALIVE for mark in LIVE_MARKS}
_MIXABLE = set("Oo*")  # Pattern files mix these marks.

_SEPARATOR = re.compile(r"[\s,;|]")
GAP = r"(?: *+[,;|\t] *+| ++)"
_SEPARATED_ROW = re.compile(rf"(?:\| *+)?[^\s,;|](?:{GAP}[^\s,;|])*+[\s,;|]*")
_STRAY = re.compile(rf"[^{re.escape(DEAD_MARKS + LIVE_MARKS)}\s,;|]")
_DIGITS = re.compile(r"[01\s,;|]*")
_WITHOUT_SEPARATORS = dict.fromkeys(map(ord, " \t,;|"))
# NumPy and spreadsheets put quotes, brackets, decimals and exponents around a 0 or a 1.
_TRIMMINGS = re.compile(r"""["\[\]]|(?<=[01])(?:\.0*+)?(?:[eE]\+?0++)?(?=[\s,;|"\]]|$)""")
_TRUTHS = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}

Line = tuple[int, str]  # A line's number in the file, and its text.


class _Layout(NamedTuple):
    is_numeric: bool = False  # It is a grid of 0 and 1.
    is_separated: bool = False  # Something stands between its cells.
    indent: str | None = None  # This starts every row, or is None if any blanks may.
    spaces_are_dead: bool = False
    has_margins: bool = False  # The spaces around the live cells are cells too.


class _Pairs:
    """Watches whether all marks come in pairs, as they would with two characters for a cell."""

    def __init__(self) -> None:
        self.live = 0
        self._parities: set[int] = set()  # Runs of marks start and end in odd or even columns.
        self._only_blocks = True
        self._tops = 0  # A byte for each column, set where the last row was the top of a block.

    def add(self, rows: list[bytes], spaces_are_dead: bool) -> None:
        for row in rows:
            if not spaces_are_dead:  # Spaces at either end could be an indent or padding.
                self._parities |= {0, len(row) % 2}
            if len(self._parities) > 1:
                return
            for run in re.finditer(b"%c+" % ALIVE, row):
                self._parities |= {run.start() % 2, run.end() % 2}
                self.live += len(run[0])
                self._only_blocks &= len(run[0]) == 2
            cells = int.from_bytes(row, "little")
            self._only_blocks &= not self._tops & ~cells
            self._tops = cells & ~self._tops

    def could_be_wide_cells(self) -> bool:
        """Fewer than six live marks cannot tell us, and blocks come in pairs by nature."""
        are_blocks = self._only_blocks and not self._tops
        return len(self._parities) == 1 and self.live >= 6 and not are_blocks


class Drawing:
    """`rows` and `columns` are its size so far, down to the last row that is not blank."""

    def __init__(self) -> None:
        self.rows = self.columns = 0
        self.layout = _Layout()
        self._marks: dict[int, None] = {}  # str.translate deletes these, the marks seen so far.
        self._blank_rows = 0  # This many have come since the last row that is not blank.
        self._pairs = _Pairs()

    def read(self, cursor: Cursor, lines: list[Line]) -> Iterator[Patch]:
        """The live cells on the next lines."""
        lines = [(number, line.replace("\xa0", " ")) for number, line in lines]
        if not self.rows:
            # A line that is not cells must get the blame itself, and not spoil the layout.
            above = list(takewhile(lambda line: _is_cells(line[1]), lines))
            self.layout = _find_layout(above if any(text.strip() for _, text in above) else lines)
        rows = []
        for number, line in lines:
            text = line if self.layout.has_margins else without_padding(line)
            if text:
                try:
                    rows.append(self._parse_row(number, text))
                except LineError:
                    if not (self.rows and PROSE.match(text)):
                        raise
                    cause = "is not a row of cells; if it is a comment, start it with '!'"
                    raise LineError(number, f"{text.strip()[:40]!r} {cause}") from None
            elif self.rows:
                self._blank_rows += 1
                rows.append(b"")
        self._pairs.add(rows, self.layout.spaces_are_dead)
        kinds = np.frombuffer(bytes([NEXT_ROW]).join([*rows, b""]), np.uint8)
        for start in range(0, len(kinds), PAGE):
            part = kinds[start : start + PAGE]
            yield from cursor.take_runs(part, np.ones(len(part), np.int64))

    def check_one_character_a_cell(self) -> None:
        """Terminal programs print each cell twice, to make it square. Pattern files never do."""
        has_files_marks = set(map(chr, self._marks)) <= set(".O*")
        is_plain = has_files_marks or self.layout.is_numeric or self.layout.is_separated
        if not is_plain and self._pairs.could_be_wide_cells():
            live = self._pairs.live
            raise ValueError(
                f"the marks all come in pairs, so this could be {live:,} live cells of one "
                f"character each, or {live // 2:,} of two characters; draw each cell as one . or O"
            )

    def _parse_row(self, number: int, line: str) -> bytes:
        """A byte for each cell, DEAD or ALIVE."""
        layout = self.layout
        if "]" in line and "[" in line.partition("]")[2]:
            raise LineError(number, "the line holds several rows; JSON must have nothing above it")
        row = as_digits(line) if layout.is_numeric else line
        row = row.lstrip() if layout.indent is None else row.removeprefix(layout.indent)
        if layout.indent and not line.startswith(layout.indent):
            raise LineError(number, "the row is indented less than those above it")
        if layout.is_separated:
            if not _SEPARATED_ROW.fullmatch(row):
                raise LineError(number, _fault_in_separators(row))
            row = row.translate(_WITHOUT_SEPARATORS)
        for mark in dict.fromkeys(row.translate(self._marks)):
            if fault := self._fault_in_new_mark(mark):
                column = line.find(mark, len(layout.indent or "")) + 1
                raise LineError(number, f"{mark!r} in column {column} {fault}")
            self._marks[ord(mark)] = None
        if layout.is_numeric and self._blank_rows:
            raise LineError(number, "a blank line parts the rows; a grid of 0 and 1 has none")
        if layout.is_numeric and self.rows and len(row) != self.columns:
            raise LineError(number, f"the row has {len(row)} cells, and those above {self.columns}")
        self.rows += self._blank_rows + 1
        self._blank_rows = 0
        self.columns = max(self.columns, len(row))
        return row.translate(_KINDS).encode()

    def _fault_in_new_mark(self, mark: str) -> str | None:
        if mark == " " and not self.layout.spaces_are_dead:
            return "could be an indent or a dead cell; line the rows up"
        if ord(mark) not in _KINDS:
            return "is not a mark for a cell, like . (dead) or O (alive)"
        for other in map(chr, self._marks):
            if _KINDS[ord(other)] == _KINDS[ord(mark)] and not {mark, other} <= _MIXABLE:
                state = "alive" if _KINDS[ord(mark)] == ALIVE else "dead"
                return f"and {other!r} both usually mean {state}; use one, or . and O"
        return None


def without_padding(line: str) -> str:
    """A line without the blanks, or a spreadsheet's empty cells, at its end."""
    return line.rstrip().rstrip(",;")


def as_digits(text: str) -> str:
    """Numbers and truth values, as programs save them, cut down to 0 and 1."""
    if not re.search(r'[."\[\]eE]', text):
        return text
    for word, digit in _TRUTHS.items():
        text = text.replace(word, digit)
    return _TRIMMINGS.sub("", text).rstrip()


def _is_cells(line: str) -> bool:
    return not (_STRAY.search(line) and _STRAY.search(as_digits(line)))


def _find_layout(lines: list[Line]) -> _Layout:
    numbered = {number: without_padding(line) for number, line in lines if without_padding(line)}
    texts = list(numbered.values())
    whole = "\n".join(texts)
    # The first row of most drawings shows that they are not numbers, so no more are converted.
    digits = list(takewhile(_DIGITS.fullmatch, map(as_digits, texts)))
    is_numeric = len(digits) == len(texts) and bool(re.search("[01]", "".join(digits)))
    if is_numeric:
        texts = digits
    rows = [text.strip() for text in texts]
    indents = [text[: len(text) - len(text.lstrip())] for text in texts]
    indent = os.path.commonprefix(indents)  # noqa: RUF071

    untrimmed = [line for _, line in lines if line]
    has_margins = _has_margins(untrimmed)
    is_all_ones = is_numeric and len(set(untrimmed if has_margins else texts)) == 1
    has_dead_marks = any(mark in whole for mark in DEAD_MARKS)
    if has_dead_marks or is_all_ones or re.search(r"[,;|\[eE]", whole):
        # Copying often loses the first row's indent, and numbers line up however they like.
        is_even = len(rows) > 2 and len(set(indents[1:])) == 1 and len(set(map(len, rows))) == 1
        any_indent = is_even or (is_numeric and "\t" not in "".join(indents))
        is_separated = any(map(_SEPARATOR.search, rows))
        return _Layout(is_numeric, is_separated, None if any_indent else indent)

    # Nothing else marks the dead cells, so spaces do, unless they are just every other character.
    rows = [text.removeprefix(indent) for text in texts]
    with_spaces = [number for number, row in zip(numbered, rows, strict=True) if " " in row]
    if with_spaces and not "".join(row[1::2] for row in rows).strip():
        cause = "the spaces could be dead cells or gaps between cells; draw dead cells as '.'"
        raise LineError(with_spaces[0], cause)
    if has_margins:
        return _Layout(indent="", spaces_are_dead=True, has_margins=True)
    return _Layout(is_numeric and not with_spaces, indent=indent, spaces_are_dead=True)


def _has_margins(lines: list[str]) -> bool:
    """Whether spaces fill lines out to one width, which no indent or stray space would do."""
    width = max(map(len, lines), default=0)
    widest = [line for line in lines if len(line) == width]
    if len(widest) < min(2, len(lines)) or any("\t" in line for line in lines):
        return False
    return any(line.endswith(" ") for line in widest)


def _fault_in_separators(row: str) -> str:
    if crowded := re.search(r"[^\s,;|]{2,20}", row):
        return f"{crowded[0]!r} is not one cell, though the drawing has separators between cells"
    return "a cell is missing beside a separator; give dead cells a mark, like 0"
