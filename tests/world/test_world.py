import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from boards import BLINKER, GLIDER, bounded_edges, picture, random_cells, rules, seeds
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices, integer_array_indices
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import Rule, World

shapes = st.sampled_from(
    [
        (1, 1),
        (5, 7),
        (40, 129),
        (9, 600),
        (70, 3000),
        (2, 6, 140),
        (3, 2, 4, 5),
        (150, 5, 4),
        (2, 300, 2, 2),
        (140, 9, 30),
    ]
)


@given(shapes, rules, bounded_edges, st.integers(0, 5), seeds)
def test_stepping_and_counting(packed_engine, shape, rule, edges, generations, seed):
    cells = random_cells(shape, seed)
    world = World(cells, rule=rule, edges=edges, axes=(-2, -1), engine=packed_engine)
    states = [evolve(cells, n, rule, edges) for n in range(generations + 1)]
    counts = np.sum(states, axis=(-2, -1), dtype=np.int64)
    assert_array_equal(world.populations(generations), counts, strict=True)
    assert_array_equal(world.to_numpy(), states[-1], strict=True)
    assert_array_equal(world.population, counts[-1])
    assert (world.generation, world.shape, world.origin) == (generations, shape, (0, 0))
    assert (world.rule, world.edges) == (Rule(rule), edges)


@pytest.mark.parametrize("shape", [(300, 500), (130, 30, 30)], ids=str)
def test_counting_a_full_board(packed_engine, shape):
    assert np.all(World(np.ones(shape), engine=packed_engine).population == shape[-2] * shape[-1])


@given(st.data(), shapes, bounded_edges, seeds)
def test_indexing_is_numpys(packed_engine, data, shape, edges, seed):
    cells = random_cells(shape, seed)
    world = World(cells, edges=edges, axes=(-2, -1), engine=packed_engine).step()
    cells = evolve(cells, edges=edges)
    index = data.draw(
        basic_indices(shape, allow_newaxis=True)
        | basic_indices(shape, min_dims=len(shape))
        | integer_array_indices(shape)
        | st.just(random_cells(shape, seed + 1) == 1)
        | st.just((..., [0, -1, 0]))
    )
    assert_array_equal(world[index], cells[index], strict=True)
    world[index] = cells[index] = random_cells(np.shape(cells[index]), seed + 2)
    assert_array_equal(world.to_numpy(), cells)
    assert_array_equal(world.step().to_numpy(), evolve(cells, edges=edges))


def test_toggling_and_filling(packed_engine):
    world = World.empty((3, 4), engine=packed_engine)
    world[1] = True
    world[1, -1] ^= 1
    world[0, 1:3] = [[1.0, 0.0]]
    assert str(world) == ".O..\nOOO.\n...."


@pytest.mark.parametrize(
    ("index", "value", "error", "message"),
    [
        ((3, 0), 1, IndexError, "3"),
        ((slice(None), -4), 1, IndexError, "-4"),
        ((0, 0, 0), 1, IndexError, "too many"),
        ((0.5, 0), 1, IndexError, "integers"),
        ((0, 0), 2, ValueError, "value is 2; cells must be 0 or 1"),
        (0, [1, 1, 0.5], ValueError, r"value\[2\] is 0.5"),
        (0, "1", TypeError, "must be 0 or 1"),
        (0, [1, 1], ValueError, "do not fit"),
    ],
)
def test_a_bad_write_changes_nothing(index, value, error, message):
    world = World(BLINKER)
    with pytest.raises(error, match=message):
        world[index] = value
    assert world == World(BLINKER)


def test_a_world_copies_its_input():
    cells = np.array(BLINKER)
    cells.flags.writeable = False
    assert World(cells).step() == World(tuple(map(tuple, BLINKER))).step()
    assert cells.tolist() == BLINKER


def test_bad_cells_are_named(packed_engine):
    for edges in ("dead", "open"):
        with pytest.raises(ValueError, match=r"board\[1\]\[0\] is 2"):
            World([[0, 1], [2, 0]], edges=edges, engine=packed_engine)


def test_in_cell_is_for_step_alone():
    with pytest.raises(ValueError, match="step alone"):
        World(BLINKER, engine="in-cell")


@pytest.mark.parametrize("shape", [(0, 0), (0, 4), (4, 0), (0, 3, 4), (2, 0, 4)], ids=str)
def test_a_world_with_no_cells(packed_engine, shape):
    world = World.empty(shape, engine=packed_engine).step(3)
    assert world.to_numpy().shape == world[...].shape == shape
    assert not world.populations(2).any()
    assert np.all(world.settle(5).period == 1)
    assert pickle.loads(pickle.dumps(world)) == world.copy()


@pytest.mark.parametrize("dtype", ["?", "u1", ">i2", "f4"])
def test_to_numpy_fills_any_array(packed_engine, dtype):
    cells = random_cells((40, 5, 6))
    out = np.ones((6, 5, 40), dtype).T
    assert World(cells, engine=packed_engine).to_numpy(out) is out
    assert_array_equal(out, cells)
    with pytest.raises(ValueError, match="out has shape"):
        World(cells).to_numpy(out[1:])
    with pytest.raises(TypeError, match="out is a list"):
        World(cells).to_numpy(out.tolist())


@pytest.mark.parametrize(
    "duplicate",
    [World, World.copy, copy.copy, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))],
)
@pytest.mark.parametrize(
    ("shape", "edges"),
    [((9, 140), "wrap"), ((2, 70, 5, 6), "dead"), ((9, 9), "open"), ((9, 9), ("wrap", "open"))],
)
def test_a_duplicate_is_equal_and_independent(packed_engine, duplicate, shape, edges):
    world = World(random_cells(shape), rule="B36/S23", edges=edges, engine=packed_engine).step(7)
    twin = duplicate(world)
    assert (twin, twin.generation, twin.origin) == (world, 7, world.origin)
    assert twin.step(3) != world
    assert twin == world.step(3)


def test_a_world_made_from_another_changes_only_what_is_asked(packed_engine):
    world = World(GLIDER, rule="B36/S23", edges="wrap")
    world.generation = 5
    other = World(world, edges="open", engine=packed_engine)
    assert (other.rule, other.edges, other.generation) == (world.rule, "open", 5)
    assert other.to_numpy().tolist() == GLIDER


def test_equality():
    world = World(BLINKER)
    assert world == world.copy().step(2)
    assert world != world.copy().step()
    assert world != World(BLINKER, edges="wrap")
    assert world != World(BLINKER, rule="B36/S23")
    assert World.empty((3, 4)) != World.empty((3, 5))
    assert world != BLINKER


def test_a_pickle_of_format_1_loads():
    world = pickle.loads((Path(__file__).parents[1] / "data/world-format-1.pickle").read_bytes())
    assert world == World(GLIDER, rule="B36/S23", edges="open").step(41)
    assert (world.generation, world.origin) == (41, (11, 10))


def test_a_pickle_of_a_later_format_is_refused():
    state = World(GLIDER).__getstate__() | {"format": 3}
    with pytest.raises(ValueError, match="newer lifestep"):
        World.__new__(World).__setstate__(state)


def test_printing():
    assert repr(World(GLIDER)) == "<World 3 x 3, B3/S23, edges='dead', generation 0, population 5>"
    assert str(World(np.array([picture("10"), picture("01")]))) == "O.\n\n.O"
    assert str(World.empty((5000, 300))).endswith("(the first 200 x 200 of 5000 x 300 cells)")


def test_frames_are_lazy_and_independent(packed_engine):
    cells = random_cells((8, 9))
    world = World(cells, engine=packed_engine)
    frames = world.frames(7, every=3)
    assert world.generation == 0
    assert_array_equal(list(frames), [evolve(cells, n) for n in (0, 3, 6)])
    assert world.generation == 7


def test_frames_of_a_window_of_each_board():
    cells = random_cells((2, 8, 9))
    frames = World(cells).frames(1, window=np.s_[1:3, 4:])
    assert_array_equal(list(frames), [cells[:, 1:3, 4:], evolve(cells)[:, 1:3, 4:]])


def test_frames_checks_its_arguments_at_once():
    with pytest.raises(ValueError, match="every is 0"):
        World(BLINKER).frames(3, every=0)
