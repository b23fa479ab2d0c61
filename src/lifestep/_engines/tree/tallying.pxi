# The population in every generation of a jump, memoised like the jump itself.
#
# A node's *tally* counts an area as large as its centre in each generation up to its result, or up
# to TALLY_GENERATIONS. In the second stage that area is the sum of the four nodes' areas. In the
# first it is the sum of the top left four of the nine, which lies a little up and to the left. All
# nodes of a level are out by the same amount at the same time, so their areas still tile the plane.

cdef enum:
    TALLY_LIMIT = 1 << 30  # a count sticks here, so that the sum of four cannot overflow


cdef inline uint32_t* tally_at(const Store* store, size_t place) noexcept nogil:
    return <uint32_t*>store.tallies.start + place


cdef size_t keep_tally(Store* store, const uint32_t* counts, size_t length) noexcept nogil:
    cdef:
        size_t place = max(store.tally_count, <size_t>1)  # 0 is for the empty node
        size_t needed = (place + length) * sizeof(uint32_t)
        Memory old = store.tallies
    if store.stopped:
        return 0
    if old.size < needed:
        if not allocate(store, &store.tallies, max(larger(store, old.size), needed), old.size):
            return 0
        if old.size:
            memcpy(store.tallies.start, old.start, store.tally_count * sizeof(uint32_t))
        release(store, &old)
    memcpy(tally_at(store, place), counts, length * sizeof(uint32_t))
    store.tally_count = place + length
    return place


cdef void tally_leaves(Jump* jump, Id node, uint32_t* counts) noexcept nogil:
    cdef:
        Square square
        Leaf leaf
        int generation
    fill_square(jump.store, quarters_of(jump.store, node), &square)
    for generation in range(SQUARE_GENERATIONS):
        advance_whole_square(&jump.cases, &jump.rule, &square, 1)
        cut_centre(&square, &leaf)
        counts[generation] = leaf_population(&leaf)


cdef void add_tallies(
    Jump* jump, const Id* four, int level, uint32_t* counts, size_t length
) noexcept nogil:
    cdef:
        const uint32_t* part
        size_t place, generation
        int k
    memset(counts, 0, length * sizeof(uint32_t))
    for k in range(4):
        place = tally_of(jump, four[k], level)
        if place:
            part = tally_at(jump.store, place)
            for generation in range(length):
                counts[generation] = min(
                    counts[generation] + part[generation], <uint32_t>TALLY_LIMIT
                )


cdef size_t tally_of(Jump* jump, Id node, int level) noexcept nogil:
    cdef:
        Store* store = jump.store
        Note note = Note(node, TALLY, 0, 0)
        size_t length = <size_t>1 << min(level, TALLY_LEVEL) - 2, first = 0
        uint32_t* counts
        Id nine[9]
        Id four[4]
    if not node or store.stopped:
        return 0
    if recall(store, &note):
        return <size_t>note.value
    counts = jump.levels[level].counts
    if level == SQUARE_LEVEL:
        tally_leaves(jump, node, counts)
    else:
        if level <= TALLY_LEVEL:
            first = length // 2
            find_nines(store, &node, 1, nine)
            four[0], four[1], four[2], four[3] = nine[0], nine[1], nine[3], nine[4]
            add_tallies(jump, four, level - 1, counts, first)
        first_stage(jump, &node, 1, level, level <= TALLY_LEVEL, nine)
        add_tallies(jump, nine, level - 1, counts + first, length - first)
    note.value = keep_tally(store, counts, length)
    remember(store, note)
    count_work(jump, 1)
    return <size_t>note.value


cdef size_t tally_root(Jump* jump, Root root) noexcept nogil:
    root = with_margin(jump.store, root, 2 * TALLY_GENERATIONS)
    return tally_of(jump, root.node, root.level)
