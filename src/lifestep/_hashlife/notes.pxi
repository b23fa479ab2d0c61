# What is remembered about some of the nodes: a hash table from a node and a topic to a number.

cdef enum Topic:
    # The first four are the distance from that side to the nearest live cell.
    TOP
    BOTTOM
    LEFT
    RIGHT
    POPULATION
    FINGERPRINT
    EARLY_RESULT  # the centre after the generations in `detail`
    TALLY  # where in the store's tallies


cdef struct Note:
    Id node
    uint32_t topic
    uint64_t detail, value


cdef inline Note* place_of_note(const Memory* table, Note note) noexcept nogil:
    cdef:
        Note* notes = <Note*>table.start
        size_t mask = table.size // sizeof(Note) - 1
        uint64_t hashed = stir(stir(0, note.detail), <uint64_t>note.topic << 32 | note.node)
        size_t slot = <size_t>((hashed >> 32) * (mask + 1) >> 32)
    while notes[slot].node and (
        notes[slot].node != note.node
        or notes[slot].topic != note.topic
        or notes[slot].detail != note.detail
    ):
        slot = (slot + 1) & mask
    return &notes[slot]


cdef inline bint recall(const Store* store, Note* note) noexcept nogil:
    """Fill in the value, if it is known."""
    cdef Note* found
    if not store.note_count:
        return False
    found = place_of_note(&store.notes, note[0])
    note.value = found.value
    return found.node != 0


cdef void remember(Store* store, Note note) noexcept nogil:
    """Keep a new note, unless the work that made it was stopped."""
    if store.stopped:
        return
    if 3 * store.note_count * sizeof(Note) < 2 * store.notes.size or double_notes(store):
        place_of_note(&store.notes, note)[0] = note
        store.note_count += 1


cdef bint double_notes(Store* store) noexcept nogil:
    cdef:
        Memory table = Memory(NULL, 0, NULL)
        Note* old = <Note*>store.notes.start
        size_t slot
    if not allocate(store, &table, max(2 * store.notes.size, 16 * sizeof(Note)), store.notes.size):
        return False
    memset(table.start, 0, table.size)
    for slot in range(store.notes.size // sizeof(Note)):
        if old[slot].node:
            place_of_note(&table, old[slot])[0] = old[slot]
    release(store, &store.notes)
    store.notes = table
    return True


cdef void forget_notes(Store* store) noexcept nogil:
    release(store, &store.notes)
    release(store, &store.tallies)
    store.note_count = store.tally_count = 0
