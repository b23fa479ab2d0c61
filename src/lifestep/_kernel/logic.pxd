# The gates: a rule as bit logic, which steps every bit of a vector at once.
#
# `sum_three` adds each cell of a row to the two beside it, and `next_cells` combines three such
# rows. Rows are stepped in pairs, since the gates that read only the pair serve both of its rows.
#
# There are three kinds of logic: Life, any other rule of counts, and a table. With `total` the
# number of live cells among the nine, every circuit for Life computes
#
#     total == 3 or (alive and total == 4)
#
# They came from a search for the fewest gates, so some of their signals mean nothing on their own.
# `next_by_count` shows the plain adders. tests/kernel/test_neighbourhoods.py tries every input.

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport LIFE, SURVIVAL, TABLE_BYTES, RuleCode


cdef struct Life:
    char unused  # Life needs no data, but C allows no empty struct

cdef struct ByCount:
    # The next state, by the number of live cells in the 3 x 3 block.
    vec if_dead[10]
    vec if_alive[10]

cdef struct ByTable:
    uint8_t table[TABLE_BYTES]

ctypedef fused logic_t:
    Life
    ByCount
    ByTable

cdef union Logic:
    # There is room for whichever of the three `prepare_logic` fills in.
    Life life
    ByCount by_count
    ByTable by_table


cdef inline void prepare_logic(Logic* logic, const RuleCode* rule) noexcept nogil:
    """Callers then use `life` if the mask is LIFE, `by_table` for a table, or else `by_count`."""
    cdef:
        int neighbours
        bint born, survives
    if rule.table:
        memcpy(logic.by_table.table, rule.table, TABLE_BYTES)
    elif rule.mask != LIFE:
        for neighbours in range(9):
            born = (rule.mask >> neighbours) & 1
            survives = (rule.mask >> (SURVIVAL + neighbours)) & 1
            logic.by_count.if_dead[neighbours] = splat(0xFF if born else 0)
            logic.by_count.if_alive[neighbours + 1] = splat(0xFF if survives else 0)


cdef struct Triples:
    # Each cell and the two beside it as an octal digit. Nibbles of `at_k` are for bits k and k + 4.
    vec at_0, at_1, at_2, at_3


cdef struct RowSums:
    # What the rows above and below need of a row. The compiler drops what a rule does not read.
    vec cells
    vec ones, twos  # each cell plus its left and right neighbours, in binary
    Triples triples


cdef inline Triples spread_three(vec left, vec cells, vec right) noexcept nogil:
    """Pair each cell with its right neighbour, then put the left neighbour above each pair."""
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


cdef inline RowSums sum_three(vec left, vec cells, vec right) noexcept nogil:
    cdef:
        RowSums row
        vec sides_differ = opaque(xor(left, right))
    row.cells, row.triples = cells, spread_three(left, cells, right)
    if GATES == ANY_THREE_INPUTS:
        row.ones, row.twos = xor3(left, cells, right), any_gate(left, cells, right, 0xE8)
    else:
        row.ones, row.twos = xor(sides_differ, cells), select(sides_differ, cells, left)
    return row


cdef inline vec life_by_two_inputs(
    RowSums upper, RowSums lower, RowSums outer, vec cells
) noexcept nogil:
    """For instruction sets whose gates take two inputs: four shared gates and ten more."""
    cdef:
        vec odd = xor(upper.ones, lower.ones), one_two = xor(upper.twos, lower.twos)
        vec two_twos = and_(upper.twos, lower.twos), spoiler = xor(one_two, lower.ones)
        # A block of three or four has an odd number of twos just where its ones are not all alike.
        vec mixed = or_(odd, xor(upper.ones, outer.ones))
        vec missed = xor(mixed, xor(one_two, outer.twos))
        vec in_range = xor(two_twos, or_(mixed, spoiler))
    return and_(and_not(in_range, missed), or_(xor(odd, outer.ones), cells))


cdef inline vec life_by_truth_tables(
    RowSums upper, RowSums lower, RowSums outer, vec cells
) noexcept nogil:
    """For AVX-512, which has every gate of three inputs: three shared gates and four more."""
    cdef:
        vec first = any_gate(lower.twos, lower.ones, upper.twos, 0xB2)
        vec second = any_gate(first, lower.twos, upper.twos, 0x61)
        vec third = any_gate(first, lower.ones, upper.ones, 0xE7)
        vec missed = any_gate(second, select(third, first, outer.ones), outer.twos, 0x9E)
    # A block of three lives; a block of four keeps its centre.
    return any_gate(missed, xor3(upper.ones, lower.ones, outer.ones), cells, 0x0E)


cdef inline vec life_by_selects(
    RowSums upper, RowSums lower, RowSums outer, vec cells
) noexcept nogil:
    """For NEON, which selects in one instruction: six shared gates and five more."""
    cdef:
        # The pair of rows sums to 0...6; the comments list the sums that set each signal.
        vec odd = opaque(xor(upper.ones, lower.ones))  # 1 3 5
        vec carried = opaque(xor_and_not(upper.twos, lower.ones, odd))
        vec many = opaque(select(carried, lower.twos, upper.twos))  # 4 5 6
        vec marker = opaque(xor3(lower.twos, carried, odd))  # 1 2 5 6
        vec unlike = opaque(select(outer.twos, opaque(or_not(many, marker)), marker))
        vec adds_one = opaque(and_not(outer.ones, opaque(or_(many, odd))))
        vec kept = opaque(select(opaque(xor(odd, outer.ones)), odd, cells))
    return select(unlike, adds_one, kept)


cdef inline vec by_total(const ByCount* rule, int even, vec ones, vec cells) noexcept nogil:
    """The next state where the block's total is `even` or one more."""
    cdef vec if_even = rule.if_dead[even], if_odd = rule.if_alive[even + 1]
    if even > 0:
        if_even = select(cells, rule.if_alive[even], if_even)
    if even < 8:
        if_odd = select(cells, if_odd, rule.if_dead[even + 1])
    return opaque(select(ones, opaque(if_odd), opaque(if_even)))


cdef inline vec next_by_count(
    const ByCount* rule, RowSums upper, RowSums lower, RowSums outer, vec cells
) noexcept nogil:
    cdef:
        vec ones_differ = opaque(xor(upper.ones, lower.ones))
        vec twos_differ = opaque(xor(upper.twos, lower.twos))
        vec ones = opaque(xor(ones_differ, outer.ones))
        vec carried_twos = opaque(select(ones_differ, outer.ones, upper.ones))
        vec odd_twos = opaque(xor(twos_differ, outer.twos))
        vec carried_fours = opaque(select(twos_differ, outer.twos, upper.twos))
        vec twos = opaque(xor(carried_twos, odd_twos))
        vec more_fours = and_(carried_twos, odd_twos)
        vec to_three = select(twos, by_total(rule, 2, ones, cells), by_total(rule, 0, ones, cells))
        vec from_four = select(twos, by_total(rule, 6, ones, cells), by_total(rule, 4, ones, cells))
        vec without_fours = select(carried_fours, by_total(rule, 8, ones, cells), to_three)
    return select(opaque(xor(carried_fours, more_fours)), from_four, without_fours)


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
    """A look-up takes a byte for each cell, so the eight bits of a byte go one after another."""
    cdef vec low_bits = push_four(rule, splat(0), above, middle, below, False)
    return push_four(rule, low_bits, above, middle, below, True)


cdef inline vec next_cells(
    const logic_t* rule, RowSums upper, RowSums lower, RowSums outer, bint is_lower
) noexcept nogil:
    """Step the upper or the lower of a pair of rows. `outer` is the row on its other side."""
    cdef vec cells = lower.cells if is_lower else upper.cells
    if logic_t is ByTable:
        if is_lower:
            return next_by_table(rule, upper.triples, lower.triples, outer.triples)
        return next_by_table(rule, outer.triples, upper.triples, lower.triples)
    elif logic_t is ByCount:
        return next_by_count(rule, upper, lower, outer, cells)
    elif GATES == ANY_THREE_INPUTS:
        return life_by_truth_tables(upper, lower, outer, cells)
    elif GATES == SELECTS:
        return life_by_selects(upper, lower, outer, cells)
    else:
        return life_by_two_inputs(upper, lower, outer, cells)
