"""Telling the caller how far a run has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lifestep._base.types import Progress

Report = Callable[[int], object]


def silent(done: int) -> None:
    """The report for ``progress=False``."""


@contextmanager
def reporting(progress: Progress, total: int) -> Iterator[Report]:
    """What to call with the number of generations done so far."""
    if callable(progress):
        yield progress
    elif progress is True:
        from tqdm.auto import tqdm  # slow to import

        with tqdm(total=total, unit="gen") as bar:
            yield lambda done: bar.update(done - bar.n)
    elif progress is False:
        yield silent
    else:
        raise TypeError(f"progress is {progress!r}; it must be True, False or a function")
