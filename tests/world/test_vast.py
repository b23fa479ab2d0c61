"""An open world costs what its pattern does, whatever its box."""

import io
import pickle

import numpy as np
import pytest
from boards import GLIDER, GOSPER_GUN, R_PENTOMINO, random_cells
from oracle import evolve

import lifestep
from lifestep import World

FAR = 10**15


@pytest.fixture
def scattered(kernel):
    world = World.empty(edges="open", engine=kernel)
    for down in -FAR, 0, FAR:
        world[down, -down : -down + 3] = 1
    return world


def test_looking_at_it(scattered):
    assert (scattered.shape, scattered.origin) == ((2 * FAR + 1, 2 * FAR + 3), (-FAR, -FAR))
    assert scattered.coordinates()[::3].tolist() == [[-FAR, FAR], [0, 0], [FAR, -FAR]]
    assert "population 9" in repr(scattered)
    assert str(scattered).endswith(f"of {2 * FAR + 1} x {2 * FAR + 3} cells)")
    assert [frame.sum(0).tolist() for frame in scattered.frames(1, window=np.s_[-1:2, 0:3])] == [
        [1, 1, 1],
        [0, 3, 0],
    ]
    assert scattered.settle(10) == (1, 2)


def test_copying_comparing_and_storing(scattered):
    assert len(data := pickle.dumps(scattered)) < 9000
    assert pickle.loads(data) == scattered.copy() == World(scattered, workers=2) == scattered
    assert scattered.copy().step() != scattered
    assert lifestep.loads(lifestep.dumps(scattered, "mc")) == scattered


def test_its_picture(scattered):
    from PIL import Image

    lifestep.write(stream := io.BytesIO(), scattered, format="png")
    pixels = np.array(Image.open(stream))
    # Each of the three far-flung parts is drawn as a mark of 12 x 12 pixels.
    assert (max(pixels.shape) <= 2048, np.count_nonzero(pixels)) == (True, 3 * 12 * 12)


def test_a_picture_of_more_cells_than_64_bits_can_count():
    world = World.empty(edges="open")
    world[[-(2**62), 2**62], [-(2**62), 2**62]] = 1
    assert world._repr_png_().startswith(b"\x89PNG")


def test_clearing_and_filling_a_huge_window(scattered):
    scattered[1 : 10**18, -(10**18) : 10**18] = 0
    assert scattered.population == 6
    scattered[10 : 10 + 10**9, 0 : 10**9] = 1
    assert scattered.population == 6 + 10**18
    scattered[:, :] = False
    assert scattered == World.empty(edges="open")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (World.to_numpy, "coordinates"),
        (np.asarray, "coordinates"),
        (lambda world: world[:, :], "smaller window"),
        (lambda world: world[0, :], "smaller window"),
        (lambda world: world.__setitem__(np.s_[:, :], 1), "smaller window"),
        (lambda world: lifestep.dumps(world, "cells"), r"\.mc"),
        (lifestep.dumps, r"\.mc"),
        (lambda world: world.populations(2**62), "raise every"),
        (lambda world: world.__setitem__((2**63, 0), 1), "beyond the plane"),
        (lambda world: world.__setitem__(([2**70], [0]), 1), "integer"),
    ],
)
def test_too_much_is_refused_with_advice(scattered, call, advice):
    before = scattered.copy()
    with pytest.raises((ValueError, IndexError), match=advice):
        call(scattered)
    assert scattered == before


def test_too_many_cells_to_list(kernel):
    gun = World(GOSPER_GUN, edges="open", engine=kernel).step(30 * 10**11)
    assert gun.population == 36 + 5 * 10**11
    for call in World.coordinates, lifestep.dumps:
        with pytest.raises(ValueError, match=r"\.mc"):
            call(gun)


@pytest.mark.parametrize("edges", ["dead", "open", ("open", "wrap")], ids=str)
def test_coordinates(packed_engine, edges):
    world = World(random_cells((900, 700)), edges=edges, engine=packed_engine).step()
    expected = np.argwhere(world.to_numpy()) + world.origin
    np.testing.assert_array_equal(world.coordinates(), expected.astype(np.int64), strict=True)
    assert World.empty((3, 3), edges=edges).coordinates().shape == (0, 2)


def test_what_needs_a_shape_or_one_board():
    with pytest.raises(TypeError, match="needs a shape"):
        World.empty()
    with pytest.raises(ValueError, match="argwhere"):
        World.empty((2, 3, 3)).coordinates()


@pytest.mark.parametrize("every", [1, 7, 1500])
@pytest.mark.parametrize("edges", ["wrap", "open"])
def test_every_nth_population(kernel, edges, every):
    start, heard = World(np.pad(R_PENTOMINO, 30), edges=edges, engine=kernel), []
    world = start.copy()
    series = world.populations(3100, every=every, progress=heard.append)
    assert series.tolist() == start.populations(3100)[::every].tolist()
    assert (world, world.generation, heard[-1], heard) == (start, 3100, 3100, sorted(heard))


def test_every_nth_population_of_a_batch(packed_engine):
    cells = np.stack([np.pad(GLIDER, 2), random_cells((7, 7))])
    expected = [evolve(cells, n).sum((1, 2)).tolist() for n in (0, 4, 8)]
    assert World(cells, engine=packed_engine).populations(9, every=4).tolist() == expected


def test_single_cells_near_and_far(kernel):
    world, alive = World.empty(edges="open", engine=kernel), set()
    rng = np.random.default_rng(0)
    for reach in [3, 40, 10**9] * 100:
        cell = tuple(rng.integers(-reach, reach, 2).tolist())
        assert world[cell] == (cell in alive)
        world[cell] ^= 1
        world[cell[0] + 10**12, cell[1]] = 0
        alive ^= {cell}
    assert world.coordinates().tolist() == sorted(map(list, alive))
