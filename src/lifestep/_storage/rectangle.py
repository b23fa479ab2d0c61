"""Boards of a fixed size, at one bit a cell."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any, Self, cast

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Box, as_slice
from lifestep._base.interrupts import finish
from lifestep._base.pieces import Piece, pieces
from lifestep._base.symmetries import Operation
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._kernel.interface import ThreadedSheets
from lifestep._kernel.settings import Settings
from lifestep._kernel.threads import share_bands, share_sheets
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step.boards.board import Board
from lifestep._storage.universe import Universe
from lifestep._storage.windows import read_window, write_window

_STATES = np.uint8(0), np.uint8(1)


class Rectangle(Universe):
    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        engine = settings.engine
        self.shape, self.batch_shape, self.settings = shape, shape[:-2], settings
        self.boards = prod(self.batch_shape)
        self.layout = settings.layout(self.boards, *shape[-2:])
        self.sheets = engine.Sheets(self.layout, settings.code, settings.wrap, settings.skip)
        self.group = self.layout.per_sheet
        self._slice_generations = max(1, engine.SLICE_BYTES // self.layout.size)

    @property
    def generation(self) -> int:
        return self.sheets.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self.sheets.generation = generation

    def box(self) -> Box:
        return range(self.shape[-2]), range(self.shape[-1])

    def populations(self) -> Counts:
        totals = np.zeros(self.boards, np.int64)
        self.sheets.count(totals if self.layout.boards else totals[:0])
        return totals

    def advance(self, most: int, workers: Workers, limits: Counts | None = None) -> int:
        if most > self._slice_generations and (limits is not None or not self.sheets.asleep()):
            most = self._slice_generations
        if workers is not ALONE and (shared := self._shared_advance(most, workers, limits)):
            shared()
        else:
            self.sheets.advance(most, limits)
        return most

    def _shared_advance(
        self, generations: int, workers: Workers, limits: Counts | None
    ) -> Callable[[], None] | None:
        """The same work on several threads, if that is worth their starting."""
        sheets, layout = cast(ThreadedSheets, self.sheets), self.layout
        workers = workers.at_most(layout.size * generations // sizes.THREADED_BYTES)
        band_rows = self.settings.engine.BAND_ROWS
        if workers.threads < 2 or (limits is None and sheets.asleep()):
            return None
        if layout.sheets > 1:
            work = partial(share_sheets, sheets, layout.sheets, generations, workers, limits)
        elif limits is None and layout.rows >= 16 * band_rows:
            work = partial(share_bands, sheets, layout.rows, band_rows, generations, workers)
        else:
            return None
        return partial(workers.finish, work)

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        count = min(len(series), self._slice_generations // every)
        if not count or workers is not ALONE:
            return super().record(series, every, workers)
        for totals in series[:count, : self.layout.boards]:
            self.sheets.advance(every)
            self.sheets.count(totals)
        return count

    def read(self, boards: Indices, window: Box) -> Cells:
        cells = np.empty((len(boards), len(window[0]), len(window[1])), np.uint8)
        if cells.size:
            read_window(self.sheets, self.layout, boards, window, cells)
        return cells

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if cells.size:
            finish(partial(write_window, self.sheets, self.layout, boards, window, cells))

    def get(self, coordinates: Coordinates) -> Any:
        if type(indices := self._flatten(coordinates)) is int:
            return _STATES[self.sheets.peek_one(indices)]
        values = np.empty(indices.shape, np.uint8)
        self.sheets.peek(indices.ravel(), values.ravel())
        return values[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        if type(indices := self._flatten(coordinates)) is int:
            self.sheets.poke_one(indices, values.item())
        else:
            self.sheets.poke(indices.ravel(), values)

    def _flatten(self, coordinates: Coordinates) -> Any:
        flat = axis = 0
        for index in coordinates:  # one cell is found before NumPy would have started
            if type(index) is not int or not 0 <= index < self.shape[axis]:
                try:
                    return np.ravel_multi_index(coordinates, self.shape)
                except (TypeError, ValueError) as error:
                    raise IndexError(error) from None
            flat, axis = flat * self.shape[axis] + index, axis + 1
        return flat

    def load(self, board: Board, workers: Workers) -> None:
        self._worth(workers, board).each(lambda p: self.load_piece(board, p), self._cut(board))

    def store(self, board: Board, box: Box, workers: Workers) -> None:
        last_first = self._cut(board)[::-1]  # the last that was loaded may still be in cache
        self._worth(workers, board).each(lambda piece: self.store_piece(board, piece), last_first)

    def load_piece(self, board: Board, piece: Piece, at: tuple[int, int] | None = None) -> None:
        """Copy in a piece, to the same place or `at` another (board, row)."""
        place = at or (piece.boards.start, piece.rows.start)
        board.read(piece, lambda cells: self.sheets.pack(cells, *place))

    def store_piece(self, board: Board, piece: Piece, at: tuple[int, int] | None = None) -> None:
        place = at or (piece.boards.start, piece.rows.start)
        board.write(piece, lambda cells: self.sheets.unpack(cells, *place))

    def _cut(self, board: Board) -> list[Piece]:
        return list(pieces(board.shape, board.piece_cells, self.group))

    def _worth(self, workers: Workers, board: Board) -> Workers:
        large = 8 * self.layout.size >= sizes.THREADED_CELLS
        return workers if large and board.thread_safe else ALONE

    def live_box(self) -> Box:
        """The rows and columns of a lone board from its first live cell to its last."""
        cells, real = self.layout.view(self.sheets.cells)[0], self.layout.real_cells()
        strips = np.bitwise_or.reduce(cells.view(np.uint64), axis=0).view(np.uint8) & real
        used = int(np.bitwise_or.reduce(strips))
        if not used:
            return range(0), range(0)
        first, last = (used & -used).bit_length() - 1, used.bit_length() - 1
        left = first * len(real) + int(np.flatnonzero(strips >> first & 1)[0])
        right = last * len(real) + int(np.flatnonzero(strips >> last & 1)[-1])
        top, bottom = _first_live_row(cells, real), len(cells) - _first_live_row(cells[::-1], real)
        return range(top, bottom), range(left, right + 1)

    def may_live_in(self, rows: range) -> bool:
        return bool(self.layout.view(self.sheets.cells)[0, as_slice(rows)].max(initial=0))

    def copy(self) -> Self:
        return self._twin(lambda cells: np.copyto(cells, self.sheets.cells))

    def combined_as_packed(self, other: Self, operation: Operation) -> Self:
        return self._twin(partial(operation, self.sheets.cells, other.sheets.cells))

    def _twin(self, fill: Callable[[Cells], object]) -> Self:
        twin = type(self)(self.shape, self.settings)
        fill(twin.sheets.cells)
        twin.sheets.touch(0, self.layout.boards, 0, self.layout.rows)
        twin.generation = self.generation
        return twin

    def take(self, boards: Indices) -> Self:
        taken = type(self)((len(boards), *self.shape[-2:]), self.settings.take(boards))
        group = self.group
        for some, lines in taken.cut(self.box()):
            wanted, size = boards[some], (lines.stop - lines.start, self.shape[-1])
            cells, sheet = (np.empty((count, *size), np.uint8) for count in (len(wanted), group))
            firsts, starts = np.unique(wanted - wanted % group, return_index=True)
            for first, part in zip(firsts, map(slice, starts, [*starts[1:], None]), strict=True):
                self.sheets.unpack(sheet[: self.layout.boards - first], first, lines.start)
                cells[part] = sheet[wanted[part] - first]
            taken.sheets.pack(cells, some.start, lines.start)
        taken.generation = self.generation
        return taken

    def fingerprint(self) -> int:
        return self.sheets.fingerprint()

    def match(self, other: Self) -> Mask | None:
        if not self.layout.boards:
            return np.ones(self.boards, np.bool_)
        same = np.empty(self.layout.boards, np.uint8)
        return same.view(np.bool_) if self.sheets.match(other.sheets, same) else None


def _first_live_row(cells: Cells, real: Cells) -> int:
    height = max(1, (1 << 16) // len(real))
    top = 0
    while not (piece := cells[top : top + height] & real).max():
        top += height
    return top + int((piece != 0).argmax()) // len(real)
