"""A rectangle that follows its pattern. An open axis is a dead edge, moved ahead of all life."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np

from lifestep._base import sizes
from lifestep._base.arguments import MAX_CELLS
from lifestep._base.boxes import (
    NOWHERE,
    Box,
    area,
    box_at,
    box_of_live,
    clip,
    contains,
    enclosing,
    extent,
    live_part,
)
from lifestep._base.errors import LimitError
from lifestep._base.pieces import pieces
from lifestep._base.symmetries import Operation
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._kernel.layout import choose_layout
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._step.boards.board import Board
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.universe import LONE_BOARD, Universe

_LEAST_MARGIN = 64
_ENDLESS = 1 << 62


class Growing(Universe):
    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        self.settings, self._open = settings, settings.open
        rows, columns = (1 if o else length for o, length in zip(self._open, shape, strict=True))
        self._rectangle = Rectangle((rows, columns), settings)
        self.stored = box_at(0, 0, rows, columns)  # where the rectangle lies on the plane
        self._room = 0  # generations for which no live cell can pass an open edge

    @property
    def generation(self) -> int:
        return self._rectangle.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._rectangle.generation = generation

    def box(self) -> Box:
        live = self._rectangle.live_box() if all(self.stored) else NOWHERE
        rows, columns = (
            (whole[part.start : part.stop] if part else part) if is_open else whole
            for whole, part, is_open in zip(self.stored, live, self._open, strict=True)
        )
        return rows, columns

    def populations(self) -> Counts:
        return self._rectangle.populations()

    def asleep(self) -> bool:
        """Whether any advance is known to be free."""
        return self._rectangle.sheets.asleep() or self._room > _ENDLESS // 2

    def advance(self, most: int, workers: Workers, limits: Counts | None = None) -> int:
        return self._within_room(most, lambda safe: self._rectangle.advance(safe, workers))

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        done = self.record_quickly(series, every, workers)
        return super().record(series, every, workers) if done is None else done

    def record_quickly(self, series: Counts, every: int, workers: Workers) -> int | None:
        """As `record`, as far as there is room without growing. None if there is none."""

        def record_within(room: int) -> int:
            if room < every:
                return 0
            return every * self._rectangle.record(series[: room // every], every, workers)

        return self._within_room(len(series) * every, record_within) // every or None

    def _within_room(self, most: int, advance: Callable[[int], int]) -> int:
        """Call `advance` with as many of the generations as keep life off the open edges."""
        if not self._rectangle.sheets.asleep():
            if self._room <= 0:
                self._make_room()
            most = min(most, self._room)
        room, self._room = self._room, 0  # so that an interrupt cannot leave it too large
        done = advance(most)
        self._room = room - done
        return done

    def _clip(self, window: Box) -> tuple[tuple[Any, ...], Box]:
        """An index to the stored part of a window's cells, and where that is in the rectangle."""
        (down, rows), (across, columns) = (
            clip(span, stored.start, len(stored))
            for span, stored in zip(window, self.stored, strict=True)
        )
        return (..., down, across), (rows, columns)

    def read(self, boards: Indices, window: Box) -> Cells:
        part, inside = self._clip(window)
        stored = self._rectangle.read(boards, inside)
        if stored.shape == (shape := (len(boards), *map(len, window))):
            return stored
        cells = np.zeros(shape, np.uint8)
        cells[part] = stored
        return cells

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        if all(live := live_part(window, cells[0])):
            self.reserve(live)
        self._paste(window, cells)

    def _paste(self, window: Box, cells: Cells) -> None:
        part, inside = self._clip(window)
        self._rectangle.write(LONE_BOARD, inside, cells[part])

    def _locate(self, coordinates: Coordinates) -> tuple[Mask, Coordinates]:
        """Which of some cells are stored, and where those are in the rectangle."""
        axes = np.broadcast_arrays(*coordinates)
        inside = np.ones(axes[0].shape, np.bool_)
        for axis, stored, is_open in zip(axes, self.stored, self._open, strict=True):
            within = (axis >= stored.start) & (axis < stored.stop)
            if not (is_open or within.all()):
                raise IndexError("a cell is outside the bounded axis")
            inside &= within
        return inside, tuple(
            axis[inside].astype(np.int64) - stored.start
            for axis, stored in zip(axes, self.stored, strict=True)
        )

    def _locate_one(self, coordinates: Coordinates) -> Coordinates:
        """The same for one stored cell, without NumPy's overheads; for any others, nothing."""
        (row, column), (rows, columns) = coordinates, self.stored
        if type(row) is type(column) is int and row in rows and column in columns:
            return row - rows.start, column - columns.start
        return ()

    def get(self, coordinates: Coordinates) -> Any:
        if cell := self._locate_one(coordinates):
            return self._rectangle.get(cell)
        inside, stored = self._locate(coordinates)
        values = np.zeros(inside.shape, np.uint8)
        values[inside] = self._rectangle.get(stored)
        return values[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        if not (cell := self._locate_one(coordinates)):
            self._locate(coordinates)  # a cell outside a bounded axis is refused before any growth
        if all(live := box_of_live(coordinates, values)):
            self.reserve(live)
        if cell:
            self._rectangle.set(cell, values)
        else:
            inside, stored = self._locate(coordinates)
            self._rectangle.set(stored, values[inside.ravel()])

    def load(self, board: Board, workers: Workers) -> None:
        """Find how much lives first, so as to grow only once."""
        live, (rows, columns) = NOWHERE, box_at(0, 0, *board.shape[1:])
        for piece in pieces(board.shape, sizes.COPIED_CELLS):
            live = enclosing(live, live_part((rows[piece.rows], columns), board.narrow(piece)[0]))
        if all(live):
            self.reserve(live)
            for piece in pieces(board.shape, sizes.COPIED_CELLS):
                self._paste((rows[piece.rows], columns), board.narrow(piece))

    def reserve(self, box: Box, limited: bool = True) -> None:
        if contains(self.stored, box):
            self._room = min(self._room, self._margin(box, self.stored))
            return
        live = self.box()
        self._move_to(self._with_margins(enclosing(live, box), 0, limited), live)

    def _margin(self, box: Box, stored: Box) -> int:
        return min(
            min(inner.start - outer.start, outer.stop - inner.stop)
            for inner, outer, is_open in zip(box, stored, self._open, strict=True)
            if is_open
        )

    def _make_room(self) -> None:
        box = self.box()
        if not all(box):
            self._room = _ENDLESS  # nothing is born from nothing
            return
        margin = self._margin(box, self.stored)
        if margin < _LEAST_MARGIN // 2:
            wider = self._with_margins(box, least_margin=int(margin == 0))
            if self._margin(box, wider) > margin:
                self._move_to(wider, box)
        self._room = self._margin(box, self.stored)

    def _with_margins(self, box: Box, least_margin: int, limited: bool = True) -> Box:
        """Margins in step with the box's size, or as wide as the limit allows."""
        vector = self.settings.engine.VECTOR_BYTES
        most_forgiven = max(self.settings.max_cells, MAX_CELLS)
        margins = [_LEAST_MARGIN + extent(span) // 16 for span in box]
        while True:
            rows, columns = (
                range(span.start - margin, span.stop + margin) if is_open else whole
                for span, margin, whole, is_open in zip(
                    box, margins, self.stored, self._open, strict=True
                )
            )
            if self._open[1]:
                spare = -extent(columns) % (8 * vector)  # would only be padding
                columns = range(columns.start - spare // 2, columns.stop + (spare + 1) // 2)
            needed = 8 * choose_layout(1, extent(rows), extent(columns), vector).size
            is_forgiven = not (limited or any(margins)) and area(box) <= most_forgiven
            if needed <= self.settings.max_cells or is_forgiven:
                return rows, columns
            if max(margins) <= least_margin:
                raise LimitError(
                    f"a pattern of {extent(box[0]):,} x {extent(box[1]):,} cells needs {needed:,} "
                    f"cells of storage, over the limit of {self.settings.max_cells:,}; "
                    "raise max_cells, or bound the edges",
                )
            margins = [max(least_margin, margin // 2) for margin in margins]

    def _move_to(self, stored: Box, live: Box) -> None:
        moved = copy(self)
        moved._rectangle = Rectangle((len(stored[0]), len(stored[1])), self.settings)
        moved.stored, moved._room, moved.generation = stored, 0, self.generation
        for piece in self.cut(live):
            window = live[0][piece.rows], live[1]
            if self._rectangle.may_live_in(self._clip(window)[1][0]):
                moved._paste(window, self.read(LONE_BOARD, window))
        self.become(moved)

    def copy(self) -> Self:
        twin = copy(self)
        twin._rectangle = self._rectangle.copy()
        return twin

    def combined_as_packed(self, other: Self, operation: Operation) -> Self | None:
        if self.stored != other.stored:
            return None
        twin = copy(self)
        twin._rectangle = self._rectangle.combined_as_packed(other._rectangle, operation)
        twin._room = min(self._room, other._room)
        return twin

    def match(self, other: Self) -> Mask | None:
        """`other` may be moved to lie where this one does."""
        if self.stored != other.stored:
            live = other.box()
            if all(live) and not contains(self.stored, live):
                return None
            other._move_to(self.stored, live)
        return self._rectangle.match(other._rectangle)
