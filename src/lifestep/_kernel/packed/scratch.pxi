# Taking a caller's cells through a scratch sheet: pack, step and unpack.
# Needs: sheet.pxi, columns.pxi, skipping.pxi, sweep.pxi, packing.pxi, strides.pxi, converting.pxi.

cdef struct Scratch:
    Sheet sheet
    uint8_t* buffers  # where the sheet's memory starts
    uint8_t* lanes  # room for interleaving
    uint8_t* narrowed  # room for `narrow_rows` rows as bytes, or NULL if they are bytes already
    Py_ssize_t narrow_rows


cdef bint step_whole(
    const Scratch* scratch, const Array* array, int64_t generations
) noexcept nogil:
    """Step boards that fit the sheet. False, with them untouched, if a cell is not 0 or 1."""
    cdef const Sheet* sheet = &scratch.sheet
    if not transfer_rows(scratch, sheet.cells[0], array, 0, sheet.rows, INWARD, 0):
        return False
    mend(sheet, sheet.cells[0], 0, sheet.rows)
    if generations == 1:
        step_once(sheet, sheet.rows, 0)
    else:
        advance_sheet(sheet, 0, generations)
    transfer_rows(scratch, sheet.cells[generations & 1], array, 0, sheet.rows, OUTWARD, 0)
    return True


cdef void step_once(const Sheet* sheet, Py_ssize_t rows, uintptr_t ahead) noexcept nogil:
    """Step rows into the second buffer, only to be unpacked, so its seams are left unmended.

    Under Life the loop also prefetches from the address `ahead`, unless that is 0.
    """
    cdef:
        Py_ssize_t top = 0, height
        uint8_t* source
        uint8_t* target
        Logic logic
        Nothing nothing = Nothing(0)
        Fetching fetching = Fetching(ahead)
    prepare_sheet_logic(&logic, sheet)
    while top < rows:  # the loop walks down columns, so it is given only rows that fit the cache
        height = min(rows - top, front_bands(sheet) * BAND)
        source = sheet.cells[0] + top * sheet.stride
        target = sheet.cells[1] + top * sheet.stride
        if sheet.rule.table:
            step_rows(sheet, &logic.by_table, nothing, source, target, height)
        elif sheet.rule.mask != LIFE:
            step_rows(sheet, &logic.by_count, nothing, source, target, height)
        elif ahead:
            step_rows(sheet, &logic.life, fetching, source, target, height)
        else:
            step_rows(sheet, &logic.life, nothing, source, target, height)
        top += height


# Streaming: one generation of a board of any height, through a sheet of a few rows.

cdef void step_streamed(const Scratch* scratch, const Array* array, bint wrap_rows) noexcept nogil:
    """The sheet's ghost rows hold the old rows above and below it. The cells must be valid."""
    cdef:
        const Sheet* sheet = &scratch.sheet
        Py_ssize_t top = 0, height, rows = array.shape[ROWS]
        uint8_t* old = sheet.cells[0]
        # What lies below the last row waits in the other buffer's ghost row, which is never read.
        uint8_t* below_last = sheet.cells[1] - sheet.stride
    pack_and_mend(scratch, 0, array, 0, 1)
    if wrap_rows:
        copy_row(sheet, below_last, old)
        pack_and_mend(scratch, -1, array, rows - 1, 1)
    while top < rows:
        # Row `top` is packed already, since it was the row below the last piece.
        height = min(sheet.rows, rows - top)
        pack_and_mend(scratch, 1, array, top + 1, min(height, rows - top - 1))
        if top + height == rows:
            copy_row(sheet, old + height * sheet.stride, below_last)
        step_and_unpack(scratch, array, top, height)
        copy_row(sheet, old - sheet.stride, old + (height - 1) * sheet.stride)
        copy_row(sheet, old, old + height * sheet.stride)
        top += height


cdef void pack_and_mend(
    const Scratch* scratch, Py_ssize_t first, const Array* array, Py_ssize_t top, Py_ssize_t rows
) noexcept nogil:
    """Pack the array's rows from `top` onwards into the sheet's rows from `first` onwards."""
    cdef:
        const Sheet* sheet = &scratch.sheet
        uintptr_t ahead = <uintptr_t>array.cells + (top + rows) * array.strides[ROWS]
    transfer_rows(scratch, sheet.cells[0] + first * sheet.stride, array, top, rows, INWARD, ahead)
    mend(sheet, sheet.cells[0], first, first + rows)


cdef void step_and_unpack(
    const Scratch* scratch, const Array* array, Py_ssize_t top, Py_ssize_t rows
) noexcept nogil:
    cdef:
        const Sheet* sheet = &scratch.sheet
        # Packing has fetched the first portion of the next rows. These two phases fetch the rest.
        uintptr_t next_rows = <uintptr_t>array.cells + (top + rows + 1) * array.strides[ROWS]
        Py_ssize_t eighth = (rows * array.strides[ROWS]) >> 3
        uintptr_t second_portion = next_rows + PORTION * eighth
        uintptr_t last_portion = next_rows + (8 - PORTION) * eighth
    step_once(sheet, rows, 0 if scratch.narrowed else second_portion)
    transfer_rows(scratch, sheet.cells[1], array, top, rows, OUTWARD, last_portion)


# The scratch sheet's memory.

cdef inline Py_ssize_t flag_words(const Sheet* sheet) noexcept nogil:
    return sheet.bands * sheet.words if sheet.skip else 0


cdef inline Py_ssize_t buffer_bytes(const Sheet* sheet) noexcept nogil:
    """There is room for the last seam, and for loading a vector that starts within it."""
    return sheet_bytes(sheet) + 2 * VECTOR


cdef inline Py_ssize_t buffers_bytes(const Sheet* sheet) noexcept nogil:
    return 2 * (buffer_bytes(sheet) + flag_words(sheet) * sizeof(uint64_t))


cdef inline void place_sheet(Sheet* sheet, uint8_t* buffers) noexcept nogil:
    """Give a sheet its buffers, with dead ghost rows and every brick awake."""
    cdef:
        uint64_t* flags = <uint64_t*>(buffers + 2 * buffer_bytes(sheet))
        int buffer
    for buffer in range(2):
        sheet.cells[buffer] = buffers + buffer * buffer_bytes(sheet) + first_cell(sheet)
        sheet.awake[buffer] = flags + buffer * flag_words(sheet)
        clear_row(sheet, sheet.cells[buffer] - sheet.stride)
        clear_row(sheet, sheet.cells[buffer] + sheet.rows * sheet.stride)
    if sheet.skip:
        wake_rows(sheet, 0, sheet.rows)


# Moving rows between the caller's cells and the sheet. Each gives False if a cell is not 0 or 1.

cdef inline bint transfer_rows(
    const Scratch* scratch, uint8_t* packed, const Array* array, Py_ssize_t top, Py_ssize_t rows,
    Direction way, uintptr_t ahead,
) noexcept nogil:
    """Pack rows, leaving their seams unmended, or unpack them."""
    if scratch.narrowed:
        return transfer_narrowed(scratch, packed, array, top, rows, way)
    cdef:
        Array piece = part(array[0], ROWS, top, rows)
        bint valid = transfer_bytes(&scratch.sheet, packed, &piece, scratch.lanes, way, ahead)
    if valid or not array.is_bool:
        return valid
    tidy_bools(piece)
    return transfer_bytes(&scratch.sheet, packed, &piece, scratch.lanes, way, ahead)


cdef bint transfer_narrowed(
    const Scratch* scratch, uint8_t* packed, const Array* array, Py_ssize_t top, Py_ssize_t rows,
    Direction way,
) noexcept nogil:
    """Go by way of `scratch.narrowed`, a few rows at a time."""
    cdef:
        const Sheet* sheet = &scratch.sheet
        Py_ssize_t height = scratch.narrow_rows, columns = sheet.columns
        Py_ssize_t pieces = divide_up(rows, height), index, down
        Array piece, narrowed
    for index in range(pieces):
        # Unpacking starts with the rows that were packed last, which may still be in cache.
        down = height * (index if way == INWARD else pieces - 1 - index)
        piece = part(array[0], ROWS, top + down, min(height, rows - down))
        narrowed = describe_bytes(scratch.narrowed, piece.shape[ROWS], columns, columns)
        narrowed.shape[BOARDS] = piece.shape[BOARDS]
        narrowed.strides[BOARDS] = piece.shape[ROWS] * columns
        if way == INWARD and not convert_array(&piece, scratch.narrowed, INWARD):
            return False
        transfer_bytes(sheet, packed + down * sheet.stride, &narrowed, scratch.lanes, way, 0)
        if way == OUTWARD:
            convert_array(&piece, scratch.narrowed, OUTWARD)
    return True
