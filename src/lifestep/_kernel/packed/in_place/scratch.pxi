# The memory that a call works in, and moving rows between it and the caller's array.

cdef enum:
    STACK_BYTES = 1 << 13


cdef struct Task:
    int64_t generations
    const Rule* rule
    int wrap
    bint skip
    const int64_t* limits  # each board's own count of generations, or NULL
    int turns  # how the boards are seen, which the rule must follow


cdef struct Scratch:
    Sheet sheet
    uint8_t* buffers  # where the sheet's memory starts
    uint8_t* lanes  # for interleaving
    uint8_t* narrow  # for cells that are not adjacent bytes, or else NULL
    Py_ssize_t narrow_rows
    bint by_columns  # whether only the cells of each column are adjacent bytes


cdef inline Py_ssize_t flag_words(const Sheet* sheet) noexcept nogil:
    return sheet.bands * sheet.words if sheet.skip else 0


cdef inline Py_ssize_t buffer_bytes(const Sheet* sheet) noexcept nogil:
    return sheet_bytes(sheet) + 2 * VECTOR  # the last seam, and a vector that starts within it


cdef inline Py_ssize_t buffers_bytes(const Sheet* sheet) noexcept nogil:
    return 2 * (buffer_bytes(sheet) + flag_words(sheet) * sizeof(uint64_t))


cdef inline void place_sheet(Sheet* sheet, uint8_t* buffers) noexcept nogil:
    """Give a sheet its buffers, with dead ghost rows, all awake."""
    cdef:
        uint64_t* flags = <uint64_t*>(buffers + 2 * buffer_bytes(sheet))
        int turn
    for turn in range(2):
        sheet.cells[turn] = buffers + turn * buffer_bytes(sheet) + first_cell(sheet)
        sheet.awake[turn] = flags + turn * flag_words(sheet)
        clear_row(sheet, sheet.cells[turn] - sheet.stride)
        clear_row(sheet, sheet.cells[turn] + sheet.rows * sheet.stride)
    if sheet.skip:
        wake_rows(sheet, 0, sheet.rows)


cdef inline bint transfer_bytes(
    const Scratch* scratch, uint8_t* packed, const Batch* boards, bint packing, uintptr_t ahead
) noexcept nogil:
    cdef const Sheet* sheet = &scratch.sheet
    if packing and sheet.interleaved:
        return pack_interleaved(sheet, packed, boards, scratch.lanes)
    if packing:
        return pack_strips(sheet, packed, boards.cells, boards.rows, boards.row_stride, ahead)
    if sheet.interleaved:
        unpack_interleaved(sheet, packed, boards, scratch.lanes)
    else:
        unpack_strips(sheet, packed, boards.cells, boards.rows, boards.row_stride, ahead)
    return True


cdef bint transfer_narrowed(
    const Scratch* scratch, uint8_t* packed, Array array, bint packing
) noexcept nogil:
    cdef:
        Py_ssize_t height = scratch.narrow_rows, columns = scratch.sheet.columns
        Py_ssize_t count = divide_up(array.shape[ROWS], height), turn, top
        Array piece
        Batch boards
    for turn in range(count):
        # Unpacking starts with the rows that were packed last, which may still be in cache.
        top = height * (turn if packing else count - 1 - turn)
        piece = part(array, ROWS, top, height)
        boards = Batch(
            scratch.narrow, piece.shape[OUTER], piece.shape[ROWS], piece.shape[ROWS] * columns,
            columns, 0, False,
        )
        if packing and not convert_array(&piece, scratch.narrow, False):
            return False
        transfer_bytes(scratch, packed + top * scratch.sheet.stride, &boards, packing, 0)
        if not packing:
            convert_array(&piece, scratch.narrow, True)
    return True


cdef bint transfer_columns(
    const Sheet* sheet, uint8_t* packed, Array array, bint packing
) noexcept nogil:
    """Mingled boards whose strips start at whole columns, so that the gaps do not matter."""
    cdef:
        Py_ssize_t row, column, plane, line, per_strip = sheet.span // sheet.pitch
        Run run = Run(NULL, NULL, per_strip * array.strides[COLUMNS], 0, 0, 0, 0)
        vec seen = splat(0)
    for row in range(array.shape[ROWS]):
        for column in range(per_strip):
            run.cells = <uint8_t*>array.cells + row * array.strides[ROWS]
            run.cells += column * array.strides[COLUMNS]
            run.packed = packed + row * sheet.stride + column * sheet.pitch
            run.planes = divide_up(array.shape[COLUMNS] - column, per_strip)
            if not packing:
                unpack_bytes(run, sheet.pitch)
                continue
            for plane in range(run.planes):
                for line in range(sheet.pitch // CACHE_LINE + 1):
                    prefetch(
                        <uintptr_t>run.cells + array.strides[ROWS] + plane * run.gap
                        + line * CACHE_LINE
                    )
            seen = or_(seen, pack_bytes(run, sheet.pitch))
    return only_bits(seen)


cdef inline bint transfer_rows(
    const Scratch* scratch, uint8_t* packed, const Array* array, Py_ssize_t top, Py_ssize_t rows,
    bint packing, uintptr_t ahead,
) noexcept nogil:
    """Pack rows, leaving their seams unmended, or unpack them. False if a cell is not 0 or 1."""
    if scratch.narrow:
        return transfer_narrowed(scratch, packed, part(array[0], ROWS, top, rows), packing)
    cdef Batch boards = Batch(
        <uint8_t*>array.cells + top * array.strides[ROWS], array.shape[OUTER], rows,
        array.strides[OUTER], array.strides[ROWS], array.shape[OUTER] * array.strides[OUTER], True,
    )
    while not (
        transfer_columns(&scratch.sheet, packed, part(array[0], ROWS, top, rows), packing)
        if scratch.by_columns
        else transfer_bytes(scratch, packed, &boards, packing, ahead)
    ):
        if not array.is_bool:
            return False
        tidy_bools(part(array[0], ROWS, top, rows))
    return True
