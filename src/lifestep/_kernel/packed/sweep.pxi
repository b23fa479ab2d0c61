# The order in which bands and generations are computed.
# Needs: sheet.pxi, columns.pxi, skipping.pxi.
#
# A band can take a step as soon as its two neighbours have taken the one before. So a front moves
# down the sheet doing several generations at once, each a band behind the last, and a large sheet
# passes through the cache once for all of them.
#
# A `clock` counts the generations that a sheet has taken. Its last bit picks the present buffer.

cdef enum:
    FRONT_BYTES = 1 << 13  # what one generation takes at a time, but at least four bands
    CACHE_BYTES = 1 << 19  # what the rows under the front may occupy
    SLICE_VECTORS = 1 << 24  # the work of one call: short enough to answer Ctrl-C promptly


cdef struct BandRange:
    # Generation g covers bands first + g * first_drift to last + g * last_drift, round the ring.
    Py_ssize_t first, last
    Py_ssize_t first_drift, last_drift


cdef inline Py_ssize_t front_bands(const Sheet* sheet) noexcept nogil:
    return max(4, FRONT_BYTES // (BAND * sheet.stride))


cdef inline void step_bands(
    const Sheet* sheet, const logic_t* logic, int buffer, bint watch, Py_ssize_t first,
    Py_ssize_t last,
) noexcept nogil:
    cdef:
        Py_ssize_t top = first * BAND, end = min(last * BAND, sheet.rows)
        Py_ssize_t band
        uint8_t* source = sheet.cells[buffer] + top * sheet.stride
        uint8_t* target = sheet.cells[1 - buffer] + top * sheet.stride
        Nothing nothing = Nothing(0)
    if watch:
        for band in range(first, last):
            if band_is_awake(sheet, buffer, band):
                step_awake_bricks(sheet, logic, buffer, band)
    else:
        step_rows(sheet, logic, nothing, source, target, end - top)
        mend(sheet, sheet.cells[1 - buffer], top, end)


cdef void move_front(
    const Sheet* sheet, const logic_t* logic, uint64_t clock, bint watch, BandRange bands,
    Py_ssize_t depth,
) noexcept nogil:
    """Take some bands through `depth` generations in one pass."""
    cdef:
        Py_ssize_t front = bands.first, width = front_bands(sheet), generation, first, last, count
        Py_ssize_t end = bands.last + (depth - 1) * (1 + bands.last_drift)
    while front < end:
        for generation in range(depth):
            first = max(front - generation, bands.first + generation * bands.first_drift)
            last = min(front + width - generation, bands.last + generation * bands.last_drift)
            while first < last:
                if first < 0:
                    first, last = first + sheet.bands, last + sheet.bands
                elif first >= sheet.bands:
                    first, last = first - sheet.bands, last - sheet.bands
                else:
                    count = min(last, sheet.bands) - first
                    step_bands(sheet, logic, (clock + generation) & 1, watch, first, first + count)
                    first += count
        front += width


cdef void sweep_with(
    const Sheet* sheet, const logic_t* logic, uint64_t clock, Plan plan, Py_ssize_t first,
    Py_ssize_t last, Py_ssize_t taper,
) noexcept nogil:
    cdef:
        Py_ssize_t depth = 1, done = 0, drift
        BandRange bands
    if 2 * sheet_bytes(sheet) > CACHE_BYTES:
        depth = max(2, CACHE_BYTES // (2 * BAND * sheet.stride) - front_bands(sheet))
    while done < plan.generations:
        depth = min(depth, plan.generations - done)
        if taper:
            bands = BandRange(first + done * taper, last - done * taper, taper, -taper)
        else:
            # On a torus the first band needs the last, so each generation starts one further on.
            drift = 1 if sheet.wrap_rows else 0
            bands = BandRange(first, last, drift, drift)
        move_front(sheet, logic, clock + done, plan.watch, bands, depth)
        done += depth


cdef void sweep(
    const Sheet* sheet, uint64_t clock, Plan plan, Py_ssize_t first, Py_ssize_t last,
    Py_ssize_t taper,
) noexcept nogil:
    """Carry out a plan on some bands, which lose `taper` bands at each end per generation."""
    cdef Logic logic
    prepare_sheet_logic(&logic, sheet)
    if sheet.rule.mask == LIFE:
        sweep_with(sheet, &logic.life, clock, plan, first, last, taper)
    elif sheet.rule.table:
        sweep_with(sheet, &logic.by_table, clock, plan, first, last, taper)
    else:
        sweep_with(sheet, &logic.by_count, clock, plan, first, last, taper)


cdef void advance_sheet(const Sheet* sheet, uint64_t clock, int64_t generations) noexcept nogil:
    cdef Plan plan
    while generations:
        plan = make_plan(sheet, clock, generations)
        if plan.generations == 0:
            return
        sweep(sheet, clock, plan, 0, sheet.bands, 0)
        clock += plan.generations
        generations -= plan.generations
        if sheet.skip and not plan.watch:
            forget_changes(sheet, clock & 1)


cdef void advance_sheet_unevenly(
    const Sheet* sheet, uint64_t clock, int64_t generations, const int64_t* durations,
    Py_ssize_t boards,
) noexcept nogil:
    """Like advance_sheet, but each board stands still once it has taken its duration of steps."""
    cdef:
        int64_t fewest = generations, most = 0, done
        Py_ssize_t board, vector, offset
        uint8_t running[VECTOR]
        vec mask
        uint8_t* old
        uint8_t* new
        bint asleep
    for board in range(boards):
        fewest = min(fewest, max(0, durations[board]))
        most = max(most, durations[board])
    advance_sheet(sheet, clock, fewest)
    for done in range(fewest, generations):
        asleep = sheet.skip and not count_awake(sheet, (clock + done) & 1, 0)
        wake_rows(sheet, 0, sheet.rows)
        old = sheet.cells[(clock + done) & 1] - sheet.stride - sheet.pitch
        new = sheet.cells[(clock + done + 1) & 1] - sheet.stride - sheet.pitch
        if done >= most:
            memcpy(new, old, (sheet.rows + 1) * sheet.stride + sheet.span + 2 * sheet.pitch)
            return
        if not asleep:  # if it is, the other buffer holds the next generation already
            sweep(sheet, clock + done, Plan(False, 1), 0, sheet.bands, 0)
        # The boards that have finished are copied over what was just computed for them.
        memset(running, 0, VECTOR)
        for board in range(boards):
            running[board >> 3] |= (durations[board] > done) << (board & 7)
        mask = load(running)
        for vector in range(sheet_bytes(sheet) // VECTOR):
            offset = vector * VECTOR
            store(new + offset, select(mask, load(new + offset), load(old + offset)))
