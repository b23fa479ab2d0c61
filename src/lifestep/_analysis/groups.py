"""Joining cells into groups. Each cell is labelled with the number of the first of its group."""

from itertools import pairwise

import numpy as np

from lifestep._base.progress import Report
from lifestep._base.types import CellList, Counts, Indices

REACH = 2  # cells that are no further apart have a neighbour in common

KEY_ROW = 1 << 32  # a step down adds this to a key, and a step to the right adds 1
_MOST_KEYED = 1 << 30  # the furthest row or column that a key can hold

# The steps from a key to those of the later cells that are within reach.
_NEAR_KEYS = [1, 2, *(down * KEY_ROW + across for down in (1, 2) for across in range(-2, 3))]


def near_groups(cells: CellList, wanted: CellList, report: Report) -> Indices:
    """Join all the cells that are within reach of each other, and label the wanted ones."""
    keys, wanted_keys = np.split(keys_of(np.concatenate([cells, wanted])), [len(cells)])
    labels = np.arange(len(keys))
    for step in _NEAR_KEYS:
        labels = joined(labels, *find(keys, keys + step))
        report(0)
    return labels[keys.searchsorted(wanted_keys)]


def keys_of(cells: CellList) -> Counts:
    """An integer for each cell that sorts in row order, for finding its neighbours by search.

    If the cells are too far apart for that, the wide gaps between them are closed up first. So
    keys can be compared only with others from the same call.
    """
    if cells.min() < -_MOST_KEYED or cells.max() > _MOST_KEYED:
        cells = np.stack([_closed_up(cells[:, 0]), _closed_up(cells[:, 1])], axis=1)
    return cells[:, 0] * KEY_ROW + cells[:, 1]


def _closed_up(places: Counts) -> Counts:
    """Renumber rows or columns, so that every gap that is out of reach is only just so."""
    used, order = np.unique(places, return_inverse=True)
    gaps = np.diff(used, prepend=used[0]).view(np.uint64)  # a gap can be too wide for int64
    return np.minimum(gaps, REACH + 1).cumsum().astype(np.int64)[order]


def find(keys: Counts, wanted: Counts) -> tuple[Indices, Indices]:
    """Which of the wanted keys are among the sorted ones, and where they are there."""
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    (found,) = (keys[places] == wanted).nonzero()
    return found, places[found]


def joined(labels: Indices, ends: Indices, other_ends: Indices) -> Indices:
    """The labels once the groups at the two ends of each link are one. Start from ``arange``."""
    labels = labels.copy()
    while True:
        ends, other_ends = labels[ends], labels[other_ends]
        is_apart = ends != other_ends
        ends, other_ends = ends[is_apart], other_ends[is_apart]
        if not len(ends):
            return labels
        np.minimum.at(labels, np.maximum(ends, other_ends), np.minimum(ends, other_ends))
        lower = labels[labels]
        while np.count_nonzero(lower != labels):
            labels, lower = lower, lower[lower]


def split(cells: CellList, labels: Indices) -> list[CellList]:
    """The cells with each label, from the lowest label up."""
    order = labels.argsort(kind="stable")
    cells, labels = cells[order], labels[order]
    (lasts,) = (labels[1:] != labels[:-1]).nonzero()
    bounds = [0, *(lasts + 1).tolist(), len(cells)]
    return [cells[start:stop] for start, stop in pairwise(bounds)]
