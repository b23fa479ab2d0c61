"""What people and programs write around a drawn board: titles, its size, and labels for its axes.

A line that is not cells could also be a damaged row. So it is passed over only if the lines below
confirm what it is. Any other is left to the drawing's reader, which says that it is not cells.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lifestep._files.formats.drawing import (
    COMMENT,
    DEAD_MARKS,
    GAP,
    LIVE_MARKS,
    Line,
    as_digits,
    without_padding,
)
from lifestep._files.text import LineError

_LINES_TO_STUDY = 12
_MARKS = set(DEAD_MARKS + LIVE_MARKS)
_ROW = re.compile(rf"[{re.escape(DEAD_MARKS + LIVE_MARKS)}0-9\s,;|]+")
_SEPARATOR = re.compile(GAP)
_SIZE = re.compile(
    r"([1-9][0-9]{0,8})(?:(?: *[x\N{MULTIPLICATION SIGN},;\t] *| +)([1-9][0-9]{0,8}))?"
)
_ROW_LABEL = re.compile(rf' *+"?([0-9]{{1,18}})"?{GAP}')
_RULE = re.compile(r"(?i)\brule\b|\bB[0-9]*/S")


@dataclass
class Labels:
    lines: int = 0  # This many stand above the board, besides blank lines and comments.
    titles: list[str] = field(default_factory=list)
    size: list[int] = field(default_factory=list)  # It has one or two numbers, in either order.
    next_row: int | None = None  # This is the label of the next row, if the rows have labels.

    def __bool__(self) -> bool:
        return self.lines > 0 or self.next_row is not None

    def take_off(self, line: Line) -> Line:
        """A row without its label."""
        number, text = line
        if self.next_row is None or not without_padding(text):
            return line
        label = _ROW_LABEL.match(text)
        if not label or int(label[1]) != self.next_row:
            raise LineError(number, f"the rows are numbered, and row {self.next_row} is due here")
        self.next_row += 1
        return number, " " * label.end() + text[label.end() :]  # Errors give the true column.

    def check(self, rows: int, columns: int, has_life: bool) -> None:
        """Confirm the labels, now that the whole board has been read."""
        if self.size and self.size not in ([rows, columns], [columns, rows], [rows], [columns]):
            numbers = ", ".join(map(str, self.size[:3]))
            raise ValueError(
                f"the numbers above the board ({numbers}) are not cells, "
                f"nor the size of its {rows:,} rows and {columns:,} columns"
            )
        if self.titles and rows == 1 and not has_life:  # That row may only underline a title.
            raise ValueError(f"{self.titles[0][:40]!r} is not cells, and no board follows it")


def find_labels(start: str) -> Labels:
    """The labels at the start of a text. There are none if no rows of cells follow them."""
    written = list(islice(_lines(start), _LINES_TO_STUDY))
    lines = [without_padding(as_digits(line)) for line in written]
    labels = Labels()
    for at, line in enumerate(lines):
        below = list(filter(None, lines[at + 1 :]))
        rows = list(filter(_ROW.fullmatch, below))
        if not rows:
            break
        if _has_corner(line, below):
            return Labels(at + 1, labels.titles, labels.size, _first_number(_first_fields(below)))
        if size := _as_size(line, rows):
            labels.size += size
        elif _is_title(line, rows[-1]):
            labels.titles.append(without_padding(written[at]).strip(' "'))
        elif line and not re.fullmatch("(?i)sep=.?", line) and not _names_columns(line, rows[-1]):
            break
        labels.lines += 1
    board = list(filter(None, lines[labels.lines :]))
    if not board or not _ROW.fullmatch(board[0]):
        return Labels()
    # Row numbers can be told from cells once they reach 2. Two columns may be coordinates.
    if len(board) > 2 and len(_fields(board[0])) > 2:
        labels.next_row = _first_number(_first_fields(board))
    return labels


def _lines(text: str) -> Iterator[str]:
    for found in re.finditer(r".+", text):
        if found[0].strip() and not COMMENT.match(found[0]):
            yield found[0].replace("\xa0", " ")


def _fields(line: str) -> list[str]:
    return _SEPARATOR.split(line.strip(" "))


def _first_fields(lines: list[str]) -> list[str]:
    return [_SEPARATOR.split(line.strip(" "), maxsplit=1)[0] for line in lines]


def _first_number(fields: list[str]) -> int | None:
    """0 or 1, if the fields count up from that."""
    for first in 0, 1:
        if all(text == str(number) for number, text in enumerate(fields, first)):
            return first
    return None


def _has_corner(line: str, below: list[str]) -> bool:
    """Whether a line labels the columns of numbered rows, as pandas and R write a table."""
    if _first_number(_first_fields(below)) is None:
        return False
    names = _fields(line)
    width = len(_fields(below[0])) - 1
    if len(names) == width + 1 and names[0] == "":
        return width > 0 and (_first_number(names[1:]) is not None or _are_words(names[1:]))
    # The corner may also have a name, or be left out. Then the numbers must reach 2.
    if len(names) == width + 1 and names[0] not in _MARKS:
        names = names[1:]
    return len(names) == width > 2 and _first_number(names) is not None


def _names_columns(line: str, row: str) -> bool:
    names = _fields(line)
    if len(names) < 2 or len(names) != len(_fields(row)):
        return False
    return _are_words(names) or (len(names) > 2 and _first_number(names) is not None)


def _are_words(names: list[str]) -> bool:
    """Whether these are distinct words. A damaged row has a cell, or repeats an error value."""
    has_cell = any(name in _MARKS or not name[:1].isalpha() for name in names)
    return not has_cell and len(set(names)) == len(names)


def _as_size(line: str, rows: list[str]) -> list[int]:
    match = _SIZE.fullmatch(line.strip())
    size = [int(number) for number in match.groups() if number] if match else []
    if 1 in size:
        return []
    if size and not re.search("[2-9]", line):
        # "10" could be two cells, unless the board below is a rectangle, and wider.
        is_rectangle = len(rows) > 1 and len(rows[-2]) == len(rows[-1])
        if not is_rectangle or len(rows[-1]) < 10 or len(rows[-1]) <= len(line):
            return []
    return size


def could_be_title(line: str) -> bool:
    """A title has no `$`, which is RLE, and names no rule, which would be silently ignored."""
    return not _RULE.search(line) and "$" not in line


def _is_title(line: str, row: str) -> bool:
    if _ROW.fullmatch(line) or not could_be_title(line) or line.lower().startswith("sep="):
        return False
    fields = _fields(line)
    cells = [text for text in fields if text in _MARKS]
    if len(cells) > 1 or len(fields) == len(_fields(row)) > 1:
        return False  # It is the names of the columns, or a damaged row.
    letters = [character for character in line if character.isalpha() and character not in _MARKS]
    marks_in_use = _MARKS.intersection(row)
    marks = [character for character in line if character in marks_in_use]
    return len(set(letters)) > 1 and len(letters) > len(marks)
