"""lifestep against its rivals on one piece of work, timed by `lifestep.testing.timing`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

import lifestep
from lifestep.testing.timing import Timed, spread, time_in_turns

DENSITY = 0.37
LEARNABLE_CELLS = 1 << 16  # more than a branch predictor holds
READING_CELLS = 1 << 17  # Small boards share a reading of the clock, up to this many cells in all.
RACE_SECONDS = 0.5


class Entrant(NamedTuple):
    """`make` turns a seed into an input, off the clock. `check` tries the input of seed 0."""

    name: str
    make: Callable[[int], Any]
    run: Callable[[Any], object]
    check: Callable[[Any], bool]
    calls: int = 1  # for each reading of the clock
    idle: Callable[[Any], object] | None = None  # start-up that `run` includes, to be subtracted

    def on_one_input(self) -> Self:
        """For work that depends on the soup, against a rival that has only the first."""
        return self._replace(make=lambda _: self.make(0))

    def timed(self, run: Callable[[Any], object]) -> Timed:
        seeds = count(1)
        return Timed(lambda: self.make(next(seeds)), run, self.calls)


@dataclass(frozen=True)
class Work:
    """Soups to advance."""

    shape: tuple[int, ...]
    generations: int = 1
    rule: str = "B3/S23"
    edges: str = "dead"

    def title(self, *remarks: str) -> str:
        return ", ".join(["x".join(map(str, self.shape)), f"{self.generations} gen", *remarks])

    @cached_property
    def start(self) -> np.ndarray:
        return lifestep.soup(self.shape, DENSITY, rng=0)

    @cached_property
    def end(self) -> np.ndarray:
        """What every entrant must make of `start`, so that all agree with each other."""
        options = {"rule": self.rule, "edges": self.edges, "skip": False}
        return lifestep.step(self.start.copy(), self.generations, **options)

    def board(self, seed: int) -> np.ndarray:
        if self.start.size > LEARNABLE_CELLS:  # Drawing a soup is slow, and empties the cache.
            return np.roll(self.start, 7919 * seed)
        return lifestep.soup(self.shape, DENSITY, rng=seed)

    def enter(
        self,
        name: str,
        run: Callable[[Any], Any],
        prepare: Callable[[np.ndarray], Any] = np.copy,
        finish: Callable[[Any], Any] = np.asarray,
        expected: np.ndarray | None = None,
    ) -> Entrant:
        """The functions are those of an entry. `run` is timed with no wrapper around it."""

        def check(state: Any) -> bool:
            returned = run(state)
            cells = finish(state if returned is None else returned)
            return np.array_equal(cells, self.end if expected is None else expected)

        calls = max(1, READING_CELLS // max(math.prod(self.shape), 1000))
        return Entrant(name, lambda seed: prepare(self.board(seed)), run, check, calls)


class Result(NamedTuple):
    """Our seconds, and the rival's time over ours, with its quartiles if there were rounds."""

    work: str
    seconds: float
    rival: str
    ratio: float
    quartiles: tuple[float, float] | None = None
    target: float | None = None


def race(title: str, ours: Entrant, *rivals: Entrant, target: float | None = None) -> Result:
    """Check everyone, find the fastest rival in a race of their own, and time ours against it."""
    for entrant in ours, *rivals:
        if not entrant.check(entrant.make(0)):
            raise AssertionError(f"{entrant.name} gave a different result for {title}")
    fastest = np.median(_times(rivals, RACE_SECONDS / 3), axis=1).argmin() if rivals[1:] else 0
    rival = rivals[fastest]
    own, theirs = _times([ours, rival], RACE_SECONDS)
    ratio, *quartiles = spread(theirs / own)
    return Result(title, spread(own).median, rival.name, ratio, tuple(quartiles), target)


def _times(entrants: Sequence[Entrant], seconds: float) -> np.ndarray:
    """A row for each entrant and a column for each round, less any start-up."""
    times = np.array(time_in_turns([each.timed(each.run) for each in entrants], seconds))
    for row, entrant in enumerate(entrants):
        if entrant.idle:
            times[row] -= np.median(time_in_turns([entrant.timed(entrant.idle)], seconds / 2))
    return times
