# Counting the cells that change, at a cost that follows the tiles that are awake.
#
# Just after a pass, a tile's two squares hold two even generations, and one step of each gives the
# odd ones. The squares overlap so that all four generations are right in the same 28 x 28 cells,
# and those cover the plane. So a tile's counts depend only on its squares, and sleep keeps them.

cdef struct Changes:
    # There are four counts, one for each *beat*: the clock modulo 4 of a pair's earlier state.
    int lag
    int16_t* by_tile  # each tile's four counts
    int64_t totals[4]


cdef void recount(const Grid* grid, uint32_t number, Changes* changes) noexcept nogil:
    cdef:
        const Tile* tile = &grid.tiles[number]
        int16_t* counts = changes.by_tile + 4 * <size_t>number
        uint32_t square[STORED_ROWS]
        uint32_t states[4][TILE_SIDE]
        int beat, inset, row, count
        Patch changed
    for beat in range(4):
        grid.stepper.read_square(grid, tile, phase_at(beat), beat & 1, square)
        inset = 1 if phase_at(beat) else 1 + MARGIN
        for row in range(TILE_SIDE):
            states[beat][row] = (square[inset + row] << inset) >> HALO
    for beat in range(4):
        for row in range(TILE_SIDE):
            changed.rows[row] = states[beat][row] ^ states[(beat + changes.lag) & 3][row]
        count = count_patch(&changed)
        changes.totals[beat] += count - counts[beat]
        counts[beat] = <int16_t>count


cdef void recount_awake(const Grid* grid, Changes* changes) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(grid.awake_count[0]):
        recount(grid, grid.awake[0][index], changes)
    for index in range(grid.awake_count[1]):
        if not grid.tiles[grid.awake[1][index]].is_awake[0]:
            recount(grid, grid.awake[1][index], changes)


cdef void recount_removed(const Grid* grid, int64_t count, Changes* changes) noexcept nogil:
    """The tiles that were removed last are the first of the free ones."""
    cdef uint32_t number = grid.first_free
    for _ in range(count):
        recount(grid, number, changes)
        number = grid.tiles[number].following


cdef Py_ssize_t run_counting(
    Tiles tiles, int64_t[:] series, Changes* changes, int64_t effort
) noexcept nogil:
    """Start at an even clock, and stop before a pass that might need more memory for tiles."""
    cdef:
        Grid* grid = &tiles.grid
        Py_ssize_t capacity = grid.capacity, number, time
        int64_t clock, removed
        bint has_room
    for number in range(1, grid.length):
        recount(grid, <uint32_t>number, changes)
    for time in range(series.shape[0]):
        clock, removed = grid.clock, grid.removed
        if not clock & 1:
            has_room = grid.used + 3 * tiles.awake_count() < capacity
            if effort <= 0 or not has_room or not tiles.run(1, INT64_MAX):
                return time
            effort -= 1 + tiles.awake_count() + tiles.parked.count
            recount_awake(grid, changes)
        series[time] = changes.totals[clock & 3] + glider_changes(&tiles.parked, clock, changes.lag)
        if clock & 1:
            tiles.run(1, INT64_MAX)  # This ends the pass, and may park gliders.
            recount_removed(grid, grid.removed - removed, changes)
    return series.shape[0]
