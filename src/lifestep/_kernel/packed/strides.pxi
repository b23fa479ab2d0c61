# Where the cells of a caller's array lie.
# Needs: no other include.

cdef enum:
    # A batch is folded into two axes. BOARDS lie one after another. CHANNELS are boards that lie
    # cell by cell, as the colours of an image do, or a batch in Fortran order.
    BOARDS, ROWS, COLUMNS, CHANNELS
    AXES


cdef struct Array:
    char* cells
    Py_ssize_t shape[AXES]
    Py_ssize_t strides[AXES]
    Py_ssize_t itemsize
    Py_ssize_t ahead  # bytes from a cell to one that is worth fetching while it is converted
    uint64_t one  # the bits of a live cell
    bint is_bool  # if so, any byte but 0 is alive


cdef inline Array describe_bytes(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride
) noexcept nogil:
    cdef Array array
    array.cells, array.itemsize, array.one = <char*>cells, 1, 1
    array.is_bool = False
    array.shape[BOARDS] = array.shape[CHANNELS] = array.strides[COLUMNS] = 1
    array.strides[BOARDS] = array.strides[CHANNELS] = array.ahead = 0
    array.shape[ROWS], array.shape[COLUMNS], array.strides[ROWS] = rows, columns, row_stride
    return array


cdef inline Py_ssize_t cell_count(const Array* array) noexcept nogil:
    return array.shape[BOARDS] * array.shape[ROWS] * array.shape[COLUMNS] * array.shape[CHANNELS]


cdef inline Py_ssize_t distance(Py_ssize_t stride) noexcept nogil:
    return max(stride, -stride)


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
        array.itemsize == 1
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
            if distance(array.strides[axis]) < distance(array.strides[later]):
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


cdef bint describe_cells(Array* array, const char* format, Py_ssize_t itemsize) noexcept:
    """False unless the buffer's format is one of the machine's own types of number."""
    array.itemsize = itemsize
    array.is_bool = format[0] == b"?"
    if format[0] == b"e":
        array.one = 0x3C00
    elif format[0] == b"f":
        array.one = 0x3F800000
    elif format[0] == b"d":
        array.one = 0x3FF0000000000000ULL
    elif format[0] in b"?bBhHiIlLqQ":
        array.one = 1
    else:
        return False
    return format[1] == 0


cdef bint describe_array(Array* array, Py_buffer* view, bint any_order) noexcept:
    """False for a buffer other than boards of aligned numbers that these axes can describe.

    Without `any_order` the boards keep their order, and there are no channels.
    """
    cdef:
        int axis, target, rows = view.ndim - 2, columns = view.ndim - 1
        Py_ssize_t offsets = <Py_ssize_t>view.buf  # it shows whether every cell is aligned
        Py_ssize_t nearest = 0  # bytes to a cell's nearest neighbour on its own board
        Py_ssize_t step
    if view.ndim < 2 or view.len == 0:
        return False
    array[0] = describe_bytes(<uint8_t*>view.buf, 1, 1, 0)
    for axis in range(view.ndim):
        if view.shape[axis] > 1:
            offsets |= view.strides[axis]
            step = distance(view.strides[axis])
            if axis >= rows and (nearest == 0 or step < nearest):
                nearest = step
    for axis in range(rows):
        target = CHANNELS if any_order and distance(view.strides[axis]) < nearest else BOARDS
        if not join_axis(array, target, view.shape[axis], view.strides[axis], any_order):
            return False
    array.strides[COLUMNS] = view.itemsize * array.shape[CHANNELS]
    join_axis(array, ROWS, view.shape[rows], view.strides[rows], False)
    join_axis(array, COLUMNS, view.shape[columns], view.strides[columns], False)
    return describe_cells(array, view.format, view.itemsize) and not offsets & (view.itemsize - 1)


cdef bint get_buffer(object cells, Py_buffer* view, int flags) except -1:
    try:
        PyObject_GetBuffer(cells, view, flags)
    except (ValueError, BufferError):  # it is read-only, or its type has no buffer format
        return False
    return True


cdef bint may_overlap(const Array* array) noexcept nogil:
    """False if each stride clears all that the shorter ones reach."""
    cdef:
        int axis, other
        Py_ssize_t stride, reach
    for axis in range(AXES):
        if array.shape[axis] > 1:
            stride, reach = distance(array.strides[axis]), array.itemsize
            for other in range(AXES):
                if other != axis and distance(array.strides[other]) <= stride:
                    reach += (array.shape[other] - 1) * distance(array.strides[other])
            if reach > stride:
                return True
    return False
