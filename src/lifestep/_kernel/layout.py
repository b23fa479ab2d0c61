"""Where each cell lies in packed storage. Every packed engine shares this layout.

Storage is a stack of *sheets*: grids of bytes whose eight bits never interact. A row of a sheet is
`span` bytes, with room on either side for the cells beyond its edges (the *seams*), and a sheet
has a *ghost* row above and below for the same purpose.

A sheet of *strips* holds one board. Each row is cut into eight strips of `span` cells, and bit k of
byte j is column ``k * span + j``. Bits past the last column are padding and may hold anything.

An *interleaved* sheet holds ``8 * vector`` small boards. Each cell takes one whole vector, in which
bit k of byte j belongs to board ``8 * j + k``.

The choice between the two, and of which way round to see a board, is made here for all callers.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifestep._base.boxes import divide_up
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Cells, Indices

ALIGNMENT = 64
_INTERLEAVING_COST = 1.6  # for each vector, as it makes packing dearer
_TRANSPOSING_COST = 1 / 3  # for each cell, in steps of one vector


class Layout(NamedTuple):
    boards: int
    rows: int
    columns: int
    vector: int  # bytes
    interleaved: bool
    per_sheet: int  # boards
    sheets: int
    span: int  # bytes of cells in a row
    pitch: int  # bytes from a cell to the one on its right
    stride: int  # bytes from a cell to the one below
    size: int  # bytes in a buffer

    def allocate(self) -> Cells:
        try:
            raw = np.zeros(self.size + ALIGNMENT, np.uint8)
        except ValueError:
            raise MemoryError(f"cannot allocate {self.size:,} bytes of cells") from None
        start = -raw.ctypes.data % ALIGNMENT
        return raw[start : start + self.size]

    def view(self, buffer: Cells) -> Cells:
        """The bytes that hold cells, as (sheet, row, byte)."""
        sheets = buffer[: -self.vector].reshape(self.sheets, self.rows + 2, self.stride)
        return sheets[:, 1:-1, self.vector : self.vector + self.span]

    def locate(self, board: Indices, column: Indices) -> tuple[Indices, Indices, Indices]:
        """The sheet, byte and bit of each cell."""
        if self.interleaved:
            lane = board // 8 % self.vector
            return board // self.per_sheet, column * self.vector + lane, board % 8
        return board, column % self.span, column // self.span

    def real_cells(self) -> Cells:
        """A row of strips in which every bit that is not padding is set."""
        full_strips, overhang = divmod(self.columns, self.span)
        mask = np.full(self.span, (1 << full_strips) - 1, np.uint8)
        mask[:overhang] |= (1 << full_strips) & 0xFF
        return mask


def _vectors_in_row(columns: int, vector: int) -> int:
    return divide_up(columns, 8 * vector)


def _row_cost(columns: int, vector: int) -> float:
    """The work of stepping a row of strips, in vectors. Its seams cost about half of one."""
    return _vectors_in_row(columns, vector) + 0.5


@lru_cache(maxsize=256)
def choose_layout(
    boards: int, rows: int, columns: int, vector: int, may_interleave: bool = True
) -> Layout:
    """Whichever layout steps these boards in fewer vector operations."""
    if not (rows and columns):
        boards, rows, columns = 0, 1, 1
    interleaved_sheets = divide_up(boards, 8 * vector)
    interleaved_cost = _INTERLEAVING_COST * interleaved_sheets * (columns + 2)
    strips_cost = boards * _row_cost(columns, vector)
    interleaved = may_interleave and boards > 1 and interleaved_cost < strips_cost
    if interleaved:
        per_sheet, sheets, pitch = 8 * vector, interleaved_sheets, vector
        span = columns * vector
        stride = span + 2 * vector
    else:
        per_sheet, sheets, pitch = 1, boards, 1
        span = _vectors_in_row(columns, vector) * vector
        stride = span + vector  # one gap serves as this row's right seam and the next row's left
    size = sheets * (rows + 2) * stride + vector
    return Layout(
        boards, rows, columns, vector, interleaved, per_sheet, sheets, span, pitch, stride, size
    )


@lru_cache(maxsize=256)
def memory_symmetry(rows: int, columns: int, row_stride: int, column_stride: int) -> Symmetry:
    """What undoes the flips and transposes of a view, so that its rows follow memory."""
    transposes = rows > 1 and (columns == 1 or abs(row_stride) < abs(column_stride))
    if transposes:
        row_stride, column_stride = column_stride, row_stride
    return Symmetry(transposes, row_stride < 0, column_stride < 0)


@lru_cache(maxsize=256)
def is_quicker_transposed(
    shape: tuple[int, int, int], vector: int, generations: int, threads: int
) -> bool:
    """Whether exchanging rows and columns saves more than it costs, as for a tall, narrow board.

    Threads share out rows, so they are counted only for the boards as they stand.
    """
    _, rows, columns = shape
    as_it_stands = rows * _row_cost(columns, vector) / threads
    transposed = columns * _row_cost(rows, vector)
    saving = (as_it_stands - transposed) * generations
    is_worth_it = saving > _TRANSPOSING_COST * rows * columns
    return is_worth_it and not choose_layout(*shape, vector).interleaved
