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
        uint8_t bytes_of[8][3][VECTOR]  # by a board's bit, the byte of its mask, the board's byte
        Py_ssize_t board
        int bit, k
        vec plane
    memset(bytes_of, 0, sizeof(bytes_of))
    for board in range(boards):
        for k in range(3):
            bytes_of[board & 7][k][board >> 3] = <uint8_t>(masks[board] >> 8 * k)
    for bit in range(2 * SURVIVAL):
        plane = splat(0)
        for k in range(8):
            plane = push_bit(plane, shift_left(load(bytes_of[k][bit >> 3]), 7 - (bit & 7)))
        if bit < SURVIVAL:
            counts.if_dead[bit] = plane
        else:
            counts.if_alive[bit - SURVIVAL + 1] = plane


cdef inline void prepare_case(Cases* cases, const Rule* rule) noexcept nogil:
    """The case is Life if that is the mask, by table if there is one, and otherwise by count."""
    if rule.each:
        count_by_each(&cases.by_count, rule.each, rule.boards)
    elif rule.table:
        memcpy(cases.by_table.table, rule.table, TABLE_BYTES)
    elif rule.mask != LIFE:
        count_by(&cases.by_count, rule.mask)
