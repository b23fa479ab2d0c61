# Packing and unpacking sheets of one board.

cdef inline Run first_row(
    const Sheet* sheet, const uint8_t* packed, const uint8_t* cells, uintptr_t ahead
) noexcept nogil:
    return Run(
        <uint8_t*>cells, <uint8_t*>packed, sheet.span, sheet.full_strips, sheet.overhang // VECTOR,
        ahead, SHARE if ahead else 0,
    )


cdef inline Run next_row(Run run, Py_ssize_t stride, Py_ssize_t row_stride) noexcept nogil:
    run.cells += row_stride
    run.packed += stride
    run.ahead += row_stride * run.eighths >> 3
    return run


cdef bint pack_strips(
    const Sheet* sheet, uint8_t* packed, const uint8_t* cells, Py_ssize_t rows,
    Py_ssize_t row_stride, uintptr_t ahead,
) noexcept nogil:
    """Pack rows of one board, leaving the seams unmended. False if a cell is not 0 or 1.

    Meanwhile fetch a share of as many rows from the address `ahead`, or, if it is 0, the next rows.
    """
    cdef:
        Py_ssize_t stride = sheet.stride, tiles = sheet.tiles, overhang = sheet.overhang
        Run run = first_row(sheet, packed, cells, ahead)
        vec seen = splat(0), tail
    if not ahead:
        run.ahead = <uintptr_t>cells + divide_up(LOOK_AHEAD, 8 * sheet.span) * row_stride
        run.eighths = 8
    if run.planes == 0:
        run.planes, run.deep = 1, 0
        for _ in range(rows):
            store(run.packed, splat(0))
            seen, run = or_(seen, pack_bytes(run, overhang)), next_row(run, stride, row_stride)
        return only_bits(seen)
    for _ in range(rows):
        seen, run = or_(seen, pack_vectors(run, tiles)), next_row(run, stride, row_stride)
    if overhang % VECTOR:
        # Each row's last cells, as a vector that reaches back over cells already packed.
        cells, packed = cells + sheet.columns - VECTOR, packed + overhang - VECTOR
        for _ in range(rows):
            tail = load(cells)
            store(packed, or_(load(packed), shift_left(tail, <int>run.planes)))
            seen, cells, packed = or_(seen, tail), cells + row_stride, packed + stride
    return only_bits(seen)


cdef void unpack_strips(
    const Sheet* sheet, const uint8_t* packed, uint8_t* cells, Py_ssize_t rows,
    Py_ssize_t row_stride, uintptr_t ahead,
) noexcept nogil:
    """Meanwhile fetch a share of as many rows from the address `ahead`, unless it is 0."""
    cdef:
        Py_ssize_t stride = sheet.stride, tiles = sheet.tiles
        Py_ssize_t overhang = sheet.overhang, columns = sheet.columns
        Run run = first_row(sheet, packed, cells, ahead)
        vec tail
    if run.planes == 0:
        run.planes, run.deep = 1, 0
        for _ in range(rows):
            unpack_bytes(run, overhang)
            run = next_row(run, stride, row_stride)
        return
    for _ in range(rows):
        if overhang % VECTOR:
            # The last cells go first: their vector may start with junk, which the rest then cover.
            tail = load(run.packed + overhang - VECTOR)
            store(run.cells + columns - VECTOR, any_plane(tail, <int>run.planes))
        unpack_vectors(run, tiles)
        run = next_row(run, stride, row_stride)
