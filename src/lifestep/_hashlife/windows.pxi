# Reading, writing and clearing windows, which may have steps.

cdef struct Span:
    # The rows or columns of a window that fall in a node, counted from the node's corner.
    uint64_t first, last, step
    Py_ssize_t offset, stride  # of the first in the caller's cells, and to the next


cdef uint8_t CELLS_OF_BYTE[256][8]
CELLS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).tolist()


cdef inline bint halve(Span* span, int level, bint second) noexcept nogil:
    """Narrow a span to one half of its node, if any of it is there."""
    cdef uint64_t half = 1ULL << level - 1, before = 0
    if span.last < half:
        return not second
    if span.first < half:
        before = (half - 1 - span.first) // span.step + 1
    if not second:
        span.last = span.first + (before - 1) * span.step
        return before != 0
    span.first, span.last = span.first + before * span.step - half, span.last - half
    span.offset += <Py_ssize_t>before * span.stride
    return True


cdef inline int span_length(Span span) noexcept nogil:
    """Of a span in a leaf."""
    return <int>((span.last - span.first) // span.step) + 1


cdef inline bint is_plain(Span columns) noexcept nogil:
    return span_length(columns) == LEAF_SIDE and columns.stride == 1


cdef inline uint32_t bit_of(Span columns, int k) noexcept nogil:
    return 1u << LEAF_SIDE - 1 >> columns.first + k * columns.step


cdef inline uint32_t pack_eight(const uint8_t* cells) noexcept nogil:
    cdef:
        uint64_t word = 0
        int k
    for k in range(8):
        word |= <uint64_t>cells[k] << 8 * k
    return <uint32_t>(word * 0x8040201008040201ULL >> 56)


cdef void read_leaf(const Leaf* leaf, Span rows, Span columns, uint8_t* cells) noexcept nogil:
    cdef:
        int down, across
        uint32_t row
    cells += rows.offset + columns.offset
    for down in range(span_length(rows)):
        row = leaf.rows[rows.first + down * rows.step]
        if is_plain(columns):
            memcpy(cells + down * rows.stride, CELLS_OF_BYTE[row >> 8], 8)
            memcpy(cells + down * rows.stride + 8, CELLS_OF_BYTE[row & 0xFF], 8)
        elif row:
            for across in range(span_length(columns)):
                cells[down * rows.stride + across] = (row & bit_of(columns, across)) != 0


cdef void read_window(
    const Store* store, Id node, int level, Span rows, Span columns, uint8_t* cells
) noexcept nogil:
    """Into cells that are dead to begin with, and adjacent along a row."""
    cdef:
        Span down, across
        int k
    if not node:
        return
    if level == LEAF_LEVEL:
        read_leaf(leaf_at(store, node), rows, columns, cells)
        return
    for k in range(4):
        down, across = rows, columns
        if halve(&down, level, k >> 1) and halve(&across, level, k & 1):
            read_window(
                store, quarter(quarters_of(store, node), k >> 1, k & 1), level - 1, down, across,
                cells,
            )


cdef Id write_leaf(
    Store* store, Id old, Span rows, Span columns, const uint8_t* cells
) noexcept nogil:
    cdef:
        Leaf leaf = leaf_at(store, old)[0]
        const uint8_t* source
        uint16_t* row
        int down, across
    for down in range(span_length(rows)):
        row = &leaf.rows[rows.first + down * rows.step]
        source = cells + (rows.offset + down * rows.stride + columns.offset)
        if is_plain(columns):
            row[0] = <uint16_t>(pack_eight(source) << 8 | pack_eight(source + 8))
            continue
        for across in range(span_length(columns)):
            row[0] &= <uint16_t>~bit_of(columns, across)
            row[0] |= <uint16_t>(source[across * columns.stride] * bit_of(columns, across))
    return leaf_of(store, &leaf)


cdef Id write_window(
    Store* store, Id node, int level, Span rows, Span columns, const uint8_t* cells
) noexcept nogil:
    cdef:
        Span down, across
        Id parts[4]
        int k
    if store.stopped:
        return 0
    if level == LEAF_LEVEL:
        return write_leaf(store, node, rows, columns, cells)
    for k in range(4):
        down, across, parts[k] = rows, columns, quarter(quarters_of(store, node), k >> 1, k & 1)
        if halve(&down, level, k >> 1) and halve(&across, level, k & 1):
            parts[k] = write_window(store, parts[k], level - 1, down, across, cells)
    return node_of(store, quarters_from(parts, 2))


cdef Id fill_window(
    Store* store, Id node, int level, Span rows, Span columns, uint8_t cell, dict done
) except? 0:
    """Write one value, with strides of 0. Like parts of like nodes are `done` only once."""
    cdef:
        Span down, across
        Id parts[4]
        int k
    if store.stopped or not (node or cell):
        return 0
    if level == LEAF_LEVEL:
        return write_leaf(store, node, rows, columns, &cell)
    key = node, level, rows.first, rows.last, columns.first, columns.last
    if key not in done:
        for k in range(4):
            down, across, parts[k] = rows, columns, quarter(quarters_of(store, node), k >> 1, k & 1)
            if halve(&down, level, k >> 1) and halve(&across, level, k & 1):
                parts[k] = fill_window(store, parts[k], level - 1, down, across, cell, done)
        done[key] = node_of(store, quarters_from(parts, 2))
        if <size_t>len(done) > store.limit // 256 + 4096:  # what an entry takes, more or less
            store.stopped = AT_LIMIT
    return done[key]
