# Packing and unpacking: between one byte a cell and one bit a cell.
# Needs: sheet.pxi, strides.pxi.
#
# Bit k of some packed bytes is a *plane*, whose cells lie at cells + k * gap. Vectors are taken in
# groups, because adjacent loads and stores reach the cache sooner than scattered ones. No byte is
# touched that is not a cell. Packing also checks: it returns the union of the bytes that it read.
#
# A processor cannot foresee eight streams of reads, so the cells that come next are prefetched.
# When a board is streamed, packing, stepping and unpacking each fetch a portion of its next rows,
# so that the memory is never idle.

cdef enum:
    GROUP = 4
    LOOK_AHEAD = 8192  # bytes
    PORTION = 3  # eighths of the next rows that packing fetches, and as many for unpacking


cdef struct Planes:
    uint8_t* cells
    uint8_t* packed
    Py_ssize_t gap  # bytes from the cells of one plane to those of the next
    Py_ssize_t count
    Py_ssize_t deeper  # this many vectors at the start have one plane more
    uintptr_t ahead  # the address to prefetch from
    Py_ssize_t eighths  # how many bytes to prefetch for each packed one: 0, PORTION or 8


cdef inline void fetch(Planes planes, int vectors) noexcept nogil:
    """The two cases are apart so that each loop has a constant length, and unrolls."""
    cdef Py_ssize_t line
    if planes.eighths == PORTION:
        for line in range(divide_up(vectors * VECTOR * PORTION, CACHE_LINE)):
            prefetch_near(<void*>(planes.ahead + line * CACHE_LINE))
    elif planes.eighths:
        for line in range(vectors * VECTOR * 8 // CACHE_LINE):
            prefetch(planes.ahead + line * CACHE_LINE)


cdef inline vec any_plane(vec bits, int k) noexcept nogil:
    """The same as `bit_plane`, for a k that is not a constant."""
    return and_(shift_right(bits, k), splat(1))


cdef inline vec pack_group(Planes planes, int size) noexcept nogil:
    cdef:
        const uint8_t* cells = planes.cells
        vec bits[GROUP]
        vec seen[GROUP]
        vec plane, all_seen = splat(0)
        int at, k
    fetch(planes, size)
    for at in range(size):
        bits[at] = seen[at] = load(cells + at * VECTOR)
    for k in range(1, 8):
        if k >= planes.count:
            break
        cells += planes.gap
        for at in range(size):
            plane = load(cells + at * VECTOR)
            seen[at] = or_(seen[at], plane)
            bits[at] = put_bit(bits[at], plane, k)
    if planes.deeper > 0:
        for at in range(size):
            if at < planes.deeper:
                plane = load(cells + planes.gap + at * VECTOR)
                seen[at] = or_(seen[at], plane)
                bits[at] = or_(bits[at], shift_left(plane, <int>planes.count))
    for at in range(size):
        store(planes.packed + at * VECTOR, bits[at])
        all_seen = or_(all_seen, seen[at])
    return all_seen


cdef inline void unpack_group(Planes planes, int size) noexcept nogil:
    cdef:
        uint8_t* cells = planes.cells
        vec bits[GROUP]
        int at, k
    fetch(planes, size)
    for at in range(size):
        bits[at] = load(planes.packed + at * VECTOR)
    for k in range(8):
        if k >= planes.count:
            break
        for at in range(size):
            store(cells + at * VECTOR, bit_plane(bits[at], k))
        cells += planes.gap
    if planes.deeper > 0:
        for at in range(size):
            if at < planes.deeper:
                store(cells + at * VECTOR, any_plane(bits[at], <int>planes.count))


cdef inline Planes further(Planes planes, Py_ssize_t offset) noexcept nogil:
    planes.cells += offset
    planes.packed += offset
    planes.deeper -= offset // VECTOR
    planes.ahead += planes.eighths * offset
    return planes


cdef inline vec pack_vectors(Planes planes, Py_ssize_t vectors) noexcept nogil:
    cdef vec seen = splat(0)
    while vectors >= GROUP:
        seen = or_(seen, pack_group(planes, GROUP))
        planes = further(planes, GROUP * VECTOR)
        vectors -= GROUP
    # Each size is spelled out so that its vectors can stay in registers.
    if vectors == 1:
        seen = or_(seen, pack_group(planes, 1))
    elif vectors == 2:
        seen = or_(seen, pack_group(planes, 2))
    elif vectors == 3:
        seen = or_(seen, pack_group(planes, 3))
    return seen


cdef inline void unpack_vectors(Planes planes, Py_ssize_t vectors) noexcept nogil:
    while vectors >= GROUP:
        unpack_group(planes, GROUP)
        planes = further(planes, GROUP * VECTOR)
        vectors -= GROUP
    if vectors == 1:
        unpack_group(planes, 1)
    elif vectors == 2:
        unpack_group(planes, 2)
    elif vectors == 3:
        unpack_group(planes, 3)


cdef inline vec pack_words(Planes planes, Py_ssize_t length, Py_ssize_t size) noexcept nogil:
    """Pack less than a vector, in words of `size` bytes. The last overlaps the one before."""
    cdef:
        Py_ssize_t word, at, k
        uint64_t bits, plane = 0, seen = 0
    for word in range(divide_up(length, size)):
        at = min(word * size, length - size)
        bits = 0
        for k in range(planes.count):
            memcpy(&plane, planes.cells + k * planes.gap + at, size)
            bits |= plane << k
            seen |= plane
        memcpy(planes.packed + at, &bits, size)
    return splat(2 if seen & ~LOW_BITS else 0)


cdef inline void unpack_words(Planes planes, Py_ssize_t length, Py_ssize_t size) noexcept nogil:
    cdef:
        Py_ssize_t word, at, k
        uint64_t bits = 0, plane
    for word in range(divide_up(length, size)):
        at = min(word * size, length - size)
        memcpy(&bits, planes.packed + at, size)
        for k in range(planes.count):
            plane = (bits >> k) & LOW_BITS
            memcpy(planes.cells + k * planes.gap + at, &plane, size)


cdef inline vec pack_bytes(Planes planes, Py_ssize_t length) noexcept nogil:
    """Pack any number of bytes. The last vector overlaps the one before."""
    if length < 8:
        return pack_words(planes, length, 1)
    if length < VECTOR:
        return pack_words(planes, length, 8)
    cdef vec seen = pack_vectors(planes, (length - 1) // VECTOR)
    return or_(seen, pack_group(further(planes, length - VECTOR), 1))


cdef inline void unpack_bytes(Planes planes, Py_ssize_t length) noexcept nogil:
    if length < 8:
        unpack_words(planes, length, 1)
    elif length < VECTOR:
        unpack_words(planes, length, 8)
    else:
        unpack_vectors(planes, (length - 1) // VECTOR)
        unpack_group(further(planes, length - VECTOR), 1)


# Sheets of strips.

cdef inline Planes first_row(
    const Sheet* sheet, const uint8_t* packed, const uint8_t* cells, uintptr_t ahead
) noexcept nogil:
    return Planes(
        <uint8_t*>cells, <uint8_t*>packed, sheet.span, sheet.full_strips, sheet.overhang // VECTOR,
        ahead, PORTION if ahead else 0,
    )


cdef inline Planes next_row(Planes planes, Py_ssize_t stride, Py_ssize_t row_stride) noexcept nogil:
    planes.cells += row_stride
    planes.packed += stride
    planes.ahead += (row_stride * planes.eighths) >> 3
    return planes


cdef bint pack_strips(
    const Sheet* sheet, uint8_t* packed, const uint8_t* cells, Py_ssize_t rows,
    Py_ssize_t row_stride, uintptr_t ahead,
) noexcept nogil:
    """Pack rows of one board, leaving the seams unmended. False if a cell is not 0 or 1.

    For each row, it prefetches a portion of a row's bytes, from the address `ahead` onwards. If
    that is 0, it prefetches the rows that follow.
    """
    cdef:
        Py_ssize_t stride = sheet.stride, bricks = sheet.bricks, overhang = sheet.overhang
        Planes planes = first_row(sheet, packed, cells, ahead)
        vec seen = splat(0), tail
    if not ahead:
        planes.ahead = <uintptr_t>cells + divide_up(LOOK_AHEAD, 8 * sheet.span) * row_stride
        planes.eighths = 8
    if planes.count == 0:  # the rows are narrower than a vector
        planes.count, planes.deeper = 1, 0
        for _ in range(rows):
            store(planes.packed, splat(0))
            seen = or_(seen, pack_bytes(planes, overhang))
            planes = next_row(planes, stride, row_stride)
        return only_bits(seen)
    for _ in range(rows):
        seen = or_(seen, pack_vectors(planes, bricks))
        planes = next_row(planes, stride, row_stride)
    if overhang % VECTOR:
        # Each row's last cells are read as a vector that reaches back over cells already packed.
        cells, packed = cells + sheet.columns - VECTOR, packed + overhang - VECTOR
        for _ in range(rows):
            tail = load(cells)
            store(packed, or_(load(packed), shift_left(tail, <int>planes.count)))
            seen = or_(seen, tail)
            cells += row_stride
            packed += stride
    return only_bits(seen)


cdef void unpack_strips(
    const Sheet* sheet, const uint8_t* packed, uint8_t* cells, Py_ssize_t rows,
    Py_ssize_t row_stride, uintptr_t ahead,
) noexcept nogil:
    """It prefetches as `pack_strips` does, but not at all if `ahead` is 0."""
    cdef:
        Py_ssize_t stride = sheet.stride, bricks = sheet.bricks
        Py_ssize_t overhang = sheet.overhang, columns = sheet.columns
        Planes planes = first_row(sheet, packed, cells, ahead)
        vec tail
    if planes.count == 0:  # the rows are narrower than a vector
        planes.count, planes.deeper = 1, 0
        for _ in range(rows):
            unpack_bytes(planes, overhang)
            planes = next_row(planes, stride, row_stride)
        return
    for _ in range(rows):
        if overhang % VECTOR:
            # The last cells go first: their vector may start with junk, which the rest then cover.
            tail = load(planes.packed + overhang - VECTOR)
            store(planes.cells + columns - VECTOR, any_plane(tail, <int>planes.count))
        unpack_vectors(planes, bricks)
        planes = next_row(planes, stride, row_stride)


# Interleaved sheets. Eight boards are packed into a *lane*, and the lanes are then transposed.

cdef enum:
    LANE_CELLS = 1024  # cells of each board that are interleaved at a time, if rows are no longer


cdef struct CellCursor:
    # It walks the vectors of a sheet's cells in reading order.
    uint8_t* at
    Py_ssize_t left, columns  # the cells left in this row, and those in a whole one


cdef inline CellCursor cursor_at(
    const Sheet* sheet, const uint8_t* packed, Py_ssize_t row, Py_ssize_t column
) noexcept nogil:
    cdef uint8_t* cell = <uint8_t*>packed + row * sheet.stride + column * VECTOR
    return CellCursor(cell, sheet.columns - column, sheet.columns)


cdef inline uint8_t* next_cell(CellCursor* cursor) noexcept nogil:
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
    """Transpose a square of bytes, by log2(VECTOR) perfect shuffles."""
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
    const uint8_t* lanes, Py_ssize_t length, Py_ssize_t gap, CellCursor cursor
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
        lanes += VECTOR
        length -= VECTOR


cdef void cells_to_lanes(
    uint8_t* lanes, Py_ssize_t length, Py_ssize_t gap, CellCursor cursor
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
        lanes += VECTOR
        length -= VECTOR


cdef inline Py_ssize_t piece_rows(const Sheet* sheet, const Array* boards) noexcept nogil:
    """How many rows go into a lane at a time. Only rows with no gap between them can share one."""
    if boards.strides[ROWS] != sheet.columns:
        return 1
    return max(1, min(boards.shape[ROWS], LANE_CELLS // sheet.columns))


cdef inline Py_ssize_t lane_bytes(Py_ssize_t cells) noexcept nogil:
    """An odd number of vectors, so that lanes do not compete for the same lines of cache."""
    return (divide_up(cells, VECTOR) | 1) * VECTOR


cdef inline Py_ssize_t room_for_lanes(const Sheet* sheet) noexcept nogil:
    if not sheet.interleaved:
        return 0
    return VECTOR * lane_bytes(max(sheet.columns, <Py_ssize_t>LANE_CELLS))


cdef inline Planes lane_planes(
    const Array* boards, Py_ssize_t lane, Py_ssize_t row, uint8_t* packed, Py_ssize_t boards_ahead
) noexcept nogil:
    """The eight boards of a lane, from a row onwards. It prefetches the cells of later boards."""
    cdef:
        Py_ssize_t gap = boards.strides[BOARDS], down = row * boards.strides[ROWS]
        Py_ssize_t count = min(8, boards.shape[BOARDS] - 8 * lane)
        uint8_t* cells = <uint8_t*>boards.cells + 8 * lane * gap + down
    return Planes(cells, packed, gap, count, 0, <uintptr_t>cells + 7 * down + boards_ahead * gap, 8)


cdef bint pack_interleaved(
    const Sheet* sheet, uint8_t* packed, const Array* boards, uint8_t* lanes
) noexcept nogil:
    """Pack rows of one sheet's boards. False if a cell is not 0 or 1."""
    cdef:
        Py_ssize_t rows = boards.shape[ROWS], columns = sheet.columns, top = 0, length, lane
        Py_ssize_t height = piece_rows(sheet, boards), gap = lane_bytes(height * columns)
        Py_ssize_t used = divide_up(boards.shape[BOARDS], 8)
        Planes planes
        vec seen = splat(0)
    memset(lanes + used * gap, 0, (VECTOR - used) * gap)
    while top < rows:
        length = min(height, rows - top) * columns
        for lane in range(used):
            planes = lane_planes(boards, lane, top, lanes + lane * gap, 16)
            seen = or_(seen, pack_bytes(planes, length))
        lanes_to_cells(lanes, length, gap, cursor_at(sheet, packed, top, 0))
        top += height
    return only_bits(seen)


cdef void unpack_interleaved(
    const Sheet* sheet, uint8_t* packed, const Array* boards, uint8_t* lanes
) noexcept nogil:
    cdef:
        Py_ssize_t rows = boards.shape[ROWS], columns = sheet.columns, top = 0, length, lane
        Py_ssize_t height = piece_rows(sheet, boards), gap = lane_bytes(height * columns)
        Planes planes
    while top < rows:
        length = min(height, rows - top) * columns
        cells_to_lanes(lanes, length, gap, cursor_at(sheet, packed, top, 0))
        for lane in range(divide_up(boards.shape[BOARDS], 8)):
            planes = lane_planes(boards, lane, top, lanes + lane * gap, boards.shape[BOARDS])
            unpack_bytes(planes, length)
        top += height


# Either layout.

cdef bint transfer_bytes(
    const Sheet* sheet, uint8_t* packed, const Array* boards, uint8_t* lanes, Direction way,
    uintptr_t ahead,
) noexcept nogil:
    """Pack or unpack rows of adjacent bytes. False if a cell that is packed is not 0 or 1."""
    cdef uint8_t* cells = <uint8_t*>boards.cells
    if sheet.interleaved and way == INWARD:
        return pack_interleaved(sheet, packed, boards, lanes)
    if way == INWARD:
        return pack_strips(sheet, packed, cells, boards.shape[ROWS], boards.strides[ROWS], ahead)
    if sheet.interleaved:
        unpack_interleaved(sheet, packed, boards, lanes)
    else:
        unpack_strips(sheet, packed, cells, boards.shape[ROWS], boards.strides[ROWS], ahead)
    return True
