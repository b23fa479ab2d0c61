# A board that fits the registers.

cdef enum:
    LOOK_EVERY = 32  # generations between looks at whether a square has settled


cdef extern from *:
    """
    static const uint8_t BIT_OF_BYTE[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    static const uint8_t BIT_OF_MIRRORED_BYTE[8] = {128, 64, 32, 16, 8, 4, 2, 1};
    """
    const uint8_t BIT_OF_BYTE[8]
    const uint8_t BIT_OF_MIRRORED_BYTE[8]


cdef inline uint64_t word_at(const uint8_t* source, Py_ssize_t size) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, source, size)
    return word


cdef inline bint pack_square(Square* square, const Array* board, Py_ssize_t size) noexcept nogil:
    """In words of `size` cells, of which a row's last overlaps the one before."""
    cdef:
        Py_ssize_t columns = board.shape[COLUMNS], word, at
        uint64_t cells, seen = 0
        uint32_t bits
        int row
    for row in range(board.shape[ROWS]):
        bits = 0
        for word in range(divide_up(columns, size)):
            at = min(word * size, columns - size)
            cells = word_at(<uint8_t*>board.cells + row * board.strides[ROWS] + at, size)
            # The product has the eight cells side by side in its top byte.
            bits |= <uint32_t>(cells * word_at(BIT_OF_BYTE, 8) >> 56) << 24 >> at
            seen |= cells
        square.lanes[lane_of(row)] = bits
    return not seen & ~LOW_BITS


cdef inline void unpack_square(const Square* square, Array board, Py_ssize_t size) noexcept nogil:
    cdef:
        Py_ssize_t columns = board.shape[COLUMNS], word, at
        uint64_t cells
        uint32_t bits
        int row
    for row in range(board.shape[ROWS]):
        bits = square.lanes[lane_of(row)]
        for word in range(divide_up(columns, size)):
            at = min(word * size, columns - size)
            cells = (bits << at >> 24) * LOW_BITS & word_at(BIT_OF_MIRRORED_BYTE, 8)
            cells = cells + 0x7F * LOW_BITS >> 7 & LOW_BITS
            memcpy(board.cells + row * board.strides[ROWS] + at, &cells, size)


cdef void repeat_square(
    const logic_t* rule, Square* square, const Square* allowed, int64_t generations
) noexcept nogil:
    cdef:
        Square cells
        int k
    for k in range(SQUARE_VECTORS):  # a copy that nothing else can see stays in registers
        cells.vectors[k] = square.vectors[k]
    for _ in range(generations):
        step_square(rule, &cells, allowed)
    for k in range(SQUARE_VECTORS):
        square.vectors[k] = cells.vectors[k]


cdef void settle_square(
    const logic_t* rule, Square* square, const Square* allowed, Task task
) noexcept nogil:
    cdef Square earlier
    while task.skip and task.generations >= LOOK_EVERY:
        earlier = square[0]
        repeat_square(rule, square, allowed, 2)
        if memcmp(&earlier, square, sizeof(Square)) == 0:
            task.generations &= 1
        else:
            repeat_square(rule, square, allowed, LOOK_EVERY - 2)
            task.generations -= LOOK_EVERY
    repeat_square(rule, square, allowed, task.generations)


cdef bint step_as_square(const Array* board, Task task) noexcept nogil:
    """A board of adjacent bytes. False if one is not 0 or 1."""
    cdef:
        Square square, allowed
        Logic logic
        bint wide = board.shape[COLUMNS] >= 8
        int row
    memset(&square, 0, sizeof(Square))
    if not (pack_square(&square, board, 8) if wide else pack_square(&square, board, 1)):
        return False
    memset(&allowed, 0, sizeof(Square))
    for row in range(board.shape[ROWS]):
        allowed.lanes[lane_of(row)] = ~<uint32_t>0 << SQUARE_SIDE - board.shape[COLUMNS]
    prepare_logic(&logic, task.rule)
    if task.rule.mask == LIFE:
        settle_square(&logic.life, &square, &allowed, task)
    elif task.rule.table:
        settle_square(&logic.by_table, &square, &allowed, task)
    else:
        settle_square(&logic.by_count, &square, &allowed, task)
    if wide:
        unpack_square(&square, board[0], 8)
    else:
        unpack_square(&square, board[0], 1)
    return True
