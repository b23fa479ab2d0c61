"""Birth and survival rules, and their spellings."""

import operator
import re
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lifestep._base.codes import SURVIVAL

_SPELLINGS = [
    r"b(?P<birth>[0-9]*)(?:(?:/s?|s)(?P<survival>[0-9]*))?",
    r"s(?P<survival>[0-9]*)(?:(?:/b?|b)(?P<birth>[0-9]*))?",
    r"(?P<survival>[0-9]*)/b?(?P<birth>[0-9]*)",
    r"(?P<birth>[0-9]*)/s(?P<survival>[0-9]*)",
]

_OTHER_FAMILIES = {
    r"map.*": "a MAP rule",
    r"r\d+,.*|\d+(,\d+){4}": "a Larger than Life rule",
    r".*(history|super|investigator)": "a multi-state rule, like those named Super",
    r"[^/]*/[^/]*/[cg]?\d+[vh]?|g\d+b\d.*|b\d*s\d*[cg]\d+": "a Generations rule",
    r"[bs\d/]+v": "a von Neumann neighbourhood rule",
    r"[bs\d/]+h": "a hexagonal neighbourhood rule",
    r"[bs/]*\d[bs\d/cekainyqjrtwz-]*": "an isotropic non-totalistic rule",
    r"[a-z][\w.+-]{2,}": "a rule table or other named rule",
}


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """Which neighbour counts give birth to a dead cell, and which keep a live one alive.

    Parameters
    ----------
    text
        ``"B3/S23"``, ``"S23/B3"``, ``"b3s23"``, ``"23/3"`` (survival first) or ``"Life"``.
    birth, survival
        The counts themselves, from 0 to 8, in place of `text`.

    Examples
    --------
    >>> print(Rule("23/36"))
    B36/S23
    >>> Rule(birth=[3], survival=[2, 3]) == Rule("Life")
    True
    """

    birth: frozenset[int]
    survival: frozenset[int]

    def __init__(
        self,
        text: "str | Rule | None" = None,
        *,
        birth: Iterable[int] | None = None,
        survival: Iterable[int] | None = None,
    ) -> None:
        if (text is None) == (birth is None and survival is None):
            raise TypeError("give a rule either as text, like 'B3/S23', or as birth= and survival=")
        if isinstance(text, Rule):
            birth, survival = text.birth, text.survival
        elif text is not None:
            birth, survival = _parse(text)
        object.__setattr__(self, "birth", _counts(birth, "birth"))
        object.__setattr__(self, "survival", _counts(survival, "survival"))

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(c))) for c in (self.birth, self.survival))
        return f"B{birth}/S{survival}"

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (str(self),)


def _counts(counts: Iterable[int] | None, name: str) -> frozenset[int]:
    try:
        found = frozenset(map(operator.index, () if counts is None else counts))
    except TypeError:
        raise TypeError(f"{name} must be whole numbers, like [2, 3], not {counts!r}") from None
    if stray := found.difference(range(9)):
        raise ValueError(f"{name} includes {min(stray)}; a cell has 0 to 8 neighbours")
    return found


def _parse(text: object) -> tuple[list[int], list[int]]:
    if not isinstance(text, str):
        raise TypeError(f"rule must be text like 'B3/S23' or a Rule, not {reprlib.repr(text)}")
    shown, spelling = reprlib.repr(text), "".join(text.lower().split())
    plain = spelling.removesuffix("history")  # which marks cells, and changes no fate
    for pattern in _SPELLINGS:
        if match := re.fullmatch(pattern, "b3/s23" if plain == "life" else plain):
            if re.search(r"[0-9]\s+[0-9]", text):
                raise ValueError(f"rule {shown} has a gap between digits; write it like 'B3/S23'")
            if "9" in spelling:
                raise ValueError(f"rule {shown} includes 9; a cell has 0 to 8 neighbours")
            return list(map(int, match["birth"] or "")), list(map(int, match["survival"] or ""))
    if ":" in spelling:
        raise ValueError(f"rule {shown} has a grid suffix; leave it out and set edges= instead")
    # No rule's name is longer, and cutting it keeps the patterns quick on any text.
    for pattern, family in _OTHER_FAMILIES.items():
        if not spelling.isdigit() and re.fullmatch(pattern, spelling[:200]):
            raise ValueError(
                f"rule {shown} is {family}; only B/S rules like 'B3/S23' are supported"
            )
    raise ValueError(f"rule {shown} is not understood; write it like 'B3/S23'")


def as_rule(rule: str | Rule) -> Rule:
    if isinstance(rule, Rule):
        return rule
    if not isinstance(rule, str):
        _parse(rule)
    return _from_text(rule)


_from_text = lru_cache(maxsize=256)(Rule)


@lru_cache(maxsize=256)
def rule_mask(rule: Rule) -> int:
    """The rule as engines take it."""
    return sum(1 << n for n in rule.birth) + sum(1 << SURVIVAL + n for n in rule.survival)
