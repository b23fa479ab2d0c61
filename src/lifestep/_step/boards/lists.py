"""Boards that are lists of lists."""

from collections.abc import Sequence
from copy import copy
from itertools import repeat
from numbers import Number
from operator import getitem
from typing import Any, NoReturn

import numpy as np

from lifestep._base.pieces import Piece
from lifestep._base.rows import repeated_rows
from lifestep._base.types import Cells
from lifestep._kernel.interface import Engine
from lifestep._step.boards.board import Board, bad_cell


class ListBoard(Board):
    def __init__(self, rows: Any, engine: Engine, row_type: Any) -> None:
        self.rows, self._engine, self._unshared = rows, engine, False
        # Dead and alive, for each type of cell seen so far.
        self.kinds: dict[type, tuple[Any, Any]] = {int: (0, 1), bool: (False, True)}
        columns = 0
        for index, row in enumerate(rows):
            if not isinstance(row, row_type):
                raise TypeError(
                    f"board[{index}] is of type {type(row).__name__}; each row must be a list, "
                    "as in [[0, 1], [1, 0]]"
                )
            if index == 0:
                columns = len(row)
            elif len(row) != columns:
                raise ValueError(
                    f"board[{index}] has {len(row)} cells but board[0] has {columns}; "
                    "every row must be the same length"
                )
        self.shape = 1, len(rows), columns

    def _take(self, piece: Piece) -> list[Any]:
        rows = list(self.rows[piece.rows])
        if len(self.rows) != self.shape[1]:
            _changed()
        return rows

    def narrow(self, piece: Piece) -> Cells:
        rows, narrow = self._take(piece), piece.blank(self.shape[2])
        if not self._engine.try_narrow(rows, narrow):
            # Judging a cell may run its own code, so each row is copied first.
            judged = [self._judge(tuple(row), at) for at, row in enumerate(rows, piece.rows.start)]
            narrow.data.cast("B")[:] = b"".join(judged)
        return narrow

    def _judge(self, cells: Sequence[Any], row: int) -> bytes:
        if len(cells) != self.shape[2]:
            _changed()
        if all(map(self._learn_kind, set(map(type, cells)))):
            alive = bytes(map(bool, cells))
            if tuple(alive) == cells:
                return alive
        for column, cell in enumerate(cells):
            if not (self._learn_kind(type(cell)) and cell == bool(cell)):
                raise bad_cell((row, column), cell)
        raise RuntimeError("a cell changed while it was being read")

    def _learn_kind(self, kind: Any) -> bool:
        if kind not in self.kinds and issubclass(kind, Number | np.bool_):
            try:
                self.kinds[kind] = kind(0), kind(1)
            except (TypeError, ValueError):
                raise TypeError(f"cells of type {kind.__name__} cannot hold both 0 and 1") from None
        return kind in self.kinds

    def unshare(self) -> None:
        """Give each repeat of a row, as in ``[[0, 1]] * 3``, a list of its own."""
        if not self._unshared:
            for index in repeated_rows(self.rows):
                self.rows[index] = copy(self.rows[index])
            self._unshared = True

    def widen(self, piece: Piece, cells: Cells) -> None:
        self.unshare()
        rows = self._take(piece)
        if self._engine.try_widen(rows, cells):
            return
        for row, states in zip(rows, cells[0].tolist(), strict=True):
            if not isinstance(row, list) or len(row) != len(states):
                _changed()
            kinds = map(self.kinds.get, map(type, row), repeat((0, 1)))
            row[:] = map(getitem, kinds, states)


def _changed() -> NoReturn:
    raise RuntimeError("board changed size while it was being stepped")
