"""Telling which format a file is in. Its content decides, and never its name."""

import re

from lifestep._files.formats import READERS, dblife, npy, npz, rle
from lifestep._files.formats.drawing import DEAD_MARKS, HASH_COMMENT, LIVE_MARKS, PROSE
from lifestep._files.formats.labels import find_labels
from lifestep._files.text import Text

# Bytes that are not UTF-8 appear here as surrogates, such as \udcff for 0xFF.
_UNSUPPORTED = {
    r"(?i)#Life\s*[0-9]": "only versions up to 1.06 of this format are supported",
    r"#MCell": "the MCell format is not supported; save the pattern from Golly as RLE",
    r"(?i)<!doctype|<html": "this is a web page; download the pattern file itself",
    r".?PNG": "this is a PNG picture, which cannot be read as a pattern",
    r"GIF8": "this is a GIF picture, which cannot be read as a pattern",
    "\udcff\udcd8\udcff": "this is a JPEG picture, which cannot be read as a pattern",
    r"P[1-6](?:$|\s+[#0-9])": "this is a PBM, PGM or PPM picture; save its cells as text or .npy",
    "BZh[1-9]1AY|\udcfd7zXZ|\\(\udcb5/\udcfd": "only gzip compression is supported; unpack it",
    r"(?![#!]).{0,80}\x00": "this is not text; if it is a pattern, save it as UTF-8",
}
# NumPy prints an array without commas, and people write a list on each line. Neither is JSON.
_DRAWN_WITH_BRACKETS = r"\[+ *(?:[01]\.?[ \t]+[01]|(?:True|False) +[TF])|\[ *[01] *,"
_BRACKETS_AS_CELLS = r"(?=(?s:.*?)\][ .]*+\[)(?:\[\]|[\s.])++"
_ONE_LINE_OF_JSON = r"\[\s*\[.*\]\s*\]$"
_COMMENT_OR_RULE = rf"(?m)^(?:{HASH_COMMENT}|[ \t]*(?:{rle.RULE_LINE})).*"
# This text starts as RLE can, and then has something that no drawing has.
_RUNS = r"(?=[0-9boxyA-F$.!\s])(?:[^\n]*!|[^O*]*?(?:[$bA]|[0-9]\s*[oxy]|[2-9]{3}))"
_POSITION_OR_RULE = rf"(?m)^[ \t]*(?:#P(?:[ \t]*[-+0-9]|[ \t]*$)|{rle.RULE_LINE})"
_ROW = r"(?m)^[.01*O][.01*O,;\t ]++$"
_NUMBER = r"[+-]?[0-9]++(?:\.0*+)?"
_TWO = rf"{_NUMBER}(?:\s*+[,;]\s*+|[ \t]++){_NUMBER}"
# A pair stands in brackets, or alone on its line, or else has no space in it.
_PAIR = (
    rf"(?m)[(\[{{]\s*+{_TWO}\s*+[)\]}}]|^[ \t]*+{_TWO}[,; \t]*+$"
    rf"|(?<![^\s;]){_NUMBER},{_NUMBER}(?![^\s;])"
)
_STUDIED = 2000  # This many characters are searched for coordinates.


def binary_format(first_bytes: bytes) -> str | None:
    """The format that starts like this, "npy" or "npz", or else None for text."""
    if first_bytes.startswith(npy.MAGIC):
        return "npy"
    return "npz" if first_bytes.startswith(npz.MAGIC) else None


def format_begun_by(line: str) -> str | None:
    """The format, if this line must be the first of a file. For most lines it is None."""
    line = line.strip()
    for name, reader in READERS.items():
        if reader.signature and re.match(reader.signature, line):
            return name
    if re.match(_ONE_LINE_OF_JSON, line) and not re.match(_DRAWN_WITH_BRACKETS, line):
        return "JSON"
    return None


def text_format(text: Text) -> str:
    """A name in READERS, or else "JSON"."""
    first = text.line.strip()
    if not first:
        raise ValueError("the file is empty")
    if first.startswith("!"):
        return "dblife" if re.search(dblife.TELLTALE, text.ahead()) else "plaintext"
    if name := format_begun_by(first):
        return name
    for sign, cause in _UNSUPPORTED.items():
        if re.match(sign, first):
            raise text.error(cause)
    if first.startswith(("[]", "..")) and re.fullmatch(_BRACKETS_AS_CELLS, text.ahead()):
        raise text.error("'[]' draws a cell as two characters; draw each cell as one . or O")
    if re.match(_DRAWN_WITH_BRACKETS, first):
        return "plaintext"
    if first.startswith(("[", "{")):
        return "JSON"
    if "@" in first and re.match(dblife.TELLTALE, first):
        return "dblife"
    if name := _format_below_comments(text.ahead()):
        return name
    raise text.error(
        "this is not the start of RLE, a drawing, Life 1.05 or 1.06, macrocell or JSON"
    )


def _format_below_comments(start: str) -> str | None:
    """RLE, Life 1.05 and drawings may all begin with `#` lines, or straight away with cells."""
    data = re.sub(_COMMENT_OR_RULE, "", start).lstrip()
    # In RLE, every line that starts with `#` is a comment, and anything may follow the `!`.
    runs, end, _ = re.sub(r"(?m)^[ \t]*#.*", "", data).lstrip().partition("!")
    if not data or re.search(rf"(?m)^[ \t]*{rle.HEADER_START}", runs):
        return "RLE"
    has_position_or_rule = re.search(_POSITION_OR_RULE, start)
    if not has_position_or_rule and find_labels(start):
        return "plaintext"
    # The letters of prose below a drawing could pass for runs.
    if re.match(_RUNS, runs + end) and re.match(_RUNS, PROSE.split(runs + end, 1)[0]):
        return "RLE"
    if has_position_or_rule:
        return "Life 1.05"
    if data[0] in DEAD_MARKS + LIVE_MARKS + '!|,;"' or re.search(_ROW, data):
        return "plaintext"
    return "plaintext" if re.match(r"(?i)(?:true|false)\b", data) else None


def looks_like_coordinates(start: str) -> bool:
    """Whether a text that could not be read is pairs of numbers, below at most a short heading."""
    bare = re.sub(r'(?m)^[ \t]*[#!].*|"|\b[A-Za-z_]+"? *[:=] *', "", start[:_STUDIED])
    numbers = re.findall(r"-?[0-9]+", " ".join(re.findall(_PAIR, bare)))
    shape = PROSE.sub("", re.sub(_PAIR, "()", bare))
    if len(start) > _STUDIED:
        shape = shape.rpartition("()")[0]  # The last pair may have been cut.
    found = re.fullmatch(r"(?:\s*+.*+\n){0,4}?([][(){},;\s]*+)", shape)
    is_list = found is not None and found[1].count("()") > 1
    has_own_format = re.match(r"(?i)\s*(?:#Life|\[M2)", start)
    return is_list and not has_own_format and not set(numbers) <= {"0", "1"}
