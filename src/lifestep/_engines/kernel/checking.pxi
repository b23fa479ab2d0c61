# The checks that every compiled engine makes before it writes.

from lifestep._base.rows import repeated_rows

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* value)

cdef enum:
    CHECKED_CELLS = 1 << 17


cdef inline bint only_bits(vec seen) noexcept nogil:
    return not any_bit(and_not(seen, splat(1)))


cdef bint all_bits(
    const uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride
) noexcept nogil:
    """Reads from the bottom up, which leaves the top in cache for the pass that follows."""
    cdef:
        Py_ssize_t together = CHECKED_CELLS // columns + 1 if row_stride == columns else 1
        Py_ssize_t count, length, at
        const uint8_t* start
        vec front, back, seen = splat(0)
        uint8_t rest = 0
    while rows:
        count = min(rows, together)
        rows -= count
        start, length = cells + rows * row_stride, count * columns
        for at in range(length // (4 * VECTOR)):
            front = or_(load(start), load(start + VECTOR))
            back = or_(load(start + 2 * VECTOR), load(start + 3 * VECTOR))
            seen = or_(seen, or_(front, back))
            prefetch(<uintptr_t>start - together * row_stride)
            start += 4 * VECTOR
        for at in range(length % (4 * VECTOR)):
            rest |= start[at]
    return rest <= 1 and only_bits(seen)


cdef bint shares_rows(list board) except -1:
    for row in board:
        # The board holds one reference and this loop another.
        if Py_REFCNT(<PyObject*>row) > 2:
            return len(repeated_rows(board)) > 0
    return False
