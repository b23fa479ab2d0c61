"""The classic in-place method: a spare bit of each cell holds its next state.

A cell's next state depends on the present states of its neighbours, so it cannot be overwritten
until they have all been decided. But a cell needs only one of its bits. So the first pass writes
the next state into a second bit, and the second pass shifts it down. The extra memory is O(1).

`step_board` is the whole method, and in_cell_vectors.pxi does the same to many cells at a time.
The rest of this file is the `in-cell` engine, which applies them to boards of any size.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from lifestep._kernel.internals cimport may_share_rows, raise_any_interrupt
from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport *

import numpy as np

from lifestep._base.arguments import repeated_rows

cdef enum:
    ALIVE = 0b01  # the cell is alive now
    MARKED = 0b10  # the cell will be alive in the next generation


cdef void step_board(uint8_t[:, :] board, RuleCode rule, int wrap) noexcept nogil:
    """Advance a board one generation, in place."""
    cdef:
        Py_ssize_t rows = board.shape[0], columns = board.shape[1]
        Py_ssize_t row, column, down, across
        int alive, neighbours, lives

    # First mark each cell that will live. Marking leaves the ALIVE bit for its neighbours to read.
    for row in range(rows):
        for column in range(columns):
            alive = board[row, column] & ALIVE
            neighbours = 0
            for down in range(-1, 2):
                for across in range(-1, 2):
                    if down != 0 or across != 0:
                        neighbours += is_alive(board, row + down, column + across, wrap)
            if rule.table:  # such a rule also asks where the neighbours are
                lives = in_table(rule.table, block_around(board, row, column, wrap))
            else:  # in Life: three neighbours, or two if the cell is alive
                lives = lives_by_count(rule, alive, neighbours)
            board[row, column] |= MARKED if lives else 0

    # Then shift each mark down into the ALIVE bit, which drops the old state.
    for row in range(rows):
        for column in range(columns):
            board[row, column] >>= 1


cdef inline int lives_by_count(RuleCode rule, int alive, int neighbours) noexcept nogil:
    """The mask has a bit for each count that gives birth, then one for each that lets survive."""
    cdef int bit = neighbours + SURVIVAL * alive
    return (rule.mask >> bit) & 1


cdef inline int is_alive(
    uint8_t[:, :] board, Py_ssize_t row, Py_ssize_t column, int wrap
) noexcept nogil:
    """The present state of a cell, which may lie just past an edge."""
    if 0 <= row < board.shape[0] and 0 <= column < board.shape[1]:
        return board[row, column] & ALIVE
    row = on_board(row, board.shape[0], wrap & WRAP_ROWS)
    column = on_board(column, board.shape[1], wrap & WRAP_COLUMNS)
    if row == OUTSIDE or column == OUTSIDE:
        return 0
    return board[row, column] & ALIVE


cdef inline int block_around(
    uint8_t[:, :] board, Py_ssize_t row, Py_ssize_t column, int wrap
) noexcept nogil:
    """The 3 x 3 cells around one, as the bits of a number."""
    cdef int block = 0, down, across
    for down in range(-1, 2):
        for across in range(-1, 2):
            block = 2 * block + is_alive(board, row + down, column + across, wrap)
    return block


# Arrays. Of an integer that is wider than a byte, only the lowest byte is passed here.

include "in_cell_vectors.pxi"


cdef void advance_board(
    uint8_t[:, :] board, int64_t generations, RuleCode rule, int wrap
) noexcept nogil:
    cdef:
        Py_ssize_t rows = board.shape[0], columns = board.shape[1]
        ByteBoard adjacent
    if rows and columns >= VECTOR and board.strides[1] == 1:
        adjacent = ByteBoard(&board[0, 0], rows, columns, board.strides[0], rule, wrap)
        step_by_vectors(&adjacent, generations)
    else:
        for _ in range(generations):
            step_board(board, rule, wrap)


cdef advance_batch(object batch, object durations, Py_ssize_t first, RuleCode rule, int wrap):
    """Each board takes its own count of generations. `first` is the number of the first board."""
    cdef:
        uint8_t[:, :, :] boards
        const int64_t[:] generations
        Py_ssize_t at
    if batch.ndim > 3:
        for at in range(len(batch)):
            advance_batch(batch[at], durations[at], first + at * durations[0].size, rule, wrap)
        return
    boards, generations = batch, durations
    with nogil:
        for at in range(min(boards.shape[0], generations.shape[0])):
            advance_board(boards[at], generations[at], rule_of_board(rule, first + at), wrap)


def advance_arrays(call, int64_t generations, code, int wrap, batch, durations):
    """`call` is told of the progress here, where no interrupt can part that from the writing."""
    cdef RuleCode rule = read_rule(code)
    call.writing = True
    advance_batch(batch, durations, 0, rule, wrap)
    call.written += generations
    call.writing = False


# Lists. A cell may be any type of number, and must be that type again afterwards. So a marked cell
# becomes an int, whose higher bits give its type as a place in `states`. That tuple holds dead and
# then alive for each type, int first, so shifting the cell gives the index of its next state.

cdef enum:
    TYPE_SHIFT = 2

cdef object DEAD_INT = 0, LIVE_INT = ALIVE, BORN_INT = MARKED, SURVIVING_INT = MARKED | ALIVE


@cython.boundscheck(True)
cdef inline Py_ssize_t read_cell(list cells, Py_ssize_t column, tuple states) except? -1:
    """A cell as such an int. `cells` is None for a row that is outside the board."""
    if cells is None or column == OUTSIDE:
        return 0
    cell = cells[column]
    # Converting an int branches on its value, which no processor can predict here. These do not.
    cdef:
        bint alive = (cell is LIVE_INT) | (cell is SURVIVING_INT)
        bint marked = (cell is BORN_INT) | (cell is SURVIVING_INT)
        Py_ssize_t type_number = 0
    if alive | marked | (cell is DEAD_INT):
        return ALIVE * alive + MARKED * marked
    if type(cell) is int:
        return cell
    while type(states[2 * type_number]) is not type(cell):
        type_number += 1
    return (type_number << TYPE_SHIFT) | <bint>cell


@cython.boundscheck(True)
cdef inline list read_row(list board, Py_ssize_t row):
    return None if row == OUTSIDE else <list?>board[row]


@cython.boundscheck(True)
cdef mark_row(
    list above, list cells, list below, Py_ssize_t columns, tuple states, RuleCode rule, int wrap
):
    """Reading a list is slow, so each column of three cells is read once and then slides left.

    `left`, `middle` and `right` stand for the three columns around the cell that is being decided.
    """
    cdef:
        Py_ssize_t column, ahead, cell, next_cell = 0
        int left, middle = 0, right = 0, over, under, alive, lives
    for column in range(-2, columns):  # the first two turns only fill `middle` and `right`
        ahead = on_board(column + 1, columns, wrap & WRAP_COLUMNS)
        cell, next_cell = next_cell, read_cell(cells, ahead, states)
        over = read_cell(above, ahead, states) & ALIVE
        under = read_cell(below, ahead, states) & ALIVE
        left, middle = middle, right
        if rule.table:  # a column is then one bit in each octal digit of the block
            right = 64 * over + 8 * (next_cell & ALIVE) + under
            lives = in_table(rule.table, 4 * left + 2 * middle + right)
        else:
            right = over + (next_cell & ALIVE) + under
            alive = cell & ALIVE
            lives = lives_by_count(rule, alive, left + middle + right - alive)
        if column >= 0 and lives:
            cells[column] = cell | MARKED


@cython.boundscheck(True)
cdef step_lists(
    list board, Py_ssize_t rows, Py_ssize_t columns, tuple states, RuleCode rule, int wrap
):
    """The two passes of `step_board`."""
    cdef:
        Py_ssize_t row, column, cell
        list above, cells, below
    for row in range(rows):
        above = read_row(board, on_board(row - 1, rows, wrap & WRAP_ROWS))
        below = read_row(board, on_board(row + 1, rows, wrap & WRAP_ROWS))
        mark_row(above, read_row(board, row), below, columns, states, rule, wrap)
    for row in range(rows):
        cells = read_row(board, row)
        for column in range(columns):
            cell = read_cell(cells, column, states)
            if cell:
                cells[column] = states[cell >> 1]


def advance_lists(call, int64_t generations, code, int wrap, list board, tuple states):
    cdef:
        RuleCode rule = read_rule(code)
        Py_ssize_t rows = len(board), columns = len(next(iter(board), ()))
    call.writing = True
    for _ in range(generations):
        step_lists(board, rows, columns, states, rule, wrap)
    call.written += generations
    call.writing = False


# The engine's entry, as interface.py describes it. What it declines is checked in Python, and
# comes back through `advance_arrays` or `advance_lists`.

cdef enum:
    SHORT_WORK = 1 << 20  # cell updates that may be done without a chance for Ctrl-C


def try_step(board, int64_t generations, code, int wrap, bint skip):
    cdef RuleCode rule = read_rule(code)
    if rule.each:
        return False
    if type(board) is list:
        done = try_lists(board, generations, rule, wrap)
    else:
        done = type(board) is np.ndarray and try_array(board, generations, rule, wrap)
    if done:
        raise_any_interrupt(generations)
    return done


cdef bint try_lists(list board, int64_t generations, RuleCode rule, int wrap) except -1:
    cdef Py_ssize_t rows = len(board), columns = 0
    for row in board[:1]:
        columns = len(<list>row) if type(row) is list else 0
    if columns == 0 or <double>rows * columns * max(generations, 1) > SHORT_WORK:
        return False
    if may_share_rows(board) and repeated_rows(board):
        return False
    for row in board:
        if type(row) is not list or len(<list>row) != columns:
            return False
        for cell in <list>row:
            if not ((cell is DEAD_INT) | (cell is LIVE_INT) | (cell is False) | (cell is True)):
                return False
    for _ in range(generations):
        step_lists(board, rows, columns, (0, 1, False, True), rule, wrap)
    return True


cdef bint try_array(object cells, int64_t generations, RuleCode rule, int wrap) except -1:
    if cells.ndim != 2 or cells.dtype.char not in "B?" or not cells.flags.writeable:
        return False
    cdef:
        uint8_t[:, :] board = cells
        Py_ssize_t rows = board.shape[0], columns = board.shape[1]
    if board.strides[1] != 1 or not 0 < columns <= board.strides[0] or rows == 0:
        return False
    if generations > 1 and <double>rows * columns * generations > SHORT_WORK:
        return False
    with nogil:
        if not all_bits(&board[0, 0], rows, columns, board.strides[0]):
            return False
        advance_board(board, generations, rule, wrap)
    return True
