"""Lists of live cells. Each is an int64 array of (row, column) pairs, in row order."""

import numpy as np

from lifestep._base.types import Counts
from lifestep._kernel.settings import Settings
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

# The places of a cell's 3 x 3 block, in reading order.
BLOCK: Counts = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)], np.int64)


def live_cells(universe: Universe) -> Counts:
    return np.concatenate([np.empty((0, 2), np.int64), *universe.live_cells()])


def universe_with(cells: Counts, settings: Settings) -> Universe:
    universe = empty_universe((0, 0), settings)
    universe.set(tuple(cells.T), np.ones(len(cells), np.uint8))
    return universe


def shape_of(cells: Counts) -> bytes:
    """A dictionary key that is the same wherever the cells are."""
    from_first: Counts = cells - cells[0]
    return from_first.tobytes()
