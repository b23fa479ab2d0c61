"""`census`: counting the objects that patterns leave."""

from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import lru_cache
from typing import Any, Self, cast

from lifestep._analysis.classifier import Classifier
from lifestep._analysis.fate import DEFAULT_LIMIT
from lifestep._analysis.inputs import Chunk, chunks, copy_and_settings, sources_in
from lifestep._analysis.objects import Catalogue
from lifestep._base.arguments import check_generations, thread_count, whole_number
from lifestep._base.progress import Report, reporting
from lifestep._base.types import Progress
from lifestep._kernel.workers import Workers
from lifestep._rules.rule import Rule


class Census(Counter[str]):
    """How many there are of each object. It prints and pickles as a plain `Counter`."""

    def __init__(self, *counts: Any) -> None:
        super().__init__(*counts)
        self.first: dict[str, int] = {}  # the number of the first pattern that left each object
        self.patterns = 0

    def add(self, later: "Census") -> None:
        """Count in the patterns that come next in the input."""
        self.update(later)
        self.patterns += later.patterns
        for code, number in later.first.items():
            self.first.setdefault(code, number)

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


def census_parts(
    sources: Iterable[object], rule: str | Rule | None, max_generations: int, workers: int
) -> Generator[Census, None, None]:
    """A census of each part of the input, in order. Closing this stops the threads."""
    limit = check_generations(max_generations, "max_generations")
    threads = thread_count(whole_number(workers, "workers", least=None))
    catalogue_for = lru_cache(maxsize=16)(Catalogue)

    def count(chunk: Chunk, report: Report) -> Census:
        classifier = Classifier(chunk.settings, limit, report)
        catalogue = catalogue_for(cast(Rule, chunk.settings.rule))
        left = [classifier.objects(pattern, catalogue) for pattern in chunk.patterns]
        part = Census([code for codes in left for code in codes])
        part.patterns = len(left)
        for number in reversed(range(len(left))):  # so that the earliest is written last
            part.first.update(dict.fromkeys(left[number], chunk.first + number))
        return part

    with Workers(threads) as pool:
        yield from pool.map(count, chunks(copy_and_settings(source, rule) for source in sources))
