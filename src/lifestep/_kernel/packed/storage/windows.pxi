# Reading and writing any window of a packed board.

cdef struct Span:
    Py_ssize_t start, step, count, last


cdef inline void copy_plane(
    uint8_t* packed, Py_ssize_t pitch, int bit, uint8_t* cells, Py_ssize_t gap, Py_ssize_t count,
    bint writing,
) noexcept nogil:
    """Between one bit of bytes that are `pitch` apart, and cells that are `gap` apart."""
    cdef:
        Py_ssize_t at, vector, vectors = count // VECTOR if pitch == 1 and 0 <= gap <= 1 else 0
        vec mask = splat(1 << bit), same = splat(cells[0])
    for vector in range(vectors):
        at = vector * VECTOR
        if writing:
            same = load(cells + at) if gap else same
            store(packed + at, select(mask, fill_bytes(same), load(packed + at)))
        else:
            store(cells + at, any_plane(load(packed + at), bit))
    for at in range(vectors * VECTOR, count):
        if writing:
            packed[at * pitch] ^= (packed[at * pitch] ^ -cells[at * gap]) & 1 << bit
        else:
            cells[at * gap] = packed[at * pitch] >> bit & 1


cdef inline void copy_strips(
    const Sheet* sheet, uint8_t* row, Span columns, uint8_t* cells, Py_ssize_t gap, bint writing
) noexcept nogil:
    cdef Py_ssize_t offset, count
    while columns.count:
        offset = columns.start % sheet.span
        count = min(columns.count, divide_up(sheet.span - offset, columns.step))
        copy_plane(
            row + offset, columns.step, <int>(columns.start // sheet.span), cells, gap, count,
            writing,
        )
        columns.start += count * columns.step
        columns.count -= count
        cells += count * gap


cdef Span span_within(object indices, Py_ssize_t length) except *:
    cdef Span span = Span(indices.start, 1, len(indices), indices[len(indices) - 1])
    if span.count > 1:
        span.step = indices.step
    if not (span.step > 0 and 0 <= span.start and span.last < length):
        raise IndexError("the window is not on these sheets")
    return span
