# The in-cell method a vector of cells at a time, for rows of adjacent bytes.
# Needs: vector.pxd, codes.pxd.
#
# The two passes of `step_board` in in_cell.pyx are folded into one, and rows are decided in pairs.
# Once a pair is decided, nothing else needs the upper row, so it takes its next state at once. The
# lower row is marked, and shifted down when the next pair is written. The mark is bit 4 here,
# because the bits below it keep what that next pair needs: each cell plus the two beside it.
#
# The file reads from the top down. The rule itself is in `living_by_count`.

from libc.stdint cimport uint32_t, uintptr_t

cdef enum:
    MARK_BIT = 1 << 4
    SUM_BITS = MARK_BIT - 1


cdef struct ByteBoard:
    # If the rows are shorter than a vector, a vector of zeros must follow the last one.
    uint8_t* cells
    Py_ssize_t rows, columns, row_stride
    RuleCode rule
    int wrap

cdef enum:
    # A vector's `place` says which edges it touches. Where that is a constant, no test remains.
    INSIDE = 0
    AT_LEFT = 1
    AT_RIGHT = 2
    AT_TOP_OR_BOTTOM = 4

cdef struct SummedRow:
    vec cells
    vec sums  # each cell plus the two beside it; for a table, weighted 4, 2 and 1 as an octal digit

cdef struct NewRows:
    # These are to be stored in a pair of rows, and in the marked row above them.
    vec above, upper, lower


cdef void step_by_vectors(const ByteBoard* board, int64_t generations) noexcept nogil:
    """Each case below is compiled on its own, so that its loops hold no test of the rule."""
    for _ in range(generations):
        if board.rule.mask == LIFE and board.wrap == DEAD_EDGES:
            step_pairs(board[0], rule_of_mask(LIFE), DEAD_EDGES)
        elif board.rule.mask == LIFE:
            step_pairs(board[0], rule_of_mask(LIFE), board.wrap)
        elif board.rule.table:
            step_pairs(board[0], board.rule, board.wrap)
        else:
            step_pairs(board[0], rule_of_mask(board.rule.mask), board.wrap)


cdef inline void step_pairs(ByteBoard board, RuleCode rule, int wrap) noexcept nogil:
    """One generation. If the rows wrap, the first stays marked until the last has been decided."""
    cdef Py_ssize_t row = 2
    board.rule, board.wrap = rule, wrap
    step_pair(board, 0, AT_TOP_OR_BOTTOM)
    while row + 2 < board.rows:
        step_pair(board, row, INSIDE)
        row += 2
    if row < board.rows:
        step_pair(board, row, AT_TOP_OR_BOTTOM)
    if board.wrap & WRAP_ROWS:
        shift_down(board, 0)
    if board.rows % 2 == 0:
        shift_down(board, board.rows - 1)


cdef inline void step_pair(ByteBoard board, Py_ssize_t row, int place) noexcept nogil:
    """Step two rows. A vector is written only once the next, which needs its edge, is read."""
    cdef:
        Py_ssize_t column = 0, last_column = board.columns - VECTOR
        NewRows held, following, last
        uintptr_t next_pair = <uintptr_t>address(board, row, 0) + 3 * board.row_stride
    if last_column <= 0:
        write_rows(board, row, 0, decide(board, row, 0, place | AT_LEFT | AT_RIGHT), place)
        return
    held = decide(board, row, 0, place | AT_LEFT)
    last = decide(board, row, last_column, place | AT_RIGHT)  # it may overlap the one before
    while column + VECTOR < last_column:
        prefetch(next_pair + 2 * column)
        following = decide(board, row, column + VECTOR, place)
        write_rows(board, row, column, held, place)
        held = following
        column += VECTOR
    write_rows(board, row, column, held, place)
    write_rows(board, row, last_column, last, place)


cdef inline NewRows decide(
    ByteBoard board, Py_ssize_t row, Py_ssize_t column, int place
) noexcept nogil:
    """Work out a vector of each row of a pair, from the four rows around them."""
    cdef:
        SummedRow above = sum_row(board, row, -1, column, place)
        SummedRow upper = sum_row(board, row, 0, column, place)
        SummedRow lower = sum_row(board, row, 1, column, place)
        SummedRow below = sum_row(board, row, 2, column, place)
        vec lacking = subtract(splat(3), add(upper.sums, lower.sums))  # three less the pair's sum
        vec upper_lives, lower_lives
        NewRows new
    if board.rule.table:
        upper_lives = living_by_table(board.rule, above.sums, upper.sums, lower.sums)
        lower_lives = living_by_table(board.rule, upper.sums, lower.sums, below.sums)
    else:
        upper_lives = living_by_count(board.rule.mask, subtract(above.sums, lacking), upper.cells)
        lower_lives = living_by_count(board.rule.mask, subtract(below.sums, lacking), lower.cells)
    new.above = high_nibble(above.cells)
    new.upper = and_(upper_lives, splat(1))
    if place & AT_TOP_OR_BOTTOM and row == 0 and board.wrap & WRAP_ROWS:
        new.upper = merge(MARK_BIT, upper_lives, upper.sums)  # the last row still needs it
    new.lower = merge(MARK_BIT, lower_lives, lower.sums)
    if place & AT_LEFT and place & AT_RIGHT:  # past a short row lie the next, which must be kept
        new.lower = select(first_bytes(board.columns), new.lower, lower.cells)
    return new


cdef inline vec living_by_count(uint32_t mask, vec excess, vec cells) noexcept nogil:
    """0xFF for each cell that will live. `excess` is its 3 x 3 block's total less 3, modulo 256."""
    if mask == LIFE:  # with three in its block any cell lives, and with four only a live one
        return at_most(excess, cells)
    cdef:
        # This is the bit of the mask that decides each cell, less three.
        vec deciding = subtract(excess, and_(fill_bytes(cells), splat(<uint8_t>(1 - SURVIVAL))))
        vec lives = splat(0)
    while mask:
        lives = or_(lives, equal(deciding, splat(<uint8_t>(lowest_bit(mask) - 3))))
        mask &= mask - 1
    return lives


cdef inline vec living_by_table(RuleCode rule, vec above, vec middle, vec below) noexcept nogil:
    """0xFF for each cell that will live, given the sums of three rows."""
    cdef vec lives = look_up(rule.table, join_octal(above, middle), below)
    return fill_bytes(bit_plane(lives, 7))


cdef inline SummedRow sum_row(
    ByteBoard board, Py_ssize_t upper_row, Py_ssize_t down, Py_ssize_t column, int place
) noexcept nogil:
    """Read and sum a vector of the row that lies `down` rows below a pair's upper one."""
    cdef:
        Py_ssize_t row = upper_row + down
        bint is_marked = down < 0
        vec left, right
        SummedRow result
    result.cells = result.sums = splat(0)
    if place & AT_TOP_OR_BOTTOM:
        row = on_board(row, board.rows, board.wrap & WRAP_ROWS)
        if row == OUTSIDE:
            return result
        is_marked = row < upper_row
    result.cells = load(address(board, row, column))
    if is_marked:
        result.sums = and_(result.cells, splat(SUM_BITS))
        return result

    if place & AT_LEFT:
        left = slide_up(result.cells, past_side(board, row, board.columns - 1))
    else:
        left = load(address(board, row, column - 1))
    if place & AT_RIGHT:
        right = slide_down(result.cells, past_side(board, row, 0))
    else:
        right = load(address(board, row, column + 1))
    if place & AT_LEFT and place & AT_RIGHT:  # the row may end before the vector does
        right = select(first_bytes(board.columns - 1), right, splat(past_side(board, row, 0)))
    if board.rule.table:
        left = add(left, left)
        left = add(add(left, left), result.cells)
    result.sums = add(add(left, right), result.cells)
    return result


cdef inline void write_rows(
    ByteBoard board, Py_ssize_t row, Py_ssize_t column, NewRows new, int place
) noexcept nogil:
    if place == INSIDE or row > 0:
        store(address(board, row - 1, column), new.above)
    store(address(board, row, column), new.upper)
    if place == INSIDE or row + 1 < board.rows:
        store(address(board, row + 1, column), new.lower)


cdef inline void shift_down(ByteBoard board, Py_ssize_t row) noexcept nogil:
    """Finish a marked row that has no pair below it."""
    cdef:
        uint8_t* cells = address(board, row, 0)
        uint8_t* last_cells = address(board, row, max(0, board.columns - VECTOR))
        vec last = load(last_cells)
    while cells < last_cells:
        store(cells, high_nibble(load(cells)))
        cells += VECTOR
    store(last_cells, select(first_bytes(board.columns), high_nibble(last), last))


cdef inline uint8_t past_side(ByteBoard board, Py_ssize_t row, Py_ssize_t opposite) noexcept nogil:
    """The cell just past the left or right edge. If that wraps, it is in the opposite column."""
    return address(board, row, opposite)[0] if board.wrap & WRAP_COLUMNS else 0


cdef inline uint8_t* address(ByteBoard board, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    return board.cells + row * board.row_stride + column
