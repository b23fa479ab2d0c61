"""Taking a pasted pattern out of a Markdown fence, a forum's tags or a reply's quoting."""

import re

_OPENING = re.compile(
    r"(?im)^[ \t]*+(?:(?P<quote>>)|(?P<tag>\[(?:code|quote)\b[^\]\n]*+\])"
    r"|(?P<fence>`{3,}+|~{3,}+|\"{3}|'{3})(?:[ \t]*+[\w+-]*+[ \t]*+$)?|(?P<span>`))"
)
_QUOTE = re.compile(r"[ \t]*> ?")
# What comes after a pattern has begun wraps nothing, whatever it looks like.
_PATTERN_LINE = re.compile(
    r"(?m)^[ \t]*+(?:[xX]\s*=|#Life|\[M2|\[\s*[\[01]|[0-9bo$.A]++!|[.O*01]{2,}+[ \t]*$)"
)


def find_wrapping(start: str) -> re.Match[str] | None:
    """Where a fence, a tag or quoting opens, if the start of a text has one before any pattern."""
    pattern = _PATTERN_LINE.search(start)
    return _OPENING.search(start, 0, pattern.start() if pattern else len(start))


def unwrap(text: str, opening: re.Match[str]) -> tuple[str, list[str]]:
    """What is inside, on the lines where it stood, and the lines of prose around it."""
    before, rest = text[: opening.start()], text[opening.end() :]
    if opening["quote"]:
        lines = text[opening.start() :].split("\n")
        count = next((at for at, line in enumerate(lines) if not _QUOTE.match(line)), len(lines))
        inside = "\n".join(_QUOTE.sub("", line, count=1) for line in lines[:count])
        after = "\n".join(lines[count:])
    else:
        name = opening["tag"] and re.split(r"\W", opening["tag"])[1]
        closing = rf"(?i)\[/{name}\]" if name else re.escape(opening["fence"] or opening["span"])
        inside, *others = re.split(closing, rest, maxsplit=1)
        if not others:
            raise ValueError(
                f"{opening[0].strip()[:20]!r} is never closed; the text may be cut short"
            )
        (after,) = others
    if _PATTERN_LINE.search(after) or _OPENING.search(after):
        raise ValueError("the text has more than one fenced or quoted part; keep only the pattern")
    prose = [line.strip() for line in (before + after).split("\n") if line.strip()]
    return "\n" * before.count("\n") + inside + "\n", prose
