"""Skipping is exact where it could go wrong."""

import numpy as np
import pytest
from boards import (
    BLINKER,
    BOUNDED_EDGES,
    GLIDER,
    PULSAR,
    bounded_edges,
    placed,
    random_cells,
    seeds,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import evolve

from lifestep import World, step

GLIDERS = [np.rot90(GLIDER, turns) for turns in range(4)]


@pytest.mark.parametrize("width", [128, 250, 257, 384, 1000, 1024, 1090, 8192, 8300, 33_000])
@pytest.mark.parametrize("edges", BOUNDED_EDGES, ids=str)
def test_gliders_cross_every_seam_into_sleeping_bricks(kernel, width, edges):
    """From beside the edges and strips, in all four directions. The dense path is the reference."""
    for turns, glider in enumerate(GLIDERS):
        columns = [5, width - 9, width // 2, width // 8 + 3 * turns]
        board = placed((91, width), *[(glider, 5 + 22 * i, at) for i, at in enumerate(columns)])
        skipping = World(board, edges=edges, engine=kernel).step(400)
        assert np.array_equal(skipping, step(board, 400, edges=edges, skip=False))


@pytest.mark.parametrize("glider", GLIDERS)
def test_a_glider_goes_round_a_torus(kernel, glider):
    board = placed((75, 300), (glider, 0, 0))
    world = World(board, edges="wrap", engine=kernel)
    assert np.array_equal(world.step(150), evolve(board, 150, edges="wrap"))
    assert np.array_equal(world.step(4 * 300 - 150), board)


def test_period_three_never_sleeps(kernel):
    board = placed((100, 600), (PULSAR, 2, 10), (PULSAR, 94, 594), (BLINKER, 50, 300))
    world = World(board, edges="wrap", engine=kernel).step(600)
    for generation in range(7):
        assert np.array_equal(world, evolve(board, generation, edges="wrap"))
        world.step()


@pytest.mark.parametrize("rule", ["B0/S", "B0123478/S01234678", "B03/S23", "B017/S1", "B0/S8"])
@pytest.mark.parametrize("edges", ["dead", "wrap"])
def test_b0_rules(kernel, rule, edges):
    board = placed((90, 300), (random_cells((9, 9)), 40, 120))
    world = World.empty(board.shape, rule=rule, edges=edges, engine=kernel)
    world[40:49, 120:129] = board[40:49, 120:129]
    assert np.array_equal(world.step(131), evolve(board, 131, rule, edges))


@settings(max_examples=40)
@given(
    st.tuples(st.integers(1, 120), st.integers(1, 700)),
    st.sampled_from(["B3/S23", "B36/S23", "B3/S", "B2/S", "B3/S012345678", "B/S"]),
    bounded_edges,
    st.lists(st.tuples(seeds, st.sampled_from([0, 1, 2, 3, 40, 131])), min_size=1, max_size=5),
)
def test_writing_between_steps(kernel, shape, rule, edges, edits):
    world = World.empty(shape, rule=rule, edges=edges, engine=kernel)
    board = np.zeros(shape, np.uint8)
    for seed, generations in edits:
        row, column = seed % shape[0], seed // 7 % shape[1]
        place = np.s_[row : row + 6, column : column + 9] if seed % 3 else (row, column)
        world[place] = board[place] = random_cells(board[place].shape, seed, 0.6)
        board = evolve(board, generations, rule, edges)
        assert np.array_equal(world.step(generations), board)


def test_a_lone_written_cell_does_not_come_back(kernel):
    world = World.empty((200, 600), engine=kernel).step(5)
    world[100, 300] = 1
    assert world.populations(4).tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize("shape", [(200, 333), (150, 12, 14)], ids=str)
@pytest.mark.parametrize("edges", ["dead", "wrap"])
def test_a_soup_that_settles(kernel, shape, edges):
    cells = random_cells(shape)
    dense = step(cells.copy(), 6001, edges=edges, skip=False)
    assert np.array_equal(step(cells, 6001, edges=edges, engine=kernel), dense)


def test_a_settled_board_costs_nothing(kernel):
    """These would never end if they were computed."""
    board = placed((100, 300), (BLINKER, 50, 50))
    assert np.array_equal(step(board.copy(), 10**18 + 1, engine=kernel), evolve(board))
    world = World(BLINKER, edges="open", engine=kernel).step(10**18 + 1)
    assert (world.shape, world.generation) == ((3, 1), 10**18 + 1)
