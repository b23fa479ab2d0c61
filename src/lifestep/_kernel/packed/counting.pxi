# Counting and comparing boards without unpacking them.
# Needs: sheet.pxi, skipping.pxi, sweep.pxi, packing.pxi.

cdef enum:
    SUMMED_ROWS = 31  # This many counts of up to 8 cannot overflow a byte.


cdef int64_t count_strips(const Sheet* sheet, const uint8_t* cells) noexcept nogil:
    cdef:
        Py_ssize_t piece, brick, top, offset, row, lane, stride = sheet.stride
        uint8_t lanes[VECTOR]
        uint16_t subtotal
        int64_t total = 0
        vec real, counts
    for piece in range(divide_up(sheet.rows, SUMMED_ROWS)):
        for brick in range(sheet.bricks):
            top, offset = piece * SUMMED_ROWS, brick * VECTOR
            real, counts = real_cells(sheet, offset), splat(0)
            for row in range(top, min(top + SUMMED_ROWS, sheet.rows)):
                counts = add(counts, count_bits(and_(load(cells + row * stride + offset), real)))
            store(lanes, counts)
            subtotal = 0
            for lane in range(VECTOR):
                subtotal += lanes[lane]
            total += subtotal
    return total


cdef void count_interleaved(
    const Sheet* sheet, const uint8_t* cells, int64_t* totals, Py_ssize_t boards
) noexcept nogil:
    """Count in nibbles, which hold two boards to a byte, then in bytes, and then in the totals."""
    cdef:
        Py_ssize_t left = sheet.rows * sheet.columns, in_bytes = 0, count, board
        CellCursor cursor = cursor_at(sheet, cells, 0, 0)
        uint8_t lanes[8][VECTOR]
        vec nibbles[4]
        vec bytes_of[8]
        vec bits
        int k
    memset(totals, 0, boards * sizeof(int64_t))
    memset(bytes_of, 0, sizeof(bytes_of))
    while left:
        count = min(left, 15)
        for k in range(4):
            nibbles[k] = splat(0)
        for _ in range(count):
            bits = load(next_cell(&cursor))
            for k in range(4):
                nibbles[k] = add(nibbles[k], and_(shift_right(bits, k), splat(0x11)))
        for k in range(4):
            bytes_of[k] = add(bytes_of[k], and_(nibbles[k], splat(0x0F)))
            bytes_of[k + 4] = add(bytes_of[k + 4], high_nibble(nibbles[k]))
        left -= count
        in_bytes += count
        if in_bytes == 255 or not left:
            for k in range(8):
                store(lanes[k], bytes_of[k])
                bytes_of[k] = splat(0)
            for board in range(boards):
                totals[board] += lanes[board & 7][board >> 3]
            in_bytes = 0


cdef void count_boards(
    const Sheet* sheet, const uint8_t* cells, int64_t* totals, Py_ssize_t boards
) noexcept nogil:
    if sheet.interleaved:
        count_interleaved(sheet, cells, totals, boards)
    else:
        totals[0] = count_strips(sheet, cells)


cdef inline vec band_differences(
    const Sheet* sheet, const uint8_t* a, const uint8_t* b, Py_ssize_t band
) noexcept nogil:
    """The bits of the boards that differ in a band. A lone board's are all set, or none."""
    cdef:
        Py_ssize_t brick, row, at
        vec in_brick, in_band = splat(0)
    for brick in range(sheet.bricks):
        in_brick = splat(0)
        for row in range(band * BAND, min((band + 1) * BAND, sheet.rows)):
            at = row * sheet.stride + brick * VECTOR
            in_brick = or_(in_brick, xor(load(a + at), load(b + at)))
        if sheet.interleaved:
            in_band = or_(in_band, in_brick)
        elif any_bit(and_(in_brick, real_cells(sheet, brick * VECTOR))):
            return splat(0xFF)
    return in_band


cdef vec equal_boards(
    const Sheet* sheet, int present, const uint8_t* other, vec candidates
) noexcept nogil:
    """Those of the candidates that are the same in `other`. Board n is bit n of a vector."""
    cdef:
        Py_ssize_t band
        int asleep
    # The bands that are awake go first, since they are the likeliest to differ.
    for asleep in range(2):
        for band in range(sheet.bands):
            if band_is_awake(sheet, present, band) == asleep:
                continue
            candidates = and_not(
                candidates, band_differences(sheet, sheet.cells[present], other, band)
            )
            if not any_bit(candidates):
                return candidates
    return candidates


cdef inline bint has_board(const uint8_t* bits, Py_ssize_t board) noexcept nogil:
    return (bits[board // 8] >> (board % 8)) & 1


cdef vec boards_not_met(const int64_t* met_at, Py_ssize_t boards) noexcept nogil:
    cdef:
        uint8_t bits[VECTOR]
        Py_ssize_t board
    memset(bits, 0, VECTOR)
    for board in range(boards):
        if met_at[board] < 0:
            bits[board // 8] |= 1 << (board % 8)
    return load(bits)


cdef void note_meetings(vec met, int64_t time, int64_t* met_at, Py_ssize_t boards) noexcept nogil:
    cdef:
        uint8_t bits[VECTOR]
        Py_ssize_t board
    store(bits, met)
    for board in range(boards):
        if has_board(bits, board):
            met_at[board] = time


cdef void step_and_compare(
    const Sheet* sheet, uint64_t clock, int lag, uint8_t* changed
) noexcept nogil:
    """Take one generation. In a spare sheet, mark the cells that differ from `lag` (1 or 2) ago."""
    cdef:
        const uint8_t* earlier = sheet.cells[clock & 1] - first_cell(sheet)
        const uint8_t* new = sheet.cells[(clock + 1) & 1] - first_cell(sheet)
        Py_ssize_t vector, at
    if lag == 2:  # That generation is in the buffer which is about to be overwritten.
        memcpy(changed, new, sheet_bytes(sheet))
        earlier = changed
    advance_sheet(sheet, clock, 1)
    for vector in range(sheet_bytes(sheet) // VECTOR):
        at = vector * VECTOR
        store(changed + at, xor(load(earlier + at), load(new + at)))


cdef void tally_bits(
    const uint8_t* changed, Py_ssize_t size, uint8_t* tallies, Py_ssize_t plane_gap
) noexcept nogil:
    """Add bit k of each byte to the same byte of plane k of the tallies."""
    cdef:
        Py_ssize_t vector
        uint8_t* tally
        vec bits
        int k
    for vector in range(size // VECTOR):
        bits = load(changed + vector * VECTOR)
        if any_bit(bits):
            for k in range(8):
                tally = tallies + k * plane_gap + vector * VECTOR
                store(tally, add(load(tally), bit_plane(bits, k)))


cdef inline uint64_t scramble(uint64_t word) noexcept nogil:
    word = (word ^ (word >> 32)) * 0x9E3779B97F4A7C15ULL
    word = (word ^ (word >> 29)) * 0xBF58476D1CE4E5B9ULL
    return word ^ (word >> 32)


cdef uint64_t fingerprint_strips(const Sheet* sheet, const uint8_t* cells) noexcept nogil:
    """A sum over the words that hold live cells, each scrambled with its place."""
    cdef:
        Py_ssize_t row, brick, word, at
        uint64_t words[VECTOR >> 3]
        uint64_t total = 0
        vec bits
    for row in range(sheet.rows):
        for brick in range(sheet.bricks):
            at = row * sheet.stride + brick * VECTOR
            bits = load(cells + at)
            if any_bit(bits):
                store(<uint8_t*>words, and_(bits, real_cells(sheet, brick * VECTOR)))
                for word in range(VECTOR // 8):
                    if words[word]:
                        total += scramble(words[word] + scramble(at + word))
    return total
