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


cdef void find_centres(
    Store* store, const Quarters* nodes, int count, int level, Id* centres
) noexcept nogil:
    cdef:
        Quarters* inner = store.scratch.inner
        Leaf* leaves = store.scratch.leaves
        Square square
        int k, some
    while count:
        some = min(count, <int>AT_ONCE)
        if level > SQUARE_LEVEL:
            for k in range(some):
                inner[k] = inner_quarters(store, nodes[k])
            find_all(store, inner, some, centres)
        else:
            for k in range(some):
                fill_square(store, nodes[k], &square)
                cut_centre(&square, &leaves[k])
            find_all(store, leaves, some, centres)
        nodes, centres, count = nodes + some, centres + some, count - some


cdef inline void overlap_five(const Store* store, Quarters whole, Quarters* five) noexcept nogil:
    """The nodes that lie half way between a node's quarters, in row order."""
    cdef:
        Quarters nw = quarters_of(store, whole.nw), ne = quarters_of(store, whole.ne)
        Quarters sw = quarters_of(store, whole.sw), se = quarters_of(store, whole.se)
    five[0] = Quarters(nw.ne, ne.nw, nw.se, ne.sw)
    five[1] = Quarters(nw.sw, nw.se, sw.nw, sw.ne)
    five[2] = Quarters(nw.se, ne.sw, sw.ne, se.nw)
    five[3] = Quarters(ne.sw, ne.se, se.nw, se.ne)
    five[4] = Quarters(sw.ne, se.nw, sw.se, se.sw)


cdef void find_nines(Store* store, const Id* nodes, int count, Id* nines) noexcept nogil:
    """For each node, three by three overlapping nodes: its quarters and the five between them."""
    cdef:
        Quarters* wanted = store.scratch.wanted
        Id* fives = store.scratch.fives
        Quarters whole
        Id* five = fives
        int k
    for k in range(count):
        overlap_five(store, quarters_of(store, nodes[k]), wanted + 5 * k)
    find_all(store, wanted, 5 * count, fives)
    for k in range(count):
        whole = quarters_of(store, nodes[k])
        nines[0], nines[1], nines[2] = whole.nw, five[0], whole.ne
        nines[3], nines[4], nines[5] = five[1], five[2], five[3]
        nines[6], nines[7], nines[8] = whole.sw, five[4], whole.se
        nines, five = nines + 9, five + 5


cdef void find_nine_centres(
    Store* store, const Id* nodes, int count, int level, Id* nines
) noexcept nogil:
    """The centres of what `find_nines` would find, which tile all but the rim of each node."""
    cdef:
        Quarters* wanted = store.scratch.wanted
        Quarters five[5]
        Quarters whole
        Quarters* nine = wanted
        int k
    for k in range(count):
        whole = quarters_of(store, nodes[k])
        overlap_five(store, whole, five)
        nine[0], nine[2] = quarters_of(store, whole.nw), quarters_of(store, whole.ne)
        nine[6], nine[8] = quarters_of(store, whole.sw), quarters_of(store, whole.se)
        nine[1], nine[3], nine[4], nine[5], nine[7] = five[0], five[1], five[2], five[3], five[4]
        nine += 9
    find_centres(store, wanted, 9 * count, level - 1, nines)


cdef void find_fours(Store* store, const Id* nines, int count, Id* fours) noexcept nogil:
    """The four overlapping nodes in each grid of three by three. `fours` may be `nines`."""
    cdef:
        Quarters* wanted = store.scratch.wanted
        Quarters* four = wanted
    for _ in range(count):
        four[0], four[1] = quarters_from(nines, 3), quarters_from(nines + 1, 3)
        four[2], four[3] = quarters_from(nines + 3, 3), quarters_from(nines + 4, 3)
        nines, four = nines + 9, four + 4
    find_all(store, wanted, 4 * count, fours)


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
