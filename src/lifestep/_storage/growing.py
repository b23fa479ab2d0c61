"""A rectangle that follows its pattern. An open axis is a dead edge, moved ahead of all life.

It holds a world with one open axis, and the whole plane where tiles cannot: with `skip=False`, or
on the `python` engine.
"""

from collections.abc import Callable
from copy import copy
from functools import partial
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
    clipped,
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
from lifestep._base.types import Cells, Coordinates, Counts, Indices
from lifestep._hashlife.nodes import level_around
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import ALONE, Workers
from lifestep._step.boards import Board
from lifestep._step.cycles import LONG_RUN
from lifestep._storage.rectangle import Rectangle
from lifestep._storage.settling import brent_waits
from lifestep._storage.universe import (
    LONE_BOARD,
    Universe,
    cells_within,
    forwarded,
    get_within,
    read_within,
)

_LEAST_MARGIN = 64  # An open edge is put this far from life, if `max_cells` allows.
_ENDLESS = 1 << 62
_COMPARED_EVERY = 120  # A cycle is found at a multiple of both this and its period.


class Growing(Universe):
    most_cells_by_pieces = 1 << 30  # It is slow to load from nodes.
    generation = forwarded("_rectangle.generation")

    def __init__(self, shape: tuple[int, ...], settings: Settings) -> None:
        self.settings, self._open = settings, settings.open
        rows = 1 if self._open[0] else shape[0]
        columns = 1 if self._open[1] else shape[1]
        self._rectangle = Rectangle((rows, columns), settings)
        self._stored = box_at(0, 0, rows, columns)  # The rectangle lies here on the plane.
        self._room = 0  # For this many generations, no live cell can pass an open edge.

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

    # Generations.

    def step(self, generations: int, workers: Workers, report: Report) -> None:
        if generations > LONG_RUN and self.settings.skip:
            done = self._skip_cycle(generations, workers, report)
            generations, report = generations - done, shifted(report, done)
        Universe.step(self, generations, workers, report)  # super() would slow a single step.

    def _skip_cycle(self, generations: int, workers: Workers, report: Report) -> int:
        """Seek a repeat, perhaps displaced, in a run's first fifth. Return the generations done."""
        done = 0
        for since, wait in brent_waits(_COMPARED_EVERY, generations // 5):
            snapshot, population, (rows, columns) = self.copy(), self.populations(), self.box()
            while done < since + wait:
                if self._rectangle.sheets.asleep():
                    return done
                super().step(_COMPARED_EVERY, workers, shifted(report, done))
                done += _COMPARED_EVERY
                if self.populations() != population:
                    continue
                box = self.box()
                down, across = box[0].start - rows.start, box[1].start - columns.start
                if self.equals(snapshot._displaced(down, across)):
                    laps, rest = divmod(generations - done, done - since)
                    self._leap(laps * (done - since), laps * down, laps * across)
                    report(generations - rest)
                    return generations - rest
        return done

    def _leap(self, generations: int, down: int, across: int) -> None:
        """Skip generations in which the pattern only moves."""
        if down or across:
            level_around(moved(self.box(), down, across))  # It raises if that is beyond the plane.
        later = self._displaced(down, across).copy()
        later.generation += generations
        self.become(later)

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
                return self._rectangle.advance(room, workers)
            return self._rectangle.record(series[: room // every], every, workers)

        return self._within_room(len(series) * every, record_within)

    def record_changes(self, series: Counts, lag: int) -> int:
        """The rectangle counts, 10 to 100 times as fast as copies are compared.

        It counts against earlier states, which it loses when it grows. So for a lag of 2, the
        counting is done by a copy that is one generation ahead.
        """

        def record_within(room: int) -> int:
            boards = self._rectangle
            if lag == 1 or boards.sheets.asleep():
                return boards.record_changes(series[:room], lag)
            if room < lag:
                return 0
            ahead = boards.copy()
            ahead.advance(1, ALONE)
            count = ahead.record_changes(series[: room - 1], lag)
            boards.step(count, ALONE, silent)
            return count

        if self._room < lag:
            self._room = 0  # `_within_room` then makes more.
        return self._within_room(len(series), record_within)

    def _within_room(self, most: int, advance: Callable[[int], int]) -> int:
        """Call `advance` with as many of the generations as keep life off the open edges."""
        if not self._rectangle.sheets.asleep():
            if self._room <= 0:
                self._make_room()
            most = min(most, self._room)
        room, self._room = self._room, 0  # An interrupt must not leave it too large.
        done = advance(most)
        self._room = room - done
        return done

    # Reading and editing.

    def _from_corner(self, window: Box) -> Box:
        """A window, which may have steps, counted from the rectangle's corner."""
        rows, columns = (
            range(lines.start - stored.start, lines.stop - stored.start, lines.step)
            for lines, stored in zip(window, self._stored, strict=True)
        )
        return rows, columns

    def read(self, boards: Indices, window: Box) -> Cells:
        read_stored = partial(self._rectangle.read, boards)
        return read_within(self._from_corner(window), self._rectangle.box(), read_stored)

    def write(self, boards: Indices, window: Box, cells: Cells) -> None:
        self.reserve(live_part(window, cells[0]))
        self._write_stored_part(window, cells)

    def _write_stored_part(self, window: Box, cells: Cells) -> None:
        part, inside = clipped(self._from_corner(window), self._rectangle.box())
        self._rectangle.write(LONE_BOARD, inside, cells[:, *part])

    def _check_bounded_axis(self, coordinates: Coordinates) -> None:
        axes = np.broadcast_arrays(*coordinates)
        for axis, lines, is_open in zip(axes, self._stored, self._open, strict=True):
            if not (is_open or ((axis >= 0) & (axis < lines.stop)).all()):
                raise IndexError("a cell is outside the bounded axis")

    def _in_rectangle(self, rows: Any, columns: Any) -> Coordinates:
        return rows - self._stored[0].start, columns - self._stored[1].start

    def get(self, coordinates: Coordinates) -> Any:
        def get_stored(rows: Any, columns: Any) -> Any:
            return self._rectangle.get(self._in_rectangle(rows, columns))

        if is_one_cell(coordinates, self._stored):
            return get_stored(*coordinates)
        self._check_bounded_axis(coordinates)
        return get_within(coordinates, self._stored, get_stored)

    def set(self, coordinates: Coordinates, values: Cells) -> None:
        is_one = is_one_cell(coordinates, self._stored)
        if not is_one:
            self._check_bounded_axis(coordinates)
        self.reserve(box_of_live(coordinates, values))
        if not is_one:
            inside, rows, columns = cells_within(coordinates, self._stored)
            coordinates, values = (rows, columns), values[inside.ravel()]
        self._rectangle.set(self._in_rectangle(*coordinates), values)

    def load(self, board: Board, workers: Workers) -> None:
        """Finding the live part first, and growing only once, makes this 3 times as fast."""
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
        if not all(box):
            return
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
            self._room = _ENDLESS  # Nothing is born in an empty world.
            return
        margin = self._margin(box, self._stored)
        if margin < _LEAST_MARGIN // 2:
            wider = self._with_margins(box, least_margin=0 if margin else 1)
            if self._margin(box, wider) > margin:
                self._move_to(wider, box)
        self._room = self._margin(box, self._stored)

    def _with_margins(self, box: Box, least_margin: int, limited: bool = True) -> Box:
        """A box with margins in step with its size, or else as wide as the limit allows."""
        max_cells = self.settings.max_cells
        margins = [_LEAST_MARGIN + extent(span) // 16 for span in box]
        while True:
            rows, columns = self._widened(box, margins)
            needed = 8 * self.settings.layout(1, extent(rows), extent(columns)).size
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
            twin._write_stored_part(window, self.read(LONE_BOARD, window))
        self.become(twin)
