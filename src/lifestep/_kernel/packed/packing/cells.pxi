# Between one-byte cells and a run of wider or scattered ones.

ctypedef fused cell_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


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


cdef inline void fetch_cells(const uint8_t* cells, Py_ssize_t ahead, int size) noexcept nogil:
    cdef int line
    for line in range(divide_up(size * VECTOR, CACHE_LINE)):
        prefetch(<uintptr_t>cells + ahead + line * CACHE_LINE)


cdef inline void widen_vectors(
    uint8_t* cells, const uint8_t* narrow, Py_ssize_t count, cell_t one, Py_ssize_t ahead
) noexcept nogil:
    cdef:
        vec masks[8]
        vec ones = repeated(one)
        int at, size = sizeof(cell_t)
    for _ in range(count):
        fetch_cells(cells, ahead, size)
        spread(load(narrow), masks, size)
        for at in range(size):
            store(cells + at * VECTOR, and_(masks[at], ones))
        cells += size * VECTOR
        narrow += VECTOR


cdef inline bint narrow_vectors(
    const uint8_t* cells, uint8_t* narrow, Py_ssize_t count, cell_t one, Py_ssize_t ahead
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
        fetch_cells(cells, ahead, size)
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


cdef inline bint copy_vectors(
    uint8_t* cells, uint8_t* narrow, Py_ssize_t count, bint widen, Py_ssize_t ahead
) noexcept nogil:
    """Cells that are bytes already. False unless each is 0 or 1."""
    cdef vec some, seen = splat(0)
    for _ in range(count):
        fetch_cells(cells, ahead, 1)
        some = load(narrow if widen else cells)
        store(cells if widen else narrow, some)
        seen, cells, narrow = or_(seen, some), cells + VECTOR, narrow + VECTOR
    return only_bits(seen)


cdef inline bint convert_run_of(
    const Array* array, cell_t* cells, Py_ssize_t stride, uint8_t* narrow, Py_ssize_t gap,
    Py_ssize_t count, bint widen,
) noexcept nogil:
    cdef:
        Py_ssize_t step = stride // <Py_ssize_t>sizeof(cell_t), at
        Py_ssize_t vectors = count // VECTOR if step == 1 and gap == 1 else 0
        cell_t one = <cell_t>array.one, cell, stray = 0
        bint valid = False
    if widen:
        if cell_t is uint8_t:
            copy_vectors(cells, narrow, vectors, True, array.ahead)
        else:
            widen_vectors(<uint8_t*>cells, narrow, vectors, one, array.ahead)
        for at in range(vectors * VECTOR, count):
            cells[at * step] = <cell_t>-<cell_t>narrow[at * gap] & one
        return True
    if cell_t is uint8_t:
        valid = copy_vectors(cells, narrow, vectors, False, array.ahead)
    elif not array.swapped:
        valid = narrow_vectors(<uint8_t*>cells, narrow, vectors, one, array.ahead)
    if not valid:
        vectors = 0  # the loop below has the last word
    for at in range(vectors * VECTOR, count):
        cell = cells[at * step]
        narrow[at * gap] = cell != 0
        stray |= cell ^ <cell_t>-<cell_t>(cell != 0) & one
    return array.is_bool or not stray


cdef bint convert_run(
    const Array* array, char* cells, Py_ssize_t stride, uint8_t* narrow, Py_ssize_t gap,
    Py_ssize_t count, bint widen,
) noexcept nogil:
    """Copy cells `stride` apart to bytes `gap` apart, or back. False unless each is 0 or 1."""
    if array.itemsize == 1:
        return convert_run_of(array, <uint8_t*>cells, stride, narrow, gap, count, widen)
    if array.itemsize == 2:
        return convert_run_of(array, <uint16_t*>cells, stride, narrow, gap, count, widen)
    if array.itemsize == 4:
        return convert_run_of(array, <uint32_t*>cells, stride, narrow, gap, count, widen)
    return convert_run_of(array, <uint64_t*>cells, stride, narrow, gap, count, widen)
