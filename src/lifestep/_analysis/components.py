"""The connected parts of a graph."""

import numpy as np

from lifestep._base.types import Counts, Indices


def components(count: int, ends: Indices, other_ends: Indices) -> Indices:
    """For each of `count` points, the lowest that links lead to."""
    lowest = np.arange(count)
    while (apart := ends != other_ends).any():
        ends, other_ends = ends[apart], other_ends[apart]
        np.minimum.at(lowest, np.maximum(ends, other_ends), np.minimum(ends, other_ends))
        while ((lower := lowest[lowest]) != lowest).any():
            lowest = lower
        ends, other_ends = lowest[ends], lowest[other_ends]
    return lowest


def split(cells: Counts, labels: Indices) -> list[Counts]:
    """The cells with each label, in their own order."""
    order = labels.argsort(kind="stable")
    cells, labels = cells[order], labels[order]
    starts = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()]
    return [cells[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]
