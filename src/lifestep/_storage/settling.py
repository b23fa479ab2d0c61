"""Finding where a lone board, bounded or open, begins to repeat."""

from collections.abc import Iterator
from math import isqrt
from typing import Any, NamedTuple

from lifestep._base.errors import LimitError
from lifestep._base.progress import Report, never_back, silent
from lifestep._kernel.workers import Workers
from lifestep._storage.escape import escapes
from lifestep._storage.universe import Universe


class Cycle(NamedTuple):
    """The first generation of a cycle and its least period; (-1, 0) if there was no repeat.

    For a batch, both are arrays with an entry for each board.
    """

    start: Any
    period: Any


def settle_board(board: Universe, limit: int, workers: Workers, report: Report) -> Cycle:
    """Leave a lone board at the start of its cycle, or at the limit."""
    return _CycleFinder(board, workers).settle(limit, never_back(report))


def divisors(number: int) -> list[int]:
    small = [n for n in range(1, isqrt(number) + 1) if number % n == 0]
    return sorted({*small, *(number // n for n in small)})


def brent_waits(first: int, limit: int) -> Iterator[tuple[int, int]]:
    """When Brent's method takes each snapshot, and how long it waits for it to come back.

    The waits double, so in the end a snapshot lies in the cycle and is given a whole period.
    """
    done = 0
    while done < limit:
        wait = min(max(done, first), limit - done)
        yield done, wait
        done += wait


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


class _CycleFinder:
    """Fingerprints suggest a cycle, and comparing whole states proves it."""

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
