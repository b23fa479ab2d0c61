"""Sleeping tiles alone, with no tree to take over, against the oracle and the growing rectangle."""

import shutil
import subprocess

import numpy as np
import pytest
from boards import (
    BLINKER,
    GLIDER,
    R_PENTOMINO,
    box_of,
    picture,
    plant,
    random_cells,
    random_table,
    rules,
    seeds,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import in_rectangle, in_tiles, storage_of
from numpy.testing import assert_array_equal
from oracle import evolve

import lifestep
from lifestep import LimitError, Rule, World

BLOCK = picture("11/11")
WESTBOUND_SHIP = picture("01001/10000/10001/11110")


def glider(down=1, across=1, age=0):
    return evolve(np.pad(GLIDER, 1), age)[::down, ::across]


def both(kernel, *patterns, rule="B3/S23", max_cells=2**33):
    """Tiles, and a rectangle that follows them, with each (pattern, row, column)."""
    tiled = in_tiles(rule=rule, engine=kernel, max_cells=max_cells)
    pair = tiled, in_rectangle(rule=rule, engine=kernel)
    for world in pair:
        for pattern in patterns:
            plant(world, *pattern)
    return pair


def step(generations, *worlds):
    for world in worlds:
        world.step(generations)


def tiles_of(tiled):
    return storage_of(tiled).tiles


def assert_alike(tiled, model):
    """Reading puts parked gliders back, so it is done on a copy."""
    assert (tiled.generation, box_of(tiled)) == (model.generation, box_of(model))
    assert tiled.population == model.population
    assert_array_equal(tiled.copy().to_numpy(), model.to_numpy())


def has_parked(tiled):
    """Reading a cell puts parked gliders back, which wakes tiles."""
    twin = tiled.copy()
    twin[0, 0]
    return tiles_of(twin).awake > tiles_of(tiled).awake


def has_parked_all(tiled):
    return has_parked(tiled) and not tiles_of(tiled).awake


def without_b0(rule):
    if isinstance(rule, str):
        return rule.replace("B0", "B")
    return Rule(table=np.r_[False, np.array(rule.table, bool)[1:]])


@settings(max_examples=30)
@given(rules.map(without_b0), seeds)
def test_any_rule_agrees_with_the_oracle(kernel, rule, seed):
    rng = np.random.default_rng(seed)
    cells, (top, left) = (
        random_cells(rng.integers(1, 40, 2), rng),
        rng.integers(-40, 40, 2).tolist(),
    )
    tiled, _ = both(kernel, (cells, top, left), rule=rule)
    expected = np.pad(cells, 36)
    for generations in rng.integers(1, 13, 3).tolist():
        step(generations, tiled)
        expected = evolve(expected, generations, rule)
        bottom, right = top + len(cells), left + len(cells.T)
        assert_array_equal(tiled[top - 36 : bottom + 36, left - 36 : right + 36], expected)
        assert tiled.population == expected.sum()


@settings(max_examples=4)
@given(rules.map(without_b0), seeds)
def test_a_world_agrees_with_the_python_engine(kernel, rule, seed):
    cells = random_cells((9, 35), seed)
    ours, fallback = (World(cells, rule=rule, edges="open", engine=e) for e in (kernel, "python"))
    assert_array_equal(ours.step(31).coordinates(), fallback.step(31).coordinates())


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly")
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B38/S238", "B3/S23-a", "B2-a/S12"])
def test_long_runs_agree_with_golly(kernel, rule, tmp_path):
    cells, start, end = random_cells((90, 90), len(rule)), tmp_path / "a.rle", tmp_path / "b.rle"
    lifestep.write(start, World(cells, rule=rule, edges="open"))
    command = ["bgolly", "-a", "QuickLife", "-m", "1501", "-q", "-q", "-o", end, start]
    subprocess.run(command, check=True, capture_output=True)
    tiled, _ = both(kernel, (cells, 0, 0), rule=rule)
    step(1501, tiled)
    assert_array_equal(tiled.to_numpy(), lifestep.read(end).to_numpy())


@settings(max_examples=25)
@given(st.sampled_from(["B3/S23", "B38/S238", "B3-k/S23"]), seeds)
def test_steps_and_edits_in_any_order(kernel, rule, seed):
    rng = np.random.default_rng(seed)
    pair = tiled, model = both(kernel, (random_cells((40, 40), rng), -9, -30), rule=rule)
    for _ in range(12):
        top, left, rows, columns = rng.integers([-150, -150, 1, 1], [150, 150, 70, 70]).tolist()
        down, across = rng.choice([1, 1, 3, 31], 2).tolist()
        window = np.s_[top : top + rows : down, left : left + columns : across]
        cells = random_cells(model[window].shape, rng)
        scattered = tuple(rng.integers(-60, 60, (2, cells.size)))
        choice, generations = rng.integers(7), int(rng.integers(1, 300))
        if choice == 0:  # a pass is left half done
            step(tiles_of(tiled).advance(generations, rows), model)
        for world in pair:
            if choice == 1:
                world[window] = cells
            elif choice == 2:
                world[window] = 0
            elif choice == 3:
                world[scattered] = cells.ravel()
            elif choice > 3:
                world.step(generations)
        assert_alike(tiled, model)
        if choice % 2:
            assert_array_equal(tiled[window], model[window])
            assert_array_equal(tiled[scattered], model[scattered])


@pytest.mark.parametrize("every", [1, 2, 7])
def test_populations_are_kept_through_parking_and_sleep(kernel, every):
    tiled, model = both(kernel, (R_PENTOMINO, 0, 0))
    series = tiled.populations(1500, every=every)
    assert (len(series), tiled.generation) == (1500 // every + 1, 1500)
    assert has_parked_all(tiled)
    for population in series[1:]:
        assert population == model.step(every).population


def test_ash_and_escaping_gliders_cost_nothing(kernel):
    tiled, _ = both(kernel, (R_PENTOMINO, 0, 0))
    step(1500, tiled)
    passes, (top, left, height, width) = tiles_of(tiled).passes, box_of(tiled)
    step(4 * 10**15, tiled)
    assert (tiles_of(tiled).passes, tiled.population) == (passes, 116)
    assert tiled.origin == (top - 10**15, left - 10**15)
    assert tiled.shape == (height + 2 * 10**15, width + 2 * 10**15)


@pytest.mark.parametrize("down", [1, -1])
@pytest.mark.parametrize("across", [1, -1])
@pytest.mark.parametrize("age", range(4))
def test_every_glider_is_parked_and_read_at_any_generation(kernel, down, across, age):
    pair = tiled, _ = both(kernel, (glider(down, across, age), 3, -20))
    step(300, *pair)
    for _ in range(4):
        assert has_parked_all(tiled)
        assert_alike(*pair)
        step(1, *pair)


def test_a_parked_glider_is_caught_up_with(kernel):
    caught = 0
    for row in range(280, 320, 2):
        pair = tiled, _ = both(kernel, (glider(1, -1), 0, 0), (WESTBOUND_SHIP, row, 300))
        step(400, *pair)
        assert has_parked(tiled)
        step(1100, *pair)
        assert_alike(*pair)
        caught += tiled.population not in (5 + 9, 5 + 12)
    assert 3 < caught < 15


@pytest.mark.parametrize(("down", "across"), [(1, -1), (-1, -1)], ids=["sideways", "head-on"])
def test_gliders_that_cross_or_meet(kernel, down, across):
    met = parked = 0
    for offset in range(-14, 15):
        other = glider(down, across, offset % 4), offset + (0 if down > 0 else 400), 400
        pair = tiled, _ = both(kernel, (glider(), 0, 0), other)
        step(300, *pair)
        parked += has_parked_all(tiled)
        step(700, *pair)
        assert_alike(*pair)
        met += tiled.population != 10
    assert met > 4
    assert parked > 4 or down < 0  # head-on, each has the other's tiles on its path


@pytest.mark.parametrize("gap", [5, 7, 10, 14, 25])
def test_gliders_side_by_side_are_parked_together_unless_they_are_very_close(kernel, gap):
    pair = tiled, _ = both(kernel, *((glider(age=n), n * gap, -n * gap) for n in range(3)))
    step(1001, *pair)
    assert has_parked(tiled) == has_parked_all(tiled) == (gap > 8)
    assert_alike(*pair)


def test_a_parked_glider_meets_what_is_written_in_its_way(kernel):
    pair = tiled, _ = both(kernel, (glider(), 0, 0))
    step(301, *pair)
    assert has_parked_all(tiled)
    for world in pair:
        plant(world, BLOCK, 200, 200)
    step(700, *pair)
    assert_alike(*pair)
    assert tiled.population != 5 + 4


@settings(max_examples=15)
@given(seeds)
def test_a_crowd_of_gliders_and_ships(kernel, seed):
    rng = np.random.default_rng(seed)
    crowd = [glider(*rng.choice([1, -1], 2), rng.integers(4)) for _ in range(24)]
    crowd += [np.rot90(WESTBOUND_SHIP, turns) for turns in range(4)] + [BLINKER, R_PENTOMINO]
    pair = both(kernel, *((one, *rng.integers(-250, 250, 2).tolist()) for one in crowd))
    for generations in rng.integers(200, 500, 4).tolist():
        step(generations, *pair)
        assert_alike(*pair)


def one_way_life():
    """Life, but for one block that only the gliders of some directions pass through."""
    table = np.array(Rule("B3/S23").table, bool)
    table[0b111_000_000] = False
    return Rule(table=table)


@pytest.mark.parametrize(
    ("rule", "parked"),
    [("B36/S23", 1), ("B3/S23-k", 1), ("B3/S234", 0), ("B3/S2", 0), (one_way_life(), 0)],
)
def test_parking_is_only_for_rules_that_have_the_glider(kernel, rule, parked):
    pair = tiled, _ = both(kernel, (glider(-1), 0, 0), rule=rule)
    step(200, *pair)
    assert has_parked(tiled) == parked
    assert_alike(*pair)


def test_a_glider_leaves_no_tiles_behind_if_every_generation_is_edited(kernel):
    tiled, _ = both(kernel, (glider(), 0, 0), max_cells=20_000)
    for _ in range(2000):
        step(1, tiled)
        tiled[-9:-8, -9:-8] = 0
    assert box_of(tiled) == (501, 501, 3, 3)


def test_a_ship_leaves_no_tiles_behind(kernel):
    tiled, _ = both(kernel, (WESTBOUND_SHIP, 0, 0), max_cells=20_000)
    step(20_000, tiled)
    assert box_of(tiled) == (0, -10_000, 4, 5)


@pytest.mark.parametrize("max_cells", range(10_000, 60_000, 7_000))
def test_full_tiles_stop_at_a_whole_generation_and_can_go_on(kernel, max_cells):
    rule = Rule(table=np.r_[False, random_table(1)[1:]])
    tiled, model = both(kernel, (R_PENTOMINO, 0, 0), rule=rule, max_cells=max_cells)
    with pytest.raises(LimitError, match=f"over the limit of {max_cells:,}"):
        step(1000, tiled)
    step(tiled.generation, model)
    assert_alike(tiled, model)
    tiles_of(tiled).max_cells = 2**33
    step(41, tiled, model)
    assert_alike(tiled, model)
