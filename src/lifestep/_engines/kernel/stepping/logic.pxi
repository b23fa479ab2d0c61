# The rules as bit logic.
#
# Life has a circuit for each kind of gate. The gates that read only the pair of rows serve both of
# its rows, as the compiler notices. The circuits came from a search, so they are best read as truth
# tables: tests/engines/test_neighbourhoods.py tries every input.

cdef struct Life:
    char nothing

cdef struct AnyRule:
    # The next state, by the number of live cells in the 3 x 3 block.
    vec if_dead[10]
    vec if_alive[10]

ctypedef fused rule_t:
    Life
    AnyRule


cdef struct Row:
    vec cells
    vec ones, twos  # each cell plus its left and right neighbours, in binary


cdef void tabulate(AnyRule* table, uint32_t rule) noexcept nogil:
    cdef int total
    for total in range(9):
        table.if_dead[total] = splat(0xFF * (rule >> total & 1))
        table.if_alive[total + 1] = splat(0xFF * (rule >> SURVIVAL + total & 1))


cdef inline Row sum_three(vec left, vec cells, vec right) noexcept nogil:
    cdef:
        Row row
        vec sides_differ = gate(xor(left, right))
    row.cells = cells
    if GATES == ANY_THREE_INPUTS:
        row.ones, row.twos = xor3(left, cells, right), any_gate(left, cells, right, 0xE8)
    else:
        row.ones, row.twos = xor(sides_differ, cells), select(sides_differ, cells, left)
    return row


cdef inline vec life_by_two_inputs(Row upper, Row lower, Row outer, vec cells) noexcept nogil:
    """Four shared gates and ten more."""
    cdef:
        vec odd = xor(upper.ones, lower.ones), one_two = xor(upper.twos, lower.twos)
        vec two_twos = and_(upper.twos, lower.twos), spoiler = xor(one_two, lower.ones)
        # A block of three or four has an odd number of twos just where its ones are not all alike.
        vec mixed = or_(odd, xor(upper.ones, outer.ones))
        vec missed = xor(mixed, xor(one_two, outer.twos))
        vec in_range = xor(two_twos, or_(mixed, spoiler))
    return and_(and_not(in_range, missed), or_(xor(odd, outer.ones), cells))


cdef inline vec life_by_truth_tables(Row upper, Row lower, Row outer, vec cells) noexcept nogil:
    """Three shared gates and four more."""
    cdef:
        vec first = any_gate(lower.twos, lower.ones, upper.twos, 0xB2)
        vec second = any_gate(first, lower.twos, upper.twos, 0x61)
        vec third = any_gate(first, lower.ones, upper.ones, 0xE7)
        vec missed = any_gate(second, select(third, first, outer.ones), outer.twos, 0x9E)
    # A block of three lives; a block of four keeps its centre.
    return any_gate(missed, xor3(upper.ones, lower.ones, outer.ones), cells, 0x0E)


cdef inline vec life_by_selects(Row upper, Row lower, Row outer, vec cells) noexcept nogil:
    """Six shared gates and five more."""
    cdef:
        # The pair of rows sums to 0...6; the comments list the sums that set each signal.
        vec odd = gate(xor(upper.ones, lower.ones))  # 1 3 5
        vec carried = gate(xor_and_not(upper.twos, lower.ones, odd))
        vec many = gate(select(carried, lower.twos, upper.twos))  # 4 5 6
        vec marker = gate(xor3(lower.twos, carried, odd))  # 1 2 5 6
        vec unlike = gate(select(outer.twos, gate(or_not(many, marker)), marker))
        vec adds_one = gate(and_not(outer.ones, gate(or_(many, odd))))
        vec kept = gate(select(gate(xor(odd, outer.ones)), odd, cells))
    return select(unlike, adds_one, kept)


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


cdef inline vec next_cells(
    const rule_t* rule, Row upper, Row lower, Row outer, vec cells
) noexcept nogil:
    """Step `cells`, which is one of the pair of rows; `outer` is the row on its other side."""
    if rule_t is AnyRule:
        return next_by_table(rule, upper, lower, outer, cells)
    elif GATES == ANY_THREE_INPUTS:
        return life_by_truth_tables(upper, lower, outer, cells)
    elif GATES == SELECTS:
        return life_by_selects(upper, lower, outer, cells)
    else:
        return life_by_two_inputs(upper, lower, outer, cells)
