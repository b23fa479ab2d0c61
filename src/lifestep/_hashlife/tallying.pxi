# The population in every generation of a jump, memoised like the jump itself.
#
# A node's *tally* counts an area as large as its centre in each generation up to its result, or up
# to TALLY_GENERATIONS. In the second stage that area is the sum of the four nodes' areas. In the
# first it is the sum of the top left four of the nine, which lies a little up and to the left. All
# nodes of a level are out by the same amount at the same time, so their areas still tile the plane.
#
# A tally is *wide* if a count outgrows LOW_BITS. The rest of each count then follows them all.
# A tally is known by twice its place in the store, plus one if it is wide.

cdef enum:
    LOW_BITS = 30
    NARROW_LEVEL = 15  # no tally up to here is wide
    HIGH_LIMIT = 1 << 29  # the rest sticks here, so that the sum of four cannot overflow


cdef inline uint32_t* tally_at(const Store* store, size_t tally) noexcept nogil:
    return <uint32_t*>store.tallies.start + (tally >> 1)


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
    memcpy(tally_at(store, 2 * place), counts, length * sizeof(uint32_t))
    store.tally_count = place + length
    return 2 * place + (length > TALLY_GENERATIONS)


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
        size_t tally, generation
        int k
    memset(counts, 0, (length << (level >= NARROW_LEVEL)) * sizeof(uint32_t))
    for k in range(4):
        tally = tally_of(jump, four[k], level)
        if tally:
            part = tally_at(jump.store, tally)
            for generation in range(length << (tally & 1)):
                counts[generation] += part[generation]


cdef bint carry(uint32_t* counts) noexcept nogil:
    """Whether the tally is wide."""
    cdef:
        uint32_t* high = counts + TALLY_GENERATIONS
        uint32_t any_high = 0
        int k
    for k in range(TALLY_GENERATIONS):
        high[k] = min(high[k] + (counts[k] >> LOW_BITS), <uint32_t>HIGH_LIMIT)
        counts[k] &= (1u << LOW_BITS) - 1
        any_high |= high[k]
    return any_high != 0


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
        if level > NARROW_LEVEL and carry(counts):
            length *= 2
    note.value = keep_tally(store, counts, length)
    remember(store, note)
    count_work(jump, 1)
    return <size_t>note.value


cdef void tally_root(Jump* jump, Root root, uint32_t* counts) noexcept nogil:
    root = with_margin(jump.store, root, 2 * TALLY_GENERATIONS)
    cdef size_t tally = tally_of(jump, root.node, root.level)
    cdef size_t length = TALLY_GENERATIONS << (tally & 1)
    if tally:
        memcpy(counts, tally_at(jump.store, tally), length * sizeof(uint32_t))
