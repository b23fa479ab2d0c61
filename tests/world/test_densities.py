"""`World.densities`, against counting the listed cells with Python's integers."""

import numpy as np
import pytest
from boards import random_cells
from hypothesis import given
from hypothesis import strategies as st

import lifestep
from lifestep import World

END = 2**63 - 1


def counted(cells, side, rows, columns):
    shape = [-((span.start - span.stop) // side) for span in (rows, columns)]
    counts = np.zeros(shape)
    for row, column in cells:
        if row in rows and column in columns:
            counts[(row - rows.start) // side, (column - columns.start) // side] += 1
    return counts / float(side**2)


@pytest.mark.parametrize("edges", ["dead", "wrap", "open", ("open", "wrap"), ("dead", "open")])
@pytest.mark.parametrize("side", [1, 2, 7, 16, 33, 1000, 2**70])
def test_the_whole_box_and_a_window(packed_engine, edges, side):
    cells = np.pad(random_cells((70, 90)), 3)
    world = World(cells, edges=edges, engine=packed_engine)
    live = np.argwhere(cells).tolist()
    box = [range(at, at + length) for at, length in zip(world.origin, world.shape, strict=True)]
    assert world.densities(side).dtype == np.float64
    assert np.array_equal(world.densities(side), counted(live, side, *box))
    expected = counted(live, side, range(1, 50), range(11, 95))
    assert np.array_equal(world.densities(side, window=np.s_[1:50, 11:95]), expected)


@given(st.integers(0, 2**32), st.integers(5, 66))
def test_any_side_and_window_on_the_plane(seed, bits):
    rng = np.random.default_rng(seed)
    side = int(2 ** (bits - 4) * rng.uniform(0.5, 2)) + seed % 2
    top, left = (int(2**bits * rng.uniform(-1, 0)) + int(rng.integers(16)) for _ in range(2))
    rows, columns = range(top, top + 17 * side - seed % side), range(left, left + 19 * side - 1)
    # Clumps lie on the corners of squares, where a mistake of one cell would show.
    cells = {
        (top + down * side + row, left + across * side + column)
        for down, across in rng.integers(-1, 21, (30, 2)).tolist()
        for row, column in rng.integers(-20, 20, (30, 2)).tolist()
    }
    cells = {cell for cell in cells if max(map(abs, cell)) <= END} | {(END, -END), (-END, END)}
    window = np.s_[rows.start : rows.stop, columns.start : columns.stop]
    found = World.from_coordinates(cells).densities(side, window=window)
    assert np.array_equal(found, counted(cells, side, rows, columns))


@pytest.mark.parametrize("shape", [(2, 3, 20, 30), (300, 8, 8), (2, 25, 300), (0, 5, 5), (2, 0, 5)])
@pytest.mark.parametrize("side", [1, 3, 10])
def test_a_batch(shape, side):
    cells = random_cells(shape)
    expected = cells.astype(float)
    for axis in -2, -1:
        expected = np.add.reduceat(expected, np.arange(0, shape[axis], side), axis)
    assert np.array_equal(World(cells, axes=(-2, -1)).densities(side), expected / side**2)


def test_a_gun_after_billions_of_generations():
    gun = lifestep.loads("Gosper glider gun").step(2**32)
    side = max(gun.shape) // 512 + 1
    densities = gun.densities(side)
    assert densities.shape == (512, 512)
    assert np.rint(densities * side**2).sum() == gun.population


def test_squares_that_cut_through_a_vast_fill_are_exact():
    world = World.empty(edges="open")
    world[0 : 10**9 : 3, 0 : 10**9 : 5] = 1
    densities = world.densities(3 * 5 * 999_983, window=np.s_[7 : 10**9, 11 : 10**9])
    assert (densities[:-1, :-1] == 1 / 15).all()


def test_nothing_alive():
    world = World.empty(edges="open")
    assert world.densities(4).shape == (0, 0)
    assert world.densities(4, window=np.s_[-4:4, 0:9]).tolist() == [[0, 0, 0]] * 2


def test_mistakes():
    world = World.from_coordinates([(0, 0), (2**40, 2**40)])
    with pytest.raises(ValueError, match="1,073,741,825 x 1,073,741,825 squares are too many"):
        world.densities(1024)
    with pytest.raises(ValueError, match="side is 0"):
        world.densities(0)
    with pytest.raises(TypeError, match=r"side is 2\.5"):
        world.densities(2.5)
    with pytest.raises(ValueError, match="no steps"):
        world.densities(2, window=np.s_[0:8:2, 0:8])
    with pytest.raises(ValueError, match="both ends"):
        world.densities(2, window=np.s_[0:, 0:8])
