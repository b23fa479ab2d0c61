"""Finding where a world begins to repeat."""

from collections.abc import Iterator
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from lifestep._base.errors import LimitError
from lifestep._base.progress import Report, never_back, silent
from lifestep._base.types import Counts
from lifestep._kernel.workers import Workers
from lifestep._storage.batch_settling import find_cycles
from lifestep._storage.escape import escapes
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.universe import Universe

_SMALL_BOARD_BYTES = 2500  # Up to this size, calls from Python would cost more than the stepping.


class Cycle(NamedTuple):
    """The first generation of a cycle and its least period; (-1, 0) if there was no repeat.

    For a batch, both are arrays with an entry for each board.
    """

    start: Any
    period: Any


def settle(universe: Universe, limit: int, workers: Workers, report: Report) -> Cycle:
    report = never_back(report)
    if not (isinstance(universe, Rectangle) and universe.batch_shape):
        return _LoneSearch(universe, workers).settle(limit, report)
    now, layout = universe.generation, universe.layout
    if not universe.boards:
        starts = periods = np.zeros(0, np.int64)
    elif layout.interleaved or layout.size < _SMALL_BOARD_BYTES * layout.boards:
        starts, periods = find_cycles(universe, limit, workers, report)
        universe.step(_last_generation(starts, periods, limit), workers, silent)
    else:
        starts, periods = _settle_one_by_one(universe, limit, workers, report)
    starts = np.where(periods > 0, now + starts, -1)
    return Cycle(starts.reshape(universe.batch_shape), periods.reshape(universe.batch_shape))


def _last_generation(starts: Counts, periods: Counts, limit: int) -> int:
    """Where a batch is left, counting from now."""
    return int(starts.max()) if periods.all() else limit


def _settle_one_by_one(
    batch: Rectangle, limit: int, workers: Workers, report: Report
) -> tuple[Counts, Counts]:
    """Settle each board alone. Return the starts, counting from now, and the periods."""
    starts, periods = np.zeros((2, batch.boards), np.int64)
    settled = Rectangle(batch.shape, batch.settings)
    for number in range(batch.boards):
        numbers = np.array([number], np.intp)
        board = batch.take(numbers)
        board.generation = 0
        starts[number], periods[number] = _LoneSearch(board, workers).settle(limit, report)
        rows, columns = box = board.box()
        for piece, cells in board.scan(box):
            settled.write(numbers, (rows[piece.rows], columns), cells)
    # Each board that repeats is at its own start, and has only to be put in the right phase.
    last = _last_generation(starts, periods, limit)
    phases = (last - np.maximum(starts, 0)) % np.maximum(periods, 1)
    settled.advance_each(phases, workers)
    settled.generation = batch.generation + last
    batch.become(settled)
    return starts, periods


def divisors(number: int) -> list[int]:
    small = [n for n in range(1, isqrt(number) + 1) if number % n == 0]
    return sorted({*small, *(number // n for n in small)})


def _stride(generations: int) -> int:
    """A power of two near the square root."""
    return 1 << (generations.bit_length() // 2)


def _samples(limit: int) -> Iterator[int]:
    """Times at which to look, as generations from now.

    Runs of consecutive times alternate with strides no longer than the run. Every period is then
    the distance between a time in a run and one of the strides, though few times are looked at.
    """
    time = 0
    while time < limit:
        stride = _stride(time)
        yield from range(time, min(time + stride, limit))
        end = min(2 * (time + stride), limit)
        yield from range(time + stride, end, stride)
        time = end
    yield limit


class _LoneSearch:
    """For a lone board. Fingerprints suggest a cycle, and comparing whole states proves it."""

    def __init__(self, universe: Universe, workers: Workers) -> None:
        self._universe, self._workers = universe, workers
        self._saved = universe.copy()  # This is never later than the start of the cycle.

    def _go_to(self, generation: int) -> None:
        if generation < self._universe.generation:
            # The present cells are freed before the saved ones are copied.
            self._universe.become(self._saved)
            self._saved = self._saved.copy()
        # This is the plain loop, as a search for cycles within this one would only take memory.
        ahead = generation - self._universe.generation
        Universe.step(self._universe, ahead, self._workers, silent)

    def settle(self, limit: int, report: Report) -> Cycle:
        now = self._universe.generation
        if escapes(self._universe, limit, self._workers, report):
            return Cycle(-1, 0)
        self._go_to(now)
        inside, period = self._find_period(limit, report)
        latest = now + limit - period  # A later start would not have repeated within the limit.
        if period and latest >= now:
            start = self._find_start(min(inside, latest + 1), period)
            if start <= latest:
                self._go_to(start)
                return Cycle(start, period)
        self._go_to(now + limit)
        return Cycle(-1, 0)

    def _find_period(self, limit: int, report: Report) -> tuple[int, int]:
        """A generation in the cycle, and the period, which is 0 if none fits in the limit."""
        universe, now = self._universe, self._universe.generation
        seen: dict[int, int] = {}
        for time in _samples(limit):
            self._go_to(now + time)
            report(time)
            earlier = seen.setdefault(universe.fingerprint(), time)
            period = self._least_period(time - earlier)
            if period:
                return now + time, period
        return now + limit, self._least_period(self._repeat_beyond(limit, seen))

    def _repeat_beyond(self, limit: int, seen: dict[int, int]) -> int:
        """The distance between equal fingerprints in a last run of times, past the limit, or 0.

        Nothing else would show a cycle that closes just at the limit.
        """
        universe, at_limit = self._universe, self._universe.copy()
        try:
            for time in range(limit + 1, limit + _stride(limit) + 1):
                universe.step(1, self._workers, silent)
                earlier = seen.setdefault(universe.fingerprint(), time)
                if earlier < time:
                    return time - earlier
        except LimitError:
            pass  # It outgrew its storage, as no cycle would.
        finally:
            universe.become(at_limit)
        return 0

    def _least_period(self, multiple: int) -> int:
        """The first divisor of `multiple` after which the present state is back, or 0."""
        if not multiple:
            return 0
        present = self._universe.copy()
        for period in divisors(multiple):
            if self._returns(present, period):
                return period
        return 0

    def _returns(self, state: Universe, period: int) -> bool:
        self._go_to(state.generation + period)
        return self._universe.equals(state)

    def _find_start(self, last: int, period: int) -> int:
        """The first generation that comes back a period later, by bisection, or `last`."""
        first = self._saved.generation
        while first < last:
            middle = (first + last) // 2
            self._go_to(middle)
            state = self._universe.copy()
            if self._returns(state, period):
                last = middle
            else:
                first, self._saved = middle + 1, state
            del state  # No more than two copies are held at once.
        return first
