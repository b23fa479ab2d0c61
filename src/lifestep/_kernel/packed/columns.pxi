# The inner loop, which takes a column of vectors through the gates of logic.pxd.
# Needs: sheet.pxi.

# The loop is compiled once for each of these, which say what else it does with each vector.

cdef struct Nothing:
    char unused

cdef struct Watching:
    # It notes the bits that differ from two generations ago: in any row, the first and the latest.
    vec anywhere, top, latest

cdef struct Fetching:
    uintptr_t ahead  # it prefetches the caller's cells from this address onwards

ctypedef fused extra_t:
    Nothing
    Watching
    Fetching


cdef inline RowSums sum_row(const uint8_t* cells, Py_ssize_t pitch) noexcept nogil:
    return sum_three(load(cells - pitch), load(cells), load(cells + pitch))


cdef inline void write_row(
    const logic_t* logic, extra_t* extra, uint8_t* target, RowSums upper, RowSums lower,
    RowSums outer, bint is_lower,
) noexcept nogil:
    cdef vec result = next_cells(logic, upper, lower, outer, is_lower)
    if extra_t is Watching:
        extra.latest = xor(result, load(target))
        extra.anywhere = or_(extra.anywhere, extra.latest)
    elif extra_t is Fetching:
        prefetch_near(<void*>extra.ahead)
        extra.ahead += 2 * VECTOR
    store(target, result)


# Rows are stepped in pairs, which need four rows of sums. Each of the pair has an `outer` row:
#
#     above   (outer to upper)
#     upper   stepped
#     lower   stepped
#     below   (outer to lower)

cdef struct Walk:
    # A place in a column of vectors, with the two rows of sums that it takes to the next pair.
    const uint8_t* source
    uint8_t* target
    Py_ssize_t stride, pitch
    RowSums above, upper


cdef inline Walk step_pair(
    const logic_t* logic, extra_t* extra, Walk walk, bint at_top
) noexcept nogil:
    cdef:
        RowSums upper = walk.upper, lower = sum_row(walk.source + walk.stride, walk.pitch)
        RowSums below = sum_row(walk.source + 2 * walk.stride, walk.pitch)
    write_row(logic, extra, walk.target, upper, lower, walk.above, False)
    if extra_t is Watching:
        if at_top:
            extra.top = extra.latest
    write_row(logic, extra, walk.target + walk.stride, upper, lower, below, True)
    walk.source += 2 * walk.stride
    walk.target += 2 * walk.stride
    walk.above, walk.upper = lower, below
    return walk


cdef inline void step_column(
    const logic_t* logic, extra_t* extra, const uint8_t* source, uint8_t* target,
    Py_ssize_t rows, Py_ssize_t stride, Py_ssize_t pitch,
) noexcept nogil:
    """Walk down in pairs of rows, so that each row is summed once and stays in registers."""
    cdef:
        Walk walk
        Py_ssize_t four
        RowSums lower
    walk.source, walk.target, walk.stride, walk.pitch = source, target, stride, pitch
    walk.above, walk.upper = sum_row(source - stride, pitch), sum_row(source, pitch)
    for four in range(rows >> 2):  # taking two pairs at a time spares copies between registers
        walk = step_pair(logic, extra, walk, four == 0)
        walk = step_pair(logic, extra, walk, False)
    if rows & 2:
        walk = step_pair(logic, extra, walk, rows < 4)
    if rows & 1:
        lower = sum_row(walk.source + stride, pitch)
        write_row(logic, extra, walk.target, walk.upper, lower, walk.above, False)
        if extra_t is Watching:
            if rows == 1:
                extra.top = extra.latest


cdef void step_rows(
    const Sheet* sheet, const logic_t* logic, extra_t extra, const uint8_t* source, uint8_t* target,
    Py_ssize_t rows,
) noexcept nogil:
    """Compute every cell of some rows, leaving their seams unmended."""
    cdef Py_ssize_t stride = sheet.stride, pitch = sheet.pitch
    for _ in range(sheet.bricks):
        step_column(logic, &extra, source, target, rows, stride, pitch)
        source += VECTOR
        target += VECTOR
