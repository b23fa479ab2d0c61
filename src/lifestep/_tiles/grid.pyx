"""Making, finding, waking, reading and editing tiles."""

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT64_MAX, INT64_MIN, uint64_t
from libc.string cimport memcpy, memset


cdef enum:
    FIRST_BUCKETS = 64

cdef int64_t FREE = INT64_MAX  # the row of a tile that is not in use


# Memory.

cdef bint resize(void* pointer, size_t size) noexcept nogil:
    cdef void** block = <void**>pointer
    cdef void* resized = PyMem_RawRealloc(block[0], size)
    if resized:
        block[0] = resized
    return resized != NULL


cdef Py_ssize_t buckets_for(Py_ssize_t tiles) noexcept nogil:
    cdef Py_ssize_t count = FIRST_BUCKETS
    while count < 2 * tiles:
        count *= 2
    return count


cdef bint allocate(Grid* grid, Py_ssize_t capacity) noexcept nogil:
    cdef size_t list_size = capacity * sizeof(uint32_t)
    if not (
        resize(&grid.tiles, capacity * sizeof(Tile))
        and resize(&grid.buckets, buckets_for(capacity) * sizeof(uint32_t))
        and resize(&grid.awake[0], list_size)
        and resize(&grid.awake[1], list_size)
        and resize(&grid.fresh, list_size)
    ):
        return False
    grid.capacity = capacity
    return True


cdef bint make_room(Grid* grid, Py_ssize_t count) noexcept nogil:
    """Return whether `count` more tiles can be made. This may move all tiles in memory."""
    if count > grid.limit - grid.used:
        grid.is_out_of_memory = False
        return False
    cdef Py_ssize_t needed = grid.used + count + 1  # tile 0 is not counted as used
    if needed <= grid.capacity:
        return True
    grid.is_out_of_memory = not allocate(grid, min(needed + needed // 2 + 16, grid.limit + 1))
    return not grid.is_out_of_memory


cdef void clear_grid(Grid* grid) noexcept nogil:
    """Forget every tile, but keep the memory. `make_room` must have given it some."""
    grid.clock = grid.work = 0
    memset(grid.populations, 0, sizeof(grid.populations))
    grid.length = 1
    grid.used = grid.first_free = 0
    grid.is_full = False
    grid.first_row = grid.first_column = INT64_MAX
    grid.last_row = grid.last_column = INT64_MIN
    grid.awake_count[0] = grid.awake_count[1] = grid.stepped = grid.fresh_count = 0
    memset(grid.tiles, 0, sizeof(Tile))
    grid.tiles[0].row = FREE
    grid.tiles[0].is_awake[0] = grid.tiles[0].is_awake[1] = True  # so it never joins a list
    fill_buckets(grid)


cdef bint copy_grid(Grid* copy, const Grid* grid) noexcept nogil:
    """`copy` must hold no memory. It is left for `free_grid` even if this fails."""
    cdef int phase
    copy[0] = grid[0]
    copy.tiles = NULL
    copy.buckets = copy.awake[0] = copy.awake[1] = copy.fresh = NULL
    if not allocate(copy, max(grid.length, grid.used + 1)):
        return False
    memcpy(copy.tiles, grid.tiles, grid.length * sizeof(Tile))
    memcpy(copy.buckets, grid.buckets, grid.bucket_count * sizeof(uint32_t))
    memcpy(copy.fresh, grid.fresh, grid.fresh_count * sizeof(uint32_t))
    for phase in range(2):
        memcpy(copy.awake[phase], grid.awake[phase], grid.awake_count[phase] * sizeof(uint32_t))
    return True


cdef void free_grid(Grid* grid) noexcept nogil:
    PyMem_RawFree(grid.tiles)
    PyMem_RawFree(grid.buckets)
    PyMem_RawFree(grid.awake[0])
    PyMem_RawFree(grid.awake[1])
    PyMem_RawFree(grid.fresh)


# Finding, making and removing tiles.

cdef inline uint32_t* bucket_of(const Grid* grid, int64_t row, int64_t column) noexcept nogil:
    cdef uint64_t place = <uint64_t>row * 0xBF58476D1CE4E5B9ULL + <uint64_t>column
    cdef uint64_t hashed = (place * 0x9E3779B97F4A7C15ULL) >> 32
    return &grid.buckets[hashed & (grid.bucket_count - 1)]


cdef void add_to_bucket(Grid* grid, uint32_t number) noexcept nogil:
    cdef Tile* tile = &grid.tiles[number]
    cdef uint32_t* bucket = bucket_of(grid, tile.row, tile.column)
    tile.following = bucket[0]
    bucket[0] = number


cdef void fill_buckets(Grid* grid) noexcept nogil:
    cdef Py_ssize_t number
    grid.bucket_count = buckets_for(grid.length)
    memset(grid.buckets, 0, grid.bucket_count * sizeof(uint32_t))
    for number in range(1, grid.length):
        if grid.tiles[number].row != FREE:
            add_to_bucket(grid, <uint32_t>number)


cdef uint32_t find_tile(const Grid* grid, int64_t row, int64_t column) noexcept nogil:
    cdef uint32_t number = bucket_of(grid, row, column)[0]
    while number and (grid.tiles[number].row != row or grid.tiles[number].column != column):
        number = grid.tiles[number].following
    return number


cdef inline (int64_t, int64_t) neighbour_at(const Tile* tile, int phase, int side) noexcept nogil:
    cdef int step = 1 if phase else -1
    cdef int down = 0 if side == BESIDE else step
    cdef int across = 0 if side == ABOVE_OR_BELOW else step
    return tile.row + down, tile.column + across


cdef uint32_t take_free_tile(Grid* grid) noexcept nogil:
    cdef uint32_t number = grid.first_free
    grid.used += 1
    if number:
        grid.first_free = grid.tiles[number].following
        return number
    if 2 * grid.length > grid.bucket_count:
        fill_buckets(grid)
    memset(&grid.tiles[grid.length], 0, sizeof(Tile))
    grid.length += 1
    return <uint32_t>(grid.length - 1)


cdef uint32_t make_tile(Grid* grid, int64_t row, int64_t column) noexcept nogil:
    """The number of a new, empty tile, or 0 if the grid is full. This may move all tiles."""
    cdef uint32_t neighbour
    cdef int phase, side
    if not make_room(grid, 1):
        grid.is_full = True
        return 0
    cdef uint32_t number = take_free_tile(grid)
    cdef Tile* tile = &grid.tiles[number]
    tile.row, tile.column = row, column
    add_to_bucket(grid, number)
    grid.fresh[grid.fresh_count] = number
    grid.fresh_count += 1
    grid.first_row, grid.last_row = min(grid.first_row, row), max(grid.last_row, row)
    grid.first_column = min(grid.first_column, column)
    grid.last_column = max(grid.last_column, column)
    for phase in range(2):
        for side in range(3):
            row, column = neighbour_at(tile, phase, side)
            neighbour = find_tile(grid, row, column)
            tile.neighbours[phase][side] = neighbour
            if neighbour:
                grid.tiles[neighbour].neighbours[1 - phase][side] = number
    return number


cdef void remove_tile(Grid* grid, uint32_t number) noexcept nogil:
    """Drop a tile and its cells. If it is awake, it stays so for one pass that does nothing."""
    cdef:
        Tile* tile = &grid.tiles[number]
        uint32_t* link = bucket_of(grid, tile.row, tile.column)
        int phase, side
    while link[0] != number:
        link = &grid.tiles[link[0]].following
    link[0] = tile.following
    for phase in range(2):
        for side in range(3):
            grid.tiles[tile.neighbours[phase][side]].neighbours[1 - phase][side] = 0
            tile.neighbours[phase][side] = 0
    memset(tile.cells, 0, sizeof(tile.cells))
    memset(tile.populations, 0, sizeof(tile.populations))
    tile.row = FREE
    tile.following = grid.first_free
    grid.first_free = number
    grid.used -= 1
    grid.removed += 1
    grid.fresh_count = 0  # Parked gliders have been checked, and this number may be used again.
    forget_populations(grid)


cdef inline uint32_t live_columns(const uint32_t* rows, int count) noexcept nogil:
    cdef uint32_t columns = 0
    cdef int row
    for row in range(count):
        columns |= rows[row]
    return columns


cdef bint is_unneeded(const Grid* grid, const Tile* tile) noexcept nogil:
    """Whether a tile sleeps, with no life in it or in its halo, in either phase."""
    cdef uint32_t square[STORED_ROWS]
    cdef int phase
    for phase in range(2):
        if tile.is_awake[phase] or live_columns(tile.cells[phase], STORED_ROWS):
            return False
        grid.stepper.read_square(grid, tile, phase, False, square)
        if live_columns(square, STORED_ROWS):
            return False
    return True


cdef void remove_empty_tiles(Grid* grid) noexcept nogil:
    cdef Py_ssize_t number
    for number in range(1, grid.length):
        if grid.tiles[number].row != FREE and is_unneeded(grid, &grid.tiles[number]):
            remove_tile(grid, <uint32_t>number)


# Waking tiles.

cdef uint32_t make_neighbour(Grid* grid, uint32_t number, int phase, int side) noexcept nogil:
    cdef int64_t row, column
    row, column = neighbour_at(&grid.tiles[number], phase, side)
    return make_tile(grid, row, column)


cdef void empty_list(Grid* grid, int phase) noexcept nogil:
    """Call this when the tiles that are awake in a phase have had their pass."""
    cdef Py_ssize_t index
    for index in range(grid.awake_count[phase]):
        grid.tiles[grid.awake[phase][index]].is_awake[phase] = False
    grid.awake_count[phase] = grid.stepped = 0


cdef void wake_edited(
    Grid* grid, uint32_t number, uint32_t changes, uint32_t border_changes
) noexcept nogil:
    """Edited cells do not follow from the other phase, so the tile needs a pass in each."""
    cdef int phase = phase_at(grid.clock)
    grid.tiles[number].populations[2 * phase] = UNCOUNTED
    forget_populations(grid)
    wake(grid, number, 0)
    wake(grid, number, 1)
    wake_around(grid, number, phase, changes, border_changes)


cdef void wake_all(Grid* grid) noexcept nogil:
    """Treat every live cell as just edited, which makes any tile that there was no room for."""
    cdef:
        int phase = phase_at(grid.clock), row
        const uint8_t* border_lanes = grid.stepper.lanes + first_border_row(phase)
        uint32_t border
        Py_ssize_t number
        Tile* tile
    grid.is_full = False
    grid.stepped = 0
    for number in range(1, grid.length):
        tile = &grid.tiles[number]
        if tile.row == FREE:
            continue
        border = 0
        for row in range(HALO):
            border |= tile.cells[phase][border_lanes[row]]
        memset(tile.cells[1 - phase], 0, STORED_ROWS * sizeof(uint32_t))
        wake_edited(grid, <uint32_t>number, live_columns(tile.cells[phase], STORED_ROWS), border)


# Reading and editing cells.

cdef void locate(const Grid* grid, uint32_t number, Patch* patch) noexcept nogil:
    """Store where a tile now lies. A free one gets row 0, since FREE would overflow."""
    cdef const Tile* tile = &grid.tiles[number]
    patch.top = 0 if tile.row == FREE else tile_start(tile.row) - shift_at(grid.clock)
    patch.left = tile_start(tile.column) - shift_at(grid.clock)


cdef bint read_cells(const Grid* grid, uint32_t number, Patch* patch) noexcept nogil:
    """Return whether any cell lives. If none does, the patch may be left as it was."""
    cdef:
        const Tile* tile = &grid.tiles[number]
        int phase = phase_at(grid.clock), row
        const uint32_t* cells = tile.cells[phase]
        uint32_t odd_cells[STORED_ROWS]
    if tile.row == FREE or tile.populations[grid.clock & 3] == 0:
        return False
    if grid.clock & 1:  # odd generations are not stored
        grid.stepper.step_once(grid, tile, phase, odd_cells)
        cells = odd_cells
    if not live_columns(cells, STORED_ROWS):
        return False
    for row in range(TILE_SIDE):
        patch.rows[row] = cells[grid.stepper.lanes[MARGIN + row]] << MARGIN
    locate(grid, number, patch)
    return True


cdef inline void forget_populations(Grid* grid) noexcept nogil:
    cdef int beat
    for beat in range(4):
        grid.populations[beat] = UNCOUNTED


cdef int count_patch(const Patch* patch) noexcept nogil:
    cdef uint32_t sums, total = 0
    cdef int row
    for row in range(TILE_SIDE):
        # Add up the bits in twos, then in fours, in eights, and at last all together.
        sums = patch.rows[row] - ((patch.rows[row] >> 1) & 0x55555555u)
        sums = (sums & 0x33333333u) + ((sums >> 2) & 0x33333333u)
        sums = (sums + (sums >> 4)) & 0x0F0F0F0Fu
        total += (sums * 0x01010101u) >> 24
    return <int>total


cdef int64_t count_tiles_cells(Grid* grid) noexcept nogil:
    cdef:
        int beat = grid.clock & 3
        int* population
        Py_ssize_t number
        Patch patch
    if grid.populations[beat] == UNCOUNTED:
        grid.populations[beat] = 0
        for number in range(1, grid.length):
            population = &grid.tiles[number].populations[beat]
            if population[0] == UNCOUNTED:
                is_alive = read_cells(grid, <uint32_t>number, &patch)
                population[0] = count_patch(&patch) if is_alive else 0
            grid.populations[beat] += population[0]
    return grid.populations[beat]


cdef void make_clock_even(Grid* grid) noexcept nogil:
    """Store an odd generation as if a pass had ended with it, so that it can be edited."""
    cdef int phase = phase_at(grid.clock)
    cdef Py_ssize_t number
    cdef Tile* tile
    for number in range(1, grid.length):
        tile = &grid.tiles[number]
        grid.stepper.step_once(grid, tile, phase, tile.cells[1 - phase])
    empty_list(grid, phase)
    grid.clock += 1
    grid.work += 2 * grid.length
    # Edits in every generation would stop any pass from ending and removing the empty tiles. So
    # they are removed here, and `wake_all` makes again those that are needed.
    for number in range(1, grid.length):
        tile = &grid.tiles[number]
        if tile.row != FREE and not live_columns(tile.cells[1 - phase], STORED_ROWS):
            remove_tile(grid, <uint32_t>number)
    wake_all(grid)


cdef void paint(Grid* grid, const Patch* patch, int height, Brush brush) noexcept nogil:
    """Change the cells that a patch's first rows mark. There must be room for the tiles.

    The cells are those of the last even generation.
    """
    cdef:
        int64_t top = patch.top + MARGIN * phase_at(grid.clock)
        int64_t left = patch.left + MARGIN * phase_at(grid.clock)
        int64_t row, column
        uint32_t columns = live_columns(patch.rows, height)
        uint32_t part[TILE_SIDE]
        int down, across, at
    for row in range(tile_index(top), tile_index(top + height - 1) + 1):
        for column in range(tile_index(left), tile_index(left + 31) + 1):
            down, across = <int>(top - tile_start(row)), <int>(left - tile_start(column))
            if not moved_right(columns, MARGIN + across) & OWN_COLUMNS:
                continue
            memset(part, 0, sizeof(part))
            for at in range(max(0, -down), min(height, TILE_SIDE - down)):
                part[down + at] = moved_right(patch.rows[at], MARGIN + across) & OWN_COLUMNS
            if live_columns(part, TILE_SIDE):
                paint_tile(grid, row, column, part, brush)


cdef void paint_tile(
    Grid* grid, int64_t row, int64_t column, const uint32_t* part, Brush brush
) noexcept nogil:
    cdef uint32_t number = find_tile(grid, row, column)
    cdef int at
    if brush != KILL and not number:
        number = make_tile(grid, row, column)
    if not number:
        return
    cdef uint32_t* cells = grid.tiles[number].cells[phase_at(grid.clock)]
    cdef const uint8_t* lanes = grid.stepper.lanes + MARGIN
    for at in range(TILE_SIDE):
        if brush == KILL:
            cells[lanes[at]] &= ~part[at]
        elif brush == GIVE_LIFE:
            cells[lanes[at]] |= part[at]
        else:
            cells[lanes[at]] ^= part[at]
    cdef const uint32_t* border = part + first_border_row(phase_at(grid.clock)) - MARGIN
    wake_edited(grid, number, live_columns(part, TILE_SIDE), live_columns(border, HALO))
