"""A rule for each board of a batch."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.arguments import over_batch
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Indices
from lifestep._rules.codes import FIRST_TABLE, LIFE, BatchCode, Code
from lifestep._rules.rule import Rule, as_rule, code_of, from_code, transformed

Rules = str | Rule | Sequence[Any] | NDArray[Any]


class BoardRules:
    """An immutable array of rules. It equals a `Rule` if it gives that rule to every board."""

    def __init__(self, numbers: NDArray[np.uint32], tables: Sequence[bytes] = ()) -> None:
        """A board's number is its mask, or FIRST_TABLE + n for the nth table."""
        if tables:
            # Equal rules must have equal numbers, so only the tables in use are kept, in order.
            has_table = numbers >= FIRST_TABLE
            used = [tables[number - FIRST_TABLE] for number in numbers[has_table].tolist()]
            tables = sorted(set(used))
            renumbered = {table: number for number, table in enumerate(tables, FIRST_TABLE)}
            numbers = numbers.copy()
            numbers[has_table] = [renumbered[table] for table in used]
        self._numbers = numbers
        self._tables = tables

    def _decode(self, number: int) -> Code:
        return number if number < FIRST_TABLE else self._tables[number - FIRST_TABLE]

    @cached_property
    def _code(self) -> BatchCode:
        """The rules as engines take them. If all are one rule, it is that rule's code."""
        numbers = self._numbers
        if not numbers.size:
            return LIFE
        if numbers.min() == numbers.max():
            return self._decode(int(numbers.flat[0]))
        return numbers.tobytes(), b"".join(self._tables)

    def over(self, batch_shape: tuple[int, ...]) -> "BoardRules":
        if batch_shape == self._numbers.shape:
            return self
        return BoardRules(over_batch(self._numbers, batch_shape, "rule"), self._tables)

    def take(self, boards: Indices | slice) -> "BoardRules":
        return BoardRules(self._numbers.flat[boards], self._tables)

    def transformed(self, symmetry: Symmetry) -> "BoardRules":
        """The rules that do to ``symmetry(cells)`` what these do to the cells."""
        tables: Any = [code_of(transformed(from_code(table), symmetry)) for table in self._tables]
        return BoardRules(self._numbers, tables)

    def _as_array(self, convert: Callable[[Rule], object]) -> NDArray[np.object_]:
        """What `convert` makes of each board's rule. It is called once for each distinct rule."""
        numbers, places = np.unique(self._numbers, return_inverse=True)
        distinct = (convert(from_code(self._decode(number))) for number in numbers.tolist())
        array = np.fromiter(distinct, object)[places].reshape(self._numbers.shape)
        array.setflags(write=False)
        return array

    @cached_property
    def rules(self) -> NDArray[np.object_]:
        return self._as_array(as_rule)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, BoardRules):
            return self._code == other._code
        return self._code == code_of(other) if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._code)

    def __str__(self) -> str:
        code = self._code
        if isinstance(code, tuple):
            return f"{len(np.unique(self._numbers)):,} rules"
        return str(from_code(code))


def as_rules(rule: "Rules | BoardRules") -> Rule | BoardRules:
    """What a caller gave as `rule=`, checked."""
    if isinstance(rule, BoardRules):
        return rule
    if isinstance(rule, str | bytes) or not isinstance(rule, Sequence | np.ndarray):
        return as_rule(rule)  # type: ignore[arg-type]
    if not isinstance(rule, np.ndarray) and set(map(type, rule)) <= {str, Rule}:
        # NumPy would be slow here, as it searches each item for more dimensions.
        return _from_flat(rule, (len(rule),))
    array = np.asarray(rule, object)
    if not array.shape:
        return as_rule(array.item())
    return _from_flat(array.ravel().tolist(), array.shape)


def _from_flat(rules: Sequence[object], shape: tuple[int, ...]) -> BoardRules:
    numbers: list[int] = []
    tables: list[bytes] = []
    try:
        for code in map(code_of, rules):
            if isinstance(code, int):
                numbers.append(code)
            else:
                numbers.append(FIRST_TABLE + len(tables))
                tables.append(code)
    except (TypeError, ValueError) as error:
        place = "".join(f"[{index}]" for index in np.unravel_index(len(numbers), shape))
        raise type(error)(f"at rule{place}: {error}") from None
    return BoardRules(np.array(numbers, np.uint32).reshape(shape), tables)


def spelled(rule: Rule | BoardRules) -> Any:
    """Text, or nested lists of it, that `as_rules` reads back."""
    # Nested lists cannot keep the shape of an empty batch, so that is spelled as one rule.
    if isinstance(rule, Rule) or not rule._numbers.size:
        return str(rule)
    return rule._as_array(str).tolist()
