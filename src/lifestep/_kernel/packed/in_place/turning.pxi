# Turning a rule with the boards, which are stepped whichever way round is quickest.

cdef enum:
    # How boards are seen, as bits: any flips, and then rows exchanged with columns.
    ROWS_FLIPPED = 1
    COLUMNS_FLIPPED = 2
    TRANSPOSED = 4


cdef struct Turned:
    Rule rule
    uint8_t table[TABLE_BYTES]


cdef inline int exchange_bits(int bits, int lower, int places) noexcept nogil:
    cdef int differ = (bits ^ bits >> places) & lower
    return bits ^ differ ^ differ << places


cdef void turn_table(const uint8_t* table, int turns, uint8_t* turned) noexcept nogil:
    """The table that does to the boards as they are seen what this one does to them as they are."""
    cdef int seen, block
    memset(turned, 0, TABLE_BYTES)
    for seen in range(8 * TABLE_BYTES):
        block = seen
        if turns & TRANSPOSED:
            block = exchange_bits(exchange_bits(block, 0o042, 2), 0o004, 4)
        if turns & COLUMNS_FLIPPED:
            block = exchange_bits(block, 0o111, 2)
        if turns & ROWS_FLIPPED:
            block = exchange_bits(block, 0o007, 6)
        turned[seen >> 3] |= in_table(table, block) << 7 - (seen & 7)


cdef inline const Rule* turned_rule(const Rule* rule, int turns, Turned* room) noexcept nogil:
    """Counts look the same every way round. The rules of a batch are turned one by one."""
    if not turns or not rule.table or rule.each:
        return rule
    turn_table(rule.table, turns, room.table)
    room.rule = Rule(FIRST_TABLE, &room.table[0], NULL, 0)
    return &room.rule
