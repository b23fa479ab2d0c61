"""Proving that a pattern is ash.

Parts of the envelope that are more than two cells apart have no neighbour in common, so each did
just what it would have done alone. Those parts are the islands. They stay apart for ever, if each
repeats within the time watched and no ship is on course to meet something with another velocity.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.cell_lists import live_cells, shape_of, universe_with
from lifestep._analysis.groups import REACH, keys_of, near_groups, split
from lifestep._analysis.orbits import Orbit, first_return, record_orbit
from lifestep._base.progress import Report
from lifestep._base.types import CellList, Counts, Mask
from lifestep._kernel.workers import ALONE
from lifestep._storage.universe import Universe

Velocity = tuple[Fraction, Fraction]  # rows and columns in a generation
Boxes = NDArray[Any]  # as (..., first or last corner, row or column)

_CELLS_BETWEEN_MERGES = 1 << 18  # the envelope drops its duplicates after gaining this many


class Copies(NamedTuple):
    """Islands of one shape: their orbit, and how far each is from the orbit's own cells."""

    orbit: Orbit
    places: CellList


class Ash(NamedTuple):
    """A pattern's islands, which are in their first phases at `generation`."""

    islands: list[Copies]
    generation: int

    def cells_at(self, generation: int) -> CellList:
        """The cells at any time, as if the islands had always been flying as they are."""
        time = generation - self.generation
        parts = [places[:, None] + orbit.cells_at(time) for orbit, places in self.islands]
        cells = np.concatenate([part.reshape(-1, 2) for part in parts])
        return cells[np.lexsort((cells[:, 1], cells[:, 0]))]

    def populations_at(self, times: Counts) -> Counts:
        """The population at each of some times, which count from the first phases."""
        total = np.zeros_like(times)
        for orbit, places in self.islands:
            populations = np.array([len(phase) for phase in orbit.phases], np.int64)
            total += len(places) * populations[times % orbit.period]
        return total


def find_ash(universe: Universe, watch: int, report: Report) -> Ash | None:
    """The pattern `watch` generations from now, if it is then ash with no longer period."""
    by_shape = defaultdict(list)
    for island in _islands(universe, watch, report):
        by_shape[shape_of(island)].append(island)
    islands = []
    for alike in by_shape.values():
        alone = universe_with(alike[0] - alike[0][0], universe.settings)
        motion = first_return(alone, range(1, watch + 1), report)
        orbit = record_orbit(alone, motion[0], report) if motion else None
        if orbit is None:
            return None
        islands.append(Copies(orbit, np.array([island[0] for island in alike])))
    if not islands or _may_meet(islands, watch, report):
        return None
    return Ash(islands, universe.generation + watch)


def _islands(universe: Universe, watch: int, report: Report) -> list[CellList]:
    """The islands `watch` generations from now, by the envelope of twice that time.

    The first half joins a ship to the sparks that it has dropped, which would otherwise be islands
    that never repeat.
    """
    state, seen = universe.copy(), [live_cells(universe)]
    unmerged = 0
    for time in range(1, 2 * watch + 1):
        state.step(1, ALONE, report)
        seen.append(live_cells(state))
        unmerged += len(seen[-1])
        if time == watch and not len(cells := seen[-1]):
            return []
        if unmerged > _CELLS_BETWEEN_MERGES or time == 2 * watch:
            envelope = np.concatenate(seen)
            _, distinct = np.unique(keys_of(envelope), return_index=True)
            seen, unmerged = [envelope.take(distinct, axis=0)], 0
    return split(cells, near_groups(seen[0], cells, report))


def _may_meet(islands: list[Copies], watch: int, report: Report) -> bool:
    """Whether any two islands might come within reach, judging by their boxes and velocities."""
    by_velocity: dict[Velocity, list[Copies]] = defaultdict(list)
    for copies in islands:
        down, across = copies.orbit.displacement
        period = copies.orbit.period
        by_velocity[Fraction(down, period), Fraction(across, period)].append(copies)
    groups = []
    for velocity, group in by_velocity.items():
        # Ships that fly together must have been seen apart in every combination of their phases.
        if any(velocity) and lcm(*(copies.orbit.period for copies in group)) > watch:
            return True
        groups.append((velocity, np.concatenate([_boxes(copies) for copies in group])))
    groups.sort(key=lambda group: len(group[1]))
    for (velocity, few), (other_velocity, many) in combinations(groups, 2):
        relative = velocity[0] - other_velocity[0], velocity[1] - other_velocity[1]
        # One box around the larger group rules out most of the smaller group at once.
        around_many = np.stack([many[:, 0].min(0), many[:, 1].max(0)])
        for box in few[_reaches(few, around_many, relative)]:
            if _reaches(box, many, relative).any():
                return True
            report(0)
    return False


def _boxes(copies: Copies) -> Boxes:
    """For each island, a box that always holds it if it glides along at the island's velocity."""
    orbit, places = copies
    drifts = np.outer(np.arange(orbit.period), orbit.displacement) / orbit.period
    first = np.floor([phase.min(0) for phase in orbit.phases] - drifts).min(0)
    last = np.ceil([phase.max(0) for phase in orbit.phases] - drifts).max(0)
    corners = np.array([first, last], np.int64)
    if places.min() < -(2**31) or places.max() > 2**31:
        places = places.astype(object)  # products of these would overflow int64
    boxes: Boxes = places[:, None] + corners
    return boxes


def _reaches(moving: Boxes, still: Boxes, velocity: Velocity) -> Mask:
    """Whether a box that has a velocity will ever come within reach of one that stays still."""
    # Only the direction matters, so it is taken in whole numbers.
    scale = lcm(*(speed.denominator for speed in velocity))
    direction = [int(speed * scale) for speed in velocity]
    # These are the least and the most that it can move along each axis to be within reach.
    least = still[..., 0, :] - moving[..., 1, :] - REACH
    most = still[..., 1, :] - moving[..., 0, :] + REACH
    # Mirror each axis along which it moves backwards.
    is_forwards = np.array(direction) >= 0
    least, most = np.where(is_forwards, least, -most), np.where(is_forwards, most, -least)
    down, across = map(abs, direction)
    # Along each axis it must arrive before it has gone past along the other.
    is_ahead = (most >= 0).all(-1)
    rows_in_time = least[..., 0] * across <= most[..., 1] * down
    columns_in_time = least[..., 1] * down <= most[..., 0] * across
    return np.asarray(is_ahead & rows_in_time & columns_in_time, np.bool_)
