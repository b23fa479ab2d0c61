import pickle
from pathlib import Path

import numpy as np
import pytest
from boards import counting_rules, random_cells, tables
from hypothesis import given
from oracle import evolve

from lifestep import Rule
from lifestep._rules.rule import transformed
from lifestep._rules.spelling import NAMES
from lifestep._rules.tables import SYMMETRIES

LIFE_MAP = "MAP" + (
    "ARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)
LIFE = [
    "B3/S23",
    "b3s23",
    "S23/B3",
    "s23b3",
    "B3/23",
    "23/3",
    "Life",
    "LifeHistory",
    "3/S23",
    "B3/S23History",
    "B3/S32",
    "B3/S23:",
    "B3/S23:T",
    "Life:p0,0",
]


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        *[(text, "B3/S23") for text in LIFE],
        (" b3 / s23\n", "B3/S23"),
        ("3/23", "B23/S3"),
        ("B3", "B3/S"),
        ("/3", "B3/S"),
        ("B/S", "B/S"),
        ("B0/S8", "B0/S8"),
        ("B3_S23", "B3/S23"),
        ("B2nic/S", "B2cin/S"),
        ("b2ceikns12", "B2-a/S12"),
        ("12/2-a", "B2-a/S12"),
        ("B4-qjrtwz/S", "B4aceikny/S"),
        ("B2aceikn3/S", "B23/S"),
        ("B2-3/S", "B23/S"),
        ("B2-aceikn3/S", "B3/S"),
        ("b3s23c4", "B3/S23c4"),
        ("s310b2v", "B2/S013V"),
        ("34/2H", "B2/S34H"),
        ("B/S0123456H", "B/S012345678"),
        (LIFE_MAP, "B3/S23"),
        (f"map{LIFE_MAP[3:]}==History", "B3/S23"),
        ("MAPAAAAAQ==", "B/S4V"),
        ("HIGHLIFE", "B36/S23"),
        ("Day & Night", "B3678/S34678"),
        ("day-and-night", "B3678/S34678"),
        ("34 life", "B34/S34"),
        ("just_friends", "B2-a/S12"),
        ("AntiLife", "B0123478/S01234678"),
        ("Persian Rug", "B234/S"),
        ("Plow World", "B378/S012345678"),
        ("3-4 Life", "B34/S34"),
        ("SeedsHistory", "B2/S"),
    ],
)
def test_spellings(text, canonical):
    assert str(Rule(text)) == canonical


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B39/S23", "includes 9"),
        ("B2-a/S12History", "multi-state"),
        ("345/2/4", "Generations"),
        ("/2/3", "Generations"),
        ("B2/S345/C4", "Generations"),
        ("B2S345C4", "Generations"),
        ("B2-a/S12/3", "Generations"),
        ("B1a/S", "has 1a; the letters for 1 are ce"),
        ("B3/S8c", "the letters for 8 are none"),
        ("B2a2c/S", "count 2 twice"),
        ("B3/S1-5", "range 1-5"),
        ("B2a/S3H", "has letters"),
        ("B2o/SH", "hexagonal isotropic"),
        ("b2-m3ps2omh", "hexagonal isotropic"),
        ("B456/S12XL", "triangular"),
        ("W30", "Wolfram"),
        ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7o", "86, 22 or 6"),
        ("B2/S5V", "0 to 4 neighbours"),
        ("B7/S34H", "0 to 6 neighbours"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("WireWorld", "rule table"),
        ("B36/S23Super", "Super"),
        ("LifeSuper", "Super"),
        ("B3/S23:T30,20", "grid suffix"),
        ("", "not understood"),
        ("23", "not understood"),
        ("B\N{ARABIC-INDIC DIGIT THREE}/S23", "rule"),
    ],
)
def test_other_rules_are_refused_by_name(text, cause):
    with pytest.raises(ValueError, match=cause):
        Rule(text)


@given(counting_rules)
def test_round_trips(text):
    rule = Rule(text)
    assert str(rule) == text
    assert {rule} == {Rule(birth=rule.birth, survival=rule.survival), Rule(rule)}
    assert pickle.loads(pickle.dumps(rule)) == rule == eval(repr(rule))


def test_a_rule_is_immutable():
    with pytest.raises(AttributeError):
        Rule("Life").birth = frozenset()
    with pytest.raises(ValueError, match="read-only"):
        Rule("Life").table[0] = True


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({}, TypeError),
        ({"text": "Life", "birth": [3]}, TypeError),
        ({"text": 3}, TypeError),
        ({"text": "Life", "table": [0] * 512}, TypeError),
        ({"table": "01" * 256}, TypeError),
        ({"table": [0] * 511}, ValueError),
        ({"table": [0] * 511 + [2]}, ValueError),
        ({"table": [0.5] * 512}, ValueError),
        ({"birth": 3}, TypeError),
        ({"birth": "3"}, TypeError),
        ({"birth": [9]}, ValueError),
        ({"survival": [-1]}, ValueError),
    ],
)
def test_bad_arguments(arguments, error):
    with pytest.raises(error):
        Rule(**arguments)


@given(tables)
def test_any_table_round_trips(table):
    rule = Rule(table=table)
    assert rule.table.dtype == bool and np.array_equal(rule.table, table)
    assert {rule} == {Rule(str(rule)), pickle.loads(pickle.dumps(rule)), Rule(table=list(table))}


@given(counting_rules)
def test_the_table_of_counts_does_what_they_do(text):
    cells = random_cells((40, 40), density=0.5)
    assert np.array_equal(evolve(cells, 1, Rule(text).table), evolve(cells, 1, text))
    assert str(Rule(table=Rule(text).table)) == text


@pytest.mark.parametrize(("seen", "length"), [(0o020, 0), (0o200, 6), (0o400, 22), (0o100, 86)])
def test_a_map_is_as_short_as_it_can_be(seen, length):
    text = str(Rule(table=np.arange(512) & seen != 0))
    assert len(text) == 3 + length if length else text == "B/S012345678"


def test_only_rules_of_counts_have_counts():
    with pytest.raises(AttributeError, match="use its table"):
        _ = Rule("B2-a/S12").birth


def test_each_name_is_spelled_as_it_prints():
    assert [str(Rule(name.upper())) for name in NAMES] == list(NAMES.values())


def test_the_manual_lists_the_names():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
    assert all(f"| {name} | `{text}` |" in page for name, text in NAMES.items())


@given(tables)
def test_a_rule_turns_with_its_board(table):
    cells, rule = random_cells((9, 14), density=0.5), Rule(table=table)
    for symmetry in SYMMETRIES:
        after = evolve(symmetry(cells), 1, transformed(rule, symmetry).table)
        assert np.array_equal(after, symmetry(evolve(cells, 1, table)))


@pytest.mark.parametrize(("text", "count"), [("Life", 8), ("tlife", 8), ("B2/S34H", 4)])
def test_symmetries(text, count):
    rule = Rule(text)
    assert [transformed(rule, symmetry) for symmetry in SYMMETRIES].count(rule) == count
