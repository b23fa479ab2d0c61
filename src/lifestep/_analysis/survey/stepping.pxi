# Four generations of every plot that is awake.

cdef uint32_t INSIDE_ROWS[SQUARE_SIDE]
for row in range(MARGIN, MARGIN + PLOT_SIDE):
    INSIDE_ROWS[lane_of(row)] = INSIDE


cdef inline uint32_t with_sides(const Plot** three, int lane) noexcept nogil:
    return (
        three[0].cells[lane] << PLOT_SIDE | three[1].cells[lane] | three[2].cells[lane] >> PLOT_SIDE
    )


cdef inline void step_plot(const Land* land, Plot* plot, bint is_watched) noexcept nogil:
    cdef:
        const Plot* around[9]
        Square square
        int k, lane, row
    for k in range(9):
        around[k] = plot_at(land, plot.around[k])
    for lane in range(SQUARE_SIDE):
        square.lanes[lane] = with_sides(around + 3, lane)
    for row in range(MARGIN):
        square.lanes[lane_of(row)] = with_sides(around, lane_of(PLOT_SIDE + row))
        square.lanes[lane_of(MARGIN + PLOT_SIDE + row)] = with_sides(
            around + 6, lane_of(MARGIN + row)
        )
    if is_watched:
        for _ in range(MARGIN):
            advance_whole_square(&land.cases, &land.rule, &square, 1)
            for lane in range(SQUARE_SIDE):
                plot.trail[lane] |= square.lanes[lane] & INSIDE_ROWS[lane]
    else:
        advance_whole_square(&land.cases, &land.rule, &square, MARGIN)
    for lane in range(SQUARE_SIDE):
        plot.following[lane] = square.lanes[lane] & INSIDE_ROWS[lane]


cdef inline int count_cells(const uint32_t* cells) noexcept nogil:
    cdef:
        uint8_t counts[VECTOR]
        vec sums = splat(0)
        int k, total = 0
    for k in range(SQUARE_VECTORS):
        sums = add(sums, count_bits(load(<const uint8_t*>cells + k * VECTOR)))
    store(counts, sums)
    for k in range(VECTOR):
        total += counts[k]
    return total


cdef inline void commit(Land* land, uint32_t number) noexcept nogil:
    """Give a plot its following cells, and wake every plot that can see a change."""
    cdef:
        Plot* plot = plot_at(land, number)
        uint32_t anywhere = 0, top = 0, bottom = 0, beside
        uint64_t seen_by
        int lane, row, k
    for lane in range(SQUARE_SIDE):
        anywhere |= plot.cells[lane] ^ plot.following[lane]
    if not anywhere:
        return
    for row in range(MARGIN):
        lane = lane_of(MARGIN + row)
        top |= plot.cells[lane] ^ plot.following[lane]
        lane = lane_of(PLOT_SIDE + row)
        bottom |= plot.cells[lane] ^ plot.following[lane]
    memcpy(plot.cells, plot.following, sizeof(plot.cells))
    land.population -= plot.population
    plot.population = count_cells(plot.cells)
    land.population += plot.population
    seen_by = sides_of(top) | sides_of(anywhere) << 3 | sides_of(bottom) << 6
    while seen_by:
        k, plot = lowest_bit(seen_by), plot_at(land, number)
        seen_by &= seen_by - 1
        beside = plot.around[k]
        wake(land, beside or find_or_make(land, plot.row + k // 3 - 1, plot.column + k % 3 - 1))


cdef inline uint32_t sides_of(uint32_t changes) noexcept nogil:
    """A bit for each of three plots in a row, if it can see them."""
    return (changes & LEFT_SIDE != 0) | (changes != 0) << 1 | (changes & RIGHT_SIDE != 0) << 2


cdef void commit_all(Land* land) noexcept nogil:
    land.awake, land.stepped = land.stepped, land.awake
    land.awake.count = 0
    cdef:
        const uint32_t* stepped = <uint32_t*>land.stepped.items
        size_t at
    for at in range(land.stepped.count):
        plot_at(land, stepped[at]).is_awake = False
    for at in range(land.stepped.count):
        commit(land, stepped[at])


cdef void advance(Land* land, bint is_watched) noexcept nogil:
    cdef size_t at
    for at in range(land.awake.count):
        step_plot(land, plot_at(land, (<uint32_t*>land.awake.items)[at]), is_watched)
    commit_all(land)
