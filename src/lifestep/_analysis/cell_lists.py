"""Lists of live cells, which are kept in row order."""

import numpy as np

from lifestep._base.types import CellList
from lifestep._kernel.settings import Settings
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

# The places of a cell's 3 x 3 block, in reading order.
BLOCK: CellList = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)], np.int64)


def live_cells(universe: Universe) -> CellList:
    return np.concatenate([np.empty((0, 2), np.int64), *universe.live_cells()])


def universe_with(cells: CellList, settings: Settings) -> Universe:
    universe = empty_universe((0, 0), settings)
    universe.set(tuple(cells.T), np.ones(len(cells), np.uint8))
    return universe


def shape_of(cells: CellList) -> bytes:
    """A dictionary key that is the same wherever the cells are."""
    from_first: CellList = cells - cells[0]
    return from_first.tobytes()
