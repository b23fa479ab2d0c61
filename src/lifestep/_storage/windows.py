"""Reading and writing part of packed boards, by whichever route suits the part's shape.

A window is not empty, and its ranges ascend and lie inside the boards.
"""

from collections.abc import Iterator

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import as_slice
from lifestep._base.interrupts import uninterrupted
from lifestep._base.pieces import Piece, pieces
from lifestep._base.types import Cells, Indices
from lifestep._engines.interface import Sheets
from lifestep._engines.layout import Layout


def read_window(
    sheets: Sheets, layout: Layout, boards: Indices, rows: range, columns: range, out: Cells
) -> None:
    if out.size <= sizes.FEW_CELLS:
        values = np.empty(out.size, np.uint8)
        sheets.peek(_flat_indices(layout, boards, rows, columns), values)
        out[...] = values.reshape(out.shape)
    elif not _is_most_of_rows(layout, boards, rows, columns):
        for some, lines in pieces(out.shape, sizes.PIECE_CELLS):
            layout.read(sheets.cells, boards[some], rows[lines], columns, out[some, lines])
    elif len(columns) == layout.columns:
        sheets.unpack(out, int(boards[0]), rows.start)
    else:
        for piece, whole_rows, _ in _unpacked(sheets, layout, boards, rows):
            out[piece] = whole_rows[..., as_slice(columns)]


def write_window(
    sheets: Sheets, layout: Layout, boards: Indices, rows: range, columns: range, cells: Cells
) -> None:
    if cells.size <= sizes.FEW_CELLS:
        sheets.poke(_flat_indices(layout, boards, rows, columns), cells.ravel())
        return
    with uninterrupted():
        if not _is_most_of_rows(layout, boards, rows, columns):
            try:
                for some, lines in pieces(cells.shape, sizes.PIECE_CELLS):
                    part = cells[some, lines]
                    layout.write(sheets.cells, boards[some], rows[lines], columns, part)
            finally:
                sheets.touch(int(boards.min()), int(boards.max()) + 1, rows[0], rows[-1] + 1)
        elif len(columns) == layout.columns and cells.strides[2] == 1:
            sheets.pack(cells, int(boards[0]), rows.start)
        else:
            for piece, whole_rows, place in _unpacked(sheets, layout, boards, rows):
                whole_rows[..., as_slice(columns)] = cells[piece]
                sheets.pack(whole_rows, *place)


def _flat_indices(layout: Layout, boards: Indices, rows: range, columns: range) -> Indices:
    down, across = (np.arange(span[0], span[-1] + 1, span.step) for span in (rows, columns))
    lines = down if layout.boards == 1 else boards[:, None] * layout.rows + down
    return (lines[..., None] * layout.columns + across).ravel()


def _is_most_of_rows(layout: Layout, boards: Indices, rows: range, columns: range) -> bool:
    """Whether the engine can take these rows, and the rest of them is little to carry."""
    first, last, group = int(boards[0]), int(boards[-1]) + 1, layout.per_sheet
    return (
        8 * len(columns) >= layout.columns
        and rows.step == 1
        and first % group == 0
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
        cells = piece.blank(width)
        sheets.unpack(cells, *place)
        yield piece, cells, place
