"""Reading and editing the cells of tiles. The caller keeps every place within twice `REACH`.

An edit returns False, having changed no cell, unless there is room for all the tiles it might need.
One that `may_stop` answers Ctrl-C and is then left half done, so it is for a copy of the tiles.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from lifestep._tiles.grid cimport (
    FLIP,
    GIVE_LIFE,
    KILL,
    PATCH_TILES,
    TILE_SIDE,
    Brush,
    Patch,
    find_tile,
    locate,
    make_room,
    paint,
    read_cells,
    shift_at,
    tile_index,
    tile_start,
)
from lifestep._tiles.tiles cimport Tiles

import numpy as np

from lifestep._base.boxes import NOWHERE, divide_up, extent


cdef uint32_t FIRST_CELL = 0x80000000u
cdef uint8_t CELLS_OF_BYTE[256][8]
CELLS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).tolist()


cdef bint read_at(Tiles tiles, int64_t row, int64_t column, Patch* patch) noexcept:
    """Read the tile that holds a cell. Return whether any cell of it lives."""
    cdef int64_t shift = shift_at(tiles.grid.clock)
    cdef uint32_t number = find_tile(
        &tiles.grid, tile_index(row + shift), tile_index(column + shift)
    )
    return read_cells(&tiles.grid, number, patch)


def box(Tiles tiles):
    cdef:
        int64_t top = INT64_MAX, bottom = INT64_MIN, left = INT64_MAX, right = INT64_MIN
        uint32_t columns
        Py_ssize_t index
        Patch patch
        int at
    for index in range(tiles.patch_count()):
        if index < tiles.tile_count():  # Most tiles lie in the box so far, and need no reading.
            locate(&tiles.grid, <uint32_t>(index + 1), &patch)
            is_inside_rows = top <= patch.top and patch.top + TILE_SIDE <= bottom
            if is_inside_rows and left <= patch.left and patch.left + TILE_SIDE <= right:
                continue
        if not tiles.read_patch(index, &patch):
            continue
        columns = 0
        for at in range(TILE_SIDE):
            columns |= patch.rows[at]
            if patch.rows[at]:
                top, bottom = min(top, patch.top + at), max(bottom, patch.top + at + 1)
        for at in range(TILE_SIDE):
            if columns & (FIRST_CELL >> at):
                left, right = min(left, patch.left + at), max(right, patch.left + at + 1)
    return (range(top, bottom), range(left, right)) if top < bottom else NOWHERE


def list_live(Tiles tiles):
    """The live cells as (row, column) pairs, in no order."""
    cdef:
        int64_t[:, ::1] pairs = np.empty((tiles.count_cells(), 2), np.int64)
        Py_ssize_t index, count = 0
        Patch patch
        uint32_t bits
        int row, column
    for index in range(tiles.patch_count()):
        if not tiles.read_patch(index, &patch):
            continue
        for row in range(TILE_SIDE):
            bits, column = patch.rows[row], 0
            while bits:
                if bits & FIRST_CELL:
                    pairs[count, 0], pairs[count, 1] = patch.top + row, patch.left + column
                    count += 1
                bits, column = bits << 1, column + 1
    return np.asarray(pairs, np.int64)


# Single cells.

cdef inline bint is_in(const Patch* patch, int64_t row, int64_t column) noexcept:
    return 0 <= row - patch.top < TILE_SIDE and 0 <= column - patch.left < TILE_SIDE


cdef inline uint8_t cell_of(const Patch* patch, int64_t row, int64_t column) noexcept:
    return (patch.rows[row - patch.top] << (column - patch.left)) >> 31


def get_cell(Tiles tiles, int64_t row, int64_t column):
    cdef Patch patch
    tiles.unpark()
    return cell_of(&patch, row, column) if read_at(tiles, row, column, &patch) else 0


cpdef bint set_cell(Tiles tiles, int64_t row, int64_t column, bint alive) noexcept:
    cdef Patch patch
    if not tiles.prepare_edit(4 if alive else 0):
        return False
    patch.top, patch.left, patch.rows[0] = row, column, FIRST_CELL
    paint(&tiles.grid, &patch, 1, GIVE_LIFE if alive else KILL)
    return True


def get_cells(Tiles tiles, const int64_t[:] rows, const int64_t[:] columns):
    """Cells that are listed together often share a tile, which is then read only once."""
    cdef uint8_t[::1] cells = np.zeros(rows.shape[0], np.uint8)
    cdef Py_ssize_t index
    cdef Patch patch
    cdef bint has_patch = False
    for index in range(rows.shape[0]):
        if not (has_patch and is_in(&patch, rows[index], columns[index])):
            PyErr_CheckSignals()
            tiles.unpark()
            has_patch = read_at(tiles, rows[index], columns[index], &patch)
        if has_patch:
            cells[index] = cell_of(&patch, rows[index], columns[index])
    return np.asarray(cells)


def set_cells(
    Tiles tiles,
    const int64_t[:] rows,
    const int64_t[:] columns,
    const uint8_t[:] cells,
    live,
    bint may_stop,
):
    """`live` is a box around the cells that are brought to life."""
    cdef Py_ssize_t index
    if not tiles.prepare_edit(min(4 * cells.shape[0], most_tiles(live)) + 4):
        return False
    for index in range(cells.shape[0]):
        set_cell(tiles, rows[index], columns[index], cells[index])
        if may_stop:
            PyErr_CheckSignals()
    return True


# Windows.

cdef struct Span:
    # The rows or the columns of a window.
    int64_t start, step, length


cdef struct Part:
    # Those of them that fall in one tile: which they are, and where in the tile the first is.
    int64_t first, stop
    int offset


cdef Span as_span(indices) except *:
    length = extent(indices)
    return Span(indices.start, indices.step if length > 1 else 1, length)


def most_tiles(window):
    """The most tiles that writing to a window can make, with their neighbours."""
    cdef Span rows = as_span(window[0]), columns = as_span(window[1])
    return min(most_along(rows) * most_along(columns), 2**30)


cdef most_along(Span span):
    cdef int64_t distance = (span.length - 1) * span.step
    return min(2 * <object>span.length, distance // TILE_SIDE + 3)


cdef int64_t count_before(Span span, int64_t end) noexcept:
    if end <= span.start:
        return 0
    return min(span.length, (end - 1 - span.start) // span.step + 1)


cdef Part part_in(Span span, int64_t corner) noexcept:
    """The part in a tile that starts at some row or column."""
    cdef int64_t first = count_before(span, corner), stop = count_before(span, corner + TILE_SIDE)
    if first == stop:
        return Part(first, stop, 0)
    return Part(first, stop, <int>(span.start + first * span.step - corner))


cdef list corners(Tiles tiles, Span span):
    """Where each of the tiles that a span meets would start."""
    cdef int64_t shift = shift_at(tiles.grid.clock), index = 0, corner
    found = []
    while index < span.length:
        corner = tile_start(tile_index(span.start + index * span.step + shift)) - shift
        found.append(corner)
        index = count_before(span, corner + TILE_SIDE)
    return found


cdef inline uint32_t spread(uint32_t bits, Span columns, Part part) noexcept:
    """Move a part's cells from the top of a word to their columns in the tile."""
    cdef int count = <int>(part.stop - part.first), at
    cdef uint32_t row = 0
    if columns.step == 1:
        return (bits & ~(0xFFFFFFFFu >> count)) >> part.offset
    for at in range(count):
        row |= ((bits << at) & FIRST_CELL) >> (part.offset + at * columns.step)
    return row


cdef inline void unpack_row(uint32_t bits, int64_t step, int count, uint8_t* cells) noexcept:
    """Store a byte for each of `count` cells, which lie `step` apart from the top of a word."""
    cdef int at
    if count == TILE_SIDE:
        for at in range(3):
            memcpy(cells + 8 * at, CELLS_OF_BYTE[(bits >> (24 - 8 * at)) & 0xFF], 8)
        memcpy(cells + 24, CELLS_OF_BYTE[bits & 0xFF], TILE_SIDE - 24)
    elif bits:
        for at in range(count):
            cells[at] = (bits << (at * step)) >> 31


def read(Tiles tiles, window):
    cdef:
        Span rows = as_span(window[0]), columns = as_span(window[1])
        int64_t top, left, row
        Part down, across
        uint32_t bits
        Patch patch
        int count
    array = np.zeros((rows.length, columns.length), np.uint8)
    cdef uint8_t[:, ::1] cells = array
    tiles.unpark()
    lefts = corners(tiles, columns)
    for top in corners(tiles, rows):
        down = part_in(rows, top)
        for left in lefts:
            PyErr_CheckSignals()
            if not read_at(tiles, top, left, &patch):
                continue
            across = part_in(columns, left)
            count = <int>(across.stop - across.first)
            for row in range(down.first, down.stop):
                bits = patch.rows[rows.start + row * rows.step - top] << across.offset
                unpack_row(bits, columns.step, count, &cells[row, across.first])
    return array


cdef void kill(Tiles tiles, Span rows, Span columns, const Patch* tile) noexcept:
    """Kill a window's cells in a tile that has been read."""
    cdef Part down = part_in(rows, tile.top), across = part_in(columns, tile.left)
    cdef int64_t row, at
    cdef Patch killed
    if down.first == down.stop or across.first == across.stop:
        return
    cdef uint32_t in_window = spread(0xFFFFFFFFu, columns, across)
    killed.top, killed.left = tile.top, tile.left
    memset(killed.rows, 0, sizeof(killed.rows))
    for row in range(down.first, down.stop):
        at = rows.start + row * rows.step - tile.top
        killed.rows[at] = tile.rows[at] & in_window
    paint(&tiles.grid, &killed, TILE_SIDE, KILL)


cdef as_words(cells):
    """Rows packed 32 cells to a word, with a spare word at the end of each."""
    height, width = cells.shape
    words = np.zeros((height, width // 32 + 2), ">u4")
    words.view(np.uint8)[:, : divide_up(width, 8)] = np.packbits(cells, axis=1)
    return words.astype(np.uint32)


def write(Tiles tiles, window, cells, bint may_stop):
    cdef:
        Span rows = as_span(window[0]), columns = as_span(window[1])
        const uint32_t[:, ::1] words
        int64_t first_packed = 0, stop_packed = 0
        int64_t top, left, row, word
        Part down, across
        uint64_t bits
        Patch patch
    if not tiles.prepare_edit(most_tiles(window)):
        return False
    lefts = corners(tiles, columns)
    for top in corners(tiles, rows):
        down = part_in(rows, top)
        if down.stop > stop_packed:  # Pack all rows at once, unless that could hold up Ctrl-C.
            first_packed = down.first
            stop_packed = down.stop if may_stop else rows.length
            words = as_words(cells[first_packed:stop_packed])
        for left in lefts:
            if may_stop:
                PyErr_CheckSignals()
            if read_at(tiles, top, left, &patch):
                kill(tiles, rows, columns, &patch)
            across = part_in(columns, left)
            patch.top, patch.left = top, left
            memset(patch.rows, 0, sizeof(patch.rows))
            word = across.first >> 5
            for row in range(down.first, down.stop):
                bits = <uint64_t>words[row - first_packed, word] << 32
                bits |= words[row - first_packed, word + 1]
                bits >>= 32 - (across.first & 31)
                patch.rows[rows.start + row * rows.step - top] = spread(
                    <uint32_t>bits, columns, across
                )
            paint(&tiles.grid, &patch, TILE_SIDE, GIVE_LIFE)
    return True


def clear(Tiles tiles, window, bint may_stop):
    """Kill the cells in a window of any size."""
    cdef Span rows = as_span(window[0]), columns = as_span(window[1])
    cdef Py_ssize_t index
    cdef Patch patch
    tiles.prepare_edit(0)
    for index in range(tiles.patch_count()):
        if may_stop:
            PyErr_CheckSignals()
        if tiles.read_patch(index, &patch):
            kill(tiles, rows, columns, &patch)
    return True


# Other tiles.

BRUSHES = {"kill": KILL, "give life": GIVE_LIFE, "flip": FLIP}


def paint_with(Tiles tiles, Tiles other, brush_name, int64_t down, int64_t across):
    """Change the cells that live in `other`, moved. This may stop, or run out of room, halfway."""
    cdef Brush brush = BRUSHES[brush_name]
    cdef Py_ssize_t index
    cdef Patch patch
    other.unpark()
    tiles.prepare_edit(0)
    for index in range(other.patch_count()):
        PyErr_CheckSignals()
        if not other.read_patch(index, &patch):
            continue
        if brush != KILL and not make_room(&tiles.grid, PATCH_TILES):
            return False
        patch.top += down
        patch.left += across
        paint(&tiles.grid, &patch, TILE_SIDE, brush)
    return True
