# Numbers that a node has from its quarters: its population, its box and its fingerprint.

cdef inline uint32_t leaf_population(const Leaf* leaf) noexcept nogil:
    cdef:
        uint64_t bytes = 0, word
        int k
    for k in range(4):
        word = leaf.words[k]
        word -= word >> 1 & 0x5555555555555555ULL
        word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL)
        bytes += (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    bytes = (bytes + (bytes >> 8)) & 0x00FF00FF00FF00FFULL
    return <uint32_t>(bytes * 0x0001000100010001ULL >> 48)


cdef uint64_t measure_leaf(const Leaf* leaf, Topic topic) noexcept nogil:
    cdef:
        uint32_t rows = 0, columns = 0, lines
        int row, distance = 0
    if topic == POPULATION:
        return leaf_population(leaf)
    if topic == FINGERPRINT:
        return hash_of(leaf)
    for row in range(LEAF_SIDE):
        rows = rows << 1 | (leaf.rows[row] != 0)
        columns |= leaf.rows[row]
    lines = rows if topic == TOP or topic == BOTTOM else columns
    if topic == BOTTOM or topic == RIGHT:
        return lowest_bit(lines)
    while not lines << distance >> LEAF_SIDE - 1:
        distance += 1
    return distance


cdef uint64_t distance_from_side(
    Store* store, Quarters quarters, int level, Topic side
) noexcept nogil:
    cdef:
        uint64_t nearest = UINT64_MAX
        int far, along, across
        Id part
    for far in range(2):
        across = far ^ (side == BOTTOM or side == RIGHT)
        for along in range(2):
            if side == TOP or side == BOTTOM:
                part = quarter(quarters, across, along)
            else:
                part = quarter(quarters, along, across)
            if part:
                nearest = min(nearest, measure(store, part, level - 1, side))
        if nearest != UINT64_MAX:
            break
    return nearest + (<uint64_t>far << level - 1)


cdef uint64_t measure(Store* store, Id node, int level, Topic topic) noexcept nogil:
    """A population that does not fit is UINT64_MAX."""
    cdef:
        Note note = Note(node, topic, 0, 0)
        Quarters quarters
        uint64_t total = 0, part
        int k
    if not node or store.stopped:
        return 0
    if level == LEAF_LEVEL:
        return measure_leaf(leaf_at(store, node), topic)
    if recall(store, &note):
        return note.value
    quarters = quarters_of(store, node)
    if topic == POPULATION or topic == FINGERPRINT:
        for k in range(4):
            part = measure(store, quarter(quarters, k >> 1, k & 1), level - 1, topic)
            if topic == POPULATION:
                total += min(part, UINT64_MAX - total)
            else:
                total = stir(total + level, part)
    else:
        total = distance_from_side(store, quarters, level, topic)
    note.value = total
    remember(store, note)
    return total
