# Step a board from compiled code: `from lifestep.capi cimport step_cells, LIFE, DEAD_EDGES`.

from libc.stdint cimport int64_t, uint8_t, uint32_t

include "_rules/codes.pxi"  # rules, edges and results


# Cell (row, column) is the byte at cells + row * row_stride + column.
cdef int step_cells(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride,
    int64_t generations, uint32_t rule, int edges,
) noexcept nogil
