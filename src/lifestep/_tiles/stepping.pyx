"""The pass of a tile, in registers. This alone is compiled once for each instruction set."""

from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from lifestep._kernel.logic cimport Logic, logic_t, prepare_logic
from lifestep._kernel.square cimport (
    LANES,
    SQUARE_SIDE,
    SQUARE_VECTORS,
    Square,
    advance_square,
    lane_of,
    step_square,
)
from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport LIFE
from lifestep._tiles.grid cimport (
    ABOVE_OR_BELOW,
    BESIDE,
    DIAGONAL,
    HALO,
    MARGIN,
    OWN_COLUMNS,
    TILE_SIDE,
    UNCOUNTED,
    Grid,
    Stepper,
    Tile,
    first_border_row,
    phase_at,
    wake_around,
)


cdef enum:
    TILES_IN_CACHE = 2048  # Up to this many tiles are not worth fetching ahead.
    AHEAD = 4  # A tile is fetched this many turns early.
    LANE_PAIRS = LANES // 2
    FAR_SHIFT = TILE_SIDE - MARGIN  # takes the border on one side of a row to its other end

cdef Square OWN_CELLS
cdef Square HALO_ROWS[2]  # by phase, the rows of a square that come from above or below
cdef Square BORDER_LANES[2]  # by phase, in vector 0: the lanes with rows of another tile's halo


cdef inline int first_halo_row(int phase) noexcept nogil:
    return TILE_SIDE if phase else 0


cdef inline bint holds_any_of_four(int vector, int first_row) noexcept nogil:
    """Whether a vector holds any of four rows. The compiler works this out, and skips the rest."""
    return (vector + SQUARE_SIDE - first_row) % SQUARE_VECTORS < HALO


cdef inline vec load_rows(const Tile* tile, int phase, int first_row) noexcept nogil:
    """A vector of stored rows, from any row on. Lanes for rows outside the tile hold rubbish.

    The rubbish comes from the other buffer, or from the fields on either side of the two.
    """
    cdef int row = first_row + SQUARE_SIDE  # C's remainder needs a positive number
    cdef int lane = row % SQUARE_VECTORS * LANES + row // SQUARE_VECTORS - LANES
    cdef const uint8_t* cells = <const uint8_t*>tile.cells
    return load(cells + (phase * SQUARE_SIDE + lane) * <int>sizeof(uint32_t))


cdef inline vec join(vec own, vec beside, int phase) noexcept nogil:
    """Rows moved aside, to let in four columns of the tile beside them."""
    if phase:
        own, beside = lanes_shifted_left(own, MARGIN), lanes_shifted_right(beside, FAR_SHIFT)
    else:
        own, beside = lanes_shifted_right(own, MARGIN), lanes_shifted_left(beside, FAR_SHIFT)
    return lanes_added(own, beside)


cdef inline void gather(
    const Tile* tiles, const Tile* tile, int phase, Square* square
) noexcept nogil:
    """Fill a square with a tile and its halo."""
    cdef:
        const Tile* beside = tiles + tile.neighbours[phase][BESIDE]
        const Tile* above_or_below = tiles + tile.neighbours[phase][ABOVE_OR_BELOW]
        const Tile* diagonal = tiles + tile.neighbours[phase][DIAGONAL]
        int own_row = MARGIN if phase else -MARGIN  # the stored row that is the square's first
        int halo_row = own_row - TILE_SIDE if phase else own_row + TILE_SIDE
        vec rows, rows_beside, is_halo
        int k
    for k in range(SQUARE_VECTORS):
        rows = load_rows(tile, phase, own_row + k)
        rows_beside = load_rows(beside, phase, own_row + k)
        if holds_any_of_four(k, first_halo_row(phase)):
            is_halo = HALO_ROWS[phase].vectors[k]
            rows = select(is_halo, load_rows(above_or_below, phase, halo_row + k), rows)
            rows_beside = select(is_halo, load_rows(diagonal, phase, halo_row + k), rows_beside)
        square.vectors[k] = join(rows, rows_beside, phase)


cdef inline uint32_t any_lane(vec rows) noexcept nogil:
    """The bits that are set in any lane."""
    cdef uint64_t pairs[LANE_PAIRS]
    cdef uint64_t pair = 0
    cdef int k
    store(<uint8_t*>pairs, rows)
    for k in range(LANE_PAIRS):
        pair |= pairs[k]
    return <uint32_t>(pair | pair >> 32)


cdef inline (uint32_t, uint32_t) store_centre(
    Tile* tile, int phase, const Square* square
) noexcept nogil:
    """Store a square's centre as a phase of its tile. Return the changes, for `wake_around`."""
    cdef:
        uint8_t* stored = <uint8_t*>tile.cells[phase]
        vec changes = splat(0), border_changes = splat(0), rows, changed
        int k
    for k in range(SQUARE_VECTORS):
        rows = and_(square.vectors[k], OWN_CELLS.vectors[k])
        changed = xor(rows, load(stored + k * VECTOR))
        store(stored + k * VECTOR, rows)
        if holds_any_of_four(k, first_border_row(phase)):
            border_changes = or_(border_changes, changed)
        else:
            changes = or_(changes, changed)
    changes = or_(changes, border_changes)
    # On some instruction sets these lanes hold a few more rows, which only wakes a tile in vain.
    border_changes = and_(border_changes, BORDER_LANES[phase].vectors[0])
    return any_lane(changes), any_lane(border_changes)


cdef inline uint16_t count_centre(const Square* square) noexcept nogil:
    cdef:
        uint8_t counts[VECTOR]
        vec sums = splat(0)
        uint16_t total = 0
        int k
    for k in range(SQUARE_VECTORS):
        sums = add(sums, count_bits(and_(square.vectors[k], OWN_CELLS.vectors[k])))
    store(counts, sums)
    for k in range(VECTOR):
        total += counts[k]
    return total


cdef inline void fetch_ahead(const Grid* grid, Py_ssize_t index, int phase) noexcept nogil:
    """Scattered tiles miss the cache. Ask for one a few turns early, and then for its halo."""
    cdef const Tile* later = &grid.tiles[grid.awake[phase][index + 2 * AHEAD]]
    cdef const Tile* sooner = &grid.tiles[grid.awake[phase][index + AHEAD]]
    cdef const Tile* neighbour
    cdef int line, side
    for line in range(<int>sizeof(Tile) // CACHE_LINE):
        prefetch_near(<const uint8_t*>later + line * CACHE_LINE)
    for side in range(3):
        neighbour = &grid.tiles[sooner.neighbours[phase][side]]
        for line in range(3):
            prefetch_near(<const uint8_t*>neighbour.cells[phase] + line * (CACHE_LINE - 1))


cdef inline void step_tiles(
    const logic_t* logic, Grid* grid, Py_ssize_t stop, int phase, bint is_counted
) noexcept nogil:
    """The loop in which nearly all the time goes."""
    cdef:
        uint32_t number, last = 0, changes = 0, border_changes = 0
        int odd = 2 * phase + 1, even = 2 - 2 * phase  # the clock modulo 4, in each generation
        int64_t odd_growth = 0, even_growth = 0
        int odd_count = UNCOUNTED, even_count = UNCOUNTED
        Py_ssize_t index
        Square square
        Tile* tile
    for index in range(grid.stepped, stop):
        if grid.length > TILES_IN_CACHE and index + 2 * AHEAD < stop:
            fetch_ahead(grid, index, phase)
        number = grid.awake[phase][index]
        gather(grid.tiles, &grid.tiles[number], phase, &square)
        step_square(logic, &square, NULL)
        # The last tile's waking is done here, where the CPU can overlap it with the vector work.
        wake_around(grid, last, 1 - phase, changes, border_changes)
        tile = &grid.tiles[number]
        if is_counted:
            odd_count = count_centre(&square)
        step_square(logic, &square, NULL)
        if is_counted:
            even_count = count_centre(&square)
            odd_growth += odd_count - tile.populations[odd]
            even_growth += even_count - tile.populations[even]
        tile.populations[odd], tile.populations[even] = odd_count, even_count
        changes, border_changes = store_centre(tile, 1 - phase, &square)
        last = number
    wake_around(grid, last, 1 - phase, changes, border_changes)
    update_population(&grid.populations[odd], odd_growth, is_counted)
    update_population(&grid.populations[even], even_growth, is_counted)


cdef inline void update_population(int64_t* total, int64_t growth, bint is_counted) noexcept nogil:
    if is_counted and total[0] != UNCOUNTED:
        total[0] += growth
    else:
        total[0] = UNCOUNTED


cdef inline void step_by_logic(
    const logic_t* logic, Grid* grid, Py_ssize_t stop, bint is_counted
) noexcept nogil:
    if phase_at(grid.clock):  # each phase gets a loop of its own, in which it is a constant
        step_tiles(logic, grid, stop, 1, is_counted)
    else:
        step_tiles(logic, grid, stop, 0, is_counted)


cdef void step_awake(Grid* grid, Py_ssize_t stop, bint is_counted) noexcept nogil:
    """Step the awake tiles as far as `stop` in their list, and wake those for the next pass."""
    cdef Logic logic
    prepare_logic(&logic, &grid.rule)
    if grid.rule.mask == LIFE:
        step_by_logic(&logic.life, grid, stop, is_counted)
    elif grid.rule.table:
        step_by_logic(&logic.by_table, grid, stop, is_counted)
    else:
        step_by_logic(&logic.by_count, grid, stop, is_counted)
    grid.work += stop - grid.stepped
    grid.stepped = stop


cdef inline void gather_in_phase(
    const Tile* tiles, const Tile* tile, int phase, Square* square
) noexcept nogil:
    """As `gather`, which is quick only where the phase is a constant."""
    if phase:
        gather(tiles, tile, 1, square)
    else:
        gather(tiles, tile, 0, square)


cdef void step_once(const Grid* grid, const Tile* tile, int phase, uint32_t* cells) noexcept nogil:
    """Work out a tile's odd generation, laid out as its stored cells are."""
    cdef Logic logic
    cdef Square square
    cdef int k
    gather_in_phase(grid.tiles, tile, phase, &square)
    prepare_logic(&logic, &grid.rule)
    advance_square(&logic, &grid.rule, &square, 1)
    for k in range(SQUARE_VECTORS):
        store(<uint8_t*>cells + k * VECTOR, and_(square.vectors[k], OWN_CELLS.vectors[k]))


cdef void read_square(
    const Grid* grid, const Tile* tile, int phase, bint is_odd, uint32_t* rows
) noexcept nogil:
    """A tile and its halo, row by row. In an odd generation the outermost cells are wrong."""
    cdef Logic logic
    cdef Square square
    cdef int row
    gather_in_phase(grid.tiles, tile, phase, &square)
    if is_odd:
        prepare_logic(&logic, &grid.rule)
        advance_square(&logic, &grid.rule, &square, 1)
    for row in range(SQUARE_SIDE):
        rows[row] = square.lanes[lane_of(row)]


cdef void mark_rows(Square* mask, int first_row, int count, uint32_t columns) noexcept:
    cdef int row
    for row in range(first_row, first_row + count):
        mask.lanes[lane_of(row)] = columns


cdef Stepper stepper
stepper.step_awake = step_awake
stepper.step_once = step_once
stepper.read_square = read_square
stepper.lanes = [lane_of(row) for row in range(SQUARE_SIDE)]
STEPPER = PyCapsule_New(&stepper, NULL, NULL)

mark_rows(&OWN_CELLS, MARGIN, TILE_SIDE, OWN_COLUMNS)
for phase in range(2):
    mark_rows(&HALO_ROWS[phase], first_halo_row(phase), HALO, 0xFFFFFFFFu)
    for row in range(first_border_row(phase), first_border_row(phase) + HALO):
        BORDER_LANES[phase].lanes[lane_of(row) % LANES] = OWN_COLUMNS
