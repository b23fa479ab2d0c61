"""Parts of boards.

A *box* is a range of rows and a range of columns. A *block* is a box with its cells, at a bit each
in no engine's layout. A *piece* is some rows of a batch, few enough to unpack at once.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from lifestep._base.types import Cells, Coordinates, Indices

Box = tuple[range, range]
NOWHERE: Box = range(0), range(0)


def box_at(top: int, left: int, rows: int, columns: int) -> Box:
    return range(top, top + rows), range(left, left + columns)


def moved(box: Box, down: int, across: int) -> Box:
    rows, columns = box
    return box_at(rows.start + down, columns.start + across, extent(rows), extent(columns))


def divide_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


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


def squares_across(box: Box, side: int) -> tuple[int, int]:
    """How many rows and columns of squares cover a box."""
    return divide_up(extent(box[0]), side), divide_up(extent(box[1]), side)


def clipped(window: Box, box: Box) -> tuple[tuple[slice, slice], Box]:
    """The part of a window that is inside a box: as an index to the window's cells, and as a box.

    The window may have steps, and the part then has them too.
    """
    down, _ = clip(window[0], box[0].start, extent(box[0]))
    across, _ = clip(window[1], box[1].start, extent(box[1]))
    return (down, across), (window[0][down], window[1][across])


def overlap(window: Box, box: Box) -> Box:
    return clipped(window, box)[1]


def contains(outer: Box, inner: Box) -> bool:
    return all(a.start <= b.start and b.stop <= a.stop for a, b in zip(outer, inner, strict=True))


def is_one_cell(coordinates: Coordinates, within: Box) -> bool:
    """Whether they name one cell in a box. Such a cell is several times quicker without arrays."""
    row, column = coordinates
    return type(row) is type(column) is int and row in within[0] and column in within[1]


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
    """Whether the cells are one value, broadcast. Their values are not read."""
    return all(n == 1 or not stride for n, stride in zip(cells.shape, cells.strides, strict=True))


def bounds(window: Box) -> Box:
    """The least box around a window, which may have steps."""
    rows, columns = (range(span[0], span[-1] + 1) if span else span for span in window)
    return rows, columns


def box_of_live(coordinates: Coordinates, values: Cells) -> Box:
    """The least box around the cells that `values` makes alive."""
    row, column = coordinates
    if type(row) is type(column) is int:  # Loops that edit a world do this often.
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


class Block(NamedTuple):
    """A box, with each row as `numpy.packbits` gives it. Leading axes are a batch."""

    box: Box
    bits: Cells

    @classmethod
    def pack(cls, cells: Any, top: int = 0, left: int = 0) -> Self:
        return cls(box_at(top, left, *cells.shape[-2:]), np.packbits(cells, axis=-1))

    def cells(self, rows: slice = slice(None), columns: slice = slice(None)) -> Cells:
        """Some or all of the cells, counted from the block's corner."""
        start, stop, _ = columns.indices(len(self.box[1]))
        first_byte, spare_bits = divmod(start, 8)
        some = self.bits[..., rows, first_byte : divide_up(stop, 8)]
        return np.unpackbits(some, axis=-1, count=spare_bits + stop - start)[..., spare_bits:]


class Piece(NamedTuple):
    """Whole rows of some boards."""

    boards: slice
    rows: slice

    def board_numbers(self) -> Indices:
        return np.arange(self.boards.start, self.boards.stop, dtype=np.intp)

    def blank(self, columns: int) -> Cells:
        boards, rows = self
        return np.empty((boards.stop - boards.start, rows.stop - rows.start, columns), np.uint8)


def pieces(shape: tuple[int, ...], cells: int, boards_together: int = 1) -> Iterator[Piece]:
    """Cut boards into pieces of about `cells`, each of whole rows and whole groups of boards."""
    boards, rows, columns = shape
    if not (rows and columns):
        return
    board_step = max(1, cells // (boards_together * rows * columns)) * boards_together
    row_step = max(1, cells // (boards_together * columns))
    for board in range(0, boards, board_step):
        some_boards = slice(board, min(board + board_step, boards))
        for row in range(0, rows, row_step):
            yield Piece(some_boards, slice(row, min(row + row_step, rows)))
