"""`census`: taking patterns as they come, and sharing them among threads."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from lifestep._analysis.catalogue import Catalogue
from lifestep._analysis.identity import DEFAULT_LIMIT
from lifestep._analysis.inputs import Lot, lots, split_up
from lifestep._analysis.leavings import study_one, survey_all
from lifestep._analysis.survey import Patterns
from lifestep._analysis.tally import Tally
from lifestep._base.arguments import check_generations, thread_count, whole_number
from lifestep._base.progress import reporting
from lifestep._base.types import Counts, Progress
from lifestep._kernel.settings import Settings
from lifestep._rules.rule import Rule
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

Task = Callable[[], tuple[Tally, list["Task"]]]


def census(
    patterns: object,
    *,
    rule: str | Rule | None = None,
    max_generations: int = DEFAULT_LIMIT,
    workers: int = 1,
    progress: Progress = False,
) -> Counter[str]:
    """Run patterns on the open plane until they are ash, and count the objects by apgcode.

    A pattern that does not become ash counts once, as ``"linear growth"`` or ``"unknown"``.

    Parameters
    ----------
    patterns
        A world, a board or a batch, or an iterable of them, which is read as it is needed.
    rule, max_generations
        As for `identify`.
    workers, progress
        As for `step`. Progress is counted in patterns.

    Examples
    --------
    >>> census([[0, 1, 1], [1, 1, 0], [0, 1, 0]]).most_common(2)
    [('xs4_33', 8), ('xq4_153', 6)]
    """
    sources, total = split_up(patterns)
    tally = Tally()
    with (
        closing(investigate(sources, rule, max_generations, workers)) as parts,
        reporting(progress, total, " patterns") as report,
    ):
        for part in parts:
            tally.add(part)
            report(tally.patterns)
    return Counter(dict(tally.commonest_first()))


def investigate(
    sources: Iterable[object], rule: str | Rule | None, max_generations: int, workers: int
) -> Generator[Tally, None, None]:
    """A tally of each part of the input, in no fixed order. Closing this stops the threads."""
    census = _Census(check_generations(max_generations, "max_generations"))
    threads = thread_count(whole_number(workers, "workers", least=None))
    tasks = (partial(census.take, lot) for lot in lots(sources, rule))
    return census.alone(tasks) if threads == 1 else census.shared(tasks, threads)


class _Census:
    def __init__(self, limit: int) -> None:
        self._limit, self._is_over = limit, False
        self._catalogue = lru_cache(maxsize=16)(Catalogue)

    def _check(self, done: int) -> None:
        if self._is_over:
            raise CancelledError

    def take(self, lot: Lot) -> tuple[Tally, list[Task]]:
        """What a survey finds, and a task for each pattern that it leaves in doubt."""
        first, settings, patterns = lot
        if not isinstance(patterns, Patterns):
            return self._study(first, patterns)
        catalogue = self._catalogue(settings)
        tally, is_done = survey_all(patterns, first, catalogue, self._limit, self._check)
        starts = [0, *patterns.populations.cumsum().tolist()]
        return tally, [
            partial(
                self._study_cells, first + at, settings, patterns.cells[starts[at] : starts[at + 1]]
            )
            for at in np.flatnonzero(~is_done).tolist()
        ]

    def _study_cells(
        self, place: int, settings: Settings, cells: Counts
    ) -> tuple[Tally, list[Task]]:
        universe = empty_universe((0, 0), settings)
        universe.set(tuple(cells.T), np.ones(len(cells), np.uint8))
        return self._study(place, universe)

    def _study(self, place: int, universe: Universe) -> tuple[Tally, list[Task]]:
        catalogue = self._catalogue(universe.settings)
        return study_one(universe, place, catalogue, self._limit, self._check), []

    def alone(self, tasks: Iterable[Task]) -> Generator[Tally, None, None]:
        for task in tasks:
            tally, more = task()
            yield tally
            yield from self.alone(more)

    def shared(self, tasks: Iterator[Task], threads: int) -> Generator[Tally, None, None]:
        running: set[Future[tuple[Tally, list[Task]]]] = set()
        with ThreadPoolExecutor(threads) as pool:
            try:
                while running := running | set(
                    map(pool.submit, islice(tasks, max(0, 2 * threads - len(running))))
                ):
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    for tally, more in map(Future.result, done):
                        running.update(map(pool.submit, more))
                        yield tally
            finally:
                self._is_over = True
                pool.shutdown(cancel_futures=True)
