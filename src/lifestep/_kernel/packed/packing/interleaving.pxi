# Packing and unpacking sheets of many small boards.

cdef enum:
    LANE_CELLS = 1024  # cells of each board that are interleaved at a time, if rows are no longer


cdef struct Batch:
    # Boards of one-byte cells that are adjacent along each row.
    uint8_t* cells
    Py_ssize_t boards, rows
    Py_ssize_t board_stride, row_stride
    Py_ssize_t beyond  # bytes to the boards that a caller working in pieces will want next
    bint fetched  # whether the piece before has fetched these, so that packing can fetch the next


cdef struct Cursor:
    # Walks the vectors of a sheet's cells in reading order.
    uint8_t* at
    Py_ssize_t left, columns


cdef inline uint8_t* next_cell(Cursor* cursor) noexcept nogil:
    cdef uint8_t* cell = cursor.at
    cursor.at += VECTOR
    cursor.left -= 1
    if cursor.left == 0:
        cursor.at += 2 * VECTOR  # over the seams
        cursor.left = cursor.columns
    return cell


cdef inline void shuffle(vec* square) noexcept nogil:
    cdef:
        vec old[VECTOR]
        int at
    for at in range(VECTOR):
        old[at] = square[at]
    for at in range(VECTOR // 2):
        square[2 * at] = zip_low(old[at], old[VECTOR // 2 + at])
        square[2 * at + 1] = zip_high(old[at], old[VECTOR // 2 + at])


cdef inline void transpose(vec* square) noexcept nogil:
    """A square of bytes, by log2(VECTOR) perfect shuffles."""
    shuffle(square)
    shuffle(square)
    shuffle(square)
    if VECTOR >= 16:
        shuffle(square)
    if VECTOR >= 32:
        shuffle(square)
    if VECTOR >= 64:
        shuffle(square)


cdef void lanes_to_cells(
    const uint8_t* lanes, Py_ssize_t length, Py_ssize_t gap, Cursor cursor
) noexcept nogil:
    """From VECTOR lanes of `length` bytes, `gap` apart, to `length` vectors."""
    cdef:
        vec square[VECTOR]
        int at
    while length > 0:
        for at in range(VECTOR):
            square[at] = load(lanes + at * gap)
        transpose(square)
        for at in range(VECTOR):
            if at < length:
                store(next_cell(&cursor), square[at])
        lanes, length = lanes + VECTOR, length - VECTOR


cdef void cells_to_lanes(
    uint8_t* lanes, Py_ssize_t length, Py_ssize_t gap, Cursor cursor
) noexcept nogil:
    cdef:
        vec square[VECTOR]
        int at
    while length > 0:
        for at in range(VECTOR):
            square[at] = load(next_cell(&cursor)) if at < length else splat(0)
        transpose(square)
        for at in range(VECTOR):
            store(lanes + at * gap, square[at])
        lanes, length = lanes + VECTOR, length - VECTOR


cdef inline Py_ssize_t piece_rows(const Sheet* sheet, const Batch* boards) noexcept nogil:
    if boards.row_stride != sheet.columns:
        return 1
    return max(1, min(boards.rows, LANE_CELLS // sheet.columns))


cdef inline Py_ssize_t lane_bytes(const Sheet* sheet, const Batch* boards) noexcept nogil:
    """An odd number of vectors, so that the lanes do not compete for the same lines of cache."""
    return (divide_up(piece_rows(sheet, boards) * sheet.columns, VECTOR) | 1) * VECTOR


cdef inline Run lane_run(
    const Batch* boards, Py_ssize_t lane, Py_ssize_t row, uint8_t* packed, uintptr_t ahead,
    Py_ssize_t pace,
) noexcept nogil:
    """All the runs of a sheet fetch `pace` eighths of as many boards, from `ahead`."""
    cdef Py_ssize_t eighth = lane * boards.board_stride + row * boards.row_stride
    return Run(
        boards.cells + 8 * lane * boards.board_stride + row * boards.row_stride, packed,
        boards.board_stride, min(8, boards.boards - 8 * lane), 0,
        ahead + pace * eighth, SHARE if pace == SHARE else 8,
    )


cdef bint pack_interleaved(
    const Sheet* sheet, uint8_t* packed, const Batch* boards, uint8_t* lanes
) noexcept nogil:
    """Pack rows of one sheet's boards: eight boards into each lane, then the lanes side by side."""
    cdef:
        Py_ssize_t height = piece_rows(sheet, boards), gap = lane_bytes(sheet, boards)
        Py_ssize_t columns = sheet.columns, used = divide_up(boards.boards, 8)
        Py_ssize_t top = 0, length, lane
        Run run
        vec seen = splat(0)
        Py_ssize_t pace = SHARE if boards.fetched else 8
        uintptr_t ahead = <uintptr_t>boards.cells
    ahead += boards.beyond if boards.fetched else 16 * boards.board_stride
    memset(lanes + used * gap, 0, (VECTOR - used) * gap)
    while top < boards.rows:
        length = min(height, boards.rows - top) * columns
        for lane in range(used):
            run = lane_run(boards, lane, top, lanes + lane * gap, ahead, pace)
            seen = or_(seen, pack_bytes(run, length))
        lanes_to_cells(lanes, length, gap, Cursor(packed + top * sheet.stride, columns, columns))
        top += height
    return only_bits(seen)


cdef void unpack_interleaved(
    const Sheet* sheet, uint8_t* packed, const Batch* boards, uint8_t* lanes
) noexcept nogil:
    cdef:
        Py_ssize_t height = piece_rows(sheet, boards), gap = lane_bytes(sheet, boards)
        Py_ssize_t columns = sheet.columns, top = 0, length, lane
        Py_ssize_t done = SHARE if boards.fetched else 0
        uintptr_t ahead = <uintptr_t>boards.cells + boards.beyond + done * boards.beyond // 8
    while top < boards.rows:
        length = min(height, boards.rows - top) * columns
        cells_to_lanes(lanes, length, gap, Cursor(packed + top * sheet.stride, columns, columns))
        for lane in range(divide_up(boards.boards, 8)):
            unpack_bytes(lane_run(boards, lane, top, lanes + lane * gap, ahead, 8 - done), length)
        top += height
