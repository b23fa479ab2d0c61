"""`census` and `objects`: counting and listing the objects that patterns leave."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.catalogue import placed
from lifestep._analysis.classifier import Classifier, summaries
from lifestep._analysis.fate import DEFAULT_LIMIT
from lifestep._analysis.identity import integers
from lifestep._analysis.inputs import Chunk, sources_in
from lifestep._base.progress import reporting
from lifestep._base.types import Progress
from lifestep._rules.rule import Rule

Table = dict[str, NDArray[Any]]
Part = list[list[str]]  # the codes of the objects that each of some consecutive patterns leaves

_COLUMNS = "pattern", "code", "row", "column", "height", "width", "generation"


class Census(Counter[str]):
    """How many there are of each object. It prints and pickles as a plain `Counter`."""

    def __init__(self, *counts: Any) -> None:
        super().__init__(*counts)
        self.first: dict[str, int] = {}  # the number of the first pattern that left each object
        self.patterns = 0  # how many have been counted

    def add(self, part: Part) -> None:
        """Count in the patterns that come next in the input."""
        self.update(chain(*part))
        for number, codes in enumerate(part, self.patterns):
            if len(self.first) < len(self):  # some code is new
                self.first |= {code: number for code in codes if code not in self.first}
        self.patterns += len(part)

    def commonest_first(self) -> Self:
        """A copy in that order, with ties in the order of their codes."""
        codes = sorted(self, key=lambda code: (-self[code], code))
        ordered = type(self)({code: self[code] for code in codes})
        ordered.first = {code: self.first[code] for code in codes}
        ordered.patterns = self.patterns
        return ordered

    def copy(self) -> Self:
        twin = super().copy()
        twin.first, twin.patterns = dict(self.first), self.patterns
        return twin

    def __repr__(self) -> str:
        return repr(Counter(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Counter, (dict(self),), {"first": self.first}


def census(
    patterns: object,
    *,
    rule: str | Rule | None = None,
    max_generations: int = DEFAULT_LIMIT,
    workers: int = 1,
    progress: Progress = False,
) -> Census:
    """Run patterns on the open plane until they are ash, and count the objects by apgcode.

    A pattern that does not become ash counts once, as ``"linear growth"`` or ``"unknown"``.

    Parameters
    ----------
    patterns
        What `identify` takes, or an iterable of such, which is read as it is needed.
    rule, max_generations, workers, progress
        As for `identify`.

    Returns
    -------
    collections.Counter
        The commonest come first. Its attribute ``first`` gives, for each code, the number of the
        first pattern that left it. Patterns are numbered from 0 as given, a batch in C order.

    Examples
    --------
    >>> census([[0, 1, 1], [1, 1, 0], [0, 1, 0]]).most_common(2)
    [('xs4_33', 8), ('xq4_153', 6)]
    """
    sources, total = sources_in(patterns)
    found = Census()
    with (
        closing(census_parts(sources, rule, max_generations, workers)) as parts,
        reporting(progress, total, " patterns") as report,
    ):
        for part in parts:
            found.add(part)
            report(found.patterns)
    return found.commonest_first()


def objects(
    patterns: object,
    *,
    rule: str | Rule | None = None,
    max_generations: int = DEFAULT_LIMIT,
    workers: int = 1,
    progress: Progress = False,
) -> Table:
    """List each object that `census` counts, and where it is. The arguments are the same.

    Returns
    -------
    dict of arrays
        A row for each object: its ``pattern``'s number, its ``code``, and the box ``row``,
        ``column``, ``height`` and ``width`` in which it lies at ``generation``. That is a
        generation at which the pattern is ash, or its present one if it does not become ash.

    Examples
    --------
    >>> found = objects([[0, 0, 0], [0, 1, 1], [0, 1, 0]])
    >>> [found[name].item() for name in ("code", "row", "column", "height", "width")]
    ['xs4_33', 1, 1, 2, 2]
    """
    sources, total = sources_in(patterns)
    with reporting(progress, total, " patterns") as report:
        tables = [_table([]), *summaries(_listed, sources, rule, max_generations, workers, report)]
    return {name: np.concatenate([table.pop(name) for table in tables]) for name in _COLUMNS}


def census_parts(
    sources: Iterable[object], rule: str | Rule | None, max_generations: int, workers: int
) -> Generator[Part, None, None]:
    """What each part of the input leaves, in order. Closing this stops the threads."""
    return summaries(_codes, sources, rule, max_generations, workers)


def _codes(classifier: Classifier, chunk: Chunk) -> Part:
    remains = map(classifier.remains, chunk.patterns)
    return [[found[-1] for island in islands for found in island] for _, islands, _ in remains]


def _listed(classifier: Classifier, chunk: Chunk) -> Table:
    rows = []
    for number, pattern in enumerate(chunk.patterns):
        time, islands, places = classifier.remains(pattern, wants_places=True)
        generation, down, across = chunk.origins[number]
        rows += [
            (chunk.first + number, code, top, left, height, width, generation + time)
            for top, left, height, width, code in sorted(placed(islands, places, down, across))
        ]
    return _table(rows)


def _table(rows: Sequence[tuple[Any, ...]]) -> Table:
    table = {}
    # Objects save room. But an empty column needs a text dtype, or Polars cannot tell its type.
    text = object if rows else np.str_
    for at, name in enumerate(_COLUMNS):
        values = [row[at] for row in rows]
        table[name] = np.array(values, text) if name == "code" else integers(values)
    return table
