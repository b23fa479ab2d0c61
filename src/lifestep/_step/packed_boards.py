"""Boards of a fixed size at one bit a cell, which `step` and `World` both advance."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Self, cast

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Box
from lifestep._base.pieces import Piece, pieces
from lifestep._base.types import Cells, Counts, Indices, Mask
from lifestep._kernel.interface import ThreadedSheets
from lifestep._kernel.settings import Settings
from lifestep._kernel.threads import share_bands, share_sheets
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step.boards.board import Board


class PackedBoards:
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

    def copy(self) -> Self:
        return self._twin(lambda cells: np.copyto(cells, self.sheets.cells))

    def _twin(self, fill: Callable[[Cells], object]) -> Self:
        twin = type(self)(self.shape, self.settings)
        fill(twin.sheets.cells)
        twin.sheets.touch(0, self.layout.boards, 0, self.layout.rows)
        twin.generation = self.generation
        return twin

    def take(self, boards: Indices) -> Self:
        taken = type(self)((len(boards), *self.shape[-2:]), self.settings.take(boards))
        group = self.group
        for some, lines in pieces(taken.shape, sizes.PIECE_CELLS, taken.group):
            wanted, size = boards[some], (lines.stop - lines.start, self.shape[-1])
            cells, sheet = (np.empty((count, *size), np.uint8) for count in (len(wanted), group))
            firsts, starts = np.unique(wanted - wanted % group, return_index=True)
            for first, part in zip(firsts, map(slice, starts, [*starts[1:], None]), strict=True):
                self.sheets.unpack(sheet[: self.layout.boards - first], first, lines.start)
                cells[part] = sheet[wanted[part] - first]
            taken.sheets.pack(cells, some.start, lines.start)
        taken.generation = self.generation
        return taken

    def match(self, other: Self) -> Mask | None:
        if not self.layout.boards:
            return np.ones(self.boards, np.bool_)
        same = np.empty(self.layout.boards, np.uint8)
        return same.view(np.bool_) if self.sheets.match(other.sheets, same) else None
