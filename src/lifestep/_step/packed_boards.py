"""Boards of a fixed size at one bit a cell, which `step` and `World` both advance."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Self, cast

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Box, Piece, pieces
from lifestep._base.types import Cells, Counts
from lifestep._kernel.interface import CompiledSheets, Search
from lifestep._kernel.settings import Settings
from lifestep._kernel.threads import FEWEST_BANDS, share_bands, share_sheets
from lifestep._kernel.workers import ALONE, Workers
from lifestep._rules.codes import LIFE
from lifestep._step.boards import Board


class PackedBoards:
    """A board or batch in an engine's sheets, dead at first. Boards are numbered in C order."""

    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        self.shape = shape
        self.batch_shape = shape[:-2]
        self.settings = settings
        self.board_count = prod(self.batch_shape)
        self.layout = settings.layout(self.board_count, *shape[-2:])
        self.boards_together = self.layout.per_sheet
        engine = settings.engine
        code = settings.code if self.layout.boards else LIFE  # boards with no cells are not stored
        self.sheets = engine.Sheets(self.layout, code, settings.wrap, settings.skip)
        # One call of the engine takes no more than this, so that Ctrl-C is answered promptly.
        self.slice_generations = max(1, engine.SLICE_BYTES // self.layout.size)

    @property
    def generation(self) -> int:
        return self.sheets.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self.sheets.generation = generation

    def box(self) -> Box:
        return range(self.shape[-2]), range(self.shape[-1])

    def advance(
        self,
        most: int,
        workers: Workers,
        durations: Counts | None = None,
        search: Search | None = None,
    ) -> int:
        """Take up to `most` generations, in a short time, and return how many that was.

        No board takes more than its own duration.
        """
        if durations is not None and durations.min() >= most:
            durations = None
        if most > self.slice_generations and not self._is_free(durations, search):
            most = self.slice_generations
        if workers is not ALONE and not self._is_free(durations, search):
            return self._advance_on_threads(most, workers, durations, search)
        self.sheets.advance(most, durations, search)
        return most

    def _is_free(self, durations: Counts | None, search: Search | None) -> bool:
        """Whether any number of generations would take no time."""
        return durations is None and search is None and self.sheets.asleep()

    def _advance_on_threads(
        self, most: int, workers: Workers, durations: Counts | None, search: Search | None
    ) -> int:
        """Share the work, if there is enough of it to be worth waking threads for."""
        sheets, layout = cast(CompiledSheets, self.sheets), self.layout
        workers = workers.at_most(layout.size * most // sizes.THREADED_BYTES)
        band_rows = self.settings.engine.BAND_ROWS
        is_tall = layout.rows >= 2 * FEWEST_BANDS * band_rows
        if workers.threads > 1 and layout.sheets > 1:
            work = partial(share_sheets, sheets, layout.sheets, most, workers, durations, search)
            workers.finish(work)
        elif workers.threads > 1 and is_tall and durations is None:
            # Bands cannot be compared one by one, so the threads stop for each comparison.
            if search:
                most = min(most, search.every - (self.generation - search.since) % search.every)
            workers.finish(partial(share_bands, sheets, layout.rows, band_rows, most, workers))
            sheets.advance(0, None, search)
        else:
            sheets.advance(most, durations, search)
        return most

    def advance_unevenly(self, counts: Counts, workers: Workers) -> None:
        """Advance each board by its own count. They are then at no one generation."""
        done, longest = 0, int(counts.max(initial=0))
        while done < longest:
            done += self.advance(longest - done, workers, counts - done)

    def load(self, board: Board, workers: Workers) -> None:
        """Copy in a caller's board, checking every cell."""

        def load_piece(piece: Piece) -> None:
            place = piece.boards.start, piece.rows.start
            if board.own_bytes is None or not self.sheets.pack(board.own_bytes[piece], *place):
                self.sheets.pack(board.narrow(piece), *place)

        self._workers_for(board, workers).each(load_piece, self._cut(board))

    def store(self, board: Board, box: Box, workers: Workers) -> None:
        """Copy all the cells out to a caller's board."""

        def store_piece(piece: Piece) -> None:
            own_bytes = board.own_bytes
            cells = piece.blank(board.shape[2]) if own_bytes is None else own_bytes[piece]
            self.sheets.unpack(cells, piece.boards.start, piece.rows.start)
            if own_bytes is None:
                board.widen(piece, cells)

        last_first = self._cut(board)[::-1]  # The last that was loaded may still be in cache.
        self._workers_for(board, workers).each(store_piece, last_first)

    def _cut(self, board: Board) -> list[Piece]:
        return list(pieces(board.shape, board.piece_cells, self.boards_together))

    def _workers_for(self, board: Board, workers: Workers) -> Workers:
        is_large = 8 * self.layout.size >= sizes.THREADED_CELLS
        return workers if is_large and board.thread_safe else ALONE

    def copy(self) -> Self:
        return self._with_cells(lambda cells: np.copyto(cells, self.sheets.cells))

    def _with_cells(self, fill: Callable[[Cells], object]) -> Self:
        """New boards like these, whose packed bytes `fill` writes."""
        new = type(self)(self.shape, self.settings)
        fill(new.sheets.cells)
        new.sheets.touch(0, self.layout.boards, 0, self.layout.rows)
        new.generation = self.generation
        return new
