"""The classic in-place method: a spare bit of each cell holds its next state.

Bit 0 of a cell is its present state. A cell that will live is *marked* in bit 4, which is shifted
down once no neighbour needs the present state. The bits between leave room to add up whole cells.
Nothing is allocated, for any size or number of generations.

Lists are stepped here, a cell at a time. in_cell_arrays.pxi does the same a vector at a time.
"""

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memset

from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport *

import numpy as np

include "signals.pxi"
include "packed/checking.pxi"

cdef enum:
    ALIVE = 1
    MARK = 4  # the spare bit
    TOTAL = (1 << MARK) - 1
    KIND = MARK + 1  # a marked cell of a list is an int, whose bits from here up remember its type
    OUTSIDE = -1
    SHORT_WORK = 1 << 20  # cell updates that try_step does without a pause for Ctrl-C


cdef struct Task:
    Py_ssize_t rows, columns
    Rule rule
    int wrap


cdef inline Py_ssize_t past_edge(Py_ssize_t index, Py_ssize_t length, bint wrap) noexcept nogil:
    if 0 <= index < length:
        return index
    if not wrap or index > length:
        return OUTSIDE
    return length - 1 if index < 0 else 0


include "in_cell_arrays.pxi"

cdef object DEAD = 0, LIVE = ALIVE, BORN = 1 << MARK, SURVIVING = 1 << MARK | ALIVE


@cython.boundscheck(True)
cdef inline Py_ssize_t get(list cells, Py_ssize_t column, tuple kinds) except? -1:
    """`kinds` holds dead, then alive, for each type of cell."""
    cdef Py_ssize_t kind = 0
    if cells is None or column == OUTSIDE:
        return 0
    cell = cells[column]
    # Converting an int branches on its value, which no processor can predict here.
    if (cell is DEAD) | (cell is LIVE) | (cell is BORN) | (cell is SURVIVING):
        return (cell is LIVE) | (cell is BORN) << MARK | (cell is SURVIVING) * (1 << MARK | ALIVE)
    if type(cell) is int:
        return cell
    while type(kinds[2 * kind]) is not type(cell):
        kind += 1
    return kind << KIND | <bint>cell


@cython.boundscheck(True)
cdef step_lists(list board, tuple kinds, Task task):
    cdef:
        Py_ssize_t row, column, near, cell, ahead, left, middle, right, state, over, under
        bint lives
        list above, cells, below
    for row in range(task.rows):
        near = past_edge(row - 1, task.rows, task.wrap & WRAP_ROWS)
        above = None if near == OUTSIDE else <list?>board[near]
        near = past_edge(row + 1, task.rows, task.wrap & WRAP_ROWS)
        below = None if near == OUTSIDE else <list?>board[near]
        cells, middle, right, ahead = <list?>board[row], 0, 0, 0
        # Slide three column sums along the row, deciding the cell under the middle one.
        for column in range(-2, task.columns):
            near = past_edge(column + 1, task.columns, task.wrap & WRAP_COLUMNS)
            left, middle, cell, ahead = middle, right, ahead, get(cells, near, kinds)
            over, under = get(above, near, kinds), get(below, near, kinds)
            if task.rule.table:  # then a column is one bit of each octal digit
                right = (over & ALIVE) << 6 | (ahead & ALIVE) << 3 | under & ALIVE
                lives = in_table(task.rule.table, left << 2 | middle << 1 | right)
            else:
                right, state = over + ahead + under & TOTAL, cell & ALIVE
                lives = task.rule.mask >> (left + middle + right + (SURVIVAL - 1) * state & 31) & 1
            if column >= 0 and lives:
                cells[column] = cell | 1 << MARK
    for row in range(task.rows):
        cells = <list?>board[row]
        for column in range(task.columns):
            cell = get(cells, column, kinds)
            if cell:
                cells[column] = kinds[cell >> MARK]


cdef advance_batch(object batch, object counts, Py_ssize_t first, Rule rule, int wrap):
    cdef:
        uint8_t[:, :, :] boards
        const int64_t[:] generations
        Py_ssize_t index
    if batch.ndim > 3:
        for index in range(len(batch)):
            advance_batch(batch[index], counts[index], first + index * counts[0].size, rule, wrap)
        return
    boards, generations = batch, counts
    with nogil:
        for index in range(min(boards.shape[0], generations.shape[0])):
            advance(boards[index], generations[index], rule_of_board(rule, first + index), wrap)


def advance_arrays(record, int64_t generations, code, int wrap, batch, counts):
    cdef Rule rule = read_rule(code)
    if rule.each != NULL and rule.boards != counts.size:
        raise ValueError("one rule per board is needed")
    record.writing = True
    advance_batch(batch, counts, 0, rule, wrap)
    record.writing, record.written = False, record.written + generations


def advance_lists(record, int64_t generations, code, int wrap, list rows, tuple kinds):
    cdef Task task = Task(len(rows), len(next(iter(rows), ())), read_rule(code), wrap)
    record.writing = True
    for _ in range(generations):
        step_lists(rows, kinds, task)
    record.writing, record.written = False, record.written + generations


cdef bint try_lists(list board, int64_t generations, Rule rule, int wrap) except -1:
    cdef Py_ssize_t columns = -1
    for row in board:
        if type(row) is not list or columns not in (-1, len(<list>row)):
            return False
        columns = len(<list>row)
        if <double>len(board) * columns * max(generations, 1) > SHORT_WORK:
            return False
        for cell in <list>row:
            if not ((cell is DEAD) | (cell is LIVE) | (cell is False) | (cell is True)):
                return False
    row = None  # shares_rows counts references
    if columns < 1 or shares_rows(board):
        return False
    for _ in range(generations):
        step_lists(board, (0, 1, False, True), Task(len(board), columns, rule, wrap))
    return True


cdef bint try_array(object cells, int64_t generations, Rule rule, int wrap) except -1:
    if cells.ndim != 2 or cells.dtype.char not in "B?" or not cells.flags.writeable:
        return False
    cdef:
        Scattered board = cells
        Py_ssize_t rows = board.shape[0], columns = board.shape[1]
    if board.strides[1] != 1 or not 0 < columns <= board.strides[0] or rows == 0:
        return False
    if generations > 1 and <double>rows * columns * generations > SHORT_WORK:
        return False
    with nogil:
        if not all_bits(&board[0, 0], rows, columns, board.strides[0]):
            return False
        advance(board, generations, rule, wrap)
    return True


def try_step(board, int64_t generations, code, int wrap, bint skip, limits=None):
    cdef Rule rule = read_rule(code)
    if limits is not None or rule.each:
        return False
    if type(board) is list:
        done = try_lists(board, generations, rule, wrap)
    else:
        done = type(board) is np.ndarray and try_array(board, generations, rule, wrap)
    if done:
        raise_any_interrupt(generations)
    return done
