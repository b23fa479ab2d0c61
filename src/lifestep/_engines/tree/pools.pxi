# Storing each leaf and each node once.
#
# A look-up waits mostly for memory: first for a slot of the hash table, then for the record that
# the slot names. `find_all` makes many at a time, so that they wait together.

cdef enum:
    LEAF_MARK = 1 << 30  # on a leaf's id, so that four leaves never read as four nodes
    UNKNOWN = LEAF_MARK  # a result that has not been worked out
    FIRST_SLOTS = 32
    AT_ONCE = 32  # nodes that are worked on side by side
    MOST_FOUND = 9 * AT_ONCE

ctypedef fused key_t:
    Leaf
    Quarters


cdef inline Node* node_at(const Store* store, Id node) noexcept nogil:
    return <Node*>store.nodes.records.start + node


cdef inline Quarters quarters_of(const Store* store, Id node) noexcept nogil:
    return node_at(store, node).quarters


cdef inline const Leaf* leaf_at(const Store* store, Id leaf) noexcept nogil:
    return <Leaf*>store.leaves.records.start + (leaf & (LEAF_MARK - 1))


cdef inline Pool* pool_for(Store* store, const key_t* key) noexcept nogil:
    return &store.leaves if key_t is Leaf else &store.nodes


cdef inline size_t record_size(const key_t* key) noexcept nogil:
    return sizeof(Leaf) if key_t is Leaf else sizeof(Node)


cdef inline uint64_t word_of(const key_t* key, int k) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, <const uint8_t*>key + 8 * k, 8)
    return word


cdef inline bint is_empty(const key_t* key) noexcept nogil:
    cdef:
        uint64_t bits = 0
        int k
    for k in range(<int>sizeof(key_t) // 8):
        bits |= word_of(key, k)
    return bits == 0


cdef inline bint holds(const uint8_t* record, const key_t* key) noexcept nogil:
    cdef:
        uint64_t bits = 0
        int k
    for k in range(<int>sizeof(key_t) // 8):
        bits |= word_of(key, k) ^ word_of(<const key_t*>record, k)
    return bits == 0


cdef inline uint64_t stir(uint64_t hashed, uint64_t word) noexcept nogil:
    return (hashed ^ hashed >> 32 ^ word) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t hash_of(const key_t* key) noexcept nogil:
    """The highest bits are the best."""
    cdef:
        uint64_t hashed = 0
        int k
    for k in range(<int>sizeof(key_t) // 8):
        hashed = stir(hashed, word_of(key, k))
    return stir(hashed, 0) if key_t is Leaf else hashed


cdef inline uint32_t first_slot(const Pool* pool, uint64_t hashed) noexcept nogil:
    return <uint32_t>(hashed >> pool.shift)


cdef inline uint32_t tag_of(const Pool* pool, uint64_t hashed) noexcept nogil:
    """The bits of the hash that follow the slot's number, above the bits of an index."""
    return <uint32_t>(hashed >> 32) * (pool.mask + 1)


cdef inline uint32_t* slots_of(const Pool* pool) noexcept nogil:
    return <uint32_t*>pool.slots.start


cdef void refill_slots(Pool* pool, const key_t* kind) noexcept nogil:
    cdef:
        uint64_t hashes[AT_ONCE]
        uint32_t* slots = slots_of(pool)
        uint32_t index, slot
        Pool fixed
    pool.mask = <uint32_t>(pool.slots.size // sizeof(uint32_t) - 1)
    pool.shift = 64 - lowest_bit(pool.mask + 1)
    fixed = pool[0]
    memset(slots, 0, fixed.slots.size)
    for index in range(1, fixed.count + AT_ONCE):
        if index > AT_ONCE:
            slot = first_slot(&fixed, hashes[index % AT_ONCE])
            while slots[slot]:
                slot = (slot + 1) & fixed.mask
            slots[slot] = tag_of(&fixed, hashes[index % AT_ONCE]) | index - AT_ONCE
        if index < fixed.count:
            hashes[index % AT_ONCE] = hash_of(
                <const key_t*>(fixed.records.start + index * record_size(kind))
            )
            prefetch_near(slots + first_slot(&fixed, hashes[index % AT_ONCE]))


cdef bint make_room(Store* store, const key_t* kind, size_t more) noexcept nogil:
    """Let a pool take `more` records, and still have at least half of its slots free."""
    cdef:
        Pool* pool = pool_for(store, kind)
        size_t count = pool.count + more
        size_t slots = max(<size_t>FIRST_SLOTS, pool.slots.size // sizeof(uint32_t))
    if count > LEAF_MARK // 2:
        store.stopped = AT_LIMIT
        return False
    while pool.records.size < count * record_size(kind):
        if not extend(store, &pool.records, pool.count * record_size(kind)):
            return False
    while slots < 2 * count:
        slots *= 2
    if slots * sizeof(uint32_t) > pool.slots.size:
        if not resize(store, &pool.slots, slots * sizeof(uint32_t), 0):
            return False
        refill_slots(pool, kind)
    pool.roomy_until = <uint32_t>min(slots // 2, pool.records.size // record_size(kind))
    return True


cdef void open_pool(Store* store, const key_t* kind, size_t count) noexcept nogil:
    """Start a pool with the empty record, and room for `count` others."""
    cdef Pool* pool = pool_for(store, kind)
    pool.count = 1
    if resize(store, &pool.records, (count + 1) * record_size(kind), 0):
        memset(pool.records.start, 0, record_size(kind))
        make_room(store, kind, count)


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
        uint64_t hashes[MOST_FOUND]
        int places[MOST_FOUND]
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
