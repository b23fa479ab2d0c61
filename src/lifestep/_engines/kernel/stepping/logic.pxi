# The rules as bit logic, and the loop that applies them down one column of vectors.

cdef struct Life:
    char nothing

cdef struct AnyRule:
    # The next state, by the number of live cells in the 3 x 3 block.
    vec if_dead[10]
    vec if_alive[10]

ctypedef fused rule_t:
    Life
    AnyRule


# What the loop does on the side.

cdef struct Nothing:
    char nothing

cdef struct Changes:
    # Bits that differ from two generations ago.
    vec anywhere, top, bottom

cdef struct Fetching:
    uintptr_t ahead  # cells that will be wanted soon

ctypedef fused extra_t:
    Nothing
    Changes
    Fetching


cdef struct Row:
    vec cells
    vec ones, twos  # each cell plus its left and right neighbours, in binary


cdef void tabulate(AnyRule* table, uint32_t rule) noexcept nogil:
    cdef int total
    for total in range(9):
        table.if_dead[total] = splat(0xFF * (rule >> total & 1))
        table.if_alive[total + 1] = splat(0xFF * (rule >> SURVIVAL + total & 1))


cdef inline Row sum_row(const uint8_t* cells, Py_ssize_t pitch) noexcept nogil:
    cdef:
        Row row
        vec left = load(cells - pitch), right = load(cells + pitch)
        vec sides_differ = gate(xor(left, right))
    row.cells = load(cells)
    row.ones = xor(sides_differ, row.cells)
    row.twos = select(sides_differ, row.cells, left)
    return row


cdef inline vec next_by_life(Row upper, Row lower, Row outer, vec cells) noexcept nogil:
    """Life in eleven gates, of which the first six serve both rows of a pair.

    The circuit came from a search, so the last five are best read as a truth table:
    tests/engines/test_neighbourhoods.py tries every input.
    """
    cdef:
        # The pair of rows sums to 0...6; the comments list the sums that set each signal.
        vec odd = xor(upper.ones, lower.ones)  # 1 3 5
        vec carried = gate(xor_and_not(upper.twos, lower.ones, odd))
        vec no_overflow = gate(or_not(carried, upper.twos))
        vec twos = xor(carried, lower.twos)  # 2 3 6
        vec few = select(carried, twos, no_overflow)  # 0 1 2 3
        vec ones = select(no_overflow, odd, twos)  # 1 3 5 6
        # A block of three lives; a block of four keeps its centre.
        vec aim_for_three = gate(xor_and_not(ones, outer.ones, and_(cells, ones)))
        vec missed = xor3(twos, outer.twos, aim_for_three)
    return and_not(select(aim_for_three, few, cells), missed)


cdef inline vec look_up(const AnyRule* rule, int even, vec ones, vec cells) noexcept nogil:
    """The next state where the block's total is `even` or one more."""
    cdef vec if_even = rule.if_dead[even], if_odd = rule.if_alive[even + 1]
    if even > 0:
        if_even = select(cells, rule.if_alive[even], if_even)
    if even < 8:
        if_odd = select(cells, if_odd, rule.if_dead[even + 1])
    return select(ones, if_odd, if_even)


cdef inline vec next_by_table(
    const AnyRule* rule, Row upper, Row lower, Row outer, vec cells
) noexcept nogil:
    cdef:
        vec ones_differ = xor(upper.ones, lower.ones), twos_differ = xor(upper.twos, lower.twos)
        vec ones = xor(ones_differ, outer.ones)
        vec carried_twos = select(ones_differ, outer.ones, upper.ones)
        vec odd_twos = xor(twos_differ, outer.twos)
        vec carried_fours = select(twos_differ, outer.twos, upper.twos)
        vec twos = xor(carried_twos, odd_twos)
        vec more_fours = and_(carried_twos, odd_twos)
        vec below_four = select(twos, look_up(rule, 2, ones, cells), look_up(rule, 0, ones, cells))
        vec from_four = select(twos, look_up(rule, 6, ones, cells), look_up(rule, 4, ones, cells))
        vec without_fours = select(carried_fours, look_up(rule, 8, ones, cells), below_four)
    return select(xor(carried_fours, more_fours), from_four, without_fours)


cdef inline void write_row(
    const rule_t* rule, extra_t* extra, uint8_t* target, Row upper, Row lower, Row outer,
    vec cells,
) noexcept nogil:
    """Step `cells`, which is one of the pair of rows; `outer` is the row on its other side."""
    cdef vec result
    if rule_t is Life:
        result = next_by_life(upper, lower, outer, cells)
    else:
        result = next_by_table(rule, upper, lower, outer, cells)
    if extra_t is Changes:
        extra.bottom = xor(result, load(target))
        extra.anywhere = or_(extra.anywhere, extra.bottom)
    elif extra_t is Fetching:
        prefetch(extra.ahead)
        extra.ahead += 4 * VECTOR
    store(target, result)


cdef struct Walk:
    # A place in a column of vectors, with the sums of the next row to step and the one above it.
    const uint8_t* source
    uint8_t* target
    Py_ssize_t stride, pitch
    Row above, upper


cdef inline Walk step_pair(
    const rule_t* rule, extra_t* extra, Walk walk, bint at_top
) noexcept nogil:
    cdef:
        Row upper = walk.upper, lower = sum_row(walk.source + walk.stride, walk.pitch)
        Row below = sum_row(walk.source + 2 * walk.stride, walk.pitch)
    write_row(rule, extra, walk.target, upper, lower, walk.above, upper.cells)
    if extra_t is Changes:
        if at_top:
            extra.top = extra.bottom
    write_row(rule, extra, walk.target + walk.stride, upper, lower, below, lower.cells)
    walk.source += 2 * walk.stride
    walk.target += 2 * walk.stride
    walk.above, walk.upper = lower, below
    return walk


cdef inline void step_column(
    const rule_t* rule, extra_t* extra, const uint8_t* source, uint8_t* target,
    Py_ssize_t rows, Py_ssize_t stride, Py_ssize_t pitch,
) noexcept nogil:
    """Walk down in pairs of rows, so that each row is summed once and stays in registers."""
    cdef:
        Walk walk
        Py_ssize_t four
        Row lower
    walk.source, walk.target, walk.stride, walk.pitch = source, target, stride, pitch
    walk.above, walk.upper = sum_row(source - stride, pitch), sum_row(source, pitch)
    for four in range(rows >> 2):  # two pairs a turn spare the copying between registers
        walk = step_pair(rule, extra, step_pair(rule, extra, walk, four == 0), False)
    if rows & 2:
        walk = step_pair(rule, extra, walk, rows < 4)
    if rows & 1:
        lower = sum_row(walk.source + stride, pitch)
        write_row(rule, extra, walk.target, walk.upper, lower, walk.above, walk.upper.cells)
        if extra_t is Changes:
            if rows == 1:
                extra.top = extra.bottom


cdef void step_rows(
    const Sheet* sheet, const rule_t* rule, extra_t extra, const uint8_t* source, uint8_t* target,
    Py_ssize_t rows,
) noexcept nogil:
    """Compute every cell of some rows, leaving their seams unmended."""
    cdef Py_ssize_t stride = sheet.stride, pitch = sheet.pitch
    for _ in range(sheet.tiles):
        step_column(rule, &extra, source, target, rows, stride, pitch)
        source += VECTOR
        target += VECTOR
