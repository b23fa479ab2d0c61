# The in-cell method on the lowest byte of each cell of an array, a vector at a time.
#
# Two rows are decided together. All the neighbours of the upper one have then been read, so it
# takes its next state at once. The lower one is marked, and shifted down with the next pair. Below
# the mark it keeps just what that pair needs: the sum of each cell and the two beside it.
# For a table, the three are weighted to make an octal digit.

ctypedef uint8_t[:, ::1] Adjacent  # and at least a vector wide
ctypedef uint8_t[:, :] Scattered

ctypedef fused board_t:
    Adjacent
    Scattered


cdef struct Row:
    vec cells
    vec sums  # each cell plus its left and right neighbours

cdef struct Pair:
    # What two rows, and the marked row above them, are to become.
    vec above, upper, lower


cdef inline uint8_t cell_at(
    board_t board, Task task, Py_ssize_t row, Py_ssize_t column
) noexcept nogil:
    column = past_edge(column, task.columns, task.wrap & WRAP_COLUMNS)
    return 0 if column == OUTSIDE else board[row, column]


cdef inline vec read(board_t board, Task task, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    cdef:
        uint8_t line[VECTOR + 1]
        Py_ssize_t at, count = min(<Py_ssize_t>VECTOR, task.columns)
    if board_t is Adjacent:
        return load(&board[row, column])
    else:
        store(line, splat(0))
        for at in range(count):
            line[at] = board[row, column + at]
        line[count] = cell_at(board, task, row, column + count)
        return load(line)


cdef inline Row sum_row(
    board_t board, Task task, Py_ssize_t row, Py_ssize_t down, Py_ssize_t column, bint inland
) noexcept nogil:
    """A vector of the row `down` from this one. `inland` promises that no edge is near."""
    cdef:
        Py_ssize_t near = row + down
        vec left, right
        Row result
    result.cells = result.sums = splat(0)
    if not inland:
        near = past_edge(near, task.rows, task.wrap & WRAP_ROWS)
        if near == OUTSIDE:
            return result
    result.cells = read(board, task, near, column)
    if (down < 0 if inland else near < row):  # it is marked
        result.sums = and_(result.cells, splat(TOTAL))
        return result
    if inland:
        left, right = load(&board[near, column] - 1), load(&board[near, column] + 1)
    else:
        left = slide_up(result.cells, cell_at(board, task, near, column - 1))
        right = slide_down(result.cells, cell_at(board, task, near, column + VECTOR))
    if task.rule.table:
        left = add(left, left)
        left = add(add(left, left), result.cells)
    result.sums = add(add(left, right), result.cells)
    return result


cdef inline void write(
    board_t board, Task task, Py_ssize_t row, Py_ssize_t column, vec cells
) noexcept nogil:
    cdef:
        uint8_t line[VECTOR]
        int at
    if board_t is Adjacent:
        store(&board[row, column], cells)
    else:
        store(line, cells)
        for at in range(min(<Py_ssize_t>VECTOR, task.columns)):
            board[row, column + at] = line[at]


cdef inline vec living_by_table(Rule rule, Row above, Row middle, Row below) noexcept nogil:
    cdef vec lives = look_up(rule.table, join_octal(above.sums, middle.sums), below.sums)
    return fill_bytes(bit_plane(lives, 7))


cdef inline vec living(uint32_t mask, vec excess, vec cells) noexcept nogil:
    """A mask, from the total of each 3 x 3 block less three."""
    if mask == LIFE:  # a block of three lives; a block of four keeps its centre
        return at_most(excess, cells)
    cdef:
        # The bit of the rule that decides each cell, less three.
        vec bits = subtract(excess, and_(fill_bytes(cells), splat(<uint8_t>(1 - SURVIVAL))))
        vec lives = splat(0)
    while mask:
        lives = or_(lives, at_most(xor(bits, splat(<uint8_t>(lowest_bit(mask) - 3))), splat(0)))
        mask &= mask - 1
    return lives


cdef inline Pair decide(
    board_t board, Task task, Py_ssize_t row, Py_ssize_t column, bint inland
) noexcept nogil:
    cdef:
        Row above = sum_row(board, task, row, -1, column, inland)
        Row upper = sum_row(board, task, row, 0, column, inland)
        Row lower = sum_row(board, task, row, 1, column, inland)
        Row below = sum_row(board, task, row, 2, column, inland)
        vec lacking = subtract(splat(3), add(upper.sums, lower.sums))
        vec upper_lives, lower_lives
        Pair pair
    if task.rule.table:
        upper_lives = living_by_table(task.rule, above, upper, lower)
        lower_lives = living_by_table(task.rule, upper, lower, below)
    else:
        upper_lives = living(task.rule.mask, subtract(above.sums, lacking), upper.cells)
        lower_lives = living(task.rule.mask, subtract(below.sums, lacking), lower.cells)
    pair.above = high_nibble(above.cells)
    pair.upper = and_(upper_lives, splat(ALIVE))
    if not inland and row == 0:  # the last row may wrap round to this one
        pair.upper = merge(1 << MARK, upper_lives, upper.sums)
    pair.lower = merge(1 << MARK, lower_lives, lower.sums)
    return pair


cdef inline void write_pair(
    board_t board, Task task, Py_ssize_t row, Py_ssize_t column, Pair pair, bint inland
) noexcept nogil:
    if inland or row > 0:
        write(board, task, row - 1, column, pair.above)
    write(board, task, row, column, pair.upper)
    if inland or row + 1 < task.rows:
        write(board, task, row + 1, column, pair.lower)


cdef inline void step_pair(board_t board, Task task, Py_ssize_t row, bint inland) noexcept nogil:
    """Each vector is written once the next has been read. The last overlaps the one before."""
    cdef:
        Py_ssize_t column = 0, end = max(0, task.columns - VECTOR)
        Pair held = decide(board, task, row, 0, False), last, pair
        uintptr_t ahead = <uintptr_t>&board[row, 0] + 3 * board.strides[0]
    if end == 0:
        write_pair(board, task, row, 0, held, inland)
        return
    last = decide(board, task, row, end, False)
    while column + VECTOR < end:
        prefetch(ahead + 2 * column)
        pair = decide(board, task, row, column + VECTOR, inland)
        write_pair(board, task, row, column, held, inland)
        held, column = pair, column + VECTOR
    write_pair(board, task, row, column, held, inland)
    write_pair(board, task, row, end, last, inland)


cdef void shift_down(board_t board, Task task, Py_ssize_t row) noexcept nogil:
    """A marked row that has no pair below it."""
    cdef:
        Py_ssize_t column = 0, end = max(0, task.columns - VECTOR)
        vec last = read(board, task, row, end)
    while column < end:
        write(board, task, row, column, high_nibble(read(board, task, row, column)))
        column += VECTOR
    write(board, task, row, end, high_nibble(last))


cdef void step_array(board_t board, Task task) noexcept nogil:
    cdef:
        Task life = Task(task.rows, task.columns, rule_of_mask(LIFE), task.wrap)
        Task counting = Task(task.rows, task.columns, rule_of_mask(task.rule.mask), task.wrap)
        Py_ssize_t pair
    for pair in range((task.rows + 1) // 2):
        if board_t is Scattered or pair == 0 or 2 * pair + 2 >= task.rows:
            step_pair(board, task, 2 * pair, False)
        elif task.rule.mask == LIFE:  # a constant rule leaves no branch in the loop
            step_pair(board, life, 2 * pair, True)
        elif task.rule.table:
            step_pair(board, task, 2 * pair, True)
        else:
            step_pair(board, counting, 2 * pair, True)
    shift_down(board, task, 0)
    if task.rows % 2 == 0:
        shift_down(board, task, task.rows - 1)


cdef void advance(Scattered board, int64_t generations, Rule rule, int wrap) noexcept nogil:
    cdef Task task = Task(board.shape[0], board.shape[1], rule, wrap)
    for _ in range(generations if task.rows and task.columns else 0):
        if board.strides[1] == 1 and task.columns >= VECTOR:
            step_array[Adjacent](<Adjacent>board, task)
        else:
            step_array[Scattered](board, task)
