# Making room in a pool.
#
# Its records and its slots each move to new memory, a part at a time, while the old stays in use.
# A jump leaves a long move to the slices that follow, so that none of them keeps Ctrl-C waiting.

cdef enum:
    FIRST_SLOTS = 32
    MOVED_BYTES = 1 << 25  # at a time
    MOVED_SLOTS = 1 << 20


cdef inline void take_slots(Pool* pool, Memory slots) noexcept nogil:
    pool.slots, pool.mask = slots, <uint32_t>(slots.size // sizeof(uint32_t) - 1)
    pool.shift = 64 - lowest_bit(pool.mask + 1)


cdef void enter_records(Pool pool, const key_t* kind, uint32_t first, uint32_t last) noexcept nogil:
    cdef:
        uint64_t hashes[AT_ONCE]
        uint64_t* hashed
        uint32_t* slots = slots_of(&pool)
        uint32_t index, slot
    for index in range(first, last + AT_ONCE):
        hashed = &hashes[index % AT_ONCE]
        if index >= first + AT_ONCE:
            slot = first_slot(&pool, hashed[0])
            while slots[slot]:
                slot = (slot + 1) & pool.mask
            slots[slot] = tag_of(&pool, hashed[0]) | index - AT_ONCE
        if index < last:
            hashed[0] = hash_of(<const key_t*>(pool.records.start + index * record_size(kind)))
            prefetch_near(slots + first_slot(&pool, hashed[0]))


cdef bint move_records(Store* store, Pool* pool, size_t size) noexcept nogil:
    cdef:
        Move* move = &pool.move
        size_t more = min(size - move.bytes_done, <size_t>MOVED_BYTES)
    memcpy(move.target.start + move.bytes_done, pool.records.start + move.bytes_done, more)
    move.bytes_done += more
    if move.bytes_done < size:
        return False
    release(store, &pool.records)
    pool.records = move.target
    return True


cdef bint move_slots(Store* store, Pool* pool, const key_t* kind) noexcept nogil:
    cdef:
        Move* move = &pool.move
        size_t more = min(move.target.size - move.bytes_done, <size_t>MOVED_BYTES)
        uint32_t first = move.records_done
        Pool moved = pool[0]
    memset(move.target.start + move.bytes_done, 0, more)
    move.bytes_done += more
    if move.bytes_done < move.target.size:
        return False
    take_slots(&moved, move.target)
    move.records_done = min(first + MOVED_SLOTS, pool.count)
    enter_records(moved, kind, first, move.records_done)
    if move.records_done < pool.count:
        return False
    release(store, &pool.slots)
    take_slots(pool, move.target)
    return True


cdef bint go_on_moving(Store* store, const key_t* kind) noexcept nogil:
    """Do a part of any move in hand, and return whether that is the end of it."""
    cdef Pool* pool = pool_for(store, kind)
    if pool.move.target.size and (
        move_slots(store, pool, kind) if pool.move.is_of_slots
        else move_records(store, pool, pool.count * record_size(kind))
    ):
        pool.move.target = Memory(NULL, 0, NULL)
    return not pool.move.target.size


cdef bint make_room(Store* store, const key_t* kind, size_t more) noexcept nogil:
    """Let a pool take `more` records, and still have at least half of its slots free."""
    cdef:
        Pool* pool = pool_for(store, kind)
        size_t count = pool.count + more, size
        Memory* old
    if count > LEAF_MARK // 2:
        store.stopped = AT_LIMIT
        return False
    while True:
        while not go_on_moving(store, kind):
            pass
        if pool.records.size < count * record_size(kind):
            old, size = &pool.records, larger(store, pool.records.size)
        elif pool.slots.size < 2 * count * sizeof(uint32_t):
            old, size = &pool.slots, FIRST_SLOTS * sizeof(uint32_t)
            while size < 2 * count * sizeof(uint32_t):
                size *= 2
        else:
            break
        if not allocate(store, &pool.move.target, size, old.size):
            return False
        pool.move.is_of_slots = old == &pool.slots
        pool.move.bytes_done, pool.move.records_done = 0, 1
        if store.is_jumping and pool.count > MOVED_SLOTS:
            store.stopped = SLICE_ENDED
            return False
    pool.roomy_until = <uint32_t>min(
        pool.slots.size // (2 * sizeof(uint32_t)), pool.records.size // record_size(kind)
    )
    return True


cdef void open_pool(Store* store, const key_t* kind, size_t count) noexcept nogil:
    """Start a pool with the empty record, and room for `count` others."""
    cdef Pool* pool = pool_for(store, kind)
    pool.count = 1
    if allocate(store, &pool.records, (count + 1) * record_size(kind), 0):
        memset(pool.records.start, 0, record_size(kind))
        make_room(store, kind, count)


cdef void close_pool(Store* store, Pool* pool) noexcept nogil:
    release(store, &pool.records)
    release(store, &pool.slots)
    release(store, &pool.move.target)
