"""Files from Golly and LifeWiki, which lie in a folder beside the checkout."""

import csv
from pathlib import Path

import pytest

import lifestep

PATTERNS = Path(__file__).parents[3] / "shared" / "patterns"
CAUSES = {
    "rule: B/S with B0": "has B0",
    "rule: Generations": "Generations",
    "rule: LtL/HROT": "Larger than Life",
    "rule: MAP": "has B0",
    "rule: multi-state": "multi-state",
    "rule: named table/other": "rule table",
    "topology": "topologies",
}

pytestmark = pytest.mark.skipif(not PATTERNS.is_dir(), reason="../shared/patterns is absent")


def expectations(refused):
    with open(PATTERNS / "expected.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [row for row in rows if (not row["population_0"]) == refused]


def test_populations_agree_with_golly():
    found, expected = {}, {}
    for row in expectations(refused=False):
        world = lifestep.read(PATTERNS / row["file"])
        found[row["file"]] = world.population, world.step(100).population
        expected[row["file"]] = int(row["population_0"]), int(row["population_100"])
    assert found
    assert found == expected


def test_what_is_not_supported_is_refused_for_its_reason():
    for row in expectations(refused=True):
        with pytest.raises(ValueError, match=CAUSES[row["refused_for"]]):
            lifestep.read(PATTERNS / row["file"])


def test_a_pattern_is_the_same_in_all_four_formats():
    pictures = sorted((PATTERNS / "lifewiki-2014").glob("*.cells"))
    assert pictures
    for path in pictures:
        cells = lifestep.read(path).to_numpy().tolist()
        for ending in (".rle", "_105.lif", "_106.lif"):
            if (twin := path.with_name(path.stem + ending)).exists():
                assert lifestep.read(twin).to_numpy().tolist() == cells, twin
