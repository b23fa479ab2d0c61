import numpy as np
import pytest
from boards import BLINKER, GLIDER, R_PENTOMINO, random_cells
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import Rule, World


def differences(cells, generations, lag, rule="B3/S23", edges="dead"):
    states = [cells]
    for _ in range(generations):
        states.append(evolve(states[-1], 1, rule, edges))
    states = np.array(states)
    return states[lag:] != states[:-lag], states[-1]


@pytest.mark.parametrize("lag", [1, 2])
@pytest.mark.parametrize(
    ("shape", "generations", "rule", "edges"),
    [
        ((1, 1), 3, "B0/S", "wrap"),
        ((9, 11), 0, "B3/S23", "dead"),
        ((9, 11), 1, "B3/S23", "dead"),
        ((12, 14), 530, "B3/S23", "dead"),
        ((5, 6), 530, "B0/S", "wrap"),
        ((37, 301), 17, Rule("B2-a/S12"), "wrap"),
        ((2, 1, 20, 130), 17, "B36/S23", ("wrap", "dead")),
        ((3, 47, 6, 7), 20, "B3/S23", "wrap"),
    ],
    ids=str,
)
def test_against_a_full_history(packed_engine, shape, generations, rule, edges, lag):
    cells = random_cells(shape)
    changed, end = differences(cells, generations, lag, rule, edges)
    for per, axes in ("generation", (-2, -1)), ("cell", 0):
        world = World(cells, rule=rule, edges=edges, engine=packed_engine)
        counts = world.changes(generations, lag=lag, per=per)
        assert_array_equal(counts, changed.sum(axes, np.int64), strict=True)
        assert_array_equal(world, end)
        assert world.generation == generations


def test_a_rule_for_each_board(packed_engine):
    cells, rules = random_cells((40, 8, 8)), ["B3/S23", "B2/S"] * 20
    counts = World(cells, rule=rules, engine=packed_engine).changes(5)
    for board in 0, 39:
        changed, _ = differences(cells[board], 5, 1, rules[board])
        assert_array_equal(counts[:, board], changed.sum((1, 2)))


def test_an_edit_to_a_sleeping_board_is_no_change(packed_engine):
    world = World.empty((40, 200), engine=packed_engine)
    world[2, 2:5] = 1
    world.step(201)
    world[30, 150] = 1
    assert world.copy().changes(3).tolist() == [5, 4, 4]
    assert world.changes(4, lag=2).tolist() == [1, 0, 0]


@pytest.mark.parametrize("lag", [1, 2])
@pytest.mark.parametrize("edges", ["open", ("open", "wrap")], ids=str)
def test_open_worlds(packed_engine, edges, lag):
    cells = np.pad(R_PENTOMINO, 30)
    changed, _ = differences(cells, 40, lag)
    world = World(cells, edges=edges, engine=packed_engine)
    assert_array_equal(world.changes(40, lag=lag), changed.sum((1, 2)))
    assert world.generation == 40


@pytest.mark.parametrize("shape", [(0, 5, 5), (2, 0, 5), (5, 0)], ids=str)
def test_worlds_with_no_cells(packed_engine, shape):
    world = World.empty(shape, engine=packed_engine)
    assert_array_equal(world.changes(3), np.zeros((3, *shape[:-2]), np.int64), strict=True)
    assert world.changes(3, per="cell").shape == shape
    assert world.step(5000).generation == 5006


def test_progress_ends_at_the_count(packed_engine):
    heard = []
    World(BLINKER, engine=packed_engine).changes(9, lag=2, progress=heard.append)
    assert heard == sorted(heard)
    assert heard[-1] == 9


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"lag": 3}, ValueError, "lag is 3; it must be 1 or 2"),
        ({"lag": 1.0}, TypeError, "lag is 1.0"),
        ({"per": "board"}, ValueError, "per is 'board'"),
        ({"per": "cell"}, ValueError, "needs bounded edges"),
        ({"generations": 2**40}, ValueError, "too long"),
    ],
)
def test_bad_arguments_leave_the_world_alone(options, error, message):
    world = World(GLIDER, edges="open")
    with pytest.raises(error, match=message):
        world.changes(**{"generations": 5} | options)
    assert world.generation == 0
