# How tiles are stored. `__init__.py` explains the layout, and grid.pyx the functions.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from lifestep._rules.codes cimport RuleCode


cdef enum:
    TILE_SIDE = 28
    PASS_GENERATIONS = 2
    MARGIN = PASS_GENERATIONS  # the cells that a square loses on every side in a pass
    HALO = 2 * MARGIN
    STORED_ROWS = TILE_SIDE + HALO
    INSET = 6  # The origin is this far inside its tile, so that a small pattern starts in just one.
    PATCH_TILES = 9  # Painting one patch makes no more tiles than this, neighbours included.
    OWN_COLUMNS = 0x3FFFFFFC  # These bits of a stored row are cells. The highest is leftmost.
    # The columns that another tile takes as its halo.
    RIGHT_BORDER = 0x0000003C
    LEFT_BORDER = 0x3C000000

    # The sides on which a tile has neighbours.
    BESIDE = 0
    ABOVE_OR_BELOW = 1
    DIAGONAL = 2

    UNCOUNTED = -1


cdef enum Brush:
    # What `paint` does to the cells that a patch marks.
    KILL
    GIVE_LIFE
    FLIP


cdef struct Tile:
    # By phase, the three tiles that give it a halo: up and left in phase 0, down and right in 1.
    uint32_t neighbours[2][3]
    uint32_t following  # the next tile in its bucket of the hash table, or the next free tile
    uint16_t is_awake[2]  # by phase
    uint32_t cells[2][STORED_ROWS]  # by phase, with empty margins, in the order of `Stepper.lanes`
    int populations[4]  # by the clock modulo 4, or UNCOUNTED
    int64_t row, column  # in tiles


cdef struct Patch:
    # The cells of a tile or a glider, as anyone can read them. The highest bit is the leftmost.
    int64_t top, left
    uint32_t rows[TILE_SIDE]


cdef struct Grid

cdef struct Stepper:
    # What stepping.pyx does on one instruction set.
    uint8_t lanes[STORED_ROWS]  # where each row of a tile is stored
    void (*step_awake)(Grid* grid, Py_ssize_t stop, bint is_counted) noexcept nogil
    void (*step_once)(const Grid*, const Tile*, int phase, uint32_t* cells) noexcept nogil
    void (*read_square)(const Grid*, const Tile*, int phase, bint is_odd, uint32_t*) noexcept nogil


cdef struct Grid:
    const Stepper* stepper
    RuleCode rule
    int64_t clock  # generations, which also give the phase
    int64_t work  # passes of one tile, or other work that takes as long
    int64_t populations[4]  # the sums of the tiles' own, or UNCOUNTED

    # Tiles are known by their numbers. Tile 0 is always empty, and stands for all that are missing.
    Tile* tiles
    Py_ssize_t length  # of `tiles`, free ones included
    Py_ssize_t capacity  # of `tiles` and of each list of them
    Py_ssize_t used  # tiles that are not free, and those promised to parked gliders
    Py_ssize_t limit  # on `used`
    bint is_full  # a tile that should have been woken could not be made
    bint is_out_of_memory  # room was last refused by the system, and not by `limit`
    uint32_t first_free
    int64_t removed  # how many tiles have ever been removed
    uint32_t* buckets
    Py_ssize_t bucket_count
    int64_t first_row, last_row, first_column, last_column  # no tile has been outside these

    uint32_t* awake[2]  # by phase: the tiles for this pass, and those for the next
    Py_ssize_t awake_count[2]
    Py_ssize_t stepped  # how many of those now awake have had their pass
    uint32_t* fresh  # tiles not yet compared with the paths of parked gliders
    Py_ssize_t fresh_count


cdef inline int phase_at(int64_t clock) noexcept nogil:
    return (clock >> 1) & 1


cdef inline int64_t shift_at(int64_t clock) noexcept nogil:
    """How far up and left the tiles lie. An odd generation is shown where the next will be."""
    return MARGIN * phase_at(clock + 1)


cdef inline int first_border_row(int phase) noexcept nogil:
    """The first of the four stored rows that another tile takes as its halo."""
    return MARGIN if phase else MARGIN + TILE_SIDE - HALO


cdef inline int64_t tile_start(int64_t index) noexcept nogil:
    """A tile's first row or column in phase 0."""
    return TILE_SIDE * index - INSET


cdef inline int64_t tile_index(int64_t coordinate) noexcept nogil:
    """The reverse of `tile_start`, for any row or column of the tile."""
    coordinate += INSET
    if coordinate < 0:  # C's division would round up
        coordinate -= TILE_SIDE - 1
    return coordinate // TILE_SIDE


cdef inline uint32_t moved_right(uint32_t cells, int64_t places) noexcept nogil:
    """A row's cells moved either way, by any distance."""
    if not -32 < places < 32:
        return 0
    return cells >> places if places >= 0 else cells << -places


cdef bint make_room(Grid* grid, Py_ssize_t count) noexcept nogil
cdef void clear_grid(Grid* grid) noexcept nogil
cdef bint copy_grid(Grid* copy, const Grid* grid) noexcept nogil
cdef void free_grid(Grid* grid) noexcept nogil

cdef uint32_t find_tile(const Grid* grid, int64_t row, int64_t column) noexcept nogil
cdef void remove_tile(Grid* grid, uint32_t number) noexcept nogil
cdef void remove_empty_tiles(Grid* grid) noexcept nogil

cdef uint32_t make_neighbour(Grid* grid, uint32_t number, int phase, int side) noexcept nogil
cdef void empty_list(Grid* grid, int phase) noexcept nogil
cdef void wake_all(Grid* grid) noexcept nogil

cdef void locate(const Grid* grid, uint32_t number, Patch* patch) noexcept nogil
cdef bint read_cells(const Grid* grid, uint32_t number, Patch* patch) noexcept nogil
cdef int count_patch(const Patch* patch) noexcept nogil
cdef int64_t count_tiles_cells(Grid* grid) noexcept nogil
cdef void make_clock_even(Grid* grid) noexcept nogil
cdef void paint(Grid* grid, const Patch* patch, int height, Brush brush) noexcept nogil


cdef inline void wake(Grid* grid, uint32_t number, int phase) noexcept nogil:
    """List a tile for a pass. It is always written, as a branch here could not be predicted."""
    cdef Tile* tile = &grid.tiles[number]
    cdef Py_ssize_t count = grid.awake_count[phase]
    grid.awake_count[phase] = count + 1 - tile.is_awake[phase]
    grid.awake[phase][count] = number
    tile.is_awake[phase] = True


cdef inline void wake_neighbour(
    Grid* grid, uint32_t number, int phase, int side, bint sees_change
) noexcept nogil:
    """Wake the tile on one side that takes its halo from this one, if it sees a change."""
    cdef uint32_t neighbour = grid.tiles[number].neighbours[1 - phase][side]
    if sees_change & (neighbour == 0):
        neighbour = make_neighbour(grid, number, 1 - phase, side)
    wake(grid, neighbour if sees_change else 0, phase)


cdef inline void wake_around(
    Grid* grid, uint32_t number, int phase, uint32_t changes, uint32_t border_changes
) noexcept nogil:
    """Wake every tile whose square holds a change to this one. This may move all tiles.

    `changes` has a bit for each column that changed. `border_changes` is the same for only those
    four rows that are another tile's halo.
    """
    cdef uint32_t border = LEFT_BORDER if phase else RIGHT_BORDER
    wake(grid, number if changes else 0, phase)
    wake_neighbour(grid, number, phase, BESIDE, changes & border != 0)
    wake_neighbour(grid, number, phase, ABOVE_OR_BELOW, border_changes != 0)
    wake_neighbour(grid, number, phase, DIAGONAL, border_changes & border != 0)
