"""Telling a text format from how the text starts."""

import re

from lifestep._files.drawing import DEAD_MARKS, LIVE_MARKS
from lifestep._files.plaintext import HASH_COMMENT
from lifestep._files.rle import RULE_LINE
from lifestep._files.text import Text

_REFUSALS = {
    r"(?i)#Life\s*(?!1\.0[56])[0-9]": "only versions 1.05 and 1.06 of this format are supported",
    r"#MCell": "the MCell format is not supported; save the pattern from Golly as RLE",
    r"(?i)<!doctype|<html": "this is a web page; download the pattern file itself",
    r".?PNG|GIF8": "this is a picture, which cannot be read as a pattern",
    r"(?![#!]).{0,80}\x00": "this is not text; if it is a pattern, save it as UTF-8",
}
_FIRST_LINES = {
    r"\[M2\]": "macrocell",
    r"(?i)#CXRLE": "RLE",
    r"(?i)#Life\s*1\.05": "Life 1.05",
    r"(?i)#Life\s*1\.06": "Life 1.06",
    r"!|\[+ *[01]\.?[ \t]+[01]|\[ *[01] *,": "plaintext",  # as NumPy prints, or a list a row
    r"[\[{]": "JSON",
}
_RLE_HEADER = r"(?im)^[ \t]*x\s*="
# A start that RLE can have, and then something that no drawing has.
_RLE_RUNS = r"(?=[0-9boxyA-F$.!\s])(?:[^\n]*!|[^O*]*?(?:[$bA]|[0-9]\s*[oxy]|[2-9]{3}))"
_ROW = r"(?m)^[.01*O][.01*O,;\t ]++$"
_HAS_POSITION = rf"(?m)^[ \t]*(?:#P(?:[ \t]*[-+0-9]|[ \t]*$)|{RULE_LINE})"


def recognise(text: Text) -> str:
    if not (first := text.line.strip()):
        raise ValueError("the file is empty")
    for sign, cause in _REFUSALS.items():
        if re.match(sign, first):
            raise text.error(cause)
    for sign, name in _FIRST_LINES.items():
        if re.match(sign, first):
            return name
    ahead = text.ahead()
    data = re.sub(rf"(?m)^(?:{HASH_COMMENT}|[ \t]*(?:{RULE_LINE})).*", "", ahead).lstrip()
    runs = re.sub(r"(?m)^[ \t]*#.*", "", data).lstrip()
    head = "".join(runs.partition("!")[:2])
    if not data or re.search(_RLE_HEADER, head) or re.match(_RLE_RUNS, head):
        return "RLE"
    if re.search(_HAS_POSITION, ahead):
        return "Life 1.05"
    if data[0] in DEAD_MARKS + LIVE_MARKS + '!|,;"' or re.search(_ROW, data):
        return "plaintext"
    raise text.error(
        "this is not the start of RLE, a drawing, Life 1.05 or 1.06, macrocell or JSON"
    )
