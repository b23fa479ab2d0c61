# Storing each leaf and each node once.
#
# A look-up waits mostly for memory, so it comes in two halves: `hash_...` starts fetching the slot,
# and `find_...` reads it. A caller with several to look up does all the first halves first.

cdef enum:
    LEAF_MARK = 1 << 30  # on a leaf's id, so that four leaves never read as four nodes
    UNKNOWN = LEAF_MARK  # a result that has not been worked out
    FIRST_SLOTS = 32
    FETCHED_AHEAD = 16

ctypedef fused record_t:
    Leaf
    Node


cdef inline Node* node_at(const Store* store, Id node) noexcept nogil:
    return <Node*>store.nodes.records.start + node


cdef inline Quarters quarters_of(const Store* store, Id node) noexcept nogil:
    return node_at(store, node).quarters


cdef inline const Leaf* leaf_at(const Store* store, Id leaf) noexcept nogil:
    return <Leaf*>store.leaves.records.start + (leaf & (LEAF_MARK - 1))


cdef inline uint64_t stir(uint64_t hashed, uint64_t word) noexcept nogil:
    hashed = (hashed ^ word) * 0x9E3779B97F4A7C15ULL
    return hashed ^ hashed >> 32


cdef inline uint64_t pair(Id first, Id second) noexcept nogil:
    return first | <uint64_t>second << 32


cdef inline uint64_t hash_of(const record_t* record) noexcept nogil:
    if record_t is Leaf:
        return stir(
            stir(stir(0, record.words[0]), record.words[1]) * 3,
            stir(stir(1, record.words[2]), record.words[3]),
        )
    else:
        return stir(
            stir(0, pair(record.quarters.nw, record.quarters.ne)),
            pair(record.quarters.sw, record.quarters.se),
        )


cdef inline bint differ(const record_t* a, const record_t* b) noexcept nogil:
    if record_t is Leaf:
        return 0 != (
            a.words[0] ^ b.words[0] | a.words[1] ^ b.words[1]
            | a.words[2] ^ b.words[2] | a.words[3] ^ b.words[3]
        )
    else:
        return 0 != (
            pair(a.quarters.nw, a.quarters.ne) ^ pair(b.quarters.nw, b.quarters.ne)
            | pair(a.quarters.sw, a.quarters.se) ^ pair(b.quarters.sw, b.quarters.se)
        )


cdef inline uint64_t fetch_slot(const Pool* pool, uint64_t hashed) noexcept nogil:
    prefetch(<uintptr_t>(<uint32_t*>pool.slots.start + (hashed >> pool.shift)))
    return hashed


cdef inline void enter(Pool* pool, uint64_t hashed, uint32_t index) noexcept nogil:
    cdef:
        uint32_t* slots = <uint32_t*>pool.slots.start
        uint32_t slot = <uint32_t>(hashed >> pool.shift)
    while slots[slot]:
        slot = (slot + 1) & pool.mask
    slots[slot] = <uint32_t>hashed & ~pool.mask | index


cdef void refill_slots(Pool* pool, const record_t* records) noexcept nogil:
    cdef:
        uint64_t hashes[FETCHED_AHEAD]
        uint32_t index
    pool.mask = <uint32_t>(pool.slots.size // sizeof(uint32_t) - 1)
    pool.shift = 64 - lowest_bit(pool.mask + 1)
    memset(pool.slots.start, 0, pool.slots.size)
    for index in range(1, pool.count + FETCHED_AHEAD):
        if index > FETCHED_AHEAD:
            enter(pool, hashes[index % FETCHED_AHEAD], index - FETCHED_AHEAD)
        if index < pool.count:
            hashes[index % FETCHED_AHEAD] = fetch_slot(pool, hash_of(&records[index]))


cdef bint make_room(Store* store, Pool* pool, record_t* kind, size_t count) noexcept nogil:
    """Let a pool hold `count` records, with at least half of its slots free."""
    cdef size_t slots = max(<size_t>FIRST_SLOTS, pool.slots.size // sizeof(uint32_t))
    if count > LEAF_MARK // 2:
        store.stopped = AT_LIMIT
        return False
    while pool.records.size < count * sizeof(record_t):
        if not extend(store, &pool.records):
            return False
    while slots < 2 * count:
        slots *= 2
    if slots * sizeof(uint32_t) > pool.slots.size:
        if not resize(store, &pool.slots, slots * sizeof(uint32_t), 0):
            return False
        refill_slots(pool, <record_t*>pool.records.start)
    pool.roomy_until = <uint32_t>min(slots // 2, pool.records.size // sizeof(record_t))
    return True


cdef bint open_pool(Store* store, Pool* pool, record_t* kind, size_t count) noexcept nogil:
    """Start a pool with the empty record, and room for `count` others."""
    pool.count = 1
    if not (
        resize(store, &pool.records, (count + 1) * sizeof(record_t), 0)
        and make_room(store, pool, kind, count + 1)
    ):
        return False
    memset(pool.records.start, 0, sizeof(record_t))
    return True


cdef uint32_t add_by_growing(Store* store, Pool* pool, record_t record) noexcept nogil:
    if store.stopped or not make_room(store, pool, &record, pool.count + 1):
        return 0
    (<record_t*>pool.records.start)[pool.count] = record
    enter(pool, hash_of(&record), pool.count)
    pool.count += 1
    return pool.count - 1


cdef inline uint32_t find(
    Store* store, Pool* pool, const record_t* record, uint64_t hashed
) noexcept nogil:
    """The index of a record that is not empty, which is added if it is new; 0 for want of room."""
    cdef:
        uint32_t* slots = <uint32_t*>pool.slots.start
        record_t* records = <record_t*>pool.records.start
        uint32_t mask = pool.mask, slot = <uint32_t>(hashed >> pool.shift)
        uint32_t tag = <uint32_t>hashed & ~mask, index
    while slots[slot]:
        index = slots[slot] ^ tag
        if index <= mask and not differ(&records[index], record):
            return index
        slot = (slot + 1) & mask
    index = pool.count
    if index == pool.roomy_until:
        return add_by_growing(store, pool, record[0])
    records[index] = record[0]
    slots[slot] = tag | index
    pool.count = index + 1
    return index


cdef inline bint is_empty(Quarters quarters) noexcept nogil:
    return not (quarters.nw | quarters.ne | quarters.sw | quarters.se)


cdef inline uint64_t hash_node(const Store* store, Quarters quarters) noexcept nogil:
    cdef Node node = Node(quarters, UNKNOWN)
    return fetch_slot(&store.nodes, hash_of(&node))


cdef inline Id find_node(Store* store, Quarters quarters, uint64_t hashed) noexcept nogil:
    cdef Node node = Node(quarters, UNKNOWN)
    return 0 if is_empty(quarters) else find(store, &store.nodes, &node, hashed)


cdef Id node_of(Store* store, Quarters quarters) noexcept nogil:
    return find_node(store, quarters, hash_node(store, quarters))


cdef Id leaf_of(Store* store, const Leaf* leaf) noexcept nogil:
    cdef uint32_t index = 0
    if leaf.words[0] | leaf.words[1] | leaf.words[2] | leaf.words[3]:
        index = find(store, &store.leaves, leaf, hash_of(leaf))
    return index | LEAF_MARK if index else 0
