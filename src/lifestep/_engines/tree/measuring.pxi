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


cdef struct Picture:
    # Squares of `side` cells, over the cells of the root from `first` to `last` along each axis.
    uint64_t first[2]
    uint64_t last[2]
    uint64_t lead[2]  # cells of the first square that come before `first`
    uint64_t side
    int64_t* populations
    size_t width


cdef inline size_t square_of(const Picture* picture, int axis, uint64_t place) noexcept nogil:
    place -= picture.first[axis]
    return <size_t>(
        place // picture.side + (place % picture.side >= picture.side - picture.lead[axis])
    )


cdef inline void add_population(
    const Picture* picture, uint64_t row, uint64_t column, uint64_t population
) noexcept nogil:
    cdef int64_t* total = (
        picture.populations + square_of(picture, 0, row) * picture.width
        + square_of(picture, 1, column)
    )
    total[0] += <int64_t>min(population, (UINT64_MAX >> 1) - total[0])


cdef void add_densities(
    Store* store, const Picture* picture, Id node, int level, uint64_t top, uint64_t left
) noexcept nogil:
    """A crowded node far smaller than a square is not divided between two, lest that never end."""
    cdef:
        uint64_t reach = UINT64_MAX >> 64 - level, half = reach // 2 + 1, population, row, column
        uint64_t first_row = max(top, picture.first[0]), first_column = max(left, picture.first[1])
        uint64_t last_row = min(top + reach, picture.last[0])
        uint64_t last_column = min(left + reach, picture.last[1])
        uint32_t cells
        int k
    if not node or first_row > last_row or first_column > last_column:
        return
    population = measure(store, node, level, POPULATION)
    if (reach < picture.side // 16 and population > 4096) or (
        last_row - first_row == reach and last_column - first_column == reach
        and square_of(picture, 0, top) == square_of(picture, 0, last_row)
        and square_of(picture, 1, left) == square_of(picture, 1, last_column)
    ):
        add_population(picture, first_row, first_column, population)
    elif level > LEAF_LEVEL:
        for k in range(4):
            add_densities(
                store, picture, quarter(quarters_of(store, node), k >> 1, k & 1), level - 1,
                top + (k >> 1) * half, left + (k & 1) * half,
            )
    else:
        for row in range(first_row - top, last_row - top + 1):
            cells = leaf_at(store, node).rows[row]
            while cells:
                column = left + (LEAF_SIDE - 1 - lowest_bit(cells))
                if first_column <= column <= last_column:
                    add_population(picture, top + row, column, 1)
                cells &= cells - 1
