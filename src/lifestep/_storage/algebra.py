"""New universes from old ones: combined, broadcast, moved or turned.

Equal rectangles combine as they are packed. An open pattern that is a tree, vast or sparse
goes by its nodes. All else goes a piece at a time.
"""

from collections.abc import Callable

import numpy as np

from lifestep._base.boxes import Box, area, box_at, enclosing, extent, overlap
from lifestep._base.boxes import moved as moved_box
from lifestep._base.symmetries import Operation, Symmetry, difference
from lifestep._base.types import Cells, Indices
from lifestep._hashlife import algebra as node_algebra
from lifestep._hashlife.nodes import TOP_LEVEL, Nodes, level_around
from lifestep._kernel.settings import Settings
from lifestep._storage import empty_universe
from lifestep._storage.universe import Universe

_FEW_CELLS = 1 << 14  # quicker by pieces, however few are alive
_MOST_CELLS = 1 << 30
_SPARSEST = 256  # dead cells to a live one


def combined(one: Universe, other: Universe, operation: Operation) -> Universe:
    """Both have the same engine, edges and batch, and the same shape along bounded axes."""
    if result := one.combined_as_packed(other, operation):
        return result
    settings, box = one.settings, one.box()
    if operation is not difference:
        box = (overlap if operation is np.bitwise_and else enclosing)(box, other.box())
    if _suits_nodes(box, one, other):
        nodes = one.to_nodes(), other.to_nodes()
        return _of_nodes(node_algebra.combined(*nodes, operation, settings.max_cells), one)
    return _filled(
        _blank(one, one.batch_shape, box, settings),
        box,
        lambda boards, window: operation(one.read(boards, window), other.read(boards, window)),
    )


def broadcast(universe: Universe, batch_shape: tuple[int, ...], settings: Settings) -> Universe:
    """A bounded universe with its boards repeated to fill a batch."""
    sources = np.arange(universe.boards, dtype=np.intp).reshape(universe.batch_shape)
    sources, box = np.broadcast_to(sources, batch_shape).ravel(), universe.box()

    def read(boards: Indices, window: Box) -> Cells:
        distinct, order = np.unique(sources[boards], return_inverse=True)
        return universe.read(distinct, window)[order]

    return _filled(_blank(universe, batch_shape, box, settings), box, read)


def moved(universe: Universe, down: int, across: int) -> Universe:
    """Round each bounded axis, whether or not it wraps."""
    settings, box = universe.settings, universe.box()
    if _suits_nodes(box, universe):
        nodes = node_algebra.moved(universe.to_nodes(), down, across, settings.max_cells)
        return _of_nodes(nodes, universe)

    def read(boards: Indices, window: Box) -> Cells:
        rows, _ = moved_box(window, -down, 0)
        if settings.open[0]:
            cells = universe.read(boards, (rows, box[1]))
        else:
            top = rows.start % len(box[0])
            parts = box[0][top : top + len(rows)], range(top + len(rows) - len(box[0]))
            cells = np.hstack([universe.read(boards, (part, box[1])) for part in parts if part])
        turn = 0 if settings.open[1] else across % len(box[1])
        return np.roll(cells, turn, axis=2) if turn else cells

    target = moved_box(box, down * settings.open[0], across * settings.open[1])
    return _filled(_blank(universe, universe.batch_shape, target, settings), target, read)


def transformed(universe: Universe, turn: Symmetry, order: Indices) -> Universe:
    """With the boards in another order. On the plane, the box's top left corner stays put."""
    settings, box = universe.settings.take(order.reshape(universe.batch_shape)), universe.box()
    if _suits_nodes(box, universe):
        nodes = node_algebra.transformed(universe.to_nodes(), turn)
        down, across = (old.start - new.start for old, new in zip(box, nodes.box(), strict=True))
        return _of_nodes(node_algebra.moved(nodes, down, across, settings.max_cells), universe)
    rows, columns = target = box[::-1] if turn.transposes else box
    if all(settings.open):
        target = box_at(box[0].start, box[1].start, len(rows), len(columns))
    elif turn.transposes:
        settings = settings._replace(edges=settings.edges[::-1])

    def read(boards: Indices, window: Box) -> Cells:
        first = window[0].start - target[0].start
        if turn.flips_rows:
            first = len(rows) - first - len(window[0])
        source = rows[first : first + len(window[0])], columns
        cells = universe.read(order[boards], source[::-1] if turn.transposes else source)
        return np.ascontiguousarray(turn(cells))

    return _filled(_blank(universe, universe.batch_shape, target, settings), target, read)


def _suits_nodes(box: Box, *universes: Universe) -> bool:
    settings = universes[0].settings
    if not all(settings.open) or area(box) <= min(_FEW_CELLS, settings.max_cells // 4):
        return False
    if all(universe.is_made_of_nodes for universe in universes):
        return True
    population = sum(universe.populations().item() for universe in universes)
    return area(box) > min(_SPARSEST * population, _MOST_CELLS, settings.max_cells // 4)


def _of_nodes(nodes: Nodes, like: Universe) -> Universe:
    universe = empty_universe((0, 0), like.settings)
    universe.load_nodes(nodes)
    universe.generation = like.generation
    return universe


def _blank(like: Universe, batch_shape: tuple[int, ...], box: Box, settings: Settings) -> Universe:
    universe = empty_universe((*batch_shape, extent(box[0]), extent(box[1])), settings)
    if any(settings.open) and all(box):
        is_inland = level_around(box) < TOP_LEVEL - 1  # a rectangle cannot see the plane's end
        is_dense = all(settings.open) and area(box) > _FEW_CELLS
        universe.reserve(box, limited=not (is_dense and is_inland))
    universe.generation = like.generation
    return universe


def _filled(universe: Universe, box: Box, read: Callable[[Indices, Box], Cells]) -> Universe:
    for piece in universe.cut(box) if all(box) else ():
        boards, window = piece.board_numbers(), (box[0][piece.rows], box[1])
        universe.write(boards, window, read(boards, window))
    return universe
