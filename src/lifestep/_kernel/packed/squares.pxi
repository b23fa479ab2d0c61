# A board small enough to stay in the registers, as the square of square.pxd.
# Needs: sheet.pxi, packing.pxi, strides.pxi, converting.pxi.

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
    """Pack in words of `size` cells, of which a row's last overlaps the one before."""
    cdef:
        Py_ssize_t columns = board.shape[COLUMNS], word, at
        uint64_t cells, seen = 0
        uint32_t bits, eight
        int row
    for row in range(board.shape[ROWS]):
        bits = 0
        for word in range(divide_up(columns, size)):
            at = min(word * size, columns - size)
            cells = word_at(<uint8_t*>board.cells + row * board.strides[ROWS] + at, size)
            # The product has the eight cells side by side in its top byte.
            eight = <uint32_t>((cells * word_at(BIT_OF_BYTE, 8)) >> 56)
            bits |= (eight << 24) >> at
            seen |= cells
        square.lanes[lane_of(row)] = bits
    return not seen & ~LOW_BITS


cdef inline void unpack_square(const Square* square, Array board, Py_ssize_t size) noexcept nogil:
    cdef:
        Py_ssize_t columns = board.shape[COLUMNS], word, at
        uint64_t cells
        uint32_t bits, eight
        int row
    for row in range(board.shape[ROWS]):
        bits = square.lanes[lane_of(row)]
        for word in range(divide_up(columns, size)):
            at = min(word * size, columns - size)
            eight = (bits << at) >> 24
            # Each byte keeps its own cell's bit, which the sum then carries to the byte's top bit.
            cells = (eight * LOW_BITS) & word_at(BIT_OF_MIRRORED_BYTE, 8)
            cells = ((cells + 0x7F * LOW_BITS) >> 7) & LOW_BITS
            memcpy(board.cells + row * board.strides[ROWS] + at, &cells, size)


cdef void repeat_square(
    const logic_t* logic, Square* square, const Square* allowed, int64_t generations
) noexcept nogil:
    cdef:
        Square cells
        int k
    for k in range(SQUARE_VECTORS):  # a copy that nothing else can see stays in registers
        cells.vectors[k] = square.vectors[k]
    for _ in range(generations):
        step_square(logic, &cells, allowed)
    for k in range(SQUARE_VECTORS):
        square.vectors[k] = cells.vectors[k]


cdef void run_square(
    const logic_t* logic, Square* square, const Square* allowed, int64_t generations, bint skip
) noexcept nogil:
    cdef Square earlier
    while skip and generations >= LOOK_EVERY:
        earlier = square[0]
        repeat_square(logic, square, allowed, 2)
        if memcmp(&earlier, square, sizeof(Square)) == 0:  # it has period 1 or 2
            generations %= 2
        else:
            repeat_square(logic, square, allowed, LOOK_EVERY - 2)
            generations -= LOOK_EVERY
    repeat_square(logic, square, allowed, generations)


cdef bint step_small_bytes(
    const Array* board, int64_t generations, const RuleCode* rule, bint skip
) noexcept nogil:
    """Step a board of adjacent bytes. False if one is not 0 or 1."""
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
        allowed.lanes[lane_of(row)] = UINT32_MAX << (SQUARE_SIDE - board.shape[COLUMNS])
    prepare_logic(&logic, rule)
    if rule.mask == LIFE:
        run_square(&logic.life, &square, &allowed, generations, skip)
    elif rule.table:
        run_square(&logic.by_table, &square, &allowed, generations, skip)
    else:
        run_square(&logic.by_count, &square, &allowed, generations, skip)
    if wide:
        unpack_square(&square, board[0], 8)
    else:
        unpack_square(&square, board[0], 1)
    return True


cdef bint step_small_board(
    const Array* board, int64_t generations, const RuleCode* rule, bint skip
) noexcept nogil:
    """Step a board with dead edges. False, with the board untouched, if a cell is not 0 or 1."""
    cdef:
        uint8_t narrowed[SQUARE_SIDE * SQUARE_SIDE]
        Py_ssize_t columns = board.shape[COLUMNS]
        Array copy = describe_bytes(narrowed, board.shape[ROWS], columns, columns)
    if has_byte_rows(board) and step_small_bytes(board, generations, rule, skip):
        return True
    return (
        convert_array(board, narrowed, INWARD)
        and step_small_bytes(&copy, generations, rule, skip)
        and convert_array(board, narrowed, OUTWARD)
    )


cdef inline bint is_small_board(const Array* array, int64_t generations, int wrap) noexcept nogil:
    return (
        generations > 2  # packing a square is dearer than packing strips
        and wrap == DEAD_EDGES
        and 3 < array.shape[ROWS] <= SQUARE_SIDE  # fewer rows are less work as strips
        and array.shape[COLUMNS] <= SQUARE_SIDE
        and array.shape[BOARDS] == array.shape[CHANNELS] == 1
    )
