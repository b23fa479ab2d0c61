"""Checking by its cells that a steady gain in population comes from guns or puffers.

The population only suggests a *lap*, a time in which everything repeats. A cell *recurs* under a
shift if it is found again with the same neighbours, shifted once for each lap. Every live cell must
recur under some shift: a lap before, a lap after and far ahead. So nothing is still to collide, and
no part is slower than the lap.

What a gun or puffer has put out recurs under several shifts: it has its own speed, and it is also
replaced by the next of its kind. The cells that recur under just one shift keep pace with each
other. They are a *source* unless they would repeat alone, as stray ships and debris do.
"""

from math import lcm
from typing import NamedTuple

import numpy as np

from lifestep._analysis.cell_lists import BLOCK, live_cells, universe_with
from lifestep._analysis.groups import near_groups
from lifestep._analysis.orbits import first_return, stepped
from lifestep._analysis.populations import predicted
from lifestep._base.boxes import extent
from lifestep._base.progress import Report
from lifestep._base.types import CellList, Counts, Mask
from lifestep._kernel.workers import ALONE
from lifestep._storage.settling import divisors
from lifestep._storage.universe import Universe

_LOOK_AHEAD = 1024  # far ahead is this many times the sum of the pattern's age and size
_LONGEST_STRIDE = 1 << 60  # generations in one step


class Lap(NamedTuple):
    """A time in which all of a pattern repeats, and the shifts that its parts make in that time."""

    length: int
    shifts: CellList


def look_ahead(
    universe: Universe, populations: Counts, period: int, report: Report
) -> Universe | int:
    """The pattern far ahead if its population stays steady, or else the last time seen to be so.

    The last of the populations is the universe's own. Only a quadtree can afford to look so far.
    """
    time = len(populations) - 1
    end = _LOOK_AHEAD * (time + max(map(extent, universe.box())))
    state = universe.copy()
    while time < end:
        stride = 8 << time.bit_length()  # a quadtree is quickest at large powers of two
        later = time + state.advance(min(stride, _LONGEST_STRIDE), ALONE)
        report(0)
        if later > time and state.populations().item() != predicted(populations, period, later):
            return time
        time = later
    return state


def find_sources(
    present: Universe, far: Universe, length: int, report: Report
) -> tuple[Lap, int] | None:
    """The lap of a given length, and the least period of all the sources, if there are both.

    Both are established for all times from two laps after the present.
    """
    before = _in_phase(present, far, length, report)
    now = stepped(before, length, report)
    cells, others = live_cells(now), [before, stepped(now, length, report), far]
    lap = _find_lap(cells, now, others, length, report)
    if lap is None:
        return None
    periods, labels = [], near_groups(cells, cells, report)
    for number, own in enumerate(_owners(cells, now, others, lap)):
        if own.any():
            alone = universe_with(cells[np.isin(labels, labels[own])], now.settings)
            if not first_return(alone, [length], report):
                periods.append(_least_period(cells[own], now, lap, number, report))
    return (lap, lcm(*periods)) if periods else None


def has_begun(early: Universe, present: Universe, lap: Lap, report: Report) -> bool:
    """Whether every cell of an early state recurs, both a lap later and at about the present."""
    later = [stepped(early, lap.length, report), _in_phase(present, early, lap.length, report)]
    return bool(_recurrences(live_cells(early), early, later, lap).any(0).all())


def _in_phase(universe: Universe, other: Universe, length: int, report: Report) -> Universe:
    """A copy, advanced until it is a whole number of laps from the other."""
    return stepped(universe, (other.generation - universe.generation) % length, report)


def _find_lap(
    cells: CellList, now: Universe, others: list[Universe], length: int, report: Report
) -> Lap | None:
    """Gather shifts until every cell recurs under one. The first other state is a lap before."""
    shifts, origins = [np.zeros(2, np.int64)], live_cells(others[0])
    while len(cells := cells[~_recur(cells, shifts[-1], length, now, others)]):
        options = cells[0] - origins
        options = options[(abs(options) <= length).all(1)]  # nothing is faster than light
        options = options[_recur(cells[0], options, length, now, others)]
        if not len(options):
            return None
        shifts.append(options[0])
        report(0)
    return Lap(length, np.array(shifts))


def _least_period(source: CellList, now: Universe, lap: Lap, number: int, report: Report) -> int:
    """The least part of a lap in which a source repeats. `number` says which shift it has."""
    for period in divisors(lap.length):
        step, rest = np.divmod(lap.shifts[number] * period, lap.length)
        if rest.any():
            continue
        then = stepped(now, period, report)
        if _recur(source, step, period, now, [then]).all():
            # It may also have gained cells, as a snake gains a boat from every other glider.
            cells = live_cells(then)
            own = _owners(cells, then, [stepped(then, lap.length, report)], lap)[number]
            if _recur(cells[own], step, period, then, [now]).all():
                return period
    return lap.length


def _owners(cells: CellList, now: Universe, others: list[Universe], lap: Lap) -> Mask:
    """For each shift, which cells recur under it and no other."""
    recurrences = _recurrences(cells, now, others, lap)
    owners: Mask = recurrences & (recurrences.sum(0) == 1)
    return owners


def _recurrences(cells: CellList, now: Universe, others: list[Universe], lap: Lap) -> Mask:
    return np.array([_recur(cells, shift, lap.length, now, others) for shift in lap.shifts])


def _recur(
    cells: CellList, shifts: CellList, length: int, now: Universe, others: list[Universe]
) -> Mask:
    """Whether cells that shift once in `length` have the same neighbours in all the other states.

    The cells and the shifts broadcast, so one cell can be tried under many shifts.
    """
    cells, shifts = np.broadcast_arrays(cells, shifts)
    is_same = np.ones(len(cells), np.bool_)
    for other in others:
        laps = (other.generation - now.generation) // length
        here = cells[is_same, None] + BLOCK
        there = here + laps * shifts[is_same, None]
        is_same[is_same] = (now.get(tuple(here.T)) == other.get(tuple(there.T))).all(0)
    return is_same
