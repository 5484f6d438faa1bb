/* The vector vocabulary. Arithmetic uses the compiler's vector operators; an instruction set adds
 *   VECTOR_BYTES             undefined for plain C, where a vector is one number
 *   TILE_ROWS, TILE_VECTORS  the register tile; TILE_ROWS must divide its width
 *   VECTOR_FMA, VECTOR_SQRT  and, if it has them, VECTOR_MIN and VECTOR_MAX
 * for the REAL_BITS, 64 or 32, that the including file defines.
 */
#if REAL_BITS == 64
typedef double real;
typedef uint64_t real_bits;
#define BY_PRECISION(f64, f32) f64
#else
typedef float real;
typedef uint32_t real_bits;
#define BY_PRECISION(f64, f32) f32
#endif

#define INLINE static inline __attribute__((always_inline))
/* Tiles stay in registers only if their loops are unrolled. With a sanitizer's checks in each copy,
 * Clang would take minutes to compile them. */
#if defined(BASIS_SANITIZED) && defined(__clang__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#ifdef VECTOR_BYTES
typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits bitvec __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vec __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

INLINE bitvec v_less(vec a, vec b) {
    return (bitvec)(a < b);
}
#else
typedef real vec, unaligned_vec;
typedef real_bits bitvec;

INLINE bitvec v_less(vec a, vec b) {
    return -(bitvec)(a < b);
}
#endif

enum { LANES = sizeof(vec) / sizeof(real), PANEL = TILE_VECTORS * LANES };
_Static_assert(PANEL % TILE_ROWS == 0 && PANEL % 4 == 0 && (int)PANEL <= (int)MAX_PANEL,
               "unusable tile shape");

#define SIGN_BIT ((real_bits)1 << (REAL_BITS - 1))

typedef union vec_view {
    vec value;
    bitvec bits;
    real lane[LANES];
} vec_view;

INLINE bitvec v_bits(vec value) {
    return (vec_view){.value = value}.bits;
}

INLINE vec v_from_bits(bitvec bits) {
    return (vec_view){.bits = bits}.value;
}

INLINE vec v_load(const real *from) {
    return *(const unaligned_vec *)from;
}

INLINE void v_store(real *to, vec value) {
    *(unaligned_vec *)to = value;
}

INLINE vec v_splat(real value) {
    return value - (vec){0};
}

/* a·b + c */
INLINE vec v_fma(vec a, vec b, vec c) {
    return VECTOR_FMA(a, b, c);
}

/* The same, but never fused in float32. Its rounding is coarse enough to change a search's choices,
 * so it has to be alike on every instruction set. */
INLINE vec v_madd(vec a, vec b, vec c) {
    return BY_PRECISION(v_fma(a, b, c), a * b + c);
}

INLINE vec v_sqrt(vec value) {
    return VECTOR_SQRT(value);
}

INLINE vec v_abs(vec value) {
    return v_from_bits(v_bits(value) & ~SIGN_BIT);
}

INLINE vec v_select(bitvec mask, vec if_set, vec otherwise) {
    return v_from_bits((mask & v_bits(if_set)) | (~mask & v_bits(otherwise)));
}

#ifndef VECTOR_MIN
#define VECTOR_MIN(a, b) v_select(v_less(a, b), a, b)
#define VECTOR_MAX(a, b) v_select(v_less(b, a), a, b)
#endif

INLINE vec v_min(vec a, vec b) {
    return VECTOR_MIN(a, b);
}

INLINE vec v_max(vec a, vec b) {
    return VECTOR_MAX(a, b);
}

INLINE real v_sum(vec value) {
    vec_view view = {.value = value};
    UNROLLED for (int half = LANES / 2; half > 0; half /= 2) {
        UNROLLED for (int i = 0; i < half; i++) view.lane[i] += view.lane[i + half];
    }
    return view.lane[0];
}
