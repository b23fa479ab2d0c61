"""A rule for each board of a batch."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.arguments import over_batch
from lifestep._base.types import Indices
from lifestep._rules.codes import FIRST_TABLE, LIFE, BatchCode, Code
from lifestep._rules.rule import Rule, as_rule, code_of, from_code

Rules = str | Rule | Sequence[Any] | NDArray[Any]


class BoardRules:
    """It never changes. It equals another, or a `Rule`, that gives every board the same rule."""

    def __init__(self, numbers: NDArray[np.uint32], tables: Sequence[bytes] = ()) -> None:
        """A board's number is its mask, or FIRST_TABLE + n for the nth table."""
        if tables:  # so that equal rules have equal numbers, only tables in use are kept, in order
            numbers, by_table = numbers.copy(), numbers >= FIRST_TABLE
            used = [tables[n] for n in (numbers[by_table] - FIRST_TABLE).tolist()]
            tables = sorted(set(used))
            places = {table: FIRST_TABLE + n for n, table in enumerate(tables)}
            numbers[by_table] = [places[table] for table in used]
        self._numbers, self._tables = numbers, tables

    def _decode(self, number: int) -> Code:
        return number if number < FIRST_TABLE else self._tables[number - FIRST_TABLE]

    @cached_property
    def _code(self) -> BatchCode:
        """As engines take it: that of a single rule, if there is just one."""
        numbers = self._numbers
        if numbers.size and numbers.min() < numbers.max():
            return numbers.tobytes(), b"".join(self._tables)
        return self._decode(int(numbers.flat[0])) if numbers.size else LIFE

    def over(self, batch_shape: tuple[int, ...]) -> "BoardRules":
        if batch_shape == self._numbers.shape:
            return self
        return BoardRules(over_batch(self._numbers, batch_shape, "rule"), self._tables)

    def take(self, boards: Indices | slice) -> "BoardRules":
        return BoardRules(self._numbers.flat[boards], self._tables)

    def with_tables(self, change: Callable[[Rule], Rule]) -> "BoardRules":
        """With each rule that is not B/S changed to another such."""
        if not self._tables:
            return self
        tables: Any = [code_of(change(from_code(table))) for table in self._tables]
        return BoardRules(self._numbers, tables)

    def _as_array(self, convert: Callable[[Rule], object]) -> NDArray[np.object_]:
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
    if isinstance(rule, BoardRules):
        return rule
    if isinstance(rule, str | bytes) or not isinstance(rule, Sequence | np.ndarray):
        return as_rule(rule)  # type: ignore[arg-type]
    if not isinstance(rule, np.ndarray) and {str, Rule}.issuperset(map(type, rule)):
        shape, given = (len(rule),), rule  # NumPy would search each one for more dimensions
    else:
        array = np.asarray(rule, object)
        shape, given = array.shape, array.ravel().tolist()
    if not shape:
        return as_rule(given[0])
    numbers, tables = [], []
    try:
        for code in map(code_of, given):
            if isinstance(code, bytes):
                tables.append(code)
                code = FIRST_TABLE + len(tables) - 1  # noqa: PLW2901
            numbers.append(code)
    except (TypeError, ValueError) as error:
        place = "".join(f"[{index}]" for index in np.unravel_index(len(numbers), shape))
        raise type(error)(f"at rule{place}: {error}") from None
    return BoardRules(np.array(numbers, np.uint32).reshape(shape), tables)


def spelled(rule: Rule | BoardRules) -> Any:
    """Text, or nested lists of it, that `as_rules` reads back."""
    if isinstance(rule, Rule) or not rule._numbers.size:  # lists cannot keep an empty shape
        return str(rule)
    return rule._as_array(str).tolist()
