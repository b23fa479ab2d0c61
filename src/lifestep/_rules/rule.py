"""A rule on the 3 x 3 block. spelling.py and tables.py load only when it needs them."""

import operator
import re
import reprlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from numpy.typing import ArrayLike

from lifestep._base.types import Mask
from lifestep._rules.codes import SURVIVAL, Code

_PLAIN = re.compile("B([0-8]*)/S([0-8]*)")


class Rule:
    """What becomes of a cell, given itself and its eight neighbours. Equal tables are equal rules.

    Parameters
    ----------
    text
        ``"B3/S23"``, ``"b3s23"`` or ``"23/3"`` (survival first); with letters, ``"B2-a/S12"``; on
        four or six neighbours, ``"B2/S013V"`` or ``"B2/S34H"``; a ``"MAP..."`` string; or a name
        like ``"HighLife"``.
    birth, survival
        Counts of live neighbours, from 0 to 8, in place of `text`.
    table
        The next state of each of the 512 blocks, in place of `text`; see the attribute.

    Examples
    --------
    >>> print(Rule("HighLife"))
    B36/S23
    >>> Rule(birth=[3], survival=[2, 3]) == Rule(table=Rule("Life").table)
    True
    """

    __slots__ = ("_code",)
    _code: Code

    def __init__(
        self,
        text: "str | Rule | None" = None,
        *,
        birth: Iterable[int] | None = None,
        survival: Iterable[int] | None = None,
        table: ArrayLike | None = None,
    ) -> None:
        if (text is None) + (birth is None and survival is None) + (table is None) != 2:
            raise TypeError(
                "give a rule as text, like 'B3/S23', or as birth= and survival=, or as table="
            )
        if text is not None:
            self._code = code_of(text)
        elif table is None:
            self._code = _bits(birth, "birth") | _bits(survival, "survival") << SURVIVAL
        else:
            from lifestep._rules import tables

            self._code = tables.encode(tables.check(table))

    @property
    def table(self) -> Mask:
        """512 booleans, read-only. An index is a block's cells in reading order, as nine bits."""
        from lifestep._rules import tables

        return tables.decode(self._code)

    @property
    def birth(self) -> frozenset[int]:
        """The counts of neighbours that give birth. Only a B/S rule has this."""
        return self._counts(0)

    @property
    def survival(self) -> frozenset[int]:
        """The counts of neighbours that keep a cell alive. Only a B/S rule has this."""
        return self._counts(SURVIVAL)

    def _counts(self, first: int) -> frozenset[int]:
        if not isinstance(self._code, int):
            raise AttributeError(f"rule {self} depends on more than counts; use its table")
        return frozenset(map(int, digits(self._code, first)))

    def __eq__(self, other: object) -> bool:
        return self._code == other._code if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._code)

    def __str__(self) -> str:
        if isinstance(self._code, int):
            return f"B{digits(self._code, 0)}/S{digits(self._code, SURVIVAL)}"
        from lifestep._rules import spelling

        return spelling.spell(self._code)

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (str(self),)


def digits(mask: int, first: int) -> str:
    return _as_digits(mask >> first & (1 << SURVIVAL) - 1)


@lru_cache(maxsize=1 << SURVIVAL)
def _as_digits(bits: int) -> str:
    return "".join(str(count) for count in range(9) if bits >> count & 1)


@lru_cache(maxsize=1 << SURVIVAL)
def _from_digits(text: str) -> int:
    return sum(1 << int(digit) for digit in set(text))


def _bits(counts: Iterable[int] | None, name: str) -> int:
    bits = 0
    try:
        for count in map(operator.index, () if counts is None else counts):
            if not 0 <= count <= 8:
                raise ValueError(f"{name} includes {count}; a cell has 0 to 8 neighbours")
            bits |= 1 << count
    except TypeError:
        raise TypeError(f"{name} must be whole numbers, like [2, 3], not {counts!r}") from None
    return bits


def code_of(rule: object) -> Code:
    """Text or a `Rule` as engines take it."""
    if isinstance(rule, Rule):
        return rule._code
    if not isinstance(rule, str):
        raise TypeError(f"rule must be text like 'B3/S23' or a Rule, not {reprlib.repr(rule)}")
    return _read(rule)


@lru_cache(maxsize=4096)
def _read(text: str) -> Code:
    if plain := _PLAIN.fullmatch(text):
        return _from_digits(plain[1]) | _from_digits(plain[2]) << SURVIVAL
    from lifestep._rules import spelling

    return spelling.parse(text)


def from_code(code: Code) -> Rule:
    rule = Rule.__new__(Rule)
    rule._code = code
    return rule


def as_rule(rule: str | Rule) -> Rule:
    return rule if isinstance(rule, Rule) else from_code(code_of(rule))


def has_b0(rule: Rule) -> bool:
    """Whether cells are born where none lives."""
    code = rule._code
    return bool(code & 1 if isinstance(code, int) else code[0] >> 7)
