# The leaves and the nodes, each of which is found from its key by way of a hash table.

cdef enum:
    LEAF_MARK = 1 << 30  # on a leaf's id, so that four leaves never read as four nodes
    UNKNOWN = LEAF_MARK  # a result that has not been worked out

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
