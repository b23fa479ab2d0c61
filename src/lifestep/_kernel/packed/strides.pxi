# Where the cells of a caller's array lie.
# Needs: no other include.

cdef enum:
    # A batch is folded into two axes. BOARDS lie one after another. CHANNELS are boards that lie
    # cell by cell, as the colours of an image do, or a batch in Fortran order. Stepping those as
    # they lie is 9 to 16 times as fast as gathering each board.
    BOARDS, ROWS, COLUMNS, CHANNELS
    AXES


cdef struct Array:
    char* cells
    Py_ssize_t shape[AXES]
    Py_ssize_t strides[AXES]
    Encoding cell
    Py_ssize_t ahead  # bytes from a cell to one that is worth fetching while it is converted
    bint is_bool  # if so, any byte but 0 is alive


cdef inline Array describe_bytes(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride
) noexcept nogil:
    cdef Array array
    array.cells, array.cell, array.is_bool = <char*>cells, Encoding(1, 1), False
    array.shape[BOARDS] = array.shape[CHANNELS] = array.strides[COLUMNS] = 1
    array.strides[BOARDS] = array.strides[CHANNELS] = array.ahead = 0
    array.shape[ROWS], array.shape[COLUMNS], array.strides[ROWS] = rows, columns, row_stride
    return array


cdef inline Py_ssize_t cell_count(const Array* array) noexcept nogil:
    return array.shape[BOARDS] * array.shape[ROWS] * array.shape[COLUMNS] * array.shape[CHANNELS]


cdef inline Array part(Array array, int axis, Py_ssize_t first, Py_ssize_t most) noexcept nogil:
    array.cells += first * array.strides[axis]
    array.shape[axis] = min(most, array.shape[axis] - first)
    return array


cdef inline void swap_axes(Array* array, int a, int b) noexcept nogil:
    array.shape[a], array.shape[b] = array.shape[b], array.shape[a]
    array.strides[a], array.strides[b] = array.strides[b], array.strides[a]


cdef inline void flip_axis(Array* array, int axis) noexcept nogil:
    array.cells += (array.shape[axis] - 1) * array.strides[axis]
    array.strides[axis] = -array.strides[axis]


cdef inline bint has_byte_rows(const Array* array) noexcept nogil:
    """Whether each row, with its channels, is a run of adjacent bytes."""
    return (
        array.cell.size == 1
        and array.strides[COLUMNS] == array.shape[CHANNELS]
        and (array.shape[CHANNELS] == 1 or array.strides[CHANNELS] == 1)
    )


cdef inline bint join_axis(
    Array* array, int axis, Py_ssize_t length, Py_ssize_t stride, bint any_order
) noexcept nogil:
    """Take a later axis into this one, if a single stride reaches both."""
    if length == 1:
        return True
    if array.shape[axis] == 1 or array.strides[axis] == length * stride:
        array.strides[axis] = stride
    elif not (any_order and stride == array.shape[axis] * array.strides[axis]):
        return False
    array.shape[axis] *= length
    return True


cdef inline Array in_memory_order(Array array) noexcept nogil:
    """The same cells with the longest stride first, for work that may take them in any order."""
    cdef int axis, later
    if array.shape[BOARDS] == 1 or array.strides[BOARDS] > array.strides[ROWS]:
        return array  # `orient` has put the other axes in order already
    for axis in range(AXES):
        for later in range(axis + 1, AXES):
            if llabs(array.strides[axis]) < llabs(array.strides[later]):
                swap_axes(&array, axis, later)
    return array


cdef Array joined(const Array* array) noexcept nogil:
    """The same cells in the same order, on as few of the last axes as can hold them."""
    cdef:
        Array result = array[0]
        int axis, filled = AXES - 1
    for axis in range(AXES - 2, -1, -1):
        result.shape[axis] = 1
        if array.shape[axis] == 1:
            continue
        if result.shape[filled] > 1:
            if array.strides[axis] == result.shape[filled] * result.strides[filled]:
                result.shape[filled] *= array.shape[axis]
                continue
            filled -= 1
        result.shape[filled], result.strides[filled] = array.shape[axis], array.strides[axis]
    return result


cdef bint describe_array(Array* array, const ArrayFields* given, bint any_order) noexcept:
    """False unless it holds boards of numbers that these axes can describe.

    Without `any_order` the boards keep their order, and there are no channels.
    """
    cdef:
        int axis, target, rows = given.ndim - 2, columns = given.ndim - 1
        Py_ssize_t nearest = 0  # bytes to a cell's nearest neighbour on its own board
        Py_ssize_t offsets = <Py_ssize_t>given.data  # its low bits show any cell that is misaligned
        Py_ssize_t step
    array[0] = describe_bytes(<uint8_t*>given.data, 1, 1, 0)
    if given.ndim < 2 or not read_encoding(&array.cell, given):
        return False
    array.is_bool = given.dtype.kind == b"b"
    for axis in range(given.ndim):
        if given.shape[axis] == 0:
            return False
        if given.shape[axis] > 1:
            offsets |= given.strides[axis]
            step = llabs(given.strides[axis])
            if axis >= rows and (nearest == 0 or step < nearest):
                nearest = step
    for axis in range(rows):
        target = CHANNELS if any_order and llabs(given.strides[axis]) < nearest else BOARDS
        if not join_axis(array, target, given.shape[axis], given.strides[axis], any_order):
            return False
    array.strides[COLUMNS] = array.cell.size * array.shape[CHANNELS]
    join_axis(array, ROWS, given.shape[rows], given.strides[rows], False)
    join_axis(array, COLUMNS, given.shape[columns], given.strides[columns], False)
    return not offsets & (array.cell.size - 1)


cdef bint may_overlap(const Array* array) noexcept nogil:
    """False if each stride clears all that the shorter ones reach."""
    cdef:
        int axis, other
        Py_ssize_t stride, reach
    for axis in range(AXES):
        if array.shape[axis] > 1:
            stride, reach = llabs(array.strides[axis]), array.cell.size
            for other in range(AXES):
                if other != axis and llabs(array.strides[other]) <= stride:
                    reach += (array.shape[other] - 1) * llabs(array.strides[other])
            if reach > stride:
                return True
    return False
