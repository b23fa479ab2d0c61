"""Parking gliders that have nothing in their way, and putting them back when they have."""

from cpython.mem cimport PyMem_RawRealloc
from libc.stdint cimport INT64_MAX, uint16_t, uint32_t
from libc.string cimport memset

from lifestep._rules.codes cimport SURVIVAL, in_table
from lifestep._tiles.grid cimport (
    HALO,
    MARGIN,
    STORED_ROWS,
    TILE_SIDE,
    Tile,
    find_tile,
    make_room,
    moved_right,
    paint,
    phase_at,
    read_tile,
    remove_tile,
)


cdef enum:
    MOST_PARKED = 4096  # each new tile is compared with them all
    LONGEST_PATH = 4096  # in tiles; if there may be more tiles beyond that, the glider flies on
    PROMISED_TILES = 4  # a glider lies in at most so many squares, so putting it back cannot fail
    TESTS_IN_A_PASS = 16  # so many calls of `ever_within` take as long as the pass of a tile

    # A tile's squares cover rows -4 to 29, counted from its corner. A glider's box overlaps them
    # if its top is in rows -7 to 29, which is within 18 of row 11. Columns are alike.
    TILE_CENTRE = 11
    TILE_REACH = 18
    # Boxes 6 apart cannot affect each other. The rest allows for gliders that move out of step.
    GLIDER_REACH = 8

# The shapes of a glider that flies down and right. Each hexadecimal digit is a row of its box.
cdef uint16_t SHAPES[4]
SHAPES[:] = [0x42E0, 0x0A64, 0x02A6, 0x0436]


cdef inline (int64_t, int64_t) box_at(const Glider* glider, int64_t clock) noexcept nogil:
    cdef int64_t moves = (clock + glider.age) >> 2
    return glider.top + glider.down * moves, glider.left + glider.across * moves


cdef void draw_glider(const Glider* glider, int64_t clock, Patch* patch) noexcept nogil:
    cdef uint16_t shape = SHAPES[(clock + glider.age) & 3]
    cdef int row, column, to_row, to_column
    patch.top, patch.left = box_at(glider, clock)
    memset(patch.rows, 0, sizeof(patch.rows))
    for row in range(GLIDER_SIDE):
        to_row = row if glider.down > 0 else GLIDER_SIDE - 1 - row
        for column in range(GLIDER_SIDE):
            to_column = column if glider.across > 0 else GLIDER_SIDE - 1 - column
            if shape & (0x8000 >> (GLIDER_SIDE * row + column)):
                patch.rows[to_row] |= 0x80000000u >> to_column


# Every glider: four shapes in each of four directions.
cdef Glider KINDS[16]
cdef Patch KINDS_DRAWN[16]
for kind in range(16):
    KINDS[kind] = Glider(0, 0, 1 if kind & 8 else -1, 1 if kind & 4 else -1, kind & 3)
    draw_glider(&KINDS[kind], 0, &KINDS_DRAWN[kind])


cdef inline uint32_t row_of(const Patch* glider, int64_t row, int64_t left) noexcept nogil:
    """The cells that a drawn glider has in a row of the plane, from some column on."""
    if not 0 <= row - glider.top < GLIDER_SIDE:
        return 0
    return moved_right(glider.rows[row - glider.top], glider.left - left)


cdef bint lives_next(const Rule* rule, const Patch* glider, int row, int column) noexcept nogil:
    cdef int block = 0, neighbours = 0, at
    for at in range(row - 1, row + 2):
        block = block << 3 | row_of(glider, at, column - 1) >> 29
    if rule.table:
        return in_table(rule.table, block)
    for at in range(9):
        if at != 4:
            neighbours += (block >> at) & 1
    cdef bint is_alive = (block >> 4) & 1
    return (rule.mask >> (SURVIVAL + neighbours if is_alive else neighbours)) & 1


cdef bint has_gliders(const Rule* rule) noexcept nogil:
    """Whether every kind of glider flies under a rule just as it does in Life."""
    cdef Patch following
    cdef int kind, row, column
    for kind in range(16):
        draw_glider(&KINDS[kind], 1, &following)
        for row in range(-1, GLIDER_SIDE + 1):
            for column in range(-1, GLIDER_SIDE + 1):
                should_live = row_of(&following, row, column) >> 31
                if lives_next(rule, &KINDS_DRAWN[kind], row, column) != should_live:
                    return False
    return True


cdef bint recognise(const Patch* five_cells, int64_t clock, Glider* glider) noexcept nogil:
    """Whether five cells are a glider, and if so which. The clock is a multiple of 4."""
    cdef:
        int top = 0, left = 0, kind, down, across, row
        uint32_t columns = 0
        Patch drawn
    while not five_cells.rows[top]:
        top += 1
    if top > TILE_SIDE - 3:
        return False
    columns = five_cells.rows[top] | five_cells.rows[top + 1] | five_cells.rows[top + 2]
    while not (columns << left) >> 31:
        left += 1
    for kind in range(16):
        rows = KINDS_DRAWN[kind].rows
        # A shape leaves the first or the last row of its box empty, and likewise a column.
        down = 0 if rows[0] else 1
        across = 0 if (rows[0] | rows[1] | rows[2] | rows[3]) >> 31 else 1
        for row in range(3):
            if five_cells.rows[top + row] << left != rows[down + row] << across:
                break
        else:
            glider[0] = KINDS[kind]
            glider.top = five_cells.top + top - down - glider.down * (clock >> 2)
            glider.left = five_cells.left + left - across - glider.across * (clock >> 2)
            return True
    return False


cdef inline bint ever_within(
    int64_t reach, int64_t row, int64_t column, int down, int across
) noexcept nogil:
    """Whether a point that moves in a line will ever be so near to the origin along both axes."""
    cdef int64_t first = 0, last = INT64_MAX  # the times between which it is
    if down:
        first, last = max(first, -reach - row * down), min(last, reach - row * down)
    elif not -reach <= row <= reach:
        return False
    if across:
        first, last = max(first, -reach - column * across), min(last, reach - column * across)
    elif not -reach <= column <= reach:
        return False
    return first <= last


cdef inline bint is_on_path(
    const Glider* glider, int64_t clock, int64_t tile_row, int64_t tile_column
) noexcept nogil:
    """Whether a glider is ever in a tile's squares, from the last pass on."""
    cdef int64_t top, left
    top, left = box_at(glider, clock - MARGIN)
    top -= TILE_SIDE * tile_row + TILE_CENTRE
    left -= TILE_SIDE * tile_column + TILE_CENTRE
    return ever_within(TILE_REACH, top, left, glider.down, glider.across)


cdef bint will_meet(const Glider* one, const Glider* other, int64_t clock) noexcept nogil:
    cdef int64_t top, left, other_top, other_left
    top, left = box_at(one, clock)
    other_top, other_left = box_at(other, clock)
    cdef int down = (one.down - other.down) // 2, across = (one.across - other.across) // 2
    return ever_within(GLIDER_REACH, top - other_top, left - other_left, down, across)


cdef bint sees_only(Grid* grid, const Tile* tile, const Glider* glider) noexcept nogil:
    """Whether a tile's squares hold nothing but a glider, both now and before the last pass."""
    cdef:
        uint32_t square[STORED_ROWS]
        int64_t clock, top, left
        int passes, phase, row
        Patch drawn
    for passes in range(2):
        clock = grid.clock - MARGIN * passes
        phase = phase_at(clock)
        top = TILE_SIDE * tile.row - (MARGIN if phase else HALO)
        left = TILE_SIDE * tile.column - (MARGIN if phase else HALO)
        grid.stepper.read_square(grid, tile, phase, 0, square)
        draw_glider(glider, clock, &drawn)
        grid.work += 2
        for row in range(STORED_ROWS):
            if square[row] and square[row] & ~row_of(&drawn, top + row, left):
                return False
    return True


cdef bint follow_path(
    Grid* grid, const Glider* glider, int64_t row, int64_t column, bint removes
) noexcept nogil:
    """Whether the way is clear for the glider in a tile. Or, once it is, remove the tiles on it."""
    cdef uint32_t number
    cdef int64_t near_column
    row -= glider.down
    column -= glider.across
    for _ in range(LONGEST_PATH):
        for near_column in range(column - 2, column + 3):
            if not is_on_path(glider, grid.clock, row, near_column):
                continue
            number = find_tile(grid, row, near_column)
            if number and removes:
                remove_tile(grid, number)
            elif number and not sees_only(grid, &grid.tiles[number], glider):
                return False
        grid.work += 1
        row += glider.down
        column += glider.across
        if not grid.first_row <= row <= grid.last_row:
            return True
        if not grid.first_column - 2 <= column <= grid.last_column + 2:
            return True
    return False


cdef void try_to_park(Grid* grid, Parked* parked, uint32_t number) noexcept nogil:
    cdef:
        int64_t row = grid.tiles[number].row, column = grid.tiles[number].column
        Py_ssize_t other
        Glider glider
        Patch cells
    grid.work += 1
    if not (read_tile(grid, number, &cells) and recognise(&cells, grid.clock, &glider)):
        return
    if not follow_path(grid, &glider, row, column, False):
        return
    grid.work += parked.count // TESTS_IN_A_PASS
    for other in range(parked.count):
        if will_meet(&glider, &parked.gliders[other], grid.clock):
            return
    cdef void* longer = PyMem_RawRealloc(parked.gliders, (parked.count + 1) * sizeof(Glider))
    if not longer:
        return
    parked.gliders = <Glider*>longer
    if make_room(grid, PROMISED_TILES):
        follow_path(grid, &glider, row, column, True)
        grid.used += PROMISED_TILES
        parked.gliders[parked.count] = glider
        parked.count += 1


cdef int64_t park_gliders(Grid* grid, Parked* parked) noexcept nogil:
    """Park each glider that may be, and return the work that this took.

    The clock must be a multiple of 4, and the pass that has just ended must have been counted.
    """
    cdef int64_t work = grid.work
    cdef Py_ssize_t index
    cdef uint32_t number
    for index in range(grid.awake_count[0]):
        number = grid.awake[0][index]
        if grid.tiles[number].populations[0] == GLIDER_CELLS and parked.count < MOST_PARKED:
            try_to_park(grid, parked, number)
    return grid.work - work


cdef void unpark(Grid* grid, Parked* parked, Py_ssize_t index) noexcept nogil:
    cdef Patch drawn
    draw_glider(&parked.gliders[index], grid.clock - (grid.clock & 1), &drawn)
    parked.count -= 1
    parked.gliders[index] = parked.gliders[parked.count]
    grid.used -= PROMISED_TILES
    paint(grid, &drawn, GLIDER_SIDE, True)


cdef void unpark_threatened(Grid* grid, Parked* parked) noexcept nogil:
    """Put back each glider that has a new tile on its path. Its own new tiles count too."""
    cdef int64_t row, column
    cdef Py_ssize_t index
    cdef const Tile* tile
    while grid.fresh_count and parked.count:
        grid.fresh_count -= 1
        tile = &grid.tiles[grid.fresh[grid.fresh_count]]
        row, column = tile.row, tile.column
        grid.work += parked.count // TESTS_IN_A_PASS
        for index in reversed(range(parked.count)):
            if is_on_path(&parked.gliders[index], grid.clock, row, column):
                unpark(grid, parked, index)
    grid.fresh_count = 0


cdef void unpark_all(Grid* grid, Parked* parked) noexcept nogil:
    while parked.count:
        unpark(grid, parked, parked.count - 1)
