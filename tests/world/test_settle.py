import numpy as np
import pytest
from boards import (
    BLINKER,
    DIEHARD,
    GLIDER,
    PULSAR,
    R_PENTOMINO,
    bounded_edges,
    picture,
    placed,
    random_cells,
    rules,
    seeds,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve, first_repeat

from lifestep import RangeError, World


@pytest.mark.parametrize(
    ("cells", "edges", "cycle"),
    [
        (placed((8, 8), (GLIDER, 0, 0)), "wrap", (0, 32)),
        (picture("111/000/000"), "wrap", (2, 1)),
        (placed((13, 17), (GLIDER, 0, 0)), "wrap", (0, 4 * 13 * 17)),
        (PULSAR, "open", (0, 3)),
        (DIEHARD, "open", (130, 1)),
        (GLIDER, "open", (-1, 0)),
    ],
)
def test_known_cycles(packed_engine, cells, edges, cycle):
    world = World(cells, edges=edges, engine=packed_engine)
    assert world.settle(1000) == cycle
    assert world.generation == (cycle[0] if cycle[1] else 1000)
    assert world == World(cells, edges=edges).step(world.generation)


def test_a_repeat_counts_from_the_very_generation_it_happens(packed_engine):
    for cells, edges, repeat in [
        (DIEHARD, "open", 131),
        (placed((5, 5), (GLIDER, 0, 0)), "wrap", 20),
    ]:
        assert World(cells, edges=edges, engine=packed_engine).settle(repeat).period > 0
        assert World(cells, edges=edges, engine=packed_engine).settle(repeat - 1) == (-1, 0)


def test_an_open_world_that_outgrows_its_storage_before_it_settles(packed_engine):
    world = World(GLIDER, edges="open", engine=packed_engine)
    world[100:104, 100:104] = picture("1100/1010/0010/0011")  # an eater, in the glider's path
    board = np.pad(world.to_numpy(), 20)
    assert world.settle(600) == first_repeat(board, 600)
    assert world.generation > 300


def test_start_is_absolute_and_the_limit_is_from_now():
    world = World(DIEHARD, edges="open").step(100)
    assert world.settle(31) == (130, 1)
    assert world.settle(0) == (-1, 0)
    assert World(BLINKER).step(9).settle(2) == (9, 2)


@settings(max_examples=40)
@given(st.integers(1, 6), st.integers(1, 7), rules, bounded_edges, st.integers(0, 40), seeds)
def test_one_board_against_a_full_history(packed_engine, rows, columns, rule, edges, limit, seed):
    cells = random_cells((rows, columns), seed)
    world = World(cells, rule=rule, edges=edges, engine=packed_engine)
    start, period = first_repeat(cells, limit, rule, edges)
    assert world.settle(limit) == (start, period)
    assert_array_equal(world, evolve(cells, start if period else limit, rule, edges))


@pytest.mark.parametrize("limit", [0, 13, 30, 300])
@pytest.mark.parametrize("batch", [(1,), (2,), (3, 50)], ids=str)
def test_a_batch_against_full_histories(packed_engine, batch, limit):
    cells = random_cells((*batch, 6, 7))
    world = World(cells, edges="wrap", engine=packed_engine).step(2)
    start, period = world.settle(limit)
    for index in np.ndindex(batch):
        first, least = first_repeat(evolve(cells[index], 2, edges="wrap"), limit, edges="wrap")
        assert (start[index], period[index]) == (first + 2 if least else -1, least)
    assert world.generation == (start.max() if period.all() else limit + 2)
    assert_array_equal(world, evolve(cells, world.generation, edges="wrap"))


def test_progress():
    heard = []
    World(GLIDER, edges="open").settle(50, progress=heard.append)
    assert heard == sorted(heard)
    assert heard[-1] == 50


@pytest.mark.parametrize("seed", range(12))
def test_limits_around_a_long_cycle(seed):
    """Few generations are looked at, so the last one that could close a cycle is a case apart."""
    cells = placed((7 + seed, 12), (GLIDER, 0, 0)) if seed % 2 else random_cells((16, 19), seed)
    start, period = first_repeat(cells, 2000, edges="wrap")
    assert period
    for limit in [*range(start + period - 3, start + period + 4), 2 * (start + period), 2**62]:
        world = World(cells, edges="wrap")
        assert world.settle(limit) == ((start, period) if limit >= start + period else (-1, 0))
        assert world.generation == (start if limit >= start + period else limit)


def test_an_escaping_glider_ends_the_search_at_any_limit(kernel):
    world, heard = World(R_PENTOMINO, edges="open", engine=kernel), []
    assert world.settle(10**15, progress=heard.append) == (-1, 0)
    assert (world.generation, world.population, heard[-1]) == (10**15, 116, 10**15)


@pytest.mark.parametrize("limit", [5, 120, 10**12])
def test_a_batch_of_large_boards_settles_as_each_does_alone(kernel, limit):
    cells = np.zeros((4, 1, 150, 150), np.uint8)
    for board, pattern in zip(cells, [BLINKER, DIEHARD, PULSAR, GLIDER], strict=True):
        board[0] = placed((150, 150), (pattern, 60, 60))
    world = World(cells, edges="wrap", engine=kernel).step(1)
    start, period = world.settle(limit)
    alone = [World(board, edges="wrap").step(1).settle(limit) for board in cells[:, 0]]
    assert list(zip(start[:, 0], period[:, 0], strict=True)) == alone
    assert world.generation == (start.max() if period.all() else limit + 1)
    assert world == World(cells, edges="wrap").step(world.generation)


@pytest.mark.parametrize("side", [8, 200], ids=["together", "one by one"])
def test_a_batch_refuses_starts_beyond_int64(packed_engine, side):
    cells = np.array([placed((side, side), (picture("11/10"), 1, 1))] * 2)
    world = World(cells, engine=packed_engine)
    for generation in 2**63 - 1, 2**63, 2**70:
        world.generation = generation
        with pytest.raises(RangeError, match=f"generation {generation + 1:,}"):
            world.settle(10)
        assert (world, world.generation) == (World(cells), generation)
    assert world.settle(0).start.tolist() == [-1, -1]
    world.generation = 2**63 - 2
    assert world.settle(10).start.tolist() == [2**63 - 1] * 2


@pytest.mark.parametrize("edges", ["wrap", "open", ("open", "wrap")], ids=str)
def test_a_single_world_counts_past_int64(packed_engine, edges):
    world = World(np.pad(picture("11/10"), 3), edges=edges, engine=packed_engine)
    world.generation = 2**63 - 1
    assert world.settle(1000) == (2**63, 1)
    assert world.step(2**63 - 1).step(2**63 - 1).generation == 3 * 2**63 - 2
