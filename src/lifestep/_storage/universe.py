"""What every kind of storage can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from lifestep._base import sizes
from lifestep._base.blocks import Block
from lifestep._base.boxes import Box, box_at, moved, overlap
from lifestep._base.pieces import Piece, pieces
from lifestep._base.progress import Report, silent
from lifestep._base.symmetries import Operation
from lifestep._base.types import Cells, Coordinates, Counts, Indices, Mask
from lifestep._hashlife.nodes import Nodes, level_around, rows_of_leaves
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._step.boards.board import Board

LONE_BOARD = np.zeros(1, np.intp)


class Universe(ABC):
    """A board on the plane, or a batch of bounded ones. Boards are numbered as if flattened.

    A window's ranges ascend, and lie within the bounded axes. An exception at any moment leaves
    the cells whole, at `generation`.
    """

    settings: Settings
    batch_shape: tuple[int, ...] = ()
    boards = 1
    group = 1  # so many boards are best read or written together

    @property
    @abstractmethod
    def generation(self) -> int: ...

    @generation.setter
    @abstractmethod
    def generation(self, generation: int) -> None: ...

    @property
    def is_made_of_nodes(self) -> bool:
        """Whether `to_nodes` costs less than reading the box."""
        return False

    @abstractmethod
    def box(self) -> Box:
        """All of each bounded axis, and the live part of each open one."""

    @abstractmethod
    def populations(self) -> Counts:
        """One for each board. A lone board's is a Python integer in an array if it must be."""

    @abstractmethod
    def advance(self, most: int, workers: Workers, limits: Counts | None = None) -> int:
        """Take up to `most` generations, in a short time, and return how many that was.

        In a batch, no board takes more than its own limit.
        """

    def step(self, generations: int, workers: Workers, report: Report) -> None:
        done = 0
        while done < generations:
            done += self.advance(generations - done, workers)
            if report is not silent:  # the call would show in the time of one generation
                report(done)

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        """Store populations `every` generations apart in some first rows; return how many."""
        self.step(every, workers, silent)
        series[0] = self.populations()
        return 1

    @abstractmethod
    def read(self, boards: Indices, window: Box) -> Cells:
        """New cells, as (board, row, column)."""

    @abstractmethod
    def write(self, boards: Indices, window: Box, cells: Cells) -> None: ...

    def clear(self, window: Box) -> None:
        """Kill a lone board's cells in a window of any size."""
        rows, columns = window = overlap(window, self.box())
        self.write(LONE_BOARD, window, np.broadcast_to(np.uint8(0), (1, len(rows), len(columns))))

    @abstractmethod
    def get(self, coordinates: Coordinates) -> Any:
        """Single cells. IndexError if one is outside a bounded axis, as any negative index is."""

    @abstractmethod
    def set(self, coordinates: Coordinates, values: Cells) -> None:
        """The reverse of `get`, with the values flattened."""

    def reserve(self, box: Box, limited: bool = True) -> None:  # noqa: B027
        """Prepare for life in a box, or raise if that is `limited` by `max_cells` and too much."""

    def cut(self, window: Box) -> Iterator[Piece]:
        return pieces((self.boards, len(window[0]), len(window[1])), sizes.PIECE_CELLS, self.group)

    def scan(self, window: Box) -> Iterator[tuple[Piece, Cells]]:
        """A window of every board, a piece at a time."""
        for piece in self.cut(window):
            yield piece, self.read(piece.board_numbers(), (window[0][piece.rows], window[1]))

    def load(self, board: Board, workers: Workers) -> None:
        """Copy in a caller's board, checking every cell. Nothing may be alive yet."""
        rows, columns = box_at(0, 0, *board.shape[1:])
        for piece in pieces(board.shape, sizes.COPIED_CELLS):
            self.write(piece.board_numbers(), (rows[piece.rows], columns), board.narrow(piece))

    def store(self, board: Board, box: Box, workers: Workers) -> None:
        """Copy all of `box()` out to a caller's board of the same shape."""
        for piece, cells in self.scan(box):
            board.widen(piece, cells)

    def live_cells(self) -> Iterator[Counts]:
        """A lone board's live cells, as (row, column) pairs in row order, many at a time."""
        rows, columns = box = self.box()
        for piece, (cells,) in self.scan(box):
            down, across = np.divmod(np.flatnonzero(cells.view(np.bool_)), len(columns))
            yield np.stack([down + rows[piece.rows.start], across + columns.start], axis=1)

    def densities(self, window: Box, side: int) -> Counts:
        """The population of each square of a lone board's window, from its corner on."""
        side = min(side, max(1, *map(len, window)))
        alive = np.zeros([-(-len(span) // side) for span in window], np.int64)
        for piece, (cells,) in self.scan(window):
            if cells.any():
                top, lead = divmod(piece.rows.start, side)
                sums = _sum_runs(_sum_runs(cells, side, lead, side).T, side, 0, side**2).T
                alive[top : top + len(sums)] += sums
        return alive

    def to_nodes(self, shift: tuple[int, int] = (0, 0)) -> Nodes:
        """A lone board's cells, moved by `shift`."""
        level_around(box := moved(self.box(), *shift))
        back = -shift[0], -shift[1]

        def block(window: Box) -> Block:
            inside = overlap(window, box)
            margins = [
                (part.start - span.start, span.stop - part.stop)
                for part, span in zip(inside, window, strict=True)
            ]
            cells = np.pad(self.read(LONE_BOARD, moved(inside, *back))[0], margins)
            return Block.pack(cells, window[0].start, window[1].start)

        return Nodes.from_blocks(map(block, rows_of_leaves(box)))

    def load_nodes(
        self, nodes: Nodes, shift: tuple[int, int] = (0, 0), limited: bool = True
    ) -> None:
        """Copy in a lone board's cells, moved by `shift`. Nothing may be alive yet.

        They must land within the bounded axes. `limited` is as for `reserve`.
        """
        if all(box := moved(nodes.box(), *shift)):
            self.reserve(box, limited)
        for cells in nodes.live_cells():
            self.set(tuple((cells + shift).T), np.ones(len(cells), np.uint8))

    @abstractmethod
    def copy(self) -> Self: ...

    def take(self, boards: Indices) -> Self:
        """A flat batch of the given boards, which ascend. A lone board has only itself to give."""
        return self.copy()

    def combined_as_packed(self, other: Self, operation: Operation) -> Self | None:
        """A new universe, if the two are packed alike. They are alike as for `match`."""
        return None

    def become(self, other: Self) -> None:
        """Give up these cells for those of `other`, which shares them until it does the same."""
        vars(self).update(vars(other))

    def rewind(self, saved: Self) -> None:
        """Go back to a copy made earlier, freeing the present cells before taking more memory."""
        self.become(saved)
        saved.become(saved.copy())

    def fingerprint(self) -> int:
        """A hash of a lone board's cells and their place, to compare with its own other states."""
        box = self.box()
        return hash((box, *(hash(np.packbits(cells).tobytes()) for _, cells in self.scan(box))))

    def equals(self, other: "Universe") -> bool:
        """Whether the same cells are alive. Both have the same edges and batch shape."""
        rows, columns = box = self.box()
        if box != other.box():
            return False
        if self.is_made_of_nodes or other.is_made_of_nodes:
            return self.to_nodes().matches(other.to_nodes())
        for piece, cells in self.scan(box):
            window = rows[piece.rows], columns
            if not np.array_equal(cells, other.read(piece.board_numbers(), window)):
                return False
        return True

    def match(self, other: Self) -> Mask | None:
        """Which boards equal their twins in `other`, or None if none does."""
        return np.ones(1, np.bool_) if self.equals(other) else None


def _sum_runs(lines: Any, length: int, lead: int, most: int) -> Any:
    """Totals, none over `most`, of each `length` lines in turn; the first lacks `lead` of them."""
    starts = np.arange(-lead, len(lines), length).clip(0)
    dtype = np.min_scalar_type(min(most, 2**32 - 1))  # NumPy adds narrow integers many at a time
    if length > 8 and lines.strides[0] < 256:  # reduceat is quick only along long, close runs
        return np.add.reduceat(lines, starts, dtype=dtype)
    totals = np.zeros_like(lines, dtype, shape=(len(starts), lines.shape[1]))
    for first in range(min(length, len(lines))):
        run, part = (lead + first) // length, lines[first::length]
        totals[run : run + len(part)] += part
    return totals
