"""The contract of `step` on every kind of board."""

import array
import ctypes
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from boards import (
    BLINKER,
    BOUNDED_EDGES,
    R_PENTOMINO,
    bounded_edges,
    picture,
    placed,
    random_cells,
    rules,
    seeds,
)
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import Rule, _kernel, game_of_life, step
from lifestep._rules.codes import LIFE

INTEGER_TYPES = ["?", "u1", "i1", "<i2", ">u2", "<i4", ">i4", "<u8", ">i8"]
FLOAT_TYPES = ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "g"]


@pytest.mark.parametrize(
    ("before", "edges", "after"),
    [
        ("010/001/111/000", "dead", "000/101/011/010"),
        ("11/10", "dead", "11/11"),
        ("011/001/000", "dead", "011/011/000"),
        ("00001/00001/00001/00000/00000", "dead", "00000/00011/00000/00000/00000"),
        ("00001/00001/00001/00000/00000", "wrap", "00000/10011/00000/00000/00000"),
        ("00000/01110", "dead", "00100/00100"),
    ],
)
def test_known_answers(engine, before, edges, after):
    assert step(picture(before), edges=edges, engine=engine) == picture(after)


def test_r_pentomino(kernel):
    board = placed((640, 640), (R_PENTOMINO, 320, 320))
    assert step(board, 1103, engine=kernel).sum() == 116


def test_the_callers_lists_are_updated(engine):
    board = picture("11/10")
    rows = list(board)
    assert step(board, engine=engine) is board
    assert all(new is old for new, old in zip(board, rows, strict=True))
    assert rows == [[1, 1], [1, 1]]
    assert game_of_life(board) is board


@pytest.mark.parametrize("kind", [bool, int, float, np.uint8, np.bool_, np.float32, Fraction])
@pytest.mark.parametrize("generations", [1, 3])
def test_list_cells_keep_their_kind(engine, kind, generations):
    board = [[kind(cell) for cell in row] for row in BLINKER]
    assert step(board, generations, engine=engine) == picture("010/010/010")
    assert {type(cell) for row in board for cell in row} == {kind}


@pytest.mark.parametrize("kind", [int, bool, float])
def test_plain_lists_take_the_shortcut(kernel, kind):
    board = [[kind(cell) for cell in row] for row in BLINKER]
    assert _kernel.load(kernel).try_step(board, 1, LIFE, 0, True)
    assert repr(board) == repr([[kind(0), kind(1), kind(0)]] * 3)


def test_mixed_list_cells_each_keep_their_kind(engine):
    board = [[0, False, 0.0], [True, 1, 1.0], [False, 0.0, 0]]
    step(board, engine=engine)
    assert repr(board) == "[[0, True, 0.0], [False, 1, 0.0], [False, 1.0, 0]]"


def test_a_repeated_row_gets_lists_of_its_own(engine):
    row = [0, 1, 0]
    board = [row] * 3
    assert step(board, engine=engine) == picture("000/111/000")
    assert board[0] is row
    assert len(set(map(id, board))) == 3


@pytest.mark.parametrize("board", [[], [[]], [[], []]])
def test_an_empty_list_comes_back(engine, board):
    before = repr(board)
    assert repr(step(board, 5, engine=engine)) == before


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0), (0, 4, 4), (3, 0, 4)])
def test_an_empty_array_comes_back(engine, shape):
    board = np.zeros(shape, np.uint8)
    assert step(board, 5, engine=engine) is board


def test_no_generations_change_nothing(engine):
    assert step(picture("11/10"), 0, engine=engine) == picture("11/10")
    assert step(np.eye(3, dtype=int), np.int8(0), engine=engine).tolist() == picture("100/010/001")


@given(
    data=st.data(),
    shape=st.tuples(st.integers(1, 20), st.integers(1, 150)),
    batch=st.sampled_from([(), (), (1,), (2, 3), (40,)]),
    rule=rules,
    edges=bounded_edges,
    generations=st.integers(1, 4),
    seed=seeds,
)
def test_any_view_of_any_dtype(engine, data, shape, batch, rule, edges, generations, seed):
    """Cells outside the view, and between its cells, stay as they were."""
    dtype = data.draw(st.sampled_from(INTEGER_TYPES + FLOAT_TYPES * (engine != "in-cell")))
    shape = (*batch, shape[0], shape[1] + (shape[1] == 3))
    order = data.draw(st.permutations(range(len(shape))))
    steps = [data.draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in shape]
    whole = random_cells([shape[axis] * abs(steps[axis]) + 2 for axis in order], seed).astype(dtype)

    def view(cells):
        inner = cells.transpose(np.argsort(order))[(slice(1, -1),) * len(shape)]
        return inner[tuple(slice(None, None, each) for each in steps)]

    expected = whole.copy()
    view(expected)[...] = evolve(view(whole), generations, rule, edges)
    board = view(whole)
    assert step(board, generations, rule=rule, edges=edges, axes=(-2, -1), engine=engine) is board
    assert_array_equal(whole, expected, strict=True)


@pytest.mark.parametrize("edges", BOUNDED_EDGES, ids=str)
@pytest.mark.parametrize("form", ["uint8", "transposed", "int32", "list"])
@pytest.mark.parametrize("shape", [(2001, 2051), (30_000, 9)], ids=str)
def test_one_generation_of_a_board_too_large_to_pack_whole(engine, shape, form, edges):
    if form == "list" and (edges != "wrap" or shape[1] > 9):
        shape = shape[0] // 20, shape[1]
    cells, expected = large_case(shape, edges)
    board = {
        "uint8": cells.copy,
        "transposed": lambda: np.asfortranarray(cells),
        "int32": lambda: cells.astype(np.int32),
        "list": cells.tolist,
    }[form]()
    assert np.array_equal(step(board, edges=edges, engine=engine), expected)


@cache
def large_case(shape, edges):
    cells = random_cells(shape)
    return cells, evolve(cells, edges=edges)


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize("shape", [(9, 300_001), (1203, 2100), (20_001, 40)], ids=str)
def test_generations_taken_together_on_a_board_larger_than_the_cache(kernel, shape, edges):
    cells = random_cells(shape)
    together = step(cells.copy(), 70, edges=edges, engine=kernel)
    for _ in range(70):
        step(cells, edges=edges, engine=kernel)  # checked against the oracle above
    assert np.array_equal(together, cells)


def test_cells_are_judged_by_value(engine):
    truthy = (np.array(BLINKER, np.uint8) * 254).view(np.bool_)
    assert step(truthy, engine=engine).tolist() == picture("010/010/010")
    assert step([[-0.0, 1.0], [1.0, 1.0]], engine=engine) == picture("11/11")
    if engine != "in-cell":
        assert step(np.array([[-0.0, 1], [1, 1]]), engine=engine).tolist() == picture("11/11")


def test_unaligned_cells(engine):
    board = np.zeros(37, np.uint8)[1:].view(np.int32).reshape(3, 3)
    board[...] = BLINKER
    assert step(board, engine=engine).tolist() == picture("010/010/010")


class SharesAnArray:
    def __init__(self, cells):
        self.cells = cells

    def __array__(self, dtype=None, copy=None):
        return self.cells


class SharesByDLPack:
    def __init__(self, cells):
        self.__dlpack__, self.__dlpack_device__ = cells.__dlpack__, cells.__dlpack_device__


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "wrap", [memoryview, SharesAnArray, np.asmatrix, np.ma.masked_array, np.ctypeslib.as_ctypes]
)
def test_objects_that_share_their_memory(engine, wrap):
    cells = np.array(BLINKER, np.int32)
    board = wrap(cells)
    assert step(board, engine=engine) is board
    assert cells.tolist() == picture("010/010/010")


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="imports read-only")
def test_dlpack(engine):
    cells = np.array(BLINKER)
    step(SharesByDLPack(cells), engine=engine)
    assert cells.tolist() == picture("010/010/010")


def test_buffers_from_the_standard_library(engine):
    flat = array.array("B", [1, 1, 1, 0])
    step(memoryview(flat).cast("B", (2, 2)), engine=engine)
    assert flat.tolist() == [1, 1, 1, 1]
    nested = (ctypes.c_short * 2 * 2)((1, 1), (1, 0))
    assert [list(row) for row in step(nested, engine=engine)] == picture("11/11")


def test_a_file_mapped_into_memory(tmp_path):
    np.save(tmp_path / "board.npy", BLINKER)
    step(np.load(tmp_path / "board.npy", mmap_mode="r+")).flush()
    assert np.load(tmp_path / "board.npy").tolist() == picture("010/010/010")


def test_game_of_life_takes_what_the_engine_declines():
    assert game_of_life([[0, 1, 0]] * 3) == [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    with pytest.raises(ValueError, match=r"board\[0\]\[1\] is 2"):
        game_of_life([[0, 2]])


def test_rule_and_edges_in_their_other_forms(engine):
    cells = random_cells((9, 9))
    expected = evolve(cells, 2, "B36/S23", ("wrap", "dead"))
    step(cells, 2, rule=Rule("23/36"), edges=["wrap", "dead"], engine=engine)
    assert_array_equal(cells, expected)
