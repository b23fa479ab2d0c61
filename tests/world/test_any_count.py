"""Bounded boards and cylinders that fall into a cycle take any number of generations at once."""

import numpy as np
import pytest
from boards import GLIDER, PULSAR, picture, placed, random_cells
from internals import use_threads_from
from numpy.testing import assert_array_equal
from oracle import evolve, first_repeat

from lifestep import RangeError, Rule, World, step

VAST = 10**18 + 7


def after(cells, generations, rule="B3/S23", edges="wrap"):
    start, period = first_repeat(cells, 3000, rule, edges)
    assert period
    return evolve(cells, min(generations, start + (generations - start) % period), rule, edges)


@pytest.mark.parametrize("generations", [VAST, 2**63 - 1])
@pytest.mark.parametrize(
    ("cells", "edges"),
    [
        (placed((17, 17), (PULSAR, 2, 2)), "dead"),
        (placed((7, 11), (GLIDER, 0, 0)), "wrap"),
        (random_cells((14, 19), 3), "wrap"),
    ],
)
def test_one_board(packed_engine, cells, edges, generations):
    expected = after(cells, generations, edges=edges)
    world = World(cells, edges=edges, engine=packed_engine).step(generations)
    assert world.generation == generations
    assert_array_equal(world, expected)
    assert_array_equal(world.step(), evolve(expected, edges=edges))
    assert step(cells.tolist(), generations, edges=edges, engine=packed_engine) == expected.tolist()


@pytest.mark.parametrize("boards", [1, 3, 140])
def test_a_batch_with_one_count_or_one_for_each(packed_engine, boards):
    cells = random_cells((boards, 5, 7))
    cells[0] = placed((5, 7), (GLIDER, 0, 0))
    heard = []
    world = World(cells, edges="wrap", engine=packed_engine).step(VAST, progress=heard.append)
    assert_array_equal(world, [after(board, VAST) for board in cells])
    assert (heard, heard[-1]) == (sorted(heard), VAST)

    counts = np.geomspace(VAST, 1, boards).astype(np.int64) - 1
    expected = [after(board, int(count)) for board, count in zip(cells, counts, strict=True)]
    assert_array_equal(step(cells, counts, edges="wrap", engine=packed_engine), expected)


def test_a_rule_for_each_board(packed_engine):
    cells, rules = random_cells((3, 4, 5)), ["B3/S23", "B0/S8", Rule("B2-a/S12")]
    expected = [after(board, VAST, rule) for board, rule in zip(cells, rules, strict=True)]
    assert_array_equal(step(cells, VAST, rule=rules, edges="wrap", engine=packed_engine), expected)


@pytest.mark.parametrize("batch", [(), (3,)], ids=str)
def test_threads(kernel, batch, monkeypatch):
    use_threads_from(1 << 12, monkeypatch)
    world = World.empty((*batch, 136, 136), edges="wrap", engine=kernel, workers=2)
    world[..., :3, :3] = GLIDER
    cells = 10**15 + 3
    assert world.copy().step(4 * cells) == world.moved(cells % 136, cells % 136)


def test_without_skipping_every_generation_is_computed(packed_engine):
    def stop(done):
        raise OSError(done)

    world = World(placed((7, 11), (GLIDER, 0, 0)), edges="wrap", engine=packed_engine, skip=False)
    with pytest.raises(OSError, match=r"\d"):
        world.step(VAST, progress=stop)
    assert 1000 < world.generation < 10**9


def test_a_run_that_is_stopped_while_it_searches(packed_engine):
    def stop(done):
        if done > 500:
            raise OSError("stop")

    cells = random_cells((2, 30, 30))
    world = World(cells, rule="B34/S34", edges="wrap", engine=packed_engine)
    with pytest.raises(OSError, match="stop"):
        world.step(VAST, progress=stop)
    assert_array_equal(world, evolve(cells, world.generation, "B34/S34", "wrap"))


CYLINDERS = [("wrap", "open"), ("open", "wrap"), ("dead", "open"), ("open", "dead")]


@pytest.mark.parametrize("edges", CYLINDERS, ids=str)
def test_one_open_axis(packed_engine, edges):
    world, heard = World(np.pad(PULSAR, 4), edges=edges, engine=packed_engine), []
    expected = world.copy().step(VAST % 3)
    assert world.step(VAST, progress=heard.append) == expected
    assert (world.generation, heard[-1], heard) == (VAST, VAST, sorted(heard))


@pytest.mark.parametrize("edges", CYLINDERS[:2], ids=str)
@pytest.mark.parametrize(
    ("ship", "down", "across"), [(GLIDER, 1, 1), (picture("01001/10000/10001/11110"), 0, -2)]
)
def test_ships_round_and_along_a_cylinder(packed_engine, edges, ship, down, across):
    world = World(placed((11, 13), (ship, 2, 2)), edges=edges, engine=packed_engine)
    assert world.copy().step(4 * VAST) == world.moved(down * VAST, across * VAST)


def test_a_ship_is_not_taken_off_the_end_of_a_cylinder(kernel):
    world = World(np.pad(GLIDER, 3), edges=("wrap", "open"), engine=kernel).moved(0, 2**63 - 10**6)
    start = world.copy()
    with pytest.raises(RangeError):
        world.step(VAST)
    assert world == start.step(world.generation)


@pytest.mark.parametrize("seed", range(8))
def test_a_cylinder_agrees_with_one_that_skips_nothing(kernel, seed):
    world = World(random_cells((9 + seed, 12), seed), edges=CYLINDERS[seed % 4], engine=kernel)
    plain = World(world, skip=False).step(9001)
    assert (world.step(9001), world.generation) == (plain, 9001)
