# Stepping any array from start to finish, with no Python involved.

cdef enum:
    WHOLE_BYTES = 7 << 16  # one generation of a sheet larger than this is streamed
    STREAMED_CELLS = 1 << 14
    NARROWED_CELLS = 1 << 15  # copied to bytes at a time
    INTERLEAVED_BYTES = 300_000  # two such sheets and their narrowed cells stay under 1 MiB
    WIDEST_ROW = 100_000  # cells of inner boards that share one row of a sheet
    MINGLED_BOARDS = 512  # how many of them share it, if not all can
    TOO_LONG = -1  # a result, beside those of codes.pxi


cdef struct Route:
    Py_ssize_t outer, inner  # boards on a sheet, along each axis
    Py_ssize_t streamed_rows  # or 0, to pack boards whole
    bint turned, by_columns


cdef inline double vectors_in_strips(Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    """The work of a generation. Mending costs about half a vector a row."""
    return rows * (divide_up(columns, 8 * VECTOR) + 0.5)


cdef inline void turn_boards(Array* array, Task* task) noexcept nogil:
    swap_axes(array, ROWS, COLUMNS)
    task.wrap = task.wrap >> 1 | (task.wrap & 1) << 1
    task.turns ^= TRANSPOSED


cdef inline Route choose_route(Array* array, Task* task) noexcept nogil:
    """Interleaving and turning are chosen as layout.py chooses them."""
    cdef:
        Py_ssize_t boards = array.shape[OUTER], rows = array.shape[ROWS]
        Py_ssize_t columns = array.shape[COLUMNS]
        double straight = vectors_in_strips(rows, columns)
        Route route = Route(1, 1, 0, False, False)
    if array.shape[INNER] > 1:
        route.inner = max(1, min(array.shape[INNER], WIDEST_ROW // (columns + 16)))
        if route.inner < array.shape[INNER]:
            route.inner = min(route.inner, <Py_ssize_t>MINGLED_BOARDS)
            route.by_columns = array.itemsize == array.strides[INNER] == 1 and route.inner >= VECTOR
        task.skip = False
    elif (
        boards > 1
        and not task.limits
        and not (task.rule.each and task.rule.table)
        and 1.6 * divide_up(boards, 8 * VECTOR) * rows * (columns + 2) < boards * straight
        and (task.generations > 1 or (rows + 2) * (columns + 2) * VECTOR <= INTERLEAVED_BYTES)
    ):
        route.outer = 8 * VECTOR
    elif task.generations > 1 and rows > SQUARE_SIDE:
        route.turned = (
            3 * (straight - vectors_in_strips(columns, rows)) * task.generations > rows * columns
        )
        if route.turned:
            turn_boards(array, task)
    return route


cdef inline void measure_piece(
    Sheet* sheet, const Array* piece, Route route, Task task
) noexcept nogil:
    cdef:
        Py_ssize_t rows = piece.shape[ROWS], boards = piece.shape[INNER]
        Py_ssize_t columns = piece.shape[COLUMNS] * boards
    if route.streamed_rows:
        rows, task.wrap = min(rows, route.streamed_rows), task.wrap & WRAP_COLUMNS
    measure_sheet(
        sheet, rows, columns, route.outer > 1, task.rule, task.wrap,
        task.skip and task.generations >= FEWEST_TO_SKIP,
    )
    if route.by_columns:
        mingle(sheet, boards, divide_up(piece.shape[COLUMNS], 8) * boards)
    elif boards > 1:
        mingle(sheet, boards, max(sheet.span, divide_up(boards, VECTOR) * VECTOR))


cdef inline bint has_byte_rows(const Array* piece) noexcept nogil:
    return (
        piece.itemsize == 1
        and piece.strides[COLUMNS] == piece.shape[INNER]
        and (piece.shape[INNER] == 1 or piece.strides[INNER] == 1)
    )


cdef inline bint fits_square(const Array* piece, Task task) noexcept nogil:
    return (
        task.generations > 2  # packing a square is dearer than packing strips
        and task.wrap == DEAD_EDGES
        and 3 < piece.shape[ROWS] <= SQUARE_SIDE  # fewer rows are less work as strips
        and piece.shape[COLUMNS] <= SQUARE_SIDE
        and piece.shape[OUTER] == piece.shape[INNER] == 1
    )


cdef bint step_square_of(const Array* piece, Task task) noexcept nogil:
    cdef:
        uint8_t narrow[SQUARE_SIDE * SQUARE_SIDE]
        Py_ssize_t columns = piece.shape[COLUMNS]
        Array board = describe_bytes(narrow, piece.shape[ROWS], columns, columns)
    if has_byte_rows(piece) and step_as_square(piece, task):
        return True
    return (
        convert_array(piece, narrow, False)
        and step_as_square(&board, task)
        and convert_array(piece, narrow, True)
    )


cdef inline bint step_piece(
    Scratch* scratch, const Array* piece, Route route, Task task
) noexcept nogil:
    if fits_square(piece, task):
        return step_square_of(piece, task)
    place_sheet(&scratch.sheet, scratch.buffers)
    if not route.streamed_rows:
        return step_whole(scratch, piece, task.generations)
    step_streamed(scratch, piece, task.wrap & WRAP_ROWS)
    return True


cdef bint step_pieces(Scratch* scratch, const Array* array, Route route, Task task) noexcept nogil:
    cdef:
        Py_ssize_t outer, inner
        Array piece
        const Rule* rules = task.rule
        Rule own
        Turned turned
    if not array.is_bool and not all_cells_valid(array):
        return False
    for outer in range(divide_up(array.shape[OUTER], route.outer)):
        if task.limits:
            task.generations = task.limits[outer]
        if rules.each:
            own = rule_of_sheet(rules[0], outer * route.outer, route.outer > 1)
            task.rule = turned_rule(&own, task.turns, &turned)
        for inner in range(divide_up(array.shape[INNER], route.inner) if task.generations else 0):
            piece = part(array[0], OUTER, outer * route.outer, route.outer)
            piece = part(piece, INNER, inner * route.inner, route.inner)
            measure_piece(&scratch.sheet, &piece, route, task)
            step_piece(scratch, &piece, route, task)
    return True


cdef int step_array(Array* array, Task task, double most_vectors) noexcept nogil:
    """Step boards whose cells do not overlap. Unless the result is OK, they are left untouched."""
    cdef:
        Route route = choose_route(array, &task)
        Array piece = part(part(array[0], OUTER, 0, route.outer), INNER, 0, route.inner)
        Py_ssize_t row_cells = piece.shape[OUTER] * piece.shape[COLUMNS] * piece.shape[INNER]
        Py_ssize_t lanes = 0, narrow = 0, buffers
        double sheets = 1
        Scratch scratch
        uint8_t stack[STACK_BYTES]
        uint8_t* memory = stack
        Turned turned
        bint valid
    task.rule = turned_rule(task.rule, task.turns, &turned)
    measure_piece(&scratch.sheet, &piece, route, task)
    if cell_count(&piece) < cell_count(array):
        sheets = divide_up(cell_count(array), cell_count(&piece))
    if task.generations > 1:
        if sheets * sheet_bytes(&scratch.sheet) * task.generations > most_vectors * VECTOR:
            return TOO_LONG
    elif route.outer == 1 and sheet_bytes(&scratch.sheet) > WHOLE_BYTES:
        route.streamed_rows = 4 * divide_up(STREAMED_CELLS, 4 * 8 * scratch.sheet.stride)
        measure_piece(&scratch.sheet, &piece, route, task)

    if route.outer > 1:
        lanes = VECTOR * (max(<Py_ssize_t>LANE_CELLS, piece.shape[COLUMNS]) + 2 * VECTOR)
    scratch.by_columns = route.by_columns
    if not (route.by_columns or has_byte_rows(&piece)):
        scratch.narrow_rows = NARROWED_CELLS * (4 if route.outer > 1 else 1) // row_cells
        scratch.narrow_rows = max(scratch.narrow_rows, TURNED_ROWS if route.turned else 1)
        narrow = min(scratch.narrow_rows, scratch.sheet.rows) * row_cells
    buffers = buffers_bytes(&scratch.sheet)
    if buffers + lanes + narrow + VECTOR > STACK_BYTES:
        memory = <uint8_t*>PyMem_RawMalloc(buffers + lanes + narrow + VECTOR)
        if memory == NULL:
            return NO_MEMORY
    scratch.buffers = memory + (-<uintptr_t>memory & (VECTOR - 1))
    scratch.lanes = scratch.buffers + buffers
    scratch.narrow = scratch.lanes + lanes if narrow else NULL
    if route.outer > 1:
        memset(scratch.buffers, 0, buffers)  # dead seams are never mended

    if sheets == 1 and not (route.streamed_rows or task.limits or task.rule.each):
        valid = step_piece(&scratch, array, route, task)  # packing checks the cells
    else:
        valid = step_pieces(&scratch, array, route, task)
    if memory != stack:
        PyMem_RawFree(memory)
    return OK if valid else BAD_CELL


cdef int step_bytes(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride,
    int64_t generations, uint32_t mask, int wrap, bint skip,
) noexcept nogil:
    cdef:
        Array array = describe_bytes(cells, rows, columns, row_stride)
        Rule rule = rule_of_mask(mask)
    return step_array(&array, Task(generations, &rule, wrap, skip, NULL, 0), INFINITY)


def step_bytes_address():
    """For capi.pyx, which calls step_bytes in whichever engine is best."""
    return <uintptr_t>&step_bytes
