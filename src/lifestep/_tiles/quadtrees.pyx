"""Moving a pattern between tiles and the arrays of a quadtree, which `Nodes` describes."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint16_t, uint32_t
from libc.string cimport memset

from lifestep._tiles.grid cimport (
    GIVE_LIFE,
    PATCH_TILES,
    TILE_SIDE,
    Patch,
    make_room,
    moved_right,
    paint,
)
from lifestep._tiles.tiles cimport Tiles

import numpy as np


cdef enum:
    LEAF_SIDE = 16
    MOST_LEVELS = 64


cdef struct Levels:
    # Level 0 is the leaves, and the last is the root. Numbers start from 1.
    uint16_t* leaves
    uint32_t* nodes[MOST_LEVELS]
    uint32_t counts[MOST_LEVELS]
    int height
    int64_t top, left  # of the root


cdef Levels point_to(leaves, levels, centre) except *:
    cdef const uint16_t[:, ::1] rows = leaves
    cdef const uint32_t[:, ::1] quarters
    cdef Levels tree
    memset(&tree, 0, sizeof(Levels))
    tree.leaves = <uint16_t*>&rows[0, 0]
    for quarters in levels:
        tree.height += 1
        tree.nodes[tree.height] = <uint32_t*>&quarters[0, 0]
    half = <int64_t>(LEAF_SIDE // 2) << tree.height
    tree.top, tree.left = centre[0] - half, centre[1] - half
    return tree


cdef uint16_t* find_leaf(Levels* tree, int64_t row, int64_t column) noexcept:
    """Go down to a leaf by its place among the leaves, adding any node that is missing."""
    cdef uint32_t number = 1
    cdef uint32_t* quarter
    cdef int level
    for level in reversed(range(tree.height)):
        quarter = tree.nodes[level + 1] + 4 * <size_t>(number - 1)
        quarter += 2 * ((row >> level) & 1) + ((column >> level) & 1)
        if not quarter[0]:
            tree.counts[level] += 1
            quarter[0] = tree.counts[level]
        number = quarter[0]
    return tree.leaves + LEAF_SIDE * <size_t>(number - 1)


cdef void add_patch(Levels* tree, const Patch* patch) noexcept:
    cdef:
        int64_t top = patch.top - tree.top, left = patch.left - tree.left, row, column
        uint16_t* leaf
        uint16_t cells
    for column in range(left // LEAF_SIDE, (left + TILE_SIDE - 1) // LEAF_SIDE + 1):
        leaf = NULL
        for row in range(top, top + TILE_SIDE):
            if row % LEAF_SIDE == 0:
                leaf = NULL
            cells = moved_right(patch.rows[row - top], left - LEAF_SIDE * column) >> 16
            if cells:
                if not leaf:
                    leaf = find_leaf(tree, row // LEAF_SIDE, column)
                leaf[row % LEAF_SIDE] |= cells


def to_quadtree(Tiles tiles, int height, centre):
    """The leaves of a live pattern, and `height` levels of nodes. None of them is shared."""
    tiles.unpark()  # Otherwise a signal handler could unpark gliders halfway, by reading.
    cdef Py_ssize_t count = tiles.patch_count(), index
    cdef Patch patch
    # A tile lies in at most nine leaves, and in at most four nodes of each level.
    leaves = np.zeros((9 * count, LEAF_SIDE), np.uint16)
    levels = [
        np.zeros((min(4 * count, 4**depth), 4), np.uint32)
        for depth in reversed(range(<object>height))
    ]
    cdef Levels tree = point_to(leaves, levels, centre)
    tree.counts[height] = 1
    for index in range(count):
        if tiles.read_patch(index, &patch):
            add_patch(&tree, &patch)
        PyErr_CheckSignals()
    filled = [nodes[: tree.counts[level]] for level, nodes in enumerate(levels, 1)]
    return leaves[: tree.counts[0]], tuple(filled)


cdef bint add_node(
    Tiles tiles, const Levels* tree, int level, uint32_t number, int64_t top, int64_t left
) except -1:
    cdef int64_t half = <int64_t>(LEAF_SIDE // 2) << level
    cdef uint32_t quarter
    cdef Patch patch
    cdef int at
    if level:
        PyErr_CheckSignals()
        for at in range(4):
            quarter = tree.nodes[level][4 * <size_t>(number - 1) + at]
            if quarter and not add_node(
                tiles, tree, level - 1, quarter, top + half * (at // 2), left + half * (at % 2)
            ):
                return False
        return True
    if not make_room(&tiles.grid, PATCH_TILES):
        return False
    patch.top, patch.left = top, left
    for at in range(LEAF_SIDE):
        patch.rows[at] = <uint32_t>tree.leaves[LEAF_SIDE * <size_t>(number - 1) + at] << 16
    paint(&tiles.grid, &patch, LEAF_SIDE, GIVE_LIFE)
    return True


def add_quadtree(Tiles tiles, leaves, levels, centre):
    """The reverse of `to_quadtree`, for new tiles. If it returns False, they hold only a part."""
    cdef Levels tree = point_to(leaves, levels, centre)
    return add_node(tiles, &tree, tree.height, 1, tree.top, tree.left)
