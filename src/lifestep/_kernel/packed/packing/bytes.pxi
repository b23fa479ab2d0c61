# Between one byte a cell and one bit a cell. Nothing here touches a byte that is not a cell.
#
# Bit k of the packed bytes is a *plane*, whose cells lie at cells + k * gap. Vectors are taken in
# groups, because adjacent loads and stores reach the cache sooner than scattered ones.

cdef enum:
    GROUP = 4
    CACHE_LINE = 64
    LOOK_AHEAD = 8192  # bytes
    SHARE = 3  # eighths that packing fetches, and unpacking too, where stepping fetches the rest


cdef extern from *:
    const uint64_t LOW_BITS "UINT64_C(0x0101010101010101)"


cdef struct Run:
    uint8_t* cells
    uint8_t* packed
    Py_ssize_t gap, planes
    Py_ssize_t deep  # so many vectors at the start have one plane more
    uintptr_t ahead  # cells to fetch meanwhile, since the hardware cannot foresee eight streams
    Py_ssize_t eighths  # how many of them for each packed byte: 0, SHARE or 8


cdef inline void fetch(Run run, int vectors) noexcept nogil:
    """Each count is a constant, so that the loops unroll."""
    cdef Py_ssize_t line
    if run.eighths == SHARE:
        for line in range(divide_up(vectors * VECTOR * SHARE, CACHE_LINE)):
            prefetch_near(<void*>(run.ahead + line * CACHE_LINE))
    elif run.eighths:
        for line in range(vectors * VECTOR * 8 // CACHE_LINE):
            prefetch(run.ahead + line * CACHE_LINE)


cdef inline vec any_plane(vec bits, int k) noexcept nogil:
    """bit_plane, for a k that is not a constant."""
    return and_(shift_right(bits, k), splat(1))


cdef inline vec pack_group(Run run, int size) noexcept nogil:
    """Returns the union of the cells seen, as do the functions built on this one."""
    cdef:
        const uint8_t* cells = run.cells
        vec bits[GROUP]
        vec seen[GROUP]
        vec plane, all_seen = splat(0)
        int at, k
    fetch(run, size)
    for at in range(size):
        bits[at] = seen[at] = load(cells + at * VECTOR)
    for k in range(1, 8):
        if k >= run.planes:
            break
        cells += run.gap
        for at in range(size):
            plane = load(cells + at * VECTOR)
            seen[at], bits[at] = or_(seen[at], plane), put_bit(bits[at], plane, k)
    if run.deep > 0:
        for at in range(size):
            if at < run.deep:
                plane = load(cells + run.gap + at * VECTOR)
                seen[at] = or_(seen[at], plane)
                bits[at] = or_(bits[at], shift_left(plane, <int>run.planes))
    for at in range(size):
        store(run.packed + at * VECTOR, bits[at])
        all_seen = or_(all_seen, seen[at])
    return all_seen


cdef inline void unpack_group(Run run, int size) noexcept nogil:
    cdef:
        uint8_t* cells = run.cells
        vec bits[GROUP]
        int at, k
    fetch(run, size)
    for at in range(size):
        bits[at] = load(run.packed + at * VECTOR)
    for k in range(8):
        if k >= run.planes:
            break
        for at in range(size):
            store(cells + at * VECTOR, bit_plane(bits[at], k))
        cells += run.gap
    if run.deep > 0:
        for at in range(size):
            if at < run.deep:
                store(cells + at * VECTOR, any_plane(bits[at], <int>run.planes))


cdef inline Run further(Run run, Py_ssize_t offset) noexcept nogil:
    run.cells += offset
    run.packed += offset
    run.deep -= offset // VECTOR
    run.ahead += run.eighths * offset
    return run


cdef inline vec pack_vectors(Run run, Py_ssize_t count) noexcept nogil:
    cdef vec seen = splat(0)
    while count >= GROUP:
        seen = or_(seen, pack_group(run, GROUP))
        run, count = further(run, GROUP * VECTOR), count - GROUP
    # Each size is spelled out so that its vectors can stay in registers.
    if count == 1:
        seen = or_(seen, pack_group(run, 1))
    elif count == 2:
        seen = or_(seen, pack_group(run, 2))
    elif count == 3:
        seen = or_(seen, pack_group(run, 3))
    return seen


cdef inline void unpack_vectors(Run run, Py_ssize_t count) noexcept nogil:
    while count >= GROUP:
        unpack_group(run, GROUP)
        run, count = further(run, GROUP * VECTOR), count - GROUP
    if count == 1:
        unpack_group(run, 1)
    elif count == 2:
        unpack_group(run, 2)
    elif count == 3:
        unpack_group(run, 3)


cdef inline vec pack_words(Run run, Py_ssize_t length, Py_ssize_t size) noexcept nogil:
    """Less than a vector, in words of `size` bytes, of which the last overlaps the one before."""
    cdef:
        Py_ssize_t word, at, k
        uint64_t bits, plane = 0, seen = 0
    for word in range(divide_up(length, size)):
        at, bits = min(word * size, length - size), 0
        for k in range(run.planes):
            memcpy(&plane, run.cells + k * run.gap + at, size)
            bits |= plane << k
            seen |= plane
        memcpy(run.packed + at, &bits, size)
    return splat(2 if seen & ~LOW_BITS else 0)


cdef inline void unpack_words(Run run, Py_ssize_t length, Py_ssize_t size) noexcept nogil:
    cdef:
        Py_ssize_t word, at, k
        uint64_t bits = 0, plane
    for word in range(divide_up(length, size)):
        at = min(word * size, length - size)
        memcpy(&bits, run.packed + at, size)
        for k in range(run.planes):
            plane = bits >> k & LOW_BITS
            memcpy(run.cells + k * run.gap + at, &plane, size)


cdef inline vec pack_bytes(Run run, Py_ssize_t length) noexcept nogil:
    """Any number of bytes; the last vector overlaps the one before."""
    if length < 8:
        return pack_words(run, length, 1)
    if length < VECTOR:
        return pack_words(run, length, 8)
    cdef vec seen = pack_vectors(run, (length - 1) // VECTOR)
    return or_(seen, pack_group(further(run, length - VECTOR), 1))


cdef inline void unpack_bytes(Run run, Py_ssize_t length) noexcept nogil:
    if length < 8:
        unpack_words(run, length, 1)
    elif length < VECTOR:
        unpack_words(run, length, 8)
    else:
        unpack_vectors(run, (length - 1) // VECTOR)
        unpack_group(further(run, length - VECTOR), 1)
