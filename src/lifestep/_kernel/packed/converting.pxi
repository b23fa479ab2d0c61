# Converting a caller's cells to contiguous bytes, which is to *narrow* them, and back, to *widen*.
# Needs: sheet.pxi, packing.pxi, strides.pxi.
#
# Only cells that are not adjacent bytes already need this: wider numbers, scattered ones and lists.
# Narrowing also checks, and gives False unless each cell has exactly the bits of 0 or 1.

ctypedef fused cell_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef inline void double_bytes(vec* parts, int count) noexcept nogil:
    cdef int at
    for at in range(count - 1, -1, -1):
        parts[2 * at + 1] = zip_high(parts[at], parts[at])
        parts[2 * at] = zip_low(parts[at], parts[at])


cdef inline void spread(vec bits, vec* masks, int size) noexcept nogil:
    """Make `size` vectors of cells from one of bytes, with all of a live cell's bits set."""
    masks[0] = fill_bytes(bits)
    double_bytes(masks, size // 8)
    double_bytes(masks, size // 4)
    double_bytes(masks, size // 2)


cdef inline void halve_bytes(vec* parts, int count, bint last) noexcept nogil:
    cdef int at
    for at in range(count):
        if last:
            parts[at] = odds(parts[2 * at], parts[2 * at + 1])
        else:
            parts[at] = evens(parts[2 * at], parts[2 * at + 1])


cdef inline vec gather(const uint8_t* cells, int size, bint last) noexcept nogil:
    """The first or last byte of each cell in `size` vectors."""
    cdef:
        vec parts[8]
        int at
    for at in range(size):
        parts[at] = load(cells + at * VECTOR)
    halve_bytes(parts, size // 2, last)
    halve_bytes(parts, size // 4, last)
    halve_bytes(parts, size // 8, last)
    return parts[0]


cdef inline vec repeated(cell_t cell) noexcept nogil:
    cdef:
        cell_t cells[VECTOR]
        int at
    for at in range(VECTOR // <int>sizeof(cell_t)):
        cells[at] = cell
    return load(<uint8_t*>cells)


cdef inline void fetch_cells(const uint8_t* cells, Py_ssize_t ahead, int size) noexcept nogil:
    cdef int line
    for line in range(divide_up(size * VECTOR, CACHE_LINE)):
        prefetch(<uintptr_t>cells + ahead + line * CACHE_LINE)


cdef inline void widen_vectors(
    uint8_t* cells, const uint8_t* narrowed, Py_ssize_t count, cell_t one
) noexcept nogil:
    """It prefetches nothing, since memory that is overwritten whole need never be read."""
    cdef:
        vec masks[8]
        vec ones = repeated(one)
        int at, size = sizeof(cell_t)
    for _ in range(count):
        spread(load(narrowed), masks, size)
        for at in range(size):
            store(cells + at * VECTOR, and_(masks[at], ones))
        cells += size * VECTOR
        narrowed += VECTOR


cdef inline bint narrow_vectors(
    const uint8_t* cells, uint8_t* narrowed, Py_ssize_t count, cell_t one, Py_ssize_t ahead
) noexcept nogil:
    """A float's 1 is a run of set bits, which adding the lowest of them carries clean away.

    So a valid cell then has only that lowest bit, or the one above the run. Two other values pass,
    2 and minus infinity, but they have a top bit set.
    """
    cdef:
        cell_t lowest = 0 if one == 1 else one & -one
        vec carry = repeated(lowest), keys, some, seen = splat(0), seen_keys = splat(0)
        int at, size = sizeof(cell_t)
        # One byte of each cell, its key, tells 0 from 1. It is the first or the last.
        bint last = (<uint8_t*>&one)[size - 1] != 0
        int bit = lowest_bit((<uint8_t*>&one)[size - 1 if last else 0])
    for _ in range(count):
        fetch_cells(cells, ahead, size)
        keys = gather(cells, size, True) if last else gather(cells, size, False)
        some = add(load(cells), carry)
        for at in range(1, size):
            some = or_(some, add(load(cells + at * VECTOR), carry))
        seen, seen_keys = or_(seen, some), or_(seen_keys, keys)
        store(narrowed, any_plane(keys, bit))
        cells += size * VECTOR
        narrowed += VECTOR
    seen = and_not(seen, repeated(<cell_t>(lowest | (one + lowest))))
    return not any_bit(or_(seen, and_(seen_keys, splat(0xC0))))


cdef inline bint copy_vectors(
    uint8_t* cells, uint8_t* narrowed, Py_ssize_t count, Direction way, Py_ssize_t ahead
) noexcept nogil:
    """Copy cells that are bytes already."""
    cdef vec some, seen = splat(0)
    for _ in range(count):
        fetch_cells(cells, ahead, 1)
        some = load(narrowed if way == OUTWARD else cells)
        store(cells if way == OUTWARD else narrowed, some)
        seen = or_(seen, some)
        cells += VECTOR
        narrowed += VECTOR
    return only_bits(seen)


cdef inline bint convert_run_of(
    const Array* array, cell_t* cells, Py_ssize_t stride, uint8_t* narrowed, Py_ssize_t gap,
    Py_ssize_t count, Direction way,
) noexcept nogil:
    cdef:
        Py_ssize_t step = stride // <Py_ssize_t>sizeof(cell_t), at
        Py_ssize_t vectors = count // VECTOR if step == 1 and gap == 1 else 0
        cell_t one = <cell_t>array.one, cell, stray = 0
        bint valid = False
    if way == OUTWARD:
        if cell_t is uint8_t:
            copy_vectors(cells, narrowed, vectors, OUTWARD, array.ahead)
        else:
            widen_vectors(<uint8_t*>cells, narrowed, vectors, one)
        for at in range(vectors * VECTOR, count):
            cells[at * step] = one * narrowed[at * gap]
        return True
    if cell_t is uint8_t:
        valid = copy_vectors(cells, narrowed, vectors, INWARD, array.ahead)
    else:
        valid = narrow_vectors(<uint8_t*>cells, narrowed, vectors, one, array.ahead)
    if not valid:  # bools are valid all the same, so the loop below must copy every cell
        vectors = 0
    for at in range(vectors * VECTOR, count):
        cell = cells[at * step]
        narrowed[at * gap] = cell != 0
        stray |= cell ^ (one if cell else 0)
    return array.is_bool or not stray


cdef bint convert_run(
    const Array* array, char* cells, Py_ssize_t stride, uint8_t* narrowed, Py_ssize_t gap,
    Py_ssize_t count, Direction way,
) noexcept nogil:
    """Copy cells `stride` apart to bytes `gap` apart, or back. False unless each is 0 or 1."""
    if array.itemsize == 1:
        return convert_run_of(array, <uint8_t*>cells, stride, narrowed, gap, count, way)
    if array.itemsize == 2:
        return convert_run_of(array, <uint16_t*>cells, stride, narrowed, gap, count, way)
    if array.itemsize == 4:
        return convert_run_of(array, <uint32_t*>cells, stride, narrowed, gap, count, way)
    return convert_run_of(array, <uint64_t*>cells, stride, narrowed, gap, count, way)


# Whole arrays, in an order that suits their strides.

cdef enum:
    SHORT_RUN = 8  # fewer cells than this are not worth a call
    TRANSPOSED_ROWS = 64  # rows to convert together, if they are closer in memory than columns
    CHECKED_RUN = 4096


cdef inline vec load_first(const uint8_t* source, Py_ssize_t count) noexcept nogil:
    cdef uint8_t whole[VECTOR]
    if count == VECTOR:
        return load(source)
    store(whole, splat(0))
    memcpy(whole, source, count)
    return load(whole)


cdef inline void store_first(uint8_t* target, vec a, Py_ssize_t count) noexcept nogil:
    cdef uint8_t whole[VECTOR]
    if count == VECTOR:
        store(target, a)
    else:
        store(whole, a)
        memcpy(target, whole, count)


cdef bint convert_transposed(
    const Array* plane, uint8_t* narrowed, Py_ssize_t gap, Direction way
) noexcept nogil:
    """Convert the last two axes, of which one is adjacent in the array and the other in `narrowed`.

    A few lines at a time are converted as they lie, and transposed in squares of a vector a side.
    """
    cdef:
        uint8_t lines[VECTOR][TRANSPOSED_ROWS]
        uint8_t* target
        vec square[VECTOR]
        Array piece
        Py_ssize_t across, down, vector, top, length, line
        int at
        bint valid = True
    for across in range(divide_up(plane.shape[3], VECTOR)):
        for down in range(divide_up(plane.shape[2], TRANSPOSED_ROWS)):
            piece = part(plane[0], 2, down * TRANSPOSED_ROWS, TRANSPOSED_ROWS)
            piece = part(piece, 3, across * VECTOR, VECTOR)
            length = piece.shape[3]
            for line in range(0 if way == OUTWARD else length):
                valid &= convert_run(
                    plane, piece.cells + line * piece.strides[3], piece.itemsize, lines[line], 1,
                    piece.shape[2], INWARD,
                )
            for vector in range(divide_up(piece.shape[2], VECTOR)):
                top = vector * VECTOR
                target = narrowed + (down * TRANSPOSED_ROWS + top) * gap + across * VECTOR
                for at in range(VECTOR):
                    if way == INWARD:
                        square[at] = load(lines[at] + top)
                    elif top + at < piece.shape[2]:
                        square[at] = load_first(target + at * gap, length)
                    else:
                        square[at] = splat(0)
                transpose(square)
                for at in range(VECTOR):
                    if way == OUTWARD:
                        store(lines[at] + top, square[at])
                    elif top + at < piece.shape[2]:
                        store_first(target + at * gap, square[at], length)
            for line in range(length if way == OUTWARD else 0):
                convert_run(
                    plane, piece.cells + line * piece.strides[3], piece.itemsize, lines[line], 1,
                    piece.shape[2], OUTWARD,
                )
    return valid


cdef bint convert_array(const Array* whole, uint8_t* narrowed, Direction way) noexcept nogil:
    """Copy cells to contiguous bytes, or back. Axes go by number, since they may be reordered."""
    cdef:
        Array array = joined(whole), plane
        Array copy = array  # this is given the strides of `narrowed`
        Py_ssize_t first, second, third, run_bytes
        uint8_t* target
        int axis
        bint adjacent, transposed = False, valid = True
    copy.strides[3] = 1
    for axis in range(2, -1, -1):
        copy.strides[axis] = copy.strides[axis + 1] * copy.shape[axis + 1]
    # If the cells are adjacent along some axis but the last, they are read along that one.
    for axis in range(3):
        adjacent = array.strides[axis] == array.itemsize and array.shape[axis] >= SHORT_RUN
        if adjacent and not transposed:
            transposed = True
            swap_axes(&array, axis, 2)
            swap_axes(&copy, axis, 2)
    if not transposed and array.shape[3] < min(<Py_ssize_t>SHORT_RUN, array.shape[2]):
        swap_axes(&array, 2, 3)
        swap_axes(&copy, 2, 3)
    array.ahead, run_bytes = LOOK_AHEAD, array.shape[3] * array.itemsize
    if transposed:
        array.ahead = VECTOR * array.strides[3]
    elif array.shape[2] > 1 and run_bytes < 4 * LOOK_AHEAD:
        array.ahead = divide_up(LOOK_AHEAD, run_bytes) * array.strides[2]
    for first in range(array.shape[0]):
        for second in range(array.shape[1]):
            plane = part(part(array, 0, first, 1), 1, second, 1)
            target = narrowed + first * copy.strides[0] + second * copy.strides[1]
            if transposed:
                valid &= convert_transposed(&plane, target, copy.strides[2], way)
                continue
            for third in range(array.shape[2]):
                valid &= convert_run(
                    &array, plane.cells + third * array.strides[2], array.strides[3],
                    target + third * copy.strides[2], copy.strides[3], array.shape[3], way,
                )
    return valid


cdef bint all_cells_valid(const Array* whole) noexcept nogil:
    """It reads backwards, which leaves the start in cache for stepping."""
    cdef:
        Array ordered = in_memory_order(whole[0])
        Array array = joined(&ordered), plane, piece
        uint8_t narrowed[CHECKED_RUN]
        Py_ssize_t rows = array.shape[2], columns = array.shape[3]
        Py_ssize_t index, top, left, height = max(1, CHECKED_RUN // columns)
    for index in range(array.shape[0] * array.shape[1] - 1, -1, -1):
        plane = part(array, 0, index // array.shape[1], 1)
        plane = part(plane, 1, index % array.shape[1], 1)
        if array.itemsize == 1 and array.strides[3] == 1:
            if not all_bits(<uint8_t*>plane.cells, rows, columns, plane.strides[2]):
                return False
            continue
        for top in range(divide_up(rows, height)):
            for left in range(divide_up(columns, CHECKED_RUN)):
                piece = part(plane, 2, top * height, height)
                piece = part(piece, 3, left * CHECKED_RUN, CHECKED_RUN)
                if not convert_array(&piece, narrowed, INWARD):
                    return False
    return True


cdef void tidy_bools(Array array) noexcept nogil:
    """Make the byte of every live cell 1."""
    cdef:
        Py_ssize_t board, row, column, channel
        char* cells
    for board in range(array.shape[BOARDS]):
        for row in range(array.shape[ROWS]):
            cells = array.cells + board * array.strides[BOARDS] + row * array.strides[ROWS]
            for column in range(array.shape[COLUMNS]):
                for channel in range(array.shape[CHANNELS]):
                    cells[channel] = cells[channel] != 0
                cells += array.strides[COLUMNS]


# Lists, and the engine's entries for the general path.

cdef dict BOXED_TYPES = boxed_types()

# A pointer prevents inlining. Below many checks the loops look cold, and GCC leaves them scalar.
cdef bint (*convert_row)(list, uint8_t*, Direction, object, object, dict) noexcept
convert_row = convert_list


@cython.boundscheck(True)
cdef bint convert_lists(
    list board, uint8_t* narrowed, Py_ssize_t rows, Py_ssize_t columns, Direction way
) except -1:
    """Copy the cells to contiguous bytes, or back. False at the first row that is not plain."""
    cdef:
        Py_ssize_t index
        bint plain = False
    if len(board) != rows:
        return False
    for index in range(rows):
        row = board[index]
        if type(row) is not list:
            return False
        with cython.critical_section(row):
            plain = len(<list>row) == columns and convert_row(
                <list>row, narrowed + index * columns, way, 0, 1, BOXED_TYPES
            )
        if not plain:
            return False
    return True


cdef bint try_convert(object cells, uint8_t[:, :, ::1] narrowed, Direction way) except -1:
    cdef:
        Py_buffer view
        Array array
        bint done
    if type(cells) is list:
        return convert_lists(cells, &narrowed[0, 0, 0], narrowed.shape[1], narrowed.shape[2], way)
    if not get_buffer(cells, &view, PyBUF_RECORDS if way == OUTWARD else PyBUF_RECORDS_RO):
        return False
    done = (
        describe_array(&array, &view, False)
        and view.len == narrowed.shape[0] * narrowed.shape[1] * narrowed.shape[2] * view.itemsize
    )
    with nogil:
        done = done and convert_array(&array, &narrowed[0, 0, 0], way)
    PyBuffer_Release(&view)
    return done


def try_narrow(cells, narrowed):
    return try_convert(cells, narrowed, INWARD)


def try_widen(cells, narrowed):
    return try_convert(cells, narrowed, OUTWARD)
