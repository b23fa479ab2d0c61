"""The islands of one pattern."""

import numpy as np

from lifestep._analysis.catalogue import shape_of
from lifestep._analysis.components import components, split
from lifestep._analysis.survey import Islands, Patterns, surveyor_for
from lifestep._base.progress import silent
from lifestep._base.types import Counts
from lifestep._kernel.workers import ALONE
from lifestep._storage.universe import Universe
from lifestep._world.indexing import live_coordinates

_NEAR = [(down, across) for down in range(3) for across in range(-2, 3) if (down, across) > (0, 0)]


def find_islands(universe: Universe, origin: Counts, watch: int) -> Islands:
    """With their corners counted from `origin`. `watch` is as for a `Surveyor`."""
    settings, cells = universe.settings, live_coordinates(universe) - origin
    if survey := surveyor_for(settings.engine_name):
        patterns = Patterns(cells, np.array([len(cells)], np.int64))
        return survey(patterns, settings.code, watch, 0, 0).islands
    return _watch_and_cut(universe.copy(), origin, cells, watch)


def _watch_and_cut(universe: Universe, origin: Counts, cells: Counts, watch: int) -> Islands:
    """The fallback. Complex numbers sort by row and then column, and hold both exactly."""
    trail = places = cells @ (1, 1j)
    for _ in range(watch):
        universe.step(1, ALONE, silent)
        trail = np.union1d(trail, (live_coordinates(universe) - origin) @ (1, 1j))
    wanted = trail[:, None] + np.array(_NEAR) @ (1, 1j)
    found = trail.searchsorted(wanted).clip(max=len(trail) - 1)
    is_there = trail[found] == wanted
    labels = components(len(trail), is_there.nonzero()[0], found[is_there])
    islands = split(cells, labels[trail.searchsorted(places)])
    corners = np.array([island.min(0) for island in islands])
    shapes: dict[bytes, int] = {}
    numbers = np.array([shapes.setdefault(shape_of(island), len(shapes)) for island in islands])
    return Islands(list(shapes), numbers, np.zeros_like(numbers), corners)
