"""Boards of a batch that are chosen by masks, index arrays and slices, as NumPy chooses them."""

import numpy as np
import pytest
from boards import random_cells
from internals import storage_of
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import World


def indices(rng, first, second):
    mask, numbers = rng.random((first, second)) < 0.3, rng.integers(-first, first, 9)
    return [
        mask,
        mask.tolist(),
        mask[:, 0],
        np.zeros_like(mask),
        numbers,
        [],
        np.s_[mask, ...],
        np.s_[mask, 1:, ::-2],
        np.s_[mask, :, 2:],
        np.s_[mask, 1:3],
        np.s_[mask, 1],
        np.s_[:, mask[0]],
        np.s_[..., mask[0], :, :],
        np.s_[numbers.reshape(3, 3), 1],
        np.s_[None, numbers, ::-1],
        np.s_[None, numbers, ..., [0], :, :],
        np.s_[1::2],
        np.s_[::-1, 1],
        np.s_[1, 0, :, 1],
    ]


@pytest.mark.parametrize("shape", [(3, 2, 9, 150), (50, 3, 5, 19), (65, 2, 37, 40)], ids=str)
def test_reading_and_writing(packed_engine, shape):
    rng = np.random.default_rng(0)
    cells = random_cells(shape)
    world = World(cells, edges="wrap", engine=packed_engine)
    for seed, index in enumerate(indices(rng, *shape[:2])):
        assert_array_equal(world[index], cells[index], strict=True)
        place = cells[index].shape
        for value in 1, random_cells(place[-1:], seed), random_cells(place, seed):
            world[index] = cells[index] = value
            assert_array_equal(world, cells)
    assert_array_equal(world.step(), evolve(cells, edges="wrap"))


def test_a_board_that_is_written_wakes(packed_engine):
    world, board = World.empty((200, 8, 8), engine=packed_engine).step(100), random_cells((8, 8))
    world[[150]] = board
    assert_array_equal(world.step(3)[150], evolve(board, 3))


@pytest.mark.parametrize("index", [[5], [-6], np.ones(4, bool), [0.5], np.ones((5, 3, 3, 1), bool)])
def test_an_index_that_does_not_fit(index):
    world = World.empty((5, 3, 3))
    with pytest.raises(IndexError):
        world[index] = 1
    assert not world.population.any()


def test_boards_numbered_by_32_bit_integers(packed_engine):
    """These are NumPy 1's default on Windows, so the other layers may pass them."""
    boards, window = np.array([2], np.int32), (range(3), range(3))
    world = World.empty((4, 3, 3), engine=packed_engine)
    storage_of(world).write(boards, window, np.ones((1, 3, 3), np.uint8))
    assert storage_of(world).read(boards, window).all()
    assert world.population.tolist() == [0, 0, 9, 0]
