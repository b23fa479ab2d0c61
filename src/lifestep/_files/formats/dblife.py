"""The format of dblife: a line for each row, in which a count may come before a `.` or an `O`."""

import io
import re
import reprlib

from lifestep._files.formats import rle
from lifestep._files.formats.plaintext import keep_comment
from lifestep._files.placing import Pattern
from lifestep._files.request import Request
from lifestep._files.text import LineError, Text

# A line like "2k1h@!" moves an editor's cursor. Golly takes it for a row without cells.
_COMMAND = r"(?:[0-9]*+[hjkl])*+@!?"
_RUNS = r"(?:(?:[1-9][0-9]{0,11})?+[.O])*+"
# Only a command or a count tells the format from plaintext, which also has `!` comments.
TELLTALE = rf"(?m)^[ \t]*+(?:[0-9]++[hjkl]{_COMMAND}|(?=[.O]*+[0-9])(?=.*O){_RUNS})[ \t]*$"


def read(text: Text, request: Request) -> Pattern:
    """The rows are checked here, and then read as the RLE that they nearly are."""
    runs = io.BytesIO()
    for page in text.pages():
        for number, line in enumerate(map(str.strip, page.split("\n")[:-1]), text.number):
            if line.startswith("!"):
                keep_comment(text, line)
            elif re.fullmatch(_COMMAND, line):
                runs.write(b"$")
            elif re.fullmatch(_RUNS, line):
                runs.write(line.replace("O", "o").encode() + b"$")
            else:
                cause = "is not a row of dblife, which has . and O, each with an optional count"
                raise LineError(number, f"{reprlib.repr(line)} {cause}")
    return rle.read(Text(io.BytesIO(runs.getvalue() + b"!")), request)
