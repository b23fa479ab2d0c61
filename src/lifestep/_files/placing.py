"""Placing a file's cells in a world.

A reader collects the live cells as patches, whose memory follows the size of the file and not that
of the pattern's box. With the file's rule and grid they make a `Pattern`. Only then are the shape
of the world and the place of the cells known, and `place_pattern` paints them in.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lifestep._base import sizes
from lifestep._base.boxes import NOWHERE, Block, Box, area, box_at, enclosing, extent, live_part
from lifestep._base.types import Cells, Counts
from lifestep._files.request import Request, size_text
from lifestep._hashlife import algebra
from lifestep._hashlife.nodes import Nodes
from lifestep._rules.rule import Rule
from lifestep._storage.universe import LONE_BOARD, Universe
from lifestep._world import World, universe_of

DEAD, ALIVE, NEXT_ROW = range(3)  # These are the kinds of run.

_FARTHEST = 10**17  # Within this, sums of coordinates and counts fit in 64 bits.
# Runs are sparse if their box has more cells than this for each run, or for each live cell. Others
# go by way of a rectangle of cells, which reads a soup twice as fast, and long runs 30 times.
_SPARSE = 64


class Runs(NamedTuple):
    """Runs of live cells along rows. Their rows and columns count from the corner of the box."""

    box: Box
    rows: Counts
    columns: Counts
    lengths: Counts


class SharedNodes(NamedTuple):
    """All of a pattern, as a quadtree."""

    box: Box
    nodes: Nodes


Patch = Block | Runs | SharedNodes  # A Block is a dense rectangle of bits.


class BoundedGrid(NamedTuple):
    """A file's own board, in the file's coordinates. The box is empty along an open axis."""

    box: Box = NOWHERE
    edges: tuple[str, str] = ("open", "open")


class Pattern(NamedTuple):
    """What a file holds."""

    patches: list[Patch]
    rule: Rule | None = None
    grid: BoundedGrid = BoundedGrid()
    generation: int = 0
    outline: Box = NOWHERE  # The size as drawn or as a header states it, for bounded edges.
    is_history: bool = False  # Under a rule like LifeHistory, cells have marks that no world keeps.
    is_array: bool = False  # An array has dead edges though its file does not say so.


def centred(rows: int, columns: int) -> Box:
    """As in Golly, the middle of a board is at the origin of a file's coordinates."""
    return box_at(-(rows // 2), -(columns // 2), rows, columns)


def check_box(box: Box) -> None:
    if any(max(abs(span.start), abs(span.stop)) > _FARTHEST for span in box):
        raise ValueError("a coordinate is too large; only .mc and .npz reach past 10**17")


# Collecting patches. Each `patch_of_*` function yields one patch, or none if no cell is alive.


def patch_of_cells(cells: Cells, top: int, left: int) -> Iterator[Patch]:
    if cells.any():
        rows, columns = live_part(box_at(0, 0, *cells.shape), cells)
        live = cells[rows.start : rows.stop, columns.start : columns.stop]
        yield Block.pack(live, top + rows.start, left + columns.start)


def patch_of_runs(rows: Counts, columns: Counts, lengths: Counts) -> Iterator[Patch]:
    if len(rows):
        top, left = int(rows.min()), int(columns.min())
        bottom, right = int(rows.max()) + 1, int((columns + lengths).max())
        yield Runs((range(top, bottom), range(left, right)), rows - top, columns - left, lengths)


def patch_of_nodes(nodes: Nodes) -> Iterator[Patch]:
    box = nodes.box()
    if all(box):
        yield SharedNodes(box, nodes)


class Cursor:
    """Follows runs of cells in reading order, starting at a corner on the plane."""

    def __init__(self, top: int = 0, left: int = 0) -> None:
        self._row = top
        self._column = self._left = left

    def take_runs(self, kinds: Cells, counts: Counts) -> Iterator[Patch]:
        """The live cells of the next runs, whose counts add up to less than 2**62."""
        # A break is a run of row ends. A dead run is added in front, for the part of the row that
        # is passed already, and a break of no rows behind, to close the last row.
        kinds = np.concatenate([[DEAD], kinds, [NEXT_ROW]], dtype=np.uint8, casting="unsafe")
        counts = np.concatenate([[self._column - self._left], counts, [0]], dtype=np.int64)
        breaks = np.flatnonzero(kinds == NEXT_ROW)
        drops = counts[breaks]
        counts[breaks] = 0  # Now every count is a width in cells.
        widths = np.add.reduceat(counts, np.append(0, breaks[:-1] + 1))
        top, height, width = self._row, int(drops.sum()) + 1, int(widths.max())
        self._row = top + height - 1
        self._column = self._left + int(widths[-1])
        check_box(box_at(self._row, self._column, 0, 0))

        alive = kinds == ALIVE
        if width * height <= _SPARSE * len(kinds):
            # Each break becomes the dead cells that fill its row and any blank rows below.
            drops[-1] = 1
            counts[breaks] = drops * width - widths
            cells = np.repeat(alive, counts).view(np.uint8).reshape(height, width)
            return patch_of_cells(cells, top, self._left)
        runs = np.flatnonzero(alive)
        lines = np.searchsorted(breaks, runs)
        rows = _sums_before(drops)[lines]
        columns = _sums_before(counts)[runs] - _sums_before(widths)[lines]
        return patch_of_runs(rows + top, columns + self._left, counts[runs])


def _sums_before(counts: Counts) -> Counts:
    return np.cumsum(counts) - counts


def gather_patches(source: Iterable[Patch], request: Request) -> list[Patch]:
    """All the patches, or an error as soon as they are too large for the request."""
    patches, box, population = [], NOWHERE, 0
    for patch in source:
        box = enclosing(box, patch.box)
        if isinstance(patch, Runs):
            population += int(patch.lengths.sum())
        else:
            population += area(patch.box) // _SPARSE  # It takes the room of this many lone cells.
        request.check_size(tuple(map(extent, box)), population)
        patches.append(patch)
    return patches


# Choosing the world, and where the cells go in it.


def place_pattern(pattern: Pattern, request: Request) -> World:
    live = reduce(enclosing, [patch.box for patch in pattern.patches], NOWHERE)
    # Asking for a shape turns the file's open edges into dead ones.
    edges = ["dead" if request.shape and edge == "open" else edge for edge in pattern.grid.edges]
    settings = request.settings(pattern.rule, (edges[0], edges[1]))
    bounded = [edge != "open" for edge in settings["edges"]]
    board = _board_in_file(pattern, live, bounded, request)
    shape = _shape(board, bounded, request)
    if any(bounded):
        request.check_size(shape)
    world = World.empty(shape, **settings)
    world.generation = pattern.generation
    if not pattern.patches:
        return world

    placed = _position(live, board, shape, centre=request.shape is not None)
    if not isinstance(pattern.patches[0], SharedNodes):
        check_box(placed)
    down, across = placed[0].start - live[0].start, placed[1].start - live[1].start
    with universe_of(world) as universe:
        universe.reserve(placed)
        for patch in pattern.patches:
            _paint(universe, patch, down, across)
    return world


def place_board(board: Any, request: Request) -> World:
    """A world of an array or a list of lists."""
    if request.shape is None:
        return World(board, axes=(-2, -1), **request.settings())
    return place_world(World(board, axes=(-2, -1)), request)


def place_world(world: World, request: Request) -> World:
    """A world that a file held whole, changed as the caller asks."""
    with universe_of(world) as universe:
        rule, edges = universe.settings.rule, universe.settings.edges
        keeps_edges = request.edges in (None, edges)
        if request.shape is not None or (any(universe.settings.open) and not keeps_edges):
            placed = place_pattern(_as_pattern(universe), request)
            placed.comments = world.comments
            return placed
    if keeps_edges and request.rule in (None, rule):
        return world
    settings = request.settings(None, edges)
    settings["rule"] = request.rule  # None keeps the world's, which may be one for each board.
    return World(world, **settings)


def _as_pattern(universe: Universe) -> Pattern:
    rule, edges = universe.settings.rule, universe.settings.edges
    if universe.batch_shape:
        raise ValueError("a batch cannot be centred on another shape; leave the shape out")
    patches: list[Patch] = []
    if any(universe.settings.open):
        patches += patch_of_nodes(universe.to_nodes())
    else:
        for piece, (cells,) in universe.scan(universe.box()):  # Nodes would take 25 times as long.
            patches += patch_of_cells(cells, piece.rows.start, 0)
    assert isinstance(rule, Rule)  # Only a batch has a rule for each board.
    return Pattern(patches, rule, bounded_grid(universe.box(), edges), universe.generation)


def bounded_grid(box: Box, edges: tuple[str, str]) -> BoundedGrid:
    """The grid with these edges that spans a box along its bounded axes."""
    rows, columns = (
        range(0) if edge == "open" else span for span, edge in zip(box, edges, strict=True)
    )
    return BoundedGrid((rows, columns), edges)


def _board_in_file(pattern: Pattern, live: Box, bounded: list[bool], request: Request) -> Box:
    """The file's grid. Along a bounded axis that the grid leaves open, it is the outline."""
    outline = pattern.outline
    if not all(outline) or enclosing(outline, live) != outline:
        return pattern.grid.box
    spans = list(pattern.grid.box)
    for axis, drawn in enumerate(outline):
        if not bounded[axis]:
            continue
        if request.shape and request.shape[axis] != extent(drawn):
            return pattern.grid.box  # The caller wants another board than the one drawn.
        spans[axis] = spans[axis] or drawn
    return spans[0], spans[1]


def _shape(board: Box, bounded: list[bool], request: Request) -> tuple[int, ...]:
    """The length of each bounded axis, and 0 for an open one."""
    if request.shape and not any(bounded):
        raise ValueError("the edges are open; open edges have no shape")
    lengths = request.shape or tuple(map(extent, board))
    if any(bounded[axis] and not lengths[axis] for axis in (0, 1)):
        raise ValueError("the pattern is on an open plane; bounding it needs a shape as well")
    return tuple(lengths[axis] if bounded[axis] else 0 for axis in (0, 1))


def _position(box: Box, board: Box, shape: tuple[int, ...], centre: bool) -> Box:
    """Where the box of a file's live cells lies in the world."""
    spans = []
    for live, files_span, length in zip(box, board, shape, strict=True):
        size = extent(live)
        start = live.start - files_span.start if files_span else live.start
        if centre and length:
            # The file's whole board is centred if it fits, and otherwise its live cells are.
            if 0 < extent(files_span) <= length:
                start += length // 2 - extent(files_span) // 2
            else:
                start = length // 2 - size // 2
        if length and not 0 <= start <= length - size:
            where = "" if size > length else "where it is placed "
            raise ValueError(
                f"the pattern of {size_text(map(extent, box))} cells does not fit {where}on the "
                f"board of {size_text(shape)} (rows x columns); give a larger shape, or open edges"
            )
        spans.append(range(start, start + size))
    return spans[0], spans[1]


# Painting patches into the world.


def _paint(universe: Universe, patch: Patch, down: int, across: int) -> None:
    top, left = patch.box[0].start + down, patch.box[1].start + across
    if isinstance(patch, SharedNodes):
        universe.load_nodes(algebra.moved(patch.nodes, down, across, universe.settings.max_cells))
    elif isinstance(patch, Block):
        _overlay(universe, patch.cells(), top, left)
    elif _SPARSE * int(patch.lengths.sum()) < area(patch.box):
        _paint_cell_by_cell(universe, patch, top, left)
    else:
        _paint_as_rectangles(universe, patch, top, left)


def _overlay(universe: Universe, cells: Cells, top: int, left: int) -> None:
    """Patches may overlap, so what is alive already stays alive."""
    window = box_at(top, left, *cells.shape)
    universe.write(LONE_BOARD, window, universe.read(LONE_BOARD, window) | cells)


def _paint_cell_by_cell(universe: Universe, runs: Runs, top: int, left: int) -> None:
    table = np.stack([runs.rows + top, runs.columns + left, runs.lengths])
    pieces = np.cumsum(runs.lengths) // sizes.PIECE_CELLS
    for rows, starts, lengths in np.split(table, np.flatnonzero(np.diff(pieces)) + 1, axis=1):
        cells = np.arange(lengths.sum(), dtype=np.int64)
        columns = np.repeat(starts - _sums_before(lengths), lengths) + cells
        universe.set((np.repeat(rows, lengths), columns), np.ones(len(cells), np.uint8))


def _paint_as_rectangles(universe: Universe, runs: Runs, top: int, left: int) -> None:
    height, width = map(len, runs.box)
    # With the box's cells numbered in reading order, the state changes at each end of each run.
    starts, kept = np.unique(runs.rows * width + runs.columns, return_index=True)
    changes = np.stack([starts, starts + runs.lengths[kept]], axis=1).ravel()
    most_rows, most_columns = max(1, sizes.PIECE_CELLS // width), min(width, sizes.PIECE_CELLS)
    for row, column in product(range(0, height, most_rows), range(0, width, most_columns)):
        rows, columns = min(most_rows, height - row), min(most_columns, width - column)
        start = row * width + column
        stop = start + rows * columns
        first, last = np.searchsorted(changes, [start, stop])
        states = np.arange(first, last + 1).astype(np.uint8) % 2
        lengths = np.diff(changes[first:last], prepend=start, append=stop)
        cells = np.repeat(states, lengths).reshape(rows, columns)
        _overlay(universe, cells, top + row, left + column)
