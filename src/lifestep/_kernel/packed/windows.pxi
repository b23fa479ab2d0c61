# Reading and writing any window of any boards.
# Needs: sheet.pxi, packing.pxi.

cdef struct Slice:
    # Ascending rows or columns. `final` is the last one that is included.
    Py_ssize_t start, step, count, final


cdef struct Window:
    # Some rows and columns of packed boards, and the bytes that they are copied to or from.
    Slice rows, columns
    uint8_t* cells
    Py_ssize_t board_stride, row_stride, cell_stride
    bint writing  # to the packed boards


cdef Slice slice_within(object indices, Py_ssize_t length) except *:
    cdef Slice chosen = Slice(indices.start, 1, len(indices), indices[len(indices) - 1])
    if chosen.count > 1:
        chosen.step = indices.step
    if not (chosen.step > 0 and 0 <= chosen.start and chosen.final < length):
        raise IndexError("the window is not on these sheets")
    return chosen


cdef inline void copy_plane(
    uint8_t* packed, Py_ssize_t pitch, int bit, uint8_t* cells, Py_ssize_t gap, Py_ssize_t count,
    bint writing,
) noexcept nogil:
    """Copy between one bit of bytes that are `pitch` apart, and cells that are `gap` apart."""
    cdef:
        Py_ssize_t at, vector
        uint8_t others = ~(1 << bit)
        vec mask = splat(1 << bit), values = splat(cells[0])
    if pitch == 1 and 0 <= gap <= 1 and count >= VECTOR:
        for vector in range(divide_up(count, VECTOR)):
            at = min(vector * VECTOR, count - VECTOR)  # The last vector overlaps the one before.
            if not writing:
                store(cells + at, any_plane(load(packed + at), bit))
                continue
            if gap:
                values = load(cells + at)
            store(packed + at, select(mask, fill_bytes(values), load(packed + at)))
    elif writing:
        for at in range(count):
            packed[at * pitch] = (packed[at * pitch] & others) | (cells[at * gap] << bit)
    else:
        for at in range(count):
            cells[at * gap] = (packed[at * pitch] >> bit) & 1


cdef inline void copy_part_of_row(
    const Sheet* sheet, uint8_t* row, const Window* window, uint8_t* cells
) noexcept nogil:
    """Copy the window's columns of one row, a strip at a time."""
    cdef:
        Py_ssize_t column = window.columns.start, left = window.columns.count
        Py_ssize_t step = window.columns.step, offset, count
        int strip
    while left:
        strip, offset = <int>(column // sheet.span), column % sheet.span
        count = min(left, divide_up(sheet.span - offset, step))
        copy_plane(row + offset, step, strip, cells, window.cell_stride, count, window.writing)
        column += count * step
        left -= count
        cells += count * window.cell_stride


cdef inline bint has_whole_rows(const Sheet* sheet, const Window* window) noexcept nogil:
    return window.columns.count == sheet.columns and window.rows.step == 1


cdef void copy_strips_window(
    const Sheet* sheet, uint8_t* packed, const Window* window, Py_ssize_t place
) noexcept nogil:
    """Copy the window of a sheet's one board, which is at `place` among the unpacked boards."""
    cdef:
        uint8_t* cells = window.cells + place * window.board_stride
        Py_ssize_t rows = window.rows.count
    packed += window.rows.start * sheet.stride
    if not (has_whole_rows(sheet, window) and window.cell_stride == 1):
        for _ in range(rows):
            copy_part_of_row(sheet, packed, window, cells)
            packed += window.rows.step * sheet.stride
            cells += window.row_stride
    elif window.writing:
        pack_strips(sheet, packed, cells, rows, window.row_stride, 0)
    else:
        unpack_strips(sheet, packed, cells, rows, window.row_stride, 0)


cdef void copy_interleaved_window(
    const Sheet* sheet, uint8_t* packed, const Window* window, const Py_ssize_t* boards,
    const Py_ssize_t* places, Py_ssize_t count, uint8_t* lanes,
) noexcept nogil:
    """Copy the windows of some boards of one sheet, which are at `places` in `boards`.

    The sheet is transposed into lanes, a piece at a time. There a board's cells are one bit of
    adjacent bytes, which can be copied by whole vectors.
    """
    cdef:
        Py_ssize_t gap = room_for_lanes(sheet) // VECTOR, height = 1, top = 0
        Py_ssize_t step = window.columns.step, row, cells, length, at, board
        uint8_t* unpacked
        CellCursor cursor
    if has_whole_rows(sheet, window) and window.row_stride == sheet.columns * window.cell_stride:
        height = max(1, LANE_CELLS // sheet.columns)  # Such rows run on into each other.
    while top < window.rows.count:
        cells = min(height, window.rows.count - top) * window.columns.count
        length = (cells - 1) * step + 1
        row = window.rows.start + top * window.rows.step
        cursor = cursor_at(sheet, packed, row, window.columns.start)
        cells_to_lanes(lanes, length, gap, cursor)
        for at in range(count):
            board = boards[places[at]] % (8 * VECTOR)
            unpacked = window.cells + places[at] * window.board_stride + top * window.row_stride
            copy_plane(
                lanes + board // 8 * gap, step, <int>(board % 8), unpacked, window.cell_stride,
                cells, window.writing,
            )
        if window.writing:
            lanes_to_cells(lanes, length, gap, cursor)
        top += height
