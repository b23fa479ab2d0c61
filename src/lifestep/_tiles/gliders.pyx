"""Parking gliders that have nothing in their way, and putting them back when they have."""

from cpython.mem cimport PyMem_RawRealloc
from libc.stdint cimport INT64_MAX, uint16_t, uint32_t
from libc.string cimport memset

from lifestep._rules.codes cimport SURVIVAL, in_table
from lifestep._tiles.grid cimport (
    GIVE_LIFE,
    HALO,
    MARGIN,
    PASS_GENERATIONS,
    STORED_ROWS,
    Tile,
    find_tile,
    make_room,
    moved_right,
    paint,
    phase_at,
    remove_tile,
    tile_index,
    tile_start,
)


cdef enum:
    LARGEST_FLOCK = 8
    MOST_PARKED = 4096  # Each new tile is compared with them all.
    LONGEST_PATH = 4096  # A glider is not parked if its path crosses more rows of the grid.
    PROMISED_TILES = 4  # Room for these is kept for each glider, so putting it back cannot fail.
    TESTS_IN_A_PASS = 16  # This many calls of `ever_within` take as long as the pass of a tile.

    # A tile's squares cover rows -4 to 29, counted from its corner. A glider's box overlaps them
    # if its top is in rows -7 to 29, which is within 18 of row 11. Columns are alike.
    TILE_CENTRE = 11
    TILE_REACH = 18
    # Boxes 6 apart cannot affect each other. The rest allows for gliders that move out of step.
    GLIDER_REACH = 8

# The shapes of a glider that flies down and right. Each hexadecimal digit is a row of its box.
cdef uint16_t SHAPES[4]
SHAPES[:] = [0x42E0, 0x0A64, 0x02A6, 0x0436]


# Gliders and their shapes.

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


cdef int64_t glider_changes(const Parked* parked, int64_t clock, int lag) noexcept nogil:
    """How many parked cells differ `lag` later: four a glider, or six between its odd shapes."""
    cdef int64_t count = 4 * parked.count
    cdef Py_ssize_t index
    if lag == 2:
        for index in range(parked.count):
            count += 2 * ((clock + parked.gliders[index].age) & 1)
    return count


# Every glider: four shapes in each of four directions.
cdef Glider KINDS[16]
cdef Patch KINDS_DRAWN[16]
cdef int FIRST_CELLS[16]
for kind in range(16):
    KINDS[kind] = Glider(0, 0, 1 if kind & 8 else -1, 1 if kind & 4 else -1, kind & 3)
    draw_glider(&KINDS[kind], 0, &KINDS_DRAWN[kind])
    FIRST_CELLS[kind] = first_live(KINDS_DRAWN[kind].rows, GLIDER_SIDE)


cdef inline uint32_t row_of(const Patch* glider, int64_t row, int64_t left) noexcept nogil:
    """The cells that a drawn glider has in a row of the plane, from some column on."""
    if not 0 <= row - glider.top < GLIDER_SIDE:
        return 0
    return moved_right(glider.rows[row - glider.top], glider.left - left)


cdef bint lives_next(const RuleCode* rule, const Patch* glider, int row, int column) noexcept nogil:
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


cdef bint has_gliders(const RuleCode* rule) noexcept nogil:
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


# Where they are going.

cdef inline bint ever_within(
    int64_t reach, int64_t row, int64_t column, int down, int across
) noexcept nogil:
    """Whether a point that moves in a line ever comes within `reach` of (0, 0) on both axes."""
    cdef int64_t first = 0, last = INT64_MAX  # It is within reach between these times.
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
    top, left = box_at(glider, clock - PASS_GENERATIONS)
    top -= tile_start(tile_row) + TILE_CENTRE
    left -= tile_start(tile_column) + TILE_CENTRE
    return ever_within(TILE_REACH, top, left, glider.down, glider.across)


cdef bint will_meet(const Glider* one, const Glider* other, int64_t clock) noexcept nogil:
    cdef int64_t top, left, other_top, other_left
    top, left = box_at(one, clock)
    other_top, other_left = box_at(other, clock)
    cdef int down = (one.down - other.down) // 2, across = (one.across - other.across) // 2
    return ever_within(GLIDER_REACH, top - other_top, left - other_left, down, across)


# Parking them.

cdef struct Flock:
    # Gliders that fly so near to each other's tiles that they can only be parked together.
    Glider gliders[LARGEST_FLOCK]
    int count


cdef struct View:
    # A tile's square at some time, less the gliders that have been rubbed out.
    int64_t clock, top, left
    uint32_t rows[STORED_ROWS]


cdef void look(Grid* grid, uint32_t number, int64_t clock, View* view) noexcept nogil:
    cdef const Tile* tile = &grid.tiles[number]
    cdef int phase = phase_at(clock)
    view.clock = clock
    view.top = tile_start(tile.row) - (MARGIN if phase else HALO)
    view.left = tile_start(tile.column) - (MARGIN if phase else HALO)
    grid.stepper.read_square(grid, tile, phase, False, view.rows)
    grid.work += 1


cdef void rub_out(View* view, const Glider* glider) noexcept nogil:
    cdef Patch drawn
    cdef int64_t row
    draw_glider(glider, view.clock, &drawn)
    for row in range(drawn.top, drawn.top + GLIDER_SIDE):
        if 0 <= row - view.top < STORED_ROWS:
            view.rows[row - view.top] &= ~row_of(&drawn, row, view.left)


cdef int first_live(const uint32_t* rows, int count) noexcept nogil:
    """The first live cell in reading order, as 32 times its row plus its column, or else -1."""
    cdef int row, column = 0
    for row in range(count):
        if rows[row]:
            while not (rows[row] << column) >> 31:
                column += 1
            return 32 * row + column
    return -1


cdef bint recognise(const View* view, int first, Glider* glider) noexcept nogil:
    """Whether a glider starts at a view's first live cell. The clock is a multiple of 4."""
    cdef int kind, top, left, row
    cdef const uint32_t* shape
    for kind in range(16):
        shape = KINDS_DRAWN[kind].rows
        top = first // 32 - FIRST_CELLS[kind] // 32
        left = first % 32 - FIRST_CELLS[kind] % 32
        if not (0 <= top <= STORED_ROWS - GLIDER_SIDE and 0 <= left <= 32 - GLIDER_SIDE):
            continue
        for row in range(GLIDER_SIDE):
            if (view.rows[top + row] << left) & 0xF0000000u != shape[row]:
                break
        else:
            glider[0] = KINDS[kind]
            glider.top = view.top + top - glider.down * (view.clock >> 2)
            glider.left = view.left + left - glider.across * (view.clock >> 2)
            return True
    return False


cdef bint holds_only_gliders(Grid* grid, uint32_t number, Flock* flock) noexcept nogil:
    """Whether a tile holds only gliders, now and before the last pass. Add them to the flock."""
    cdef View view
    cdef int member = 0, first
    look(grid, number, grid.clock, &view)
    while True:
        while member < flock.count:
            rub_out(&view, &flock.gliders[member])
            member += 1
        first = first_live(view.rows, STORED_ROWS)
        if first < 0:
            break
        if flock.count == LARGEST_FLOCK or not recognise(&view, first, &flock.gliders[member]):
            return False
        flock.count += 1
    look(grid, number, grid.clock - PASS_GENERATIONS, &view)
    for member in range(flock.count):
        rub_out(&view, &flock.gliders[member])
    return first_live(view.rows, STORED_ROWS) < 0


cdef bint discard(Grid* grid, uint32_t number, Flock* flock) noexcept nogil:
    remove_tile(grid, number)
    return True


ctypedef bint (*Visit)(Grid* grid, uint32_t number, Flock* flock) noexcept nogil


cdef bint follow_path(Grid* grid, Flock* flock, int member, Visit visit) noexcept nogil:
    """Visit each tile in one glider's way. Return False if a visit does, or the way is too long."""
    cdef const Glider* glider = &flock.gliders[member]
    cdef int64_t top, left, row, column, near_column
    cdef uint32_t number
    top, left = box_at(glider, grid.clock)
    row, column = tile_index(top) - glider.down, tile_index(left) - glider.across
    for _ in range(LONGEST_PATH):
        for near_column in range(column - 2, column + 3):
            if not is_on_path(glider, grid.clock, row, near_column):
                continue
            number = find_tile(grid, row, near_column)
            if number and not visit(grid, number, flock):
                return False
        grid.work += 1
        row += glider.down
        column += glider.across
        if not grid.first_row - 1 <= row <= grid.last_row + 1:
            return True
        if not grid.first_column - 3 <= column <= grid.last_column + 3:
            return True
    return False


cdef bint meets_any(
    Grid* grid, const Glider* glider, const Glider* others, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t other
    grid.work += count // TESTS_IN_A_PASS
    for other in range(count):
        if will_meet(glider, &others[other], grid.clock):
            return True
    return False


cdef bint find_flock(
    Grid* grid, const Parked* parked, uint32_t number, Flock* flock
) noexcept nogil:
    """Whether a tile holds gliders that, with any others in their way, will never meet anything."""
    cdef const Glider* glider
    cdef int member = 0
    flock.count = 0
    if not holds_only_gliders(grid, number, flock):
        return False
    while member < flock.count:  # The flock may grow as its paths are followed.
        glider = &flock.gliders[member]
        if meets_any(grid, glider, flock.gliders, member):
            return False
        if not follow_path(grid, flock, member, holds_only_gliders):
            return False
        if meets_any(grid, glider, parked.gliders, parked.count):
            return False
        member += 1
    return True


cdef void park(Grid* grid, Parked* parked, Flock* flock) noexcept nogil:
    cdef Py_ssize_t count = parked.count + flock.count
    cdef int member
    if count > MOST_PARKED or not make_room(grid, PROMISED_TILES * flock.count):
        return
    cdef void* longer = PyMem_RawRealloc(parked.gliders, count * sizeof(Glider))
    if not longer:
        return
    parked.gliders = <Glider*>longer
    for member in range(flock.count):
        follow_path(grid, flock, member, discard)
        parked.gliders[parked.count + member] = flock.gliders[member]
    parked.count = count
    grid.used += PROMISED_TILES * flock.count


cdef int64_t park_gliders(Grid* grid, Parked* parked) noexcept nogil:
    """Park each glider that has nothing in its way, and return the work that this took.

    The clock must be a multiple of 4, and the pass that has just ended must have been counted.
    """
    cdef:
        int64_t work = grid.work
        Py_ssize_t index
        uint32_t number
        int population
        Flock flock
    for index in range(grid.awake_count[0]):
        number = grid.awake[0][index]
        population = grid.tiles[number].populations[0]
        if population in (GLIDER_CELLS, 2 * GLIDER_CELLS, 3 * GLIDER_CELLS):
            if find_flock(grid, parked, number, &flock):
                park(grid, parked, &flock)
    return grid.work - work


# Putting them back.

cdef void unpark(Grid* grid, Parked* parked, Py_ssize_t index) noexcept nogil:
    cdef Patch drawn
    draw_glider(&parked.gliders[index], grid.clock - (grid.clock & 1), &drawn)
    parked.count -= 1
    parked.gliders[index] = parked.gliders[parked.count]
    grid.used -= PROMISED_TILES
    paint(grid, &drawn, GLIDER_SIDE, GIVE_LIFE)


cdef void unpark_threatened(Grid* grid, Parked* parked) noexcept nogil:
    """Put back each glider with a new tile on its path, such as one made for another glider."""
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
