"""The classic in-place method: a spare bit of each cell holds its next state.

Bit 0 of a cell is its present state. A first pass sets bit 1 in the cells that are about to flip,
and a second pass flips them. Nothing is allocated, for any size or number of generations.
"""

cimport cython
from cpython.buffer cimport PyBUF_STRIDED, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int64_t, uint8_t, uint32_t

include "../_base/codes.pxi"
include "signals.pxi"

cdef enum:
    ALIVE = 1
    FLIPS = 2
    KIND_SHIFT = 2
    OUTSIDE = -1
    SHORT_WORK = 1 << 20  # cell updates that try_step does without a pause for Ctrl-C


cdef struct Bytes:
    # The lowest byte of each cell of an array.
    uint8_t* cells
    Py_ssize_t row_stride, column_stride


@cython.final
cdef class Lists:
    """A cell about to flip is replaced by an int, whose higher bits remember the cell's type."""
    cdef:
        list rows
        tuple kinds  # (dead, alive) for each type of cell

    def __cinit__(self, list rows not None, tuple kinds not None):
        self.rows, self.kinds = rows, kinds

    @cython.boundscheck(True)
    cdef inline Py_ssize_t get(self, Py_ssize_t row, Py_ssize_t column) except? -1:
        cell = (<list?>self.rows[row])[column]
        return <Py_ssize_t>cell if type(cell) is int else <bint>cell

    @cython.boundscheck(True)
    cdef inline int mark(self, Py_ssize_t row, Py_ssize_t column, int state) except -1:
        cdef:
            list cells = <list?>self.rows[row]
            Py_ssize_t kind = 0
        while type((<tuple?>self.kinds[kind])[0]) is not type(cells[column]):
            kind += 1
        cells[column] = kind << KIND_SHIFT | FLIPS | state
        return 0

    @cython.boundscheck(True)
    cdef inline int flip(self, Py_ssize_t row, Py_ssize_t column) except -1:
        cdef Py_ssize_t cell = self.get(row, column)
        if cell & FLIPS:
            kind = <tuple?>self.kinds[cell >> KIND_SHIFT]
            (<list?>self.rows[row])[column] = kind[~cell & ALIVE]
        return 0


ctypedef fused board_t:
    Bytes
    Lists


cdef inline uint8_t* byte_at(Bytes board, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    return board.cells + row * board.row_stride + column * board.column_stride


cdef inline Py_ssize_t past_edge(Py_ssize_t index, Py_ssize_t length, bint wrap) noexcept nogil:
    if 0 <= index < length:
        return index
    if not wrap:
        return OUTSIDE
    return length - 1 if index < 0 else 0


cdef int mark_flips(
    board_t board, Py_ssize_t rows, Py_ssize_t columns, uint32_t rule, int wrap
) except -1:
    cdef:
        Py_ssize_t row, ahead, column, line
        Py_ssize_t lines[3]
        int states[3]
        int left, middle, right, state, flips
    with nogil(board_t is Bytes):
        for row in range(rows):
            for line in range(3):
                lines[line] = past_edge(row + line - 1, rows, wrap & WRAP_ROWS)
            middle = right = states[1] = 0
            # Slide three column sums along the row, deciding the cell under the middle one.
            for ahead in range(-1, columns + 1):
                column = past_edge(ahead, columns, wrap & WRAP_COLUMNS)
                state = states[1]
                for line in range(3):
                    if lines[line] == OUTSIDE or column == OUTSIDE:
                        states[line] = 0
                    elif board_t is Bytes:
                        states[line] = byte_at(board, lines[line], column)[0] & ALIVE
                    else:
                        states[line] = board.get(lines[line], column) & ALIVE
                left, middle, right = middle, right, states[0] + states[1] + states[2]
                if ahead < 1:
                    continue
                flips = (rule >> (left + middle + right - state + SURVIVAL * state) ^ state) & 1
                if board_t is Bytes:
                    byte_at(board, row, ahead - 1)[0] = state | flips * FLIPS
                elif flips:
                    board.mark(row, ahead - 1, state)
    return 0


cdef int advance(
    board_t board, Py_ssize_t rows, Py_ssize_t columns, int64_t generations, uint32_t rule, int wrap
) except -1:
    cdef:
        Py_ssize_t row, column
        uint8_t* cell
    for _ in range(generations):
        mark_flips(board, rows, columns, rule, wrap)
        with nogil(board_t is Bytes):
            for row in range(rows):
                for column in range(columns):
                    if board_t is Bytes:
                        cell = byte_at(board, row, column)
                        cell[0] = (cell[0] ^ cell[0] >> 1) & ALIVE
                    else:
                        board.flip(row, column)
    return 0


def advance_array(cells, Py_ssize_t low_byte, int64_t generations, uint32_t rule, int wrap):
    cdef:
        Py_buffer view
        Bytes board
    PyObject_GetBuffer(cells, &view, PyBUF_STRIDED)
    try:
        if view.ndim != 2 or not 0 <= low_byte < view.itemsize:
            raise ValueError("one board of whole cells is needed")
        board = Bytes(<uint8_t*>view.buf + low_byte, view.strides[0], view.strides[1])
        advance(board, view.shape[0], view.shape[1], generations, rule, wrap)
    finally:
        PyBuffer_Release(&view)


def advance_lists(
    list rows, tuple kinds, Py_ssize_t columns, int64_t generations, uint32_t rule, int wrap
):
    advance(Lists(rows, kinds), len(rows), columns, generations, rule, wrap)


def try_step(board, int64_t generations, uint32_t rule, int wrap, bint skip):
    cdef Py_ssize_t columns = -1
    if type(board) is not list:
        return False
    dead, alive = <object>0, <object>1
    for row in <list>board:
        if type(row) is not list or columns not in (-1, len(<list>row)):
            return False
        columns = len(<list>row)
        if <double>len(<list>board) * columns * max(generations, 1) > SHORT_WORK:
            return False
        for cell in <list>row:
            if not ((cell is dead) | (cell is alive) | (cell is False) | (cell is True)):
                return False
    if columns < 1 or len(set(map(id, board))) < len(board):
        return False
    advance_lists(board, ((0, 1), (False, True)), columns, generations, rule, wrap)
    raise_any_interrupt(generations)
    return True
