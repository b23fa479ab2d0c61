import numpy as np
import pytest
from boards import BLINKER, GLIDER, GOSPER_GUN, R_PENTOMINO, random_cells
from internals import storage_of
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import LimitError, Rule, World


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


def changes_by_algebra(world, generations, lag):
    states = [world.copy()] + [world.step().copy() for _ in range(generations)]
    return [(one ^ other).population for one, other in zip(states, states[lag:], strict=False)]


@pytest.mark.parametrize("lag", [1, 2])
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B3-k/S23"])
@pytest.mark.parametrize("seed", range(2))
def test_the_plane_as_ash_sleeps_and_gliders_leave(kernel, rule, seed, lag):
    rng = np.random.default_rng(seed)
    world = World(random_cells((40, 40), rng), rule=rule, edges="open", engine=kernel)
    for generations in 3, 400, 1, 901:
        for top, left in rng.integers(-300, 300, (5, 2)).tolist():
            world[top : top + 3, left : left + 3] = np.rot90(GLIDER, rng.integers(4))
        twin = world.copy()
        counts = world.changes(generations, lag=lag)
        assert counts.tolist() == changes_by_algebra(twin, generations, lag)
        assert (world, world.generation) == (twin, twin.generation)


@pytest.mark.parametrize("lag", [1, 2])
@pytest.mark.parametrize("edges", ["dead", ("wrap", "open"), ("open", "dead")], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_rectangles_as_they_grow_or_fall_asleep(kernel, edges, seed, lag):
    world = World(random_cells((16, 16), seed), edges=edges, engine=kernel)
    twin = world.copy()
    for generations in 500, 1, 2, 40:
        counts = world.changes(generations, lag=lag)
        assert counts.tolist() == changes_by_algebra(twin, generations, lag)
        assert (world.step(99), world.generation) == (twin.step(99), twin.generation)


@pytest.mark.parametrize("max_cells", [20_000, 60_000])
def test_a_plane_that_is_short_of_room(kernel, max_cells):
    roomy = World(random_cells((6, 6)), rule="B2/S", edges="open", engine=kernel)
    cramped = World(roomy, max_cells=max_cells)
    assert_array_equal(cramped.changes(9), roomy.changes(9))
    with pytest.raises(LimitError):
        cramped.changes(2000)
    assert cramped == roomy.step(cramped.generation - 9)


@pytest.mark.parametrize("start", [0, 12_000], ids=["new", "after a jump"])
def test_a_gun_is_counted_without_a_copy_for_each_generation(kernel, start, monkeypatch):
    gun = World(GOSPER_GUN, edges="open", engine=kernel).step(start)
    first = changes_by_algebra(gun.copy(), 30, 1)
    monkeypatch.delattr(type(storage_of(gun)), "copy")
    laps = gun.changes(3000).reshape(-1, 30)
    assert_array_equal(laps, first + 4 * np.arange(100)[:, None])  # A glider changes four cells.


@pytest.mark.parametrize("edges", ["dead", "open", ("wrap", "open")], ids=str)
@pytest.mark.parametrize(("lag", "changed"), [(1, 4), (2, 0)])
def test_sleeping_ash_is_counted_once(kernel, edges, lag, changed):
    blocks = np.tile(np.pad([[1, 1], [1, 1]], 9), (100, 100))
    world = World(blocks, edges=edges, engine=kernel)
    world[2, 2:5] = 1
    assert_array_equal(world.changes(10**6, lag=lag), changed)
    assert world.generation == 10**6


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
