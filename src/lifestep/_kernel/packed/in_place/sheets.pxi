# Packing, stepping and unpacking what one sheet holds, whole or a few rows at a time.

cdef enum:
    CACHED_ROWS = 32  # rows that stay in cache between stepping and unpacking


cdef void step_out(
    const Scratch* scratch, const Array* array, Py_ssize_t first, Py_ssize_t rows, uintptr_t ahead
) noexcept nogil:
    """One generation from the first buffer to the array, by way of rows that stay in cache."""
    cdef:
        const Sheet* sheet = &scratch.sheet
        Py_ssize_t top = 0, height, eighth
        const uint8_t* source
        Logic logic
        Nothing nothing = Nothing(0)
        Fetching fetching
    prepare_sheet_logic(&logic, sheet)
    while top < rows:
        height, source = min(rows - top, CACHED_ROWS), sheet.cells[0] + top * sheet.stride
        eighth = height * array.strides[ROWS] >> 3
        fetching = Fetching(ahead + SHARE * eighth)
        if sheet.rule.table:
            step_rows(sheet, &logic.by_table, nothing, source, sheet.cells[1], height)
        elif sheet.rule.mask != LIFE:
            step_rows(sheet, &logic.by_count, nothing, source, sheet.cells[1], height)
        elif ahead:
            step_rows(sheet, &logic.life, fetching, source, sheet.cells[1], height)
        else:
            step_rows(sheet, &logic.life, nothing, source, sheet.cells[1], height)
        transfer_rows(
            scratch, sheet.cells[1], array, first + top, height, False,
            ahead and ahead + (8 - SHARE) * eighth,
        )
        top, ahead = top + height, ahead and ahead + height * array.strides[ROWS]


cdef bint step_whole(
    const Scratch* scratch, const Array* array, int64_t generations
) noexcept nogil:
    """False, with the array untouched, if a cell is not 0 or 1."""
    cdef const Sheet* sheet = &scratch.sheet
    if not transfer_rows(scratch, sheet.cells[0], array, 0, sheet.rows, True, 0):
        return False
    mend(sheet, sheet.cells[0], 0, sheet.rows)
    if generations == 1 and not scratch.narrow and not sheet.interleaved:
        step_out(scratch, array, 0, sheet.rows, 0)
    else:
        advance_sheet(sheet, 0, generations)
        transfer_rows(scratch, sheet.cells[generations & 1], array, 0, sheet.rows, False, 0)
    return True


cdef void pack_mended(
    const Scratch* scratch, Py_ssize_t first, const Array* array, Py_ssize_t top, Py_ssize_t rows
) noexcept nogil:
    cdef:
        const Sheet* sheet = &scratch.sheet
        uintptr_t ahead = <uintptr_t>array.cells + (top + rows) * array.strides[ROWS]
    transfer_rows(scratch, sheet.cells[0] + first * sheet.stride, array, top, rows, True, ahead)
    mend(sheet, sheet.cells[0], first, first + rows)


cdef void step_streamed(const Scratch* scratch, const Array* array, bint wrap_rows) noexcept nogil:
    """One generation through a short sheet, whose ghost rows hold the old rows around it."""
    cdef:
        const Sheet* sheet = &scratch.sheet
        Py_ssize_t top = 0, height, rows = array.shape[ROWS]
        uintptr_t ahead
        uint8_t* old = sheet.cells[0]
        uint8_t* below_last = sheet.cells[1] - sheet.stride  # a ghost row that is never read
    pack_mended(scratch, 0, array, 0, 1)
    if wrap_rows:
        copy_row(sheet, below_last, old)
        pack_mended(scratch, -1, array, rows - 1, 1)
    while top < rows:
        height = min(sheet.rows, rows - top)
        pack_mended(scratch, 1, array, top + 1, min(height, rows - top - 1))
        if top + height == rows:
            copy_row(sheet, old + height * sheet.stride, below_last)
        ahead = <uintptr_t>array.cells + (top + height + 1) * array.strides[ROWS]
        step_out(scratch, array, top, height, 0 if scratch.narrow or scratch.by_columns else ahead)
        copy_row(sheet, old - sheet.stride, old + (height - 1) * sheet.stride)
        copy_row(sheet, old, old + height * sheet.stride)
        top += height
