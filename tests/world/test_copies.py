"""Reading a world gives a copy. A write to it is kept, or raises."""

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
    "step(world[:, :])",
    "row_of(world, 2)[2] = 1",
    "for row in world[:]: row[0] = 1",
    "World.empty((2, 5, 5))[0][1:4, 2] = 1",
]


@pytest.mark.parametrize("statement", VANISHING)
def test_a_write_that_would_vanish_raises(statement):
    world, code = World(BLINKER), compile(statement, "<test>", "exec")
    for _ in range(100):  # Python specialises code that it has run often
        with pytest.raises(ValueError, match="read-only"):
            exec(code, globals(), {"world": world})
    assert world == World(BLINKER)


def test_changing_and_assigning_back():
    world, cells = World(BLINKER), np.array(BLINKER)
    for _ in range(101):
        for board in world, cells:
            board[[0, 2], [1, 1]] ^= 1
            board[0:1] ^= 1
            board[2] |= board[0]
            board[:, 2] *= 0
    assert np.array_equal(world, cells)


def test_a_named_copy_is_the_callers_to_edit():
    world = World(BLINKER)
    for _ in range(100):
        cells = world[:, :]
        cells[0][0] = 1
        step(cells)
        row = row_of(world, 1)
        row.fill(0)
    assert (type(cells), cells.sum(), row.sum(), world) == (np.ndarray, 4, 0, World(BLINKER))
    exec("top = world[0]; top[0] = 1", names := {"world": world})
    assert names["top"].tolist() == [1, 0, 0]


def test_frames_can_be_edited():
    for frame in World(BLINKER).frames(1, window=np.s_[0:2, 0:2]):
        frame[...] = 1
    assert frame.all()
