"""Boxes: a range of rows and a range of columns."""

import numpy as np

from lifestep._base.types import Cells, Coordinates

Box = tuple[range, range]


def box_at(top: int, left: int, rows: int, columns: int) -> Box:
    return range(top, top + rows), range(left, left + columns)


def moved(box: Box, down: int, across: int) -> Box:
    rows, columns = box
    return box_at(rows.start + down, columns.start + across, extent(rows), extent(columns))


def extent(span: range) -> int:
    """`len`, for ranges of any size."""
    return max(0, -((span.start - span.stop) // span.step))


def enclosing(one: Box, other: Box) -> Box:
    rows, columns = (
        range(min(a.start, b.start), max(a.stop, b.stop)) if a and b else a or b
        for a, b in zip(one, other, strict=True)
    )
    return rows, columns


def overlap(window: Box, box: Box) -> Box:
    """The part of a window, which may have steps, that is inside a box."""
    rows, columns = (
        span[clip(span, bounds.start, extent(bounds))[0]]
        for span, bounds in zip(window, box, strict=True)
    )
    return rows, columns


def contains(outer: Box, inner: Box) -> bool:
    return all(a.start <= b.start and b.stop <= a.stop for a, b in zip(outer, inner, strict=True))


def live_part(box: Box, cells: Cells) -> Box:
    """The least box around the live ones among a box's cells, of which there must be some."""
    ends = (np.flatnonzero(cells.max(axis))[[0, -1]].tolist() for axis in (1, 0))
    rows, columns = (range(span[a], span[b] + 1) for span, (a, b) in zip(box, ends, strict=True))
    return rows, columns


def box_of_live(coordinates: Coordinates, values: Cells) -> Box:
    """The least box around the cells that `values` makes alive."""
    row, column = coordinates
    if type(row) is type(column) is int:  # loops that edit a world do this often
        return box_at(row, column, 1, 1) if values[0] else (range(0), range(0))
    if not values.any():
        return range(0), range(0)
    alive = (axis.ravel()[values != 0] for axis in np.broadcast_arrays(row, column))
    rows, columns = (range(int(axis.min()), int(axis.max()) + 1) for axis in alive)
    return rows, columns


def as_slice(indices: range) -> slice:
    return slice(indices.start, indices.stop, indices.step)


def clip(indices: range, start: int, length: int) -> tuple[slice, range]:
    """Which of some ascending indices fall in an interval, and where they fall in it."""
    first, last = (
        max(0, -((indices.start - end) // indices.step)) for end in (start, start + length)
    )
    inside = indices[first:last]
    return slice(first, last), range(inside.start - start, inside.stop - start, inside.step)
