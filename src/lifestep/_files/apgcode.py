"""Reading and writing apgcodes, Catagolue's names for objects.

After a prefix like `xq4_` come the cells, in strips of five rows parted by `z`. A column of a strip
is a digit from `0` to `v`, with the top cell as its lowest bit. `w`, `x` and `y0` to `yz` stand for
2 to 39 empty columns.

An object's code is the shortest such text, and then the first in ASCII order, of any phase in any
orientation that leaves the rule alone. Life has eight of those, and a hexagonal rule twelve.
"""

import re
from functools import lru_cache

import numpy as np

from lifestep._base.progress import Report
from lifestep._base.types import CellList, Counts
from lifestep._rules.rule import Rule

APGCODE = r"x[spq][0-9]+_[0-9a-z]*"
EMPTY = "xs0_0"

_STRIP_ROWS = 5
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_GAPS = ["", "0", "w", "x", *(f"y{digit}" for digit in _DIGITS)]  # by the number of empty columns
_LONGEST_GAP = len(_GAPS) - 1

# While a code is read, a gap of n columns is the character _GAP + n. _ROWS then turns a strip into
# the RLE of each of its rows.
_GAP = 256
_ROWS = [
    {ord(digit): "bo"[value >> row & 1] for value, digit in enumerate(_DIGITS)}
    | {_GAP + length: f"{length}b" for length in range(len(_GAPS))}
    for row in range(_STRIP_ROWS)
]

# What is written for a column that has life: the gap before it, and then its digit.
_COLUMNS = np.array([[gap + digit for digit in _DIGITS] for gap in _GAPS], "S3")

_TRANSPOSE = np.array([[0, 1], [1, 0]], np.int64)
_QUARTER_TURN = np.array([[0, -1], [1, 0]], np.int64)
_SIXTH_TURN = np.array([[0, -1], [1, 1]], np.int64)  # of hexagons, sheared into squares

# No code is written for an object beyond these.
_MOST_POPULATION = 1 << 16
_MOST_AREA = 1 << 27  # of the box, times the period
_CELLS_AT_A_TIME = 1 << 14

# Catagolue calls an object oversized beyond these.
_MOST_LISTED_AREA = 40_000  # of a phase's box, with a margin of one cell
_MOST_LISTED_TEXT = 1280


def as_rle(code: str) -> str:
    prefix, _, text = code.partition("_")
    columns = re.sub("y.|[wx]", lambda gap: chr(_GAP + _GAPS.index(gap[0])), text)
    if not text or "y" in columns:
        raise ValueError("the apgcode is cut short")
    rle = "$".join(strip.translate(row) for strip in columns.split("z") for row in _ROWS)
    population = rle.count("o")
    if prefix[1] == "s" and prefix[2:] != str(population):
        raise ValueError(f"the apgcode says {prefix[2:]} cells, and holds {population}")
    return f"x = 0, y = 0\n{rle}!"


def encode(
    phases: list[CellList], displacement: tuple[int, int], rule: Rule, report: Report
) -> str | None:
    """The code of an object, from the live cells of each of its phases. None if it is vast."""
    text = _least_text(phases, rule, _MOST_AREA // len(phases), report)
    return text and f"x{_prefix(len(phases), displacement, len(phases[0]))}_{text}"


def catalogue_name(
    phases: list[CellList], displacement: tuple[int, int], rule: Rule, report: Report
) -> str:
    """What Catagolue calls an object. It passes over the phases whose boxes are too large."""
    facts = len(phases), displacement, len(phases[0])
    small = [phase for phase in phases if (np.ptp(phase, 0) + 3.0).prod() <= _MOST_LISTED_AREA]
    text = _least_text(small, rule, _MOST_AREA, report) if small else None
    if text and len(text) <= _MOST_LISTED_TEXT:
        return f"x{_prefix(*facts)}_{text}"
    return oversized(*facts)


def _least_text(phases: list[CellList], rule: Rule, most_area: int, report: Report) -> str | None:
    population = max(map(len, phases))
    if population > _MOST_POPULATION:
        return None
    best = []
    at_a_time = max(1, _CELLS_AT_A_TIME // population)
    for first in range(0, len(phases), at_a_time):
        texts = _texts(phases[first : first + at_a_time], orientations(rule), most_area)
        if texts is None:
            return None
        best.append(min(texts, key=_precedence))
        report(0)
    return min(best, key=_precedence)


def oversized(period: int, displacement: tuple[int, int], population: int) -> str:
    """What a census calls an object that is too large for a code."""
    return f"ov_{_prefix(period, displacement, population)}"


def _prefix(period: int, displacement: tuple[int, int], population: int) -> str:
    if any(displacement):
        return f"q{period}"
    return f"p{period}" if period > 1 else f"s{population}"


def _precedence(text: str) -> tuple[int, str]:
    return len(text), text


def _texts(phases: list[CellList], matrices: Counts, most_area: int) -> list[str] | None:
    """The text of each phase in each orientation, unless a box is larger than `most_area`."""
    # An image is one phase in one orientation. The cells of all of them are worked on together.
    populations = np.array([len(phase) for phase in phases] * len(matrices), np.intp)
    starts = populations.cumsum() - populations
    image = np.arange(len(populations), dtype=np.int64).repeat(populations)
    cells = (np.concatenate(phases) @ matrices).reshape(-1, 2)
    rows, columns = cells.T.copy()
    rows -= np.minimum.reduceat(rows, starts).repeat(populations)
    columns -= np.minimum.reduceat(columns, starts).repeat(populations)
    # The sides can be too long for int64, and their product too large for uint64.
    heights = np.maximum.reduceat(rows.view(np.uint64), starts) + 1.0
    widths = np.maximum.reduceat(columns.view(np.uint64), starts) + 1.0
    if (heights * widths).max() > most_area:
        return None
    height, width = int(heights.max()), int(widths.max())

    # Lay the strips of all the images end to end, and find the columns of them that have life.
    strip, bit = np.divmod(rows, _STRIP_ROWS)
    places = (image * height + strip) * width + columns
    keys = np.sort(places << 3 | bit)  # each cell's bit goes along with its place
    places, bit = keys >> 3, keys & 7
    (firsts,) = _rises(places).nonzero()
    digits = np.add.reduceat(1 << bit, firsts)
    strip, column = np.divmod(places[firsts], width)
    image, strip = np.divmod(strip, height)

    # Before each column may come the end of an image, the ends of strips, and long gaps.
    is_new_image = _rises(image) > 0
    new_strips = np.where(is_new_image, strip, _rises(strip))
    gaps = np.where(is_new_image | (new_strips > 0), column, _rises(column) - 1)
    long_gaps, gaps = np.divmod(gaps, _LONGEST_GAP)
    tokens = np.empty((len(firsts), 4), "S3")
    tokens[:, :3] = " ", "z", _GAPS[-1]
    tokens[:, 3] = _COLUMNS[gaps, digits]
    counts = np.ones(tokens.shape, np.intp)
    counts[:, 0], counts[:, 1], counts[:, 2] = is_new_image, new_strips, long_gaps
    padded = tokens.repeat(counts.ravel()).tobytes()
    return padded.translate(None, b"\0").decode().split()


def _rises(values: Counts) -> Counts:
    """How much more each value is than the one before it. For the first, that is 1."""
    rises = np.ones_like(values)
    rises[1:] = values[1:] - values[:-1]
    return rises


@lru_cache(maxsize=256)
def orientations(rule: Rule) -> Counts:
    """The turns and flips that leave a rule alone, as matrices that multiply (row, column).

    They are among the eight of a square, or among the twelve of a hexagon if that gives more.
    """
    block = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)]
    hexagon = [(row, column) for row, column in block if row * column >= 0]
    found = []
    for turn, turns, places in (_QUARTER_TURN, 4, block), (_SIXTH_TURN, 6, hexagon):
        matrices = [np.linalg.matrix_power(turn, n) for n in range(turns)]
        matrices += [matrix @ _TRANSPOSE for matrix in matrices]
        found.append([matrix for matrix in matrices if _leaves_alone(rule, matrix, places)])
    return np.array(max(found, key=len))


def _leaves_alone(rule: Rule, matrix: Counts, places: list[tuple[int, int]]) -> bool:
    """Whether a rule looks only at these places of the 3 x 3 block, and acts alike once turned."""
    table = rule.table
    # The centre is bit 4 of a block, a row down is 3 bits lower, and a column across is 1 lower.
    old_bits = 4 - np.array(places) @ (3, 1)
    new_bits = 4 - np.array(places) @ matrix @ (3, 1)
    states = np.arange(len(table))[:, None] >> old_bits & 1
    return np.array_equal(table[states @ (1 << new_bits)], table)
