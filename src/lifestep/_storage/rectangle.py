"""The universe with bounded edges: packed boards, with what a `World` needs of them."""

from functools import partial
from typing import Any, Self, cast

import numpy as np

from lifestep._base.boxes import Box, as_slice
from lifestep._base.interrupts import finish
from lifestep._base.progress import Report
from lifestep._base.symmetries import Operation
from lifestep._base.types import Cells, Coordinates, Counts, Indices
from lifestep._kernel.interface import CompiledSheets
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step import cycles
from lifestep._step.packed_boards import PackedBoards
from lifestep._storage.universe import Universe

_STATES = np.uint8(0), np.uint8(1)
_SCANNED_BYTES = 1 << 16  # So many are searched for life at a time.


class Rectangle(PackedBoards, Universe):
    @property
    def compiled_sheets(self) -> CompiledSheets | None:
        """The sheets, if they hold any cells and their engine is compiled."""
        is_compiled = self.settings.engine.THREADED
        return cast(CompiledSheets, self.sheets) if is_compiled and self.layout.boards else None

    def step(self, generations: int, workers: Workers, report: Report) -> None:
        if generations > cycles.LONG_RUN:
            cycles.run(self, generations, workers, report)
        else:
            Universe.step(self, generations, workers, report)

    def populations(self) -> Counts:
        totals = np.zeros(self.boards, np.int64)
        if self.layout.boards:
            self.sheets.count(totals)
        return totals

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        count = min(len(series), self.slice_generations // (every + 1))
        if not (count and workers is ALONE and self.compiled_sheets):
            return super().record(series, every, workers)
        self.compiled_sheets.record_populations(series[:count], every)
        return count

    def add_tallies(self, tallies: Cells, totals: Counts) -> None:
        """Add what `tally_changes` has counted to totals that are (board, row, column)."""
        layout = self.layout
        for bit, plane in enumerate(tallies):
            counts = layout.view(plane)
            if layout.interleaved:
                part = totals[bit::8]
                by_lane = counts.reshape(layout.sheets, layout.rows, layout.columns, layout.vector)
                by_board = np.moveaxis(by_lane, 3, 1).reshape(-1, layout.rows, layout.columns)
                part += by_board[: len(part)]
            else:
                part = totals[..., bit * layout.span : (bit + 1) * layout.span]
                part += counts[..., : part.shape[-1]]

    def read(self, boards: Indices, window: Box) -> Cells:
        cells = np.empty((len(boards), len(window[0]), len(window[1])), np.uint8)
        if cells.size:
            self.sheets.read(boards, *window, cells)
        return cells

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if cells.size:
            finish(partial(self.sheets.write, boards, *window, cells))

    def take(self, boards: Indices) -> Self:
        """A new batch of the given boards."""
        taken = type(self)((len(boards), *self.shape[-2:]), self.settings.take(boards))
        rows, columns = box = self.box()
        for piece in taken.cut(box):
            cells = self.read(boards[piece.boards], (rows[piece.rows], columns))
            taken.sheets.pack(cells, piece.boards.start, piece.rows.start)
        taken.generation = self.generation
        return taken

    def get(self, coordinates: Coordinates) -> Any:
        indices = self._flatten(coordinates)
        if type(indices) is int:
            return _STATES[self.sheets.peek_one(indices)]
        values = np.empty(indices.shape, np.uint8)
        self.sheets.peek(indices.ravel(), values.ravel())
        return values[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        indices = self._flatten(coordinates)
        if type(indices) is int:
            self.sheets.poke_one(indices, values.item())
        else:
            self.sheets.poke(indices.ravel(), values)

    def _flatten(self, coordinates: Coordinates) -> Any:
        """The cells' numbers in C order. For one cell, plain integers are quicker than NumPy."""
        flat = 0
        for axis, index in enumerate(coordinates):
            length = self.shape[axis]
            if type(index) is not int or not 0 <= index < length:
                try:
                    return np.ravel_multi_index(coordinates, self.shape)
                except (TypeError, ValueError) as error:
                    raise IndexError(error) from None
            flat = flat * length + index
        return flat

    def live_box(self) -> Box:
        """The rows and columns of a lone board from its first live cell to its last."""
        cells, real = self.layout.view(self.sheets.cells)[0], self.layout.real_cells()
        all_rows = np.bitwise_or.reduce(cells.view(np.uint64), axis=0).view(np.uint8) & real
        by_strip = np.unpackbits(all_rows[None], axis=0, bitorder="little")
        live_columns = np.flatnonzero(by_strip)
        if not len(live_columns):
            return range(0), range(0)
        top = _first_live_row(cells, real)
        bottom = len(cells) - _first_live_row(cells[::-1], real)
        return range(top, bottom), range(int(live_columns[0]), int(live_columns[-1]) + 1)

    def may_live_in(self, rows: range) -> bool:
        return bool(self.layout.view(self.sheets.cells)[0, as_slice(rows)].max(initial=0))

    def combined_as_packed(self, other: Self, operation: Operation) -> Self:
        return self._with_cells(partial(operation, self.sheets.cells, other.sheets.cells))

    def equals(self, other: Universe) -> bool:
        is_packed_alike = (
            isinstance(other, Rectangle)
            and type(other.sheets) is type(self.sheets)
            and (other.shape, other.layout) == (self.shape, self.layout)
        )
        if is_packed_alike:
            return self.sheets.equals(cast(Rectangle, other).sheets)
        return super().equals(other)

    def fingerprint(self) -> int:
        return self.sheets.fingerprint()


def _first_live_row(cells: Cells, real: Cells) -> int:
    height = max(1, _SCANNED_BYTES // len(real))
    for top in range(0, len(cells), height):
        piece = cells[top : top + height] & real
        if piece.max():
            break
    return top + int((piece != 0).argmax()) // len(real)
