import operator
import threading

import numpy as np
import pytest
from boards import BOUNDED_EDGES, GLIDER, GOSPER_GUN, bounded_edges, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import evolve

from lifestep import World

OPERATORS = {
    (operator.or_, operator.ior): operator.or_,
    (operator.and_, operator.iand): operator.and_,
    (operator.xor, operator.ixor): operator.xor,
    (operator.sub, operator.isub): operator.gt,
}
operators = st.sampled_from(list(OPERATORS))
shapes = st.sampled_from([(1, 1), (5, 7), (9, 130), (70, 3), (2, 3, 6, 140), (150, 5, 6), (0, 4)])


def live(world):
    return set(map(tuple, world.coordinates().tolist()))


def scattered(seed, reach, engine):
    """A few small soups, up to `reach` from the origin."""
    world, rng = World.empty(edges="open", engine=engine), np.random.default_rng(seed)
    for top, left in rng.integers(-reach, reach, (seed % 4, 2)).tolist():
        world[top : top + 20, left : left + 23] = random_cells((20, 23), rng)
    return world


@settings(max_examples=30)
@given(operators, shapes, bounded_edges, seeds)
def test_operators_agree_with_numpy_and_the_result_steps(packed_engine, pair, shape, edges, seed):
    left, right = random_cells(shape, seed), random_cells(shape, seed + 1)
    a, b = (
        World(cells, edges=edges, axes=(-2, -1), engine=packed_engine) for cells in (left, right)
    )
    a.generation, expected = 7, OPERATORS[pair](left, right)
    result = pair[0](a, b)
    assert np.array_equal(result, expected) and result.generation == 7
    assert np.array_equal(a, left) and np.array_equal(b, right)
    assert pair[1](a, b) is a and a == result
    if left.size:
        assert np.array_equal(a.step(3), evolve(expected, 3, edges=edges))


def test_a_sleeping_world_wakes(kernel):
    world = World.empty((64, 300), engine=kernel).step(100)
    world |= (cells := random_cells((64, 300)))
    assert np.array_equal(world.step(40), evolve(cells, 40))


@pytest.mark.parametrize("batches", [((), (300,)), ((300,), ()), ((2, 1), (3,)), ((1,), (0,))])
def test_batches_broadcast(packed_engine, batches):
    left, right = (random_cells((*batch, 6, 9), len(batch)) for batch in batches)
    assert np.array_equal(World(left, engine=packed_engine) ^ World(right), left ^ right)


def test_engines_and_skipping_may_differ(packed_engine):
    for edges in "dead", "open", ("open", "wrap"):
        a = World(cells := random_cells((9, 200)), edges=edges)
        b = World(cells, edges=edges, engine=packed_engine, skip=False)
        assert (a ^ b).population == 0 and (b & a) == a


def test_a_board_on_the_right_takes_the_settings_of_the_world():
    world = World([[1, 1, 0]], rule="B36/S23", edges="wrap")
    assert world ^ [[0, 1, 1]] == World([[1, 0, 1]], rule="B36/S23", edges="wrap")
    assert (world - np.array([[True, False, False]])).to_numpy().tolist() == [[0, 1, 0]]


@pytest.mark.parametrize(
    ("other", "error", "message"),
    [
        (World(GLIDER, rule="B36/S23"), ValueError, "differ in their rule"),
        (World(GLIDER, edges="wrap"), ValueError, "differ in their edges"),
        (World.empty((3, 4)), ValueError, "2 x 3 x 3 and 3 x 4"),
        (World.empty((3, 3, 3)), ValueError, "2 x 3 x 3 and 3 x 3 x 3"),
        (World.empty((4, 2, 3, 3)), ValueError, "does not fit the left world"),
        (np.full((3, 3), 2), ValueError, "0 or 1"),
        (1, TypeError, "board"),
    ],
)
def test_a_refused_operand_changes_nothing(other, error, message):
    world = World(np.array([GLIDER, GLIDER]))
    with pytest.raises(error, match=message):
        world ^= other
    assert world.to_numpy().tolist() == [GLIDER, GLIDER]


@pytest.mark.parametrize(
    ("edges", "their_edges", "shift"),
    [
        ("wrap", "open", 0),
        ("dead", "open", -40),
        (("wrap", "open"), "open", 0),
        ("wrap", ("open", "wrap"), 0),
        ("wrap", "dead", 0),
        ("open", "wrap", 0),
    ],
)
def test_the_advice_for_different_edges_works(edges, their_edges, shift):
    a = World.empty((8, 9), edges=edges)
    b = World(np.pad(GLIDER, [(0, 5), (0, 6)]), edges=their_edges).moved(shift, shift)
    with pytest.raises(ValueError, match="differ in their edges") as refusal:
        a | b
    advice = str(refusal.value).partition("as in ")[2]
    result = eval(advice if advice.startswith("a |") else f"a | {advice}")
    assert (result.edges, live(result)) == (a.edges, live(World(GLIDER)))


@settings(max_examples=25)
@given(operators, seeds, seeds, st.sampled_from([10, 300, 2**62]))
def test_open_patterns_combine_as_sets(packed_engine, pair, seed, other_seed, reach):
    reach = min(reach, 300) if packed_engine == "python" else reach
    a, b = scattered(seed, reach, packed_engine), scattered(other_seed, reach, packed_engine)
    b |= a.moved(1, 0)
    assert live(pair[0](a, b)) == pair[0](live(a), live(b))


@pytest.mark.parametrize("edges", ["open", ("open", "wrap"), ("dead", "open")])
def test_damage_spreads_along_open_axes(packed_engine, edges):
    a = World(random_cells((140, 150)), edges=edges, engine=packed_engine).step(1)
    b = a.copy()
    b[70, 70] ^= 1
    for generations in 0, 5, 80:
        damage = a.step(generations) ^ b.step(generations)
        assert live(damage) == live(a) ^ live(b)
        assert (damage ^ a).step(70) == b.copy().step(70)


@settings(max_examples=30)
@given(shapes, seeds, st.integers(-200, 200), st.integers(-(2**70), 2**70))
def test_moving_on_a_torus_is_rolling(packed_engine, shape, seed, rows, columns):
    world = World(cells := random_cells(shape, seed), edges="wrap", axes=(-2, -1))
    rolled = np.roll(cells, (rows, columns % shape[-1]), (-2, -1))
    assert np.array_equal(World(world, engine=packed_engine).moved(rows, columns), rolled)


def test_only_dead_cells_may_pass_a_dead_edge():
    world = World(cells := np.pad(GLIDER, ((1, 2), (3, 4))))
    for rows, columns in (-1, -3), (2, 4):
        assert np.array_equal(world.moved(rows, columns), np.roll(cells, (rows, columns), (0, 1)))
    for rows, columns in (-2, 0), (3, 0), (0, -4), (0, 5), (6, 0), (0, -(10**30)):
        with pytest.raises(ValueError, match="past a dead edge"):
            world.moved(rows, columns)
    assert World.empty((3, 3)).moved(9, 9).population == 0


@settings(max_examples=30)
@given(shapes, seeds, st.integers(-5, 5), st.sampled_from(BOUNDED_EDGES[2:]))
def test_bounded_worlds_turn_as_arrays_do(packed_engine, shape, seed, turns, edges):
    cells = random_cells(shape, seed)
    world = World(cells, edges=edges, axes=(-2, -1), engine=packed_engine)
    assert np.array_equal(world.rotated(turns), np.rot90(cells, turns, (-2, -1)))
    assert world.rotated(turns).step(2) == world.copy().step(2).rotated(turns)
    axis = turns % len(shape) - seed % 2 * len(shape)
    assert np.array_equal(world.flipped(axis), np.flip(cells, axis))


@pytest.mark.parametrize("edges", ["wrap", "open", ("open", "wrap"), ("wrap", "open")])
def test_boards_of_many_pieces(edges):
    world = World(cells := random_cells((1500, 1331)), edges=edges)
    shifts = [0 if edge == "open" else -17 for edge in np.broadcast_to(edges, 2)]
    assert np.array_equal(moved := world.moved(-17, -17), np.roll(cells, shifts, (0, 1)))
    assert moved.origin == tuple(-17 - shift for shift in shifts)
    for turns in range(4):
        assert np.array_equal(moved.rotated(turns), np.rot90(moved, turns))
    assert moved.rotated().rotated(-1) == moved


@settings(max_examples=25)
@given(seeds, st.sampled_from([10, 300, 2**60]), st.data())
def test_open_patterns_move_and_turn_as_sets(packed_engine, seed, reach, data):
    reach = min(reach, 300) if packed_engine == "python" else reach
    world = scattered(seed, reach, packed_engine).step(1)
    cells, (top, left), (height, width) = live(world), world.origin, world.shape
    down, across = data.draw(st.tuples(*[st.integers(-4 * reach, 4 * reach)] * 2))
    assert live(world.moved(down, across)) == {(r + down, c + across) for r, c in cells}
    assert live(world.flipped(0)) == {(2 * top + height - 1 - r, c) for r, c in cells}
    assert live(world.flipped(1)) == {(r, 2 * left + width - 1 - c) for r, c in cells}
    assert live(world.rotated()) == {(top + left + width - 1 - c, left + r - top) for r, c in cells}
    assert world.rotated().generation == world.moved(1, 1).generation == 1


def test_a_vast_pattern_costs_only_its_distinct_parts(kernel):
    gun = World(GOSPER_GUN, edges="open", engine=kernel).step(30 * 10**12)
    pair = gun | gun.flipped(1).moved(-(10**15) - 3, 5)
    assert pair.population == 2 * gun.population == 2 * (36 + 5 * 10**12)
    assert (pair - gun).moved(10**15 + 3, -5).rotated(2).flipped(0) == gun


def test_the_plane_has_an_end(kernel):
    near, sparse = World([[1, 1]], edges="open", engine=kernel), scattered(3, 2**40, kernel)
    assert near.moved(2**63 - 1, 1 - 2**63).origin == (2**63 - 1, 1 - 2**63)
    for world in near, sparse:
        with pytest.raises(ValueError, match="beyond the plane"):
            world.moved(0, 2**63 + 2**41)


def test_bad_motions_are_named():
    world = World(GLIDER)
    with pytest.raises(TypeError, match=r"rows is 1\.5"):
        world.moved(1.5, 0)
    with pytest.raises(ValueError, match="axis is 2, but the world has 2 dimensions"):
        world.flipped(2)


def test_two_threads_may_combine_the_same_worlds_either_way_round():
    a, b = World(random_cells((40, 40), 1)), World(random_cells((40, 40), 2))
    union = a | b

    def merge(left, right):
        for _ in range(300):
            left |= right

    threads = [threading.Thread(target=merge, args=pair) for pair in ((a, b), (b, a))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert a == b == union


@pytest.mark.parametrize("edges", ["dead", "open"])
def test_a_world_has_no_truth(edges):
    left, right = World([[1, 0]], edges=edges), World([[0, 1]], edges=edges)
    for world in left, left & right:
        with pytest.raises(ValueError, match=r"world\.population"):
            bool(world)
