"""`Rule`, and how it turns with a board."""

import operator
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Mask
from lifestep._rules import spelling, tables
from lifestep._rules.codes import SURVIVAL, Code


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
        has_counts = birth is not None or survival is not None
        if [text is not None, has_counts, table is not None].count(True) != 1:
            raise TypeError(
                "give a rule as text, like 'B3/S23', or as birth= and survival=, or as table="
            )
        if text is not None:
            self._code = code_of(text)
        elif table is not None:
            self._code = tables.encode(tables.check(table))
        else:
            self._code = _bits(birth, "birth") | (_bits(survival, "survival") << SURVIVAL)

    @property
    def table(self) -> Mask:
        """512 booleans, read-only. An index is a block's cells in reading order, as nine bits."""
        return tables.decode(self._code)

    @property
    def birth(self) -> frozenset[int]:
        """The counts of neighbours that give birth. Only a B/S rule has this."""
        return self._counts(0)

    @property
    def survival(self) -> frozenset[int]:
        """The counts of neighbours that keep a cell alive. Only a B/S rule has this."""
        return self._counts(SURVIVAL)

    def _counts(self, first_bit: int) -> frozenset[int]:
        if not isinstance(self._code, int):
            raise AttributeError(f"rule {self} depends on more than counts; use its table")
        return frozenset(count for count in range(9) if self._code & (1 << (first_bit + count)))

    def __eq__(self, other: object) -> bool:
        return self._code == other._code if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._code)

    def __str__(self) -> str:
        return spelling.spell(self._code)

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (str(self),)


def _bits(counts: Iterable[int] | None, name: str) -> int:
    """A number with a bit set for each of the caller's counts."""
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
    return spelling.parse(rule)


def from_code(code: Code) -> Rule:
    rule = Rule.__new__(Rule)
    rule._code = code
    return rule


def as_rule(rule: str | Rule) -> Rule:
    return rule if isinstance(rule, Rule) else from_code(code_of(rule))


def has_b0(rule: Rule) -> bool:
    """Whether a cell with no live neighbours is born."""
    code = rule._code
    if isinstance(code, int):
        return bool(code & 1)
    return bool(code[0] & 0x80)  # The empty block comes first in a table.


def transformed(rule: Rule, symmetry: Symmetry) -> Rule:
    """The rule that does to ``symmetry(cells)`` what this one does to the cells."""
    if isinstance(rule._code, int):
        return rule
    table = tables.rearranged(rule.table, symmetry)
    return from_code(np.packbits(table).tobytes())
