"""Bad input gets the same error on every engine, and is left untouched."""

import copy
import re

import numpy as np
import pytest
from boards import BLINKER, random_cells

from lifestep import World, step

BAD_CELLS = [
    (2, ValueError, "2"),
    (-1, ValueError, "-1"),
    (257, ValueError, "257"),
    (0.5, ValueError, "0.5"),
    (float("nan"), ValueError, "nan"),
    ("1", TypeError, "'1'"),
    (None, TypeError, "None"),
    ([1], TypeError, "[1]"),
]


def assert_refused(board, error, message, *arguments, **options):
    before = copy.deepcopy(board)
    with pytest.raises(error, match=re.escape(message)) as caught:
        step(board, *arguments, **options)
    assert not hasattr(caught.value, "__notes__")
    if isinstance(board, np.ndarray):
        assert board.tobytes() == before.tobytes()
    else:
        assert repr(board) == repr(before)


@pytest.mark.parametrize(("cell", "error", "shown"), BAD_CELLS)
@pytest.mark.parametrize("place", [(0, 0), (3, 7), (24, 24)], ids=str)
@pytest.mark.parametrize("generations", [0, 1, 5])
def test_a_bad_cell_in_a_list(engine, cell, error, shown, place, generations):
    board = random_cells((25, 25)).tolist()
    board[place[0]][place[1]] = cell
    message = f"board[{place[0]}][{place[1]}] is {shown}; cells must be 0 or 1"
    assert_refused(board, error, message, generations, engine=engine)


@pytest.mark.parametrize(
    ("dtype", "cell"),
    [("u1", 2), ("u1", 128), ("i1", -1), ("i2", 256), (">i4", 2**24), ("i8", 2**32 + 1)]
    + [(dtype, cell) for dtype in ("f2", "f4", ">f8") for cell in (0.5, -1.0, np.nan, np.inf)],
)
@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (9, 131), (3, 512), (200, 5, 6)], ids=str)
def test_a_bad_last_cell_in_an_array(engine, dtype, cell, shape):
    board = random_cells(shape).astype(dtype)
    board.flat[-1] = cell
    place = "".join(f"[{length - 1}]" for length in shape)
    assert_refused(board, ValueError, f"board{place} is {board.flat[-1]};", engine=engine)


@pytest.mark.filterwarnings("ignore:invalid value")  # NumPy 1 warns of signalling NaNs
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i2", "i4", "i8"])
def test_near_misses_in_the_bits_of_a_wide_cell(engine, dtype):
    """0, 1 and some floats that a quick test on bits could pass, each with every bit flipped."""
    bits, board = f"u{dtype[1]}", np.ones((1, 128), dtype)
    for start in np.array([0, 1, 2, -np.inf if dtype[0] == "f" else -1], dtype).view(bits):
        for flip in [0, *(1 << bit for bit in range(8 * board.itemsize))]:
            board.view(bits)[0, 70] = int(start) ^ flip
            if board[0, 70] not in (0, 1):
                assert_refused(board, ValueError, "board[0][70] is", engine=engine)


def test_a_bad_cell_is_seen_in_any_column(engine):
    for width in (7, 25, 100, 200, 600):
        for column in range(width):
            board = np.zeros((2, width), np.uint8)
            board[1, column] = 2
            assert_refused(board, ValueError, f"board[1][{column}] is 2", engine=engine)


@pytest.mark.parametrize("dtype", ["u1", "i4"])
@pytest.mark.parametrize("shape", [(2500, 2503), (9000, 25, 25)], ids=str)
@pytest.mark.parametrize(("generations", "workers"), [(1, 1), (1, 2), (3, 2)])
def test_a_bad_last_cell_of_a_large_board(engine, dtype, shape, generations, workers):
    board = np.ones(shape, dtype)
    board.flat[-1] = 3
    assert_refused(board, ValueError, "is 3;", generations, workers=workers, engine=engine)


@pytest.mark.parametrize("cell", [0.5, 2.0, float("nan")])
def test_a_bad_cell_among_floats(engine, cell):
    assert_refused([[1.0, 1.0], [1.0, cell]], ValueError, f"board[1][1] is {cell};", engine=engine)


def test_the_first_bad_cell_is_named_as_the_caller_indexes_it(engine):
    board = np.zeros((6, 4), np.uint8).T[::-1]
    board[1, 5], board[2, 0] = 7, 9
    assert_refused(board, ValueError, "board[1][5] is 7", engine=engine)


def test_repeated_rows_stay_repeated_when_a_cell_is_bad(engine):
    board = [[0, 1]] * 2 + [[0, 2]]
    assert_refused(board, ValueError, "board[2][1] is 2", engine=engine)
    assert board[0] is board[1]


@pytest.mark.parametrize(
    ("board", "error", "message"),
    [
        ([[1, 1], [1]], ValueError, "board[1] has 1 cells but board[0] has 2"),
        ([[], [1]], ValueError, "board[1] has 1 cells but board[0] has 0"),
        (((1, 1), (1, 0)), TypeError, "board is a tuple"),
        ([[1, 1], (1, 0)], TypeError, "board[1] is of type tuple; each row must be a list"),
        ([1, 0, 1], TypeError, "board[0] is of type int; each row must be a list"),
        (np.ones(3, int), ValueError, "it needs two dimensions"),
        (np.ones((2, 2), complex), TypeError, "board has dtype complex128"),
        (np.ones((2, 2), "U1"), TypeError, "board has dtype"),
        (np.zeros((2, 2), "M8[s]"), TypeError, "board has dtype datetime64"),
        (np.ma.masked_equal(BLINKER, 0), ValueError, "board has masked cells"),
        ("010", TypeError, "board is of type str"),
        (None, TypeError, "board is of type NoneType"),
    ],
)
def test_what_is_not_a_board(engine, board, error, message):
    assert_refused(board, error, message, engine=engine)


def test_a_read_only_array(engine):
    board = np.array(BLINKER, np.uint8)
    board.flags.writeable = False
    assert_refused(board, ValueError, "board is read-only", engine=engine)


@pytest.mark.parametrize(
    ("shape", "strides"),
    [
        ((3, 4), (0, 1)),
        ((3, 4), (4, 0)),
        ((3, 4), (3, 1)),
        ((3, 4), (2, 2)),
        ((2, 3, 4), (8, 4, 1)),
    ],
)
def test_overlapping_cells(engine, shape, strides):
    board = np.lib.stride_tricks.as_strided(np.ones(64, np.uint8), shape, strides)
    assert_refused(board, ValueError, "cells overlap", engine=engine)


def test_an_object_that_only_gives_copies(engine):
    class Copier:
        def __array__(self, dtype=None, copy=None):
            return np.array(BLINKER)

    with pytest.raises(TypeError, match="gives only copies"):
        step(Copier(), engine=engine)


def test_a_world_is_pointed_to_its_own_method():
    with pytest.raises(TypeError, match=r"world\.step"):
        step(World(BLINKER))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"generations": -1}, ValueError, "generations is -1; it must be 0 or more"),
        ({"generations": 1.5}, TypeError, "generations is 1.5; it must be a whole number"),
        ({"generations": "2"}, TypeError, "generations is '2'"),
        ({"generations": 2**63}, ValueError, "generations is too large"),
        ({"generations": [1, 2]}, ValueError, "does not fit a single board"),
        ({"rule": "B9/S23"}, ValueError, "includes 9"),
        ({"rule": "?"}, ValueError, "rule '?' is not understood"),
        ({"rule": [3]}, TypeError, "rule must be text"),
        ({"edges": "torus"}, ValueError, "edges is 'torus'; use 'dead', 'wrap'"),
        ({"edges": ("wrap",)}, ValueError, "edges is ('wrap',)"),
        ({"edges": True}, TypeError, "edges is True"),
        ({"edges": "open"}, ValueError, "use lifestep.World"),
        ({"engine": "turbo"}, ValueError, "engine is 'turbo'; the engines here are"),
        ({"workers": 0}, ValueError, "workers is 0"),
        ({"workers": 1.0}, TypeError, "workers is 1.0"),
        ({"progress": "yes"}, TypeError, "progress is 'yes'"),
    ],
)
@pytest.mark.parametrize("form", [copy.deepcopy, np.array])
def test_a_bad_option(engine, options, error, message, form):
    assert_refused(form(BLINKER), error, message, **{"engine": engine, **options})


def test_in_cell_has_no_spare_bit_in_a_float_array():
    assert_refused(np.ones((2, 2)), TypeError, "no spare bit", engine="in-cell")
