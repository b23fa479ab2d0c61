# To *narrow* cells is to check them and copy them to bytes of 0 and 1. To *widen* is the reverse.
#
# A cell is a word of 1, 2, 4 or 8 bytes with two valid values. It may be an integer, a float or,
# in a list, the address of an object, so the same loops serve all of them.

from libc.stdint cimport UINT64_MAX, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t

from lifestep._kernel.vector cimport *


cdef extern from "Python.h":
    const bint PY_LITTLE_ENDIAN


cdef enum Direction:
    INWARD  # from the caller's cells to bytes
    OUTWARD


ctypedef fused cell_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    uintptr_t


cdef struct Encoding:
    # How an array holds its cells.
    int size  # of a cell, in bytes
    uint64_t alive  # the bits of a live cell; a dead one has none


cdef struct Run:
    # Cells that lie side by side, and their bytes.
    void* cells
    uint8_t* narrowed
    Py_ssize_t count
    Py_ssize_t ahead  # bytes from a cell to one that is worth prefetching, or 0


cdef struct States:
    # The two valid cells, in the forms that the vector loops need.
    int size
    bint is_integer  # if so, the cells are 0 and 1
    vec dead, alive
    # One byte of a cell, its *key*, tells dead from alive. It is the first or the last in memory.
    bint key_is_last
    vec dead_key, alive_key
    # The other bytes are checked together: with the offset added, only allowed bits may be set.
    vec offset, allowed


cdef inline States states_of(
    cell_t dead, cell_t alive, uint64_t offset, bint key_is_highest
) noexcept nogil:
    cdef:
        States states
        uint64_t one_in_each = UINT64_MAX // <cell_t>UINT64_MAX  # a product with it repeats a cell
        int key_shift = 8 * (sizeof(cell_t) - 1) if key_is_highest else 0
    states.size, states.is_integer = sizeof(cell_t), False
    states.dead, states.alive = splat_word(dead * one_in_each), splat_word(alive * one_in_each)
    states.key_is_last = key_is_highest if PY_LITTLE_ENDIAN else not key_is_highest
    states.dead_key = splat(<uint8_t>(dead >> key_shift))
    states.alive_key = splat(<uint8_t>(alive >> key_shift))
    states.offset = splat_word(offset * one_in_each)
    states.allowed = splat_word(((dead + offset) | (alive + offset)) * one_in_each)
    return states


cdef inline States integer_states(cell_t one) noexcept nogil:
    cdef States states = states_of(<cell_t>0, one, 0, False)
    states.is_integer = True
    return states


cdef inline States float_states(cell_t one) noexcept nogil:
    """The float 1 is a run of set bits. Adding the lowest of them leaves a single bit set.

    So only two bits are allowed. That also lets 2 and minus infinity pass, but their keys do not.
    """
    return states_of(<cell_t>0, one, <cell_t>(one & -one), True)


cdef inline States address_states(cell_t dead, cell_t alive) noexcept nogil:
    """The addresses must be under 256 bytes apart, so that subtracting one leaves only the key."""
    return states_of(dead, alive, -<uint64_t>min(dead, alive), False)


cdef inline void halve_bytes(vec* parts, int count, bint last) noexcept nogil:
    """Keep the first or the last of every two bytes."""
    cdef int at
    for at in range(count):
        if last:
            parts[at] = odds(parts[2 * at], parts[2 * at + 1])
        else:
            parts[at] = evens(parts[2 * at], parts[2 * at + 1])


cdef inline vec narrow_vector(
    const States* states, const uint8_t* cells, uint8_t* narrowed, vec seen
) noexcept nogil:
    """Narrow as many cells as a vector has bytes. Return `seen` with their offset bits set too."""
    cdef:
        vec parts[8]
        vec bits = splat(0), lives, dies
        int part
    for part in range(states.size):
        parts[part] = load(cells + part * VECTOR)
        bits = or_(bits, add(parts[part], states.offset))
    halve_bytes(parts, states.size // 2, states.key_is_last)
    halve_bytes(parts, states.size // 4, states.key_is_last)
    halve_bytes(parts, states.size // 8, states.key_is_last)
    if states.is_integer:
        store(narrowed, parts[0])
        return or_(seen, bits)
    lives, dies = equal(parts[0], states.alive_key), equal(parts[0], states.dead_key)
    store(narrowed, and_(lives, splat(1)))
    return or_(seen, or_not(bits, or_(lives, dies)))  # a wrong key sets a whole byte


cdef inline void widen_vector(
    const States* states, uint8_t* cells, const uint8_t* narrowed
) noexcept nogil:
    cdef:
        vec bits = load(narrowed), lives, wide
        int part
    for part in range(states.size):
        if states.is_integer:
            wide = spread(bits, states.size, part, fill_bytes(states.alive))
        else:
            lives = spread(fill_bytes(bits), states.size, part, splat(0xFF))
            wide = select(lives, states.alive, states.dead)
        store(cells + part * VECTOR, wide)


cdef inline bint convert_vectors(Run run, States states, Direction way) noexcept nogil:
    """Convert a run of at least VECTOR cells. Its last VECTOR cells may overlap those before."""
    cdef:
        Py_ssize_t at = 0, last = run.count - VECTOR, line
        uint8_t* cells = <uint8_t*>run.cells
        vec seen = splat(0)
    if way == OUTWARD:  # memory that is overwritten whole need not be fetched
        while at < last:
            widen_vector(&states, cells + at * states.size, run.narrowed + at)
            at += VECTOR
        widen_vector(&states, cells + last * states.size, run.narrowed + last)
        return True
    while at < last:
        for line in range(divide_up(states.size * VECTOR, CACHE_LINE) if run.ahead else 0):
            prefetch(<uintptr_t>cells + at * states.size + run.ahead + line * CACHE_LINE)
        seen = narrow_vector(&states, cells + at * states.size, run.narrowed + at, seen)
        at += VECTOR
    seen = narrow_vector(&states, cells + last * states.size, run.narrowed + last, seen)
    return not any_bit(and_not(seen, states.allowed))


cdef inline bint convert_singly(
    cell_t* cells, Py_ssize_t step, uint8_t* narrowed, Py_ssize_t gap, Py_ssize_t count,
    cell_t dead, cell_t alive, Direction way,
) noexcept nogil:
    """Convert cells that are `step` apart, whose bytes are `gap` apart. No cell causes a branch."""
    cdef:
        cell_t cell, stray = 0
        cell_t states[2]
        Py_ssize_t at
    states[0], states[1] = dead, alive
    for at in range(count):
        if way == OUTWARD:
            cells[at * step] = states[narrowed[at * gap]]
        else:
            cell = cells[at * step]
            stray |= cell ^ states[cell != dead]
            narrowed[at * gap] = cell != dead
    return not stray


cdef inline bint convert_numbers(Run run, cell_t alive, Direction way) noexcept nogil:
    cdef cell_t zero = 0, one = 1
    if run.count < VECTOR:
        return convert_singly(<cell_t*>run.cells, 1, run.narrowed, 1, run.count, zero, alive, way)
    if alive == one:
        return convert_vectors(run, integer_states(one), way)
    return convert_vectors(run, float_states(alive), way)


cdef inline bint convert_adjacent(Run run, Encoding cell, Direction way) noexcept nogil:
    """Narrow or widen a run of an array's cells. False unless each that is read is 0 or 1."""
    if cell.size == 1:
        return convert_numbers(run, <uint8_t>1, way)
    if cell.size == 2:
        return convert_numbers(run, <uint16_t>cell.alive, way)
    if cell.size == 4:
        return convert_numbers(run, <uint32_t>cell.alive, way)
    return convert_numbers(run, cell.alive, way)
