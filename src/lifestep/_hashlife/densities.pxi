# The populations of the squares of a picture.
#
# Counting them exactly means dividing every node that straddles two squares, down to its cells. If
# that proves too long, each node no larger than a square is shared out among squares by its area.

cdef enum:
    MOST_EXACT_VISITS = 1 << 21


cdef struct Axis:
    uint64_t first, last  # of the root's rows or columns that are in the picture
    uint64_t lead  # cells of the first square that come before `first`


cdef struct Picture:
    Axis rows, columns
    uint64_t side
    int64_t* populations
    size_t width
    bint is_exact
    size_t visits


cdef struct Cut:
    # Of a node's rows or columns in the picture: the first, its square, and how many are in that
    # square and after it.
    uint64_t first
    size_t square
    uint64_t within, after


cdef inline bint cut_axis(
    const Picture* picture, Axis axis, uint64_t start, uint64_t reach, Cut* cut
) noexcept nogil:
    """Whether any is in the picture. `reach` is one less than the node's side."""
    cdef uint64_t last = min(start + reach, axis.last), place, left
    cut.first = max(start, axis.first)
    if cut.first > last:
        return False
    place = cut.first - axis.first
    cut.square, left = <size_t>(place // picture.side), picture.side - place % picture.side
    if left > axis.lead:
        left -= axis.lead
    else:
        cut.square, left = cut.square + 1, picture.side - (axis.lead - left)
    cut.within = min(left - 1, last - cut.first) + 1
    cut.after = last - cut.first - (cut.within - 1)
    return True


cdef inline void add_to_square(int64_t* square, uint64_t population) noexcept nogil:
    square[0] += <int64_t>min(population, (UINT64_MAX >> 1) - square[0])


cdef void share_out(
    const Picture* picture, int64_t* square, Cut down, Cut across, double density
) noexcept nogil:
    """In whole cells, of which rounding loses none."""
    cdef:
        double due = 0.5, share
        int k
    for k in range(4):
        due += (
            density * (down.after if k >> 1 else down.within)
            * (across.after if k & 1 else across.within)
        )
        share = floor(due)
        if share:
            add_to_square(
                square + (k >> 1) * picture.width + (k & 1),
                <uint64_t>share if share < 1e19 else UINT64_MAX,
            )
        due -= share


cdef void add_cells(
    const Picture* picture, int64_t* square, const Leaf* leaf, Cut down, Cut across
) noexcept nogil:
    cdef:
        int offsets[LEAF_SIDE]  # of the square of each bit
        int first_bit = LEAF_SIDE - 1 - across.first % LEAF_SIDE, offset = 0, k
        uint32_t cells, shown = 0
        uint64_t left = across.within
    for k in range(<int>(across.within + across.after)):
        if not left:
            offset, left = offset + 1, picture.side
        offsets[first_bit - k], shown, left = offset, shown | 1u << first_bit - k, left - 1
    left = down.within
    for k in range(<int>(down.within + down.after)):
        if not left:
            square, left = square + picture.width, picture.side
        cells, left = leaf.rows[down.first % LEAF_SIDE + k] & shown, left - 1
        while cells:
            add_to_square(square + offsets[lowest_bit(cells)], 1)
            cells &= cells - 1


cdef void add_densities(
    Store* store, Picture* picture, Id node, int level, uint64_t top, uint64_t left
) noexcept nogil:
    cdef:
        uint64_t reach = UINT64_MAX >> 64 - level, half = reach // 2 + 1
        double area = 4.0 * half * half
        Cut down, across
        int64_t* square
        int k
    if not (
        node
        and cut_axis(picture, picture.rows, top, reach, &down)
        and cut_axis(picture, picture.columns, left, reach, &across)
    ) or (picture.is_exact and picture.visits > MOST_EXACT_VISITS):
        return
    picture.visits += 1
    square = picture.populations + down.square * picture.width + across.square
    if down.within > reach and across.within > reach:
        add_to_square(square, measure(store, node, level, POPULATION))
    elif reach < picture.side and not picture.is_exact:
        share_out(picture, square, down, across, measure(store, node, level, POPULATION) / area)
    elif level == LEAF_LEVEL:
        add_cells(picture, square, leaf_at(store, node), down, across)
    else:
        for k in range(4):
            add_densities(
                store, picture, quarter(quarters_of(store, node), k >> 1, k & 1), level - 1,
                top + (k >> 1) * half, left + (k & 1) * half,
            )
