"""Combining, moving and turning quadtrees, at a cost that follows their distinct nodes.

To combine or move, each node of the result is first named by its *sources*: the few nodes of the
same level that decide it. Those lead down to the sources of its quarters, and so to the leaves.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.boxes import moved as moved_box
from lifestep._base.errors import LimitError
from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Operation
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

_NODE_CELLS = 8 * 20  # A stored node counts for this against max_cells.
_NO_LIMIT = 2**66
_NODES_AT_A_TIME = 1 << 16  # A call of NumPy on more would keep Ctrl-C waiting.

# These take the sources of some nodes. The first is also given an index into `levels`, and
# returns the sources of each quarter, as (node, quarter, source).
Descend = Callable[[Numbers, int], Numbers]
MakeLeaves = Callable[[Numbers], NDArray[np.uint16]]


def combined(one: Nodes, other: Nodes, operation: Operation, max_cells: int) -> Nodes:
    """The sources are the two nodes that lie in the same place."""
    height = max(len(one.levels), len(other.levels))
    one, other = one.widened(height), other.widened(height)

    def descend(sources: Numbers, height: int) -> Numbers:
        mine = _look_up(one.levels[height], sources[:, 0])
        theirs = _look_up(other.levels[height], sources[:, 1])
        return np.stack([mine, theirs], axis=2)

    def make_leaves(sources: Numbers) -> NDArray[np.uint16]:
        return operation(_look_up(one.leaves, sources[:, 0]), _look_up(other.leaves, sources[:, 1]))

    roots = [len(one.levels[-1]), len(other.levels[-1])]
    return _derive(roots, height, descend, make_leaves, max_cells)


def moved(nodes: Nodes, down: int, across: int, max_cells: int = _NO_LIMIT) -> Nodes:
    """The sources are the square of four nodes that a node of the result is cut from."""
    if down == across == 0 or not len(nodes.levels[-1]):
        return nodes
    level = level_around(moved_box(nodes.box(), down, across))
    height = max(len(nodes.levels), level - LEAF_LEVEL)
    nodes = nodes.widened(height)

    def descend(sources: Numbers, height: int) -> Numbers:
        quarters = _look_up(nodes.levels[height], sources)
        grid = _side_by_side(quarters.reshape(-1, 4, 2, 2))
        # One bit of the distance says where, in the four by four quarters, the cut begins.
        top = (-down >> (LEAF_LEVEL + height)) & 1
        left = (-across >> (LEAF_LEVEL + height)) & 1
        squares = np.lib.stride_tricks.sliding_window_view(grid, (2, 2), axis=(1, 2))
        return squares[:, top : top + 2, left : left + 2].reshape(-1, 4, 4)

    def make_leaves(sources: Numbers) -> NDArray[np.uint16]:
        top, left = -down % LEAF_SIDE, -across % LEAF_SIDE
        square = _side_by_side(_look_up(nodes.leaves, sources)[..., None])
        halves = square[:, top : top + LEAF_SIDE].astype(np.uint32)
        rows = (halves[..., 0] << LEAF_SIDE) | halves[..., 1]
        return np.asarray(rows >> (LEAF_SIDE - left)).astype(np.uint16)

    roots = np.zeros((2, 2), np.uint32)
    roots[1 if down > 0 else 0, 1 if across > 0 else 0] = 1
    return _derive(roots.ravel().tolist(), height, descend, make_leaves, max_cells)


def transformed(nodes: Nodes, symmetry: Symmetry) -> Nodes:
    """Turn or flip a pattern about the centre of its root."""
    cells = symmetry(cells_of(nodes.leaves).reshape(-1, LEAF_SIDE, LEAF_SIDE))
    leaves = np.packbits(cells).view(">u2").astype(np.uint16).reshape(-1, LEAF_SIDE)
    order = symmetry(np.arange(4).reshape(2, 2)).ravel()
    return Nodes(leaves, tuple(level.take(order, axis=1) for level in nodes.levels))


def _look_up(items: NDArray[Any], numbers: Numbers) -> NDArray[Any]:
    """The leaves or nodes with these numbers, with zeros for number 0."""
    found = np.zeros((*numbers.shape, items.shape[1]), items.dtype)
    is_live = numbers != 0
    found[is_live] = items.take(numbers[is_live] - 1, axis=0)
    return found


def _side_by_side(quarters: NDArray[Any]) -> NDArray[Any]:
    """Rearrange (item, quarter, row, column) as (item, row, column)."""
    items, _, rows, columns = quarters.shape
    halves = quarters.reshape(items, 2, 2, rows, columns).swapaxes(2, 3)
    return halves.reshape(items, 2 * rows, 2 * columns)


def _in_parts(sources: Numbers) -> list[Numbers]:
    starts = range(0, max(1, len(sources)), _NODES_AT_A_TIME)
    return [sources[start : start + _NODES_AT_A_TIME] for start in starts]


def _derive(
    roots: list[int], height: int, descend: Descend, make_leaves: MakeLeaves, max_cells: int
) -> Nodes:
    """Build the result from its root down. `roots` are the root's sources."""
    sources = np.array([roots], np.uint32)
    levels: list[Numbers] = []
    room = max_cells // _NODE_CELLS
    for below in reversed(range(height)):
        quarters = np.concatenate([descend(part, below) for part in _in_parts(sources)])
        live, live_numbers = drop_empty(quarters.reshape(-1, len(roots)))
        sources, numbers = merge_alike(live)
        levels.insert(0, by_number(numbers).take(live_numbers[1:]).reshape(-1, 4))
        room -= len(sources)
        if room < 0:
            raise LimitError(
                f"the result has too many distinct parts for the limit of {max_cells:,} cells; "
                "raise max_cells",
            )
    leaves = np.concatenate([make_leaves(part) for part in _in_parts(sources)])
    return Nodes.without_empty(leaves, levels)
