# Getting cells into and out of a tree: by windows, one by one, or all at once as `Nodes`.
#
# This part of tree.pyx needs store.pxi, and `Root` from stepping.pxi.

from libc.stdint cimport UINT64_MAX, int64_t

import numpy as np

from lifestep._base.boxes import clipped, extent
from lifestep._hashlife.nodes import CENTRE, Nodes, area_of


# Windows, which may have steps

cdef struct Span:
    # The rows or columns of a window that fall in a node, counted from the node's corner.
    uint64_t first, last, step
    Py_ssize_t offset, stride  # of the first in the caller's cells, and from each to the next

cdef struct Window:
    Span rows, columns


cdef Span as_span(lines, root_lines, part, stride) except *:
    step = lines.step if lines[1:] else 1  # The step of a lone line may not fit 64 bits.
    first, last = lines[0] - root_lines.start, lines[extent(lines) - 1] - root_lines.start
    return Span(first, last, step, part.start * stride, stride)


cdef bint clip_window(Window* window, box, int level, strides) except -1:
    """Store the part of a box that is in a root, and return whether there is any."""
    area = area_of(level)
    parts, inside = clipped(box, area)
    if not all(inside):
        return False
    window.rows = as_span(inside[0], area[0], parts[0], strides[0])
    window.columns = as_span(inside[1], area[1], parts[1], strides[1])
    return True


cdef inline bint keep_half(Span* span, uint64_t half, bint second) noexcept nogil:
    """Narrow a span to one half of its node, and return whether any of it is there."""
    cdef uint64_t in_first = 0
    if span.last < half:
        return not second
    if span.first < half:
        in_first = (half - 1 - span.first) // span.step + 1
    if not second:
        span.last = span.first + (in_first - 1) * span.step
        return in_first != 0
    span.first += in_first * span.step - half
    span.last -= half
    span.offset += <Py_ssize_t>in_first * span.stride
    return True


cdef inline bint keep_quarter(Window* window, int level, int number) noexcept nogil:
    cdef uint64_t half = 1ULL << (level - 1)
    return (
        keep_half(&window.rows, half, number // 2) and keep_half(&window.columns, half, number % 2)
    )


cdef inline int span_length(Span span) noexcept nogil:
    return <int>((span.last - span.first) // span.step) + 1


cdef void read_leaf(const Leaf* leaf, Span rows, Span columns, uint8_t* cells) noexcept nogil:
    cdef:
        uint8_t* target
        uint32_t row
        int down, across
    for down in range(span_length(rows)):
        row = leaf.rows[rows.first + down * rows.step]
        target = cells + (rows.offset + down * rows.stride + columns.offset)
        if row:
            for across in range(span_length(columns)):
                target[across] = (row & leaf_bit(columns.first + across * columns.step)) != 0


cdef void read_window(
    Store* store, Id node, int level, Window window, uint8_t* cells
) noexcept nogil:
    """Copy a window into `cells`, which must start dead and be adjacent along a row."""
    cdef:
        Window part
        int number
    if not node or must_stop(store, 1):
        return
    if level == LEAF_LEVEL:
        read_leaf(leaf_at(store, node), window.rows, window.columns, cells)
        return
    for number in range(4):
        part = window
        if keep_quarter(&part, level, number):
            read_window(store, quarter_of(store, node, number), level - 1, part, cells)


cdef Id write_leaf(
    Store* store, Id old, Span rows, Span columns, const uint8_t* cells
) noexcept nogil:
    cdef:
        Leaf leaf = leaf_at(store, old)[0]
        const uint8_t* source
        uint32_t bit, written, alive
        int down, across
    for down in range(span_length(rows)):
        source = cells + (rows.offset + down * rows.stride + columns.offset)
        written = alive = 0
        for across in range(span_length(columns)):
            bit = leaf_bit(columns.first + across * columns.step)
            written |= bit
            alive |= bit * source[across * columns.stride]
        row = &leaf.rows[rows.first + down * rows.step]
        row[0] = <uint16_t>((row[0] & ~written) | alive)
    return find_one(store, &leaf)


cdef Id write_window(
    Store* store, Id node, int level, Window window, const uint8_t* cells, dict filled
) except? 0:
    """Return the node that has these cells in place of the old ones.

    A window with one value in all its cells may be vast, so `filled` remembers what each part of a
    node has become. For any other window it is None.
    """
    cdef:
        Window part
        Id quarters[4]
        int number
        bint is_fill = filled is not None
    if (is_fill and not node and not cells[0]) or must_stop(store, 2):
        return 0
    if level == LEAF_LEVEL:
        return write_leaf(store, node, window.rows, window.columns, cells)
    if is_fill:
        rows, columns = window.rows, window.columns
        key = node, level, rows.first, rows.last, columns.first, columns.last
        if key in filled:
            return filled[key]
    for number in range(4):
        quarters[number] = quarter_of(store, node, number)
        part = window
        if keep_quarter(&part, level, number):
            quarters[number] = write_window(store, quarters[number], level - 1, part, cells, filled)
    if store.stopped:
        return 0
    node = node_of(store, quarters[0], quarters[1], quarters[2], quarters[3])
    if is_fill and not store.stopped:
        filled[key] = node
        if <size_t>len(filled) > store.limit // 256 + 4096:  # an entry takes about 256 bytes
            store.stopped = AT_LIMIT
    return node


# Single cells

cdef struct Point:
    uint64_t row, column  # counted from the root's corner
    uint64_t cell


cdef uint64_t CENTRE_ROW = CENTRE[0], CENTRE_COLUMN = CENTRE[1]


cdef inline Point point_at(Root root, int64_t row, int64_t column, uint8_t cell) noexcept nogil:
    cdef uint64_t half = 1ULL << (root.level - 1)
    return Point(half - CENTRE_ROW + <uint64_t>row, half - CENTRE_COLUMN + <uint64_t>column, cell)


cdef inline bint is_inside(Point point, Root root) noexcept nogil:
    cdef uint64_t last = UINT64_MAX >> (64 - root.level)
    return point.row <= last and point.column <= last


cdef inline int quarter_with(Point point, int level) noexcept nogil:
    cdef:
        int south = (point.row >> (level - 1)) & 1
        int east = (point.column >> (level - 1)) & 1
    return 2 * south + east


cdef bint read_point(const Store* store, Root root, int64_t row, int64_t column) noexcept nogil:
    cdef:
        Point point = point_at(root, row, column, 0)
        Id node = root.node if is_inside(point, root) else 0
        int level = root.level
        uint16_t cells
    while node and level > LEAF_LEVEL:
        node = quarter_of(store, node, quarter_with(point, level))
        level -= 1
    cells = leaf_at(store, node).rows[point.row % LEAF_SIDE]
    return (cells & leaf_bit(point.column % LEAF_SIDE)) != 0


cdef Id write_points(
    Store* store, Id node, int level, Point* points, Point* spare, size_t count
) noexcept nogil:
    """Sort the points by quarter into `spare`, in their order, so that the last write wins."""
    cdef:
        size_t ends[5]
        size_t k, start = 0
        Leaf leaf
        uint16_t bit
        Id quarters[4]
        int number
    if not count or must_stop(store, 1 + count // 16):
        return node
    if level == LEAF_LEVEL:
        leaf = leaf_at(store, node)[0]
        for k in range(count):
            row = &leaf.rows[points[k].row % LEAF_SIDE]
            bit = leaf_bit(points[k].column % LEAF_SIDE)
            row[0] = row[0] | bit if points[k].cell else row[0] & ~bit
        return find_one(store, &leaf)
    memset(ends, 0, sizeof(ends))
    for k in range(count):
        ends[quarter_with(points[k], level) + 1] += 1
    for number in range(1, 4):
        ends[number] += ends[number - 1]
    for k in range(count):
        number = quarter_with(points[k], level)
        spare[ends[number]] = points[k]
        ends[number] += 1
    for number in range(4):
        quarters[number] = write_points(
            store, quarter_of(store, node, number), level - 1,
            spare + start, points + start, ends[number] - start,
        )
        start = ends[number]
    return node_of(store, quarters[0], quarters[1], quarters[2], quarters[3])


# The whole pattern as `Nodes`, the form that belongs to no engine


cdef export_nodes(Store* store, Root root):
    """The nodes that the root leads to, and no garbage. Each level is in order of first use."""
    cdef:
        uint32_t[::1] numbers = np.zeros(store.nodes.count, np.uint32)  # by index in the pool
        Id[::1] ids = np.array([root.node] if root.node else [], np.uint32), below
        uint32_t[:, ::1] quarters
        uint16_t[:, ::1] rows
        uint32_t count, index
        Py_ssize_t k
        int level, number
        Id quarter
    levels = []
    for level in range(root.level, LEAF_LEVEL, -1):
        if level == SQUARE_LEVEL:
            numbers = np.zeros(store.leaves.count, np.uint32)
        levels.insert(0, np.empty((len(ids), 4), np.uint32))
        quarters = levels[0]
        below = np.empty(4 * len(ids), np.uint32)
        count = 0
        with nogil:
            for k in range(ids.shape[0]):
                if must_stop(store, 1):
                    break
                for number in range(4):
                    quarter = quarter_of(store, ids[k], number)
                    index = quarter & (LEAF_MARK - 1)
                    if quarter and not numbers[index]:
                        below[count] = quarter
                        count += 1
                        numbers[index] = count
                    quarters[k, number] = numbers[index]
        check(store)
        ids = below[:count]
    leaves = np.empty((len(ids), LEAF_SIDE), np.uint16)
    rows = leaves
    for k in range(ids.shape[0]):
        if must_stop(store, 1):
            break
        memcpy(&rows[k, 0], leaf_at(store, ids[k]), sizeof(Leaf))
    check(store)
    return Nodes(leaves, tuple(levels))


cdef Root import_nodes(Store* store, nodes) except *:
    cdef:
        const uint16_t[:, ::1] rows = np.ascontiguousarray(nodes.leaves, np.uint16)
        const uint32_t[:, ::1] quarters
        Id[::1] ids = np.zeros(len(rows) + 1, np.uint32), below  # by number, so 0 is empty
        uint32_t nw, ne, sw, se
        Py_ssize_t k
        Leaf leaf
    with nogil:
        for k in range(rows.shape[0]):
            if must_stop(store, 1):
                break
            memcpy(&leaf, &rows[k, 0], sizeof(Leaf))
            ids[k + 1] = find_one(store, &leaf)
    check(store)
    for level in nodes.levels:
        quarters = np.ascontiguousarray(level, np.uint32)
        below = ids
        ids = np.zeros(len(quarters) + 1, np.uint32)
        with nogil:
            for k in range(quarters.shape[0]):
                if must_stop(store, 1):
                    break
                nw, ne, sw, se = quarters[k, 0], quarters[k, 1], quarters[k, 2], quarters[k, 3]
                ids[k + 1] = node_of(store, below[nw], below[ne], below[sw], below[se])
        check(store)
    return Root(ids[len(ids) - 1], LEAF_LEVEL + len(nodes.levels))
