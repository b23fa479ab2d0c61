# Stepping one board of bytes from start to finish, with no Python involved.

cdef enum:
    STACK_BYTES = 1 << 13
    WHOLE_BYTES = 7 << 16  # one generation of a sheet larger than this is streamed
    CACHED_ROWS = 32  # rows that stay in cache between stepping and unpacking
    STREAMED_CELLS = 1 << 14


cdef struct Task:
    int64_t generations
    uint32_t rule
    int wrap
    bint skip


cdef inline void measure_board(
    Sheet* sheet, Py_ssize_t rows, Py_ssize_t columns, Task task
) noexcept nogil:
    cdef bint skip = task.skip and task.generations >= FEWEST_TO_SKIP
    measure_sheet(sheet, rows, columns, False, task.rule, task.wrap, skip)


cdef uint8_t* claim_scratch(Sheet* sheet, uint8_t* stack) noexcept nogil:
    """Give a sheet its buffers, with dead ghost rows, all awake. See release_scratch."""
    cdef:
        Py_ssize_t buffer = sheet_bytes(sheet) + VECTOR
        Py_ssize_t flags = sheet.bands * sheet.words if sheet.skip else 0
        Py_ssize_t total = 2 * buffer + 2 * flags * sizeof(uint64_t) + VECTOR
        uint8_t* scratch = stack if total <= STACK_BYTES else <uint8_t*>PyMem_RawMalloc(total)
        uint8_t* aligned
        int turn
    if scratch != NULL:
        aligned = scratch + (-<uintptr_t>scratch & (VECTOR - 1))
        for turn in range(2):
            sheet.cells[turn] = aligned + turn * buffer + first_cell(sheet)
            sheet.awake[turn] = <uint64_t*>(aligned + 2 * buffer) + turn * flags
        for turn in range(2):
            clear_row(sheet, sheet.cells[turn] - sheet.stride)
            clear_row(sheet, sheet.cells[turn] + sheet.rows * sheet.stride)
        if sheet.skip:
            wake_rows(sheet, 0, sheet.rows)
    return scratch


cdef inline void release_scratch(uint8_t* scratch, uint8_t* stack) noexcept nogil:
    if scratch != stack:
        PyMem_RawFree(scratch)


cdef void step_out(
    const Sheet* sheet, uint8_t* cells, Py_ssize_t rows, Py_ssize_t row_stride, uintptr_t ahead
) noexcept nogil:
    """One generation from the first buffer to bytes, by way of a few rows that stay in cache."""
    cdef:
        Py_ssize_t top = 0, height
        const uint8_t* source
        Life life
        AnyRule table
        Nothing nothing = Nothing(0)
        Fetching fetching
    if sheet.rule != LIFE:
        tabulate(&table, sheet.rule)
    while top < rows:
        height, source = min(rows - top, CACHED_ROWS), sheet.cells[0] + top * sheet.stride
        fetching = Fetching(ahead and ahead + top * row_stride)
        if sheet.rule != LIFE:
            step_rows(sheet, &table, nothing, source, sheet.cells[1], height)
        elif ahead:
            step_rows(sheet, &life, fetching, source, sheet.cells[1], height)
        else:
            step_rows(sheet, &life, nothing, source, sheet.cells[1], height)
        unpack_strips(
            sheet, sheet.cells[1], cells + top * row_stride, height, row_stride,
            fetching.ahead,
        )
        top += height


cdef int step_whole(
    Sheet* sheet, uint8_t* cells, Py_ssize_t row_stride, int64_t generations
) noexcept nogil:
    if not pack_strips(sheet, sheet.cells[0], cells, sheet.rows, row_stride):
        return BAD_CELL
    mend(sheet, sheet.cells[0], 0, sheet.rows)
    if generations == 1:
        step_out(sheet, cells, sheet.rows, row_stride, 0)
        return OK
    advance_sheet(sheet, 0, generations)
    unpack_strips(sheet, sheet.cells[generations & 1], cells, sheet.rows, row_stride, 0)
    return OK


cdef inline void pack_mended(
    const Sheet* sheet, Py_ssize_t first, Py_ssize_t rows, const uint8_t* cells,
    Py_ssize_t row_stride,
) noexcept nogil:
    pack_strips(sheet, sheet.cells[0] + first * sheet.stride, cells, rows, row_stride)
    mend_strips(sheet, sheet.cells[0] + first * sheet.stride, rows)


cdef int step_streamed(
    Sheet* sheet, uint8_t* cells, Py_ssize_t rows, Py_ssize_t row_stride, bint wrap_rows
) noexcept nogil:
    """One generation through a short sheet, whose ghost rows hold the old rows around it."""
    if not all_bits(cells, rows, sheet.columns, row_stride):
        return BAD_CELL
    cdef:
        Py_ssize_t top = 0, height, tallest = sheet.rows
        uint8_t* old = sheet.cells[0]
        uint8_t* below_last = sheet.cells[1] - sheet.stride  # a ghost row that is never read
    pack_mended(sheet, 0, 1, cells, row_stride)
    if wrap_rows:
        copy_row(sheet, below_last, old)
        pack_mended(sheet, -1, 1, cells + (rows - 1) * row_stride, row_stride)
    while top < rows:
        height = min(tallest, rows - top)
        pack_mended(
            sheet, 1, min(height, rows - top - 1), cells + (top + 1) * row_stride, row_stride
        )
        if top + height == rows:
            copy_row(sheet, old + height * sheet.stride, below_last)
        step_out(
            sheet, cells + top * row_stride, height, row_stride,
            <uintptr_t>cells + (top + height + 1) * row_stride,
        )
        copy_row(sheet, old - sheet.stride, old + (height - 1) * sheet.stride)
        copy_row(sheet, old, old + height * sheet.stride)
        top += height
    return OK


cdef int step_bytes(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride,
    int64_t generations, uint32_t rule, int wrap, bint skip,
) noexcept nogil:
    """Step a board that is not empty. Unless the result is OK, it is left untouched."""
    cdef:
        uint8_t stack[STACK_BYTES]
        uint8_t* scratch
        Sheet sheet
        Task task = Task(generations, rule, wrap, skip)
        bint streamed
        int status
    measure_board(&sheet, rows, columns, task)
    streamed = generations == 1 and sheet_bytes(&sheet) > WHOLE_BYTES
    if streamed:
        measure_sheet(
            &sheet, min(rows, BAND * divide_up(STREAMED_CELLS, 8 * BAND * sheet.stride)), columns,
            False, rule, wrap & WRAP_COLUMNS, False,
        )
    scratch = claim_scratch(&sheet, stack)
    if scratch == NULL:
        return NO_MEMORY
    if streamed:
        status = step_streamed(&sheet, cells, rows, row_stride, wrap & WRAP_ROWS)
    else:
        status = step_whole(&sheet, cells, row_stride, generations)
    release_scratch(scratch, stack)
    return status


def step_bytes_address():
    """For capi.pyx, which calls step_bytes in whichever engine is best."""
    return <uintptr_t>&step_bytes
