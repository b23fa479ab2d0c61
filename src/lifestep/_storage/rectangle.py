"""The universe with bounded edges: packed boards, with what a `World` needs of them."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self, cast

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import NOWHERE, Box, pieces
from lifestep._base.interrupts import finish
from lifestep._base.progress import Report, silent
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Operation
from lifestep._kernel.interface import CompiledSheets
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step import cycles
from lifestep._step.packed_boards import PackedBoards
from lifestep._storage.universe import Universe

_STATES = np.uint8(0), np.uint8(1)
_SCANNED_BYTES = 1 << 16  # This many are searched for life at a time.
_COUNTING_COST = 4  # A generation takes up to this many times as long when changes are counted.
_MOST_IN_A_BYTE = 255


class Rectangle(PackedBoards, Universe):
    @property
    def _is_compiled(self) -> bool:
        return self.settings.engine.COMPILED and self.layout.boards > 0

    # A compiled engine counts changes as it steps, 4 to 50 times as fast as copies are compared.
    looks_back: Any = _is_compiled

    def step(self, generations: int, workers: Workers, report: Report) -> None:
        if 0 < generations <= cycles.LONG_RUN and generations <= self.slice_generations:
            report(self.advance(generations, workers))  # One call of the engine does it all.
        else:
            cycles.run(self, generations, workers, report)

    def populations(self) -> Counts:
        totals = np.zeros(self.board_count, np.int64)
        if self.layout.boards:
            self.sheets.count(totals)
        return totals

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        """A compiled engine counts a whole slice in one call: 8 times as fast on a small board."""
        count = min(len(series), self.slice_generations // (every + 1))
        if not (count and workers is ALONE and self._is_compiled):
            return super().record(series, every, workers)
        cast(CompiledSheets, self.sheets).record_populations(series[:count], every)
        return count * every

    @property
    def _slice_pairs(self) -> int:
        """How many pairs of states the engine can compare between two chances for Ctrl-C."""
        return max(1, self.slice_generations // _COUNTING_COST)

    def record_changes(self, series: Counts, lag: int) -> int:
        if not self._is_compiled:
            return 0
        sheets = cast(CompiledSheets, self.sheets)
        if not sheets.asleep():
            sheets.record_changes(series[: self._slice_pairs], lag)
            return min(len(series), self._slice_pairs)
        sheets.record_changes(series[:1], lag)
        series[1:] = series[0]  # With a period of 1 or 2, all pairs are alike.
        self.step(len(series) - 1, ALONE, silent)
        return len(series)

    def tally_changes(self, totals: Counts, generations: int, lag: int, report: Report) -> int:
        if not self._is_compiled:
            return 0
        for some in _parts(range(generations), _MOST_IN_A_BYTE):
            tallies = np.zeros((8, self.layout.size), np.uint8)
            for part in _parts(some, self._slice_pairs):
                cast(CompiledSheets, self.sheets).tally_changes(tallies, len(part), lag)
                report(part.stop)
            counts = self._arranged(tallies)
            for piece in self.cut(self.box()):
                if some.start:
                    totals[piece] += counts[piece]
                else:  # Memory that is new is much quicker to write than to add to.
                    totals[piece] = counts[piece]
        return generations

    def _arranged(self, tallies: Cells) -> Cells:
        """What the engine has tallied, as (board, row, column)."""
        layout = self.layout
        planes = [layout.view(plane) for plane in tallies]
        if not layout.interleaved:
            return np.concatenate(planes, axis=2)[..., : layout.columns]
        by_lane = (layout.sheets, layout.rows, layout.columns, layout.vector)
        by_board = np.stack([np.moveaxis(plane.reshape(by_lane), 3, 1) for plane in planes], axis=2)
        return by_board.reshape(-1, layout.rows, layout.columns)[: layout.boards]

    def read(self, boards: Indices, window: Box) -> Cells:
        cells = np.empty((len(boards), len(window[0]), len(window[1])), np.uint8)
        if cells.size:
            self.sheets.read(np.asarray(boards, np.intp), *window, cells)
        return cells

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if cells.size:
            finish(partial(self.sheets.write, np.asarray(boards, np.intp), *window, cells))

    def take(self, boards: Indices) -> Self:
        """A new batch of the given boards."""
        taken = type(self)((len(boards), *self.shape[-2:]), self.settings.take(boards))
        taken.copy_boards(np.arange(len(boards), dtype=np.intp), self, boards)
        taken.generation = self.generation
        return taken

    def copy_boards(self, boards: Indices, source: Self, originals: Indices) -> None:
        """Overwrite some boards with boards of the same size from another batch."""
        rows, columns = self.box()
        shape = len(boards), len(rows), len(columns)
        for piece in pieces(shape, sizes.PIECE_CELLS, self.boards_together):
            window = rows[piece.rows], columns
            cells = source.read(originals[piece.boards], window)
            self.sheets.write(boards[piece.boards], *window, cells)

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
            return NOWHERE
        parts = np.array_split(cells, 1 + cells.size // _SCANNED_BYTES)
        live_rows = np.flatnonzero(np.concatenate([(part & real).any(axis=1) for part in parts]))
        rows, columns = (range(int(at[0]), int(at[-1]) + 1) for at in (live_rows, live_columns))
        return rows, columns

    def combined(self, other: Self, operation: Operation) -> Self:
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


def _parts(whole: range, length: int) -> Iterator[range]:
    return (whole[first : first + length] for first in range(0, len(whole), length))
