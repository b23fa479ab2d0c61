# One packed sheet and its geometry.

cdef enum:
    BAND = 8  # rows in a band; a tile is one vector of a band


cdef struct Sheet:
    Py_ssize_t rows, columns
    Py_ssize_t span  # bytes of cells in a row
    Py_ssize_t pitch  # bytes from a cell to the one on its right
    Py_ssize_t stride  # bytes from a cell to the one below
    Py_ssize_t full_strips, overhang  # columns == full_strips * span + overhang
    Py_ssize_t bands, tiles, words  # per sheet; per band; 64-bit words of flags per band
    const Rule* rule
    bint interleaved, wrap_rows, wrap_columns, skip
    uint8_t* cells[2]  # the first cell of each buffer
    uint64_t* awake[2]


cdef inline Py_ssize_t divide_up(Py_ssize_t total, Py_ssize_t part) noexcept nogil:
    return (total + part - 1) // part


cdef inline Rule rule_of_sheet(Rule rule, Py_ssize_t first, bint interleaved) noexcept nogil:
    """For the sheet that starts with a board. Only masks can differ within one."""
    if not (rule.each and interleaved):
        return rule_of_board(rule, first)
    return Rule(FIRST_TABLE, NULL, rule.each + first, min(rule.boards - first, 8 * VECTOR))


cdef inline void measure_sheet(
    Sheet* sheet, Py_ssize_t rows, Py_ssize_t columns, bint interleaved, const Rule* rule,
    int wrap, bint skip,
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
    sheet.tiles = sheet.span // VECTOR
    sheet.words = divide_up(sheet.tiles, 64)
    sheet.rule = rule
    sheet.wrap_rows, sheet.wrap_columns = (wrap & WRAP_ROWS) != 0, (wrap & WRAP_COLUMNS) != 0
    sheet.skip = skip


cdef inline void mingle(Sheet* sheet, Py_ssize_t boards, Py_ssize_t span) noexcept nogil:
    """Have the columns of a sheet of strips belong to several boards in turn. It cannot skip."""
    sheet.pitch, sheet.span, sheet.tiles = boards, span, divide_up(span, VECTOR)
    sheet.stride = (sheet.tiles + divide_up(2 * boards, VECTOR)) * VECTOR
    sheet.full_strips, sheet.overhang = sheet.columns // span, sheet.columns % span


cdef inline Py_ssize_t sheet_bytes(const Sheet* sheet) noexcept nogil:
    return (sheet.rows + 2) * sheet.stride


cdef inline Py_ssize_t first_cell(const Sheet* sheet) noexcept nogil:
    """Bytes from the start of a sheet to its first cell."""
    return sheet.stride + (sheet.pitch + VECTOR - 1 & -VECTOR)


cdef inline vec real_cells(const Sheet* sheet, Py_ssize_t offset) noexcept nogil:
    """Which bits of a row's vector are cells. The rest are padding, and may hold anything."""
    cdef int strips = (1 << sheet.full_strips) - 1
    return select(
        first_bytes(sheet.overhang - offset), splat(<uint8_t>(2 * strips + 1)), splat(strips)
    )


cdef inline void copy_row(const Sheet* sheet, uint8_t* target, const uint8_t* row) noexcept nogil:
    memcpy(target - sheet.pitch, row - sheet.pitch, sheet.span + 2 * sheet.pitch)


cdef inline void clear_row(const Sheet* sheet, uint8_t* row) noexcept nogil:
    memset(row - sheet.pitch, 0, sheet.span + 2 * sheet.pitch)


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


cdef void prepare_sheet_logic(Logic* logic, const Sheet* sheet) noexcept nogil:
    if sheet.rule.each:
        count_by_each(&logic.by_count, sheet.rule.each, sheet.rule.boards)
    else:
        prepare_logic(logic, sheet.rule)
