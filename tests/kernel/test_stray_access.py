"""No load or store leaves the caller's buffer: a page that cannot be touched lies on each side."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

from lifestep import World, step

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")

ROOM = 8 << 20


@pytest.fixture(scope="module")
def fenced():
    pages = np.frombuffer(mmap.mmap(-1, ROOM + 2 * mmap.PAGESIZE), np.uint8)
    mprotect = ctypes.CDLL(None).mprotect
    mprotect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    for fence in (pages[0:], pages[-mmap.PAGESIZE :]):
        assert mprotect(fence.ctypes.data, mmap.PAGESIZE, 0) == 0
    return pages[mmap.PAGESIZE : -mmap.PAGESIZE]


def against_each_fence(fenced, cells):
    for part in (fenced[: cells.nbytes], fenced[-cells.nbytes :]):
        board = part.view(cells.dtype).reshape(cells.shape)
        board[...] = cells
        yield board


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize("generations", [1, 2])
def test_every_width(kernel, fenced, dtype, generations):
    for width in [*range(1, 140), *range(250, 262), *range(505, 520), 1000, 1025]:
        cells = random_cells((1 + width % 3, width), width).astype(dtype)
        expected = evolve(cells, generations, edges="wrap")
        for board in against_each_fence(fenced, cells):
            assert np.array_equal(step(board, generations, edges="wrap", engine=kernel), expected)


@pytest.mark.parametrize(
    "shape",
    [(129, 1, 1), (131, 5, 7), (513, 3, 5), (601, 25, 25), (3, 9, 300), (2500, 2501)],
    ids=str,
)
def test_batches_streams_and_worlds(kernel, fenced, shape):
    cells = random_cells(shape)
    expected = evolve(cells)
    for board in against_each_fence(fenced, cells):
        world = World(board, engine=kernel)
        assert np.array_equal(step(board, engine=kernel), expected)
        assert np.array_equal(world.to_numpy(board), cells)


@pytest.mark.parametrize("dtype", ["u1", "i4"])
@pytest.mark.parametrize("width", [1, 15, 25, 200, 1000])
def test_the_gaps_of_a_view_are_never_touched(engine, fenced, dtype, width):
    """One row lies against each fence, and all between them is a gap."""
    size = width * np.dtype(dtype).itemsize
    for start, stride in ((0, ROOM - size), (ROOM - size, size - ROOM)):
        board = np.ndarray((2, width), dtype, fenced, start, (stride, size // width))
        fenced[:] = 7
        board[...] = cells = random_cells((2, width))
        assert np.array_equal(step(board, 2, engine=engine), evolve(cells, 2))
        assert (fenced[size:-size] == 7).all()
