"""The quadtree on its own, against a plain array and the oracle."""

import numpy as np
import pytest
from boards import GLIDER, GOSPER_GUN, R_PENTOMINO, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import LimitError
from lifestep._base.boxes import box_at, live_part
from lifestep._base.progress import silent
from lifestep._hashlife.nodes import Nodes
from lifestep._kernel.settings import check_settings
from lifestep._kernel.workers import ALONE
from lifestep._storage.growing import Growing
from lifestep._storage.series import population_series
from lifestep._storage.tree import Tree
from lifestep._storage.universe import LONE_BOARD

ACORN = [[0, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0], [1, 1, 0, 0, 1, 1, 1]]
END = 2**63 - 1
ONE = np.ones(1, np.uint8)
open_rules = st.just("B3/S23") | st.builds(
    "B{}/S{}".format,
    *(
        st.sets(st.sampled_from(digits)).map(sorted).map("".join)
        for digits in ("12345678", "012345678")
    ),
)


def planted(engine, cells, top=0, left=0, rule="B3/S23", max_cells=2**33, kind=Tree):
    chosen = check_settings(rule, "open", 1, engine, True, max_cells)
    universe = Tree(chosen) if kind is Tree else Growing((0, 0), chosen)
    cells = np.array(cells, np.uint8)
    universe.write(LONE_BOARD, box_at(top, left, *cells.shape), cells[None])
    return universe


def stepped(universe, generations):
    universe.step(generations, ALONE, silent)
    return universe


def recorded(universe, count, every):
    return population_series(universe, count * every, ALONE, silent, every)[1:, 0].tolist()


def uniform(value, window):
    return np.broadcast_to(np.uint8(value), (1, *map(len, window)))


@settings(max_examples=25)
@given(open_rules, seeds, st.sampled_from([0, -57, 10**15, END - 400, -END]))
def test_steps_and_edits_in_any_order(kernel, rule, seed, corner):
    """`cells` has room for every generation, even at the speed of light."""
    rng, side = np.random.default_rng(seed), 240
    cells, whole = np.zeros((side, side), np.uint8), box_at(corner, corner, side, side)
    tree, generations_left = planted(kernel, [[0]], rule=rule), 90
    for _ in range(10):
        starts, lengths = rng.integers(90, 120, 2), rng.integers(1, 30, 2)
        part = tuple(
            slice(a, a + n, rng.choice([1, 1, 2, 17])) for a, n in zip(starts, lengths, strict=True)
        )
        window = whole[0][part[0]], whole[1][part[1]]
        match rng.integers(5):
            case 0:
                cells[part] = values = random_cells(cells[part].shape, rng)
                tree.write(LONE_BOARD, window, values[None])
            case 1:
                cells[part] = value = rng.integers(2)
                tree.write(LONE_BOARD, window, uniform(value, window))
            case 2:
                down, across = rng.integers(110, 125, (2, 150))
                cells[down, across] = values = random_cells(150, rng)
                tree.set((down + corner, across + corner), values)
            case 3:
                generations = int(rng.integers(generations_left + 1))
                generations_left -= generations
                cells = evolve(cells, generations, rule)
                stepped(tree, generations)
            case 4:
                tree = tree.copy()
        assert_array_equal(tree.read(LONE_BOARD, window)[0], cells[part])
        assert tree.populations()[0] == cells.sum()
    assert_array_equal(tree.read(LONE_BOARD, whole)[0], cells)
    assert tree.box() == (live_part(whole, cells) if cells.any() else (range(0), range(0)))
    down, across = rng.integers(side, size=(2, 20, 10))
    assert_array_equal(tree.get((down + corner, across + corner)), cells[down, across])
    listed = np.concatenate([np.zeros((0, 2), np.int64), *tree.live_cells()])
    assert_array_equal(listed, np.argwhere(cells) + corner)
    for square in 1, 4, 7, 32:
        expected = np.add.reduceat(cells[3:].astype(int), range(0, side - 3, square))
        expected = np.add.reduceat(expected, range(0, side, square), axis=1)
        assert_array_equal(
            tree.densities((whole[0][3:], whole[1]), square)[0], expected / square**2
        )


@settings(max_examples=12)
@given(st.sampled_from(["B3/S23", "B36/S23"]), seeds, st.sampled_from([10**6, 2**33]))
def test_long_runs_agree_with_the_rectangle_with_or_without_garbage(kernel, rule, seed, max_cells):
    rng = np.random.default_rng(seed)
    soup = random_cells((24, 24), rng), *rng.integers(-99, 99, 2).tolist(), rule
    tree, rectangle = planted(kernel, *soup, max_cells), planted(kernel, *soup, kind=Growing)
    for generations, count, every in rng.integers(1, [400, 150, 5], (3, 3)).tolist():
        assert stepped(tree, generations).box() == stepped(rectangle, generations).box()
        assert recorded(tree, count, every) == recorded(rectangle, count, every)
        assert tree.to_nodes().matches(rectangle.to_nodes())
    assert tree.generation == rectangle.generation


def test_populations_are_counted_at_the_speed_of_light(kernel):
    seed = [[1]], 15, 15, "B1/S1"
    expected = recorded(planted(kernel, *seed, kind=Growing), 300, 1)
    assert recorded(planted(kernel, *seed), 300, 1) == expected


@pytest.mark.parametrize(
    ("cells", "generations", "population"),
    [
        (R_PENTOMINO, 10**6, 116),
        (R_PENTOMINO, 10**12, 116),
        (GOSPER_GUN, 10**6, 166_713),
        (GOSPER_GUN, 30 * 10**17, 36 + 5 * 10**17),
    ],
)
def test_known_populations(kernel, cells, generations, population):
    tree = stepped(planted(kernel, cells), generations)
    assert (tree.generation, tree.populations()[0]) == (generations, population)


def test_a_jump_is_the_same_in_the_least_slices(kernel):
    tree, slices = planted(kernel, R_PENTOMINO), 0
    while not tree._quadtree.jump(203, 1):
        slices += 1
    assert slices > 50
    assert tree.equals(stepped(planted(kernel, R_PENTOMINO), 203))


@pytest.mark.parametrize("side", [2**14, 2**15, 2**16, 2**17, 2**31])
def test_large_populations_are_counted_inside_a_jump(kernel, side):
    """Blocks, which never change, and a pattern that does."""
    tree, blocks = planted(kernel, R_PENTOMINO), side // 4
    for down, across in (0, 0), (0, 1), (1, 0), (1, 1):
        window = range(99 + down, 99 + side, 4), range(across, side, 4)
        tree.write(LONE_BOARD, window, uniform(1, window))
    series, alone = np.zeros((100, 1), np.int64), recorded(planted(kernel, R_PENTOMINO), 100, 1)
    while (done := tree.record(series, 1, ALONE)) == 0:
        pass
    assert done == (100 if side < 2**16 else 1)
    found = series[:done, 0].tolist() + recorded(tree, 100 - done, 1)
    assert found == [4 * blocks**2 + population for population in alone]


def test_more_cells_than_64_bits_can_count(kernel):
    tree, side = planted(kernel, [[0]]), 3 * 2**38
    for down, across in (0, 0), (0, 1), (1, 0), (1, 1):
        window = range(down, side, 3), range(across, side, 3)
        tree._quadtree.write(window, np.ones((1, 1), np.uint8), window)
    assert stepped(tree, 1000).populations()[0] == 4 * 2**76 == tree.to_nodes().population()
    assert tree.densities(box_at(0, 0, side, side), side // 2) == pytest.approx(4 / 9)
    tree.clear((range(3, 2**70), range(-(2**70), side)))
    assert recorded(tree, 20, 1) == [4 * 2**38] * 20
    assert tree.box() == tree.to_nodes().box() == box_at(0, 0, 2, side - 1)


def test_squares_that_cut_through_millions_of_nodes_are_exact(kernel):
    tree, window = planted(kernel, [[0]]), (range(0, 10**9, 2),) * 2
    tree.write(LONE_BOARD, window, uniform(1, window))
    (densities,) = tree.densities(box_at(-2 * 10**7, 7, 10**9, 10**9), 10**7)
    assert not densities[0].any()
    assert (densities[2:, :-1] == 1 / 4).all()


def test_the_plane_ends(kernel):
    tree = planted(kernel, GLIDER, END - 1000, 0)
    with pytest.raises(ValueError, match="beyond the plane"):
        stepped(tree, 10**6)
    for cell in (END + 1, 0), (0, -END - 1), (np.array([2**64 - 1], np.uint64), 0), (10**30, 0):
        with pytest.raises(ValueError, match="beyond the plane"):
            tree.set(cell, ONE)
        tree.set(cell, ONE - 1)
        assert not tree.get(cell)
    assert tree.generation == 0
    assert stepped(tree, 4 * 998).box() == box_at(END - 2, 998, 3, 3)
    with pytest.raises(ValueError, match="beyond the plane"):
        stepped(tree, 4)
    with pytest.raises(ValueError, match="beyond the plane"):
        stepped(planted(kernel, [[1], [1], [1]], 0, -END), 1)


def test_the_longest_jump(kernel):
    tree = stepped(planted(kernel, GLIDER, -END, -END), 2**63 - 4)
    assert tree.box() == box_at(2**61 - 1 - END, 2**61 - 1 - END, 3, 3)


def test_a_pattern_that_outgrows_the_limit_is_left_whole(kernel):
    noise = random_cells((8, 8)), 0, 0, "B2/S0"
    tree = planted(kernel, *noise, max_cells=200_000)
    with pytest.raises(
        ValueError, match=r"distinct parts.* over the limit of 200,000; raise max_cells"
    ):
        stepped(tree, 10**9)
    assert tree.generation > 20
    assert tree.equals(stepped(planted(kernel, *noise), tree.generation))


def test_a_limit_that_would_make_a_run_crawl_is_refused(kernel):
    tree = planted(kernel, ACORN, max_cells=2**20)
    with pytest.raises(LimitError, match=r"1,048,576 cells .* too little room .* raise max_cells"):
        stepped(tree, 10**12)
    assert tree.equals(stepped(planted(kernel, ACORN), tree.generation))
    assert stepped(planted(kernel, ACORN, max_cells=2**20), 10**5).populations()[0] == 633
    assert stepped(planted(kernel, ACORN, max_cells=2**21), 10**12).populations()[0] == 633


def test_garbage_from_edits_does_not_count_against_a_step(kernel):
    for edits in range(0, 400, 7):
        tree = planted(kernel, GOSPER_GUN, max_cells=300_000).copy()
        for edit in range(edits):
            tree.set((99, 16 * edit), ONE)
            tree.set((99, 16 * edit), ONE - 1)
        assert stepped(tree, 1).populations()[0] == 39


def test_equal_cells_match_whatever_their_past(kernel):
    travelled = stepped(planted(kernel, GLIDER, -(10**6), -(10**6)), 4 * 10**6)
    assert travelled.equals(planted(kernel, GLIDER))
    assert travelled.fingerprint() == planted(kernel, GLIDER).fingerprint()
    elsewhere = [planted(kernel, GLIDER, 0, 2**power) for power in range(62)]
    assert len({tree.fingerprint() for tree in [travelled, *elsewhere]}) == 63
    assert not any(travelled.equals(tree) for tree in elsewhere)


def test_nodes_that_are_alike_or_oversized_load_as_any_others(kernel):
    nodes = planted(kernel, GOSPER_GUN, -5, -20).to_nodes()
    doubled = Nodes(np.concatenate([nodes.leaves] * 2), nodes.levels).widened(40)
    tree = planted(kernel, [[0]])
    tree.load_nodes(doubled)
    assert tree.equals(planted(kernel, GOSPER_GUN, -5, -20))


def test_many_nodes_move_to_larger_tables():
    noise, generations = (random_cells((900, 900)), 0, 0, "B34/S34"), 600
    tree, column = planted(None, *noise), 10**6
    while tree.generation < generations:
        tree.advance(generations - tree.generation, ALONE)
        tree.set((0, column := column + 64), ONE)  # an edit may come in the middle of a jump
        tree.set((0, column), ONE - 1)
    assert tree.work > 300_000
    rectangle = stepped(planted(None, *noise, kind=Growing), generations)
    assert tree.to_nodes().matches(rectangle.to_nodes())
