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
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.universe import Universe

_MOST_COUNTS = 2**33
_SHORT_STRIDE = 1 << 10  # So few generations need no progress report of their own.
_MOST_IN_A_BYTE = 255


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
            if every <= _SHORT_STRIDE:
                done += universe.record(series[done + 1 :], every, workers)
                report(done * every)
            else:
                universe.step(every, workers, shifted(report, done * every))
                done += 1
                series[done] = universe.populations()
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
    done = 0
    if isinstance(universe, Rectangle) and universe.compiled_sheets:
        _start_pairs(universe, generations, workers, report, lag)
        while done < length:
            done += universe.record_past_changes(series[done:], lag)
            report(done + lag - 1)
        return series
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
    if not (isinstance(universe, Rectangle) and universe.compiled_sheets):
        for changed in _differences(universe, generations, workers, report, lag):
            for piece, cells in changed.scan(box):
                totals[piece] += cells
        return totals
    pairs = _start_pairs(universe, generations, workers, report, lag)
    for some in _parts(pairs, _MOST_IN_A_BYTE):
        tallies = np.zeros((8, universe.layout.size), np.uint8)
        for part in _parts(some, universe.slice_pairs):
            universe.compiled_sheets.tally_changes(tallies, len(part), lag)
            report(part.stop + lag - 1)
        counts = universe.arrange_tallies(tallies)
        for piece in universe.cut(box):
            if some.start:
                totals[piece] += counts[piece]
            else:  # Memory that is new is much quicker to write than to add to.
                totals[piece] = counts[piece]
    return totals


def _start_pairs(
    boards: Rectangle, generations: int, workers: Workers, report: Report, lag: int
) -> range:
    """Take the generations that end no pair of states, and return the numbers of the pairs."""
    lead = min(lag - 1, generations)
    boards.step(lead, workers, report)
    return range(generations - lead)


def _parts(whole: range, length: int) -> Iterator[range]:
    return (whole[first : first + length] for first in range(0, len(whole), length))


def _differences(
    universe: Universe, generations: int, workers: Workers, report: Report, lag: int
) -> Iterator[Universe]:
    """Advance any kind of universe, giving the cells that differ from `lag` generations before."""
    earlier: deque[Universe] = deque()
    for done in range(1, generations + 1):
        earlier.append(universe.copy())
        universe.step(1, workers, silent)
        if len(earlier) == lag:
            # The result is only counted, so tiles suit it however sparse it is.
            before = earlier.popleft()
            changed = universe.combined_as_tiles(before, np.bitwise_xor)
            yield changed or algebra.combined(universe, before, np.bitwise_xor)
        report(done)


@contextmanager
def _within_int64(message: str) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise RangeError(message) from None
