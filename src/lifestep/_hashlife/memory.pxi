# A tree's memory, and the limit on it. It comes from NumPy, which asks for huge pages.

ctypedef uint32_t Id

cdef enum:
    LEAF_LEVEL = 4
    LEAF_SIDE = 1 << LEAF_LEVEL
    SQUARE_LEVEL = LEAF_LEVEL + 1
    CACHE_LINE = 64
    AT_ONCE = 32  # nodes that are worked on side by side
    MOST_FOUND = 9 * AT_ONCE

cdef enum Stop:
    RUNNING
    SLICE_ENDED
    AT_LIMIT
    OUT_OF_MEMORY


cdef union Leaf:
    uint16_t rows[LEAF_SIDE]  # the leftmost cell is the highest bit
    uint64_t words[4]

cdef struct Quarters:
    Id nw, ne, sw, se

cdef struct Node:
    Quarters quarters
    Id result


cdef struct Memory:
    uint8_t* start
    size_t size
    PyObject* owner

cdef struct Move:
    Memory target
    bint is_of_slots
    size_t bytes_done
    uint32_t records_done

cdef struct Pool:
    # Distinct leaves or nodes in order of arrival, and a hash table of their indices.
    Memory records, slots
    Move move
    uint32_t count, roomy_until
    uint32_t mask  # of a slot's number, and of the index in a slot; the rest of that is hash
    int shift  # from a hash to a slot's number

cdef struct Scratch:
    # For functions that a compiler may fold into a recursive one, whose frame must stay small.
    Quarters wanted[MOST_FOUND]
    Quarters inner[AT_ONCE]
    Id fives[5 * AT_ONCE]
    Leaf leaves[AT_ONCE]
    uint64_t hashes[MOST_FOUND]
    int places[MOST_FOUND]

cdef struct Store:
    Pool leaves, nodes
    Memory notes, tallies
    size_t note_count, tally_count
    size_t used, limit  # bytes
    bint is_jumping
    Stop stopped
    Scratch scratch


cdef bint allocate(Store* store, Memory* memory, size_t size, size_t freed) noexcept with gil:
    """Take memory that is to replace `freed` bytes, or else stop."""
    cdef:
        uint8_t[::1] view
        uint8_t* start
    if store.used - freed + size > store.limit:
        store.stopped = AT_LIMIT
        return False
    try:
        view = owner = np.empty(size + CACHE_LINE, np.uint8)
    except MemoryError:
        store.stopped = OUT_OF_MEMORY
        return False
    start = &view[0] + -<uintptr_t>&view[0] % CACHE_LINE
    memory[0] = Memory(start, size, <PyObject*>owner)
    Py_XINCREF(memory.owner)
    store.used += size
    return True


cdef void release(Store* store, Memory* memory) noexcept with gil:
    Py_XDECREF(memory.owner)
    store.used -= memory.size
    memory[0] = Memory(NULL, 0, NULL)


cdef size_t larger(const Store* store, size_t size) noexcept nogil:
    """Fourfold, since pages cost nothing until they are used, but leaving room for the rest."""
    cdef size_t spare = store.limit - min(store.used, store.limit)
    return size + max(min(3 * size, spare // 4), size // 4 + 256)
