"""A text file, read forwards a line or a page at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from lifestep._files.comments import MOST_COMMENTS
from lifestep._files.compression import first_bytes
from lifestep._files.wrapping import find_wrapping, unwrap

PAGE = 1 << 17  # characters handled at a time: enough for NumPy, and few enough for the cache

_MOST_WRAPPINGS = 10
_BLANK_LINES = re.compile(r"\s*\n")


class LineError(ValueError):
    """A mistake on one line of a file."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def _pages(stream: BinaryIO) -> Iterator[str]:
    """Whole lines, each ending in a line feed."""
    encoding = json.detect_encoding(first_bytes(stream))
    # Comments come in any encoding. What is not understood goes back out as the bytes it was.
    with io.TextIOWrapper(stream, encoding, "surrogateescape", newline="\n") as file:
        while page := file.read(PAGE) + file.readline():
            if "\r" in page:
                page = re.sub(r"\r(?<!\r\r)\r*+\n", "\n", page).replace("\r", "\n")
            yield page if page.endswith("\n") else page + "\n"


class Text:
    """`line` is the present line, and `number` its number."""

    def __init__(self, stream: BinaryIO) -> None:
        self.comments: list[str] = []
        self._pages = _pages(stream)
        self._page = next(self._pages, "")
        for _ in range(_MOST_WRAPPINGS):
            if not (wrapping := find_wrapping(self._page)):
                break
            self._page, prose = unwrap(self._page + "".join(self._pages), wrapping)
            self.comments += prose
        self.number, self.line, self._at = 0, "", 0
        self.advance()

    def advance(self) -> None:
        """Move to the next line that is not blank. At the end, `line` is empty."""
        self._at, self.line = self._at + len(self.line), ""
        self.number += 1
        while self._page and not self.line:
            if blank := _BLANK_LINES.match(self._page, self._at):
                self._at, self.number = blank.end(), self.number + blank[0].count("\n")
            self.line = self._page[self._at : self._page.find("\n", self._at) + 1]
            if not self.line:
                self._page, self._at = next(self._pages, ""), 0

    def ahead(self) -> str:
        """A page or so from the present line on, for a look."""
        return self._page[self._at : self._at + 2 * PAGE]

    def pages(self) -> Iterator[str]:
        """The rest in whole lines, many at a time, with `number` at the first of each page."""
        page, self._page, self.line = self._page[self._at :], "", ""
        while page:
            yield page
            self.number += page.count("\n")
            page = next(self._pages, "")

    def keep(self, comment: str) -> None:
        if len(self.comments) == MOST_COMMENTS:
            raise ValueError(f"the comments are over the limit of {MOST_COMMENTS:,} lines")
        self.comments.append(comment)

    def error(self, cause: str, page: str = "", position: int = 0) -> LineError:
        """An error on the present line, or at a position in the present page."""
        return LineError(self.number + page.count("\n", 0, position), cause)
