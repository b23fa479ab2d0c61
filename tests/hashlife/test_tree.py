"""The quadtree on its own, against a plain array and the oracle."""

from itertools import product

import numpy as np
import pytest
from boards import (
    ACORN,
    GLIDER,
    GOSPER_GUN,
    R_PENTOMINO,
    box_around,
    box_of,
    plant,
    random_cells,
    seeds,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import in_rectangle, in_tree, storage_of
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import LimitError

END = 2**63 - 1
BLOCK_CELLS = list(product((0, 1), repeat=2))
open_rules = st.just("B3/S23") | st.builds(
    "B{}/S{}".format,
    *(
        st.sets(st.sampled_from(digits)).map(sorted).map("".join)
        for digits in ("12345678", "012345678")
    ),
)


def planted(engine, cells, top=0, left=0, rule="B3/S23", max_cells=2**33, empty=in_tree):
    return plant(empty(rule=rule, engine=engine, max_cells=max_cells), cells, top, left)


def recorded(world, count, every):
    return world.populations(count * every, every=every)[1:].tolist()


@settings(max_examples=25)
@given(open_rules, seeds, st.sampled_from([0, -57, 10**15, END - 400, -END]))
def test_steps_and_edits_in_any_order(kernel, rule, seed, corner):
    """`cells` has room for every generation, even at the speed of light."""
    rng, side = np.random.default_rng(seed), 240
    cells, whole = np.zeros((side, side), np.uint8), slice(corner, corner + side)
    tree, generations_left = in_tree(rule=rule, engine=kernel), 90
    for _ in range(10):
        starts, lengths = rng.integers(90, 120, 2).tolist(), rng.integers(1, 30, 2).tolist()
        part = tuple(
            slice(a, a + n, rng.choice([1, 1, 2, 17])) for a, n in zip(starts, lengths, strict=True)
        )
        window = tuple(slice(corner + span.start, corner + span.stop, span.step) for span in part)
        match rng.integers(5):
            case 0:
                cells[part] = tree[window] = random_cells(cells[part].shape, rng)
            case 1:
                cells[part] = tree[window] = rng.integers(2)
            case 2:
                down, across = rng.integers(110, 125, (2, 150))
                cells[down, across] = tree[down + corner, across + corner] = random_cells(150, rng)
            case 3:
                generations = int(rng.integers(generations_left + 1))
                generations_left -= generations
                cells = evolve(cells, generations, rule)
                tree.step(generations)
            case 4:
                tree = tree.copy()
        assert_array_equal(tree[window], cells[part])
        assert tree.population == cells.sum()
    assert_array_equal(tree[whole, whole], cells)
    live = np.argwhere(cells) + corner
    assert box_of(tree) == box_around(live)
    down, across = rng.integers(side, size=(2, 20, 10))
    assert_array_equal(tree[down + corner, across + corner], cells[down, across])
    assert_array_equal(tree.coordinates(), live)
    for square in 1, 4, 7, 32:
        expected = np.add.reduceat(cells[3:].astype(int), range(0, side - 3, square))
        expected = np.add.reduceat(expected, range(0, side, square), axis=1)
        found = tree.densities(square, window=(slice(corner + 3, corner + side), whole))
        assert_array_equal(found, expected / square**2)


@settings(max_examples=12)
@given(st.sampled_from(["B3/S23", "B36/S23"]), seeds, st.sampled_from([10**6, 2**33]))
def test_long_runs_agree_with_the_rectangle_with_or_without_garbage(kernel, rule, seed, max_cells):
    rng = np.random.default_rng(seed)
    soup = random_cells((24, 24), rng), *rng.integers(-99, 99, 2).tolist(), rule
    tree, rectangle = planted(kernel, *soup, max_cells), planted(kernel, *soup, empty=in_rectangle)
    for generations, count, every in rng.integers(1, [400, 150, 5], (3, 3)).tolist():
        assert box_of(tree.step(generations)) == box_of(rectangle.step(generations))
        assert recorded(tree, count, every) == recorded(rectangle, count, every)
        assert tree == rectangle
    assert tree.generation == rectangle.generation


def test_populations_are_counted_at_the_speed_of_light(kernel):
    seed = [[1]], 15, 15, "B1/S1"
    expected = recorded(planted(kernel, *seed, empty=in_rectangle), 300, 1)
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
    tree = planted(kernel, cells).step(generations)
    assert (tree.generation, tree.population) == (generations, population)


def test_a_jump_is_the_same_in_the_least_slices(kernel):
    tree, slices = planted(kernel, R_PENTOMINO), 0
    while not storage_of(tree)._quadtree.jump(203, 1):
        slices += 1
    assert slices > 50
    assert tree == planted(kernel, R_PENTOMINO).step(203)


@pytest.mark.parametrize("side", [2**14, 2**15, 2**16, 2**17, 2**31])
def test_large_populations_are_counted_inside_a_jump(kernel, side):
    """Blocks, which never change, and a pattern that does."""
    tree, blocks, reports = planted(kernel, R_PENTOMINO), side // 4, []
    for down, across in BLOCK_CELLS:
        tree[99 + down : 99 + side : 4, across:side:4] = 1
    found = tree.populations(100, progress=reports.append)
    assert next(filter(None, reports)) == (100 if side < 2**16 else 1)
    assert_array_equal(found, 4 * blocks**2 + planted(kernel, R_PENTOMINO).populations(100))


def test_more_cells_than_64_bits_can_count(kernel):
    tree, side = in_tree(engine=kernel), 3 * 2**38
    for down, across in BLOCK_CELLS:  # A World would refuse to fill so large a window.
        window = range(down, side, 3), range(across, side, 3)
        storage_of(tree)._quadtree.write(window, np.ones((1, 1), np.uint8), window)
    assert tree.step(1000).population == 4 * 2**76 == storage_of(tree).to_nodes().population()
    assert tree.densities(side // 2, window=np.s_[0:side, 0:side]) == pytest.approx(4 / 9)
    tree[3 : 2**70, -(2**70) : side] = 0
    assert recorded(tree, 20, 1) == [4 * 2**38] * 20
    assert box_of(tree) == (0, 0, 2, side - 1)
    assert storage_of(tree).to_nodes().box() == (range(2), range(side - 1))


def test_squares_that_cut_through_millions_of_nodes_are_exact(kernel):
    tree, side, top = in_tree(engine=kernel), 10**9, -2 * 10**7
    tree[0:side:2, 0:side:2] = 1
    densities = tree.densities(10**7, window=np.s_[top : top + side, 7 : 7 + side])
    assert not densities[0].any()
    assert (densities[2:, :-1] == 1 / 4).all()


def test_the_plane_ends(kernel):
    tree = planted(kernel, GLIDER, END - 1000, 0)
    with pytest.raises(ValueError, match="beyond the plane"):
        tree.step(10**6)
    for cell in (END + 1, 0), (0, -END - 1), (np.array([2**64 - 1], np.uint64), 0), (10**30, 0):
        with pytest.raises(ValueError, match="beyond the plane"):
            tree[cell] = 1
        tree[cell] = 0
        assert not tree[cell]
    assert tree.generation == 0
    assert box_of(tree.step(4 * 998)) == (END - 2, 998, 3, 3)
    with pytest.raises(ValueError, match="beyond the plane"):
        tree.step(4)
    with pytest.raises(ValueError, match="beyond the plane"):
        planted(kernel, [[1], [1], [1]], 0, -END).step()


def test_the_longest_jump(kernel):
    tree = planted(kernel, GLIDER, -END, -END).step(2**63 - 4)
    assert box_of(tree) == (2**61 - 1 - END, 2**61 - 1 - END, 3, 3)


def test_a_pattern_that_outgrows_the_limit_is_left_whole(kernel):
    noise = random_cells((8, 8)), 0, 0, "B2/S0"
    tree = planted(kernel, *noise, max_cells=200_000)
    with pytest.raises(
        ValueError, match=r"distinct parts.* over the limit of 200,000; raise max_cells"
    ):
        tree.step(10**9)
    assert tree.generation > 20
    assert tree == planted(kernel, *noise).step(tree.generation)


def test_a_limit_that_would_make_a_run_crawl_is_refused(kernel):
    tree = planted(kernel, ACORN, max_cells=2**20)
    with pytest.raises(LimitError, match=r"1,048,576 cells .* too little room .* raise max_cells"):
        tree.step(10**12)
    assert tree == planted(kernel, ACORN).step(tree.generation)
    assert planted(kernel, ACORN, max_cells=2**20).step(10**5).population == 633
    assert planted(kernel, ACORN, max_cells=2**21).step(10**12).population == 633


def test_garbage_from_edits_does_not_count_against_a_step(kernel):
    for edits in range(0, 400, 7):
        tree = planted(kernel, GOSPER_GUN, max_cells=300_000).copy()
        for edit in range(edits):
            tree[99, 16 * edit] = 1
            tree[99, 16 * edit] = 0
        assert tree.step().population == 39


def test_equal_cells_match_whatever_their_past(kernel):
    def fingerprints(*trees):
        return {storage_of(tree).fingerprint() for tree in trees}

    travelled = planted(kernel, GLIDER, -(10**6), -(10**6)).step(4 * 10**6)
    assert travelled == planted(kernel, GLIDER)
    assert len(fingerprints(travelled, planted(kernel, GLIDER))) == 1
    elsewhere = [planted(kernel, GLIDER, 0, 2**power) for power in range(62)]
    assert len(fingerprints(travelled, *elsewhere)) == 63
    assert travelled not in elsewhere


def test_nodes_that_are_alike_or_oversized_load_as_any_others(kernel):
    gun, tree = planted(kernel, GOSPER_GUN, -5, -20), in_tree(engine=kernel)
    nodes = storage_of(gun).to_nodes()
    doubled = nodes._replace(leaves=np.concatenate([nodes.leaves] * 2)).widened(40)
    storage_of(tree).load_nodes(doubled)
    assert tree == gun


def test_many_nodes_move_to_larger_tables():
    noise, generations = (random_cells((900, 900)), 0, 0, "B34/S34"), 600
    tree, columns = planted(None, *noise), iter(range(10**6, 10**9, 64))

    def edit(done):
        """An edit may come in the middle of a jump."""
        column = next(columns)
        tree[0, column] = 1
        tree[0, column] = 0

    tree.step(generations, progress=edit)
    assert storage_of(tree).work > 300_000
    assert tree == planted(None, *noise, empty=in_rectangle).step(generations)
