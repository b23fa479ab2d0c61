"""Lists of live cells. Each is an int64 array of (row, column) pairs, in row order."""

from itertools import pairwise

import numpy as np

from lifestep._base.types import Counts, Indices
from lifestep._kernel.settings import Settings
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

# The places of a cell's 3 x 3 block, in reading order.
BLOCK: Counts = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)], np.int64)

KEY_ROW = 1 << 32  # a step down adds this to a key, and a step to the right adds 1
_MOST_KEYED = 1 << 30
_WIDE_GAP = 3  # cells that are this far apart have no neighbour in common


def live_cells(universe: Universe) -> Counts:
    return np.concatenate([np.empty((0, 2), np.int64), *universe.live_cells()])


def universe_with(cells: Counts, settings: Settings) -> Universe:
    universe = empty_universe((0, 0), settings)
    universe.set(tuple(cells.T), np.ones(len(cells), np.uint8))
    return universe


def shape_of(cells: Counts) -> bytes:
    """A dictionary key that is the same wherever the cells are."""
    return (cells - cells[0]).tobytes()


def keys_of(cells: Counts) -> Counts:
    """An integer for each cell that sorts in row order, for finding its neighbours by search.

    If the cells are too far apart for that, the wide gaps between them are closed up first. So
    keys can be compared only with others from the same call.
    """
    if cells.min() < -_MOST_KEYED or cells.max() > _MOST_KEYED:
        cells = np.stack([_closed_up(cells[:, 0]), _closed_up(cells[:, 1])], axis=1)
    return cells[:, 0] * KEY_ROW + cells[:, 1]


def _closed_up(places: Counts) -> Counts:
    used, order = np.unique(places, return_inverse=True)
    gaps = np.diff(used, prepend=used[0]).view(np.uint64)  # a gap can be too wide for int64
    return np.minimum(gaps, _WIDE_GAP).cumsum().astype(np.int64)[order]


def search(keys: Counts, wanted: Counts) -> tuple[Indices, Indices]:
    """Which of the wanted keys are among the sorted ones, and where they are there."""
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    (found,) = (keys[places] == wanted).nonzero()
    return found, places[found]


def joined(labels: Indices, ends: Indices, other_ends: Indices) -> Indices:
    """Merge the groups at the two ends of each link.

    Each point is labelled with the lowest point of its group, so ``arange`` leaves all apart.
    """
    labels = labels.copy()
    while True:
        ends, other_ends = labels[ends], labels[other_ends]
        is_apart = ends != other_ends
        if not is_apart.any():
            return labels
        ends, other_ends = ends[is_apart], other_ends[is_apart]
        np.minimum.at(labels, np.maximum(ends, other_ends), np.minimum(ends, other_ends))
        lower = labels[labels]
        while (lower != labels).any():
            labels, lower = lower, lower[lower]


def split(cells: Counts, labels: Indices) -> list[Counts]:
    """The cells with each label, from the lowest label up."""
    order = labels.argsort(kind="stable")
    cells, labels = cells[order], labels[order]
    (lasts,) = (labels[1:] != labels[:-1]).nonzero()
    bounds = [0, *(lasts + 1).tolist(), len(cells)]
    return [cells[start:stop] for start, stop in pairwise(bounds)]
