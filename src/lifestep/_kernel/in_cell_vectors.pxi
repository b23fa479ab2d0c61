# The in-cell method a vector of cells at a time, for rows of adjacent bytes that fill a vector.
# Needs: vector.pxd, codes.pxd, and `on_board`, ALIVE and OUTSIDE from in_cell.pyx.
#
# The two passes are folded into one, and rows are decided in pairs. Once a pair is decided, nothing
# else needs the upper row, so it takes its next state at once. The lower row is marked, and shifted
# down when the next pair is written. The mark is bit 4 here, because the bits below it keep what
# that next pair needs: the sum of each cell and the two beside it.

from libc.stdint cimport uint32_t, uintptr_t

cdef enum:
    MARK_BIT = 1 << 4
    SUM_BITS = MARK_BIT - 1


cdef struct Board:
    uint8_t* cells
    Py_ssize_t rows, columns, row_stride
    Rule rule
    int wrap

cdef struct Sums:
    # For a table, the three cells are weighted 4, 2 and 1, so that their sum is an octal digit.
    vec cells
    vec sums

cdef struct NewRows:
    # These are to be stored in a pair of rows, and in the marked row above them.
    vec above, upper, lower


cdef inline uint8_t* address(Board board, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    return board.cells + row * board.row_stride + column


cdef inline uint8_t cell_beside(Board board, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    column = on_board(column, board.columns, board.wrap & WRAP_COLUMNS)
    return 0 if column == OUTSIDE else address(board, row, column)[0]


cdef inline Sums sum_row(
    Board board, Py_ssize_t upper_row, Py_ssize_t down, Py_ssize_t column, bint interior
) noexcept nogil:
    """A vector of the row that is `down` from a pair's upper one. No edge is near the interior."""
    cdef:
        Py_ssize_t row = upper_row + down
        bint is_marked = down < 0
        vec left, right
        Sums result
    result.cells = result.sums = splat(0)
    if not interior:
        row = on_board(row, board.rows, board.wrap & WRAP_ROWS)
        if row == OUTSIDE:
            return result
        is_marked = row < upper_row
    result.cells = load(address(board, row, column))
    if is_marked:
        result.sums = and_(result.cells, splat(SUM_BITS))
        return result
    if interior:
        left = load(address(board, row, column - 1))
        right = load(address(board, row, column + 1))
    else:
        left = slide_up(result.cells, cell_beside(board, row, column - 1))
        right = slide_down(result.cells, cell_beside(board, row, column + VECTOR))
    if board.rule.table:
        left = add(left, left)
        left = add(add(left, left), result.cells)
    result.sums = add(add(left, right), result.cells)
    return result


cdef inline vec living_by_table(Rule rule, Sums above, Sums middle, Sums below) noexcept nogil:
    """0xFF for each cell that will live."""
    cdef vec lives = look_up(rule.table, join_octal(above.sums, middle.sums), below.sums)
    return fill_bytes(bit_plane(lives, 7))


cdef inline vec living_by_count(uint32_t mask, vec excess, vec cells) noexcept nogil:
    """0xFF for each cell that will live. `excess` is the total of its 3 x 3 block, less three."""
    if mask == LIFE:  # a block of three lives, and a block of four keeps its centre
        return at_most(excess, cells)
    cdef:
        # This is the bit of the mask that decides each cell, less three.
        vec deciding = subtract(excess, and_(fill_bytes(cells), splat(<uint8_t>(1 - SURVIVAL))))
        vec difference, lives = splat(0)
    while mask:
        difference = xor(deciding, splat(<uint8_t>(lowest_bit(mask) - 3)))
        lives = or_(lives, at_most(difference, splat(0)))
        mask &= mask - 1
    return lives


cdef inline NewRows decide(
    Board board, Py_ssize_t row, Py_ssize_t column, bint interior
) noexcept nogil:
    cdef:
        Sums above = sum_row(board, row, -1, column, interior)
        Sums upper = sum_row(board, row, 0, column, interior)
        Sums lower = sum_row(board, row, 1, column, interior)
        Sums below = sum_row(board, row, 2, column, interior)
        vec lacking = subtract(splat(3), add(upper.sums, lower.sums))
        vec upper_lives, lower_lives
        NewRows new
    if board.rule.table:
        upper_lives = living_by_table(board.rule, above, upper, lower)
        lower_lives = living_by_table(board.rule, upper, lower, below)
    else:
        upper_lives = living_by_count(board.rule.mask, subtract(above.sums, lacking), upper.cells)
        lower_lives = living_by_count(board.rule.mask, subtract(below.sums, lacking), lower.cells)
    new.above = high_nibble(above.cells)
    new.upper = and_(upper_lives, splat(ALIVE))
    if not interior and row == 0:  # the last row may wrap round to this one, so it is only marked
        new.upper = merge(MARK_BIT, upper_lives, upper.sums)
    new.lower = merge(MARK_BIT, lower_lives, lower.sums)
    return new


cdef inline void write_rows(
    Board board, Py_ssize_t row, Py_ssize_t column, NewRows new, bint interior
) noexcept nogil:
    if interior or row > 0:
        store(address(board, row - 1, column), new.above)
    store(address(board, row, column), new.upper)
    if interior or row + 1 < board.rows:
        store(address(board, row + 1, column), new.lower)


cdef inline void step_pair(Board board, Py_ssize_t row, bint interior) noexcept nogil:
    """Each vector is written only once the next has been read. The last overlaps the one before."""
    cdef:
        Py_ssize_t column = 0, last_column = board.columns - VECTOR
        NewRows held = decide(board, row, 0, False), following, last
        uintptr_t next_pair = <uintptr_t>address(board, row, 0) + 3 * board.row_stride
    if last_column == 0:
        write_rows(board, row, 0, held, interior)
        return
    last = decide(board, row, last_column, False)
    while column + VECTOR < last_column:
        prefetch(next_pair + 2 * column)
        following = decide(board, row, column + VECTOR, interior)
        write_rows(board, row, column, held, interior)
        held = following
        column += VECTOR
    write_rows(board, row, column, held, interior)
    write_rows(board, row, last_column, last, interior)


cdef void shift_down(Board board, Py_ssize_t row) noexcept nogil:
    """Finish a marked row that has no pair below it."""
    cdef:
        uint8_t* cells = address(board, row, 0)
        uint8_t* last_cells = address(board, row, board.columns - VECTOR)
        vec last = load(last_cells)
    while cells < last_cells:
        store(cells, high_nibble(load(cells)))
        cells += VECTOR
    store(last_cells, high_nibble(last))


cdef void step_by_vectors(uint8_t[:, :] cells, Rule rule, int wrap) noexcept nogil:
    cdef:
        Py_ssize_t rows = cells.shape[0], columns = cells.shape[1], pair
        Board board = Board(&cells[0, 0], rows, columns, cells.strides[0], rule, wrap)
        Board life = board, by_count = board
    # The compiler can see which kind of rule these two have, so it leaves no branch in their loops.
    life.rule = rule_of_mask(LIFE)
    by_count.rule = rule_of_mask(rule.mask)
    for pair in range((board.rows + 1) // 2):
        if pair == 0 or 2 * pair + 2 >= board.rows:
            step_pair(board, 2 * pair, False)
        elif rule.mask == LIFE:
            step_pair(life, 2 * pair, True)
        elif rule.table:
            step_pair(board, 2 * pair, True)
        else:
            step_pair(by_count, 2 * pair, True)
    shift_down(board, 0)
    if board.rows % 2 == 0:
        shift_down(board, board.rows - 1)
