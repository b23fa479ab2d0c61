# The plots of one pattern, each found from its place by way of a hash table.

cdef enum:
    MARGIN = 4  # also the generations in a step
    PLOT_SIDE = SQUARE_SIDE - 2 * MARGIN
    INSIDE = 0x0FFFFFF0  # of a row, whose leftmost cell is the highest bit
    LEFT_SIDE = 0x0F000000
    RIGHT_SIDE = 0x000000F0
    FIRST_SLOTS = 128

# Added to every coordinate, so that none is negative and a small soup falls in one plot.
cdef int64_t OFFSET = (<int64_t>PLOT_SIDE << 48) + MARGIN


cdef struct Plot:
    # Rows as in a Square, with empty margins.
    uint32_t cells[SQUARE_SIDE]
    uint32_t following[SQUARE_SIDE]
    uint32_t around[9]  # itself included, in reading order; 0, which is empty, where there is none
    int population
    bint is_awake
    int64_t row, column
    # While it is watched.
    uint32_t at_first[SQUARE_SIDE]
    uint32_t trail[SQUARE_SIDE]  # every cell that has lived since


cdef struct List:
    void* items
    size_t count, room

cdef struct Land:
    Cases cases
    Rule rule
    bint is_out_of_memory
    int64_t population
    List plots, slots, awake, stepped
    List waiting, found, islands  # see islands.pxi


cdef void* extend(Land* land, List* list, size_t size, size_t count) noexcept nogil:
    """Add room for so many items at the end, and return it. NULL if there is none to be had."""
    cdef:
        size_t room = 2 * (list.count + count)
        void* items
    if list.count + count > list.room:
        items = NULL if land.is_out_of_memory else PyMem_RawRealloc(list.items, room * size)
        if not items:
            land.is_out_of_memory = True
            return NULL
        list.items, list.room = items, room
    list.count += count
    return <uint8_t*>list.items + (list.count - count) * size


cdef void free_land(Land* land) noexcept nogil:
    PyMem_RawFree(land.plots.items)
    PyMem_RawFree(land.slots.items)
    PyMem_RawFree(land.awake.items)
    PyMem_RawFree(land.stepped.items)
    PyMem_RawFree(land.waiting.items)
    PyMem_RawFree(land.found.items)
    PyMem_RawFree(land.islands.items)


cdef inline Plot* plot_at(const Land* land, size_t number) noexcept nogil:
    return <Plot*>land.plots.items + number


cdef uint32_t* slot_for(const Land* land, int64_t row, int64_t column) noexcept nogil:
    """The slot that holds a plot's number, or the free one that would."""
    cdef:
        uint32_t* slots = <uint32_t*>land.slots.items
        uint64_t hashed = (<uint64_t>row * 0xBF58476D1CE4E5B9ULL + <uint64_t>column)
        size_t mask = land.slots.count - 1, at = hashed * 0x9E3779B97F4A7C15ULL >> 32 & mask
    while slots[at] and (
        plot_at(land, slots[at]).row != row or plot_at(land, slots[at]).column != column
    ):
        at = (at + 1) & mask
    return slots + at


cdef bint make_slots(Land* land, size_t count) noexcept nogil:
    cdef uint32_t number
    land.slots.count = 0
    if not extend(land, &land.slots, sizeof(uint32_t), count):
        return False
    memset(land.slots.items, 0, count * sizeof(uint32_t))
    for number in range(1, land.plots.count):
        slot_for(land, plot_at(land, number).row, plot_at(land, number).column)[0] = number
    return True


cdef void clear(Land* land) noexcept nogil:
    land.plots.count = land.awake.count = land.population = 0
    if extend(land, &land.plots, sizeof(Plot), 1) and make_slots(land, FIRST_SLOTS):
        memset(land.plots.items, 0, sizeof(Plot))


cdef uint32_t find_or_make(Land* land, int64_t row, int64_t column) noexcept nogil:
    """A plot's number, or 0 for want of memory. Pointers to plots do not outlast this."""
    if land.is_out_of_memory:
        return 0
    cdef:
        uint32_t number = slot_for(land, row, column)[0], beside
        Plot* plot
        int k
    if number:
        return number
    if 4 * land.plots.count > land.slots.count and not make_slots(land, 2 * land.slots.count):
        return 0
    number = <uint32_t>land.plots.count
    plot = <Plot*>extend(land, &land.plots, sizeof(Plot), 1)
    if not plot:
        return 0
    memset(plot, 0, sizeof(Plot))
    plot.row, plot.column = row, column
    slot_for(land, row, column)[0] = number
    for k in range(9):
        beside = plot.around[k] = slot_for(land, row + k // 3 - 1, column + k % 3 - 1)[0]
        if beside:
            plot_at(land, beside).around[8 - k] = number
    return number


cdef inline void wake(Land* land, uint32_t number) noexcept nogil:
    cdef uint32_t* place
    if number and not plot_at(land, number).is_awake:
        place = <uint32_t*>extend(land, &land.awake, sizeof(uint32_t), 1)
        if place:
            place[0], plot_at(land, number).is_awake = number, True


cdef void sow(Land* land, int64_t row, int64_t column) noexcept nogil:
    """Have a cell alive from the next commit."""
    cdef:
        uint64_t down = row + OFFSET, across = column + OFFSET
        uint32_t number = find_or_make(land, down // PLOT_SIDE, across // PLOT_SIDE)
    if number:
        plot_at(land, number).following[lane_of(MARGIN + down % PLOT_SIDE)] |= (
            1u << MARGIN + PLOT_SIDE - 1 - across % PLOT_SIDE
        )
        wake(land, number)
