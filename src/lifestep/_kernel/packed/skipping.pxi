# Skipping what has settled.
# Needs: sheet.pxi, columns.pxi.
#
# The buffer about to be written holds the generation before the present one. Where nothing in or
# beside a brick differs from two generations ago, that buffer is already right: the brick sleeps.
# A buffer's flags have a bit for each brick that must be computed when that buffer is next read.

cdef enum:
    EPOCH = 64  # generations between decisions on whether watching for changes pays
    FEWEST_TO_SKIP = 32  # in fewer generations, looking for settled bricks cannot pay


cdef struct Plan:
    bint watch  # whether to note changes and skip sleeping bricks, or to compute them all
    int64_t generations  # for which the plan holds, or 0 if every brick is asleep


cdef struct ChangedBricks:
    # Each has a bit for each brick: whether it changed at all, in its first column, or in its last.
    uint64_t inside, left, right


cdef inline uint64_t real_bricks(const Sheet* sheet, Py_ssize_t word) noexcept nogil:
    """The bits of a word of flags that belong to bricks."""
    cdef Py_ssize_t spare = max(0, 64 * (word + 1) - sheet.bricks)
    return UINT64_MAX >> spare


cdef inline uint64_t* band_flags(const Sheet* sheet, int buffer, Py_ssize_t band) noexcept nogil:
    return sheet.awake[buffer] + band * sheet.words


cdef inline void wake_brick(uint64_t* flags, Py_ssize_t brick) noexcept nogil:
    flags[brick >> 6] |= <uint64_t>1 << (brick & 63)


cdef void wake_rows(const Sheet* sheet, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Have rows that were written from outside, and their neighbours, computed in both buffers."""
    cdef Py_ssize_t band, word, wrapped
    for band in range(first // BAND - 1, divide_up(last, BAND) + 1):
        wrapped = on_board(band, sheet.bands, True)
        for word in range(sheet.words):
            band_flags(sheet, 0, wrapped)[word] = real_bricks(sheet, word)
            band_flags(sheet, 1, wrapped)[word] = real_bricks(sheet, word)


cdef void forget_changes(const Sheet* sheet, int buffer) noexcept nogil:
    """After unwatched generations, any brick may have changed.

    The other buffer does hold the generation before, so the next watched step can set its flags.
    """
    wake_rows(sheet, 0, sheet.rows)
    memset(sheet.awake[1 - buffer], 0, sheet.bands * sheet.words * sizeof(uint64_t))


cdef Py_ssize_t count_awake(const Sheet* sheet, int buffer, Py_ssize_t enough) noexcept nogil:
    cdef:
        Py_ssize_t word, count = 0
        uint64_t flags
    for word in range(sheet.bands * sheet.words):
        flags = sheet.awake[buffer][word]
        while flags:
            flags &= flags - 1
            count += 1
        if count > enough:
            break
    return count


cdef Plan make_plan(const Sheet* sheet, uint64_t clock, int64_t generations) noexcept nogil:
    """Watching slows a brick down, so it pays only while half of the bricks sleep.

    Until then, one generation in each epoch is watched, to find out whether they do.
    """
    if not sheet.skip:
        return Plan(False, generations)
    cdef:
        Py_ssize_t half = sheet.bands * sheet.bricks // 2
        Py_ssize_t awake = count_awake(sheet, clock & 1, half)
        # Generation 1 is the first with an earlier one to compare with.
        int64_t until_look = (EPOCH + 1 - clock % EPOCH) % EPOCH
    if awake == 0:
        return Plan(True, 0)
    if awake <= half:
        return Plan(True, min(generations, <int64_t>EPOCH))
    if until_look == 0:
        return Plan(True, 1)
    return Plan(False, min(generations, until_look))


cdef inline void wake_around(
    const Sheet* sheet, uint64_t* flags, Py_ssize_t word, ChangedBricks changed, uint64_t among
) noexcept nogil:
    """Wake the changed bricks that are `among` those given, and the bricks that they touch."""
    cdef:
        uint64_t inside = changed.inside & among
        uint64_t left = changed.left & among, right = changed.right & among
        Py_ssize_t first = 64 * word, last = min(first + 64, sheet.bricks) - 1
        Py_ssize_t edge = (sheet.overhang - 1) // VECTOR
    flags[word] |= (inside | (left >> 1) | (right << 1)) & real_bricks(sheet, word)
    # A strip runs on into the next, so the bricks of a band always form a ring.
    if left & 1:
        wake_brick(flags, first - 1 if first else sheet.bricks - 1)
    if right >> (last - first):
        wake_brick(flags, last + 1 if last + 1 < sheet.bricks else 0)
    # The right edge of a torus may lie part-way round that ring.
    if sheet.wrap_columns and sheet.overhang:
        if word == 0 and left & 1:
            wake_brick(flags, edge)
        if word == edge >> 6 and (inside >> (edge & 63)) & 1:
            wake_brick(flags, 0)


cdef void step_awake_bricks(
    const Sheet* sheet, const logic_t* logic, int buffer, Py_ssize_t band
) noexcept nogil:
    """Step a band from `buffer` to the other, and wake the bricks that its changes can reach."""
    cdef:
        Py_ssize_t first = band * BAND, rows = min(<Py_ssize_t>BAND, sheet.rows - first)
        Py_ssize_t stride = sheet.stride, pitch = sheet.pitch, word, offset
        Py_ssize_t above = on_board(band - 1, sheet.bands, sheet.wrap_rows)
        Py_ssize_t below = on_board(band + 1, sheet.bands, sheet.wrap_rows)
        const uint8_t* source = sheet.cells[buffer] + first * stride
        uint8_t* target = sheet.cells[1 - buffer] + first * stride
        uint64_t* flags = band_flags(sheet, buffer, band)
        vec left_column = first_bytes(pitch), all_but_right = first_bytes(VECTOR - pitch), real
        uint64_t pending
        uint64_t top, bottom  # the bricks that changed in their first row, and in their last
        int bit
        Watching changes
        ChangedBricks changed
    for word in range(sheet.words):
        pending = flags[word]
        flags[word] = 0
        changed, top, bottom = ChangedBricks(0, 0, 0), 0, 0
        while pending:
            bit = lowest_bit(pending)
            pending &= pending - 1
            offset = (64 * word + bit) * VECTOR
            changes.anywhere = changes.top = changes.latest = splat(0)
            step_column(logic, &changes, source + offset, target + offset, rows, stride, pitch)
            real = real_cells(sheet, offset)
            changes.anywhere = and_(changes.anywhere, real)
            changed.inside |= <uint64_t>any_bit(changes.anywhere) << bit
            changed.left |= <uint64_t>any_bit(and_(changes.anywhere, left_column)) << bit
            changed.right |= <uint64_t>any_bit(and_not(changes.anywhere, all_but_right)) << bit
            top |= <uint64_t>any_bit(and_(changes.top, real)) << bit
            bottom |= <uint64_t>any_bit(and_(changes.latest, real)) << bit
        if not changed.inside:
            continue
        wake_around(sheet, band_flags(sheet, 1 - buffer, band), word, changed, changed.inside)
        if above != OUTSIDE:
            wake_around(sheet, band_flags(sheet, 1 - buffer, above), word, changed, top)
        if below != OUTSIDE:
            wake_around(sheet, band_flags(sheet, 1 - buffer, below), word, changed, bottom)
    mend(sheet, sheet.cells[1 - buffer], first, first + rows)


cdef inline bint band_is_awake(const Sheet* sheet, int buffer, Py_ssize_t band) noexcept nogil:
    cdef Py_ssize_t word
    for word in range(sheet.words):
        if band_flags(sheet, buffer, band)[word]:
            return True
    return False
