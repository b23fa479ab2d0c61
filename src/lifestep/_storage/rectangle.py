"""Boards of a fixed size, at one bit a cell."""

from functools import partial
from typing import Any, Self

import numpy as np

from lifestep._base.boxes import Box, as_slice
from lifestep._base.interrupts import finish
from lifestep._base.symmetries import Operation
from lifestep._base.types import Cells, Coordinates, Counts, Indices
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step.packed_boards import PackedBoards
from lifestep._storage.universe import Universe
from lifestep._storage.windows import read_window, write_window

_STATES = np.uint8(0), np.uint8(1)


class Rectangle(PackedBoards, Universe):
    def populations(self) -> Counts:
        totals = np.zeros(self.boards, np.int64)
        self.sheets.count(totals if self.layout.boards else totals[:0])
        return totals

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

    def combined_as_packed(self, other: Self, operation: Operation) -> Self:
        return self._twin(partial(operation, self.sheets.cells, other.sheets.cells))

    def equals(self, other: Universe) -> bool:
        if not isinstance(other, Rectangle) or other.layout != self.layout:
            return super().equals(other)
        same = self.match(other)
        return self.shape == other.shape and same is not None and bool(same.all())

    def fingerprint(self) -> int:
        return self.sheets.fingerprint()


def _first_live_row(cells: Cells, real: Cells) -> int:
    height = max(1, (1 << 16) // len(real))
    top = 0
    while not (piece := cells[top : top + height] & real).max():
        top += height
    return top + int((piece != 0).argmax()) // len(real)
