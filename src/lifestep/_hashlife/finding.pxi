# Storing each leaf and each node once.
#
# A look-up waits mostly for memory: first for a slot of the hash table, then for the record that
# the slot names. `find_all` makes many at a time, so that they wait together.

cdef inline Id find(Pool* pool, const key_t* key, uint64_t hashed) noexcept nogil:
    """The id of a key that is not empty. It is added if it is new, so there must be room."""
    cdef:
        uint32_t* slots = slots_of(pool)
        uint32_t slot = first_slot(pool, hashed), tag = tag_of(pool, hashed), index
        Id mark = LEAF_MARK if key_t is Leaf else 0
        uint8_t* record
    while slots[slot]:
        index = slots[slot] ^ tag
        if index <= pool.mask and holds(pool.records.start + index * record_size(key), key):
            return index | mark
        slot = (slot + 1) & pool.mask
    index = pool.count
    pool.count += 1
    slots[slot], record = tag | index, pool.records.start + index * record_size(key)
    memcpy(record, key, sizeof(key_t))
    if key_t is Quarters:
        (<Node*>record).result = UNKNOWN
    return index | mark


cdef inline bint has_room(Store* store, const key_t* kind, size_t more) noexcept nogil:
    cdef Pool* pool = pool_for(store, kind)
    return pool.count + more <= pool.roomy_until or (
        not store.stopped and make_room(store, kind, more)
    )


cdef void find_all(Store* store, const key_t* keys, int count, Id* ids) noexcept nogil:
    """For want of room, the ids are 0."""
    cdef:
        uint64_t* hashes = store.scratch.hashes
        int* places = store.scratch.places
        int k, wanted = 0
        uint32_t slot, tag, index, other
        uint32_t* slots
        Pool pool
    if not has_room(store, keys, count):
        memset(ids, 0, count * sizeof(Id))
        return
    pool = pool_for(store, keys)[0]  # a copy, which the compiler can keep in registers
    slots = slots_of(&pool)
    for k in range(count):
        ids[k], places[wanted], hashes[wanted] = 0, k, hash_of(&keys[k])
        prefetch_near(slots + first_slot(&pool, hashes[wanted]))
        wanted += not is_empty(&keys[k])
    for k in range(wanted):
        slot, tag = first_slot(&pool, hashes[k]), tag_of(&pool, hashes[k])
        index, other = slots[slot] ^ tag, slots[(slot + 1) & pool.mask] ^ tag
        index = min(index, other)
        index &= 0u - (index <= pool.mask)  # a branch would have to wait for the slot
        prefetch_near(pool.records.start + index * record_size(keys))
    for k in range(wanted):
        ids[places[k]] = find(&pool, &keys[places[k]], hashes[k])
    pool_for(store, keys).count = pool.count


cdef inline Id find_one(Store* store, const key_t* key) noexcept nogil:
    if is_empty(key) or not has_room(store, key, 1):
        return 0
    return find(pool_for(store, key), key, hash_of(key))


cdef Id node_of(Store* store, Quarters quarters) noexcept nogil:
    return find_one(store, &quarters)


cdef Id leaf_of(Store* store, const Leaf* leaf) noexcept nogil:
    return find_one(store, leaf)
