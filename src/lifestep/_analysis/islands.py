"""Cutting a pattern into islands.

The pattern is watched for a while, and its *envelope* is every cell that lives in that time. Parts
of the envelope that are more than two cells apart have no neighbour in common, so each did just
what it would have done alone. Those parts are the islands.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from lifestep._analysis.cell_lists import live_cells, shape_of
from lifestep._base.progress import Report
from lifestep._base.types import CellList, Counts, Indices, Mask
from lifestep._kernel.workers import ALONE
from lifestep._storage.universe import Universe

REACH = 2  # cells that are no further apart have a neighbour in common

_KEY_ROW = 1 << 32  # a step down adds this to a key, and a step to the right adds 1
_MOST_KEYED = 1 << 30  # the furthest row or column that a key can hold

# The steps from a key to those of the later cells that are within reach.
_NEAR_KEYS = [1, 2, *(down * _KEY_ROW + across for down in (1, 2) for across in range(-2, 3))]

_CELLS_BETWEEN_MERGES = 1 << 18


class Envelope:
    """A copy of a pattern, and every cell that has been seen alive in it."""

    def __init__(self, universe: Universe, report: Report) -> None:
        self.state = universe.copy()
        self._report = report
        self._seen = [live_cells(universe)]
        self._unmerged = 0

    def watch(self, generations: int) -> CellList:
        """Advance the copy, and return its cells."""
        for _ in range(generations):
            self.state.step(1, ALONE, self._report)
            cells = live_cells(self.state)
            self._seen.append(cells)
            self._unmerged += len(cells)
            if self._unmerged > _CELLS_BETWEEN_MERGES:
                self._merge()
        return cells

    def _merge(self) -> CellList:
        """Drop repeated cells, and return the rest in row order."""
        cells = np.concatenate(self._seen)
        _, distinct = np.unique(_keys_of(cells), return_index=True)
        self._seen, self._unmerged = [cells[distinct]], 0
        return self._seen[0]

    def islands(self, cells: CellList) -> dict[bytes, list[CellList]]:
        """Cut the cells of a generation that was watched into islands, and group those by shape."""
        by_shape = defaultdict(list)
        for island in _split(cells, _labels(self._merge(), cells, self._report)):
            by_shape[shape_of(island)].append(island)
        return by_shape


def joined_to(cells: CellList, is_chosen: Mask, report: Report) -> CellList:
    """The chosen cells, and all that a chain of cells within reach joins to them."""
    labels = _labels(cells, cells, report)
    return cells[np.isin(labels, labels[is_chosen])]


def _labels(envelope: CellList, cells: CellList, report: Report) -> Indices:
    """For some cells of an envelope, a number that says which part of it each is in."""
    keys, wanted = np.split(_keys_of(np.concatenate([envelope, cells])), [len(envelope)])
    labels = np.arange(len(keys))
    for step in _NEAR_KEYS:
        labels = _joined(labels, *_find(keys, keys + step))
        report(0)
    return labels[keys.searchsorted(wanted)]


def _keys_of(cells: CellList) -> Counts:
    """An integer for each cell that sorts in row order, for finding its neighbours by search.

    If the cells are too far apart for that, the wide gaps between them are closed up first. So
    keys can be compared only with others from the same call.
    """
    if cells.min() < -_MOST_KEYED or cells.max() > _MOST_KEYED:
        cells = np.stack([_closed_up(cells[:, 0]), _closed_up(cells[:, 1])], axis=1)
    return cells[:, 0] * _KEY_ROW + cells[:, 1]


def _closed_up(places: Counts) -> Counts:
    """Renumber rows or columns, so that every gap that is out of reach is only just so."""
    used, order = np.unique(places, return_inverse=True)
    gaps = np.diff(used, prepend=used[0]).view(np.uint64)  # a gap can be too wide for int64
    return np.minimum(gaps, REACH + 1).cumsum().astype(np.int64)[order]


def _find(keys: Counts, wanted: Counts) -> tuple[Indices, Indices]:
    """Which of the wanted keys are among the sorted ones, and where they are there."""
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    (found,) = (keys[places] == wanted).nonzero()
    return found, places[found]


def _joined(labels: Indices, ends: Indices, other_ends: Indices) -> Indices:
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


def _split(cells: CellList, labels: Indices) -> list[CellList]:
    """The cells with each label, from the lowest label up."""
    order = labels.argsort(kind="stable")
    cells, labels = cells[order], labels[order]
    (lasts,) = (labels[1:] != labels[:-1]).nonzero()
    bounds = [0, *(lasts + 1).tolist(), len(cells)]
    return [cells[start:stop] for start, stop in pairwise(bounds)]
