"""A rectangle that follows its pattern. An open axis is a dead edge, moved ahead of all life.

It holds a world with one open axis, and the whole plane where tiles cannot: with `skip=False`, or
on the `python` engine.
"""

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
    is_one_cell,
    live_part,
    moved,
    pieces,
)
from lifestep._base.errors import LimitError
from lifestep._base.progress import Report, shifted, silent
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._hashlife.nodes import level_around
from lifestep._kernel.layout import choose_layout
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step.boards import Board
from lifestep._step.cycles import LONG_RUN
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.universe import LONE_BOARD, Universe

_LEAST_MARGIN = 64  # unless the limit on storage forbids it
_ENDLESS = 1 << 62
_COMPARED_EVERY = 120  # generations; a cycle is found at a multiple of both this and its period


class Growing(Universe):
    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        self.settings, self._open = settings, settings.open
        rows = 1 if self._open[0] else shape[0]
        columns = 1 if self._open[1] else shape[1]
        self._rectangle = Rectangle((rows, columns), settings)
        self._stored = box_at(0, 0, rows, columns)  # where the rectangle lies on the plane
        self._room = 0  # generations for which no live cell can pass an open edge

    @property
    def generation(self) -> int:
        return self._rectangle.generation

    @generation.setter
    def generation(self, generation: int) -> None:
        self._rectangle.generation = generation

    def box(self) -> Box:
        live = self._rectangle.live_box() if all(self._stored) else NOWHERE
        spans = list(self._stored)
        for axis, part in enumerate(live):
            if self._open[axis]:
                spans[axis] = spans[axis][part.start : part.stop] if part else part
        return spans[0], spans[1]

    def populations(self) -> Counts:
        return self._rectangle.populations()

    def copy(self) -> Self:
        twin = copy(self)
        twin._rectangle = self._rectangle.copy()
        return twin

    def equals(self, other: Universe) -> bool:
        if isinstance(other, Growing) and other._stored == self._stored:
            return self._rectangle.equals(other._rectangle)
        return super().equals(other)

    # Generations.

    def step(self, generations: int, workers: Workers, report: Report) -> None:
        if generations > LONG_RUN and self.settings.skip:
            done = self._skip_cycle(generations, workers, report)
            generations, report = generations - done, shifted(report, done)
        Universe.step(self, generations, workers, report)  # super() would show in one generation

    def _skip_cycle(self, generations: int, workers: Workers, report: Report) -> int:
        """Seek a repeat in the first fifth of a run, and skip its laps. Return what was done.

        This is Brent's method, as for bounded boards, but the pattern may come back displaced.
        """
        done = since = 0
        while done < generations // 5 and not self._rectangle.sheets.asleep():
            if done >= 2 * since:
                snapshot, since = self.copy(), done
                population, (rows, columns) = self.populations(), self.box()
            super().step(_COMPARED_EVERY, workers, shifted(report, done))
            done += _COMPARED_EVERY
            if self.populations() != population:
                continue
            box = self.box()
            down, across = box[0].start - rows.start, box[1].start - columns.start
            if self.equals(snapshot._displaced(down, across)):
                laps, rest = divmod(generations - done, done - since)
                if down or across:
                    level_around(moved(box, laps * down, laps * across))  # It raises if too far.
                later = self._displaced(laps * down, laps * across).copy()
                later.generation += laps * (done - since)
                self.become(later)
                report(generations - rest)
                return generations - rest
        return done

    def _displaced(self, down: int, across: int) -> Self:
        """The same rectangle, not a copy, at another place on the plane."""
        twin = copy(self)
        twin._stored = moved(self._stored, down, across)
        return twin

    def advance(self, most: int, workers: Workers) -> int:
        return self._within_room(most, lambda safe: self._rectangle.advance(safe, workers))

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        def record_within(room: int) -> int:
            if room < every:
                return 0
            return every * self._rectangle.record(series[: room // every], every, workers)

        recorded = self._within_room(len(series) * every, record_within) // every
        return recorded or super().record(series, every, workers)

    def record_changes(self, series: Counts, lag: int) -> int:
        def record_within(room: int) -> int:
            boards = self._rectangle
            if lag == 1 or boards.sheets.asleep():
                return boards.record_past_changes(series[:room], lag)
            if room < lag:
                return 0
            ahead = boards.copy()
            ahead.advance(1, ALONE)
            count = ahead.record_past_changes(series[: room - 1], lag)
            boards.step(count, ALONE, silent)
            return count

        if not self._rectangle.compiled_sheets:
            return 0
        if self._room < lag:
            self._room = 0  # so that more is made
        return self._within_room(len(series), record_within)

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

    # Reading and editing.

    def _clip(self, window: Box) -> tuple[tuple[Any, ...], Box]:
        """An index to the stored part of a window's cells, and where that is in the rectangle."""
        down, rows = clip(window[0], self._stored[0].start, len(self._stored[0]))
        across, columns = clip(window[1], self._stored[1].start, len(self._stored[1]))
        return (..., down, across), (rows, columns)

    def read(self, boards: Indices, window: Box) -> Cells:
        shape = len(boards), len(window[0]), len(window[1])
        part, inside = self._clip(window)
        stored = self._rectangle.read(boards, inside)
        if stored.shape == shape:
            return stored
        cells = np.zeros(shape, np.uint8)
        cells[part] = stored
        return cells

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        live = live_part(window, cells[0])
        if all(live):
            self.reserve(live)
        self._write_stored_part(window, cells)

    def _write_stored_part(self, window: Box, cells: Cells) -> None:
        part, inside = self._clip(window)
        self._rectangle.write(LONE_BOARD, inside, cells[part])

    def _locate(self, coordinates: Coordinates) -> tuple[Mask, Coordinates]:
        """Which of some cells are stored, and where those are in the rectangle."""
        axes = np.broadcast_arrays(*coordinates)
        inside = np.ones(axes[0].shape, np.bool_)
        for axis, stored, is_open in zip(axes, self._stored, self._open, strict=True):
            within = (axis >= stored.start) & (axis < stored.stop)
            if not (is_open or within.all()):
                raise IndexError("a cell is outside the bounded axis")
            inside &= within
        return inside, tuple(
            axis[inside].astype(np.int64) - stored.start
            for axis, stored in zip(axes, self._stored, strict=True)
        )

    def _locate_one(self, coordinates: Coordinates) -> Coordinates:
        """The same for one stored cell, without NumPy's overheads. For any others it is empty."""
        if not is_one_cell(coordinates, self._stored):
            return ()
        (row, column), (rows, columns) = coordinates, self._stored
        return row - rows.start, column - columns.start

    def get(self, coordinates: Coordinates) -> Any:
        cell = self._locate_one(coordinates)
        if cell:
            return self._rectangle.get(cell)
        inside, stored = self._locate(coordinates)
        values = np.zeros(inside.shape, np.uint8)
        values[inside] = self._rectangle.get(stored)
        return values[()]

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        cell = self._locate_one(coordinates)
        if not cell:
            self._locate(coordinates)  # a cell outside a bounded axis is refused before any growth
        live = box_of_live(coordinates, values)
        if all(live):
            self.reserve(live)
        if cell:
            self._rectangle.set(cell, values)
        else:
            inside, stored = self._locate(coordinates)
            self._rectangle.set(stored, values[inside.ravel()])

    def load(self, board: Board, workers: Workers) -> None:
        """Find how much lives first, so as to grow only once."""
        rows, columns = box_at(0, 0, *board.shape[1:])
        live = NOWHERE
        for piece in pieces(board.shape, sizes.COPIED_CELLS):
            window = rows[piece.rows], columns
            live = enclosing(live, live_part(window, board.narrow(piece)[0]))
        if all(live):
            self.reserve(live)
            for piece in pieces(board.shape, sizes.COPIED_CELLS):
                self._write_stored_part((rows[piece.rows], columns), board.narrow(piece))

    # Growing.

    def reserve(self, box: Box, limited: bool = True) -> None:
        if contains(self._stored, box):
            self._room = min(self._room, self._margin(box, self._stored))
            return
        live = self.box()
        self._move_to(self._with_margins(enclosing(live, box), 0, limited), live)

    def _margin(self, box: Box, stored: Box) -> int:
        """The least distance from a box to an open edge."""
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
        margin = self._margin(box, self._stored)
        if margin < _LEAST_MARGIN // 2:
            wider = self._with_margins(box, least_margin=0 if margin else 1)
            if self._margin(box, wider) > margin:
                self._move_to(wider, box)
        self._room = self._margin(box, self._stored)

    def _with_margins(self, box: Box, least_margin: int, limited: bool = True) -> Box:
        """A box with margins in step with its size, or else as wide as the limit allows."""
        vector = self.settings.engine.VECTOR_BYTES
        max_cells = self.settings.max_cells
        margins = [_LEAST_MARGIN + extent(span) // 16 for span in box]
        while True:
            rows, columns = self._widened(box, margins)
            needed = 8 * choose_layout(1, extent(rows), extent(columns), vector).size
            if needed <= max_cells:
                return rows, columns
            if not limited and not any(margins) and area(box) <= max(max_cells, MAX_CELLS):
                return rows, columns
            if max(margins) <= least_margin:
                raise LimitError(
                    f"a pattern of {extent(box[0]):,} x {extent(box[1]):,} cells needs {needed:,} "
                    f"cells of storage, over the limit of {max_cells:,}; "
                    "raise max_cells, or bound the edges",
                )
            margins = [max(least_margin, margin // 2) for margin in margins]

    def _widened(self, box: Box, margins: list[int]) -> Box:
        rows, columns = self._stored
        if self._open[0]:
            rows = range(box[0].start - margins[0], box[0].stop + margins[0])
        if self._open[1]:
            # Columns that would only be padding may as well be margin.
            width = extent(box[1]) + 2 * margins[1]
            padding = -width % (8 * self.settings.engine.VECTOR_BYTES)
            left = box[1].start - margins[1] - padding // 2
            columns = range(left, left + width + padding)
        return rows, columns

    def _move_to(self, stored: Box, live: Box) -> None:
        twin = copy(self)
        twin._rectangle = Rectangle((len(stored[0]), len(stored[1])), self.settings)
        twin._stored, twin._room, twin.generation = stored, 0, self.generation
        for piece in self.cut(live):
            window = live[0][piece.rows], live[1]
            _, (stored_rows, _) = self._clip(window)
            if self._rectangle.may_live_in(stored_rows):
                twin._write_stored_part(window, self.read(LONE_BOARD, window))
        self.become(twin)
