/* Which instruction sets this CPU has and its operating system has enabled. */
#ifndef LIFESTEP_CPU_H
#define LIFESTEP_CPU_H

#include <stdint.h>

enum { CPU_SSE2 = 1, CPU_AVX2 = 2, CPU_AVX512 = 4, CPU_NEON = 8, CPU_NEON_SHA3 = 16 };

static inline int cpu_has_all(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

/* Judge CPUID's leaves 1 and 7 and the register XCR0. This asks for more than the kernel's own
 * instructions, because MSVC's /arch flags let it use the rest anywhere. macOS saves the AVX-512
 * registers only once a thread has used them, so Intel Macs normally get AVX2. */
static inline int cpu_x86_features(uint32_t leaf1_ecx, uint32_t leaf7_ebx, uint64_t saved) {
    const uint32_t fma_avx = 1u << 12 | 1u << 28, bmi1_avx2_bmi2 = 1u << 3 | 1u << 5 | 1u << 8;
    const uint32_t avx512_f_dq_cd_bw_vl = 1u << 16 | 1u << 17 | 1u << 28 | 1u << 30 | 1u << 31;
    const uint64_t ymm_state = 0x06, zmm_state = 0xE0;
    if (!cpu_has_all(leaf1_ecx, fma_avx) || !cpu_has_all(leaf7_ebx, bmi1_avx2_bmi2) ||
        !cpu_has_all(saved, ymm_state))
        return CPU_SSE2;
    if (!cpu_has_all(leaf7_ebx, avx512_f_dq_cd_bw_vl) || !cpu_has_all(saved, zmm_state))
        return CPU_SSE2 | CPU_AVX2;
    return CPU_SSE2 | CPU_AVX2 | CPU_AVX512;
}

#if defined(__x86_64__) || defined(_M_X64)

#if defined(_MSC_VER)
#include <immintrin.h>
#include <intrin.h>
static void cpu_identify(unsigned leaf, unsigned out[4]) { __cpuidex((int *)out, (int)leaf, 0); }
static uint64_t cpu_saved_registers(void) { return _xgetbv(0); }
#else
#include <cpuid.h>
static void cpu_identify(unsigned leaf, unsigned out[4]) {
    __cpuid_count(leaf, 0, out[0], out[1], out[2], out[3]);
}
static uint64_t cpu_saved_registers(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}
#endif

static int cpu_features(void) {
    const unsigned xgetbv_enabled = 1u << 27;
    unsigned highest[4], basic[4], extended[4];
    cpu_identify(0, highest);
    cpu_identify(1, basic);
    if (highest[0] < 7 || !(basic[2] & xgetbv_enabled)) return CPU_SSE2;
    cpu_identify(7, extended);
    return cpu_x86_features(basic[2], extended[1], cpu_saved_registers());
}

#elif defined(__aarch64__) && defined(__linux__)

#include <sys/auxv.h>
static int cpu_features(void) {
    const unsigned long sha3 = 1ul << 17;
    return CPU_NEON | (getauxval(AT_HWCAP) & sha3 ? CPU_NEON_SHA3 : 0);
}

#elif defined(__aarch64__) && defined(__APPLE__)

static int cpu_features(void) { return CPU_NEON | CPU_NEON_SHA3; } /* every Apple-silicon Mac */

#elif defined(__aarch64__) || defined(_M_ARM64)

static int cpu_features(void) { return CPU_NEON; }

#else

static int cpu_features(void) { return 0; }

#endif
#endif
