"""Running one pattern, of any size and on any engine, until it is plain what becomes of it.

Its populations suggest when to look, and only comparing cells proves that it repeats or is ash.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import lcm
from typing import NamedTuple

import numpy as np

from lifestep._analysis import growth
from lifestep._analysis.ash import Ash, find_ash
from lifestep._analysis.cell_lists import live_cells
from lifestep._analysis.orbits import Displacement, Motion, first_return, stepped
from lifestep._analysis.populations import (
    first_agreeing,
    gains,
    is_level,
    likely_period,
    steady_from,
    steady_period,
)
from lifestep._base.boxes import extent
from lifestep._base.errors import LimitError, RangeError
from lifestep._base.progress import Report
from lifestep._base.types import Counts
from lifestep._files import apgcode
from lifestep._hashlife import quadtree_for
from lifestep._kernel.workers import ALONE
from lifestep._storage.series import population_series
from lifestep._storage.settling import divisors
from lifestep._storage.universe import Universe

DEFAULT_LIMIT = 100_000

_SHORT = 64  # the fewest generations between looks at the populations
_PATIENCE = 16  # a slow pattern is given this many generations for each cell of its longer side
_MOST_IN_TURN = 32  # the cells may take this many times as long to repeat as the population does

# To *watch* a pattern is to list its live cells in every generation, which is slow.
_LEAST_WATCH, _LONGEST_WATCH = 12, 4096  # generations
_MOST_WATCHED_CELLS = 1 << 23  # in one generation
_MEAN_WATCHED = 96  # for each generation of the limit, when no period is in sight

# A pattern is given up if it has too many cells beyond four times its first population.
_MOST_GAINED = 1 << 18  # at any time
_MEAN_GAINED = 1 << 12  # on average, over all the generations that are allowed

# Work is counted in generations of one live cell. These are the costs of watching.
_WATCHED_CELL = 64
_WATCHED_GENERATION = 1 << 14


class Fate(NamedTuple):
    """An `Identity`, but with the start counted from the pattern's own generation."""

    kind: str
    start: int = -1
    period: int = 0
    displacement: Displacement = 0, 0
    code: str | None = None

    @property
    def repeats(self) -> bool:
        return self.kind in ("still life", "oscillator", "spaceship")


UNKNOWN = Fate("unknown")


def fate_of_islands(start: int, motions: set[Motion]) -> Fate:
    """The fate of islands that never meet."""
    if not motions:
        return Fate("empty", start, 1, code=apgcode.EMPTY)
    period = lcm(*(own for own, _ in motions))
    displacements = {
        (down * period // own, across * period // own) for own, (down, across) in motions
    }
    if len(displacements) > 1:
        return Fate("ash", start, period)
    (displacement,) = displacements
    if any(displacement):
        return Fate("spaceship", start, period, displacement)
    return Fate("oscillator" if period > 1 else "still life", start, period)


def _horizon(limit: int) -> int:
    """The time by which a fate that starts at the limit has shown itself."""
    return limit + limit // 8 + 4 * _SHORT


class FateFinder:
    """Runs a copy of an open universe until its fate is known. `report` may raise, to stop that.

    Each `_as_` method tries one explanation of the pattern, and returns None to keep running.
    """

    def __init__(self, universe: Universe, limit: int, report: Report) -> None:
        self.first = universe  # it is never stepped
        self._side = max(map(extent, universe.box()))
        self._limit = limit
        self._report = report
        self.present = universe.copy()
        self.ash: Ash | None = None  # the islands, once they are proved
        self._populations = universe.populations()  # of every generation up to the present
        free_cells = 4 * self._populations.item()
        self._most_cells = free_cells + _MOST_GAINED
        self._work_left = (free_cells + _MEAN_GAINED) * max(limit, DEFAULT_LIMIT)
        self._cells_to_watch = _MEAN_WATCHED * max(limit, DEFAULT_LIMIT)
        self._next_growth_check = 4 * _SHORT
        self._next_long_watch = 4 * _SHORT

    @property
    def time(self) -> int:
        return len(self._populations) - 1

    @property
    def _population(self) -> int:
        return int(self._populations[-1])

    def fate(self) -> Fate:
        try:
            fate = self._run()
        except (LimitError, RangeError, OverflowError):  # it outgrew its storage, or 64 bits
            return UNKNOWN
        return fate if fate.start <= self._limit else UNKNOWN

    def _run(self) -> Fate:
        # A pattern that looks settled may run further, as when a glider has yet to pass a block.
        horizon, last_horizon = _horizon(self._limit), _horizon(DEFAULT_LIMIT)
        while self.time < horizon or (self.time < last_horizon and self._is_worth_waiting()):
            end = horizon if self.time < horizon else last_horizon
            self._advance(min(_SHORT + self.time // 8, end - self.time))
            if self._population == 0:
                return fate_of_islands(first_agreeing(self._populations, 0), set())
            if self._work_left < 0 or self._population > self._most_cells:
                return UNKNOWN
            fate = self._as_periodic() or self._as_growth() or self._as_mixed_periods()
            if fate:
                return fate
        if likely_period(self._populations, _SHORT):
            return self._as_ash(self.time // 4) or UNKNOWN
        return UNKNOWN

    def _is_worth_waiting(self) -> bool:
        """Whether the pattern looks as if it settled by the limit, though that is not proved."""
        if self._side > DEFAULT_LIMIT:
            return False  # its parts might not pass each other in time
        since_limit = self._populations[self._limit :]
        if steady_period(since_limit) or is_level(since_limit):
            return True
        # A large machine can be slow to repeat. Unlike a large soup, it does not dwindle.
        earlier, later = np.array_split(since_limit, 2)
        return len(since_limit) < _PATIENCE * self._side and later.max() >= np.median(earlier)

    def _advance(self, generations: int) -> None:
        later = self._next_populations(self.present, generations)
        self._populations = np.concatenate([self._populations, later])

    def _next_populations(self, universe: Universe, generations: int) -> Counts:
        """Advance a universe, and return its population after each generation."""
        later = population_series(universe, generations, ALONE, self._report, every=1)[1:, 0]
        self._work_left -= generations * universe.populations().item()
        return later

    def _as_periodic(self) -> Fate | None:
        """Try each period that the populations suggest, for the whole and then for its islands."""
        lengths = _SHORT, self.time // 2
        periods = {likely_period(self._populations, length) for length in lengths}
        for period in sorted(periods - {0}):
            if not self._will_population_repeat(period):
                continue
            # A ship is often its own mirror image half way, and a glider's population never varies.
            fate = self._as_repeating(4 * period) or self._as_ash(4 * period)
            if fate:
                return fate
        return None

    def _will_population_repeat(self, period: int) -> bool:
        """Rule out most false periods cheaply. This makes some guns five times as fast."""
        state, last_period = self.present.copy(), self._populations[-period:]
        for first in range(0, period, _SHORT):
            expected = last_period[first : first + _SHORT]
            if not np.array_equal(self._next_populations(state, len(expected)), expected):
                return False
        return True

    def _as_mixed_periods(self) -> Fate | None:
        """Many oscillators together may take far longer to repeat than any of them does."""
        is_due = self.time >= self._next_long_watch and self._cells_to_watch > 0
        if not is_due or not is_level(self._populations):
            return None
        self._next_long_watch = 2 * self.time + 4 * _SHORT
        watch = min(self.time // 4, self._cells_to_watch // (2 * self._population))
        self._cells_to_watch -= min(max(watch, _LEAST_WATCH), _LONGEST_WATCH) * self._population
        return self._as_ash(watch)

    def _as_repeating(self, multiple: int) -> Fate | None:
        """Whether the whole pattern repeats, with a period that divides `multiple`."""
        self._work_left -= multiple * self._population
        motion = first_return(self.present, divisors(multiple), self._report)
        if motion is None:
            return None
        period, _ = motion

        def repeats(state: Universe) -> bool:
            return first_return(state, [period], self._report) is not None

        earliest = first_agreeing(gains(self._populations, period), 0)
        return fate_of_islands(self._start(earliest, repeats), {motion})

    def find_ash(self, watch: int) -> Ash | None:
        """The islands, if they prove to be ash. The watch is cut short if little work is left."""
        cost = 2 * (_WATCHED_CELL * self._population + _WATCHED_GENERATION)
        affordable = min(_LONGEST_WATCH, self._work_left // (2 * cost))
        if affordable < _LEAST_WATCH or self._population > _MOST_WATCHED_CELLS:
            return None
        watch = min(max(watch, _LEAST_WATCH), affordable)
        self._work_left -= watch * cost
        return find_ash(self.present, watch, self._report)

    def _as_ash(self, watch: int) -> Fate | None:
        ash = self.ash = self.find_ash(watch)
        if ash is None:
            return None
        self._advance(ash.generation - self.present.generation)

        def is_made_of_them(state: Universe) -> bool:
            return np.array_equal(live_cells(state), ash.cells_at(state.generation))

        # Running the islands backwards gives the populations that it would have had as ash.
        expected = ash.populations_at(np.arange(-self.time, 1, dtype=np.int64))
        start = self._start(first_agreeing(self._populations, expected), is_made_of_them)
        motions = {(orbit.period, orbit.displacement) for orbit, _ in ash.islands}
        return fate_of_islands(start, motions)

    def _as_growth(self) -> Fate | None:
        """Whether guns or puffers explain a steady gain in population."""
        if self.time < self._next_growth_check:
            return None
        populations = self._populations
        steady = steady_period(populations[self.time // 2 :])
        if not steady or gains(populations, steady)[-steady:].min() <= 0:
            return None
        if not quadtree_for(self.present.settings.engine_name):
            # This engine cannot look ahead. It waits a while, in case the growth hits something.
            patience = _LONGEST_WATCH + _PATIENCE * self._side
            return UNKNOWN if self.time > min(patience, self._limit) else None
        far = growth.look_ahead(self.present, populations, steady, self._report)
        if isinstance(far, int):  # the gain is steady only until about then
            self._next_growth_check = max(far, 2 * self.time)
            return UNKNOWN if far > self._limit else None
        self._next_growth_check = 2 * self.time
        if self._population > _MOST_WATCHED_CELLS:
            return UNKNOWN
        # The cells can take longer than the population, as when two guns fire in turn.
        for length in range(steady, min(_MOST_IN_TURN * steady, self.time) + 1, steady):
            if found := growth.find_sources(self.present, far, length, self._report):
                lap, period = found
                self._advance(2 * length)
                start = steady_from(self._populations, steady)
                early = stepped(self.first, start, self._report)
                has_begun = growth.has_begun(early, self.present, lap, self._report)
                return Fate("linear growth", start if has_begun else -1, period)
            self._work_left -= 3 * length * self._population
        return None

    def _start(self, earliest: int, holds: Callable[[Universe], bool]) -> int:
        """The first time from `earliest` on at which `holds` is true. It then stays true."""
        state = stepped(self.first, earliest, self._report)
        if holds(state):
            return earliest

        def holds_after(generations: int) -> bool:
            return holds(stepped(state, generations, self._report))

        return earliest + bisect_left(range(self.time - earliest), True, key=holds_after)
