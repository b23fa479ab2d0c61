"""What every kind of storage can do.

A kind must write the abstract methods. The others work by way of those, and a kind overrides any
that it can do faster. A few are only short cuts: by default they do nothing, and the caller then
takes the general way.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any, Self

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import Block, Box, Piece, box_at, clipped, overlap, pieces, squares_across
from lifestep._base.progress import Report, silent
from lifestep._base.types import (
    CellList,
    Cells,
    Coordinates,
    Counts,
    Indices,
    Mask,
    Operation,
    Shares,
)
from lifestep._hashlife.nodes import Nodes, level_around, rows_of_leaves
from lifestep._kernel.settings import Settings
from lifestep._kernel.workers import Workers
from lifestep._step.boards import Board

LONE_BOARD = np.zeros(1, np.intp)


class Universe(ABC):
    """A board on the plane, or a batch of bounded ones. Boards are numbered as if flattened.

    A window's ranges ascend, and lie within the bounded axes. An exception at any moment leaves
    the cells whole, at `generation`.
    """

    settings: Settings
    generation: int
    batch_shape: tuple[int, ...] = ()
    board_count = 1
    boards_together = 1  # This many share their bytes, and are best read or written at once.
    # For a larger open box, algebra.py uses nodes, which are next to free for a regular pattern.
    most_cells_by_pieces = 1 << 25
    looks_back = False  # Whether changes are counted against earlier states, and not later ones.

    # Generations

    @abstractmethod
    def advance(self, most: int, workers: Workers) -> int:
        """Take up to `most` generations in a short time, and return how many, which may be 0."""

    def step(self, generations: int, workers: Workers, report: Report) -> None:
        done = 0
        while done < generations:
            done += self.advance(generations - done, workers)
            if report is not silent:  # The call would show in the time of one generation.
                report(done)

    def record(self, series: Counts, every: int, workers: Workers) -> int:
        """As `advance`, and fill the next row with populations after each `every` generations."""
        done = self.advance(every, workers)
        if done == every:
            series[0] = self.populations()
        return done

    def record_changes(self, series: Counts, lag: int) -> int:
        """A short cut: fill some first rows, taking a generation for each, and return how many.

        The row filled on the way from generation g counts the cells that differ between g and
        g + `lag`. A kind that `looks_back` compares g + 1 - `lag` with g + 1 instead.
        """
        return 0

    def tally_changes(self, totals: Counts, generations: int, lag: int, report: Report) -> int:
        """A short cut: count the same changes for each cell, and return the generations taken."""
        return 0

    # Reading cells

    @abstractmethod
    def box(self) -> Box:
        """All of each bounded axis, and the live part of each open one."""

    @abstractmethod
    def populations(self) -> Counts:
        """One for each board. If a lone board's does not fit int64, the array holds an object."""

    @abstractmethod
    def read(self, boards: Indices, window: Box) -> Cells:
        """New cells, as (board, row, column)."""

    @abstractmethod
    def get(self, coordinates: Coordinates) -> Any:
        """Single cells. IndexError if one is outside a bounded axis, as any negative index is."""

    def cut(self, window: Box) -> Iterator[Piece]:
        """A window of every board, in pieces that are small enough to unpack."""
        shape = self.board_count, len(window[0]), len(window[1])
        return pieces(shape, sizes.PIECE_CELLS, self.boards_together)

    def scan(self, window: Box) -> Iterator[tuple[Piece, Cells]]:
        """Each of those pieces, with its cells."""
        for piece in self.cut(window):
            yield piece, self.read(piece.board_numbers(), (window[0][piece.rows], window[1]))

    def store(self, board: Board, box: Box, workers: Workers) -> None:
        """Copy all of `box()` out to a caller's board of the same shape."""
        for piece, cells in self.scan(box):
            board.widen(piece, cells)

    def live_cells(self) -> Iterator[CellList]:
        """A lone board's live cells, as (row, column) pairs in row order, many at a time."""
        rows, columns = self.box()
        for piece, (cells,) in self.scan((rows, columns)):
            places = np.flatnonzero(cells.view(np.bool_)).astype(np.int64, copy=False)
            down, across = np.divmod(places, len(columns))
            yield np.stack([down + rows[piece.rows.start], across + columns.start], axis=1)

    def densities(self, window: Box, side: int) -> Shares:
        """The share alive of each square of each board, from the corner of a window.

        The window has no steps, and may reach past any edge. Cells outside it count as dead.
        """
        shares = np.zeros((self.board_count, *squares_across(window, side)))
        (down, across), inside = clipped(window, self.box())
        left, columns_before = divmod(across.start, side)
        for piece, cells in self.scan(inside):
            if cells.max():
                top, rows_before = divmod(down.start + piece.rows.start, side)
                by_rows = _sum_runs(cells, 1, side, rows_before, most=side)
                totals = _sum_runs(by_rows, 2, side, columns_before, most=side**2)
                _, height, width = totals.shape
                shares[piece.boards, top : top + height, left : left + width] += totals
        shares /= float(side**2)
        return shares

    # Writing cells

    @abstractmethod
    def write(self, boards: Indices, window: Box, cells: Cells) -> None: ...

    @abstractmethod
    def set(self, coordinates: Coordinates, values: Cells) -> None:
        """The reverse of `get`, with the values flattened."""

    def clear(self, window: Box) -> None:
        """Kill a lone board's cells in a window of any size."""
        rows, columns = overlap(window, self.box())
        dead = np.broadcast_to(np.uint8(0), (1, len(rows), len(columns)))
        self.write(LONE_BOARD, (rows, columns), dead)

    def reserve(self, box: Box, limited: bool = True) -> None:  # noqa: B027
        """Make room for life in a box. If `limited`, raise rather than go past `max_cells`."""

    def load(self, board: Board, workers: Workers) -> None:
        """Copy in a caller's board, checking every cell. Nothing may be alive yet."""
        rows, columns = box_at(0, 0, *board.shape[1:])
        for piece in pieces(board.shape, sizes.COPIED_CELLS):
            self.write(piece.board_numbers(), (rows[piece.rows], columns), board.narrow(piece))

    # A lone board as a quadtree, which can be small however large its box

    @property
    def is_made_of_nodes(self) -> bool:
        """Whether `to_nodes` costs less than reading the box."""
        return False

    def to_nodes(self) -> Nodes:
        box = self.box()
        level_around(box)  # It raises if the box is beyond the plane.

        def block(window: Box) -> Block:
            (cells,) = read_within(window, box, partial(self.read, LONE_BOARD))
            return Block.pack(cells, window[0].start, window[1].start)

        return Nodes.from_blocks(map(block, rows_of_leaves(box)))

    def load_nodes(self, nodes: Nodes, limited: bool = True) -> None:
        """Fill an empty board from nodes within its bounded axes. `limited` is as in `reserve`."""
        self.reserve(nodes.box(), limited)
        for cells in nodes.live_cells():
            self.set(tuple(cells.T), np.ones(len(cells), np.uint8))

    # Short cuts for algebra.py, which give a new universe or else None

    def combined(self, other: Self, operation: Operation) -> Self | None:
        return None

    def moved(self, down: int, across: int) -> Self | None:
        return None

    # The whole state

    @abstractmethod
    def copy(self) -> Self: ...

    def take(self, boards: Indices) -> Self:
        """A flat batch of the given boards, which ascend. A lone board has only itself to give."""
        return self.copy()

    def become(self, other: Self) -> None:
        """Take over the cells of `other` in one step, which no interrupt can split."""
        vars(self).update(vars(other))

    def fingerprint(self) -> int:
        """A hash of a lone board's cells and their place, to compare with its own other states."""
        box = self.box()
        hashes = [hash(np.packbits(cells).tobytes()) for _, cells in self.scan(box)]
        return hash((box, *hashes))

    def equals(self, other: "Universe") -> bool:
        """Whether the same cells are alive. Both have the same edges and batch shape."""
        box = self.box()
        if box != other.box():
            return False
        if self.is_made_of_nodes or other.is_made_of_nodes:
            return self.to_nodes().matches(other.to_nodes())
        for piece, cells in self.scan(box):
            window = box[0][piece.rows], box[1]
            if not np.array_equal(cells, other.read(piece.board_numbers(), window)):
                return False
        return True


def forwarded(path: str) -> Any:
    """An attribute that a universe keeps in one of its parts, such as "tiles.generation"."""
    part, name = path.split(".")

    def assign(universe: Universe, value: object) -> None:
        setattr(getattr(universe, part), name, value)

    return property(attrgetter(path), assign)


def cells_within(coordinates: Coordinates, box: Box) -> tuple[Mask, Counts, Counts]:
    """Which of some cells lie in a box, and the rows and columns of those that do."""
    rows, columns = np.broadcast_arrays(*coordinates)
    inside = (rows >= box[0].start) & (rows < box[0].stop)
    inside = np.asarray(inside & (columns >= box[1].start) & (columns < box[1].stop))
    return inside, rows[inside].astype(np.int64), columns[inside].astype(np.int64)


def get_within(coordinates: Coordinates, box: Box, get: Callable[[Counts, Counts], Cells]) -> Any:
    """As `Universe.get`, given a function for the cells in a box. All others are dead."""
    inside, rows, columns = cells_within(coordinates, box)
    cells = np.zeros(inside.shape, np.uint8)
    cells[inside] = get(rows, columns)
    return cells[()]


def read_within(window: Box, box: Box, read: Callable[[Box], Cells]) -> Cells:
    """As `Universe.read` of a lone board, given a function for the windows in a box."""
    part, inside = clipped(window, box)
    if inside == window and all(inside):
        return read(inside)
    cells = np.zeros((1, len(window[0]), len(window[1])), np.uint8)
    if all(inside):
        cells[:, *part] = read(inside)
    return cells


def _sum_runs(counts: Any, axis: int, length: int, before: int, most: int) -> Any:
    """Add up each run of `length` lines along an axis, to totals of at most `most`.

    The first run is short, as it began `before` lines ahead of these.
    """
    lines = counts.swapaxes(0, axis)
    starts = [0, *range(length - before, len(lines), length)]
    dtype = np.min_scalar_type(min(most, 2**32 - 1))  # NumPy adds narrow integers many at a time
    if length > 8 and lines.strides[0] < 256:  # reduceat is quick only along long, close runs
        return np.add.reduceat(counts, starts, axis, dtype)
    if len(starts) < length:  # a call for each run, or else one for each line of a run
        runs = np.split(counts, starts[1:], axis)
        return np.stack([run.sum(axis, dtype) for run in runs], axis)
    totals = np.zeros_like(lines, dtype, shape=(len(starts), *lines.shape[1:]))
    for first in range(min(length, len(lines))):
        run = (before + first) // length
        part = lines[first::length]
        totals[run : run + len(part)] += part
    return totals.swapaxes(0, axis)
