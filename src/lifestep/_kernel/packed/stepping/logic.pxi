# The rules as bit logic, in three cases: Life, other rules of counts, and tables.
#
# Life has a circuit for each kind of gate. The gates that read only the pair of rows serve both of
# its rows, as the compiler notices. The circuits came from a search, so they are best read as truth
# tables: tests/engines/test_neighbourhoods.py tries every input.

cdef struct Life:
    char nothing

cdef struct ByCount:
    # The next state, by the number of live cells in the 3 x 3 block.
    vec if_dead[10]
    vec if_alive[10]

cdef struct ByTable:
    uint8_t table[TABLE_BYTES]

ctypedef fused rule_t:
    Life
    ByCount
    ByTable


cdef struct Triples:
    # Each cell and the two beside it as an octal digit. Nibbles of `at_k` are for bits k and k + 4.
    vec at_0, at_1, at_2, at_3


cdef struct Row:
    # The compiler leaves out whatever a rule does not read.
    vec cells
    vec ones, twos  # each cell plus its left and right neighbours, in binary
    Triples triples


cdef inline Triples spread_three(vec left, vec cells, vec right) noexcept nogil:
    """Bits of cells and their right neighbours make pairs, and the left ones join those."""
    cdef:
        vec even = merge(0x55, right, add(cells, cells))
        vec odd = merge(0x55, shift_right(right, 1), cells)
        vec even_left = and_(left, splat(0x55)), odd_left = and_not(left, splat(0x55))
        Triples triples
    triples.at_0 = merge(0x33, even, shift_left(even_left, 2))
    triples.at_1 = merge(0x33, odd, add(odd_left, odd_left))
    triples.at_2 = merge(0x33, shift_right(even, 2), even_left)
    triples.at_3 = merge(0x33, shift_right(odd, 2), shift_right(odd_left, 1))
    return triples


cdef inline Row sum_three(vec left, vec cells, vec right) noexcept nogil:
    cdef:
        Row row
        vec sides_differ = gate(xor(left, right))
    row.cells, row.triples = cells, spread_three(left, cells, right)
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


cdef inline vec by_total(const ByCount* rule, int even, vec ones, vec cells) noexcept nogil:
    """The next state where the block's total is `even` or one more."""
    cdef vec if_even = rule.if_dead[even], if_odd = rule.if_alive[even + 1]
    if even > 0:
        if_even = select(cells, rule.if_alive[even], if_even)
    if even < 8:
        if_odd = select(cells, if_odd, rule.if_dead[even + 1])
    return gate(select(ones, gate(if_odd), gate(if_even)))


cdef inline vec next_by_count(
    const ByCount* rule, Row upper, Row lower, Row outer, vec cells
) noexcept nogil:
    cdef:
        vec ones_differ = gate(xor(upper.ones, lower.ones))
        vec twos_differ = gate(xor(upper.twos, lower.twos))
        vec ones = gate(xor(ones_differ, outer.ones))
        vec carried_twos = gate(select(ones_differ, outer.ones, upper.ones))
        vec odd_twos = gate(xor(twos_differ, outer.twos))
        vec carried_fours = gate(select(twos_differ, outer.twos, upper.twos))
        vec twos = gate(xor(carried_twos, odd_twos))
        vec more_fours = and_(carried_twos, odd_twos)
        vec to_three = select(twos, by_total(rule, 2, ones, cells), by_total(rule, 0, ones, cells))
        vec from_four = select(twos, by_total(rule, 6, ones, cells), by_total(rule, 4, ones, cells))
        vec without_fours = select(carried_fours, by_total(rule, 8, ones, cells), to_three)
    return select(gate(xor(carried_fours, more_fours)), from_four, without_fours)


cdef inline vec by_nibbles(
    const ByTable* rule, vec above, vec middle, vec below, bint high
) noexcept nogil:
    if high:
        above, middle, below = high_nibble(above), high_nibble(middle), high_nibble(below)
    else:
        above, middle, below = and_(above, splat(7)), and_(middle, splat(7)), and_(below, splat(7))
    return look_up(rule.table, join_octal(above, middle), below)


cdef inline vec push_four(
    const ByTable* rule, vec bits, Triples above, Triples middle, Triples below, bint high
) noexcept nogil:
    cdef vec first = by_nibbles(rule, above.at_0, middle.at_0, below.at_0, high)
    bits = push_bit(bits, first) if high else first
    bits = push_bit(bits, by_nibbles(rule, above.at_1, middle.at_1, below.at_1, high))
    bits = push_bit(bits, by_nibbles(rule, above.at_2, middle.at_2, below.at_2, high))
    return push_bit(bits, by_nibbles(rule, above.at_3, middle.at_3, below.at_3, high))


cdef inline vec next_by_table(
    const ByTable* rule, Triples above, Triples middle, Triples below
) noexcept nogil:
    """Each bit of the vector in turn has the bytes to itself, and is looked up in them."""
    cdef vec low_bits = push_four(rule, splat(0), above, middle, below, False)
    return push_four(rule, low_bits, above, middle, below, True)


cdef inline vec next_cells(
    const rule_t* rule, Row upper, Row lower, Row outer, bint is_lower
) noexcept nogil:
    """Step one of the pair of rows; `outer` is the row on its other side."""
    cdef vec cells = lower.cells if is_lower else upper.cells
    if rule_t is ByTable:
        if is_lower:
            return next_by_table(rule, upper.triples, lower.triples, outer.triples)
        return next_by_table(rule, outer.triples, upper.triples, lower.triples)
    elif rule_t is ByCount:
        return next_by_count(rule, upper, lower, outer, cells)
    elif GATES == ANY_THREE_INPUTS:
        return life_by_truth_tables(upper, lower, outer, cells)
    elif GATES == SELECTS:
        return life_by_selects(upper, lower, outer, cells)
    else:
        return life_by_two_inputs(upper, lower, outer, cells)
