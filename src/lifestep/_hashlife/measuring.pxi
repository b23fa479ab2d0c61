# Numbers that a node has from its quarters, and the populations of the squares of a picture.
#
# This part of tree.pyx needs store.pxi.

from libc.math cimport floor
from libc.stdint cimport INT64_MAX, UINT64_MAX, int64_t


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
# A pixel stands for a square of cells. To count them exactly, every node that straddles two pixels
# is divided, down to its cells. If that takes too long, the picture is begun again, and each node
# no larger than a pixel is shared out by area among the pixels that it touches.

cdef enum:
    MOST_EXACT_VISITS = 1 << 21


cdef struct Axis:
    uint64_t first, last  # of the root's rows or columns that are in the picture
    uint64_t lead  # lines of the first pixel that come before `first`

cdef struct Picture:
    Axis rows, columns
    uint64_t side  # of a pixel, in cells
    int64_t* pixels
    size_t width, visits
    bint is_exact

cdef struct Overlap:
    # Those of a node's rows or columns that are in the picture.
    uint64_t first
    size_t pixel  # that holds the first
    uint64_t within, after  # how many are in that pixel, and how many come after it


cdef inline bint find_overlap(
    Axis axis, uint64_t side, uint64_t node_first, uint64_t node_last, Overlap* overlap
) noexcept nogil:
    """Return whether there is any. Near the ends of the plane, `place + lead` would overflow."""
    cdef:
        uint64_t first = max(node_first, axis.first), last = min(node_last, axis.last)
        uint64_t place = first - axis.first, room  # lines from the first to its pixel's end
    if first > last:
        return False
    overlap.first = first
    overlap.pixel = <size_t>(place // side)
    room = side - place % side
    if room > axis.lead:
        room -= axis.lead
    else:
        overlap.pixel += 1
        room = side - (axis.lead - room)
    overlap.within = min(room - 1, last - first) + 1
    overlap.after = last - first - (overlap.within - 1)
    return True


cdef inline void add_to_pixel(int64_t* pixel, uint64_t population) noexcept nogil:
    pixel[0] += <int64_t>min(population, <uint64_t>(INT64_MAX - pixel[0]))


cdef void share_by_area(
    const Picture* picture, int64_t* pixel, Overlap down, Overlap across, double density
) noexcept nogil:
    """Shares are whole cells. What one loses by rounding is carried to the next."""
    cdef:
        double owed = 0.5, share
        uint64_t height, width, cells
        int row, column
    for row in range(2):
        height = down.after if row else down.within
        for column in range(2):
            width = across.after if column else across.within
            owed += density * height * width
            share = floor(owed)
            owed -= share
            cells = <uint64_t>share if share < 1e19 else UINT64_MAX
            if cells:
                add_to_pixel(pixel + row * picture.width + column, cells)


cdef void add_cells(
    const Picture* picture, int64_t* pixel, const Leaf* leaf, Overlap down, Overlap across
) noexcept nogil:
    cdef:
        int offsets[LEAF_SIDE]  # for each bit of a row, from `pixel` to the pixel that holds it
        int offset = 0, k
        uint32_t bit, cells, shown = 0
        uint64_t room = across.within
    for k in range(<int>(across.within + across.after)):
        if not room:
            offset += 1
            room = picture.side
        room -= 1
        bit = leaf_bit(across.first % LEAF_SIDE + k)
        shown |= bit
        offsets[lowest_bit(bit)] = offset
    room = down.within
    for k in range(<int>(down.within + down.after)):
        if not room:
            pixel += picture.width
            room = picture.side
        room -= 1
        cells = leaf.rows[down.first % LEAF_SIDE + k] & shown
        while cells:
            add_to_pixel(pixel + offsets[lowest_bit(cells)], 1)
            cells &= cells - 1


cdef void add_node(
    Store* store, Picture* picture, Id node, int level, uint64_t top, uint64_t left
) noexcept nogil:
    cdef:
        uint64_t half = 1ULL << (level - 1)
        uint64_t reach = 2 * half - 1  # from its first line to its last; a side may not fit
        double density
        Overlap down, across
        int64_t* pixel
        int number
    if not node or must_stop(store, 1):
        return
    if picture.is_exact and picture.visits > MOST_EXACT_VISITS:
        return
    if not find_overlap(picture.rows, picture.side, top, top + reach, &down):
        return
    if not find_overlap(picture.columns, picture.side, left, left + reach, &across):
        return
    picture.visits += 1
    pixel = picture.pixels + down.pixel * picture.width + across.pixel
    if down.within > reach and across.within > reach:
        add_to_pixel(pixel, measure(store, node, level, POPULATION))
    elif reach < picture.side and not picture.is_exact:
        density = measure(store, node, level, POPULATION) / (4.0 * half * half)
        share_by_area(picture, pixel, down, across, density)
    elif level == LEAF_LEVEL:
        add_cells(picture, pixel, leaf_at(store, node), down, across)
    else:
        for number in range(4):
            add_node(
                store, picture, quarter_of(store, node, number), level - 1,
                top + number // 2 * half, left + number % 2 * half,
            )
