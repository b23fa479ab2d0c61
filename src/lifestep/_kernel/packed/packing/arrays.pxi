# Converting and checking whole arrays, in an order that suits their strides.

cdef enum:
    SHORT_RUN = 8  # cells too few to be worth a call
    TURNED_ROWS = 64  # rows to convert together, where they are closer in memory than columns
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


cdef bint convert_turned(
    const Array* plane, uint8_t* narrow, Py_ssize_t gap, bint widen
) noexcept nogil:
    """The last two axes, where the first is adjacent in the array and the second in `narrow`."""
    cdef:
        uint8_t lines[VECTOR][TURNED_ROWS]
        uint8_t* target
        vec square[VECTOR]
        Array piece
        Py_ssize_t across, down, vector, top, length, line
        int at
        bint valid = True
    for across in range(divide_up(plane.shape[3], VECTOR)):
        for down in range(divide_up(plane.shape[2], TURNED_ROWS)):
            piece = part(plane[0], 2, down * TURNED_ROWS, TURNED_ROWS)
            piece = part(piece, 3, across * VECTOR, VECTOR)
            length = piece.shape[3]
            for line in range(0 if widen else length):
                valid &= convert_run(
                    plane, piece.cells + line * piece.strides[3], piece.itemsize, lines[line], 1,
                    piece.shape[2], False,
                )
            for vector in range(divide_up(piece.shape[2], VECTOR)):
                top = vector * VECTOR
                target = narrow + (down * TURNED_ROWS + top) * gap + across * VECTOR
                for at in range(VECTOR):
                    if not widen:
                        square[at] = load(lines[at] + top)
                    elif top + at < piece.shape[2]:
                        square[at] = load_first(target + at * gap, length)
                    else:
                        square[at] = splat(0)
                transpose(square)
                for at in range(VECTOR):
                    if widen:
                        store(lines[at] + top, square[at])
                    elif top + at < piece.shape[2]:
                        store_first(target + at * gap, square[at], length)
            for line in range(length if widen else 0):
                convert_run(
                    plane, piece.cells + line * piece.strides[3], piece.itemsize, lines[line], 1,
                    piece.shape[2], True,
                )
    return valid


cdef bint convert_array(const Array* whole, uint8_t* narrow, bint widen) noexcept nogil:
    """Copy cells to contiguous bytes, or back. False unless each has the bits of 0 or 1."""
    cdef:
        Array array = joined(whole), copy = array, plane
        Py_ssize_t first, second, third, run_bytes
        uint8_t* target
        int axis
        bint turned = False, valid = True
    copy.strides[3] = 1
    for axis in range(2, -1, -1):
        copy.strides[axis] = copy.strides[axis + 1] * copy.shape[axis + 1]
    for axis in range(3):
        if not turned and array.strides[axis] == array.itemsize and array.shape[axis] >= SHORT_RUN:
            turned = True
            swap_axes(&array, axis, 2)
            swap_axes(&copy, axis, 2)
    if not turned and array.shape[3] < min(<Py_ssize_t>SHORT_RUN, array.shape[2]):
        swap_axes(&array, 2, 3)
        swap_axes(&copy, 2, 3)
    array.ahead, run_bytes = LOOK_AHEAD, array.shape[3] * array.itemsize
    if turned:
        array.ahead = VECTOR * array.strides[3]
    elif array.shape[2] > 1 and run_bytes < 4 * LOOK_AHEAD:
        array.ahead = divide_up(LOOK_AHEAD, run_bytes) * array.strides[2]
    for first in range(array.shape[0]):
        for second in range(array.shape[1]):
            plane = part(part(array, 0, first, 1), 1, second, 1)
            target = narrow + first * copy.strides[0] + second * copy.strides[1]
            if turned:
                valid &= convert_turned(&plane, target, copy.strides[2], widen)
                continue
            for third in range(array.shape[2]):
                valid &= convert_run(
                    &array, plane.cells + third * array.strides[2], array.strides[3],
                    target + third * copy.strides[2], copy.strides[3], array.shape[3], widen,
                )
    return valid


cdef bint all_cells_valid(const Array* whole) noexcept nogil:
    """Reads from the end, which leaves the start in cache for the pass that follows."""
    cdef:
        Array ordered = in_memory_order(whole[0]), array = joined(&ordered), plane, piece
        uint8_t narrow[CHECKED_RUN]
        Py_ssize_t rows = array.shape[2], columns = array.shape[3]
        Py_ssize_t index, top, left, height = max(1, CHECKED_RUN // columns)
    for index in range(array.shape[0] * array.shape[1] - 1, -1, -1):
        plane = part(part(array, 0, index // array.shape[1], 1), 1, index % array.shape[1], 1)
        if array.itemsize == 1 and array.strides[3] == 1:
            if not all_bits(<uint8_t*>plane.cells, rows, columns, plane.strides[2]):
                return False
            continue
        for top in range(divide_up(rows, height)):
            for left in range(divide_up(columns, CHECKED_RUN)):
                piece = part(plane, 2, top * height, height)
                piece = part(piece, 3, left * CHECKED_RUN, CHECKED_RUN)
                if not convert_array(&piece, narrow, False):
                    return False
    return True


cdef void tidy_bools(Array array) noexcept nogil:
    """Make the byte of every live cell 1."""
    cdef:
        Py_ssize_t outer, row, column, inner
        char* cells
    for outer in range(array.shape[OUTER]):
        for row in range(array.shape[ROWS]):
            cells = array.cells + outer * array.strides[OUTER] + row * array.strides[ROWS]
            for column in range(array.shape[COLUMNS]):
                for inner in range(array.shape[INNER]):
                    cells[inner] = cells[inner] != 0
                cells += array.strides[COLUMNS]
