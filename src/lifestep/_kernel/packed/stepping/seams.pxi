# The seams and ghost rows that carry the edges of a sheet.

cdef enum:
    LEFT_SEAM = -1


cdef inline void join_strips(
    const Sheet* sheet, uint8_t* row, Py_ssize_t count, unsigned wrap
) noexcept nogil:
    """Show each strip the end of the one before it and the start of the one after."""
    cdef:
        Py_ssize_t span = sheet.span, stride = sheet.stride, beyond = sheet.overhang
        unsigned strip = <unsigned>sheet.full_strips, keep = ~(1u << strip), first, last, edge
    if beyond == 0:
        # The cell beyond the right edge is in the right seam.
        keep, strip = keep >> 1, strip - 1
        for _ in range(count):
            first, last = row[0], row[span - 1]
            row[LEFT_SEAM] = <uint8_t>(last << 1 | last >> strip & wrap)
            row[span] = <uint8_t>(first >> 1 & keep | (first & wrap) << strip)
            row += stride
    else:
        # It is the first bit of padding.
        for _ in range(count):
            first, last, edge = row[0], row[span - 1], row[beyond - 1]
            row[beyond] = <uint8_t>(row[beyond] & keep | (first & wrap) << strip)
            row[LEFT_SEAM] = <uint8_t>(last << 1 | edge >> strip & wrap)
            row[span] = <uint8_t>(first >> 1)
            row += stride


cdef inline void move_bits(
    const Sheet* sheet, uint8_t* row, Py_ssize_t count, Py_ssize_t to, Py_ssize_t start,
    Py_ssize_t length, int places, uint8_t kept, uint8_t moved,
) noexcept nogil:
    """In each row, give `length` bytes the `moved` bits of others, shifted up by `places`."""
    cdef:
        Py_ssize_t vector, stride = sheet.stride
        uint8_t* line
        vec inside, keep, take, bits
    for vector in range(divide_up(length, VECTOR)):
        inside, line = first_bytes(length - vector * VECTOR), row + vector * VECTOR
        keep, take = or_not(splat(kept), inside), and_(splat(moved), inside)
        for _ in range(count):
            bits = load(line + start)
            bits = shift_left(bits, places) if places >= 0 else shift_right(bits, -places)
            store(line + to, or_(and_(load(line + to), keep), and_(bits, take)))
            line += stride


cdef void join_mingled(const Sheet* sheet, uint8_t* row, Py_ssize_t count) noexcept nogil:
    """join_strips, where a neighbour is `pitch` bytes away."""
    cdef:
        Py_ssize_t span = sheet.span, pitch = sheet.pitch
        int strip = <int>((sheet.columns - 1) // span)  # the last that holds cells
        Py_ssize_t end = sheet.columns - strip * span
        uint8_t bit = 1 << strip, wrapped = bit if sheet.wrap_columns else 0
    move_bits(sheet, row, count, -pitch, span - pitch, pitch, 1, 0, 0xFE)
    move_bits(sheet, row, count, span, 0, pitch, -1, 0, 0x7F)
    move_bits(sheet, row, count, end, 0, pitch, strip, ~bit, wrapped)
    if end < pitch:  # the strip before sees past the right edge too
        move_bits(
            sheet, row, count, span + end, 0, pitch - end, strip - 1, ~(bit >> 1), wrapped >> 1
        )
    if wrapped:
        move_bits(sheet, row, count, -pitch, end - pitch, pitch, -strip, 0xFE, 1)


cdef void mend(
    const Sheet* sheet, uint8_t* cells, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Bring the seams and ghost rows up to date after rows first to last were written."""
    cdef uint8_t* row = cells + first * sheet.stride
    if sheet.pitch == 1 and sheet.wrap_columns:  # a constant drops the wrapping from the loops
        join_strips(sheet, row, last - first, 1)
    elif sheet.pitch == 1:
        join_strips(sheet, row, last - first, 0)
    elif not sheet.interleaved:
        join_mingled(sheet, row, last - first)
    elif sheet.wrap_columns:
        for _ in range(first, last):
            store(row - VECTOR, load(row + sheet.span - VECTOR))
            store(row + sheet.span, load(row))
            row += sheet.stride
    if sheet.wrap_rows and first == 0:
        copy_row(sheet, cells + sheet.rows * sheet.stride, cells)
    if sheet.wrap_rows and last == sheet.rows:
        copy_row(sheet, cells - sheet.stride, cells + (last - 1) * sheet.stride)
