# Numbers that a node has from its quarters, and the populations of the squares of a window.
#
# This part of tree.pyx needs store.pxi.

from libc.stdint cimport UINT64_MAX


cdef inline uint32_t leaf_population(const Leaf* leaf) noexcept nogil:
    """Add the bits in pairs, then in fours, and so on, many sums to a word."""
    cdef:
        uint64_t sums = 0, word
        int k
    for k in range(4):
        word = leaf.words[k]
        word -= (word >> 1) & 0x5555555555555555ULL
        word = (word & 0x3333333333333333ULL) + ((word >> 2) & 0x3333333333333333ULL)
        sums += (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL
    sums = (sums + (sums >> 8)) & 0x00FF00FF00FF00FFULL
    return <uint32_t>((sums * 0x0001000100010001ULL) >> 48)


cdef uint64_t measure_leaf(const Leaf* leaf, Topic topic) noexcept nogil:
    cdef:
        uint32_t live_lines = 0  # a bit for each row or column, with the first one highest
        int row, distance = 0
    if topic == POPULATION:
        return leaf_population(leaf)
    if topic == FINGERPRINT:
        return hash_of(leaf)
    for row in range(LEAF_SIDE):
        if topic == LEFT or topic == RIGHT:
            live_lines |= leaf.rows[row]
        elif leaf.rows[row]:
            live_lines |= leaf_bit(row)
    if topic == BOTTOM or topic == RIGHT:
        return lowest_bit(live_lines)
    while not live_lines & leaf_bit(distance):
        distance += 1
    return distance


cdef int[4][4] NEAREST_FIRST = [  # the quarters, for each of TOP, BOTTOM, LEFT and RIGHT
    [0, 1, 2, 3], [2, 3, 0, 1], [0, 2, 1, 3], [1, 3, 0, 2]
]


cdef uint64_t distance_from_side(Store* store, Id node, int level, Topic side) noexcept nogil:
    cdef:
        const int* numbers = NEAREST_FIRST[<int>side]
        uint64_t skipped = 0, nearest = UINT64_MAX
        Id quarter
        int k
    if not quarter_of(store, node, numbers[0]) and not quarter_of(store, node, numbers[1]):
        skipped = 1ULL << (level - 1)
        numbers += 2
    for k in range(2):
        quarter = quarter_of(store, node, numbers[k])
        if quarter:
            nearest = min(nearest, measure(store, quarter, level - 1, side))
    return skipped + nearest


cdef uint64_t measure(Store* store, Id node, int level, Topic topic) noexcept nogil:
    """A population that does not fit is given as UINT64_MAX."""
    cdef:
        Memo memo = Memo(node, topic, 0, 0)
        uint64_t total = 0, part
        int number
    if not node or must_stop(store, 1):
        return 0
    if level == LEAF_LEVEL:
        return measure_leaf(leaf_at(store, node), topic)
    if recall(store, &memo):
        return memo.value
    if topic == POPULATION or topic == FINGERPRINT:
        for number in range(4):
            part = measure(store, quarter_of(store, node, number), level - 1, topic)
            if topic == POPULATION:
                total += min(part, UINT64_MAX - total)
            else:
                total = mix(total + level, part)
    else:
        total = distance_from_side(store, node, level, topic)
    memo.value = total
    remember(store, memo)
    return total


# Pictures
#
# A pixel is the population of a square of cells, as a double since it may not fit 64 bits. A node
# is divided until it is a leaf or no larger than a pixel, and each pixel that it meets then takes a
# *part* of it. The lines between pixels may be vast, but they cross the same nodes in the same
# places again and again, so the populations of parts are cached.

cdef struct Axis:
    uint64_t first, last  # of the root's rows or columns that are in the picture
    uint64_t head  # how many of them the first pixel has room for

cdef struct Lines:
    uint64_t first, last  # counted from a node's corner

cdef struct Part:
    Id node
    Lines rows, columns
    double population

cdef struct Picture:
    Axis rows, columns
    uint64_t side  # of a pixel, in cells
    double* pixels
    size_t width
    Part* cache  # A part has one slot, which is the highest `slot_bits` of its hash.
    int slot_bits

cdef struct Overlap:
    # Those of a node's rows or columns that are in the picture.
    uint64_t first  # counted from the node's corner
    size_t pixel  # that holds the first
    uint64_t within, after  # how many are in that pixel, and how many come after it


cdef inline bint find_overlap(
    Axis axis, uint64_t side, uint64_t node_first, uint64_t node_last, Overlap* overlap
) noexcept nogil:
    """Return whether there is any."""
    cdef:
        uint64_t first = max(node_first, axis.first), last = min(node_last, axis.last)
        uint64_t place = first - axis.first, room  # lines from the first to its pixel's end
    if first > last:
        return False
    overlap.first = first - node_first
    if place < axis.head:
        overlap.pixel, room = 0, axis.head - place
    else:
        overlap.pixel = 1 + <size_t>((place - axis.head) // side)
        room = side - (place - axis.head) % side
    overlap.within = min(room - 1, last - first) + 1
    overlap.after = last - first - (overlap.within - 1)
    return True


cdef inline int pixels_met(Overlap overlap, uint64_t side) noexcept nogil:
    return 2 + <int>((overlap.after - 1) // side) if overlap.after else 1


cdef inline Lines in_pixel(Overlap overlap, uint64_t side, int index) noexcept nogil:
    """The lines of an overlap that are in one of the pixels that it meets."""
    cdef uint64_t cut = overlap.first + overlap.within, skipped = (index - 1) * side
    if index:
        return Lines(cut + skipped, cut + skipped + min(side, overlap.after - skipped) - 1)
    return Lines(overlap.first, cut - 1)


cdef inline Lines in_half(Lines lines, uint64_t half, uint64_t which) noexcept nogil:
    cdef uint64_t start = which * half
    return Lines(max(lines.first, start) - start, min(lines.last - start, half - 1))


cdef inline uint32_t count_in_leaf(Leaf leaf, Lines rows, Lines columns) noexcept nogil:
    cdef:
        uint16_t kept = <uint16_t>(2 * leaf_bit(columns.first) - leaf_bit(columns.last))
        uint16_t row, top = <uint16_t>rows.first, bottom = <uint16_t>rows.last
    for row in range(LEAF_SIDE):
        leaf.rows[row] &= kept if top <= row <= bottom else 0
    return leaf_population(&leaf)


cdef double count_part(
    Store* store, Picture* picture, Id node, int level, Lines rows, Lines columns
) noexcept nogil:
    cdef:
        uint64_t half = 1ULL << (level - 1), south, east
        uint64_t hashed = mix(mix(mix(0, node), rows.first), rows.last)
        Part* slot
        double population = 0
    if not node or must_stop(store, 1):
        return 0
    if level == LEAF_LEVEL:
        return count_in_leaf(leaf_at(store, node)[0], rows, columns)
    hashed = mix(mix(hashed, columns.first), columns.last)
    slot = picture.cache + (hashed >> (64 - picture.slot_bits))
    if slot.node == node and slot.rows.first == rows.first and slot.rows.last == rows.last:
        if slot.columns.first == columns.first and slot.columns.last == columns.last:
            return slot.population
    for south in range(rows.first >> (level - 1), 1 + (rows.last >> (level - 1))):
        for east in range(columns.first >> (level - 1), 1 + (columns.last >> (level - 1))):
            population += count_part(
                store, picture, quarter_of(store, node, <int>(2 * south + east)), level - 1,
                in_half(rows, half, south), in_half(columns, half, east),
            )
    slot.node, slot.rows, slot.columns, slot.population = node, rows, columns, population
    return population


cdef void add_node(
    Store* store, Picture* picture, Id node, int level, uint64_t top, uint64_t left
) noexcept nogil:
    cdef:
        uint64_t half = 1ULL << (level - 1)
        uint64_t reach = 2 * half - 1  # from its first line to its last; a side may not fit
        Overlap down, across
        double* pixel
        int number, row, column
    if not node or must_stop(store, 1):
        return
    if not find_overlap(picture.rows, picture.side, top, top + reach, &down):
        return
    if not find_overlap(picture.columns, picture.side, left, left + reach, &across):
        return
    pixel = picture.pixels + down.pixel * picture.width + across.pixel
    if reach < picture.side or level == LEAF_LEVEL:
        for row in range(pixels_met(down, picture.side)):
            for column in range(pixels_met(across, picture.side)):
                pixel[row * picture.width + column] += count_part(
                    store, picture, node, level,
                    in_pixel(down, picture.side, row), in_pixel(across, picture.side, column),
                )
    else:
        for number in range(4):
            add_node(
                store, picture, quarter_of(store, node, number), level - 1,
                top + number // 2 * half, left + number % 2 * half,
            )
