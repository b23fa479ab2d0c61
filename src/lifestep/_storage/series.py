"""What is counted while a universe advances: its populations, and the cells that change."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from lifestep._base.errors import RangeError
from lifestep._base.progress import Report, shifted, silent
from lifestep._base.types import Counts
from lifestep._kernel.workers import Workers
from lifestep._storage import algebra
from lifestep._storage.universe import Universe

_MOST_COUNTS = 2**33
_SHORT_STRIDE = 1 << 10  # A longer one is stepped, which may skip a cycle and reports progress.


def population_series(
    universe: Universe, generations: int, workers: Workers, report: Report, every: int
) -> Counts:
    """The populations now and at every `every`th generation, as (time, board)."""
    strides = generations // every
    if strides * universe.board_count > _MOST_COUNTS:
        raise ValueError(f"a series of {strides + 1:,} populations is too long; raise every")
    series = np.zeros((strides + 1, universe.board_count), np.int64)
    done = 0
    with _within_int64("a population is too large for int64; read world.population"):
        series[0] = universe.populations()
        while done < strides:
            rows = started = 0
            if every <= _SHORT_STRIDE:
                rows, started = divmod(universe.record(series[done + 1 :], every, workers), every)
            done += rows
            if started or every > _SHORT_STRIDE:
                universe.step(every - started, workers, shifted(report, done * every + started))
                done += 1
                series[done] = universe.populations()
            report(done * every)
    universe.step(generations % every, workers, shifted(report, strides * every))
    return series


def changes_per_generation(
    universe: Universe, generations: int, workers: Workers, report: Report, lag: int
) -> Counts:
    """How many cells differ between each state and the one `lag` later, as (time, board)."""
    length = max(0, generations + 1 - lag)
    if length * universe.board_count > _MOST_COUNTS:
        raise ValueError(f"a series of {length:,} counts is too long; take it in parts")
    series = np.zeros((length, universe.board_count), np.int64)
    generations, report = _prepare_pairs(universe, generations, workers, report, lag)
    done = 0
    while done < length and (taken := universe.record_changes(series[done:], lag)):
        done += taken
        report(done)
    rest = _differences(universe, generations - done, workers, shifted(report, done), lag)
    with _within_int64("too many cells changed for int64"):
        for time, changed in enumerate(rest, done):
            series[time] = changed.populations()
    return series


def changes_per_cell(
    universe: Universe, generations: int, workers: Workers, report: Report, lag: int
) -> Counts:
    """How often each cell of a bounded universe differs from its state `lag` generations later."""
    rows, columns = box = universe.box()
    totals = np.zeros((universe.board_count, len(rows), len(columns)), np.int64)
    generations, report = _prepare_pairs(universe, generations, workers, report, lag)
    generations -= universe.tally_changes(totals, generations, lag, report)
    for changed in _differences(universe, generations, workers, report, lag):
        for piece, cells in changed.scan(box):
            totals[piece] += cells
    return totals


def _prepare_pairs(
    universe: Universe, generations: int, workers: Workers, report: Report, lag: int
) -> tuple[int, Report]:
    """Give a universe that `looks_back` a past to look at. Return what is left of the run."""
    lead = min(lag - 1, generations) if universe.looks_back else 0
    universe.step(lead, workers, report)
    return generations - lead, shifted(report, lead)


def _differences(
    universe: Universe, generations: int, workers: Workers, report: Report, lag: int
) -> Iterator[Universe]:
    """Advance any kind of universe, giving the cells that differ from `lag` generations before."""
    earlier: deque[Universe] = deque()
    for done in range(1, generations + 1):
        earlier.append(universe.copy())
        universe.step(1, workers, silent)
        if len(earlier) == lag:
            yield algebra.combined(universe, earlier.popleft(), np.bitwise_xor)
        report(done)


@contextmanager
def _within_int64(message: str) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise RangeError(message) from None
