"""Running one pattern until it is plain what becomes of it.

Its populations suggest when to look, and only comparing cells proves that it repeats or is ash.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import lcm
from typing import NamedTuple

import numpy as np

from lifestep._analysis import series
from lifestep._analysis.ash import prove
from lifestep._analysis.catalogue import Catalogue
from lifestep._analysis.components import split
from lifestep._analysis.islands import find_islands
from lifestep._analysis.survey import REACH, Islands
from lifestep._base.boxes import corner, extent
from lifestep._base.errors import LimitError, RangeError
from lifestep._base.progress import Report
from lifestep._hashlife import quadtree_for
from lifestep._kernel.workers import ALONE
from lifestep._storage import algebra
from lifestep._storage.universe import Universe
from lifestep._world.counting import count
from lifestep._world.cycles import divisors
from lifestep._world.indexing import live_coordinates
from lifestep._world.state import same_cells

_MOST_GAINED = 1 << 18  # cells, beyond four times those at the start
_SHORT = 64  # generations
_LEAST_WATCH, _LONGEST_WATCH = 12, 4096
_MOST_WATCHED = 1 << 27  # cells times generations
_PATIENCE = 4096  # generations before growth is believed, beyond those to cross the pattern


class Fate(NamedTuple):
    kind: str
    start: int = -1  # generations from now
    period: int = 0
    displacement: tuple[int, int] = 0, 0
    islands: tuple[Islands, int] | None = None  # that proved it, and how long they were watched


UNKNOWN = Fate("unknown")


def repeating(start: int, period: int, displacement: tuple[int, int]) -> Fate:
    kind = "spaceship" if any(displacement) else "oscillator" if period > 1 else "still life"
    return Fate(kind, start, period, displacement)


class Study:
    """`universe` is an open one, which is left as it is. `report` may raise, to stop the work."""

    def __init__(self, universe: Universe, catalogue: Catalogue, report: Report) -> None:
        self._first, self._catalogue, self._report = universe, catalogue, report
        self.present = universe.copy()
        self._last_population: int | None = None

    def fate(self, limit: int) -> Fate:
        try:
            # What holds from the limit on can only be seen some way past it.
            fate = self._run(limit + limit // 8 + 4 * _SHORT)
        except (LimitError, RangeError):  # it outgrew its storage, or 64 bits
            return UNKNOWN
        return fate if fate.start <= limit else UNKNOWN

    def _run(self, horizon: int) -> Fate:
        populations = self._populations = self.present.populations()
        most = 4 * populations.item() + _MOST_GAINED
        patience = _PATIENCE + 16 * max(map(extent, self.present.box()))
        time = long_look = 0
        while time < horizon and populations[-1] <= most:
            stride = min(_SHORT + time // 8, horizon - time)
            more = count(self.present, stride, ALONE, self._report, every=1)[1:, 0]
            populations = self._populations = np.concatenate([populations, more])
            time += stride
            if not populations[-1]:
                return Fate("empty", series.first_agreeing(populations, 0), 1)
            for lag in sorted({series.lag(populations, n) for n in (_SHORT, time // 2)}):
                if series.is_back(populations, lag) and (fate := self._settled(4 * lag)):
                    return fate
            if time >= patience and (fate := self._growth(time * 3 // 4, horizon)):
                return fate
            if time >= 2 * long_look + 4 * _SHORT and series.is_level(populations):
                if fate := self._ash(time // 4):
                    return fate
                long_look = time
        if fate := self._growth(time // 2, horizon):
            return fate
        is_quiet = series.is_back(populations, series.lag(populations, _SHORT))
        return (is_quiet and self._ash(max(time // 4, 16 * _SHORT))) or UNKNOWN

    def _settled(self, periods: int) -> Fate | None:
        """Given a likely multiple of the period."""
        probe = self.present.copy()
        for period in divisors(periods):
            self._step(probe, self.present.generation + period - probe.generation)
            if displacement := _displacement(self.present, probe):

                def repeats(state: Universe, period: int = period) -> bool:
                    return bool(_displacement(state, self._step(state.copy(), period)))

                earliest = series.first_agreeing(series.gains(self._populations, period), 0)
                return repeating(self._start(earliest, repeats), period, displacement)
        return self._ash(periods)

    def _growth(self, length: int, horizon: int) -> Fate | None:
        """Judged from so many of the latest populations."""
        populations = self._populations
        period = series.steady_period(populations[-length:])
        if not period or series.gains(populations, period)[-period:].min() <= 0:
            return None
        # A sawtooth is steady for a long time. Only a tree can afford to look that far ahead.
        if quadtree_for(self.present.settings.engine_name):
            if self._last_population is None:
                last = self._step(self.present.copy(), horizon + 1 - len(populations))
                self._last_population = last.populations().item()
            if self._last_population != series.foretold(populations, period, horizon):
                return None
        return Fate("linear growth", series.steady_from(populations, period), period)

    def islands(self, watch: int) -> tuple[Islands, int] | None:
        """Those of the present, and for how long they were watched, if that can be afforded."""
        box, population = self.present.box(), self.present.populations().item()
        longest = min(_LONGEST_WATCH, _MOST_WATCHED // population)
        if longest < _LEAST_WATCH or max(map(extent, box)) > REACH:
            return None
        watch = min(max(_LEAST_WATCH, watch + 3), longest) // 4 * 4
        return find_islands(self.present, corner(box), watch), watch

    def _ash(self, watch: int) -> Fate | None:
        if not (found := self.islands(watch)):
            return None
        is_ash, entries = prove(*found, self._catalogue)
        if not is_ash.all():
            return None
        corners = split(found[0].corners + corner(self.present.box()), found[0].numbers)
        places = dict(zip(entries.values(), corners, strict=True))
        times = np.arange(1 - len(self._populations), 1)
        expected = sum(
            len(corners) * entry.orbit.frames.sum((1, 2), np.int64)[times % entry.period]
            for entry, corners in places.items()
        )

        def is_made_of_them(state: Universe) -> bool:
            time = state.generation - self.present.generation
            parts = [at[:, None] + e.orbit.cells_at(time) for e, at in places.items()]
            cells = np.concatenate([part.reshape(-1, 2) for part in parts])
            return np.array_equal(cells[np.lexsort(cells.T[::-1])], live_coordinates(state))

        start = self._start(series.first_agreeing(self._populations, expected), is_made_of_them)
        period = lcm(*(entry.period for entry in places))
        (down, across), *others = {
            tuple(period // entry.period * distance for distance in entry.orbit.displacement)
            for entry in places
        }
        fate = Fate("ash", start, period) if others else repeating(start, period, (down, across))
        return fate._replace(islands=found)

    def _start(self, earliest: int, holds: Callable[[Universe], bool]) -> int:
        """The first time from which something holds, as it does at present."""
        state = self._step(self._first.copy(), earliest)
        if holds(state):
            return earliest
        later = range(self.present.generation - state.generation)
        return earliest + bisect_left(later, True, key=lambda n: holds(self._step(state.copy(), n)))

    def _step(self, universe: Universe, generations: int) -> Universe:
        universe.step(generations, ALONE, self._report)
        return universe


def _displacement(before: Universe, after: Universe) -> tuple[int, int] | None:
    """How far the cells have moved, if they are otherwise the same."""
    old, new = before.box(), after.box()
    if [*map(extent, old), *before.populations()] != [*map(extent, new), *after.populations()]:
        return None
    down, across = new[0].start - old[0].start, new[1].start - old[1].start
    moved = algebra.moved(before, down, across) if down or across else before
    return (down, across) if same_cells(moved, after) else None
