"""The promises about extra memory. NumPy and the kernel both report to tracemalloc."""

import tracemalloc

import numpy as np
import pytest
from boards import GLIDER

from lifestep import World, soup, step


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize(
    "shape",
    [(1800, 1800), (2000, 16384), (500_000, 20), (20_000, 25, 25), (500, 100, 100), (10**6, 1, 1)],
    ids=str,
)
def test_one_generation_takes_under_a_mebibyte(kernel, shape, dtype):
    board = soup(shape, rng=0).astype(dtype)
    assert peak(lambda: step(board, engine=kernel)) < 2**20


@pytest.mark.parametrize("shape", [(9000, 25, 25), (1200, 64, 64), (3, 1500, 1500)], ids=str)
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_so_does_a_batch_in_fortran_order(kernel, shape, dtype):
    board = soup(shape, rng=0).astype(dtype, "F")
    assert peak(lambda: step(board, engine=kernel)) < 2**20


@pytest.mark.parametrize("dtype", ["u1", "i8"])
@pytest.mark.parametrize("shape", [(2000, 8192), (100, 90_000), (20_000, 25, 25)], ids=str)
def test_so_does_each_worker(kernel, shape, dtype):
    board = soup(shape, rng=0).astype(dtype)
    assert peak(lambda: step(board, edges="wrap", workers=2, engine=kernel)) < 2 * 2**20


@pytest.mark.usefixtures("general_path")
@pytest.mark.parametrize("shape", [(2000, 16384), (500_000, 20), (20_000, 25, 25)], ids=str)
def test_so_does_the_general_path(kernel, shape):
    board = soup(shape, rng=0).astype("i2")
    assert peak(lambda: step(board, engine=kernel)) < 2**20


@pytest.mark.parametrize("edges", ["dead", "wrap"])
def test_the_fallback_takes_one_packed_copy(edges):
    board = soup((4000, 4000), rng=0)
    expected = step(board.copy(), edges=edges)
    assert peak(lambda: step(board, edges=edges, engine="python")) < board.size / 8 + 2**20
    assert np.array_equal(board, expected)


UNREADABLE = {
    "lists": lambda cells: cells.tolist(),
    "big-endian": lambda cells: cells.astype(">i4"),
    "minus zero": lambda cells: np.where(cells, np.float32(1), np.float32(-0.0)),
    "scattered batch": lambda cells: cells.reshape(40, 160, 25, 25)[::2, 1:],
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_so_do_boards_that_the_kernel_cannot_read_by_itself(kernel, form):
    board = UNREADABLE[form](soup((2000, 2000), rng=0))
    expected = step(np.array(board, np.uint8))
    assert peak(lambda: step(board, engine=kernel)) < 2**20
    assert np.array_equal(board, expected)


@pytest.mark.parametrize(("dtype", "most"), [("u1", 20_000), ("i8", 300_000)])
def test_in_cell_takes_a_fixed_amount(dtype, most):
    """Wide cells are checked through a buffer of one size."""
    board = soup((1000, 1000), rng=0).astype(dtype)
    step(board[:2], engine="in-cell", progress=bool)  # so that no import is counted
    assert peak(lambda: step(board, 3, engine="in-cell")) < most


@pytest.mark.parametrize("shape", [(3000, 3000), (50_000, 40), (40, 100_000)], ids=str)
def test_many_generations_take_two_packed_copies(kernel, shape):
    board = soup(shape, rng=0)
    assert peak(lambda: step(board, 300, engine=kernel)) < 0.4 * board.size + 256 * len(board)


def test_a_world_takes_a_bit_a_cell_and_two_to_step(kernel):
    side, worlds = 16384, []
    bits = 8 / side**2
    assert bits * peak(lambda: worlds.append(World.empty((side, side), engine=kernel))) < 1.1
    (world,) = worlds
    world[-3:, -3:] = GLIDER
    assert bits * peak(lambda: world.step(100)) < 1.2
    world[5:8, 5] = 1
    assert world.settle(10).period == 2
    assert world.population == 7


def test_settling_takes_two_more_copies(kernel):
    def settle():
        world = World.empty((8192, 8192), engine=kernel)
        world[-9:-6, -9:-6] = GLIDER
        assert world.settle(100) == (27, 1)

    assert 8 / 8192**2 * peak(settle) < 4.3


@pytest.mark.slow
def test_a_board_of_more_than_2_to_the_32_cells():
    board = np.zeros((66_000, 66_000), np.uint8)
    corners = [np.s_[:40, :40], np.s_[-40:, -40:], np.s_[65_060:65_100, 30_000:30_040]]
    start = np.pad(soup((20, 20), rng=1), 10)
    for corner in corners:
        board[corner] = start
    step(step(step(board), 7, workers=2), workers=2)
    expected = step(start, 9, engine="python")
    assert all(np.array_equal(board[corner], expected) for corner in corners)
    assert np.count_nonzero(board) == 3 * expected.sum() == World(board).population
    board[-1, -1] = 2
    with pytest.raises(ValueError, match=r"board\[65999\]\[65999\] is 2"):
        step(board)
