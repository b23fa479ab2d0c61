# A board small enough to stay in the registers, as the square of square.pxd.
# Needs: strides.pxi, converting.pxi.

cdef enum:
    LOOK_EVERY = 32  # generations between looks at whether a square has settled


cdef extern from *:
    """
    static const uint8_t BIT_OF_BYTE[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    static const uint8_t BIT_OF_MIRRORED_BYTE[8] = {128, 64, 32, 16, 8, 4, 2, 1};
    """
    const uint8_t BIT_OF_BYTE[8]
    const uint8_t BIT_OF_MIRRORED_BYTE[8]


cdef inline uint64_t word_at(const uint8_t* source) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, source, 8)
    return word


cdef inline uint32_t pack_row(const uint8_t* cells, Py_ssize_t columns) noexcept nogil:
    """Cells are read eight at a time, so up to seven past the end of the row come too."""
    cdef:
        Py_ssize_t at
        uint32_t bits = 0, eight
    for at in range(0, columns, 8):
        # The product has the eight cells side by side in its top byte.
        eight = <uint32_t>((word_at(cells + at) * word_at(BIT_OF_BYTE)) >> 56)
        bits |= (eight << 24) >> at
    return bits


cdef inline void unpack_row(uint32_t bits, uint8_t* cells, Py_ssize_t columns) noexcept nogil:
    """Up to seven bytes past the end of the row are overwritten too."""
    cdef:
        Py_ssize_t at
        uint64_t word
        uint32_t eight
    for at in range(0, columns, 8):
        eight = (bits << at) >> 24
        # Each byte keeps its own cell's bit, which the sum then carries to the byte's top bit.
        word = (eight * LOW_BITS) & word_at(BIT_OF_MIRRORED_BYTE)
        word = ((word + 0x7F * LOW_BITS) >> 7) & LOW_BITS
        memcpy(cells + at, &word, 8)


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


cdef bint step_as_square(
    const Array* board, int64_t generations, const RuleCode* rule, bint skip
) noexcept nogil:
    """Step a board with dead edges. False, with the board untouched, if a cell is not 0 or 1."""
    cdef:
        uint8_t narrowed[SQUARE_SIDE * SQUARE_SIDE + 8]
        Py_ssize_t rows = board.shape[ROWS], columns = board.shape[COLUMNS]
        uint32_t row_mask = UINT32_MAX << (SQUARE_SIDE - columns)
        Square square, allowed
        Logic logic
        int row
    if not convert_array(board, narrowed, INWARD):
        return False
    memset(&narrowed[rows * columns], 0, 8)
    memset(&square, 0, sizeof(Square))
    memset(&allowed, 0, sizeof(Square))
    for row in range(rows):
        square.lanes[lane_of(row)] = pack_row(&narrowed[row * columns], columns) & row_mask
        allowed.lanes[lane_of(row)] = row_mask
    prepare_logic(&logic, rule)
    if rule.mask == LIFE:
        run_square(&logic.life, &square, &allowed, generations, skip)
    elif rule.table:
        run_square(&logic.by_table, &square, &allowed, generations, skip)
    else:
        run_square(&logic.by_count, &square, &allowed, generations, skip)
    for row in range(rows):
        unpack_row(square.lanes[lane_of(row)], &narrowed[row * columns], columns)
    return convert_array(board, narrowed, OUTWARD)


cdef inline bint fits_square(const Array* array, int64_t generations, int wrap) noexcept nogil:
    return (
        generations > 2  # packing a square is dearer than packing strips
        and wrap == DEAD_EDGES
        and 3 < array.shape[ROWS] <= SQUARE_SIDE  # fewer rows are less work as strips
        and array.shape[COLUMNS] <= SQUARE_SIDE
        and array.shape[BOARDS] == array.shape[CHANNELS] == 1
    )
