"""What is read from a world is a read-only copy, however the line is spelled."""

import copy
import operator
import pickle

import numpy as np
import pytest
from boards import BLINKER

from lifestep import World, step


def row_of(world, row):
    return world[row]


VANISHING = [
    "world[2][2] = 1",
    "world[0:2][1, 1] = 1",
    "world[...][0][0] = 1",
    "world[2][2] ^= 1",
    "world[0:2][1] ^= 1",
    "world[[0, 2]][:] = 1",
    "world[2].fill(1)",
    "np.copyto(world[2], 1)",
    "np.fill_diagonal(world[:, :], 1)",
    "row = world[2]; row[2] = 1",
    "a, b = world[0], world[1]; a[0] = 1",
    "a, b = world[0], world[1]; b[0] = 1",
    "world[0:2].T[0] ^= 1",
    "step(world[:, :])",
    "row_of(world, 2)[2] = 1",
    "for row in world[:]: row[0] = 1",
    "World.empty((2, 5, 5))[0][1:4, 2] = 1",
]


@pytest.mark.parametrize("statement", VANISHING)
def test_a_write_that_would_vanish_raises(statement):
    world = World(BLINKER)
    with pytest.raises(ValueError, match="read-only"):
        exec(statement, {"np": np, "World": World, "step": step, "row_of": row_of, "world": world})
    assert world == World(BLINKER)


def test_changing_and_assigning_back():
    world, cells = World(BLINKER), np.array(BLINKER)
    for _ in range(3):
        for board in world, cells:
            board[[0, 2], [1, 1]] ^= 1
            board[0:1] ^= 1
            board[2] |= board[0]
            board[:, 2] *= 0
    assert np.array_equal(world, cells)


def test_compiled_code_cannot_lose_a_write_either():
    """`map` calls __getitem__ from C, as Cython does, while this frame waits to name a result."""
    world = World(BLINKER)
    with pytest.raises(ValueError, match="read-only"):
        _ = next(map(operator.setitem, map(world.__getitem__, [2]), [2], [1]))


def test_an_operator_in_place_leaves_the_copy_as_it_was():
    row = flipped = World(BLINKER)[1]
    flipped ^= 1
    assert flipped.tolist() == [1 - cell for cell in BLINKER[1]]
    assert row.tolist() == list(BLINKER[1])


@pytest.mark.parametrize(
    "derive",
    [
        lambda cells: cells.copy(),
        lambda cells: cells.astype(np.float32),
        lambda cells: cells ^ 1,
        lambda cells: cells.sum(axis=0),
        lambda cells: cells[[0, 1]],
        lambda cells: cells.flatten(),
        lambda cells: np.roll(cells, 1, axis=0) + 0,
        lambda cells: pickle.loads(pickle.dumps(cells, 4)),
        copy.copy,
        copy.deepcopy,
        np.array,
    ],
)
def test_what_is_computed_from_it_is_a_plain_array(derive):
    derived = derive(World(BLINKER)[...])
    assert type(derived) is np.ndarray
    assert derived.flags.writeable
    assert np.array_equal(derived, derive(np.array(BLINKER)))


def test_it_looks_and_sums_like_an_array():
    cells = World([[0, 1, 1]])[0]
    assert repr(cells) == "array([0, 1, 1], dtype=uint8)"
    assert type(cells.sum()) is type(np.array(cells).sum())
    blank = same = np.zeros_like(cells)
    same += 1
    assert blank.tolist() == [1, 1, 1]


def test_frames_can_be_edited():
    for frame in World(BLINKER).frames(1, window=np.s_[0:2, 0:2]):
        frame[...] = 1
    assert frame.all()
