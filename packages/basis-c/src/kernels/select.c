/* Chooses the instruction set, once. */
#include "kernels/kernels.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"

typedef struct instruction_set {
    const char *name, *with_weaker_sets;
    const kernels *f64, *f32;
} instruction_set;

/* Best first. A host that runs one runs all that follow. */
static const instruction_set SETS[] = {
#if defined(__x86_64__)
    {"avx512", "avx512 avx2 scalar", &AVX512_F64, &AVX512_F32},
    {"avx2", "avx2 scalar", &AVX2_F64, &AVX2_F32},
#elif defined(__aarch64__)
    {"neon", "neon scalar", &NEON_F64, &NEON_F32},
#endif
#ifdef __wasm_simd128__
    {"simd128", "simd128", &SIMD128_F64, &SIMD128_F32},
#else
    {"scalar", "scalar", &SCALAR_F64, &SCALAR_F32},
#endif
};

#ifdef __x86_64__
#include <cpuid.h>

static size_t best_set(void) {
    enum { AVX512, AVX2, SCALAR };
    enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xE6 };
    unsigned a, b, c, d, saved, needed = bit_OSXSAVE | bit_AVX | bit_FMA;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & needed) != needed ||
        !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2))
        return SCALAR;
    /* The operating system must also save the wide registers. Without volatile, the compiler could
     * run this before the check above, and so on a processor that lacks the instruction. */
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((b & bit_AVX512F) && (b & bit_AVX512DQ) && (saved & SAVES_ZMM) == SAVES_ZMM)
        return AVX512;
    return (saved & SAVES_YMM) == SAVES_YMM ? AVX2 : SCALAR;
}
#else
static size_t best_set(void) {
    return 0;
}
#endif

static const instruction_set *choose(void) {
#ifndef __wasm__
    static const instruction_set UNAVAILABLE = {0};
    const char *forced = getenv("BASIS_ISA");
    if (forced && *forced) {
        for (size_t i = best_set(); i < COUNT_OF(SETS); i++)
            if (strcmp(forced, SETS[i].name) == 0)
                return &SETS[i];
        return &UNAVAILABLE;
    }
#endif
    return &SETS[best_set()];
}

static const instruction_set *chosen(void) {
    static _Atomic(const instruction_set *) cached;
    const instruction_set *set = atomic_load_explicit(&cached, memory_order_relaxed);
    if (!set) {
        set = choose();
        atomic_store_explicit(&cached, set, memory_order_relaxed);
    }
    return set;
}

const char *kernels_name(void) {
    return chosen()->name;
}

const char *kernels_supported(void) {
    return SETS[best_set()].with_weaker_sets;
}

const kernels *kernels_f64(void) {
    return chosen()->f64;
}

const kernels *kernels_f32(void) {
    return chosen()->f32;
}
