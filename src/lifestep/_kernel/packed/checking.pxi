# The checks that every compiled engine makes before it writes.

from lifestep._base.rows import repeated_rows

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* value)

cdef enum:
    CHECKED_AHEAD = 1 << 12  # bytes


cdef inline bint only_bits(vec seen) noexcept nogil:
    return not any_bit(and_not(seen, splat(1)))


cdef bint all_bits(
    const uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride
) noexcept nogil:
    """Reads from the end, which leaves the start in cache for the pass that follows."""
    cdef:
        Py_ssize_t row, left
        const uint8_t* start
        uintptr_t behind = CHECKED_AHEAD
        vec front, back, seen = splat(0)
        uint8_t rest = 0
    if row_stride == columns:
        rows, columns = 1, rows * columns
    if rows > 1:
        behind = (CHECKED_AHEAD // columns + 1) * row_stride
    for row in range(rows - 1, -1, -1):
        start, left = cells + row * row_stride, columns
        while left >= 4 * VECTOR:
            left -= 4 * VECTOR
            front = or_(load(start + left), load(start + left + VECTOR))
            back = or_(load(start + left + 2 * VECTOR), load(start + left + 3 * VECTOR))
            seen = or_(seen, or_(front, back))
            prefetch_near(<void*>(<uintptr_t>start + left - behind))
        while left > 0 and columns >= VECTOR:
            left -= VECTOR
            seen = or_(seen, load(start + max(0, left)))
        while left > 0:
            left -= 1
            rest |= start[left]
    return rest <= 1 and only_bits(seen)


cdef bint shares_rows(list board) except -1:
    for row in board:
        # The board holds one reference and this loop another.
        if Py_REFCNT(<PyObject*>row) > 2:
            return len(repeated_rows(board)) > 0
    return False
