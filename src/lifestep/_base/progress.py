"""Telling the caller how far a run has come."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lifestep._base.types import Progress

Report = Callable[[int], object]


def silent(done: int) -> None:
    """The report for ``progress=False``."""


@contextmanager
def reporting(progress: Progress, total: int | None, unit: str = "gen") -> Iterator[Report]:
    """What to call with the number of generations, or other units, done so far."""
    if callable(progress):
        yield progress
    elif progress is True:
        from tqdm.auto import tqdm  # slow to import

        class Bar(tqdm):  # type: ignore[type-arg]
            # tqdm's defaults would leave a thread running, and fix multiprocessing's start method.
            monitor_interval, _lock = 0, threading.RLock()

        with Bar(total=total, unit=unit, miniters=0) as bar:
            yield lambda done: bar.update(done - bar.n)
    elif progress is False:
        yield silent
    else:
        raise TypeError(f"progress is {progress!r}; it must be True, False or a function")


def never_back(report: Report) -> Report:
    """A report that never decreases, for work that may go over the same generations twice."""
    furthest = 0

    def report_furthest(done: int) -> None:
        nonlocal furthest
        furthest = max(furthest, done)
        report(furthest)

    return report_furthest


def shifted(report: Report, already: int) -> Report:
    """The report for a part of the work that follows `already` generations."""
    return lambda done: report(already + done)
