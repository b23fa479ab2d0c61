"""Timing any calls against each other, fairly, on a noisy machine."""

import gc
from collections.abc import Callable, Sequence
from time import perf_counter, process_time
from typing import Any, NamedTuple

import numpy as np

_TIME_SLICE = 0.02  # seconds; on a busy machine, no longer reading would go undisturbed


class Timed(NamedTuple):
    """A call to time. `make` gives a new input for each call of `run`, off the clock.

    The inputs should differ, as a branch predictor learns one that is timed again and again.
    """

    make: Callable[[], Any]
    run: Callable[[Any], object]
    calls: int = 1  # for each reading of the clock, which is too coarse for one quick call

    def seconds(self) -> float:
        """The mean time of a call. A short reading is retaken if another program cut into it."""
        for _ in range(5):
            passed, used = self._reading()
            if passed < 1.1 * used or passed > _TIME_SLICE:
                break
        return passed / self.calls

    def _reading(self) -> tuple[float, float]:
        """The time that passed, and the processor's time that was used."""
        run, inputs = self.run, [self.make() for _ in range(self.calls)]
        if self.calls > 1:  # A quick call would pay for the cache that the last rival emptied.
            run(self.make())
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            used, start = process_time(), perf_counter()
            for each in inputs:
                run(each)
            return perf_counter() - start, process_time() - used
        finally:
            if was_collecting:
                gc.enable()


class Spread(NamedTuple):
    """A median, with the lower and upper quartiles."""

    median: float
    low: float
    high: float


def time_in_turns(rivals: Sequence[Timed], seconds: float = 1) -> list[list[float]]:
    """Each rival's time in every round. They take turns, so that a busy moment slows all alike.

    There are from 3 to 51 rounds, as many as fit in `seconds`. The order is reversed in each.
    """
    times: list[list[float]] = [[] for _ in rivals]
    turns, end = list(zip(rivals, times, strict=True)), perf_counter() + seconds
    while len(times[0]) < (51 if perf_counter() < end else 3):
        for rival, own_times in turns:
            own_times.append(rival.seconds())
        turns.reverse()
    return times


def spread(values: Sequence[float]) -> Spread:
    return Spread(*np.quantile(values, [0.5, 0.25, 0.75]).tolist())


def show_time(seconds: float) -> str:
    seconds = float(f"{seconds:.3g}")  # Rounding may carry it into the next unit.
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:g} {unit}"
