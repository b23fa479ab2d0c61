"""Patterns that come back as they were, perhaps in another place."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lifestep._analysis.cell_lists import live_cells, shape_of
from lifestep._base.boxes import extent
from lifestep._base.progress import Report
from lifestep._base.types import CellList
from lifestep._kernel.workers import ALONE
from lifestep._storage import algebra
from lifestep._storage.universe import Universe

Displacement = tuple[int, int]
Motion = tuple[int, Displacement]  # a period, and how far a pattern moves in it

MOST_CELLS = 1 << 22  # in all the phases of an orbit


class Orbit(NamedTuple):
    """The cells in each generation of one period, after which they have moved by `displacement`."""

    phases: list[CellList]
    displacement: Displacement

    @property
    def period(self) -> int:
        return len(self.phases)

    def cells_at(self, time: int) -> CellList:
        """The cells at any time before or after the first phase."""
        laps, phase = divmod(time, self.period)
        return self.phases[phase] + laps * np.array(self.displacement, np.int64)


def orbit_among(phases: list[CellList]) -> Orbit:
    """The shortest orbit in consecutive generations, of which the last is like the first."""
    shape = shape_of(phases[0])
    period = next(time for time in range(1, len(phases)) if shape_of(phases[time]) == shape)
    down, across = (phases[period][0] - phases[0][0]).tolist()
    return Orbit(phases[:period], (down, across))


def record_orbit(universe: Universe, period: int, report: Report) -> Orbit | None:
    """The orbit of a pattern whose period is known, unless it has too many cells to keep."""
    state = universe.copy()
    phases = []
    total = 0
    for _ in range(period):
        total += state.populations().item()
        if total > MOST_CELLS:
            return None
        phases.append(live_cells(state))
        state.step(1, ALONE, report)
    return orbit_among([*phases, live_cells(state)])


def first_return(universe: Universe, times: Iterable[int], report: Report) -> Motion | None:
    """The first of some ascending times at which a pattern is back, and how far it has moved."""
    state = universe.copy()
    population = universe.populations().item()
    for time in times:
        state.step(universe.generation + time - state.generation, ALONE, report)
        if state.populations().item() == population:
            displacement = _displacement(universe, state)
            if displacement is not None:
                return time, displacement
    return None


def _displacement(before: Universe, after: Universe) -> Displacement | None:
    """How far the cells have moved, if they are otherwise the same."""
    old, new = before.box(), after.box()
    if list(map(extent, old)) != list(map(extent, new)):
        return None
    down, across = new[0].start - old[0].start, new[1].start - old[1].start
    moved = algebra.moved(before, down, across) if down or across else before
    return (down, across) if moved.equals(after) else None


def stepped(universe: Universe, generations: int, report: Report) -> Universe:
    """A copy that has been advanced."""
    state = universe.copy()
    state.step(generations, ALONE, report)
    return state
