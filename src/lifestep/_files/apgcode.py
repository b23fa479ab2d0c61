"""Reading an apgcode."""

import re

STRIP_ROWS = 5
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
GAPS = ["", "0", "w", "x", *(f"y{digit}" for digit in DIGITS)]  # by the number of empty columns

APGCODE = r"x[spq][0-9]+_[0-9a-z]*"
_GAP = 256  # from here on, a character stands for a gap
_ROWS = [
    {ord(digit): "bo"[value >> row & 1] for value, digit in enumerate(DIGITS)}
    | {_GAP + length: f"{length}b" for length in range(len(GAPS))}
    for row in range(STRIP_ROWS)
]


def as_rle(code: str) -> str:
    prefix, _, text = code.partition("_")
    columns = re.sub("y.|[wx]", lambda gap: chr(_GAP + GAPS.index(gap[0])), text)
    if not text or "y" in columns:
        raise ValueError("the apgcode is cut short")
    rle = "$".join(strip.translate(row) for strip in columns.split("z") for row in _ROWS)
    if prefix[1] == "s" and prefix[2:] != str(population := rle.count("o")):
        raise ValueError(f"the apgcode says {prefix[2:]} cells, and holds {population}")
    return f"x = 0, y = 0\n{rle}!"
