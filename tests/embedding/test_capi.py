"""Calling the kernel from compiled code."""

import os
import subprocess
import sys

import numpy as np
import pytest
from boards import BLINKER, BOUNDED_EDGES, random_cells
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import capi

EDGES = [capi.DEAD_EDGES, capi.WRAP, capi.WRAP_COLUMNS, capi.WRAP_ROWS]


def call(board, generations=1, rule=capi.LIFE, edges=capi.DEAD_EDGES):
    return capi.step_pointer(
        board.ctypes.data, *board.shape, board.strides[0], generations, rule, edges
    )


@pytest.mark.parametrize(("edges", "code"), list(zip(BOUNDED_EDGES, EDGES, strict=True)))
@pytest.mark.parametrize(("shape", "generations"), [((25, 25), 40), ((2100, 2100), 1)])
def test_a_window_read_from_the_bottom_up(edges, code, shape, generations):
    whole = random_cells(shape)
    expected, inside = whole.copy(), np.s_[-2:0:-1, 1:-1]
    expected[inside] = evolve(whole[inside], generations, "B36/S23", edges)
    assert call(whole[inside], generations, capi.encode_rule("B36/S23"), code) == capi.OK
    assert_array_equal(whole, expected)


def test_error_codes_leave_the_board_untouched():
    board = np.array(BLINKER, np.uint8)
    for options in ({"generations": -1}, {"rule": 1 << 18}, {"edges": 4}, {"edges": -1}):
        assert call(board, **options) == capi.BAD_ARGUMENT
    for shape_and_stride in [(-1, 3, 3), (3, -1, 3), (3, 3, 2), (2**40, 2**40, 2**40)]:
        status = capi.step_pointer(board.ctypes.data, *shape_and_stride, 1, capi.LIFE, 0)
        assert status == capi.BAD_ARGUMENT
    assert capi.step_pointer(None, 3, 3, 3, 1, capi.LIFE, 0) == capi.BAD_ARGUMENT
    assert call(board[:0]) == capi.OK
    board[2, 2] = 2
    assert call(board) == capi.BAD_CELL
    assert board.tolist() == [[0, 0, 0], [1, 1, 1], [0, 0, 2]]


def test_from_numba():
    numba = pytest.importorskip("numba", reason="needs the extra test-embedding")
    step_cells = capi.step_pointer

    @numba.njit(nogil=True)
    def advance(board, generations):
        rows, columns = board.shape
        return step_cells(
            board.ctypes.data, rows, columns, board.strides[0], generations, capi.LIFE, capi.WRAP
        )

    cells = random_cells((25, 25))
    expected = evolve(cells, 5, edges="wrap")
    assert advance(cells, 5) == capi.OK
    assert_array_equal(cells, expected)


def test_from_a_cython_module_built_elsewhere(tmp_path):
    for module in ("Cython", "setuptools"):
        pytest.importorskip(module, reason="needs the extra test-embedding")
    (tmp_path / "caller.pyx").write_text("""
from lifestep.capi cimport DEAD_EDGES, LIFE, OK, step_cells

def advance(unsigned char[:, ::1] board):
    cdef int status
    with nogil:
        status = step_cells(
            &board[0, 0], board.shape[0], board.shape[1], board.strides[0], 1, LIFE, DEAD_EDGES
        )
    return status == OK
""")
    build = [sys.executable, "-m", "Cython.Build.Cythonize", "-i", "caller.pyx"]
    subprocess.run(build, cwd=tmp_path, env=os.environ | {"CFLAGS": "-O0"}, check=True)
    code = (
        "import caller, numpy; b = numpy.uint8([[1, 1], [1, 0]]); print(caller.advance(b), b.sum())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == [
        b"True",
        b"4",
    ]


def test_only_a_rule_of_counts_fits_the_integer():
    assert capi.encode_rule("B3aceijknqry/S23") == capi.LIFE
    with pytest.raises(ValueError, match="B2-a/S12 is not a B/S rule"):
        capi.encode_rule("Just Friends")
