# Narrowing and widening whole arrays, in an order that suits their strides.
# Needs: narrowing.pxd, ../lists.pxi, packing.pxi, strides.pxi.

cdef inline bint convert_spaced(
    const Array* array, cell_t* cells, Py_ssize_t stride, uint8_t* narrowed, Py_ssize_t gap,
    Py_ssize_t count, Direction way,
) noexcept nogil:
    cdef:
        Py_ssize_t step = stride // <Py_ssize_t>sizeof(cell_t)
        cell_t dead = 0, alive = <cell_t>array.cell.alive
    return convert_singly(cells, step, narrowed, gap, count, dead, alive, way) or array.is_bool


cdef bint convert_run(
    const Array* array, char* cells, Py_ssize_t stride, uint8_t* narrowed, Py_ssize_t gap,
    Py_ssize_t count, Direction way,
) noexcept nogil:
    """Copy cells `stride` apart to bytes `gap` apart, or back. False unless each is 0 or 1."""
    if stride == array.cell.size and gap == 1:
        if convert_adjacent(Run(cells, narrowed, count, array.ahead), array.cell, way):
            return True
    # A bool that is neither 0 nor 1 comes here too, since it is alive all the same.
    if array.cell.size == 1:
        return convert_spaced(array, <uint8_t*>cells, stride, narrowed, gap, count, way)
    if array.cell.size == 2:
        return convert_spaced(array, <uint16_t*>cells, stride, narrowed, gap, count, way)
    if array.cell.size == 4:
        return convert_spaced(array, <uint32_t*>cells, stride, narrowed, gap, count, way)
    return convert_spaced(array, <uint64_t*>cells, stride, narrowed, gap, count, way)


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
                    plane, piece.cells + line * piece.strides[3], piece.cell.size, lines[line], 1,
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
                    plane, piece.cells + line * piece.strides[3], piece.cell.size, lines[line], 1,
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
        adjacent = array.strides[axis] == array.cell.size and array.shape[axis] >= SHORT_RUN
        if adjacent and not transposed:
            transposed = True
            swap_axes(&array, axis, 2)
            swap_axes(&copy, axis, 2)
    if not transposed and array.shape[3] < min(<Py_ssize_t>SHORT_RUN, array.shape[2]):
        swap_axes(&array, 2, 3)
        swap_axes(&copy, 2, 3)
    array.ahead, run_bytes = LOOK_AHEAD, array.shape[3] * array.cell.size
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
    """Whether each cell is 0 or 1. It reads backwards, leaving the start in cache for stepping."""
    cdef:
        Array ordered = in_memory_order(whole[0])
        Array array = joined(&ordered), plane, piece
        uint8_t narrowed[CHECKED_RUN]
        Py_ssize_t rows = array.shape[2], columns = array.shape[3]
        Py_ssize_t index, top, left, height = max(1, CHECKED_RUN // columns)
    for index in range(array.shape[0] * array.shape[1] - 1, -1, -1):
        plane = part(array, 0, index // array.shape[1], 1)
        plane = part(plane, 1, index % array.shape[1], 1)
        if array.cell.size == 1 and array.strides[3] == 1:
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
    """Make every live cell 1, in rows of adjacent bytes. NumPy takes any byte but 0 for True."""
    cdef:
        Py_ssize_t board, row, at
        char* cells
    for board in range(array.shape[BOARDS]):
        for row in range(array.shape[ROWS]):
            cells = array.cells + board * array.strides[BOARDS] + row * array.strides[ROWS]
            for at in range(array.shape[COLUMNS] * array.shape[CHANNELS]):
                cells[at] = cells[at] != 0


# The engine's entries for the general path.

cdef bint try_convert(object cells, uint8_t[:, :, ::1] narrowed, Direction way) except -1:
    cdef:
        Py_ssize_t rows = narrowed.shape[1], columns = narrowed.shape[2]
        uint8_t* start = &narrowed[0, 0, 0]
        Lists lists
        Array array
        bint done
    if type(cells) is list:
        if not (describe_lists(&lists, cells) and (lists.rows, lists.columns) == (rows, columns)):
            return False
        if way == INWARD:
            return narrow_lists(&lists, cells, start)
        return widen_lists(&lists, cells, start, False)
    if type(cells) is not ndarray or not describe_array(&array, array_fields(cells), False):
        return False
    if way == OUTWARD and not is_writable(array_fields(cells)):
        return False
    with nogil:
        done = cell_count(&array) == narrowed.shape[0] * rows * columns
        done = done and convert_array(&array, start, way)
    return done


def try_narrow(cells, narrowed):
    return try_convert(cells, narrowed, INWARD)


def try_widen(cells, narrowed):
    return try_convert(cells, narrowed, OUTWARD)
