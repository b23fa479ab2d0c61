# What a tree stores: each distinct leaf and node once, and memos about the nodes.
#
# This is the first part of tree.pyx, and needs none of the others.

from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from lifestep._kernel.vector cimport lowest_bit, prefetch_near

import numpy as np

from lifestep._hashlife import TreeFullError


cdef extern from "Python.h":
    # Declared without `except`, so that what a handler raises stays pending.
    int PyErr_CheckSignals()


ctypedef uint32_t Id

cdef enum:
    LEAF_LEVEL = 4
    LEAF_SIDE = 1 << LEAF_LEVEL
    SQUARE_LEVEL = LEAF_LEVEL + 1  # of a node whose quarters are leaves
    LEAF_MARK = 1 << 30  # is set in a leaf's id, so that four leaves never read as four nodes
    UNKNOWN = LEAF_MARK  # a result that has not been worked out
    BATCH = 32  # nodes that are worked on side by side
    MOST_KEYS = 9 * BATCH  # in one call of find_all
    CACHE_LINE = 64
    POLL_WORK = 1 << 16  # nodes to visit between chances for signal handlers to run
    COPIED_BYTES = 1 << 23  # bytes to copy or clear between those chances

cdef enum Stop:
    RUNNING
    SLICE_ENDED
    AT_LIMIT
    OUT_OF_MEMORY
    INTERRUPTED  # a signal handler raised, and its exception is pending

cdef enum Topic:
    # What a memo says of its node. The first four are distances from a side to the nearest life.
    TOP
    BOTTOM
    LEFT
    RIGHT
    POPULATION
    FINGERPRINT
    EARLY_RESULT  # the centre after fewer generations than the result takes
    SERIES  # where the node's populations are in `Memos.series`


cdef union Leaf:
    uint16_t rows[LEAF_SIDE]  # the leftmost cell is the highest bit
    uint64_t words[4]

cdef struct Quarters:
    Id nw, ne, sw, se

cdef struct Node:
    Quarters quarters
    Id result

ctypedef fused key_t:
    Leaf
    Quarters

cdef struct Memory:
    uint8_t* start
    size_t size
    PyObject* owner

cdef struct Pool:
    # The leaves or the nodes. A slot of the hash table holds an index into the records in its low
    # bits, and in the rest a *tag*: more bits of the hash, which rule out most wrong records.
    Memory records, slots
    uint32_t count, capacity
    uint32_t mask  # of a slot's number, and also of the index in a slot
    int shift  # from a hash to a slot's number

cdef struct Memo:
    Id node
    uint32_t topic
    uint64_t generations  # of an EARLY_RESULT, and otherwise 0
    uint64_t value

cdef struct Memos:
    Memory table, series
    size_t count, series_length

cdef struct Store:
    Pool leaves, nodes
    Memos memos
    size_t used, limit  # in bytes
    Stop stopped
    size_t work_since_poll
    int running_handlers
    uint64_t hashes[MOST_KEYS]  # find_all's scratch, which would overfill a deep stack
    int places[MOST_KEYS]


# Stopping


cdef inline bint must_stop(Store* store, size_t work) noexcept nogil:
    """Count some work. Once enough is done, let signal handlers run, Ctrl-C's among them."""
    store.work_since_poll += work
    if store.work_since_poll >= POLL_WORK and not store.stopped:
        run_signal_handlers(store)
    return store.stopped != RUNNING


cdef void run_signal_handlers(Store* store) noexcept with gil:
    """A handler may read this very tree, say to save it, so it gets a memo table of its own."""
    cdef Memos memos = store.memos
    memset(&store.memos, 0, sizeof(Memos))
    store.work_since_poll = 0
    store.running_handlers += 1
    if PyErr_CheckSignals():
        store.stopped = INTERRUPTED
    store.running_handlers -= 1
    forget_memos(store)
    store.memos = memos


cdef bint check(Store* store) except -1:
    """Return whether the last work was finished, or raise if it cannot go on."""
    cdef Stop stopped = store.stopped
    store.stopped = RUNNING
    if stopped == INTERRUPTED:
        return -1  # Cython takes this as the sign of a pending exception
    if stopped == AT_LIMIT:
        raise TreeFullError
    if stopped == OUT_OF_MEMORY:
        raise MemoryError("cannot allocate more nodes for the quadtree")
    return stopped == RUNNING


# Memory. It comes from NumPy, which asks the system for huge pages.


cdef bint allocate(Store* store, Memory* memory, size_t size, size_t replaced) noexcept with gil:
    """Take `size` bytes in place of `replaced` that will be freed, or else stop the work."""
    cdef:
        uint8_t[::1] view
        size_t padding
    if store.used - replaced + size > store.limit:
        store.stopped = AT_LIMIT
        return False
    try:
        owner = np.empty(size + CACHE_LINE, np.uint8)
        view = owner
    except MemoryError:
        store.stopped = OUT_OF_MEMORY
        return False
    padding = -<uintptr_t>&view[0] % CACHE_LINE
    memory[0] = Memory(&view[padding], size, <PyObject*>owner)
    Py_XINCREF(memory.owner)
    store.used += size
    return True


cdef void release(Store* store, Memory* memory) noexcept with gil:
    Py_XDECREF(memory.owner)
    store.used -= memory.size
    memory[0] = Memory(NULL, 0, NULL)


cdef bint replace(Store* store, Memory* old, Memory new) noexcept nogil:
    """Keep the new memory, unless the work of filling it was stopped."""
    if store.stopped:
        release(store, &new)
        return False
    release(store, old)
    old[0] = new
    return True


cdef void fill_memory(Store* store, uint8_t* to, const uint8_t* source, size_t size) noexcept nogil:
    """Copy from the source, or write zeros if it is NULL."""
    cdef size_t done = 0, part
    while done < size and not must_stop(store, POLL_WORK if done else 0):
        part = min(size - done, <size_t>COPIED_BYTES)
        if source:
            memcpy(to + done, source + done, part)
        else:
            memset(to + done, 0, part)
        done += part


cdef bint enlarge(Store* store, Memory* memory, size_t in_use, size_t needed) noexcept nogil:
    """Grow fourfold, since pages cost nothing until they are used, but leave room for the rest."""
    cdef:
        size_t spare = store.limit - min(store.used, store.limit)
        size_t more = max(min(3 * memory.size, spare // 4), memory.size // 4 + 256)
        Memory larger = Memory(NULL, 0, NULL)
    if not allocate(store, &larger, max(memory.size + more, needed), memory.size):
        return False
    fill_memory(store, larger.start, memory.start, in_use)
    return replace(store, memory, larger)


# Leaves and nodes. A *key* is either a leaf's cells or a node's quarters.


cdef inline Node* node_at(const Store* store, Id node) noexcept nogil:
    return <Node*>store.nodes.records.start + node


cdef inline const Leaf* leaf_at(const Store* store, Id leaf) noexcept nogil:
    return <Leaf*>store.leaves.records.start + (leaf & (LEAF_MARK - 1))


cdef inline uint16_t leaf_bit(uint64_t column) noexcept nogil:
    return <uint16_t>(1u << (LEAF_SIDE - 1 - column))


cdef inline Quarters quarters_of(const Store* store, Id node) noexcept nogil:
    return node_at(store, node).quarters


cdef inline Id quarter_of(const Store* store, Id node, int number) noexcept nogil:
    """Quarters are numbered in row order: `number // 2` is the row, `number % 2` the column."""
    return (<const Id*>node_at(store, node))[number]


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


cdef inline bint are_equal(const key_t* one, const key_t* other) noexcept nogil:
    cdef:
        uint64_t differences = 0
        int k
    for k in range(<int>sizeof(key_t) // 8):
        differences |= word_of(one, k) ^ word_of(other, k)
    return differences == 0


cdef inline uint64_t mix(uint64_t hashed, uint64_t word) noexcept nogil:
    """Add a word to a hash, whose highest bits are the best mixed."""
    return (hashed ^ (hashed >> 32) ^ word) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t hash_of(const key_t* key) noexcept nogil:
    cdef:
        uint64_t hashed = 0
        int k
    for k in range(<int>sizeof(key_t) // 8):
        hashed = mix(hashed, word_of(key, k))
    return mix(hashed, 0) if key_t is Leaf else hashed


cdef inline uint32_t first_slot(const Pool* pool, uint64_t hashed) noexcept nogil:
    return <uint32_t>(hashed >> pool.shift)


cdef inline uint32_t tag_of(const Pool* pool, uint64_t hashed) noexcept nogil:
    return <uint32_t>(hashed >> 32) * (pool.mask + 1)


cdef bint rehash(Store* store, const key_t* kind, size_t slot_count) noexcept nogil:
    """Give a pool a new hash table. Only the type of `kind` matters, here and below."""
    cdef:
        Pool* pool = pool_for(store, kind)
        Pool new = pool[0]
        uint64_t hashes[BATCH]
        uint32_t* slots
        uint32_t first = 1, count, slot, k
    if not allocate(store, &new.slots, slot_count * sizeof(uint32_t), pool.slots.size):
        return False
    fill_memory(store, new.slots.start, NULL, new.slots.size)
    new.mask = <uint32_t>(slot_count - 1)
    new.shift = 64 - lowest_bit(slot_count)
    slots = <uint32_t*>new.slots.start
    while first < new.count and not must_stop(store, BATCH // 8):
        count = min(new.count - first, <uint32_t>BATCH)
        for k in range(count):
            hashes[k] = hash_of(<const key_t*>(new.records.start + (first + k) * record_size(kind)))
            prefetch_near(slots + first_slot(&new, hashes[k]))
        for k in range(count):
            slot = first_slot(&new, hashes[k])
            while slots[slot]:
                slot = (slot + 1) & new.mask
            slots[slot] = tag_of(&new, hashes[k]) | (first + k)
        first += count
    if not replace(store, &pool.slots, new.slots):
        return False
    pool[0] = new
    return True


cdef bint make_room(Store* store, const key_t* kind, size_t more) noexcept nogil:
    """Let a pool take more records, and still have at least half of its slots free."""
    cdef:
        Pool* pool = pool_for(store, kind)
        size_t size = record_size(kind), count = pool.count + more, slot_count = 32
    if store.stopped:
        return False
    if count > LEAF_MARK // 2:
        store.stopped = AT_LIMIT
        return False
    if pool.records.size < count * size:
        if not enlarge(store, &pool.records, pool.count * size, count * size):
            return False
    while slot_count < 2 * count:
        slot_count *= 2
    if slot_count > pool.mask + 1 and not rehash(store, kind, slot_count):
        return False
    pool.capacity = <uint32_t>min(<size_t>(pool.mask + 1) // 2, pool.records.size // size)
    return True


cdef inline bint has_room(Store* store, const key_t* kind, size_t more) noexcept nogil:
    cdef Pool* pool = pool_for(store, kind)
    return pool.count + more <= pool.capacity or make_room(store, kind, more)


cdef void open_pool(Store* store, const key_t* kind, size_t count) noexcept nogil:
    """Start a pool with the empty record, and room for `count` others."""
    cdef Pool* pool = pool_for(store, kind)
    if make_room(store, kind, 1 + count):
        memset(pool.records.start, 0, record_size(kind))
        pool.count = 1


cdef inline Id find(Pool* pool, const key_t* key, uint64_t hashed) noexcept nogil:
    """The id of a key that is not empty. It is added if it is new, so there must be room."""
    cdef:
        uint32_t* slots = <uint32_t*>pool.slots.start
        uint32_t slot = first_slot(pool, hashed), tag = tag_of(pool, hashed), index
        Id mark = LEAF_MARK if key_t is Leaf else 0
        uint8_t* record
    while slots[slot]:
        index = slots[slot] ^ tag
        if index <= pool.mask:  # the tags are equal
            record = pool.records.start + index * record_size(key)
            if are_equal(<const key_t*>record, key):
                return index | mark
        slot = (slot + 1) & pool.mask
    index = pool.count
    pool.count += 1
    slots[slot] = tag | index
    record = pool.records.start + index * record_size(key)
    memcpy(record, key, sizeof(key_t))
    if key_t is Quarters:
        (<Node*>record).result = UNKNOWN
    return index | mark


cdef Id find_one(Store* store, const key_t* key) noexcept nogil:
    if is_empty(key) or not has_room(store, key, 1):
        return 0
    return find(pool_for(store, key), key, hash_of(key))


cdef inline Id node_of(Store* store, Id nw, Id ne, Id sw, Id se) noexcept nogil:
    cdef Quarters quarters = Quarters(nw, ne, sw, se)
    return find_one(store, &quarters)


cdef void find_all(Store* store, const key_t* keys, int count, Id* ids) noexcept nogil:
    """The ids of many keys, or zeros if there is no room.

    A look-up mostly waits for memory: first for a slot, and then for the record that it names.
    Fetching all the slots, and then all the records, lets the look-ups wait together.
    """
    cdef:
        uint64_t* hashes = store.hashes
        int* places = store.places
        int k, wanted = 0
        uint32_t slot, tag, index
        uint32_t* slots
        Pool pool
    if not has_room(store, keys, count):
        memset(ids, 0, count * sizeof(Id))
        return
    pool = pool_for(store, keys)[0]  # a copy, which the compiler can keep in registers
    slots = <uint32_t*>pool.slots.start
    for k in range(count):
        ids[k] = 0
        places[wanted] = k
        hashes[wanted] = hash_of(&keys[k])
        prefetch_near(slots + first_slot(&pool, hashes[wanted]))
        wanted += not is_empty(&keys[k])  # a branch here would often be mispredicted
    for k in range(wanted):
        slot = first_slot(&pool, hashes[k])
        tag = tag_of(&pool, hashes[k])
        # Of the first two slots, one whose tag is equal gives the lower number.
        index = min(slots[slot] ^ tag, slots[(slot + 1) & pool.mask] ^ tag)
        index &= 0u - (index <= pool.mask)  # 0 if neither is; a branch would wait for the slots
        prefetch_near(pool.records.start + index * record_size(keys))
    for k in range(wanted):
        ids[places[k]] = find(&pool, &keys[places[k]], hashes[k])
    pool_for(store, keys).count = pool.count


# Memos: a hash table from a node and a topic to a number.


cdef inline Memo* slot_for(const Memory* table, Memo memo) noexcept nogil:
    """The slot that holds the memo, or else the empty one where it belongs."""
    cdef:
        Memo* slots = <Memo*>table.start
        size_t count = table.size // sizeof(Memo)
        uint64_t hashed = mix(mix(0, memo.generations), (<uint64_t>memo.topic << 32) | memo.node)
        size_t slot = <size_t>(((hashed >> 32) * count) >> 32)
    while slots[slot].node and (
        slots[slot].node != memo.node
        or slots[slot].topic != memo.topic
        or slots[slot].generations != memo.generations
    ):
        slot = (slot + 1) & (count - 1)
    return &slots[slot]


cdef inline bint recall(const Store* store, Memo* memo) noexcept nogil:
    """Fill in the value, and return whether it is known."""
    cdef Memo* found
    if not store.memos.count:
        return False
    found = slot_for(&store.memos.table, memo[0])
    memo.value = found.value
    return found.node != 0


cdef void remember(Store* store, Memo memo) noexcept nogil:
    """Keep a new memo, unless the work that made it was stopped."""
    cdef bint is_crowded = 3 * store.memos.count * sizeof(Memo) >= 2 * store.memos.table.size
    if is_crowded and not store.stopped:
        double_memo_table(store)
    if not store.stopped:
        slot_for(&store.memos.table, memo)[0] = memo
        store.memos.count += 1


cdef void double_memo_table(Store* store) noexcept nogil:
    cdef:
        Memory old = store.memos.table, new = Memory(NULL, 0, NULL)
        Memo* memos = <Memo*>old.start
        size_t slot
    if not allocate(store, &new, max(2 * old.size, 16 * sizeof(Memo)), old.size):
        return
    fill_memory(store, new.start, NULL, new.size)
    for slot in range(old.size // sizeof(Memo)):
        if slot % 8 == 0 and must_stop(store, 1):
            break
        if memos[slot].node:
            slot_for(&new, memos[slot])[0] = memos[slot]
    replace(store, &store.memos.table, new)


cdef void forget_memos(Store* store) noexcept nogil:
    release(store, &store.memos.table)
    release(store, &store.memos.series)
    memset(&store.memos, 0, sizeof(Memos))
