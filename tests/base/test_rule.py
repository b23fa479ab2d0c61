import pickle

import pytest
from boards import rules
from hypothesis import given

from lifestep import Rule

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
    ],
)
def test_spellings(text, canonical):
    assert str(Rule(text)) == canonical


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B39/S23", "includes 9"),
        ("345/2/4", "Generations"),
        ("/2/3", "Generations"),
        ("B2/S345/C4", "Generations"),
        ("B2-a/S12", "isotropic non-totalistic"),
        ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7o", "MAP"),
        ("B2/S013V", "von Neumann"),
        ("B2/S34H", "hexagonal"),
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


@given(rules)
def test_round_trips(text):
    rule = Rule(text)
    assert str(rule) == text
    assert {rule} == {Rule(birth=rule.birth, survival=rule.survival), Rule(rule)}
    assert pickle.loads(pickle.dumps(rule)) == rule == eval(repr(rule))


def test_a_rule_is_immutable():
    with pytest.raises(AttributeError):
        Rule("Life").birth = frozenset()


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({}, TypeError),
        ({"text": "Life", "birth": [3]}, TypeError),
        ({"text": 3}, TypeError),
        ({"birth": 3}, TypeError),
        ({"birth": "3"}, TypeError),
        ({"birth": [9]}, ValueError),
        ({"survival": [-1]}, ValueError),
    ],
)
def test_bad_arguments(arguments, error):
    with pytest.raises(error):
        Rule(**arguments)
