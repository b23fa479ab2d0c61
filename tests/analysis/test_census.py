import pickle
import threading
from collections import Counter
from itertools import count

import numpy as np
import pytest
from boards import GLIDER, R_PENTOMINO, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import use_no_quick_proof
from oracle import evolve

from lifestep import Rule, World, census, identify, loads, soup
from lifestep._analysis import catalogue, orbits
from lifestep._analysis.fate import FateFinder
from lifestep._analysis.inputs import copy_and_settings
from lifestep._base.progress import silent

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


@pytest.fixture(params=["quick proof", "fate finder"])
def either_way(request, monkeypatch):
    if request.param == "fate finder":
        use_no_quick_proof(monkeypatch)


def test_the_r_pentomino(either_way):
    assert census(R_PENTOMINO) == R_ASH


@pytest.mark.parametrize(
    ("text", "left"),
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
def test_objects_that_would_do_the_same_apart_count_apart(either_way, packed_engine, text, left):
    world = World(loads(text), engine=packed_engine)
    for turns in range(4):
        assert census(world.rotated(turns).step(turns)) == left


def test_a_search_that_is_cut_short_still_gives_stable_objects(monkeypatch):
    monkeypatch.setattr(catalogue, "_MOST_VISITS", 0)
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
    use_no_quick_proof(monkeypatch)
    world = loads("pulsar") | loads("block").moved(0, 30)
    monkeypatch.setattr(catalogue.apgcode, "_MOST_POPULATION", 50)
    assert census(world) == {"xs4_33": 1, "ov_p3": 1}
    monkeypatch.setattr(orbits, "MOST_CELLS", 100)
    assert census(world) == {"ov_p3": 1}


def test_catagolues_limits_on_an_object():
    def barge(length):
        return np.eye(length, k=1, dtype=np.uint8) | np.eye(length, k=-1, dtype=np.uint8)

    assert census(barge(198)) == {identify(barge(198)).code: 1}  # 200 x 200 with its margin
    assert census(barge(199)) == {"ov_s396": 1}
    fits, too_long = (np.ones((5, width), np.uint8) for width in (1280, 1281))
    assert census(fits, rule="B/S345678") == {"xs6400_" + "v" * 1280: 1}
    assert census(too_long, rule="B/S345678") == {"ov_s6405": 1}


@pytest.mark.parametrize("distance", [2**20, 2**31, 2**41, 2**62])
def test_distance_changes_no_answer(kernel, distance):
    block, glider = (World(loads(name), engine=kernel) for name in ("block", "glider"))
    assert census(block | block.moved(distance, -distance)) == {"xs4_33": 2}
    assert census(glider | block.moved(distance, distance + 9)) == {"xs4_33": 1, "xq4_153": 1}
    assert census(glider | block.moved(distance, distance), max_generations=99) == {"unknown": 1}


def test_a_glider_that_lands_long_after_the_rest_is_quiet(either_way, kernel):
    glider, block = (World(loads(name), engine=kernel) for name in ("glider", "block"))
    for lane in range(-4, 5):
        near, far = (census(glider | block.moved(d, d + lane)) for d in (10, 2010))
        assert near == far != {"xq4_153": 1, "xs4_33": 1}


@pytest.mark.parametrize("rule", ["Life", "HighLife", "B3/S2-i34q", "B2/S34H", "B3678/S34678"])
def test_neither_the_way_nor_the_engine_nor_the_workers_matter(monkeypatch, kernel, rule):
    soups, options = soup((24, 12, 12), rng=5), {"rule": rule, "max_generations": 500}
    found = census(
        [World(cells, edges="open", engine=kernel) for cells in soups], workers=2, **options
    )
    use_no_quick_proof(monkeypatch)
    assert list(found.items()) == list(census(soups, **options).items())
    assert len(found) > 1


def test_the_fallback_agrees():
    soups = soup((8, 6, 6), rng=1)
    found = census([World(s, edges="open", engine="python") for s in soups], max_generations=150)
    assert found == census(soups, max_generations=150) and len(found) > 2


@settings(max_examples=30)
@given(seeds, st.sampled_from(["Life", "HighLife", "2x2", "Just Friends", "B2/S34H", "B2/S013V"]))
def test_objects_run_apart_give_the_cells_that_they_give_together(seed, rule):
    world = World(soup((9, 9), 0.4, rng=seed), rule=rule, edges="open")
    finder = FateFinder(copy_and_settings(world, None)[0], 300, silent)
    fate = finder.fate()
    if fate.kind in ("empty", "unknown", "linear growth"):
        return
    ash = finder.ash or finder.find_ash(fate.period)
    generations, apart, codes = 2 * max(orbit.period for orbit, _ in ash.islands), [], Counter()
    for island, places in ash.islands:
        ways = catalogue.separations(island, Rule(rule), silent)
        named = [
            (sorted(identify(drawn(o.phases[0]), rule=rule).code for o in way), way) for way in ways
        ]
        names, way = min(named, key=lambda pair: pair[0])
        codes.update(names * len(places))
        for orbit in way:
            margin, cells = generations + 1, orbit.phases[0]
            board = evolve(np.pad(drawn(cells), margin), generations, Rule(rule).table)
            later = np.argwhere(board) - margin + cells.min(0)
            apart += (places[:, None] + later).reshape(-1, 2).tolist()
    assert census(world, max_generations=300) == codes
    assert sorted(apart) == world.step(ash.generation + generations).coordinates().tolist()


def drawn(cells):
    board = np.zeros(np.ptp(cells, axis=0) + 1, np.uint8)
    board[tuple((cells - cells.min(0)).T)] = 1
    return board


@pytest.mark.parametrize("workers", [1, 2])
def test_first_is_the_earliest_pattern_to_leave_each_object(workers):
    soups = soup((6, 20, 8, 8), rng=2)
    expected = {}
    for number, cells in enumerate([GLIDER, *soups.reshape(-1, 8, 8)]):
        for code in census(cells):
            expected.setdefault(code, number)
    found = census([GLIDER, soups], workers=workers)
    assert found.first == found.copy().first == expected
    assert isinstance(found, Counter) and repr(found).startswith("Counter({")
    pickled = pickle.dumps(found)
    assert pickle.loads(pickled) == found and pickle.loads(pickled).first == expected
    assert b"lifestep" not in pickled


def test_every_way_to_give_patterns():
    batch = np.array([GLIDER, R_PENTOMINO])
    both = Counter(R_ASH) + Counter(xq4_153=1)
    for given_as in (
        batch,
        batch[None].astype(bool),
        list(batch),
        [GLIDER, R_PENTOMINO],
        (World(GLIDER, edges="open").moved(-(2**62), 5), batch[1:]),
        iter([World(GLIDER, edges="open"), np.zeros((0, 3, 3)), np.zeros((0, 0)), R_PENTOMINO]),
    ):
        assert census(given_as) == both
    for one in GLIDER, batch[0], World(GLIDER, edges="open"), tuple(map(tuple, GLIDER)):
        assert census(one) == {"xq4_153": 1}
    assert census([]) == census([[]]) == {}


def test_each_world_runs_under_its_own_rule():
    worlds = [World([[1]], rule=rule, edges="open") for rule in ("Life", "B3/S0", "B3/S0", "Life")]
    assert census(worlds) == {"xs1_1": 2}
    assert census(worlds, rule="B3/S0") == {"xs1_1": 4}
    assert census(worlds * 25) == {"xs1_1": 50}  # later chunks hold several patterns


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
        ([GLIDER, World(GLIDER, edges="wrap")], ValueError, "settle"),
        (World(np.ones((2, 3, 3))), ValueError, "settle.*to_numpy"),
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
