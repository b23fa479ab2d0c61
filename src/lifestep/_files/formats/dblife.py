"""The format of dblife: a line for each row, in which a count may come before a `.` or an `O`."""

import re
import reprlib
from collections.abc import Iterator

import numpy as np

from lifestep._files.formats.plaintext import keep_comment
from lifestep._files.placing import ALIVE, DEAD, NEXT_ROW, Cursor, Patch, Pattern, gather_patches
from lifestep._files.request import Request
from lifestep._files.text import PAGE, LineError, Text

# A line like "2k1h@!" moves an editor's cursor. Golly takes it for a row without cells.
_COMMAND = r"(?:[0-9]*+[hjkl])*+@!?"
_RUNS = r"(?:(?:[1-9][0-9]{0,11})?+[.O])*+"
# Only a command or a count tells the format from plaintext, which also has `!` comments.
TELLTALE = rf"(?m)^[ \t]*+(?:[0-9]++[hjkl]{_COMMAND}|(?=[.O]*+[0-9])(?=.*O){_RUNS})[ \t]*$"
_KINDS = {".": DEAD, "O": ALIVE, "\n": NEXT_ROW}


def read(text: Text, request: Request) -> Pattern:
    return Pattern(gather_patches(_patches(text), request))


def _patches(text: Text) -> Iterator[Patch]:
    cursor = Cursor()
    for page in text.pages():
        rows = []
        for number, line in enumerate(map(str.strip, page.split("\n")[:-1]), text.number):
            if line.startswith("!"):
                keep_comment(text, line)
            elif re.fullmatch(_COMMAND, line):
                rows.append("\n")
            elif re.fullmatch(_RUNS, line):
                rows.append(line + "\n")
            else:
                cause = "is not a row of dblife, which has . and O, each with an optional count"
                raise LineError(number, f"{reprlib.repr(line)} {cause}")
        runs = re.findall(r"([0-9]*)([.O\n])", "".join(rows))
        for start in range(0, len(runs), PAGE):
            part = runs[start : start + PAGE]
            kinds = np.array([_KINDS[mark] for _, mark in part], np.uint8)
            counts = np.array([int(count or 1) for count, _ in part], np.int64)
            yield from cursor.take_runs(kinds, counts)
