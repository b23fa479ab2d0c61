"""Combining, moving and turning quadtrees, at a cost that follows their distinct nodes.

To combine or move, each node of the result is first named by its *sources*: the few nodes of the
same level that decide it. Those lead down to the sources of its quarters, and so to the leaves.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lifestep._base.boxes import moved as moved_box
from lifestep._base.errors import LimitError
from lifestep._base.symmetries import Operation, Symmetry
from lifestep._hashlife.nodes import (
    LEAF_LEVEL,
    LEAF_SIDE,
    Nodes,
    Numbers,
    by_number,
    cells_of,
    drop_empty,
    level_around,
    merge_alike,
)

_NODE_CELLS = 8 * 20  # what a stored node counts for against max_cells
_NO_LIMIT = 2**66


def combined(one: Nodes, other: Nodes, operation: Operation, max_cells: int) -> Nodes:
    height = max(len(one.levels), len(other.levels))
    pair = one.widened(height), other.widened(height)

    def descend(sources: Numbers, height: int) -> Numbers:
        quarters = [by_number(nodes.levels[height])[sources[:, k]] for k, nodes in enumerate(pair)]
        return np.stack(quarters, axis=2)

    def make_leaves(sources: Numbers) -> NDArray[np.uint16]:
        return operation(*(by_number(nodes.leaves)[sources[:, k]] for k, nodes in enumerate(pair)))

    roots = [len(nodes.levels[-1]) for nodes in pair]
    return _derive(roots, height, descend, make_leaves, max_cells)


def moved(nodes: Nodes, down: int, across: int, max_cells: int = _NO_LIMIT) -> Nodes:
    """The sources are the square of four nodes that a node of the result is cut from."""
    box = nodes.box()
    if not all(box) or down == across == 0:
        return nodes
    height = max(len(nodes.levels), level_around(moved_box(box, down, across)) - LEAF_LEVEL)
    nodes = nodes.widened(height)

    def descend(sources: Numbers, height: int) -> Numbers:
        grid = _side_by_side(by_number(nodes.levels[height])[sources].reshape(-1, 4, 2, 2))
        top, left = (-shift >> LEAF_LEVEL + height & 1 for shift in (down, across))
        squares = np.lib.stride_tricks.sliding_window_view(grid, (2, 2), axis=(1, 2))
        return squares[:, top : top + 2, left : left + 2].reshape(-1, 4, 4)

    def make_leaves(sources: Numbers) -> NDArray[np.uint16]:
        lines = _side_by_side(by_number(nodes.leaves)[sources][..., None]).astype(np.uint32)
        top, left = -down % LEAF_SIDE, -across % LEAF_SIDE
        lines = lines[:, top : top + LEAF_SIDE]
        return ((lines[..., 0] << LEAF_SIDE | lines[..., 1]) >> LEAF_SIDE - left).astype(np.uint16)

    roots = [0] * 4
    roots[2 * (down > 0) + (across > 0)] = 1
    return _derive(roots, height, descend, make_leaves, max_cells)


def transformed(nodes: Nodes, turn: Symmetry) -> Nodes:
    """About the centre of the root."""
    cells = turn(cells_of(nodes.leaves).reshape(-1, LEAF_SIDE, LEAF_SIDE))
    leaves = np.packbits(cells).view(">u2").astype(np.uint16).reshape(-1, LEAF_SIDE)
    order = turn(np.arange(4).reshape(2, 2)).ravel()
    return Nodes(leaves, tuple(level.take(order, axis=1) for level in nodes.levels))


def _side_by_side(quarters: NDArray[np.unsignedinteger]) -> NDArray[np.unsignedinteger]:
    """(item, quarter, row, column) as (item, row, column)."""
    items, _, rows, columns = quarters.shape
    halves = quarters.reshape(items, 2, 2, rows, columns).swapaxes(2, 3)
    return halves.reshape(items, 2 * rows, 2 * columns)


def _derive(
    roots: list[int],
    height: int,
    descend: Callable[[Numbers, int], NDArray[np.unsignedinteger]],
    make_leaves: Callable[[Numbers], NDArray[np.uint16]],
    max_cells: int,
) -> Nodes:
    """`descend` gives the sources of each quarter, as (node, quarter, source)."""
    sources, layers, room = np.array([roots], np.uint32), [], max_cells // _NODE_CELLS
    for below in reversed(range(height)):
        live, numbers = drop_empty(descend(sources, below).reshape(-1, len(roots)))
        sources, merged = merge_alike(live)
        layers.append(by_number(merged)[numbers[1:]].reshape(-1, 4))
        if (room := room - len(sources)) < 0:
            raise LimitError(
                f"the result has too many distinct parts for the limit of {max_cells:,} cells; "
                "raise max_cells",
            )
    lengths = np.array([len(layer) for layer in layers[::-1]], np.uint32)
    return Nodes.from_arrays(make_leaves(sources), np.concatenate(layers[::-1]), lengths)
