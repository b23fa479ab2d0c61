# One packed sheet: its geometry, and the seams that carry its edges.

cdef enum:
    LEFT_SEAM = -1
    BAND = 8  # rows in a band; a tile is one vector of a band


cdef struct Sheet:
    Py_ssize_t rows, columns
    Py_ssize_t span  # bytes of cells in a row
    Py_ssize_t pitch  # bytes from a cell to the one on its right
    Py_ssize_t stride  # bytes from a cell to the one below
    Py_ssize_t full_strips, overhang  # columns == full_strips * span + overhang
    Py_ssize_t bands, tiles, words  # per sheet; per band; 64-bit words of flags per band
    uint32_t rule
    bint wrap_rows, wrap_columns, skip
    uint8_t* cells[2]  # the first cell of each buffer
    uint64_t* awake[2]


cdef inline Py_ssize_t divide_up(Py_ssize_t total, Py_ssize_t part) noexcept nogil:
    return (total + part - 1) // part


cdef inline void measure_sheet(
    Sheet* sheet, Py_ssize_t rows, Py_ssize_t columns, bint interleaved, uint32_t rule, int wrap,
    bint skip,
) noexcept nogil:
    """Fill in everything but the buffers, as layout.py lays them out."""
    sheet.rows, sheet.columns = rows, columns
    if interleaved:
        sheet.span, sheet.pitch = columns * VECTOR, VECTOR
        sheet.stride = sheet.span + 2 * VECTOR
        sheet.full_strips, sheet.overhang = 8, 0
    else:
        sheet.span, sheet.pitch = divide_up(columns, 8 * VECTOR) * VECTOR, 1
        sheet.stride = sheet.span + VECTOR
        sheet.full_strips, sheet.overhang = columns // sheet.span, columns % sheet.span
    sheet.bands = divide_up(rows, BAND)
    sheet.tiles = sheet.span // VECTOR
    sheet.words = divide_up(sheet.tiles, 64)
    sheet.rule = rule
    sheet.wrap_rows, sheet.wrap_columns = (wrap & WRAP_ROWS) != 0, (wrap & WRAP_COLUMNS) != 0
    sheet.skip = skip


cdef inline Py_ssize_t sheet_bytes(const Sheet* sheet) noexcept nogil:
    return (sheet.rows + 2) * sheet.stride


cdef inline Py_ssize_t first_cell(const Sheet* sheet) noexcept nogil:
    """Bytes from the start of a sheet to its first cell."""
    return sheet.stride + VECTOR


cdef inline vec real_cells(const Sheet* sheet, Py_ssize_t offset) noexcept nogil:
    """Which bits of a row's vector are cells. The rest are padding, and may hold anything."""
    cdef int strips = (1 << sheet.full_strips) - 1
    return select(
        first_bytes(sheet.overhang - offset), splat(<uint8_t>(2 * strips + 1)), splat(strips)
    )


cdef inline void copy_row(const Sheet* sheet, uint8_t* target, const uint8_t* row) noexcept nogil:
    memcpy(target - sheet.pitch, row - sheet.pitch, sheet.span + 2 * sheet.pitch)


cdef inline void clear_row(const Sheet* sheet, uint8_t* row) noexcept nogil:
    memset(row - sheet.pitch, 0, sheet.span + 2 * sheet.pitch)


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


cdef inline void mend_strips(const Sheet* sheet, uint8_t* row, Py_ssize_t count) noexcept nogil:
    # A constant lets the compiler drop the wrapping from the loops.
    if sheet.wrap_columns:
        join_strips(sheet, row, count, 1)
    else:
        join_strips(sheet, row, count, 0)


cdef void mend(
    const Sheet* sheet, uint8_t* cells, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Bring the seams and ghost rows up to date after rows first to last were written."""
    cdef uint8_t* row = cells + first * sheet.stride
    if sheet.pitch == 1:
        mend_strips(sheet, row, last - first)
    elif sheet.wrap_columns:
        for _ in range(first, last):
            store(row - VECTOR, load(row + sheet.span - VECTOR))
            store(row + sheet.span, load(row))
            row += sheet.stride
    if sheet.wrap_rows and first == 0:
        copy_row(sheet, cells + sheet.rows * sheet.stride, cells)
    if sheet.wrap_rows and last == sheet.rows:
        copy_row(sheet, cells - sheet.stride, cells + (last - 1) * sheet.stride)
