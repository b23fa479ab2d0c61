# The engine's try_ functions. Each does the work or declines, and Python takes the general path.

cdef enum:
    NARROWED_CELLS = 1 << 18  # the most that try_step copies to bytes at once
    FEW_BOARDS_ROWS = 1 << 14  # row updates up to which a batch is quickest one board at a time
    TINY_WORK = 1 << 17  # cell updates that take less time than handing over the GIL is worth


cdef object ndarray = np.ndarray


cdef bint fits_one_call(Py_ssize_t rows, Py_ssize_t columns, Task task) noexcept:
    cdef double vectors = <double>(rows + 2) * (divide_up(columns, 8 * VECTOR) + 1)
    return rows * columns and (task.generations == 1 or vectors * task.generations <= SLICE_VECTORS)


cdef inline bint is_tiny(Py_ssize_t rows, Py_ssize_t columns, Task task) noexcept:
    return <double>rows * max(columns, 64) * task.generations <= TINY_WORK


cdef bint run_task(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride, Task task
) noexcept:
    cdef int status
    if is_tiny(rows, columns, task):
        status = step_bytes(
            cells, rows, columns, row_stride, task.generations, task.rule, task.wrap, task.skip
        )
    else:
        with nogil:
            status = step_bytes(
                cells, rows, columns, row_stride, task.generations, task.rule, task.wrap, task.skip
            )
    return status == OK


cdef bint try_lists(list board, Task task) except -1:
    cdef Py_ssize_t rows = len(board), columns
    first = next(iter(board), None)
    if type(first) is not list:
        return False
    columns = len(<list>first)
    first = None
    if rows * columns > NARROWED_CELLS or not fits_one_call(rows, columns, task):
        return False
    cdef uint8_t* narrow = <uint8_t*>PyMem_RawMalloc(rows * columns)
    try:
        if (
            narrow == NULL
            or shares_rows(board)
            or not convert_lists(board, narrow, rows, columns, False)
            or not run_task(narrow, rows, columns, columns, task)
        ):
            return False
        if not convert_lists(board, narrow, rows, columns, True):
            raise RuntimeError("board changed while it was being stepped")
        return True
    finally:
        PyMem_RawFree(narrow)


cdef bint try_array(Array* array, Task task) noexcept:
    cdef int axis
    # Every rule looks the same in a mirror, so flips and transposes can be undone.
    for axis in range(1, 3):
        if array.strides[axis] < 0:
            array.cells += (array.shape[axis] - 1) * array.strides[axis]
            array.strides[axis] = -array.strides[axis]
    if array.shape[2] == 1 or (array.strides[1] < array.strides[2] and array.shape[1] > 1):
        array.shape[1], array.shape[2] = array.shape[2], array.shape[1]
        array.strides[1], array.strides[2] = array.strides[2], array.strides[1]
        task.wrap = task.wrap >> 1 | (task.wrap & 1) << 1
    cdef:
        Py_ssize_t rows = array.shape[1], columns = array.shape[2]
        Py_ssize_t row_stride = array.strides[1], column_stride = array.strides[2]
    if column_stride < array.itemsize or (rows > 1 and row_stride <= (columns - 1) * column_stride):
        return False  # cells may overlap
    if not fits_one_call(rows, columns, task):
        return False
    if column_stride == 1:
        return run_task(<uint8_t*>array.cells, rows, columns, row_stride, task)
    if is_tiny(rows, columns, task):
        return step_array(array, task)
    with nogil:
        return step_array(array, task)


cdef bint try_few_boards(const Array* array, Task task) noexcept:
    cdef:
        Py_ssize_t boards = array.shape[0], rows = array.shape[1], columns = array.shape[2], board
        double lines = <double>boards * (rows + 8) * divide_up(columns, 8 * VECTOR)
    if not 0 < boards * rows * columns <= NARROWED_CELLS:
        return False
    if lines * (task.generations + 2.0) > FEW_BOARDS_ROWS:
        return False
    cdef:
        uint8_t* narrow = <uint8_t*>PyMem_RawMalloc(boards * rows * columns)
        bint done = narrow != NULL and convert_array(array, narrow, False)
    for board in range(boards):
        done = done and run_task(narrow + board * rows * columns, rows, columns, columns, task)
    done = done and convert_array(array, narrow, True)
    PyMem_RawFree(narrow)
    return done


cdef bint get_buffer(object cells, Py_buffer* view, int flags) except -1:
    try:
        PyObject_GetBuffer(cells, view, flags)
    except (ValueError, BufferError):
        return False
    return True


def try_step(board, int64_t generations, uint32_t rule, int wrap, bint skip):
    cdef:
        Task task = Task(generations, rule, wrap, skip)
        Py_buffer view
        Array array
        bint done = False
    if type(board) is list:
        done = try_lists(<list>board, task)
    elif type(board) is ndarray and get_buffer(board, &view, PyBUF_RECORDS):
        if describe_array(&array, &view):
            if view.ndim == 2:
                done = try_array(&array, task)
            elif PyBuffer_IsContiguous(&view, b"C"):
                done = try_few_boards(&array, task)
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
        describe_array(&array, &view)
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
