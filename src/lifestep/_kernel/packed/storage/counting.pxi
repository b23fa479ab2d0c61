# Counting and comparing boards without unpacking them.

cdef enum:
    SUMMED_ROWS = 31  # so many bytes of up to 8 cannot overflow a byte


cdef int64_t count_strips(const Sheet* sheet, const uint8_t* cells) noexcept nogil:
    cdef:
        Py_ssize_t piece, tile, top, offset, row, lane, stride = sheet.stride
        uint8_t lanes[VECTOR]
        uint16_t subtotal
        int64_t total = 0
        vec real, counts
    for piece in range(divide_up(sheet.rows, SUMMED_ROWS)):
        for tile in range(sheet.tiles):
            top, offset = piece * SUMMED_ROWS, tile * VECTOR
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
    cdef:
        Py_ssize_t row, tile, board, pending = 0
        uint8_t lanes[8][VECTOR]
        vec counts[8]
        vec bits
        int k
    memset(totals, 0, boards * sizeof(int64_t))
    memset(counts, 0, sizeof(counts))
    for row in range(sheet.rows):
        for tile in range(sheet.tiles):
            bits = load(cells + row * sheet.stride + tile * VECTOR)
            for k in range(8):
                counts[k] = add(counts[k], bit_plane(bits, k))
            pending += 1
            if pending == 255 or (row + 1 == sheet.rows and tile + 1 == sheet.tiles):
                for k in range(8):
                    store(lanes[k], counts[k])
                    counts[k] = splat(0)
                for board in range(boards):
                    totals[board] += lanes[board & 7][board >> 3]
                pending = 0


cdef bint match_strips(const Sheet* sheet, const uint8_t* a, const uint8_t* b) noexcept nogil:
    cdef:
        Py_ssize_t band, tile, row, at
        vec differences
    for band in range(sheet.bands):
        for tile in range(sheet.tiles):
            differences = splat(0)
            for row in range(band * BAND, min((band + 1) * BAND, sheet.rows)):
                at = row * sheet.stride + tile * VECTOR
                differences = or_(differences, xor(load(a + at), load(b + at)))
            if any_bit(and_(differences, real_cells(sheet, tile * VECTOR))):
                return False
    return True


cdef void match_interleaved(
    const Sheet* sheet, const uint8_t* a, const uint8_t* b, uint8_t* same, Py_ssize_t boards
) noexcept nogil:
    cdef:
        Py_ssize_t row, tile, at, board
        uint8_t lanes[VECTOR]
        vec differences = splat(0)
    for row in range(sheet.rows):
        for tile in range(sheet.tiles):
            at = row * sheet.stride + tile * VECTOR
            differences = or_(differences, xor(load(a + at), load(b + at)))
    store(lanes, differences)
    for board in range(boards):
        same[board] = ~lanes[board >> 3] >> (board & 7) & 1


cdef inline uint64_t scramble(uint64_t word) noexcept nogil:
    word = (word ^ word >> 32) * 0x9E3779B97F4A7C15ULL
    word = (word ^ word >> 29) * 0xBF58476D1CE4E5B9ULL
    return word ^ word >> 32


cdef uint64_t fingerprint_strips(const Sheet* sheet, const uint8_t* cells) noexcept nogil:
    """A sum over the words that hold live cells, each scrambled with its place."""
    cdef:
        Py_ssize_t row, tile, word, at
        uint64_t words[VECTOR >> 3]
        uint64_t total = 0
        vec bits
    for row in range(sheet.rows):
        for tile in range(sheet.tiles):
            at = row * sheet.stride + tile * VECTOR
            bits = load(cells + at)
            if any_bit(bits):
                store(<uint8_t*>words, and_(bits, real_cells(sheet, tile * VECTOR)))
                for word in range(VECTOR // 8):
                    if words[word]:
                        total += scramble(words[word] + scramble(at + word))
    return total
