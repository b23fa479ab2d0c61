# The engine's try_ functions. Each does the work or declines, and Python takes the general path.

cdef enum:
    LIST_CELLS = 1 << 18  # the most that try_step copies to bytes at once
    UNEVEN_VECTORS = 1 << 16  # work up to which differing counts are quickest one board at a time
    TINY_WORK = 1 << 17  # cell updates that take less time than handing over the GIL is worth


cdef object ndarray = np.ndarray


cdef bint try_array(Array* array, Task task) noexcept:
    cdef:
        double most = UNEVEN_VECTORS if task.limits else SLICE_VECTORS
        double work = <double>cell_count(array) * max(task.generations, 1)
        int axis, status
    if task.limits and work > 8.0 * VECTOR * most:
        return False
    # Flips and transposes are undone, to follow memory.
    for axis in range(ROWS, AXES):
        if array.strides[axis] < 0:
            array.cells += (array.shape[axis] - 1) * array.strides[axis]
            array.strides[axis] = -array.strides[axis]
            task.turns |= ROWS_FLIPPED * (axis == ROWS) | COLUMNS_FLIPPED * (axis == COLUMNS)
    if array.shape[ROWS] > 1 and (
        array.shape[COLUMNS] == 1 or array.strides[ROWS] < array.strides[COLUMNS]
    ):
        turn_boards(array, &task)
    if work * max(1.0, 64.0 / array.shape[COLUMNS]) <= TINY_WORK:
        status = step_array(array, task, most)
    else:
        with nogil:
            status = step_array(array, task, most)
    return status == OK


cdef bint try_lists(list board, Task task) except -1:
    cdef Py_ssize_t rows = len(board), columns
    first = next(iter(board), None)
    if type(first) is not list:
        return False
    columns = len(<list>first)
    first = None
    if not 0 < rows * columns <= LIST_CELLS:
        return False
    cdef:
        uint8_t* narrow = <uint8_t*>PyMem_RawMalloc(rows * columns)
        Array array = describe_bytes(narrow, rows, columns, columns)
    try:
        if (
            narrow == NULL
            or shares_rows(board)
            or not convert_lists(board, narrow, rows, columns, False)
            or not try_array(&array, task)
        ):
            return False
        if not convert_lists(board, narrow, rows, columns, True):
            raise RuntimeError("board changed while it was being stepped")
        return True
    finally:
        PyMem_RawFree(narrow)


cdef bint get_buffer(object cells, Py_buffer* view, int flags) except -1:
    try:
        PyObject_GetBuffer(cells, view, flags)
    except (ValueError, BufferError):
        return False
    return True


cdef bint limits_fit(const Array* array, const int64_t[::1] limits, int64_t most) noexcept:
    cdef Py_ssize_t board
    for board in range(limits.shape[0]):
        if not 0 <= limits[board] <= most:
            return False
    return limits.shape[0] == array.shape[OUTER]


def try_step(board, int64_t generations, code, int wrap, bint skip, limits=None):
    cdef:
        Rule rule = read_rule(code)
        Task task = Task(generations, &rule, wrap, skip, NULL, 0)
        const int64_t[::1] counts
        Py_buffer view
        Array array
        bint done = False
    if type(board) is list:
        done = limits is None and not rule.each and try_lists(<list>board, task)
    elif type(board) is ndarray:
        if limits is not None:
            counts = limits
            task.limits = &counts[0] if counts.shape[0] else NULL
        if get_buffer(board, &view, PyBUF_RECORDS):
            done = (
                describe_array(&array, &view, limits is None and not rule.each)
                and (not rule.each or rule.boards == array.shape[OUTER])
                and (limits is None or limits_fit(&array, counts, generations))
                and not may_overlap(&array)
                and try_array(&array, task)
            )
            PyBuffer_Release(&view)
    if done:
        raise_any_interrupt(generations)
    return done


cdef bint try_convert(object cells, uint8_t[:, :, ::1] narrow, bint widen) except -1:
    cdef:
        Py_buffer view
        Array array
        bint done
    if type(cells) is list:
        return convert_lists(cells, &narrow[0, 0, 0], narrow.shape[1], narrow.shape[2], widen)
    if not get_buffer(cells, &view, PyBUF_RECORDS if widen else PyBUF_RECORDS_RO):
        return False
    done = (
        describe_array(&array, &view, False)
        and view.len == narrow.shape[0] * narrow.shape[1] * narrow.shape[2] * view.itemsize
    )
    with nogil:
        done = done and convert_array(&array, &narrow[0, 0, 0], widen)
    PyBuffer_Release(&view)
    return done


def try_narrow(cells, narrow):
    return try_convert(cells, narrow, False)


def try_widen(cells, narrow):
    return try_convert(cells, narrow, True)
