"""Boxes: a range of rows and a range of columns."""

import numpy as np

from lifestep._base.types import Cells, Coordinates, Counts

Box = tuple[range, range]
NOWHERE: Box = range(0), range(0)


def box_at(top: int, left: int, rows: int, columns: int) -> Box:
    return range(top, top + rows), range(left, left + columns)


def moved(box: Box, down: int, across: int) -> Box:
    rows, columns = box
    return box_at(rows.start + down, columns.start + across, extent(rows), extent(columns))


def corner(box: Box) -> Counts:
    return np.array([span.start for span in box], np.int64)


def extent(span: range) -> int:
    """`len`, for ranges of any size."""
    return max(0, -((span.start - span.stop) // span.step))


def area(box: Box) -> int:
    return extent(box[0]) * extent(box[1])


def enclosing(one: Box, other: Box) -> Box:
    return _enclosing_range(one[0], other[0]), _enclosing_range(one[1], other[1])


def _enclosing_range(one: range, other: range) -> range:
    if not (one and other):
        return one or other
    return range(min(one.start, other.start), max(one.stop, other.stop))


def overlap(window: Box, box: Box) -> Box:
    """The part of a window, which may have steps, that is inside a box."""
    down, _ = clip(window[0], box[0].start, extent(box[0]))
    across, _ = clip(window[1], box[1].start, extent(box[1]))
    return window[0][down], window[1][across]


def contains(outer: Box, inner: Box) -> bool:
    return all(a.start <= b.start and b.stop <= a.stop for a, b in zip(outer, inner, strict=True))


def live_part(window: Box, cells: Cells) -> Box:
    """The least box around the live ones among a window's cells."""
    # An axis that is broadcast may be vast, so only its first line is looked at.
    cells = cells[tuple(slice(None if stride else 1) for stride in cells.strides)]
    (down,) = cells.max(1, initial=0).nonzero()
    if not len(down):
        return NOWHERE
    (across,) = cells[down[0] : down[-1] + 1].max(0).nonzero()
    rows, columns = window
    if cells.shape[0] > 1:
        rows = rows[down[0] : down[-1] + 1]
    if cells.shape[1] > 1:
        columns = columns[across[0] : across[-1] + 1]
    return bounds((rows, columns))


def is_uniform(cells: Cells) -> bool:
    """Whether the cells are one value, broadcast: there may be too many to look at."""
    return all(n == 1 or not stride for n, stride in zip(cells.shape, cells.strides, strict=True))


def bounds(window: Box) -> Box:
    """A window without its steps."""
    rows, columns = (range(span[0], span[-1] + 1) if span else span for span in window)
    return rows, columns


def box_of_live(coordinates: Coordinates, values: Cells) -> Box:
    """The least box around the cells that `values` makes alive."""
    row, column = coordinates
    if type(row) is type(column) is int:  # loops that edit a world do this often
        return box_at(row, column, 1, 1) if values[0] else NOWHERE
    if not values.any():
        return NOWHERE
    alive = (axis.ravel()[values != 0] for axis in np.broadcast_arrays(row, column))
    rows, columns = (range(int(axis.min()), int(axis.max()) + 1) for axis in alive)
    return rows, columns


def as_slice(indices: range) -> slice:
    return slice(indices.start, indices.stop, indices.step)


def clip(indices: range, start: int, length: int) -> tuple[slice, range]:
    """Which of some ascending indices fall in an interval, and where they fall in it."""
    first = extent(range(indices.start, start, indices.step))
    last = extent(range(indices.start, start + length, indices.step))
    inside = indices[first:last]
    return slice(first, last), range(inside.start - start, inside.stop - start, inside.step)
