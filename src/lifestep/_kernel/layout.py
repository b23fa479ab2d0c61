"""Where each cell lies in packed storage. Every packed engine shares this layout.

Storage is a stack of *sheets*: grids of bytes whose eight bits never interact. A row of a sheet is
`span` bytes, with room on either side for the cells beyond its edges (the *seams*), and a sheet
has a *ghost* row above and below for the same purpose.

A sheet of *strips* holds one board. Each row is cut into eight strips of `span` cells, and bit k of
byte j is column ``k * span + j``. Bits past the last column are padding and may hold anything.

An *interleaved* sheet holds ``8 * vector`` small boards. Each cell takes one whole vector, in which
bit k of byte j belongs to board ``8 * j + k``.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lifestep._base.types import Cells, Indices

ALIGNMENT = 64


class Layout(NamedTuple):
    boards: int
    rows: int
    columns: int
    vector: int
    interleaved: bool
    per_sheet: int
    sheets: int
    span: int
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
        mask[:overhang] |= 1 << full_strips & 0xFF
        return mask


def _work(columns: int, vector: int) -> float:
    """The vectors that a row of strips takes to step. Mending it costs about half of one."""
    return -(-columns // (8 * vector)) + 0.5


def is_quicker_turned(
    shape: tuple[int, int, int], vector: int, generations: int, threads: int
) -> bool:
    """Whether exchanging rows and columns saves more than it costs. Threads need many rows."""
    _, rows, columns = shape
    saving = rows * _work(columns, vector) / threads - columns * _work(rows, vector)
    worth_it = 3 * saving * generations > rows * columns
    return worth_it and not choose_layout(*shape, vector).interleaved


@lru_cache(maxsize=256)
def choose_layout(
    boards: int, rows: int, columns: int, vector: int, may_interleave: bool = True
) -> Layout:
    """Whichever layout steps these boards in fewer vector operations."""
    if not (rows and columns):
        boards, rows, columns = 0, 1, 1
    tiles = -(-columns // (8 * vector))
    full_sheets = -(-boards // (8 * vector))
    # Interleaving makes packing dearer.
    pays = boards > 1 and 1.6 * full_sheets * (columns + 2) < boards * _work(columns, vector)
    interleaved = may_interleave and pays
    if interleaved:
        per_sheet, sheets, span, pitch = 8 * vector, full_sheets, columns * vector, vector
        stride = span + 2 * vector
    else:
        per_sheet, sheets, span, pitch = 1, boards, tiles * vector, 1
        stride = span + vector  # one gap serves as this row's right seam and the next row's left
    size = sheets * (rows + 2) * stride + vector
    return Layout(
        boards, rows, columns, vector, interleaved, per_sheet, sheets, span, pitch, stride, size
    )
