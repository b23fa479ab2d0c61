"""Proving that a pattern is ash.

The pattern is watched for a while, and its *trail* is every cell that lives in that time. Parts of
the trail that are more than two cells apart have no neighbour in common, so each did just what it
would have done alone. Those parts are the islands. They stay apart for ever if each repeats within
the time watched, and no ship is on course to meet something with another velocity.
"""

from collections import defaultdict
from itertools import combinations
from math import gcd, lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestep._analysis.cells import (
    KEY_ROW,
    joined,
    keys_of,
    live_cells,
    search,
    shape_of,
    split,
    universe_with,
)
from lifestep._analysis.orbits import Orbit, first_return, record_orbit
from lifestep._base.progress import Report
from lifestep._base.types import Counts, Mask
from lifestep._kernel.workers import ALONE
from lifestep._storage.universe import Universe

Velocity = tuple[int, int, int]  # rows, columns and generations, in lowest terms
Boxes = NDArray[Any]  # as (..., first or last corner, row or column)

_REACH = 2  # cells that are no further apart have a neighbour in common
_NEAR_KEYS = [1, 2, *(down * KEY_ROW + across for down in (1, 2) for across in range(-2, 3))]
_CELLS_BETWEEN_MERGES = 1 << 18


class Trail:
    """A copy of a pattern, and every cell that has been seen alive in it."""

    def __init__(self, universe: Universe, report: Report) -> None:
        self.state = universe.copy()
        self._report = report
        self._seen = [live_cells(universe)]
        self._unmerged = 0

    def watch(self, generations: int, every: int = 1) -> Counts:
        """Advance the copy, and return its cells."""
        for _ in range(0, generations, every):
            self.state.step(every, ALONE, self._report)
            cells = live_cells(self.state)
            self._seen.append(cells)
            self._unmerged += len(cells)
            if self._unmerged > _CELLS_BETWEEN_MERGES:
                self._merge()
        return cells

    def _merge(self) -> Counts:
        cells = np.concatenate(self._seen)
        _, distinct = np.unique(keys_of(cells), return_index=True)
        self._seen, self._unmerged = [cells[distinct]], 0
        return self._seen[0]

    def islands(self, cells: Counts) -> dict[bytes, list[Counts]]:
        """Cut the cells of a generation that was watched into islands, and group those by shape."""
        trail = self._merge()
        keys, wanted = np.split(keys_of(np.concatenate([trail, cells])), [len(trail)])
        labels = np.arange(len(keys))
        for step in _NEAR_KEYS:
            labels = joined(labels, *search(keys, keys + step))
            self._report(0)
        by_shape = defaultdict(list)
        for island in split(cells, labels[keys.searchsorted(wanted)]):
            by_shape[shape_of(island)].append(island)
        return by_shape


class Copies(NamedTuple):
    """Islands of one shape: their orbit, and how far each is from the orbit's own cells."""

    orbit: Orbit
    places: Counts


class Ash(NamedTuple):
    """A pattern's islands, which are in their first phases at `generation`."""

    islands: list[Copies]
    generation: int

    def cells_at(self, generation: int) -> Counts:
        """The cells at any time, as if the islands had always been flying as they are."""
        time = generation - self.generation
        parts = [places[:, None] + orbit.cells_at(time) for orbit, places in self.islands]
        cells = np.concatenate([part.reshape(-1, 2) for part in parts])
        return cells[np.lexsort((cells[:, 1], cells[:, 0]))]

    def populations_at(self, times: Counts) -> Counts:
        """The populations so many generations after the first phases."""
        total = np.zeros_like(times)
        for orbit, places in self.islands:
            populations = np.array([len(phase) for phase in orbit.phases], np.int64)
            total += len(places) * populations[times % orbit.period]
        return total


def find_ash(universe: Universe, watch: int, report: Report) -> Ash | None:
    """The pattern `watch` generations from now, if it is then ash of no longer periods.

    It is watched both before and after. What comes before joins a ship to the sparks that it has
    dropped, which would otherwise be islands that never repeat.
    """
    trail = Trail(universe, report)
    cells = trail.watch(watch)
    if not len(cells):
        return None
    trail.watch(watch)
    islands = []
    for alike in trail.islands(cells).values():
        alone = universe_with(alike[0] - alike[0][0], universe.settings)
        repeat = first_return(alone, range(1, watch + 1), report)
        orbit = record_orbit(alone, repeat[0], report) if repeat else None
        if orbit is None:
            return None
        islands.append(Copies(orbit, np.array([island[0] for island in alike])))
    return None if _may_meet(islands, watch, report) else Ash(islands, universe.generation + watch)


def _may_meet(islands: list[Copies], watch: int, report: Report) -> bool:
    by_velocity: dict[Velocity, list[Copies]] = defaultdict(list)
    for copies in islands:
        by_velocity[_velocity(copies.orbit)].append(copies)
    groups = []
    for velocity, group in by_velocity.items():
        # Ships that fly together must have been seen apart in every combination of their phases.
        is_moving = any(velocity[:2])
        if is_moving and lcm(*(copies.orbit.period for copies in group)) > watch:
            return True
        groups.append((velocity, np.concatenate([_boxes(copies) for copies in group])))
    groups.sort(key=lambda group: len(group[1]))
    for (velocity, few), (other_velocity, many) in combinations(groups, 2):
        direction = _closing_direction(velocity, other_velocity)
        around_many = np.stack([many[:, 0].min(0), many[:, 1].max(0)])
        for box in few[_reaches(few, around_many, direction)]:
            if _reaches(box, many, direction).any():
                return True
            report(0)
    return False


def _velocity(orbit: Orbit) -> Velocity:
    down, across = orbit.displacement
    common = gcd(down, across, orbit.period)
    return down // common, across // common, orbit.period // common


def _closing_direction(velocity: Velocity, other: Velocity) -> tuple[int, int]:
    """Which way something moves, as seen from something with the other velocity."""
    down = velocity[0] * other[2] - other[0] * velocity[2]
    across = velocity[1] * other[2] - other[1] * velocity[2]
    return down, across


def _boxes(copies: Copies) -> Boxes:
    """For each island, a box that always holds it if it glides along at the island's velocity."""
    orbit, places = copies
    drifts = np.outer(np.arange(orbit.period), orbit.displacement) / orbit.period
    first = np.floor([phase.min(0) for phase in orbit.phases] - drifts).min(0)
    last = np.ceil([phase.max(0) for phase in orbit.phases] - drifts).max(0)
    corners = np.array([first, last], np.int64)
    if places.min() < -(2**31) or places.max() > 2**31:
        return places.astype(object)[:, None] + corners  # products of these would overflow int64
    return places[:, None] + corners


def _reaches(moving: Boxes, still: Boxes, direction: tuple[int, int]) -> Mask:
    """Whether a box that moves in a direction will ever come within reach of another."""
    # These are the least and the most that it can move along each axis to be within reach.
    least = still[..., 0, :] - moving[..., 1, :] - _REACH
    most = still[..., 1, :] - moving[..., 0, :] + _REACH
    # Mirror each axis along which it moves backwards.
    is_forwards = np.array(direction) >= 0
    least, most = np.where(is_forwards, least, -most), np.where(is_forwards, most, -least)
    down, across = map(abs, direction)
    # Along each axis it must arrive before it has gone past along the other.
    is_ahead = (most >= 0).all(-1)
    rows_in_time = least[..., 0] * across <= most[..., 1] * down
    columns_in_time = least[..., 1] * down <= most[..., 0] * across
    return np.asarray(is_ahead & rows_in_time & columns_in_time, np.bool_)
