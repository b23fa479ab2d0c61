"""Reading and writing a window of packed boards, by whichever route suits its shape."""

from collections.abc import Iterator

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Box, as_slice
from lifestep._base.pieces import Piece, pieces
from lifestep._base.types import Cells, Indices
from lifestep._kernel.interface import Sheets
from lifestep._kernel.layout import Layout


def read_window(sheets: Sheets, layout: Layout, boards: Indices, window: Box, out: Cells) -> None:
    rows, columns = window
    if not _suits_whole_rows(layout, boards, window):
        sheets.read(boards, rows, columns, out)
    elif len(columns) == layout.columns:
        sheets.unpack(out, int(boards[0]), rows.start)
    else:
        for piece, whole_rows, _ in _unpacked(sheets, layout, boards, rows):
            out[piece] = whole_rows[..., as_slice(columns)]


def write_window(
    sheets: Sheets, layout: Layout, boards: Indices, window: Box, cells: Cells
) -> None:
    rows, columns = window
    if not _suits_whole_rows(layout, boards, window):
        sheets.write(boards, rows, columns, cells)
    elif len(columns) == layout.columns and cells.strides[2] == 1:
        sheets.pack(cells, int(boards[0]), rows.start)
    else:
        for piece, whole_rows, place in _unpacked(sheets, layout, boards, rows):
            whole_rows[..., as_slice(columns)] = cells[piece]
            sheets.pack(whole_rows, *place)


def _suits_whole_rows(layout: Layout, boards: Indices, window: Box) -> bool:
    """Packing them is quicker for each cell, and by far if the boards are interleaved."""
    (rows, columns), group = window, layout.per_sheet
    if rows.step > 1 or len(columns) * (8 if layout.interleaved else 1) < layout.columns:
        return False
    first, last = int(boards[0]), int(boards[-1]) + 1
    return (
        first % group == 0
        and (last % group == 0 or last == layout.boards)
        and (len(boards) == 1 or bool((np.diff(boards) == 1).all()))
    )


def _unpacked(
    sheets: Sheets, layout: Layout, boards: Indices, rows: range
) -> Iterator[tuple[Piece, Cells, tuple[int, int]]]:
    """Whole rows in turn: which piece of the window, its cells, and its first board and row."""
    width = layout.columns
    for piece in pieces((len(boards), len(rows), width), sizes.COPIED_CELLS, layout.per_sheet):
        place = int(boards[piece.boards.start]), rows[piece.rows.start]
        sheets.unpack(cells := piece.blank(width), *place)
        yield piece, cells, place
