# Step a board from compiled code: `from lifestep.capi cimport step_cells, LIFE, DEAD_EDGES`.

from libc.stdint cimport int64_t, uint8_t, uint32_t

from lifestep._rules cimport codes


cpdef enum:
    # A rule has bit n set for birth on n neighbours, and bit SURVIVAL + n for survival.
    SURVIVAL = codes.SURVIVAL
    LIFE = codes.LIFE

    # WRAP_ROWS joins the top edge to the bottom, and WRAP_COLUMNS the left to the right.
    DEAD_EDGES = codes.DEAD_EDGES
    WRAP_ROWS = codes.WRAP_ROWS
    WRAP_COLUMNS = codes.WRAP_COLUMNS
    WRAP = codes.WRAP

    # After any result but OK, the board is untouched.
    OK = codes.OK
    BAD_CELL = codes.BAD_CELL  # a cell is neither 0 nor 1
    BAD_ARGUMENT = codes.BAD_ARGUMENT
    NO_MEMORY = codes.NO_MEMORY


# Cell (row, column) is the byte at cells + row * row_stride + column.
cdef int step_cells(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride,
    int64_t generations, uint32_t rule, int edges,
) noexcept nogil
