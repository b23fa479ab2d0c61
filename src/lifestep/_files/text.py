"""The text of a file, read forwards a line or a page at a time.

A pattern that was pasted into a Markdown fence, a forum's tags or a reply's quoting is taken out of
them here, so that no format has to know of them.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from lifestep._files.compression import first_bytes

PAGE = 1 << 17  # This many characters are enough to keep NumPy busy, and still fit in the cache.
MOST_COMMENTS = 100_000

_BLANK_LINES = re.compile(r"\s*\n")
_MOST_WRAPPINGS = 10  # This many fences, tags and quotings may lie inside one another.
OPENING = re.compile(
    r"(?im)^[ \t]*+(?:(?P<quote>>)|\[(?P<tag>code|quote)\b[^\]\n]*+\]"
    r"|(?P<fence>`{3,}+|~{3,}+|\"{3}|'{3})(?:[ \t]*+[\w+-]*+[ \t]*+$)?|(?P<span>`))"
)
_QUOTE = re.compile(r"[ \t]*> ?")
# Below the first line of a pattern, nothing is taken for a fence, a tag or quoting.
_PATTERN_LINE = re.compile(
    r"(?m)^[ \t]*+(?:[xX]\s*=|#Life|\[M2|\[\s*[\[01]|[0-9bo$.A]++!|[.O*01]{2,}+[ \t]*$)"
)


def encode(text: str) -> bytes:
    """UTF-8, except that bytes of a comment that were not UTF-8 are written as they were read."""
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def printable(line: str) -> str:
    """A line with its control codes spelled out, so that a terminal obeys none of them."""
    if line.isprintable():
        return line
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def as_text(stream: BinaryIO, start: bytes, newline: str) -> io.TextIOWrapper:
    """A stream as UTF-8, UTF-16 or UTF-32, whichever the bytes at its start suggest."""
    return io.TextIOWrapper(stream, json.detect_encoding(start), "surrogateescape", newline)


def check_comment_count(count: int) -> None:
    if count > MOST_COMMENTS:
        raise ValueError(f"the comments are over the limit of {MOST_COMMENTS:,} lines")


class LineError(ValueError):
    """A mistake on one line of a file."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Text:
    """A reader takes a file's header a line at a time, and then its cells a page at a time.

    `line` is the present line, `number` is its number, and `comments` are those kept so far.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self.comments: list[str] = []
        self.unfinished_line = ""  # This becomes the last line, if that has no line end.
        self._pages = self._read_pages(stream)
        self._page = next(self._pages, "")
        for _ in range(_MOST_WRAPPINGS):
            opening = _find_opening(self._page)
            if not opening:
                break
            self._page, prose = _unwrap(self._page + "".join(self._pages), opening)
            self.comments += prose
        self.line = ""
        self.number = 1
        self._at = 0  # This is where the present line starts in the page.
        self._blank_lines: list[str] = []  # These lie just above it.
        self.advance()

    def advance(self) -> None:
        """Move to the next line that is not blank. At the end, `line` is empty."""
        self._pass(self.line)
        self.line = ""
        self._blank_lines = []
        while self._page and not self.line:
            if blank := _BLANK_LINES.match(self._page, self._at):
                self._blank_lines.append(blank[0])
                self._pass(blank[0])
            end = self._page.find("\n", self._at) + 1
            self.line = self._page[self._at : end]
            if not self.line:
                self._page, self._at = next(self._pages, ""), 0

    def _pass(self, text: str) -> None:
        self._at += len(text)
        self.number += text.count("\n")

    def break_line(self, length: int) -> None:
        """End the present line early. The rest of it comes next, under the same number."""
        self.line = self.line[:length]

    def ahead(self) -> str:
        """A page or so from the present line on, without moving."""
        return self._page[self._at : self._at + 2 * PAGE]

    def pages(self, with_blank_lines: bool = False) -> Iterator[str]:
        """The rest in whole lines, many at a time, with `number` at the first of each page.

        It starts with the present line or, if asked, with the blank lines just above that.
        """
        above = "".join(self._blank_lines) if with_blank_lines else ""
        self.number -= above.count("\n")
        page = above + self._page[self._at :]
        self._page = self.line = ""
        while page:
            yield page
            self.number += page.count("\n")
            page = next(self._pages, "")

    def keep(self, comment: str) -> None:
        self.comments.append(comment)
        check_comment_count(len(self.comments))

    def error(self, cause: str, page: str = "", position: int = 0) -> LineError:
        """An error on the present line, or at a position in the present page."""
        return LineError(self.number + page.count("\n", 0, position), cause)

    def _read_pages(self, stream: BinaryIO) -> Iterator[str]:
        """Whole lines, each ending in a line feed."""
        with as_text(stream, first_bytes(stream), newline="\n") as file:
            while page := file.read(PAGE) + file.readline():
                if "\r" in page:
                    # A file that has passed through Windows twice ends its lines with CR CR LF.
                    page = re.sub(r"\r(?<!\r\r)\r*+\n", "\n", page).replace("\r", "\n")
                self.unfinished_line = page[page.rfind("\n") + 1 :]
                yield page + "\n" if self.unfinished_line else page


def _find_opening(start: str) -> re.Match[str] | None:
    """Where a fence, a tag or quoting opens, if the start of a text has one before any pattern."""
    pattern = _PATTERN_LINE.search(start)
    return OPENING.search(start, 0, pattern.start() if pattern else len(start))


def _unwrap(text: str, opening: re.Match[str]) -> tuple[str, list[str]]:
    """What is inside, on the lines where it stood, and the lines of prose around it."""
    before = text[: opening.start()]
    if opening["quote"]:
        lines = text[opening.start() :].split("\n")
        count = next((at for at, line in enumerate(lines) if not _QUOTE.match(line)), len(lines))
        inside = "\n".join(_QUOTE.sub("", line, count=1) for line in lines[:count])
        after = "\n".join(lines[count:])
    else:
        closing = opening["fence"] or opening["span"] or f"[/{opening['tag']}]"
        parts = re.split(re.escape(closing), text[opening.end() :], maxsplit=1, flags=re.IGNORECASE)
        if len(parts) == 1:
            shown = opening[0].strip()[:20]
            raise ValueError(f"{shown!r} is never closed; the text may be cut short")
        inside, after = parts
    if _PATTERN_LINE.search(after) or OPENING.search(after):
        raise ValueError("the text has more than one fenced or quoted part; keep only the pattern")
    prose = [line.strip() for line in (before + after).split("\n") if line.strip()]
    return "\n" * before.count("\n") + inside + "\n", prose
