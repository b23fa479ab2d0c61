# The operations of vector.h, which implements them for each instruction set.

from libc.stdint cimport uint8_t, uint64_t, uintptr_t


cdef extern from "vector.h" nogil:
    enum: VECTOR  # bytes in a vector
    enum: GATES, TWO_INPUTS, SELECTS, ANY_THREE_INPUTS  # which gates are single instructions
    const uint64_t LOW_BITS  # the lowest bit of each byte
    ctypedef struct vec:
        pass

    vec load "vec_load"(const uint8_t* source)  # any alignment
    void store "vec_store"(uint8_t* target, vec a)
    vec splat "vec_splat"(uint8_t byte)
    vec splat_word "vec_splat_word"(uint64_t word)
    vec first_bytes "vec_first_bytes"(Py_ssize_t count)  # 0xFF in the first `count` bytes, then 0
    bint any_bit "vec_any"(vec a)

    vec and_ "vec_and"(vec a, vec b)
    vec or_ "vec_or"(vec a, vec b)
    vec xor "vec_xor"(vec a, vec b)
    vec and_not "vec_and_not"(vec a, vec b)  # a & ~b
    vec or_not "vec_or_not"(vec a, vec b)  # a | ~b
    vec xor3 "vec_xor3"(vec a, vec b, vec c)
    vec xor_and_not "vec_xor_and_not"(vec a, vec b, vec c)  # a ^ (b & ~c)
    vec select "vec_select"(vec mask, vec a, vec b)  # a where mask is set, else b
    vec merge "vec_merge"(uint8_t mask, vec a, vec b)  # select, by the same bits of each byte
    vec any_gate "vec_any_gate"(vec a, vec b, vec c, int table)  # bit 4a + 2b + c of a constant
    vec opaque "vec_opaque"(vec a)  # just a, but clang cannot rearrange it into more gates

    vec add "vec_add"(vec a, vec b)  # as 64-bit words

    # These act on each byte. Bits that leave a byte may enter its neighbour.
    vec shift_left "vec_shift_left"(vec a, int places)
    vec shift_right "vec_shift_right"(vec a, int places)
    vec bit_plane "vec_bit_plane"(vec a, int k)  # a >> k & 1
    vec put_bit "vec_put_bit"(vec a, vec bit, int k)  # a | bit << k, where a < 1 << k
    vec push_bit "vec_push_bit"(vec a, vec top)  # a >> 1, exactly, under the top bit of `top`
    vec join_octal "vec_join_octal"(vec high, vec low)  # 8 * high + low, for two digits below 8
    # The top bit is that of table[byte] << bit, for bytes below 64 and bits below 8.
    vec look_up "vec_look_up"(const uint8_t* table, vec byte, vec bit)
    vec count_bits "vec_count_bits"(vec a)
    vec fill_bytes "vec_fill_bytes"(vec bits)  # 1 becomes 0xFF
    vec high_nibble "vec_high_nibble"(vec a)  # a >> 4, exactly
    vec subtract "vec_subtract"(vec a, vec b)  # modulo 256
    vec equal "vec_equal"(vec a, vec b)  # 0xFF where a == b

    # Only the in-cell method uses these three, so only the baseline instruction sets have them.
    vec at_most "vec_at_most"(vec a, vec b)  # 0xFF where a <= b, for b below 128
    vec slide_up "vec_slide_up"(vec a, uint8_t first)  # bytes first a0 a1 ...
    vec slide_down "vec_slide_down"(vec a, uint8_t last)  # bytes a1 a2 ... last

    vec zip_low "vec_zip_low"(vec a, vec b)  # bytes a0 b0 a1 b1 ... of the first halves
    vec zip_high "vec_zip_high"(vec a, vec b)
    # Each byte repeated `size` times makes `size` vectors. This is one of them, ANDed with `kept`,
    # whose bytes are 0 or 0xFF.
    vec spread "vec_spread"(vec a, int size, int part, vec kept)
    vec evens "vec_evens"(vec a, vec b)  # bytes a0 a2 ... b0 b2 ...
    vec odds "vec_odds"(vec a, vec b)

    # These act on lanes of 32 bits, and bring in zeros.
    vec lanes_added "vec_lanes_added"(vec a, vec b)  # no sum may overflow its lane
    vec lanes_shifted_left "vec_lanes_shifted_left"(vec a, int places)  # by a literal, 1 to 31
    vec lanes_shifted_right "vec_lanes_shifted_right"(vec a, int places)
    vec lanes_doubled "vec_lanes_doubled"(vec a)  # a << 1
    vec lanes_halved "vec_lanes_halved"(vec a)  # a >> 1
    vec lanes_before "vec_lanes_before"(vec a)  # each lane takes the one before it in memory
    vec lanes_after "vec_lanes_after"(vec a)

    int lowest_bit(uint64_t word)
    void prefetch(uintptr_t address)  # a hint, harmless at any address
    void prefetch_near(const void* address)  # the same, for what is read next


cdef enum:
    CACHE_LINE = 64  # bytes


cdef inline Py_ssize_t divide_up(Py_ssize_t total, Py_ssize_t part) noexcept nogil:
    return (total + part - 1) // part


cdef inline bint only_bits(vec seen) noexcept nogil:
    """Whether each byte is 0 or 1."""
    return not any_bit(and_not(seen, splat(1)))


cdef inline bint all_bits(
    const uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride
) noexcept nogil:
    """Whether each byte is 0 or 1. It reads backwards, leaving the start in cache for stepping."""
    cdef:
        Py_ssize_t row, left
        const uint8_t* start
        uintptr_t fetch_distance = 4096
        vec front, back, seen = splat(0)
        uint8_t seen_singly = 0
    if row_stride == columns:
        rows, columns = 1, rows * columns
    if rows > 1:
        fetch_distance = (fetch_distance // columns + 1) * row_stride
    for row in range(rows - 1, -1, -1):
        start = cells + row * row_stride
        left = columns
        while left >= 4 * VECTOR:
            left -= 4 * VECTOR
            front = or_(load(start + left), load(start + left + VECTOR))
            back = or_(load(start + left + 2 * VECTOR), load(start + left + 3 * VECTOR))
            seen = or_(seen, or_(front, back))
            prefetch_near(<void*>(<uintptr_t>start + left - fetch_distance))
        while left > 0 and columns >= VECTOR:
            left -= VECTOR
            seen = or_(seen, load(start + max(0, left)))
        while left > 0:
            left -= 1
            seen_singly |= start[left]
    return seen_singly <= 1 and only_bits(seen)
