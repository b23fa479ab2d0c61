/* A vector of bytes and the few operations that the kernel needs, per instruction set.
 * The build defines one LIFESTEP_<SET> macro. vector.pxd says what each operation does. */
#ifndef LIFESTEP_VECTOR_H
#define LIFESTEP_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(_MSC_VER)
#define ALWAYS_INLINE __forceinline
#define NEVER_INLINE inline __declspec(noinline) /* `inline` only lets it go unused */
#else
#define ALWAYS_INLINE inline __attribute__((always_inline, unused))
#define NEVER_INLINE __attribute__((noinline, unused))
#endif
#define OP static ALWAYS_INLINE

/* The kernel's `cdef inline` functions rely on constant arguments to unroll their loops. */
#undef CYTHON_INLINE
#define CYTHON_INLINE ALWAYS_INLINE

/* A module that is built only once uses the set that every CPU of the architecture has. */
#if defined(LIFESTEP_BASELINE) && (defined(__aarch64__) || defined(_M_ARM64))
#define LIFESTEP_NEON
#elif defined(LIFESTEP_BASELINE) && (defined(__x86_64__) || defined(_M_X64))
#define LIFESTEP_SSE2
#elif defined(LIFESTEP_BASELINE)
#define LIFESTEP_SCALAR
#endif

#define LOW_BITS UINT64_C(0x0101010101010101)
enum { TWO_INPUTS, SELECTS, ANY_THREE_INPUTS };

#if defined(LIFESTEP_NEON) || defined(LIFESTEP_NEON_SHA3)

#include <arm_neon.h>
#define GATES SELECTS
#define VECTOR 16
typedef uint8x16_t vec;
OP vec vec_load(const uint8_t *p) { return vld1q_u8(p); }
OP void vec_store(uint8_t *p, vec a) { vst1q_u8(p, a); }
OP vec vec_splat(uint8_t byte) { return vdupq_n_u8(byte); }
OP vec vec_splat_word(uint64_t word) { return vreinterpretq_u8_u64(vdupq_n_u64(word)); }
OP vec vec_and(vec a, vec b) { return vandq_u8(a, b); }
OP vec vec_or(vec a, vec b) { return vorrq_u8(a, b); }
OP vec vec_xor(vec a, vec b) { return veorq_u8(a, b); }
OP vec vec_and_not(vec a, vec b) { return vbicq_u8(a, b); }
OP vec vec_or_not(vec a, vec b) { return vornq_u8(a, b); }
OP vec vec_select(vec mask, vec a, vec b) { return vbslq_u8(mask, a, b); }
OP vec vec_add(vec a, vec b) {
    return vreinterpretq_u8_u64(vaddq_u64(vreinterpretq_u64_u8(a), vreinterpretq_u64_u8(b)));
}
OP vec vec_shift_left(vec a, int n) { return vshlq_u8(a, vdupq_n_s8((int8_t)n)); }
OP vec vec_shift_right(vec a, int n) { return vshlq_u8(a, vdupq_n_s8((int8_t)-n)); }
OP vec vec_bit_plane(vec a, int k) { /* a look-up by nibble is one operation; shift and mask, two */
    static const uint8_t bit_of[4][16] = {
        {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1},
        {0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}};
    return vqtbl1q_u8(vld1q_u8(bit_of[k & 3]), k < 4 ? vandq_u8(a, vdupq_n_u8(15)) : vshrq_n_u8(a, 4));
}
OP vec vec_put_bit(vec a, vec bit, int k) { /* the instruction needs a literal */
    return k == 1 ? vsliq_n_u8(a, bit, 1) : k == 2 ? vsliq_n_u8(a, bit, 2) : k == 3 ? vsliq_n_u8(a, bit, 3)
         : k == 4 ? vsliq_n_u8(a, bit, 4) : k == 5 ? vsliq_n_u8(a, bit, 5) : k == 6 ? vsliq_n_u8(a, bit, 6)
         : vsliq_n_u8(a, bit, 7);
}
OP vec vec_push_bit(vec a, vec top) { return vsriq_n_u8(top, a, 1); }
OP vec vec_join_octal(vec high, vec low) { /* a product, since the pipes that shift are the busier */
    return vmlaq_u8(low, high, vdupq_n_u8(8));
}
OP vec vec_look_up(const uint8_t *table, vec byte, vec bit) {
    return vshlq_u8(vqtbl4q_u8(vld1q_u8_x4(table), byte), vreinterpretq_s8_u8(bit));
}
OP vec vec_count_bits(vec a) { return vcntq_u8(a); }
OP vec vec_fill_bytes(vec bits) { return vtstq_u8(bits, bits); }
OP vec vec_high_nibble(vec a) { return vshrq_n_u8(a, 4); }
OP vec vec_subtract(vec a, vec b) { return vsubq_u8(a, b); }
OP vec vec_at_most(vec a, vec b) { return vcleq_u8(a, b); }
OP vec vec_equal(vec a, vec b) { return vceqq_u8(a, b); }
OP vec vec_slide_up(vec a, uint8_t first) { return vextq_u8(vdupq_n_u8(first), a, 15); }
OP vec vec_slide_down(vec a, uint8_t last) { return vextq_u8(a, vdupq_n_u8(last), 1); }
OP vec vec_zip_low(vec a, vec b) { return vzip1q_u8(a, b); }
OP vec vec_zip_high(vec a, vec b) { return vzip2q_u8(a, b); }
OP vec vec_spread(vec a, int size, int part, vec kept) { /* an index out of range gives 0 */
    uint8_t index[16];
    int i;
    for (i = 0; i < 16; i++) index[i] = (uint8_t)((16 * part + i) / size);
    return size == 1 ? vandq_u8(a, kept) : vqtbl1q_u8(a, vornq_u8(vld1q_u8(index), kept));
}
OP vec vec_evens(vec a, vec b) { return vuzp1q_u8(a, b); }
OP vec vec_odds(vec a, vec b) { return vuzp2q_u8(a, b); }
OP vec vec_lanes_added(vec a, vec b) {
    return vreinterpretq_u8_u32(vaddq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b)));
}
/* These are macros because the instructions need a literal. */
#define vec_lanes_shifted_left(a, n) vreinterpretq_u8_u32(vshlq_n_u32(vreinterpretq_u32_u8(a), n))
#define vec_lanes_shifted_right(a, n) vreinterpretq_u8_u32(vshrq_n_u32(vreinterpretq_u32_u8(a), n))
OP vec vec_lanes_doubled(vec a) { return vec_lanes_added(a, a); }
OP vec vec_lanes_before(vec a) { return vextq_u8(vdupq_n_u8(0), a, 12); }
OP vec vec_lanes_after(vec a) { return vextq_u8(a, vdupq_n_u8(0), 4); }
OP int vec_any(vec a) { return vgetq_lane_u64(vreinterpretq_u64_u8(vpmaxq_u8(a, a)), 0) != 0; }
#if defined(LIFESTEP_NEON_SHA3)
#define HAS_THREE_INPUT_XOR
OP vec vec_xor3(vec a, vec b, vec c) { return veor3q_u8(a, b, c); }
OP vec vec_xor_and_not(vec a, vec b, vec c) { return vbcaxq_u8(a, b, c); }
#endif

#else

#if defined(LIFESTEP_AVX512) || defined(LIFESTEP_AVX2) || defined(LIFESTEP_SSE2)

/* Zips work within each 16 bytes, so wider vectors deal out their halves and collect them again. */
#include <immintrin.h>
#if defined(LIFESTEP_AVX512)
#define VECTOR 64
#define LANEWISE(name) _mm512_##name
#define WHOLE(name) _mm512_##name##_si512
typedef __m512i vec;
OP vec vec_splat_word(uint64_t word) { return _mm512_set1_epi64((long long)word); }
OP int vec_any(vec a) { return _mm512_test_epi64_mask(a, a) != 0; }
OP vec vec_equal(vec a, vec b) { return _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b)); }
OP vec deal(vec a) { return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 3, 6, 2, 5, 1, 4, 0), a); }
OP vec entries(const uint8_t *p) { return _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(const void *)p)); }
OP vec by_bit(vec a, int k, vec set, vec clear) {
    return _mm512_mask_blend_epi8(_mm512_test_epi8_mask(a, _mm512_set1_epi8((char)(1 << k))), clear, set);
}
OP vec collect(vec a) { return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), a); }
OP vec lanes_from(int offset, uint16_t kept, vec a) {
    const vec lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    return _mm512_maskz_permutexvar_epi32(kept, _mm512_add_epi32(lanes, _mm512_set1_epi32(offset)), a);
}
OP vec vec_lanes_before(vec a) { return lanes_from(-1, 0xFFFE, a); }
OP vec vec_lanes_after(vec a) { return lanes_from(1, 0x7FFF, a); }
#elif defined(LIFESTEP_AVX2)
#define VECTOR 32
#define LANEWISE(name) _mm256_##name
#define WHOLE(name) _mm256_##name##_si256
typedef __m256i vec;
OP vec vec_splat_word(uint64_t word) { return _mm256_set1_epi64x((long long)word); }
OP int vec_any(vec a) { return !_mm256_testz_si256(a, a); }
OP vec vec_equal(vec a, vec b) { return _mm256_cmpeq_epi8(a, b); }
OP vec deal(vec a) { return _mm256_permute4x64_epi64(a, 0xD8); }
OP vec entries(const uint8_t *p) { return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(const void *)p)); }
OP vec by_bit(vec a, int k, vec set, vec clear) {
    return _mm256_blendv_epi8(clear, set, _mm256_sll_epi16(a, _mm_cvtsi32_si128(7 - k)));
}
OP vec collect(vec a) { return deal(a); }
OP vec vec_lanes_before(vec a) { return _mm256_alignr_epi8(a, _mm256_permute2x128_si256(a, a, 0x08), 12); }
OP vec vec_lanes_after(vec a) { return _mm256_alignr_epi8(_mm256_permute2x128_si256(a, a, 0x81), a, 4); }
#else
#define VECTOR 16
#define LANEWISE(name) _mm_##name
#define WHOLE(name) _mm_##name##_si128
typedef __m128i vec;
OP vec vec_splat_word(uint64_t word) { return _mm_set1_epi64x((long long)word); }
OP int vec_any(vec a) { return _mm_movemask_epi8(_mm_cmpeq_epi8(a, _mm_setzero_si128())) != 0xFFFF; }
OP vec vec_at_most(vec a, vec b) { return _mm_cmpeq_epi8(_mm_min_epu8(a, b), a); }
OP vec vec_equal(vec a, vec b) { return _mm_cmpeq_epi8(a, b); }
OP vec vec_slide_up(vec a, uint8_t first) { return _mm_or_si128(_mm_slli_si128(a, 1), _mm_cvtsi32_si128(first)); }
OP vec vec_slide_down(vec a, uint8_t last) {
    return _mm_or_si128(_mm_srli_si128(a, 1), _mm_slli_si128(_mm_cvtsi32_si128(last), 15));
}
OP vec deal(vec a) { return a; }
OP vec collect(vec a) { return a; }
OP vec vec_lanes_before(vec a) { return _mm_slli_si128(a, 4); }
OP vec vec_lanes_after(vec a) { return _mm_srli_si128(a, 4); }
#endif
OP vec vec_load(const uint8_t *p) { return WHOLE(loadu)((const vec *)(const void *)p); }
OP void vec_store(uint8_t *p, vec a) { WHOLE(storeu)((vec *)(void *)p, a); }
OP vec vec_splat(uint8_t byte) { return LANEWISE(set1_epi8)((char)byte); }
OP vec vec_and(vec a, vec b) { return WHOLE(and)(a, b); }
OP vec vec_or(vec a, vec b) { return WHOLE(or)(a, b); }
OP vec vec_xor(vec a, vec b) { return WHOLE(xor)(a, b); }
OP vec vec_and_not(vec a, vec b) { return WHOLE(andnot)(b, a); }
OP vec vec_add(vec a, vec b) { return LANEWISE(add_epi64)(a, b); }
OP vec vec_shift_left(vec a, int n) { return LANEWISE(sll_epi16)(a, _mm_cvtsi32_si128(n)); }
OP vec vec_shift_right(vec a, int n) { return LANEWISE(srl_epi16)(a, _mm_cvtsi32_si128(n)); }
OP vec vec_subtract(vec a, vec b) { return LANEWISE(sub_epi8)(a, b); }
OP vec vec_fill_bytes(vec bits) { return vec_subtract(vec_splat(0), bits); }
OP vec vec_lanes_doubled(vec a) { return LANEWISE(add_epi32)(a, a); }
OP vec vec_lanes_added(vec a, vec b) { return LANEWISE(add_epi32)(a, b); }
OP vec vec_lanes_shifted_left(vec a, int n) { return LANEWISE(sll_epi32)(a, _mm_cvtsi32_si128(n)); }
OP vec vec_lanes_shifted_right(vec a, int n) { return LANEWISE(srl_epi32)(a, _mm_cvtsi32_si128(n)); }
OP vec vec_zip_low(vec a, vec b) { return LANEWISE(unpacklo_epi8)(deal(a), deal(b)); }
OP vec vec_zip_high(vec a, vec b) { return LANEWISE(unpackhi_epi8)(deal(a), deal(b)); }
OP vec vec_evens(vec a, vec b) {
    const vec low = LANEWISE(set1_epi16)(0xFF);
    return collect(LANEWISE(packus_epi16)(vec_and(a, low), vec_and(b, low)));
}
OP vec vec_odds(vec a, vec b) {
    return collect(LANEWISE(packus_epi16)(vec_shift_right(a, 8), vec_shift_right(b, 8)));
}
#if VECTOR > 16
OP vec of_32(const uint8_t *table, vec byte) {
    return by_bit(byte, 4, LANEWISE(shuffle_epi8)(entries(table + 16), byte), LANEWISE(shuffle_epi8)(entries(table), byte));
}
OP vec vec_look_up(const uint8_t *table, vec byte, vec bit) {
    static const uint8_t masks[16] = {128, 64, 32, 16, 8, 4, 2, 1};
    const vec found = by_bit(byte, 5, of_32(table + 32, byte), of_32(table, byte));
    return LANEWISE(adds_epu8)(vec_and(found, LANEWISE(shuffle_epi8)(entries(masks), bit)), vec_splat(0x7F));
}
#endif

#elif defined(LIFESTEP_SCALAR)

#define VECTOR 8
typedef uint64_t vec;
OP vec vec_load(const uint8_t *p) { vec a; memcpy(&a, p, sizeof a); return a; }
OP void vec_store(uint8_t *p, vec a) { memcpy(p, &a, sizeof a); }
OP vec vec_splat(uint8_t byte) { return byte * LOW_BITS; }
OP vec vec_splat_word(uint64_t word) { return word; }
OP vec vec_and(vec a, vec b) { return a & b; }
OP vec vec_or(vec a, vec b) { return a | b; }
OP vec vec_xor(vec a, vec b) { return a ^ b; }
OP vec vec_and_not(vec a, vec b) { return a & ~b; }
OP vec vec_add(vec a, vec b) { return a + b; }
OP vec vec_shift_left(vec a, int n) { return a << n; }
OP vec vec_shift_right(vec a, int n) { return a >> n; }
OP int vec_any(vec a) { return a != 0; }
OP vec vec_fill_bytes(vec bits) { return bits * 0xFF; }
OP vec vec_subtract(vec a, vec b) {
    return ((a | vec_splat(0x80)) - (b & vec_splat(0x7F))) ^ (~(a ^ b) & vec_splat(0x80));
}
OP vec vec_at_most(vec a, vec b) {
    return vec_fill_bytes((~a & ((b | vec_splat(0x80)) - (a & vec_splat(0x7F)))) >> 7 & vec_splat(1));
}
OP vec vec_equal(vec a, vec b) { return vec_at_most(a ^ b, 0); }
OP vec pick_bytes(vec a, vec b, int first, int next, int next_pair) { /* in either byte order */
    uint8_t both[16], picked[8];
    int i;
    vec_store(both, a);
    vec_store(both + 8, b);
    for (i = 0; i < 8; i++) picked[i] = both[first + i % 2 * next + i / 2 * next_pair];
    return vec_load(picked);
}
OP vec vec_zip_low(vec a, vec b) { return pick_bytes(a, b, 0, 8, 1); }
OP vec vec_zip_high(vec a, vec b) { return pick_bytes(a, b, 4, 8, 1); }
OP vec vec_evens(vec a, vec b) { return pick_bytes(a, b, 0, 2, 4); }
OP vec vec_odds(vec a, vec b) { return pick_bytes(a, b, 1, 2, 4); }
OP vec both_lanes(uint32_t lane) { return lane * UINT64_C(0x100000001); }
OP vec vec_lanes_added(vec a, vec b) { return a + b; }
OP vec vec_lanes_shifted_left(vec a, int n) { return (a << n) & both_lanes(UINT32_MAX << n); }
OP vec vec_lanes_shifted_right(vec a, int n) { return (a >> n) & both_lanes(UINT32_MAX >> n); }
OP vec vec_lanes_doubled(vec a) { return vec_lanes_shifted_left(a, 1); }
OP int low_lane_is_first(void) { const vec one = 1; return *(const uint8_t *)&one; }
OP vec vec_slide_up(vec a, uint8_t first) { return low_lane_is_first() ? a << 8 | first : a >> 8 | (vec)first << 56; }
OP vec vec_slide_down(vec a, uint8_t last) { return low_lane_is_first() ? a >> 8 | (vec)last << 56 : a << 8 | last; }
OP vec vec_lanes_before(vec a) { return low_lane_is_first() ? a << 32 : a >> 32; }
OP vec vec_lanes_after(vec a) { return low_lane_is_first() ? a >> 32 : a << 32; }

#else
#error "define one LIFESTEP_<SET> macro"
#endif

/* What NEON has as one instruction, the others compose. */
OP vec vec_or_not(vec a, vec b) { return vec_or(a, vec_xor(b, vec_splat(0xFF))); }
OP vec vec_bit_plane(vec a, int k) { return vec_and(vec_shift_right(a, k), vec_splat(1)); }
OP vec vec_high_nibble(vec a) { return vec_and(vec_shift_right(a, 4), vec_splat(15)); }
OP vec vec_put_bit(vec a, vec bit, int k) { return vec_or(a, vec_shift_left(bit, k)); }
OP vec vec_push_bit(vec a, vec top) { return vec_or(vec_and(top, vec_splat(0x80)), vec_and(vec_shift_right(a, 1), vec_splat(0x7F))); }
OP vec vec_join_octal(vec high, vec low) { return vec_or(vec_shift_left(high, 3), low); }
OP vec doubled(vec a, int high) { return high ? vec_zip_high(a, a) : vec_zip_low(a, a); }
OP vec vec_spread(vec a, int size, int part, vec kept) {
    if (size >= 8) a = doubled(a, part & 4);
    if (size >= 4) a = doubled(a, part & 2);
    if (size >= 2) a = doubled(a, part & 1);
    return vec_and(a, kept);
}
#if VECTOR <= 16 /* These have no shuffle. Inlining this loop would double their time to compile. */
static NEVER_INLINE vec vec_look_up(const uint8_t *table, vec byte, vec bit) {
    static const uint8_t masks[8] = {128, 64, 32, 16, 8, 4, 2, 1};
    uint8_t bytes[VECTOR], bits[VECTOR];
    int i;
    vec_store(bytes, byte);
    vec_store(bits, bit);
    for (i = 0; i < VECTOR; i++) bytes[i] = (uint8_t)((table[bytes[i] & 63] & masks[bits[i] & 7]) + 0x7F);
    return vec_load(bytes);
}
#endif
OP vec add_fields(vec a, int width, uint8_t low) {
    return vec_add(vec_and(a, vec_splat(low)), vec_and(vec_shift_right(a, width), vec_splat(low)));
}
OP vec vec_count_bits(vec a) { return add_fields(add_fields(add_fields(a, 1, 0x55), 2, 0x33), 4, 0x0F); }
#if defined(LIFESTEP_AVX512)
#define GATES ANY_THREE_INPUTS
#define HAS_THREE_INPUT_XOR
#define vec_any_gate _mm512_ternarylogic_epi64
OP vec vec_select(vec mask, vec a, vec b) { return _mm512_ternarylogic_epi64(mask, a, b, 0xCA); }
OP vec vec_xor3(vec a, vec b, vec c) { return _mm512_ternarylogic_epi64(a, b, c, 0x96); }
OP vec vec_xor_and_not(vec a, vec b, vec c) { return _mm512_ternarylogic_epi64(a, b, c, 0xB4); }
#else
#define GATES TWO_INPUTS
OP vec vec_select(vec mask, vec a, vec b) { return vec_or(vec_and(mask, a), vec_and_not(b, mask)); }
#endif

#endif

#if defined(__clang__) && defined(__aarch64__) && VECTOR == 16
OP vec vec_opaque(vec a) { __asm__("" : "+w"(a)); return a; }
OP vec vec_merge(uint8_t mask, vec a, vec b) { /* clang makes three instructions of a constant mask */
    __asm__("bit %0.16b, %1.16b, %2.16b" : "+w"(b) : "w"(a), "w"(vec_splat(mask)));
    return b;
}
#else
OP vec vec_opaque(vec a) { return a; }
OP vec vec_merge(uint8_t mask, vec a, vec b) { return vec_select(vec_splat(mask), a, b); }
#endif

#if !defined(vec_any_gate)
OP vec two_input_gate(vec a, vec b, int table) {
    return vec_select(a, vec_select(b, vec_splat(table & 8 ? 0xFF : 0), vec_splat(table & 4 ? 0xFF : 0)),
                      vec_select(b, vec_splat(table & 2 ? 0xFF : 0), vec_splat(table & 1 ? 0xFF : 0)));
}
OP vec vec_any_gate(vec a, vec b, vec c, int table) {
    return vec_select(a, two_input_gate(b, c, table >> 4), two_input_gate(b, c, table));
}
#endif

#if !defined(HAS_THREE_INPUT_XOR)
OP vec vec_xor3(vec a, vec b, vec c) { return vec_xor(vec_xor(a, b), c); }
OP vec vec_xor_and_not(vec a, vec b, vec c) { return vec_xor(a, vec_and_not(b, c)); }
#endif

OP vec vec_lanes_halved(vec a) { return vec_lanes_shifted_right(a, 1); }

OP vec vec_first_bytes(ptrdiff_t count) {
    static const uint64_t set_then_clear[16] = {
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const ptrdiff_t kept = count < 0 ? 0 : count > VECTOR ? VECTOR : count;
    return vec_load((const uint8_t *)set_then_clear + 64 - kept);
}

#if defined(_MSC_VER)
#include <intrin.h>
#if defined(_WIN64)
OP int lowest_bit(uint64_t word) { unsigned long bit; _BitScanForward64(&bit, word); return (int)bit; }
#else
OP int lowest_bit(uint64_t word) {
    unsigned long bit;
    if (_BitScanForward(&bit, (uint32_t)word)) return (int)bit;
    _BitScanForward(&bit, (uint32_t)(word >> 32));
    return 32 + (int)bit;
}
#endif
#if defined(_M_ARM64)
OP void prefetch(uintptr_t address) { __prefetch((const void *)address); }
OP void prefetch_near(const void *address) { __prefetch(address); }
#else
OP void prefetch(uintptr_t address) { _mm_prefetch((const char *)address, _MM_HINT_T1); }
OP void prefetch_near(const void *address) { _mm_prefetch((const char *)address, _MM_HINT_T0); }
#endif
#else
OP void prefetch(uintptr_t address) { __builtin_prefetch((const void *)address, 1, 2); }
OP void prefetch_near(const void *address) { __builtin_prefetch(address); }
OP int lowest_bit(uint64_t word) { return __builtin_ctzll(word); }
#endif

#undef OP
#endif
