# Cutting a pattern into islands, by flooding the trail that it leaves while it is watched.

cdef struct Cell:
    int64_t row, column

cdef struct Island:
    int64_t owner, top, left, first, last  # its cells are those found from `first` to `last`

cdef struct Stretch:
    # Some cells of one row of a plot.
    uint32_t plot, bits
    int row


cdef void add_cells(Land* land, const Plot* plot, int row, uint32_t bits) noexcept nogil:
    cdef Cell* cell
    while bits:
        cell = <Cell*>extend(land, &land.found, sizeof(Cell), 1)
        if cell:
            cell.row = plot.row * PLOT_SIDE + row - MARGIN - OFFSET
            cell.column = (plot.column + 1) * PLOT_SIDE + MARGIN - 1 - lowest_bit(bits) - OFFSET
        bits &= bits - 1


cdef inline void claim(Land* land, uint32_t number, int row, uint32_t bits) noexcept nogil:
    """Take those of some cells that are on the trail off it, and into the island."""
    cdef:
        Plot* plot = plot_at(land, number)
        Stretch* stretch
    bits &= plot.trail[lane_of(row)]
    if bits:
        plot.trail[lane_of(row)] ^= bits
        add_cells(land, plot, row, bits & plot.at_first[lane_of(row)])
        stretch = <Stretch*>extend(land, &land.waiting, sizeof(Stretch), 1)
        if stretch:
            stretch[0] = Stretch(number, bits, row)


cdef void flood(Land* land) noexcept nogil:
    cdef:
        Stretch stretch
        const uint32_t* three
        uint32_t near
        int row, down
    while land.waiting.count:
        land.waiting.count -= 1
        stretch = (<Stretch*>land.waiting.items)[land.waiting.count]
        near = stretch.bits | stretch.bits << 1 | stretch.bits >> 1
        near |= near << 1 | near >> 1
        for row in range(stretch.row - 2, stretch.row + 3):
            down = (row >= MARGIN + PLOT_SIDE) - (row < MARGIN)
            three = plot_at(land, stretch.plot).around + 3 * (down + 1)
            claim(land, three[0], row - down * PLOT_SIDE, near >> PLOT_SIDE)
            claim(land, three[1], row - down * PLOT_SIDE, near)
            claim(land, three[2], row - down * PLOT_SIDE, near << PLOT_SIDE)


cdef int in_row_order(const void* one, const void* other) noexcept nogil:
    cdef Cell a = (<const Cell*>one)[0], b = (<const Cell*>other)[0]
    cdef int64_t ahead = a.row - b.row or a.column - b.column
    return (ahead > 0) - (ahead < 0)


cdef void add_island(Land* land, int64_t owner, size_t first) noexcept nogil:
    cdef:
        Island* island = <Island*>extend(land, &land.islands, sizeof(Island), 1)
        Cell* cells = <Cell*>land.found.items
        size_t at
    if land.is_out_of_memory:
        return
    qsort(cells + first, land.found.count - first, sizeof(Cell), in_row_order)
    island[0] = Island(owner, cells[first].row, INT64_MAX, first, land.found.count)
    for at in range(first, land.found.count):
        island.left = min(island.left, cells[at].column)


cdef void find_islands(Land* land, int64_t owner, int64_t watch) noexcept nogil:
    """Add the present cells to those found: island by island, unless there is no `watch`."""
    cdef:
        uint32_t number, bits
        size_t first
        Plot* plot
        int row
    for number in range(1, land.plots.count):
        plot = plot_at(land, number)
        memcpy(plot.at_first, plot.cells, sizeof(plot.cells))
        memcpy(plot.trail, plot.cells, sizeof(plot.cells))
        wake(land, number)
    for _ in range(watch // MARGIN):
        advance(land, True)
    for number in range(1, land.plots.count):
        plot = plot_at(land, number)
        for row in range(MARGIN, MARGIN + PLOT_SIDE):
            if not watch:
                add_cells(land, plot, row, plot.cells[lane_of(row)])
            while watch and plot.at_first[lane_of(row)] & plot.trail[lane_of(row)]:
                bits = plot.at_first[lane_of(row)] & plot.trail[lane_of(row)]
                first = land.found.count
                claim(land, number, row, 1u << lowest_bit(bits))
                flood(land)
                add_island(land, owner, first)


cdef as_array(const List* list, int width):
    cdef int64_t[:, ::1] items
    items = array = np.empty((list.count, width), np.int64)
    if list.count:
        memcpy(&items[0, 0], list.items, array.nbytes)
    return array


cdef export_islands(Land* land):
    """This moves the cells that were found, each to its island's corner."""
    cdef:
        Cell* cells = <Cell*>land.found.items
        Island island
        int64_t[::1] numbers = np.empty(land.islands.count, np.int64)
        dict shapes = {}
        int64_t index, at
    for index in range(numbers.shape[0]):
        island = (<Island*>land.islands.items)[index]
        for at in range(island.first, island.last):
            cells[at] = Cell(cells[at].row - island.top, cells[at].column - island.left)
        shape = (<char*>(cells + island.first))[:(island.last - island.first) * sizeof(Cell)]
        numbers[index] = shapes.setdefault(shape, len(shapes))
    table = as_array(&land.islands, 5)
    return Islands(list(shapes), np.asarray(numbers), table[:, 0], table[:, 1:3])
