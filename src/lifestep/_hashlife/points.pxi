# Reading and writing single cells, whose places are counted from the root's corner.

cdef struct Point:
    uint64_t row, column, cell


cdef uint64_t CENTRE_ROW = CENTRE[0], CENTRE_COLUMN = CENTRE[1]


cdef inline Point point_at(Root root, int64_t row, int64_t column, uint8_t cell) noexcept nogil:
    cdef uint64_t half = 1ULL << root.level - 1
    return Point(half - CENTRE_ROW + <uint64_t>row, half - CENTRE_COLUMN + <uint64_t>column, cell)


cdef inline bint is_inside(Point point, Root root) noexcept nogil:
    return (point.row | point.column) >> root.level - 1 <= 1


cdef inline int quarter_with(Point point, int level) noexcept nogil:
    return <int>((point.row >> level - 1 & 1) * 2 + (point.column >> level - 1 & 1))


cdef inline uint16_t bit_at(Point point) noexcept nogil:
    return <uint16_t>(1u << LEAF_SIDE - 1 >> point.column % LEAF_SIDE)


cdef bint read_point(const Store* store, Root root, Point point) noexcept nogil:
    cdef:
        Id node = root.node if is_inside(point, root) else 0
        int level = root.level, k
    while node and level > LEAF_LEVEL:
        k = quarter_with(point, level)
        node, level = quarter(quarters_of(store, node), k >> 1, k & 1), level - 1
    return (leaf_at(store, node).rows[point.row % LEAF_SIDE] & bit_at(point)) != 0


cdef Id write_points(
    Store* store, Id node, int level, Point* points, Point* spare, size_t count
) noexcept nogil:
    """Deal the points out to the quarters, keeping their order: the last write to a cell wins."""
    cdef:
        size_t ends[5]
        size_t index, start = 0
        Leaf leaf
        Id parts[4]
        int k
    if not count or store.stopped:
        return node
    if level == LEAF_LEVEL:
        leaf = leaf_at(store, node)[0]
        for index in range(count):
            k = points[index].row % LEAF_SIDE
            leaf.rows[k] &= <uint16_t>~bit_at(points[index])
            leaf.rows[k] |= <uint16_t>(points[index].cell * bit_at(points[index]))
        return leaf_of(store, &leaf)
    memset(ends, 0, sizeof(ends))
    for index in range(count):
        ends[quarter_with(points[index], level) + 1] += 1
    for k in range(1, 4):
        ends[k] += ends[k - 1]
    for index in range(count):
        k = quarter_with(points[index], level)
        spare[ends[k]] = points[index]
        ends[k] += 1
    for k in range(4):
        parts[k] = write_points(
            store, quarter(quarters_of(store, node), k >> 1, k & 1), level - 1, spare + start,
            points + start, ends[k] - start,
        )
        start = ends[k]
    return node_of(store, quarters_from(parts, 2))
