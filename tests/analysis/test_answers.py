"""What lifelib computed, which lies in a folder beside the checkout."""

import csv
from pathlib import Path

import pytest

from lifestep import census, identify, loads, read

SHARED = Path(__file__).parents[3] / "shared"

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/answers is absent")


def rows(name):
    with open(SHARED / "answers" / name, encoding="utf-8") as table:
        found = list(csv.DictReader(table, delimiter="\t"))
    assert found
    return found


def test_apgcodes():
    for row in rows("apgcodes.tsv"):
        moved = int(row["rows_moved"]), int(row["columns_moved"])
        found = identify(read(SHARED / "patterns" / row["file"]))
        assert found[2:] == (int(row["period"]), moved, row["apgcode"]), row["file"]
        assert identify(loads(row["apgcode"])).code == row["apgcode"]


def test_censuses():
    for row in rows("census.tsv"):
        objects = (item.split(":") for item in row["objects"].split())
        assert census(loads(row["soup"])) == {code: int(n) for code, n in objects}, row["soup"]


@pytest.mark.parametrize(
    ("file", "kind", "period"),
    [
        ("lifewiki-2014/sidecargun.rle", "linear growth", 60),
        ("lifewiki-2019/blocklayingswitchengine.rle", "linear growth", 144),
        ("golly/breeder.lif", "unknown", 0),
        ("golly/sawtooth177.rle", "unknown", 0),
        ("golly/low-period.rle", "oscillator", 720720),
    ],
)
def test_real_patterns(file, kind, period):
    found = identify(read(SHARED / "patterns" / file))
    assert (found.kind, found.period) == (kind, period)
