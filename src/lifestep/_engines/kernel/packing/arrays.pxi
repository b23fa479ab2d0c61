# Between one-byte cells and the wider or scattered cells of an array.

ctypedef fused cell_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef struct Array:
    # Boards of any strides, and the bits of their cells.
    char* cells
    Py_ssize_t shape[3]
    Py_ssize_t strides[3]
    Py_ssize_t itemsize
    uint64_t one


cdef bint describe_array(Array* array, Py_buffer* view) noexcept:
    """False for a buffer other than one or more boards of aligned, native numbers."""
    cdef:
        char code = view.format[0]
        int axis
    if view.ndim < 2 or code == 0 or view.format[1] != 0:
        return False
    if view.ndim > 3 and not PyBuffer_IsContiguous(view, b"C"):
        return False
    if code in b"?bBhHiIlLqQ":
        array.one = 1
    elif code in b"efd":
        array.one = 0x3C00 if code == b"e" else 0x3F800000 if code == b"f" else 0x3FFULL << 52
    else:
        return False
    array.cells, array.itemsize = <char*>view.buf, view.itemsize
    for axis in range(1, 3):
        array.shape[axis] = view.shape[view.ndim - 3 + axis]
        array.strides[axis] = view.strides[view.ndim - 3 + axis]
    array.shape[0] = 1
    for axis in range(view.ndim - 2):
        array.shape[0] *= view.shape[axis]
    if view.ndim == 3:
        array.strides[0] = view.strides[0]
    else:
        array.strides[0] = array.shape[1] * array.shape[2] * view.itemsize
    return True


cdef inline void double_bytes(vec* parts, int count) noexcept nogil:
    cdef int at
    for at in range(count - 1, -1, -1):
        parts[2 * at + 1] = zip_high(parts[at], parts[at])
        parts[2 * at] = zip_low(parts[at], parts[at])


cdef inline void spread(vec bits, vec* masks, int size) noexcept nogil:
    """A vector of bytes as `size` vectors of cells, in which all of a live cell's bits are set."""
    masks[0] = fill_bytes(bits)
    double_bytes(masks, size // 8)
    double_bytes(masks, size // 4)
    double_bytes(masks, size // 2)


cdef inline void halve_bytes(vec* parts, int count, bint last) noexcept nogil:
    cdef int at
    for at in range(count):
        if last:
            parts[at] = odds(parts[2 * at], parts[2 * at + 1])
        else:
            parts[at] = evens(parts[2 * at], parts[2 * at + 1])


cdef inline vec gather(const uint8_t* cells, int size, bint last) noexcept nogil:
    """The first or last byte of each cell in `size` vectors."""
    cdef:
        vec parts[8]
        int at
    for at in range(size):
        parts[at] = load(cells + at * VECTOR)
    halve_bytes(parts, size // 2, last)
    halve_bytes(parts, size // 4, last)
    halve_bytes(parts, size // 8, last)
    return parts[0]


cdef inline vec repeated(cell_t cell) noexcept nogil:
    cdef:
        cell_t cells[VECTOR]
        int at
    for at in range(VECTOR // <int>sizeof(cell_t)):
        cells[at] = cell
    return load(<uint8_t*>cells)


cdef inline void fetch_cells(const uint8_t* cells, int size) noexcept nogil:
    cdef int line
    for line in range(divide_up(size * VECTOR, CACHE_LINE)):
        prefetch(<uintptr_t>cells + LOOK_AHEAD + line * CACHE_LINE)


cdef inline void widen_vectors(
    uint8_t* cells, const uint8_t* narrow, Py_ssize_t count, cell_t one
) noexcept nogil:
    cdef:
        vec masks[8]
        vec ones = repeated(one)
        int at, size = sizeof(cell_t)
    for _ in range(count):
        fetch_cells(cells, size)
        spread(load(narrow), masks, size)
        for at in range(size):
            store(cells + at * VECTOR, and_(masks[at], ones))
        cells += size * VECTOR
        narrow += VECTOR


cdef inline bint narrow_vectors(
    const uint8_t* cells, uint8_t* narrow, Py_ssize_t count, cell_t one
) noexcept nogil:
    """A float's 1 is a run of set bits, which adding the lowest of them carries clean away.

    So a valid cell then has only that lowest bit, or the one above the run. Two other values pass,
    2 and minus infinity, but they have a top bit set.
    """
    cdef:
        cell_t lowest = 0 if one == 1 else one & -one
        vec carry = repeated(lowest), keys, some, seen = splat(0), seen_keys = splat(0)
        int at, size = sizeof(cell_t)
        bint last = (<uint8_t*>&one)[size - 1] != 0
        int bit = lowest_bit((<uint8_t*>&one)[size - 1 if last else 0])
    for _ in range(count):
        fetch_cells(cells, size)
        keys = gather(cells, size, True) if last else gather(cells, size, False)
        some = add(load(cells), carry)
        for at in range(1, size):
            some = or_(some, add(load(cells + at * VECTOR), carry))
        seen, seen_keys = or_(seen, some), or_(seen_keys, keys)
        store(narrow, any_plane(keys, bit))
        cells += size * VECTOR
        narrow += VECTOR
    seen = and_not(seen, repeated(<cell_t>(lowest | one + lowest)))
    return not any_bit(or_(seen, and_(seen_keys, splat(0xC0))))


cdef bint convert_run(
    const Array* array, cell_t* cells, uint8_t* narrow, Py_ssize_t count, bint widen
) noexcept nogil:
    cdef:
        Py_ssize_t step = array.strides[2] // <Py_ssize_t>sizeof(cell_t), at
        Py_ssize_t vectors = count // VECTOR if step == 1 else 0
        cell_t one = <cell_t>array.one, cell, stray = 0
    if widen:
        widen_vectors(<uint8_t*>cells, narrow, vectors, one)
        for at in range(vectors * VECTOR, count):
            cells[at * step] = <cell_t>-<cell_t>narrow[at] & one
    else:
        stray = not narrow_vectors(<uint8_t*>cells, narrow, vectors, one)
        for at in range(vectors * VECTOR, count):
            cell = cells[at * step]
            narrow[at] = cell != 0
            stray |= cell ^ <cell_t>-<cell_t>(cell != 0) & one
    return not stray


cdef bint convert_array(const Array* array, uint8_t* narrow, bint widen) noexcept nogil:
    """Copy cells to contiguous bytes, or back. False unless each has the bits of 0 or 1."""
    cdef:
        Py_ssize_t boards = array.shape[0], rows = array.shape[1], count = array.shape[2]
        Py_ssize_t board, row
        char* cells
        bint valid = True
    if array.strides[1] == count * array.strides[2]:
        rows, count = 1, rows * count
        if array.strides[0] == count * array.strides[2]:
            boards, count = 1, boards * count
    for board in range(boards):
        for row in range(rows):
            cells = array.cells + board * array.strides[0] + row * array.strides[1]
            if array.itemsize == 1:
                valid &= convert_run(array, <uint8_t*>cells, narrow, count, widen)
            elif array.itemsize == 2:
                valid &= convert_run(array, <uint16_t*>cells, narrow, count, widen)
            elif array.itemsize == 4:
                valid &= convert_run(array, <uint32_t*>cells, narrow, count, widen)
            else:
                valid &= convert_run(array, <uint64_t*>cells, narrow, count, widen)
            narrow += count
    return valid
