# Making nodes from the parts of others.

cdef struct Root:
    # A node whose centre is at a fixed place on the plane.
    Id node
    int level


cdef inline Id quarter(Quarters quarters, int south, int east) noexcept nogil:
    if south:
        return quarters.se if east else quarters.sw
    return quarters.ne if east else quarters.nw


cdef inline Quarters quarters_from(const Id* ids, int width) noexcept nogil:
    """The two by two at the start of a grid."""
    return Quarters(ids[0], ids[1], ids[width], ids[width + 1])


cdef inline void fill_square(const Store* store, Quarters leaves, Square* square) noexcept nogil:
    cdef:
        const Leaf* nw = leaf_at(store, leaves.nw)
        const Leaf* ne = leaf_at(store, leaves.ne)
        const Leaf* sw = leaf_at(store, leaves.sw)
        const Leaf* se = leaf_at(store, leaves.se)
        int row
    for row in range(LEAF_SIDE):
        square.lanes[lane_of(row)] = <uint32_t>nw.rows[row] << LEAF_SIDE | ne.rows[row]
        square.lanes[lane_of(LEAF_SIDE + row)] = <uint32_t>sw.rows[row] << LEAF_SIDE | se.rows[row]


cdef inline void cut_centre(const Square* square, Leaf* leaf) noexcept nogil:
    cdef int row
    for row in range(LEAF_SIDE):
        leaf.rows[row] = <uint16_t>(square.lanes[lane_of(LEAF_SIDE // 2 + row)] >> LEAF_SIDE // 2)


cdef inline Quarters inner_quarters(const Store* store, Quarters quarters) noexcept nogil:
    return Quarters(
        quarters_of(store, quarters.nw).se, quarters_of(store, quarters.ne).sw,
        quarters_of(store, quarters.sw).ne, quarters_of(store, quarters.se).nw,
    )


cdef Id centre_of(Store* store, Quarters quarters, int level) noexcept nogil:
    cdef:
        Square square
        Leaf leaf
    if is_empty(quarters):
        return 0
    if level > SQUARE_LEVEL:
        return node_of(store, inner_quarters(store, quarters))
    fill_square(store, quarters, &square)
    cut_centre(&square, &leaf)
    return leaf_of(store, &leaf)


cdef inline void overlap_nine(const Store* store, Quarters whole, Quarters* nine) noexcept nogil:
    """A node's quarters, and the five of their size that lie half way between them."""
    cdef:
        Quarters nw = quarters_of(store, whole.nw), ne = quarters_of(store, whole.ne)
        Quarters sw = quarters_of(store, whole.sw), se = quarters_of(store, whole.se)
    nine[0], nine[1], nine[2] = nw, Quarters(nw.ne, ne.nw, nw.se, ne.sw), ne
    nine[3] = Quarters(nw.sw, nw.se, sw.nw, sw.ne)
    nine[4] = Quarters(nw.se, ne.sw, sw.ne, se.nw)
    nine[5] = Quarters(ne.sw, ne.se, se.nw, se.ne)
    nine[6], nine[7], nine[8] = sw, Quarters(sw.ne, se.nw, sw.se, se.sw), se


cdef inline void find_nine(Store* store, Id node, Id* ids) noexcept nogil:
    cdef:
        Quarters whole = quarters_of(store, node)
        Quarters nine[9]
        uint64_t north, west, middle, east, south
    overlap_nine(store, whole, nine)
    north, west = hash_node(store, nine[1]), hash_node(store, nine[3])
    middle = hash_node(store, nine[4])
    east, south = hash_node(store, nine[5]), hash_node(store, nine[7])
    ids[0], ids[2], ids[6], ids[8] = whole.nw, whole.ne, whole.sw, whole.se
    ids[1] = find_node(store, nine[1], north)
    ids[3] = find_node(store, nine[3], west)
    ids[4] = find_node(store, nine[4], middle)
    ids[5] = find_node(store, nine[5], east)
    ids[7] = find_node(store, nine[7], south)


cdef inline void find_centres(Store* store, Id node, int level, Id* ids) noexcept nogil:
    """The centres of the nine, which tile all but the rim of the node."""
    cdef:
        Quarters nine[9]
        int k
    overlap_nine(store, quarters_of(store, node), nine)
    for k in range(9):
        ids[k] = centre_of(store, nine[k], level - 1)


cdef inline void find_four(Store* store, const Id* nine, Id* four) noexcept nogil:
    """The four overlapping nodes in a grid of three by three."""
    cdef:
        Quarters nw = quarters_from(nine, 3), ne = quarters_from(nine + 1, 3)
        Quarters sw = quarters_from(nine + 3, 3), se = quarters_from(nine + 4, 3)
        uint64_t first = hash_node(store, nw), second = hash_node(store, ne)
        uint64_t third = hash_node(store, sw), fourth = hash_node(store, se)
    four[0] = find_node(store, nw, first)
    four[1] = find_node(store, ne, second)
    four[2] = find_node(store, sw, third)
    four[3] = find_node(store, se, fourth)


cdef Root widen(Store* store, Root root, int level) noexcept nogil:
    """The same cells with empty space around them, up to at least `level`."""
    cdef Quarters old, new
    while root.level < level:
        old = quarters_of(store, root.node)
        new.nw = node_of(store, Quarters(0, 0, 0, old.nw))
        new.ne = node_of(store, Quarters(0, 0, old.ne, 0))
        new.sw = node_of(store, Quarters(0, old.sw, 0, 0))
        new.se = node_of(store, Quarters(old.se, 0, 0, 0))
        root = Root(node_of(store, new), root.level + 1)
    return root


cdef Root narrow(Store* store, Root root) noexcept nogil:
    """The least root with the same cells."""
    cdef Quarters whole, nw, ne, sw, se
    while root.level > SQUARE_LEVEL:
        whole = quarters_of(store, root.node)
        nw, ne = quarters_of(store, whole.nw), quarters_of(store, whole.ne)
        sw, se = quarters_of(store, whole.sw), quarters_of(store, whole.se)
        if (
            nw.nw | nw.ne | nw.sw | ne.nw | ne.ne | ne.se
            | sw.nw | sw.sw | sw.se | se.ne | se.sw | se.se
        ):
            break
        root = Root(node_of(store, inner_quarters(store, whole)), root.level - 1)
    return root
