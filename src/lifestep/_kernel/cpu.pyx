"""CPU detection. Built with no special flags, so that it is safe to import anywhere."""

cdef extern from "cpu.h":
    enum: CPU_SSE2, CPU_AVX2, CPU_AVX512, CPU_NEON, CPU_NEON_SHA3
    int cpu_features()


def instruction_sets():
    """The names of the vector engines that this machine can run, widest first."""
    features = {
        "avx512": CPU_AVX512,
        "avx2": CPU_AVX2,
        "sse2": CPU_SSE2,
        "neon-sha3": CPU_NEON_SHA3,
        "neon": CPU_NEON,
    }
    return [name for name, feature in features.items() if cpu_features() & feature]
