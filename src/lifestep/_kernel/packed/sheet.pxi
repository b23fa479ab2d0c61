# A sheet: a grid of packed bytes, with the seams and ghost rows that carry its edges.
# Needs: no other include. layout.py describes the layouts.

cdef enum:
    BAND = 8  # rows in a band; a brick is one vector of a band


cdef struct Sheet:
    Py_ssize_t rows, columns
    Py_ssize_t span  # bytes of cells in a row
    Py_ssize_t pitch  # bytes from a cell to the one on its right
    Py_ssize_t stride  # bytes from a cell to the one below
    Py_ssize_t full_strips, overhang  # columns == full_strips * span + overhang
    Py_ssize_t bands
    Py_ssize_t bricks  # in each band
    Py_ssize_t words  # of 64 bits, that hold a flag for each brick of a band
    RuleCode rule
    bint interleaved, wrap_rows, wrap_columns, skip
    uint8_t* cells[2]  # the first cell of each buffer
    uint64_t* awake[2]  # the flags for each buffer, which skipping.pxi describes


cdef inline RuleCode rule_of_sheet(
    RuleCode rule, Py_ssize_t first, bint interleaved
) noexcept nogil:
    """The rule of the sheet whose first board is `first`. Within one, only masks can differ."""
    if not (rule.each and interleaved):
        return rule_of_board(rule, first)
    return RuleCode(FIRST_TABLE, NULL, rule.each + first, min(rule.boards - first, 8 * VECTOR))


cdef inline void measure_sheet(
    Sheet* sheet, Py_ssize_t rows, Py_ssize_t columns, bint interleaved, RuleCode rule, int wrap,
    bint skip,
) noexcept nogil:
    """Fill in everything but the buffers, as layout.py lays them out."""
    sheet.rows, sheet.columns, sheet.interleaved = rows, columns, interleaved
    if interleaved:
        sheet.span, sheet.pitch = columns * VECTOR, VECTOR
        sheet.stride = sheet.span + 2 * VECTOR
        sheet.full_strips, sheet.overhang = 8, 0
    else:
        sheet.span, sheet.pitch = divide_up(columns, 8 * VECTOR) * VECTOR, 1
        sheet.stride = sheet.span + VECTOR
        sheet.full_strips, sheet.overhang = columns // sheet.span, columns % sheet.span
    sheet.bands = divide_up(rows, BAND)
    sheet.bricks = sheet.span // VECTOR
    sheet.words = divide_up(sheet.bricks, 64)
    sheet.rule = rule
    sheet.wrap_rows, sheet.wrap_columns = (wrap & WRAP_ROWS) != 0, (wrap & WRAP_COLUMNS) != 0
    sheet.skip = skip


cdef inline void set_channels(Sheet* sheet, Py_ssize_t channels) noexcept nogil:
    """Have a sheet of strips hold several boards, cell by cell. Such a sheet cannot skip."""
    cdef Py_ssize_t span = max(sheet.span, divide_up(channels, VECTOR) * VECTOR)
    sheet.pitch, sheet.span, sheet.bricks = channels, span, span // VECTOR
    sheet.stride = (sheet.bricks + divide_up(2 * channels, VECTOR)) * VECTOR
    sheet.full_strips, sheet.overhang = sheet.columns // span, sheet.columns % span


cdef inline Py_ssize_t sheet_bytes(const Sheet* sheet) noexcept nogil:
    return (sheet.rows + 2) * sheet.stride


cdef inline Py_ssize_t first_cell(const Sheet* sheet) noexcept nogil:
    """Bytes from the start of a sheet to its first cell."""
    cdef size_t left_seam = sheet.pitch + VECTOR - 1
    return sheet.stride + left_seam // VECTOR * VECTOR


cdef inline vec real_cells(const Sheet* sheet, Py_ssize_t offset) noexcept nogil:
    """Which bits of a row's vector are cells. The rest are padding, and may hold anything."""
    cdef:
        int full = (1 << sheet.full_strips) - 1
        vec in_overhang = first_bytes(sheet.overhang - offset)
    return select(in_overhang, splat(<uint8_t>(2 * full + 1)), splat(full))


cdef inline void copy_row(const Sheet* sheet, uint8_t* target, const uint8_t* row) noexcept nogil:
    memcpy(target - sheet.pitch, row - sheet.pitch, sheet.span + 2 * sheet.pitch)


cdef inline void clear_row(const Sheet* sheet, uint8_t* row) noexcept nogil:
    memset(row - sheet.pitch, 0, sheet.span + 2 * sheet.pitch)


cdef void count_by_each(ByCount* logic, const uint32_t* masks, Py_ssize_t boards) noexcept nogil:
    """Give each interleaved board its own rule, in its own bit of the vectors."""
    cdef:
        uint8_t bytes_of[8][3][VECTOR]  # by a board's bit, the byte of its mask, the board's byte
        Py_ssize_t board
        int bit, k
        vec mask_bytes, plane
    memset(bytes_of, 0, sizeof(bytes_of))
    for board in range(boards):
        for k in range(3):
            bytes_of[board & 7][k][board >> 3] = <uint8_t>(masks[board] >> (8 * k))
    for bit in range(2 * SURVIVAL):
        plane = splat(0)
        for k in range(8):
            mask_bytes = load(bytes_of[k][bit >> 3])
            plane = push_bit(plane, shift_left(mask_bytes, 7 - (bit & 7)))
        if bit < SURVIVAL:
            logic.if_dead[bit] = plane
        else:
            logic.if_alive[bit - SURVIVAL + 1] = plane


cdef void prepare_sheet_logic(Logic* logic, const Sheet* sheet) noexcept nogil:
    if sheet.rule.each:
        count_by_each(&logic.by_count, sheet.rule.each, sheet.rule.boards)
    else:
        prepare_logic(logic, &sheet.rule)


# The seams and ghost rows.

cdef enum:
    LEFT_SEAM = -1


cdef inline void join_strips(
    const Sheet* sheet, uint8_t* row, Py_ssize_t count, unsigned wrap
) noexcept nogil:
    """Show each strip the end of the one before it and the start of the one after.

    `wrap` is 1 if the right edge is joined to the left, and otherwise 0.
    """
    cdef:
        Py_ssize_t span = sheet.span, stride = sheet.stride, overhang = sheet.overhang
        unsigned last_strip = <unsigned>(sheet.full_strips if overhang else sheet.full_strips - 1)
        unsigned others = ~(1u << last_strip)
        unsigned first, last, past_left, past_right
    if overhang == 0:
        # The cell past the right edge is in the right seam.
        for _ in range(count):
            first, last = row[0], row[span - 1]
            past_left = (last >> last_strip) & wrap
            past_right = (first & wrap) << last_strip
            row[LEFT_SEAM] = <uint8_t>((last << 1) | past_left)
            row[span] = <uint8_t>(((first >> 1) & others) | past_right)
            row += stride
    else:
        # The cell past the right edge is the first bit of padding.
        for _ in range(count):
            first, last = row[0], row[span - 1]
            past_left = (row[overhang - 1] >> last_strip) & wrap
            past_right = (first & wrap) << last_strip
            row[overhang] = <uint8_t>((row[overhang] & others) | past_right)
            row[LEFT_SEAM] = <uint8_t>((last << 1) | past_left)
            row[span] = <uint8_t>(first >> 1)
            row += stride


cdef inline void move_bits(
    const Sheet* sheet, uint8_t* row, Py_ssize_t count, Py_ssize_t to, Py_ssize_t start,
    Py_ssize_t length, int places, uint8_t kept, uint8_t moved,
) noexcept nogil:
    """In each row, shift `length` bytes from `start` up by `places`, and merge them in at `to`.

    The result has the `moved` bits of those bytes, and the `kept` bits of what was there.
    """
    cdef:
        Py_ssize_t vector, stride = sheet.stride
        uint8_t* line
        vec inside, keep, take, bits
    for vector in range(divide_up(length, VECTOR)):
        inside, line = first_bytes(length - vector * VECTOR), row + vector * VECTOR
        keep, take = or_not(splat(kept), inside), and_(splat(moved), inside)
        for _ in range(count):
            bits = load(line + start)
            bits = shift_left(bits, places) if places >= 0 else shift_right(bits, -places)
            store(line + to, or_(and_(load(line + to), keep), and_(bits, take)))
            line += stride


cdef void join_channels(const Sheet* sheet, uint8_t* row, Py_ssize_t count) noexcept nogil:
    """The same as `join_strips`, where a cell's neighbours are `pitch` bytes away."""
    cdef:
        Py_ssize_t span = sheet.span, pitch = sheet.pitch
        int strip = <int>((sheet.columns - 1) // span)  # the last that holds cells
        Py_ssize_t end = sheet.columns - strip * span
        uint8_t bit = 1 << strip, wrapped = bit if sheet.wrap_columns else 0
    # Fill the left seam, the right seam, and then the cells past the right edge and the left one.
    move_bits(sheet, row, count, -pitch, span - pitch, pitch, 1, 0, 0xFE)
    move_bits(sheet, row, count, span, 0, pitch, -1, 0, 0x7F)
    move_bits(sheet, row, count, end, 0, pitch, strip, ~bit, wrapped)
    if end < pitch:  # the strip before sees past the right edge too
        move_bits(
            sheet, row, count, span + end, 0, pitch - end, strip - 1, ~(bit >> 1), wrapped >> 1
        )
    if wrapped:
        move_bits(sheet, row, count, -pitch, end - pitch, pitch, -strip, 0xFE, 1)


cdef void mend(
    const Sheet* sheet, uint8_t* cells, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Bring the seams and ghost rows up to date after `range(first, last)` was written."""
    cdef uint8_t* row = cells + first * sheet.stride
    if sheet.pitch == 1 and sheet.wrap_columns:  # a constant drops the wrapping from the loops
        join_strips(sheet, row, last - first, 1)
    elif sheet.pitch == 1:
        join_strips(sheet, row, last - first, 0)
    elif not sheet.interleaved:
        join_channels(sheet, row, last - first)
    elif sheet.wrap_columns:
        for _ in range(first, last):
            store(row - VECTOR, load(row + sheet.span - VECTOR))
            store(row + sheet.span, load(row))
            row += sheet.stride
    if sheet.wrap_rows and first == 0:
        copy_row(sheet, cells + sheet.rows * sheet.stride, cells)
    if sheet.wrap_rows and last == sheet.rows:
        copy_row(sheet, cells - sheet.stride, cells + (last - 1) * sheet.stride)
