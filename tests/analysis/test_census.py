import threading
from collections import Counter
from itertools import count

import numpy as np
import pytest
from boards import GLIDER, R_PENTOMINO, random_cells, random_table, seeds
from hypothesis import given, settings
from hypothesis import strategies as st

from lifestep import Rule, World, census, identify, loads, soup
from lifestep._analysis import fate, islands, leavings, orbits, separating
from lifestep._analysis.survey import Patterns, surveyor_for

R_ASH = {
    "xs4_33": 8,
    "xq4_153": 6,
    "xs6_696": 4,
    "xp2_7": 4,
    "xs5_253": 1,
    "xs7_2596": 1,
    "xs6_356": 1,
}
QUAD = "xs34_4aar0rq1e8gzx64260bd"  # it is stable in four parts, but not in two or three


@pytest.fixture(params=["survey", "study"])
def either_way(request, monkeypatch):
    if request.param == "study":
        monkeypatch.setattr(leavings, "_ROUNDS", [])


def test_the_r_pentomino(either_way):
    assert census(R_PENTOMINO) == R_ASH


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("2o$2o2$2o$2o!", {"xs4_33": 2}),
        ("xp2_ggg07y270gggzy0ey2e", {"xp2_7": 6}),
        (QUAD, {"xs15_321e8gzxbd": 1, "xs4_33": 1, "xs6_bd": 1, "xs9_4aar": 1}),
        ("aircraft carrier", {"xs6_39c": 1}),
        ("xs12_6960ui", {"xs12_6960ui": 1}),
        ("beacon", {"xp2_318c": 1}),
        ("pulsar", {"xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": 1}),
        ("pentadecathlon", {"xp15_4r4z4r4": 1}),
        ("HWSS", {"xq4_27deee6": 1}),
        ("bo$2bo$3o2$5bo$6bo$4b3o!", {"xq4_153": 2}),
        ("diehard", {}),
    ],
)
def test_objects_that_would_do_the_same_apart_count_apart(either_way, packed_engine, text, objects):
    world = World(loads(text), engine=packed_engine)
    for turns in range(4):
        assert census(world.rotated(turns).step(turns)) == objects


def test_a_search_that_is_cut_short_still_gives_stable_objects(monkeypatch):
    monkeypatch.setattr(separating, "_MOST_VISITS", 0)
    found = census(loads(QUAD))
    assert sum(loads(code).population for code in found.elements()) == 34
    assert all(identify(loads(code)).code == code for code in found)


def test_a_wide_island_of_many_objects():
    assert census(np.tile([[1, 1, 0], [1, 1, 0], [0, 0, 0]], (60, 70))) == {"xs4_33": 4200}


def test_what_does_not_become_ash_counts_under_its_kind(kernel):
    worlds = [World(loads(name), engine=kernel) for name in ("Gosper gun", "acorn", "block")]
    assert census(worlds, max_generations=2000) == {"linear growth": 1, "unknown": 1, "xs4_33": 1}
    assert census(R_PENTOMINO, max_generations=1103) == R_ASH
    assert census(R_PENTOMINO, max_generations=1102) == {"unknown": 1}


def test_what_is_too_large_to_name_is_still_counted(monkeypatch):
    world = loads("pulsar") | loads("block").moved(0, 30)
    monkeypatch.setattr(orbits, "MOST_CELLS", 1700)
    assert census(world) == {"xs4_33": 1, "ov_p3": 1}
    monkeypatch.setattr(fate, "_MOST_WATCHED", 0)
    assert census(world) == {"ov_p3": 1}


def test_a_glider_that_lands_long_after_the_rest_is_quiet(either_way, kernel):
    glider, block = (World(loads(name), engine=kernel) for name in ("glider", "block"))
    for lane in range(-4, 5):
        near, far = (census(glider | block.moved(d, d + lane)) for d in (10, 2010))
        assert near == far != {"xq4_153": 1, "xs4_33": 1}


@pytest.mark.parametrize("rule", ["Life", "HighLife", "B3/S2-i34q", "B2/S34H", "B3678/S34678"])
def test_neither_the_way_nor_the_engine_nor_the_workers_matter(monkeypatch, kernel, rule):
    soups, options = soup((24, 12, 12), rng=5), {"rule": rule, "max_generations": 500}
    found = census([World(cells, engine=kernel) for cells in soups], workers=2, **options)
    monkeypatch.setattr(leavings, "_ROUNDS", [])
    assert list(found.items()) == list(census(soups, **options).items())
    assert len(found) > 1


def test_the_fallback_agrees():
    soups = soup((8, 6, 6), rng=1)
    found = census(World(soups, engine="python"), max_generations=150)
    assert found == census(soups, max_generations=150) and len(found) > 2


@settings(max_examples=15)
@given(seeds, st.sampled_from(["Life", "B36/S125", "any"]), st.integers(-(2**39), 2**39))
def test_a_survey_steps_and_cuts_as_a_world_does(kernel, seed, rule, offset):
    rule = (
        Rule(table=random_table(seed, rule, 0.1) & (np.arange(512) > 0)) if rule == "any" else rule
    )
    world = World(random_cells((60, 75), seed, 0.15), rule=rule, edges="open").moved(
        offset, -offset
    )
    universe, cells = world._universe, world.coordinates()
    patterns = Patterns(np.vstack([cells, cells[:9]]), np.array([len(cells), 0, 9]))
    after, generations, _ = surveyor_for(kernel)(patterns, universe.settings.code, 12, 28, 10**6)
    left = after.cells[: after.populations[0]]
    assert sorted(left.tolist()) == world.step(generations[0]).coordinates().tolist()
    if world.population:
        origin = np.array(world.origin)
        quick = islands.find_islands(World(world, engine=kernel)._universe, origin, 8)
        plain = islands._watch_and_cut(universe.copy(), origin, world.coordinates() - origin, 8)
        assert listed(quick) == listed(plain)


def listed(found):
    return sorted(
        zip(found.corners.tolist(), [found.shapes[n] for n in found.numbers], strict=True)
    )


def test_every_way_to_give_patterns():
    batch = np.array([GLIDER, R_PENTOMINO])
    both = Counter(R_ASH) + Counter(xq4_153=1)
    for given_as in (
        batch,
        batch[None].astype(bool),
        World(batch),
        list(batch),
        [GLIDER, R_PENTOMINO],
        (World(GLIDER, edges="open").moved(-(2**62), 5), batch[1:]),
        iter([World(GLIDER, engine="scalar"), np.zeros((0, 3, 3)), np.zeros((0, 0)), R_PENTOMINO]),
    ):
        assert census(given_as) == both
    for one in GLIDER, batch[0], World(GLIDER), tuple(map(tuple, GLIDER)):
        assert census(one) == {"xq4_153": 1}
    assert census([]) == census([[]]) == {}


def test_each_world_runs_under_its_own_rule():
    worlds = [World([[1]], rule=rule) for rule in ("Life", "B3/S0", "B3/S0", "Life")]
    assert census(worlds) == {"xs1_1": 2}
    assert census(worlds, rule="B3/S0") == {"xs1_1": 4}
    with pytest.raises(ValueError, match="different rules"):
        census(World(np.ones((2, 1, 1)), rule=["Life", "B3/S0"]))


@pytest.mark.parametrize("workers", [1, 2])
def test_progress_counts_patterns_and_may_stop_an_endless_census(workers):
    seen, threads = [], threading.active_count()

    def watch(done):
        seen.append(done)
        if done > 600:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        census((soup((8, 8), rng=seed) for seed in count()), workers=workers, progress=watch)
    assert seen == sorted(seen) and seen[0] <= 600
    assert threading.active_count() == threads


def test_the_bar_knows_how_many_there_are(capsys):
    census([soup((3, 5, 5), rng=0), GLIDER], progress=True)
    assert "4/4" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("patterns", "error", "message"),
    [
        ("glider", TypeError, "lifestep.loads"),
        (["glider"], TypeError, "lifestep.loads"),
        ([GLIDER, [[3]]], ValueError, "is 3"),
        ([0, 1, 1], TypeError, "row"),
        (None, TypeError, "NoneType"),
    ],
)
def test_mistakes_are_named(patterns, error, message):
    with pytest.raises(error, match=message):
        census(patterns, workers=2)


@pytest.mark.slow
def test_catagolues_frequencies():
    found = census(soup((100_000, 16, 16), rng=0), workers=-1)
    assert found.total() / 100_000 == pytest.approx(21.8, abs=0.3)
    one_in = {"xs4_33": 3.24, "xp2_7": 3.49, "xs6_696": 6.11, "xq4_153": 11.4, "xs7_2596": 20.7}
    assert {code: found.total() / found[code] for code in one_in} == pytest.approx(one_in, rel=0.01)
