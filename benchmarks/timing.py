"""Timing rivals fairly on a noisy machine."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from statistics import median
from typing import Any

import numpy as np

import lifestep

DENSITY = 0.37
LEARNABLE_CELLS = 1 << 16  # more than a branch predictor holds


class DisagreementError(AssertionError):
    """An entrant's result is wrong, so its time would mean nothing."""


@dataclass(frozen=True)
class Work:
    """A soup to advance."""

    shape: tuple[int, ...]
    generations: int = 1
    rule: str = "B3/S23"
    edges: str = "dead"

    @property
    def cells(self) -> int:
        return int(np.prod(self.shape))

    @property
    def updates(self) -> int:
        return self.cells * self.generations

    @cached_property
    def start(self) -> np.ndarray:
        return lifestep.soup(self.shape, DENSITY, rng=self.cells)

    def varied(self, prepare: Callable[[np.ndarray], Any]) -> Callable[[], Any]:
        """A different board at each call, in the same sequence for every entrant.

        A branch predictor learns a small board that is timed again and again.
        """
        seeds = count(1)

        def board() -> np.ndarray:
            if self.cells > LEARNABLE_CELLS:  # drawing a soup is slow, and empties the cache
                return np.roll(self.start, 7919 * next(seeds))
            return lifestep.soup(self.shape, DENSITY, rng=next(seeds))

        return lambda: prepare(board())

    @cached_property
    def end(self) -> np.ndarray:
        """What every entrant must produce, so that all agree with each other."""
        return lifestep.step(
            self.start.copy(), self.generations, rule=self.rule, edges=self.edges, skip=False
        )


@dataclass(frozen=True)
class Entrant:
    """`run` is tried on what `prepare` makes, and `verify` judges the result.

    It is then timed on what `vary` makes off the clock, or, without that, on more of the same.
    """

    name: str
    prepare: Callable[[], Any]
    run: Callable[[Any], Any]
    verify: Callable[[Any], bool]
    calls: int = 1  # per reading of the clock, each on its own fresh input
    scale: float = 1  # for a slow entrant that is given only part of the work
    idle: Callable[[Any], Any] | None = None  # start-up that `run` includes, to be subtracted
    rehearse: Callable[[Any], Any] | None = None  # for the check, if `run` keeps no result
    vary: Callable[[], Any] | None = None

    def check(self) -> None:
        if not self.verify((self.rehearse or self.run)(self.prepare())):
            raise DisagreementError(f"{self.name} gave a different board")

    def seconds(self) -> float:
        overhead = self._clock(self.idle) if self.idle else 0
        return (self._clock(self.run) - overhead) * self.scale

    def _clock(self, run: Callable[[Any], Any]) -> float:
        inputs = [(self.vary or self.prepare)() for _ in range(self.calls)]
        if self.calls > 1:
            # Without a warm-up, a quick call would pay for the cache that the last entrant emptied.
            run((self.vary or self.prepare)())
        gc.disable()
        try:
            start = time.perf_counter()
            for state in inputs:
                run(state)
            return (time.perf_counter() - start) / self.calls
        finally:
            gc.enable()

    def peak_bytes(self) -> int:
        state = self.prepare()
        return peak_bytes(lambda: self.run(state))


def peak_bytes(work: Callable[[], object]) -> int:
    """The most that Python, NumPy, Numba and lifestep allocate at once."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def race(entrants: list[Entrant]) -> list[list[float]]:
    """Check everyone, then time them in turns, so that a busy moment slows all alike."""
    for entrant in entrants:
        entrant.check()
    rounds, start, spent = [], time.perf_counter(), 0.0
    while len(rounds) < (25 if spent < 1 else 3 if spent < 20 else 1):
        rounds.append([entrant.seconds() for entrant in entrants])
        spent = time.perf_counter() - start
    return [list(times) for times in zip(*rounds, strict=True)]


def spread(values: list[float]) -> tuple[float, float, float]:
    """The median, then the lower and upper quartiles."""
    low, high = np.quantile(values, [0.25, 0.75]).tolist()
    return median(values), low, high


def show_time(seconds: float) -> str:
    unit, size = next(
        (unit, size) for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
        if seconds >= size or unit == "µs"
    )  # fmt: skip
    return f"{seconds / size:.3g} {unit}"
