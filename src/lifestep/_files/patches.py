"""Live cells on their way from a file to a world, held in memory that follows the file's size."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from lifestep._base import sizes
from lifestep._base.blocks import Block
from lifestep._base.boxes import Box, box_at, live_part
from lifestep._base.types import Cells, Counts
from lifestep._hashlife.nodes import Nodes
from lifestep._world import World

DEAD, ALIVE, NEXT_ROW = range(3)  # the kinds of run

_FARTHEST = 10**17  # so that sums of coordinates and counts fit in 64 bits
_SPARSE = 64  # with more area than this for each run or live cell, a list beats a rectangle


def check_coordinates(*coordinates: int) -> None:
    if max(map(abs, coordinates)) > _FARTHEST:
        raise ValueError("a coordinate is too large; only .mc and .npz reach past 10**17")


def check_box(box: Box) -> None:
    check_coordinates(box[0].start, box[0].stop, box[1].start, box[1].stop)


class Strokes(NamedTuple):
    """Runs of live cells along rows, placed from the corner of their box."""

    box: Box
    rows: Counts
    columns: Counts
    lengths: Counts

    def paint(self, world: World, top: int, left: int) -> None:
        height, width = map(len, self.box)
        if _SPARSE * int(self.lengths.sum()) < height * width:
            self._paint_cells(world, top, left)
            return
        starts, kept = np.unique(self.rows * width + self.columns, return_index=True)
        turns = np.stack([starts, starts + self.lengths[kept]], axis=1).ravel()
        down, across = max(1, sizes.PIECE_CELLS // width), min(width, sizes.PIECE_CELLS)
        for row, column in product(range(0, height, down), range(0, width, across)):
            rows, columns = min(down, height - row), min(across, width - column)
            start, stop = row * width + column, row * width + column + rows * columns
            first, last = np.searchsorted(turns, [start, stop])
            lengths = np.diff(turns[first:last], prepend=start, append=stop)
            cells = np.repeat(np.arange(first, last + 1).astype(np.uint8) % 2, lengths)
            _overlay(world, cells.reshape(rows, columns), top + row, left + column)

    def _paint_cells(self, world: World, top: int, left: int) -> None:
        runs = np.stack([self.rows + top, self.columns + left, self.lengths])
        cuts = np.flatnonzero(np.diff(np.cumsum(self.lengths) // sizes.PIECE_CELLS)) + 1
        for rows, columns, lengths in np.split(runs, cuts, axis=1):
            before = np.cumsum(lengths) - lengths
            across = np.repeat(columns - before, lengths) + np.arange(lengths.sum())
            world[np.repeat(rows, lengths), across] = 1


def _overlay(world: World, cells: Cells, top: int, left: int) -> None:
    world[top : top + len(cells), left : left + cells.shape[1]] |= cells


class Whole(NamedTuple):
    """All of a pattern, as shared nodes."""

    box: Box
    nodes: Nodes

    def paint(self, world: World, top: int, left: int) -> None:
        world._universe.load_nodes(self.nodes, (top - self.box[0].start, left - self.box[1].start))


Patch = Block | Strokes | Whole


def paint(patch: Patch, world: World, top: int, left: int) -> None:
    if isinstance(patch, Block):
        _overlay(world, patch.cells(), top, left)
    else:
        patch.paint(world, top, left)


def live_block(cells: Cells, top: int, left: int) -> Iterator[Patch]:
    """The live part of a rectangle, if it has one."""
    if cells.any():
        rows, columns = live_part(box_at(0, 0, *cells.shape), cells)
        live = cells[rows.start : rows.stop, columns.start : columns.stop]
        yield Block.pack(live, top + rows.start, left + columns.start)


def strokes(rows: Counts, columns: Counts, lengths: Counts) -> Iterator[Patch]:
    """Live runs by the cells they start at, if there are any."""
    if len(rows):
        top, left = int(rows.min()), int(columns.min())
        box = range(top, int(rows.max()) + 1), range(left, int((columns + lengths).max()))
        yield Strokes(box, rows - top, columns - left, lengths)


def whole(nodes: Nodes) -> list[Patch]:
    return [Whole(box, nodes)] if all(box := nodes.box()) else []


class Pen:
    """Follows runs of cells in reading order, starting at a corner on the plane."""

    def __init__(self, top: int = 0, left: int = 0) -> None:
        self._row, self._column, self._left = top, left, left

    def pass_over(self, rows: int) -> tuple[int, int]:
        """Leave whole rows to the caller, and return their corner."""
        self._row += rows
        return self._row - rows, self._left

    def draw(self, kinds: Cells, counts: Counts) -> Iterator[Patch]:
        """The live cells of the next runs, whose counts add up to less than 2**62."""
        # A dead run in front stands for the part of the row that has been drawn already.
        kinds = np.concatenate([[DEAD], kinds, [NEXT_ROW]], dtype=np.uint8, casting="unsafe")
        counts = np.concatenate([[self._column - self._left], counts, [0]], dtype=np.int64)
        breaks = np.flatnonzero(kinds == NEXT_ROW)
        drops, counts[breaks] = counts[breaks], 0
        widths = np.add.reduceat(counts, np.r_[0, breaks[:-1] + 1])
        top, width, height = self._row, int(widths.max()), int(drops.sum()) + 1
        self._row, self._column = top + height - 1, self._left + int(widths[-1])
        check_coordinates(self._row, self._column)

        alive = kinds == ALIVE
        if width * height <= _SPARSE * len(kinds):
            drops[-1] = 1
            counts[breaks] = drops * width - widths
            cells = np.repeat(alive, counts).view(np.uint8).reshape(height, width)
            yield from live_block(cells, top, self._left)
            return
        runs = np.flatnonzero(alive)
        lines = np.searchsorted(breaks, runs)
        rows = (np.cumsum(drops) - drops)[lines]
        columns = (np.cumsum(counts) - counts)[runs] - (np.cumsum(widths) - widths)[lines]
        yield from strokes(rows + top, columns + self._left, counts[runs])
