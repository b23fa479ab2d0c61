"""Life 1.06: the coordinates of each live cell."""

import re
import reprlib
from collections.abc import Iterator

import numpy as np

from lifestep._files import life105
from lifestep._files.comments import from_hash_line
from lifestep._files.patches import Patch, strokes
from lifestep._files.placing import Pattern, gather
from lifestep._files.request import Request
from lifestep._files.text import Text

_NUMBER = r"[+-]?[0-9]{1,18}"
_STRAY_LINE = rf"(?m)^(?![ \t]*+(?:#(?![RrPp]\b).*|{_NUMBER}[ \t]+{_NUMBER}[ \t]*)?$).+"


def read(text: Text, request: Request) -> Pattern:
    header = life105.read_header(text, request)
    return header._replace(patches=gather(_patches(text, header), request))


def _patches(text: Text, header: Pattern) -> Iterator[Patch]:
    for page in text.pages():
        if stray := re.search(_STRAY_LINE, page):
            cause = "is not a cell's x and y, like '-1 4', each of up to 18 digits"
            raise text.error(f"{reprlib.repr(stray[0])} {cause}", page, stray.start())
        for found in re.finditer(r"#.*", page):
            if found[0].strip() == "#N" and life105.changes_rule("#N", header):
                raise text.error("the rule comes after cells", page, found.start())
            text.keep(from_hash_line(found[0]))
        numbers = np.array(re.sub(r"#.*", "", page).split(), np.int64)
        columns, rows = numbers.reshape(-1, 2).T
        yield from strokes(rows, columns, np.ones_like(rows))
