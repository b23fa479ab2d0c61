# Which case of the logic a rule takes, and what that case is given.

cdef union Cases:
    # Room for whichever case it is.
    Life life
    ByCount by_count
    ByTable by_table


cdef void count_by(ByCount* counts, uint32_t mask) noexcept nogil:
    cdef int total
    for total in range(9):
        counts.if_dead[total] = splat(0xFF * (mask >> total & 1))
        counts.if_alive[total + 1] = splat(0xFF * (mask >> SURVIVAL + total & 1))


cdef void count_by_each(ByCount* counts, const uint32_t* masks, Py_ssize_t boards) noexcept nogil:
    """Give each board's bit of the vectors its own rule."""
    cdef:
        uint8_t planes[2 * SURVIVAL][VECTOR]
        Py_ssize_t board
        int bit
    memset(planes, 0, sizeof(planes))
    for board in range(boards):
        for bit in range(2 * SURVIVAL):
            planes[bit][board >> 3] |= (masks[board] >> bit & 1) << (board & 7)
    for bit in range(9):
        counts.if_dead[bit] = load(planes[bit])
        counts.if_alive[bit + 1] = load(planes[SURVIVAL + bit])


cdef inline void prepare_case(Cases* cases, const Rule* rule) noexcept nogil:
    """The case is Life if that is the mask, by table if there is one, and otherwise by count."""
    if rule.each:
        count_by_each(&cases.by_count, rule.each, rule.boards)
    elif rule.table:
        memcpy(cases.by_table.table, rule.table, TABLE_BYTES)
    elif rule.mask != LIFE:
        count_by(&cases.by_count, rule.mask)
