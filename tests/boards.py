"""Boards, rules and edges that many tests use."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from lifestep import Rule

BOUNDED_EDGES = ["dead", "wrap", ("dead", "wrap"), ("wrap", "dead")]

_digits = st.sets(st.sampled_from("012345678")).map(lambda digits: "".join(sorted(digits)))
counting_rules = st.just("B3/S23") | st.builds("B{}/S{}".format, _digits, _digits)
bounded_edges = st.sampled_from(BOUNDED_EDGES)
seeds = st.integers(0, 2**32)


def random_table(seed, kind="any", density=0.4):
    """Next states that depend on every cell, on fewer, or on no turn or flip of the block."""
    table = np.random.default_rng(seed).random(512) < density
    blocks = np.arange(512)
    if kind != "isotropic":
        return table[blocks & {"any": 0o777, "hexagonal": 0o673, "cross": 0o272}[kind]]
    weights = 2 ** np.arange(9).reshape(3, 3)
    images = [np.rot90(side, turns) for side in (weights, weights.T) for turns in range(4)]
    cells = blocks[:, None] >> np.arange(9) & 1
    return table[np.min([cells @ image.ravel() for image in images], axis=0)]


tables = st.builds(random_table, seeds, st.sampled_from(["any", "isotropic", "hexagonal", "cross"]))
rules = counting_rules | tables.map(lambda table: Rule(table=table))


def picture(text):
    """Rows joined by `/`."""
    return [[int(cell) for cell in row] for row in text.split("/")]


def random_cells(shape, seed=0, density=0.37):
    return (np.random.default_rng(seed).random(shape) < density).astype(np.uint8)


def placed(shape, *patterns):
    """A dead board with each (pattern, row, column) on it, wrapping round the edges."""
    board = np.zeros(shape, np.uint8)
    for pattern, row, column in patterns:
        down, across = np.nonzero(pattern)
        board[(row + down) % shape[0], (column + across) % shape[1]] = 1
    return board


BLINKER = picture("000/111/000")
GLIDER = picture("010/001/111")
R_PENTOMINO = picture("011/110/010")
ACORN = picture("0100000/0001000/1100111")
DIEHARD = picture("00000010/11000000/01000111")
_QUARTER = np.array(picture("001110/000000/100001/100001/100001/001110"))
_HALF = np.hstack([_QUARTER, np.zeros((6, 1), int), _QUARTER[:, ::-1]])
PULSAR = np.vstack([_HALF, np.zeros((1, 13), int), _HALF[::-1]])
GOSPER_GUN = picture(
    "000000000000000000000000100000000000/000000000000000000000010100000000000/"
    "000000000000110000001100000000000011/000000000001000100001100000000000011/"
    "110000000010000010001100000000000000/110000000010001011000010100000000000/"
    "000000000010000010000000100000000000/000000000001000100000000000000000000/"
    "000000000000110000000000000000000000"
)


def _turned(cells, turns, flips):
    return np.rot90(cells[..., ::-1] if flips else cells, turns, (-2, -1))


# Each gives a view of boards in one of their eight orientations.
SYMMETRIES = [partial(_turned, turns=turns, flips=flips) for turns in range(4) for flips in (0, 1)]


def plant(world, cells, top, left):
    """Write cells into an open world, and return it."""
    rows, columns = np.shape(cells)
    world[top : top + rows, left : left + columns] = cells
    return world


def box_of(world):
    """The top, left, height and width of an open world's live cells."""
    return (*world.origin, *world.shape)


def box_around(pairs):
    """What `box_of` should give for these (row, column) pairs."""
    return (*pairs.min(0), *np.ptp(pairs, 0) + 1) if len(pairs) else (0, 0, 0, 0)
