"""The caller's boards, whether lists or arrays, behind one interface.

To *narrow* cells is to check them and copy them to bytes, and to *widen* them is the reverse.
"""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import pairwise, repeat
from math import prod
from numbers import Number
from operator import getitem
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from lifestep._base import sizes
from lifestep._base.arguments import repeated_rows
from lifestep._base.boxes import Piece, pieces
from lifestep._base.symmetries import IDENTITY, TRANSPOSED, Symmetry
from lifestep._base.types import Axes, Cells, Indices
from lifestep._kernel.interface import Engine
from lifestep._kernel.layout import memory_symmetry
from lifestep._step.arrays import axis_order, readable_array, writable_array

_TRANSPOSED_ROWS = 64  # this many rows of a transposed board share each line of cache


class Board(ABC):
    """One board or a batch, seen as (board, row, column) and handled a piece at a time."""

    cells: Any  # the list of rows, or a view of the array with its rows and columns last
    shape: tuple[int, int, int]
    batch_shape: tuple[int, ...] = ()
    own_bytes: Cells | None = None  # the cells themselves, if they are bytes side by side
    seen = IDENTITY  # the symmetry that turns the caller's rows and columns into these
    thread_safe = False

    @abstractmethod
    def narrow(self, piece: Piece) -> Cells:
        """A piece as new bytes. If it has a bad cell, raises the error for the board's first."""

    @abstractmethod
    def widen(self, piece: Piece, cells: Cells) -> None:
        """Overwrite a piece, keeping each cell's type."""

    @property
    def piece_cells(self) -> int:
        return sizes.COPIED_CELLS if self.own_bytes is None else sizes.PIECE_CELLS

    def check(self) -> None:
        if self.own_bytes is None or self.own_bytes.max(initial=0) > 1:
            for piece in pieces(self.shape, sizes.COPIED_CELLS):
                self.narrow(piece)


class ArrayBoard(Board):
    """A NumPy array, of any numeric type and any strides."""

    thread_safe = True
    _is_transposed = False

    def __init__(self, array: NDArray[Any], engine: Engine, order: Sequence[int] = ()) -> None:
        self.array, self._engine = array, engine
        view = array.transpose(order) if order else array
        self.batch_shape = view.shape[:-2]
        self._look_through(view)

    def _look_through(self, view: NDArray[Any], chosen: Indices | None = None) -> None:
        """Take a view of the array as the cells, with all its boards or only those chosen."""
        self.cells, self._chosen = view, chosen
        rows, columns = view.shape[-2:]
        self.shape = prod(self.batch_shape) if chosen is None else len(chosen), rows, columns
        # The stack is the same cells as (board, row, column), if that needs no copy.
        self.stack = self.own_bytes = None
        if chosen is None and (view.ndim <= 3 or _has_one_batch_stride(view)):
            self.stack = view.reshape(self.shape)
            if view.itemsize == 1 and (view.strides[-1] == 1 or view.shape[-1] == 1):
                self.own_bytes = self.stack.view(np.uint8)

    def follow_memory(self) -> None:
        """Undo the flips and transposes of a view, so that rows are read in order of address."""
        self.seen = memory_symmetry(*self.cells.shape[-2:], *self.cells.strides[-2:])
        if any(self.seen):
            self._look_through(self.seen(self.cells))

    def transpose(self) -> None:
        """Exchange rows and columns, although the rows will no longer follow memory."""
        transposes, flips_rows, flips_columns = self.seen
        self.seen = Symmetry(not transposes, flips_columns, flips_rows)
        self._is_transposed = True
        self._look_through(self.cells.swapaxes(-1, -2))

    @property
    def piece_cells(self) -> int:
        fewest = _TRANSPOSED_ROWS * self.shape[2] if self._is_transposed else 0
        return max(super().piece_cells, fewest)

    def choose(self, boards: Indices) -> None:
        """From now on be only these boards of the whole batch."""
        self._look_through(self.cells, boards)

    def _scattered(self, piece: Piece) -> tuple[Any, ...]:
        """An index for boards that no single stride reaches."""
        boards = np.r_[piece.boards] if self._chosen is None else self._chosen[piece.boards]
        return (*np.unravel_index(boards, self.batch_shape), piece.rows)

    def narrow(self, piece: Piece) -> Cells:
        cells = self.cells[self._scattered(piece)] if self.stack is None else self.stack[piece]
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
        if self.stack is None:
            self.cells[self._scattered(piece)] = cells
        elif not self._engine.try_widen(self.stack[piece], cells):
            self.stack[piece] = cells


class ListBoard(Board):
    """A list of lists. Each cell keeps its own type of number."""

    def __init__(self, rows: Any, engine: Engine, row_type: Any) -> None:
        self.cells, self._engine, self._unshared = rows, engine, False
        # This holds dead and alive for each type of cell seen so far.
        self.states: dict[type, tuple[Any, Any]] = {int: (0, 1), bool: (False, True)}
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
        rows = list(self.cells[piece.rows])
        if len(self.cells) != self.shape[1]:
            _raise_resized()
        return rows

    def narrow(self, piece: Piece) -> Cells:
        rows, narrow = self._take(piece), piece.blank(self.shape[2])
        if not self._engine.try_narrow(rows, narrow):
            # Reading a cell may run its own code, so each row is copied first.
            numbered = enumerate(rows, piece.rows.start)
            read = [self._read_row(tuple(row), number) for number, row in numbered]
            narrow.data.cast("B")[:] = b"".join(read)
        return narrow

    def _read_row(self, cells: Sequence[Any], row: int) -> bytes:
        if len(cells) != self.shape[2]:
            _raise_resized()
        if all(map(self._learn_type, set(map(type, cells)))):
            alive = bytes(map(bool, cells))
            if tuple(alive) == cells:
                return alive
        for column, cell in enumerate(cells):
            if not (self._learn_type(type(cell)) and cell == bool(cell)):
                raise bad_cell((row, column), cell)
        raise RuntimeError("a cell changed while it was being read")

    def _learn_type(self, kind: Any) -> bool:
        """Whether a cell may have this type."""
        if kind not in self.states and issubclass(kind, Number | np.bool_):
            try:
                self.states[kind] = kind(0), kind(1)
            except (TypeError, ValueError):
                raise TypeError(f"cells of type {kind.__name__} cannot hold both 0 and 1") from None
        return kind in self.states

    def unshare(self) -> None:
        """Give each repeat of a row, as in ``[[0, 1]] * 3``, a list of its own."""
        if not self._unshared:
            for index in repeated_rows(self.cells):
                self.cells[index] = copy(self.cells[index])
            self._unshared = True

    def widen(self, piece: Piece, cells: Cells) -> None:
        self.unshare()
        rows = self._take(piece)
        if self._engine.try_widen(rows, cells):
            return
        for row, alive in zip(rows, cells[0].tolist(), strict=True):
            if not isinstance(row, list) or len(row) != len(alive):
                _raise_resized()
            states = map(self.states.get, map(type, row), repeat((0, 1)))
            row[:] = map(getitem, states, alive)


def _raise_resized() -> NoReturn:
    raise RuntimeError("board changed size while it was being stepped")


def _has_one_batch_stride(view: NDArray[Any]) -> bool:
    axes = [axis for axis in range(view.ndim - 2) if view.shape[axis] > 1]
    return all(
        view.strides[outer] == view.shape[inner] * view.strides[inner]
        for outer, inner in pairwise(axes)
    )


def writable_board(board: object, engine: Engine, axes: Axes) -> Board:
    """A board that can be updated where it lies."""
    if isinstance(board, list):
        lists = ListBoard(board, engine, list)
        if axis_order(lists.shape[1:], axes) == (1, 0):
            lists.seen = TRANSPOSED
        return lists
    array = writable_array(board)
    arrays = ArrayBoard(array, engine, axis_order(array.shape, axes))
    arrays.follow_memory()
    return arrays


def readable_board(board: object, engine: Engine, axes: Axes) -> Board:
    if isinstance(board, list | tuple):
        lists = ListBoard(board, engine, list | tuple)
        if axis_order(lists.shape[1:], axes) == (0, 1):
            return lists
        lists.check()
        board = np.array(board, np.bool_).reshape(lists.shape[1:])
    array = readable_array(board)
    return ArrayBoard(array, engine, axis_order(array.shape, axes))


def bad_cell(position: Iterable[int], value: object, name: str = "board") -> Exception:
    kind = ValueError if isinstance(value, Number) else TypeError
    shown = value if isinstance(value, np.number) else reprlib.repr(value)
    place = "".join(f"[{index}]" for index in position)
    return kind(f"{name}{place} is {shown}; cells must be 0 or 1")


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
