"""New universes from old ones: combined, broadcast, moved or turned.

A universe may have a short cut of its own. If not, an open pattern that is a tree, vast or sparse
goes by its nodes, and any other is read and written a piece at a time.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.boxes import Box, area, box_at, enclosing, extent, overlap
from lifestep._base.boxes import moved as moved_box
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Cells, Indices, Operation
from lifestep._hashlife import algebra as node_algebra
from lifestep._hashlife.nodes import Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

Read = Callable[[Indices, Box], Cells]  # It is `Universe.read` for a result that is not yet stored.

_FEW_CELLS = 1 << 14  # A box of up to this area is quicker by pieces, however few cells live.
_SPARSEST = 256  # A box with more cells than this for each live one goes by nodes.


def difference(
    one: NDArray[Any], other: NDArray[Any], out: NDArray[Any] | None = None
) -> NDArray[Any]:
    shared: NDArray[Any] = np.bitwise_and(one, other, out=out)
    shared ^= one
    return shared


def combined(one: Universe, other: Universe, operation: Operation) -> Universe:
    """Both have the same engine, edges and batch, and the same shape along bounded axes."""
    if result := one.combined(other, operation):
        return result
    if operation is difference:
        box = one.box()
    elif operation is np.bitwise_and:
        box = overlap(one.box(), other.box())
    else:
        box = enclosing(one.box(), other.box())
    if _suits_nodes(box, one, other):
        max_cells = one.settings.max_cells
        nodes = node_algebra.combined(one.to_nodes(), other.to_nodes(), operation, max_cells)
        return _from_nodes(nodes, like=one)

    def read(boards: Indices, window: Box) -> Cells:
        return operation(one.read(boards, window), other.read(boards, window))

    return _from_pieces(read, one.batch_shape, box, one.settings, one.generation)


def broadcast(universe: Universe, batch_shape: tuple[int, ...], settings: Settings) -> Universe:
    """A bounded universe with its boards repeated to fill a batch."""
    numbers = np.arange(universe.board_count, dtype=np.intp).reshape(universe.batch_shape)
    sources = np.broadcast_to(numbers, batch_shape).ravel()

    def read(boards: Indices, window: Box) -> Cells:
        distinct, order = np.unique(sources[boards], return_inverse=True)
        return universe.read(distinct, window)[order]

    return _from_pieces(read, batch_shape, universe.box(), settings, universe.generation)


def moved(universe: Universe, down: int, across: int) -> Universe:
    """Cells go round each bounded axis, whether or not it wraps."""
    if result := universe.moved(down, across):
        return result
    settings, box = universe.settings, universe.box()
    are_rows_open, are_columns_open = settings.open
    target = moved_box(box, down if are_rows_open else 0, across if are_columns_open else 0)
    if _suits_nodes(box, universe):
        nodes = node_algebra.moved(universe.to_nodes(), down, across, settings.max_cells)
        return _from_nodes(nodes, like=universe)
    rows, columns = box

    def read(boards: Indices, window: Box) -> Cells:
        wanted, _ = moved_box(window, -down, 0)
        if are_rows_open:
            cells = universe.read(boards, (wanted, columns))
        else:
            top = wanted.start % len(rows)
            before_seam = rows[top : top + len(wanted)]
            after_seam = rows[: len(wanted) - len(before_seam)]
            parts = [universe.read(boards, (part, columns)) for part in (before_seam, after_seam)]
            cells = np.concatenate(parts, axis=1)
        if are_columns_open or not across:
            return cells
        return np.roll(cells, across % len(columns), axis=2)

    return _from_pieces(read, universe.batch_shape, target, settings, universe.generation)


def transformed(universe: Universe, symmetry: Symmetry, order: Indices) -> Universe:
    """The boards are also put in an `order`. On the plane, the box's top left corner stays put."""
    settings = universe.settings.take(order.reshape(universe.batch_shape))
    box = universe.box()
    top, left = box[0].start, box[1].start
    if _suits_nodes(box, universe):
        nodes = node_algebra.transformed(universe.to_nodes(), symmetry)
        rows, columns = nodes.box()
        down, across = top - rows.start, left - columns.start
        nodes = node_algebra.moved(nodes, down, across, settings.max_cells)
        return _from_nodes(nodes, like=universe)
    rows, columns = box[::-1] if symmetry.transposes else box  # These become rows and columns.
    target = rows, columns
    if all(settings.open):
        target = box_at(top, left, len(rows), len(columns))
    elif symmetry.transposes:
        settings = settings._replace(edges=settings.edges[::-1])

    def read(boards: Indices, window: Box) -> Cells:
        first = window[0].start - target[0].start
        if symmetry.flips_rows:
            first = len(rows) - first - len(window[0])
        source = rows[first : first + len(window[0])], columns
        cells = universe.read(order[boards], source[::-1] if symmetry.transposes else source)
        return np.ascontiguousarray(symmetry(cells))

    return _from_pieces(read, universe.batch_shape, target, settings, universe.generation)


def _suits_nodes(box: Box, *universes: Universe) -> bool:
    """Whether to make a result that lies in this box by way of nodes."""
    settings = universes[0].settings
    if not all(settings.open) or area(box) <= min(_FEW_CELLS, settings.max_cells // 4):
        return False
    if all(universe.is_made_of_nodes for universe in universes):
        return True
    population = sum(universe.populations().item() for universe in universes)
    most_cells = min(universes[0].most_cells_by_pieces, settings.max_cells // 4)
    return area(box) > min(_SPARSEST * population, most_cells)


def _from_nodes(nodes: Nodes, like: Universe) -> Universe:
    universe = empty_universe((0, 0), like.settings)
    universe.load_nodes(nodes)
    universe.generation = like.generation
    return universe


def _from_pieces(
    read: Read, batch_shape: tuple[int, ...], box: Box, settings: Settings, generation: int
) -> Universe:
    rows, columns = box
    universe = empty_universe((*batch_shape, extent(rows), extent(columns)), settings)
    universe.generation = generation
    if not (rows and columns):
        return universe
    level_around(box)  # It raises if the box is beyond the plane.
    universe.reserve(box)
    for piece in universe.cut(box):
        boards, window = piece.board_numbers(), (rows[piece.rows], columns)
        universe.write(boards, window, read(boards, window))
    return universe
