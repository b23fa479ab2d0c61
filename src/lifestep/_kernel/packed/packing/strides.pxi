# Where the cells of a caller's array lie.

cdef enum:
    # The boards of a batch lie one after another (OUTER), or cell by cell (INNER), or both.
    OUTER, ROWS, COLUMNS, INNER
    AXES


cdef struct Array:
    char* cells
    Py_ssize_t shape[AXES]
    Py_ssize_t strides[AXES]
    Py_ssize_t itemsize
    Py_ssize_t ahead  # bytes from a cell to one that is worth fetching while it is converted
    uint64_t one  # the bits of a live cell
    bint is_bool  # then any byte but 0 is alive
    bint swapped  # its bytes are in the other order


cdef inline Array describe_bytes(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride
) noexcept nogil:
    cdef Array array
    array.cells, array.itemsize, array.one = <char*>cells, 1, 1
    array.is_bool = array.swapped = False
    array.shape[OUTER] = array.shape[INNER] = array.strides[COLUMNS] = 1
    array.strides[OUTER] = array.strides[INNER] = array.ahead = 0
    array.shape[ROWS], array.shape[COLUMNS], array.strides[ROWS] = rows, columns, row_stride
    return array


cdef inline Py_ssize_t cell_count(const Array* array) noexcept nogil:
    return array.shape[OUTER] * array.shape[ROWS] * array.shape[COLUMNS] * array.shape[INNER]


cdef inline Py_ssize_t distance(Py_ssize_t stride) noexcept nogil:
    return max(stride, -stride)


cdef inline Array part(Array array, int axis, Py_ssize_t first, Py_ssize_t most) noexcept nogil:
    array.cells += first * array.strides[axis]
    array.shape[axis] = min(most, array.shape[axis] - first)
    return array


cdef inline void swap_axes(Array* array, int a, int b) noexcept nogil:
    array.shape[a], array.shape[b] = array.shape[b], array.shape[a]
    array.strides[a], array.strides[b] = array.strides[b], array.strides[a]


cdef inline Array in_memory_order(Array array) noexcept nogil:
    """The same cells of boards that follow memory, with the longest stride first."""
    cdef int axis, later
    if array.shape[OUTER] == 1 or array.strides[OUTER] > array.strides[ROWS]:
        return array  # only boards can be out of order
    for axis in range(AXES):
        for later in range(axis + 1, AXES):
            if distance(array.strides[axis]) < distance(array.strides[later]):
                swap_axes(&array, axis, later)
    return array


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
    cdef:
        uint16_t probe = 1
        char foreign = b">" if (<uint8_t*>&probe)[0] else b"<"
        uint64_t one = 1
    array.itemsize, array.swapped = itemsize, format[0] == foreign
    format += array.swapped
    if format[0] == 0 or format[1] != 0:
        return False
    if format[0] in b"efd":
        one = 0x3C00 if itemsize == 2 else 0x3F800000 if itemsize == 4 else 0x3FFULL << 52
    elif format[0] not in b"?bBhHiIlLqQ":
        return False
    array.one, array.is_bool = 0 if array.swapped else one, format[0] == b"?"
    for _ in range(itemsize * array.swapped):
        array.one, one = array.one << 8 | one & 0xFF, one >> 8
    return True


cdef bint describe_array(Array* array, Py_buffer* view, bint any_order) noexcept:
    """False for a buffer other than boards of aligned numbers that these axes can describe.

    Without `any_order` the boards keep their order, all on the outer axis.
    """
    cdef:
        int axis, last = view.ndim - 1
        Py_ssize_t offsets = <Py_ssize_t>view.buf, nearest = 0
        bint inner
    if view.ndim < 2 or view.len == 0:
        return False
    array[0] = describe_bytes(<uint8_t*>view.buf, 1, 1, 0)
    for axis in range(last, -1, -1):
        if view.shape[axis] > 1:
            offsets |= view.strides[axis]
            if axis >= last - 1 and not 0 < nearest < distance(view.strides[axis]):
                nearest = distance(view.strides[axis])
    for axis in range(last - 1):
        inner = any_order and distance(view.strides[axis]) < nearest
        if not join_axis(
            array, INNER if inner else OUTER, view.shape[axis], view.strides[axis], any_order
        ):
            return False
    array.strides[COLUMNS] = view.itemsize * array.shape[INNER]
    join_axis(array, ROWS, view.shape[last - 1], view.strides[last - 1], False)
    join_axis(array, COLUMNS, view.shape[last], view.strides[last], False)
    return describe_cells(array, view.format, view.itemsize) and not offsets & (view.itemsize - 1)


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
