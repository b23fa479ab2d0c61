"""Answers that others computed: lifelib 2.5.6's, and those that Golly's patterns state.

Some of lifelib's are in answers/. The rest, and the patterns, lie outside the checkout.
"""

import csv
from pathlib import Path

import pytest

from lifestep import census, identify, loads, read
from lifestep._analysis import fate

HERE = Path(__file__).parent
SHARED = Path(__file__).parents[3] / "shared"
GOLLY = Path("/usr/share/golly/Patterns")


def present(path):
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


def rows(path):
    lines = present(path).read_text(encoding="utf-8").splitlines()
    found = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    assert found
    return found


def test_apgcodes_in_another_phase_and_orientation():
    for row in rows(HERE / "answers/apgcodes.tsv"):
        found = identify(loads(row["apgcode"]).rotated().step())
        distances = sorted(abs(int(row[axis])) for axis in ("rows_moved", "columns_moved"))
        assert (found.period, found.code) == (int(row["period"]), row["apgcode"])
        assert sorted(map(abs, found.displacement)) == distances


def test_apgcodes_of_pattern_files():
    for row in rows(SHARED / "answers/apgcodes.tsv"):
        moved = int(row["rows_moved"]), int(row["columns_moved"])
        found = identify(read(SHARED / "patterns" / row["file"]))
        assert found[2:] == (int(row["period"]), moved, row["apgcode"]), row["file"]


@pytest.mark.parametrize("folder", [HERE, SHARED], ids=["here", "shared"])
def test_censuses(folder):
    for row in rows(folder / "answers/census.tsv"):
        objects = (item.split(":") for item in row["objects"].split())
        assert census(loads(row["soup"])) == {code: int(n) for code, n in objects}, row["soup"]


@pytest.mark.parametrize(
    ("path", "kind", "period"),
    [
        (SHARED / "patterns/lifewiki-2014/sidecargun.rle", "linear growth", 60),
        (SHARED / "patterns/lifewiki-2019/blocklayingswitchengine.rle", "linear growth", 288),
        (SHARED / "patterns/golly/sawtooth177.rle", "unknown", 0),
        (GOLLY / "Life/Guns/gun-p165mwss.rle", "linear growth", 165),
        pytest.param(
            GOLLY / "Life/Guns/2c5-spaceship-gun-p416.rle",
            "linear growth",
            416,
            marks=pytest.mark.slow,
        ),
        (GOLLY / "Life/Puffers/pi-fuse-puffer.rle", "linear growth", 90),
        pytest.param(
            GOLLY / "Life/Puffers/puffer-train.rle", "linear growth", 140, marks=pytest.mark.slow
        ),
        (GOLLY / "Life/Breeders/breeder.lif", "unknown", 0),
        (GOLLY / "Life/Breeders/switch-engine-ping-pong.rle", "unknown", 0),
        (GOLLY / "Life/Oscillators/low-period.rle", "oscillator", 720720),
    ],
    ids=lambda value: getattr(value, "stem", None),
)
def test_real_patterns(path, kind, period):
    found = identify(read(present(path)))
    assert (found.kind, found.period) == (kind, period)


@pytest.mark.parametrize(
    ("file", "phases", "prefix"),
    [
        ("Non-Totalistic/p42-knightship.rle", range(0, 42, 11), "xq42_"),
        pytest.param(
            "Life/Spaceships/Corder-lineship.rle", [0, 50], "ov_q96", marks=pytest.mark.slow
        ),
    ],
)
def test_a_ship_in_several_pieces_is_one_object(file, phases, prefix):
    ship = read(present(GOLLY / file))
    (code,) = census(ship)
    assert code.startswith(prefix) and code in (identify(ship).code, prefix)
    for phase in phases:
        assert census(ship.copy().step(phase)) == {code: 1}


@pytest.mark.slow
def test_a_collection_with_a_very_slow_oscillator_is_given_up_after_few_watches(monkeypatch):
    watches, find_ash = [], fate.find_ash
    monkeypatch.setattr(
        fate, "find_ash", lambda *given: watches.append(given[1]) or find_ash(*given)
    )
    assert census(read(present(GOLLY / "Life/Oscillators/DRH-oscillators.rle"))) == {"unknown": 1}
    assert 0 < sum(watches) < 250


def test_a_large_ship_flying_away_from_a_block_is_ash():
    ship = read(present(GOLLY / "Non-Totalistic/p42-knightship.rle"))
    both = ship | loads("block", rule=ship.rule).moved(60, -60)
    assert identify(both) == ("ash", 0, 42, (0, 0), None)
    assert census(both) == {identify(ship).code: 1, "xs4_33": 1}
