"""Boards that are NumPy arrays, of any numeric type and any strides."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base import sizes
from lifestep._base.pieces import Piece
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Cells, Indices
from lifestep._kernel.interface import Engine
from lifestep._step.boards.board import Board, bad_cell

_TURNED_ROWS = 64  # those that share a line of cache


def first_bad_cell(array: NDArray[Any]) -> tuple[int, ...] | None:
    """The position of the first cell that is neither 0 nor 1."""
    seen = 0
    chunks = np.nditer(
        array,
        ["external_loop", "buffered", "zerosize_ok"],
        order="C",
        buffersize=sizes.COPIED_CELLS // 8,
    )
    chunk: Any
    for chunk in chunks:
        bad = (chunk != 0) & (chunk != 1)
        if bad.any():
            return tuple(map(int, np.unravel_index(seen + int(bad.argmax()), array.shape)))
        seen += chunk.size
    return None


def _has_one_batch_stride(view: NDArray[Any]) -> bool:
    axes = [axis for axis in zip(view.shape[:-2], view.strides, strict=False) if axis[0] > 1]
    return all(a[1] == b[0] * b[1] for a, b in pairwise(axes))


class ArrayBoard(Board):
    thread_safe = True
    _turned = False

    def __init__(self, array: NDArray[Any], engine: Engine, order: Sequence[int] = ()) -> None:
        self.array, self._engine = array, engine
        view = array.transpose(order) if order else array
        self.batch_shape = view.shape[:-2]
        self._look_through(view)

    def _look_through(self, view: NDArray[Any], chosen: Indices | None = None) -> None:
        self.view, self._chosen = view, chosen
        rows, columns = view.shape[-2:]
        self.shape = prod(self.batch_shape) if chosen is None else len(chosen), rows, columns
        self._stack = self.own_bytes = None
        if chosen is None and (view.ndim <= 3 or _has_one_batch_stride(view)):
            self._stack = view.reshape(self.shape)
            if view.itemsize == 1 and (view.strides[-1] == 1 or view.shape[-1] == 1):
                self.own_bytes = self._stack.view(np.uint8)

    def follow_memory(self) -> None:
        """Undo flips and transposes."""
        view = self.view
        down, across = view.strides[-2:]
        if down >= across > 0:
            return
        if transposes := abs(down) < abs(across) and view.shape[-2] > 1:
            down, across = across, down
        self.seen = Symmetry(transposes, down < 0, across < 0)
        self._look_through(self.seen(view))

    def turn(self) -> None:
        """Exchange rows and columns, against the grain of memory."""
        transposes, flips_rows, flips_columns = self.seen
        self.seen, self._turned = Symmetry(not transposes, flips_columns, flips_rows), True
        self._look_through(self.view.swapaxes(-1, -2))

    @property
    def piece_cells(self) -> int:
        return max(super().piece_cells, _TURNED_ROWS * self.shape[2] * self._turned)

    def choose(self, boards: Indices) -> None:
        """From now on be only these boards of the whole batch."""
        self._look_through(self.view, boards)

    def _scattered(self, piece: Piece) -> tuple[Any, ...]:
        """An index for boards that no single stride reaches."""
        boards = np.r_[piece.boards] if self._chosen is None else self._chosen[piece.boards]
        return (*np.unravel_index(boards, self.batch_shape), piece.rows)

    def narrow(self, piece: Piece) -> Cells:
        cells = self.view[self._scattered(piece)] if self._stack is None else self._stack[piece]
        narrow = piece.blank(self.shape[2])
        if not self._engine.try_narrow(cells, narrow):
            alive = np.not_equal(cells, 0, out=narrow.view(np.bool_))
            if (alive != (cells == 1)).any():
                position = first_bad_cell(self.array)
                if position is None:
                    raise RuntimeError("board changed while it was being read")
                raise bad_cell(position, self.array[position])
        return narrow

    def widen(self, piece: Piece, cells: Cells) -> None:
        if self._stack is None:
            self.view[self._scattered(piece)] = cells
        elif not self._engine.try_widen(self._stack[piece], cells):
            self._stack[piece] = cells
