# Stepping a caller's board from start to finish in one call. It reads from the top down.
# Needs: strides.pxi, converting.pxi, squares.pxi, scratch.pxi.

cdef enum:
    # Limits on the work that `try_step` takes on.
    LIST_CELLS = 1 << 18  # a list is copied to bytes, so this bounds the memory
    TINY_WORK = 1 << 17  # cell updates; fewer are over before the GIL could change hands
    TOO_LONG = -1  # a result, beside those of codes.pxd

    # Limits on the scratch memory, which keep one generation under 1 MiB.
    STACK_BYTES = 1 << 13
    WHOLE_BYTES = 7 << 16  # one generation of a larger sheet is streamed
    STREAMED_CELLS = 1 << 14  # the cells in a sheet for streaming
    NARROWED_CELLS = 1 << 15  # the cells that are copied to bytes at a time
    INTERLEAVED_BYTES = 300_000  # the largest interleaved sheet for one generation
    WIDEST_ROW = 100_000  # the cells in a row of a sheet, with all their channels
    SHEET_CHANNELS = 512  # the most on a sheet, if a row with all of them would be too wide


cdef struct Job:
    # What one call is to do to its boards.
    int64_t generations
    RuleCode rule
    int wrap
    bint skip
    bint checked  # whether the cells are known to be valid
    bint interleave


cdef struct Cut:
    # An array is cut into pieces of this size, which take the scratch sheet one after another.
    Py_ssize_t boards, channels
    Py_ssize_t streamed_rows  # or 0, to pack each piece whole


cdef object ndarray = np.ndarray


def try_step(board, int64_t generations, code, int wrap, bint skip, bint checked=False):
    """Step the board and return True, or leave it untouched and return False."""
    cdef:
        Job job = Job(generations, read_rule(code), wrap, skip, checked, False)
        bint done
    if type(board) is list:
        done = not job.rule.each and try_lists(<list>board, job)
    else:
        done = type(board) is ndarray and try_array(array_fields(board), job)
    if done and generations and not checked:  # if checked, this is one part of a larger call
        raise_any_interrupt(generations)
    return done


cdef bint try_lists(list board, Job job) except -1:
    """Copy the cells to bytes, step those, and copy them back."""
    cdef:
        Lists lists
        # One generation of a list is brief, and holding the GIL spares a second check of each cell.
        bint is_brief = job.generations == 1, done
    if not describe_lists(&lists, board) or lists.rows * lists.columns > LIST_CELLS:
        return False
    cdef:
        uint8_t* narrowed = <uint8_t*>PyMem_RawMalloc(lists.rows * lists.columns)
        Array array = describe_bytes(narrowed, lists.rows, lists.columns, lists.columns)
    try:
        if narrowed == NULL or shares_rows(board) or not narrow_lists(&lists, board, narrowed):
            return False
        done = step_array(&array, job, INFINITY) == OK if is_brief else try_cells(&array, job)
        if done and not widen_lists(&lists, board, narrowed, is_brief):
            raise RuntimeError("board changed while it was being stepped")
        return done
    finally:
        PyMem_RawFree(narrowed)


cdef bint try_array(const ArrayFields* board, Job job) except -1:
    cdef:
        Array array
        bint any_order = not job.rule.each
    if not (is_writable(board) and describe_array(&array, board, any_order)):
        return False
    if may_overlap(&array) or (job.rule.each and job.rule.boards != array.shape[BOARDS]):
        return False
    return try_cells(&array, job)


cdef bint try_cells(Array* array, Job job) except -1:
    cdef:
        double updates = <double>cell_count(array) * max(job.generations, 1)
        int result
    if not orient(array, &job):
        return False
    job.interleave = should_interleave(array, job)
    # A short row costs as much as one of 64 cells.
    if updates * max(1.0, 64.0 / array.shape[COLUMNS]) <= TINY_WORK:
        result = step_array(array, job, SLICE_VECTORS)
    else:
        with nogil:
            result = step_array(array, job, SLICE_VECTORS)
    return result == OK


# layout.py chooses the way round and the layout. Calling it is slow, so plain cases do not ask.

cdef bint orient(Array* array, Job* job) except -1:
    """See the boards whichever way round is quickest. False if their rule must be turned first."""
    cdef Py_ssize_t down = array.strides[ROWS], across = array.strides[COLUMNS]
    if not (array.shape[COLUMNS] > 1 and 0 < across < down):
        symmetry = memory_symmetry(array.shape[ROWS], array.shape[COLUMNS], down, across)
        if job.rule.table and any(symmetry):
            return job.checked  # a part of a larger call is stepped as it lies
        if symmetry.transposes:
            transpose_boards(array, job)
        if symmetry.flips_rows:
            flip_axis(array, ROWS)
        if symmetry.flips_columns:
            flip_axis(array, COLUMNS)
    if job.generations > 1 and array.shape[ROWS] > SQUARE_SIDE and array.shape[CHANNELS] == 1:
        shape = array.shape[BOARDS], array.shape[ROWS], array.shape[COLUMNS]
        if is_quicker_transposed(shape, VECTOR, job.generations, 1):
            if job.rule.table:
                return False
            transpose_boards(array, job)
    return True


cdef void transpose_boards(Array* array, Job* job) noexcept:
    swap_axes(array, ROWS, COLUMNS)
    if job.wrap == WRAP_ROWS:
        job.wrap = WRAP_COLUMNS
    elif job.wrap == WRAP_COLUMNS:
        job.wrap = WRAP_ROWS


cdef bint should_interleave(const Array* array, Job job) except -1:
    cdef Py_ssize_t rows = array.shape[ROWS], columns = array.shape[COLUMNS]
    if array.shape[BOARDS] == 1 or array.shape[CHANNELS] > 1:
        return False
    if job.generations <= 1 and (rows + 2) * (columns + 2) * VECTOR > INTERLEAVED_BYTES:
        return False
    own_tables = job.rule.each != NULL and job.rule.table != NULL
    return choose_layout(array.shape[BOARDS], rows, columns, VECTOR, not own_tables).interleaved


# From here on no Python is needed.

cdef int step_array(const Array* array, Job job, double most_vectors) noexcept nogil:
    """Step boards whose cells do not overlap. Unless the result is OK, they are left untouched."""
    cdef:
        Cut cut = choose_cut(array, job)
        Array piece = piece_of(array, cut, 0, 0)
        Scratch scratch
        uint8_t stack[STACK_BYTES]
        uint8_t* memory
        bint valid
    measure_scratch(&scratch, &piece, cut, job)
    if job.generations > 1 and vectors_to_step(&scratch, array, &piece, job) > most_vectors:
        return TOO_LONG  # Ctrl-C would have to wait
    if should_stream(&scratch, job):
        cut.streamed_rows = streamed_rows(&scratch)
        measure_scratch(&scratch, &piece, cut, job)

    memory = allocate_scratch(&scratch, &piece, stack)
    if memory == NULL:
        return NO_MEMORY
    valid = step_if_valid(&scratch, array, cut, job)
    if memory != stack:
        PyMem_RawFree(memory)
    return OK if valid else BAD_CELL


cdef inline bint step_if_valid(
    Scratch* scratch, const Array* array, Cut cut, Job job
) noexcept nogil:
    """Every cell is checked before the first is written."""
    cdef bint is_one_piece = (
        array.shape[BOARDS] <= cut.boards and array.shape[CHANNELS] <= cut.channels
    )
    if is_one_piece and job.generations and not (cut.streamed_rows or job.rule.each):
        return step_piece(scratch, array, cut, job)  # packing checks the cells
    if not (job.checked or array.is_bool or all_cells_valid(array)):  # any byte is a valid bool
        return False
    if job.generations:
        step_pieces(scratch, array, cut, job)
    return True


cdef void step_pieces(Scratch* scratch, const Array* array, Cut cut, Job job) noexcept nogil:
    cdef:
        Py_ssize_t along_boards, along_channels
        Array piece
        RuleCode all_rules = job.rule
    for along_boards in range(divide_up(array.shape[BOARDS], cut.boards)):
        job.rule = rule_of_sheet(all_rules, along_boards * cut.boards, job.interleave)
        for along_channels in range(divide_up(array.shape[CHANNELS], cut.channels)):
            piece = piece_of(array, cut, along_boards, along_channels)
            measure_scratch(scratch, &piece, cut, job)
            step_piece(scratch, &piece, cut, job)


cdef inline bint step_piece(
    Scratch* scratch, const Array* piece, Cut cut, Job job
) noexcept nogil:
    if fits_square(piece, job.generations, job.wrap):
        return step_as_square(piece, job.generations, &job.rule, job.skip)
    place_sheet(&scratch.sheet, scratch.buffers)
    if not cut.streamed_rows:
        return step_whole(scratch, piece, job.generations)
    step_streamed(scratch, piece, job.wrap & WRAP_ROWS)
    return True


# The size of a piece, and of the scratch memory for it.

cdef inline Cut choose_cut(const Array* array, Job job) noexcept nogil:
    cdef Cut cut = Cut(8 * VECTOR if job.interleave else 1, array.shape[CHANNELS], 0)
    if cut.channels > 1 and cut.channels * (array.shape[COLUMNS] + 16) > WIDEST_ROW:
        cut.channels = WIDEST_ROW // (array.shape[COLUMNS] + 16)
        cut.channels = max(1, min(cut.channels, <Py_ssize_t>SHEET_CHANNELS))
    return cut


cdef inline Array piece_of(
    const Array* array, Cut cut, Py_ssize_t along_boards, Py_ssize_t along_channels
) noexcept nogil:
    cdef Array boards = part(array[0], BOARDS, along_boards * cut.boards, cut.boards)
    return part(boards, CHANNELS, along_channels * cut.channels, cut.channels)


cdef inline double vectors_to_step(
    const Scratch* scratch, const Array* array, const Array* piece, Job job
) noexcept nogil:
    cdef double pieces = divide_up(cell_count(array), cell_count(piece))
    return pieces * sheet_bytes(&scratch.sheet) / VECTOR * job.generations


cdef inline bint should_stream(const Scratch* scratch, Job job) noexcept nogil:
    cdef bint is_large = sheet_bytes(&scratch.sheet) > WHOLE_BYTES
    return is_large and job.generations <= 1 and not job.interleave


cdef inline Py_ssize_t streamed_rows(const Scratch* scratch) noexcept nogil:
    """The height of a sheet for streaming: a multiple of four, which suits the inner loop."""
    return 4 * divide_up(STREAMED_CELLS, 4 * 8 * scratch.sheet.stride)


cdef inline void measure_scratch(
    Scratch* scratch, const Array* piece, Cut cut, Job job
) noexcept nogil:
    cdef:
        Sheet* sheet = &scratch.sheet
        Py_ssize_t rows = piece.shape[ROWS], channels = piece.shape[CHANNELS]
        Py_ssize_t columns = piece.shape[COLUMNS] * channels
        bint skip = job.skip and job.generations >= FEWEST_TO_SKIP and cut.channels == 1
    if cut.streamed_rows:
        rows = min(rows, cut.streamed_rows)
        job.wrap &= WRAP_COLUMNS  # `step_streamed` joins the top to the bottom itself
    measure_sheet(sheet, rows, columns, job.interleave, job.rule, job.wrap, skip)
    if channels > 1:
        set_channels(sheet, channels)


cdef inline uint8_t* allocate_scratch(
    Scratch* scratch, const Array* piece, uint8_t* stack
) noexcept nogil:
    """Returns `stack` if that is large enough, or else new memory, or NULL if there is none."""
    cdef:
        Py_ssize_t buffers = buffers_bytes(&scratch.sheet), lanes = room_for_lanes(&scratch.sheet)
        Py_ssize_t narrowed = 0, total
        uint8_t* memory = stack
    if not has_byte_rows(piece):
        scratch.narrow_rows = narrowed_rows(scratch, piece)
        narrowed = scratch.narrow_rows * piece.shape[BOARDS] * scratch.sheet.columns
    total = buffers + lanes + narrowed + VECTOR
    if total > STACK_BYTES:
        memory = <uint8_t*>PyMem_RawMalloc(total)
        if memory == NULL:
            return NULL
    scratch.buffers = memory + (-<uintptr_t>memory & (VECTOR - 1))  # the next aligned address
    scratch.lanes = scratch.buffers + buffers
    scratch.narrowed = scratch.lanes + lanes if narrowed else NULL
    if scratch.sheet.interleaved:
        memset(scratch.buffers, 0, buffers)  # its seams are never mended if the edges are dead
    return memory


cdef inline Py_ssize_t narrowed_rows(const Scratch* scratch, const Array* piece) noexcept nogil:
    cdef:
        Py_ssize_t cells = NARROWED_CELLS, rows
        bint is_transposed = 0 < piece.strides[ROWS] < piece.strides[COLUMNS]
    if scratch.sheet.interleaved:
        cells *= 4
    rows = cells // (piece.shape[BOARDS] * scratch.sheet.columns)
    rows = max(rows, TRANSPOSED_ROWS if is_transposed else 1)
    return min(rows, scratch.sheet.rows)


# The way in for compiled callers.

cdef int step_bytes(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride,
    int64_t generations, uint32_t mask, int wrap,
) noexcept nogil:
    cdef:
        Array array = describe_bytes(cells, rows, columns, row_stride)
        Job job = Job(generations, rule_of_mask(mask), wrap, True, False, False)
    return step_array(&array, job, INFINITY)


def step_bytes_address():
    """capi.pyx calls `step_bytes` by its address, in whichever engine is best."""
    return <uintptr_t>&step_bytes
