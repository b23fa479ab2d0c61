"""`objects`, against a plain oracle: step the pattern, and find each object in its box."""

import threading
from collections import Counter
from functools import cache
from itertools import count

import numpy as np
import pytest
from boards import R_PENTOMINO

from lifestep import World, census, identify, loads, objects, soup
from lifestep._analysis import fate, orbits

COLUMNS = ["pattern", "code", "row", "column", "height", "width", "generation"]
QUAD = "xs34_4aar0rq1e8gzx64260bd"  # four objects, whose boxes overlap


def rows_of(table):
    assert list(table) == COLUMNS
    return list(zip(*(values.tolist() for values in table.values()), strict=True))


@cache
def images(code, rule):
    """The object in every phase and orientation."""
    world = loads(code, rule=rule)
    phases = [world.copy().step(time).to_numpy() for time in range(identify(world).period)]
    return [np.rot90(view, turns) for p in phases for view in (p, p.T) for turns in range(4)]


def check(table, patterns, rule="Life"):
    """Each box holds its object tightly, and the objects are all the cells, each once."""
    rows = rows_of(table)
    assert rows == sorted(rows, key=lambda row: (row[0], row[2], row[3]))
    assert Counter(table["code"]) == census(patterns, rule=rule)
    for number, pattern in enumerate(patterns):
        world = World(pattern, edges="open", rule=rule)
        own = [row[1:] for row in rows if row[0] == number]
        if not own:
            assert identify(world).kind == "empty"
            continue
        (generation,) = {row[-1] for row in own}
        assert generation >= identify(world).start
        world.step(generation - world.generation)
        covered = []
        for code, top, left, height, width, _ in own:
            cut = world[top : top + height, left : left + width]
            fits = [i for i in images(code, rule) if i.shape == cut.shape and (i <= cut).all()]
            assert fits, (number, code)
            covered += [[top + r, left + c] for r, c in np.argwhere(max(fits, key=np.sum)).tolist()]
        assert sorted(covered) == world.coordinates().tolist()


@pytest.mark.parametrize("rule", ["Life", "HighLife", "B36/S125"])
def test_a_batch(rule):
    soups = soup((3, 20, 12, 12), rng=4)
    check(objects(soups, rule=rule), soups.reshape(-1, 12, 12), rule)


@pytest.mark.parametrize("engine", [None, "python"])
@pytest.mark.parametrize("text", [QUAD, "2o$2o2$2o$2o!", "bo$2bo$3o2$5bo$6bo$4b3o!", "10o!"])
def test_close_objects_in_each_orientation_far_away_and_later(engine, text):
    world = World(loads(text), engine=engine)
    worlds = [world.rotated(turns).moved(-(2**40), 77).step(turns * 5) for turns in range(4)]
    worlds += [world.flipped(-1) for world in worlds]
    check(table := objects(worlds), worlds)
    # No box depends on which patterns came before.
    alone = [(n, *row[1:]) for n, world in enumerate(worlds) for row in rows_of(objects(world))]
    assert rows_of(table) == alone


def test_the_python_engine():
    worlds = [World(cells, edges="open", engine="python") for cells in soup((6, 5, 5), rng=1)]
    check(objects(worlds), worlds)


def test_large_patterns():
    wide = (loads("B-heptomino") | loads("pulsar").moved(-(2**30), 2**50)).step(7)
    blocks = np.pad(np.tile([[1, 1, 0], [1, 1, 0], [0, 0, 0]], (46, 46)), 3)
    check(objects([wide, blocks]), [wide, blocks])
    assert rows_of(objects(blocks[None])) == rows_of(objects(blocks))


def test_a_pattern_that_repeats_only_as_a_whole(monkeypatch):
    world = (loads("pulsar") | loads("block").moved(5, 2**30)).moved(9, -9).step(4)
    monkeypatch.setattr(fate, "find_ash", lambda *_: None)
    check(objects(world), [world])
    vast = loads("block").moved(-(2**62), 0) | loads("block").moved(2**62, 0)
    assert objects(vast)["row"].tolist() == [-(2**62), 2**62]
    monkeypatch.setattr(orbits, "MOST_CELLS", 10)
    ((_, code, *box, generation),) = rows_of(objects(world))
    cells = world.step(generation - 4).coordinates()
    assert (code, box) == ("ov_p3", [*cells.min(0), *np.ptp(cells, axis=0) + 1])


def test_what_does_not_become_ash_has_its_present_box():
    gun, board = loads("Gosper gun").step(30).moved(-5, 8), np.pad(R_PENTOMINO, (4, 1))
    assert rows_of(objects([gun, board], max_generations=500)) == [
        (0, "linear growth", -5, 8, *gun.shape, 30),
        (1, "unknown", 4, 4, 3, 3, 0),
    ]


def test_numbers_beyond_int64_are_exact():
    block = loads("block")
    near, late = objects(block), objects([block, block.copy().step(2**62).step(2**62)])
    assert late["generation"].tolist() == [near["generation"].item() + t for t in (0, 2**63)]
    near, far = (objects(loads("acorn").moved(down, 0)) for down in (0, 2**63 - 99))
    assert far["row"].tolist() == [row + 2**63 - 99 for row in near["row"].tolist()]


@pytest.mark.parametrize("nothing", [[], iter(()), [[]], np.zeros((0, 3, 3)), loads("diehard")])
def test_no_objects_give_empty_columns_of_integers_and_text(nothing):
    table = objects(nothing)
    assert rows_of(table) == []
    assert "".join(values.dtype.kind for values in table.values()) == "iUiiiii"


def test_neither_the_workers_nor_the_way_of_giving_patterns_matter():
    soups = soup((300, 10, 10), rng=7)
    expected = rows_of(objects(soups))
    assert rows_of(objects(soups, workers=2)) == expected
    assert rows_of(objects(iter([soups[:9], *soups[9:]]), workers=2)) == expected


@pytest.mark.parametrize("workers", [1, 2])
def test_an_iterable_is_read_as_needed_and_progress_may_stop_it(workers):
    seen, seeds, threads = [], count(), threading.active_count()

    def watch(done):
        seen.append(done)
        if done > 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        objects((soup((8, 8), rng=seed) for seed in seeds), workers=workers, progress=watch)
    assert seen == sorted(seen) and seen[0] <= 100 < next(seeds) < 3000
    assert threading.active_count() == threads


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames_take_the_result_as_it_is(library):
    data_frame = pytest.importorskip(library, reason="needs the extra test-embedding").DataFrame
    table = objects(R_PENTOMINO)
    frame = data_frame(table)
    assert rows_of({name: frame[name].to_numpy() for name in frame.columns}) == rows_of(table)
    assert (frame["code"] == "xq4_153").sum() == 6
    empty = data_frame(objects([]))
    assert empty.shape == (0, 7) and (empty["code"] == "xq4_153").sum() == 0
