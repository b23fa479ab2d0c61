"""Cutting boards into pieces, so that no large temporary is needed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lifestep._base.types import Cells, Indices


class Piece(NamedTuple):
    """Whole rows of some boards."""

    boards: slice
    rows: slice

    def board_numbers(self) -> Indices:
        return np.arange(self.boards.start, self.boards.stop, dtype=np.intp)

    def blank(self, columns: int) -> Cells:
        boards, rows = self
        return np.empty((boards.stop - boards.start, rows.stop - rows.start, columns), np.uint8)


def pieces(shape: tuple[int, ...], cells: int, group: int = 1) -> Iterator[Piece]:
    """Cut boards into pieces of about `cells`, never splitting a row or a `group` of boards."""
    boards, rows, columns = shape
    if not (rows and columns):
        return
    board_step = max(1, cells // (group * rows * columns)) * group
    row_step = max(1, cells // (group * columns))
    for board in range(0, boards, board_step):
        some_boards = slice(board, min(board + board_step, boards))
        for row in range(0, rows, row_step):
            yield Piece(some_boards, slice(row, min(row + row_step, rows)))
