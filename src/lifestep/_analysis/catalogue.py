"""What is known of the shapes that one call has met."""

from math import prod
from operator import sub
from typing import cast

import numpy as np

from lifestep._analysis.apgcodes import apgcode, oversized
from lifestep._analysis.orbits import MOST_CELLS, Orbit, find_orbit
from lifestep._analysis.separating import separations
from lifestep._base.types import Counts
from lifestep._kernel.settings import Settings
from lifestep._rules.rule import Rule
from lifestep._rules.tables import symmetries

_MOST_KEPT = 1 << 26  # bytes of orbits


def shape_of(cells: Counts) -> bytes:
    """As in `Islands`, from cells in row order."""
    return np.asarray(cells - cells.min(0), np.int64).tobytes()


def coordinates_of(shape: bytes) -> Counts:
    return np.frombuffer(shape, np.int64).reshape(-1, 2)


class Entry:
    """A shape that repeats."""

    def __init__(self, orbit: Orbit) -> None:
        self.orbit, self.period, self.course = orbit, orbit.period, _course(orbit)
        self.codes: list[str] | None = None  # of its objects


def _course(orbit: Orbit) -> bytes:
    """As floats: the period, the velocity, and the corners of a box that moves with the phases."""
    velocity = [distance / orbit.period for distance in orbit.displacement]
    firsts, lasts = [], []
    for speed, (starts, stops) in zip(velocity, orbit.spans(), strict=True):
        drifts = [orbit.margin + speed * time for time in range(orbit.period)]
        firsts.append(min(map(sub, starts.tolist(), drifts)))
        lasts.append(max(map(sub, stops.tolist(), drifts)) - 1)
    return np.array([orbit.period, *velocity, *firsts, *lasts], np.float64).tobytes()


class Catalogue:
    """Threads may share one: at worst, two of them work out the same entry."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._rule = settings, cast(Rule, settings.rule)
        self._entries: dict[bytes, Entry] = {}
        self._codes: dict[object, list[str]] = {}  # shared by the ways that a shape can be turned
        self._turns, self._size = symmetries(self._rule), 0

    def entry(self, shape: bytes, longest: int) -> Entry | None:
        """None unless the shape is known to repeat, or does so within `longest` generations."""
        if entry := self._entries.get(shape):
            return entry
        cells = coordinates_of(shape)
        if prod(size := (cells.max(0) + 1).tolist()) > MOST_CELLS:
            return None
        board = np.zeros(size, np.uint8)
        board[cells[:, 0], cells[:, 1]] = 1
        if not (orbit := find_orbit(board, self.settings, longest)):
            return None
        self._size += orbit.frames.nbytes
        if self._size > _MOST_KEPT:
            self._entries, self._codes, self._size = {}, {}, 0
        return self._entries.setdefault(shape, Entry(orbit))

    def codes(self, entry: Entry) -> list[str]:
        """The apgcodes of an island's objects. Of equally fine ways to cut it, the least."""
        if entry.codes is None:
            first = entry.orbit.frames[0]
            likeness = min((view.shape, view.tobytes()) for view in (t(first) for t in self._turns))
            entry.codes = self._codes.get(likeness) or self._codes.setdefault(
                likeness, self._work_out_codes(entry.orbit)
            )
        return entry.codes

    def _work_out_codes(self, orbit: Orbit) -> list[str]:
        ways = separations(orbit, self._rule)
        if len(ways[0]) == 1:
            return [apgcode(orbit, self._rule)]
        return min(self._codes_of(way, orbit) for way in ways)

    def _codes_of(self, objects: list[Counts], orbit: Orbit) -> list[str]:
        codes = []
        for cells in objects:
            if entry := self.entry(shape_of(cells), orbit.period):
                codes += self.codes(entry)
            else:
                codes.append(oversized(orbit.period, orbit.displacement, len(cells)))
        return sorted(codes)
