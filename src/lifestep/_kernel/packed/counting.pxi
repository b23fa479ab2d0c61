# Counting and comparing boards without unpacking them.
# Needs: sheet.pxi, skipping.pxi, sweep.pxi, packing.pxi.

cdef enum:
    SUMMED_ROWS = 31  # This many counts of up to 8 cannot overflow a byte.
    NARROW_PLANES = 7  # These are a spare sheet, and the counters of 2 and 4 bits.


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
        Cursor cursor = Cursor(<uint8_t*>cells, sheet.columns, sheet.columns)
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


cdef const uint8_t* step_and_recall(
    const Sheet* sheet, uint64_t clock, int lag, uint8_t* spare
) noexcept nogil:
    """Take one generation, and return the whole sheet as it was 1 or 2 generations before it."""
    cdef const uint8_t* earlier = sheet.cells[clock & 1] - first_cell(sheet)
    if lag == 2:  # That generation is in the buffer which is about to be overwritten.
        memcpy(spare, sheet.cells[(clock + 1) & 1] - first_cell(sheet), sheet_bytes(sheet))
        earlier = spare
    advance_sheet(sheet, clock, 1)
    return earlier


cdef void step_and_compare(
    const Sheet* sheet, uint64_t clock, int lag, uint8_t* changed
) noexcept nogil:
    """Take one generation, and mark the cells that have changed in a whole sheet of bytes."""
    cdef:
        const uint8_t* earlier = step_and_recall(sheet, clock, lag, changed)
        const uint8_t* new = sheet.cells[(clock + 1) & 1] - first_cell(sheet)
        Py_ssize_t vector, at
    for vector in range(sheet_bytes(sheet) // VECTOR):
        at = vector * VECTOR
        store(changed + at, xor(load(earlier + at), load(new + at)))


cdef inline void add_halves(vec counters, int bits, uint8_t* low, uint8_t* high) noexcept nogil:
    """Add the even counters, of `bits` bits each, to wider ones at `low`, and the odd at `high`."""
    cdef vec even = splat(0x55 if bits == 1 else 0x33 if bits == 2 else 0x0F)
    store(low, add(load(low), and_(counters, even)))
    store(high, add(load(high), and_(shift_right(counters, bits), even)))


cdef inline void widen_counters(
    uint8_t* narrow, int bits, uint8_t* wide, Py_ssize_t wide_gap, Py_ssize_t size
) noexcept nogil:
    """Add counters of 2 or 4 bits to ones that are twice as wide, and clear them.

    Counters of n bits take n planes of `size` bytes. Plane p counts for bits p, p + n, p + 2n...
    of each packed byte, so its even counters go to wide plane p and its odd ones to plane p + n.
    """
    cdef:
        Py_ssize_t plane, vector, at
        uint8_t* source
        uint8_t* low
    for plane in range(bits):
        source, low = narrow + plane * size, wide + plane * wide_gap
        for vector in range(size // VECTOR):
            at = vector * VECTOR
            add_halves(load(source + at), bits, low + at, low + bits * wide_gap + at)
            store(source + at, splat(0))


cdef void advance_and_tally(
    const Sheet* sheet, uint64_t clock, int64_t generations, int lag, uint8_t* scratch,
    uint8_t* tallies, Py_ssize_t plane_gap,
) noexcept nogil:
    """Advance a sheet, adding up each cell's changes in eight planes of bytes.

    Narrow counters take fewer vectors, so they are widened only when they could overflow. The
    scratch has NARROW_PLANES sheets, in which the counters start and end as zeros.
    """
    cdef:
        Py_ssize_t size = sheet_bytes(sheet), vector, at
        uint8_t* pairs = scratch + size
        uint8_t* nibbles = scratch + 3 * size
        const uint8_t* earlier
        const uint8_t* new
        int64_t done
    for done in range(1, generations + 1):
        earlier = step_and_recall(sheet, clock + done - 1, lag, scratch)
        new = sheet.cells[(clock + done) & 1] - first_cell(sheet)
        for vector in range(size // VECTOR):
            at = vector * VECTOR
            add_halves(xor(load(earlier + at), load(new + at)), 1, pairs + at, pairs + size + at)
        if done % 3 == 0 or done == generations:
            widen_counters(pairs, 2, nibbles, size, size)
        if done % 15 == 0 or done == generations:
            widen_counters(nibbles, 4, tallies, plane_gap, size)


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
