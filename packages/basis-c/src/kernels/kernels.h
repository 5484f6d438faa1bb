/* The inner loops, as one table per instruction set and precision.
 *
 * A *panel* is a row-major block exactly `panel` columns wide: one register tile across.
 * `void *` arguments hold the table's real type. Where a function takes `cols`, it may read and
 * write up to the next multiple of `lanes`, except in a `double *` result, where it is exact.
 */
#ifndef BASIS_KERNELS_H
#define BASIS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The rows of a strip: a whole number of vectors, and of tiles down, in every table. */
enum { MAX_PANEL = 48, PIVOTS = 16 };

typedef enum comparison {
    COMPARE_AFFINE,   /* b + Σ x·w */
    COMPARE_SQUARED,  /* Σ (x − w)² */
    COMPARE_ABSOLUTE, /* Σ |x − w| */
} comparison;

/* Largest errors, in units in the last place of either precision: exp 1.5, cos and sin 3.5,
 * tanh 3.5, sigmoid 3. A result of exp that would be near or below the least normal number is 0.
 * In float32, the error of cos and sin is instead under 2e-7 absolutely. */
typedef enum curve {
    CURVE_TANH,
    CURVE_RELU,
    CURVE_SIGMOID,
    CURVE_COS,          /* gain·cos(t) */
    CURVE_SIN,          /* gain·sin(t) */
    CURVE_DECAY,        /* exp(−gain·t), for t ≥ 0 */
    CURVE_MATERN,       /* (1 + s)·exp(−s) with s = sqrt(gain·t), for t ≥ 0 */
    CURVE_MATERN_SLOPE, /* exp(−s) */
} curve;

/* Element (i, j) is at[i·row_step + j·col_step]. */
typedef struct strided {
    const double *at;
    size_t row_step, col_step;
} strided;

/* Exact kernel ridge on a few rows. */
typedef struct ridge_block {
    comparison compare;
    curve curve; /* decay or Matérn's */
    double gain;
    size_t size, depth, outputs;
    const double *points, *targets; /* a row each */
    const double *noises, *weights;

    /* Per row: its squared error when left out, and its leverage. */
    double *squares, *leverages;
    /* The derivatives of Σ weight·square, if `by_points` is not NULL. */
    double *by_points, *by_noises;
} ridge_block;

/* The working space of a ridge_block has this many rows, of ridge_block_step() reals. */
static inline size_t ridge_block_rows(const ridge_block *block) {
    return 3 * (block->size + PIVOTS) + 2 * PIVOTS + block->depth + 3 * block->outputs;
}

/* An odd number of strips, so that rows do not share cache sets. */
static inline size_t ridge_block_step(const ridge_block *block) {
    return ((block->size + PIVOTS - 1) / PIVOTS | 1) * PIVOTS;
}

/* One cut in each of this many inputs, and the sums of some rows above each. */
enum { CUT_LANES = 32 };
typedef struct cut_sums {
    int32_t residuals[CUT_LANES], curvatures[CUT_LANES], counts[CUT_LANES];
} cut_sums;

/* One step of Adam. */
typedef struct adam_step {
    float rate, decay; /* the step's size, and the share by which each value shrinks */
    float averaging;   /* the share of the new value in the running average */
} adam_step;

/* The arrays that it changes, which are equally long. */
typedef struct adam_state {
    float *values, *first, *second, *average;
} adam_state;

/* The float32 functions below take columns and counts in multiples of this, and rows in fours. */
enum { NETWORK_LANES = 32 };

/* The bins of one input for a tile of rows. They are stored less 128, since processors compare
 * signed bytes. */
enum { BINNED_ROWS = 192 };
typedef struct bin_column {
    int8_t bins[BINNED_ROWS];
    int8_t bits[BINNED_ROWS]; /* 1 << bin % 8; only cuts by a set read them */
} bin_column;

static inline int8_t signed_bin(size_t bin) {
    return (int8_t)((int)bin - 128);
}

/* Takes the rows whose bin in that column is above the border. */
typedef struct border_cut {
    uint32_t column;
    uint8_t border;
} border_cut;

/* A tree starts as leaf 0. Its cut number k sends the rows of `leaf` whose bin is above the border,
 * or in the set, to the new leaf k + 1. */
typedef struct tree_cut {
    uint64_t set; /* a bit per bin; 0 for a cut at a border */
    uint16_t input;
    uint8_t border; /* 255 for a cut by a set */
    uint8_t leaf;
    uint16_t next[2]; /* set by trees_link: the cut for each side, or MAX_LEAVES + its leaf */
} tree_cut;

typedef struct kernels {
    size_t real_size, lanes, panel;

    /* Compares `rows` rows of x with `cols` units of a panel: `depth` rows of weights, then the
     * biases. */
    void (*compare)(comparison kind, const void *x, size_t rows, size_t depth, const void *units,
                    size_t cols, void *out, size_t out_step);
    /* In place. False if a value that should be finite is not. */
    bool (*apply)(curve kind, double gain, void *values, size_t cols);

    /* sums = Σ weight·row over a panel, and row = (row − centre)·factor. NULL means ones. */
    void (*sum_rows)(const void *panel, size_t rows, const double *weights, double *sums);
    void (*centre_rows)(void *panel, size_t rows, const double *centre, const double *factors);

    /* C += factor·AᵀB for the first `rows` and `cols` columns of two panels. With `upper`, what
     * lies below C's diagonal is left undefined. */
    void (*multiply_panels)(const void *a, const void *b, size_t depth, size_t rows, size_t cols,
                            bool upper, double factor, double *c, size_t c_step);

    /* False if the block cannot be factored. In float32, every table gives the same bits. */
    bool (*leave_one_out)(const ridge_block *block, void *space);

    /* In float32 alone. A sum holds G in its high half and H in its low one. For each sum below a
     * cut, this adds G²/(H + penalty) of that and of what it leaves of the total. */
    void (*add_gains)(float *gains, const uint64_t *below, uint64_t total, float penalty,
                      size_t count);

    /* In float32 alone too. A listed row's bins start at bins + row·step, and the k-th has the sum
     * gradients[k], packed as above. Sums the rows whose bin is above each lane's border. */
    void (*sum_above)(const uint8_t *bins, size_t step, const uint32_t *rows,
                      const uint64_t *gradients, size_t count, const uint8_t *borders,
                      cut_sums *sums);

    /* In float32 alone, for networks; every table gives the same bits. C = A·B, where A has its
     * element (i, k) at a[i·row_step + k·depth_step], and B and C have rows of `cols`. */
    void (*product)(const float *a, size_t row_step, size_t depth_step, const float *b, size_t rows,
                    size_t depth, size_t cols, float *c);
    /* The cosine and sine of frequency·input + phase, to five digits. */
    void (*waves)(const float *inputs, float frequency, float phase, float *cosines, float *sines,
                  size_t count);
    /* Each t = value + bias becomes (t + sign·√(t² + 1))/2, and `slopes` gets its derivative. */
    void (*squareplus)(float *values, float bias, float sign, float *slopes, size_t count);
    void (*adam)(adam_state state, const float *gradients, adam_step step, size_t count);

    /* The rest exist in float64 alone. From find_boxes on, they read and write whole vectors. */

    /* Copies whole rows of a panel from rows that lie `step` apart. */
    void (*pack_rows)(double *panel, const double *from, size_t step, size_t rows);
    /* C += factor·A·B, without packing. */
    void (*multiply)(strided a, const double *b, size_t b_step, size_t depth, size_t rows,
                     size_t cols, double factor, double *c, size_t c_step);
    /* C += A·B for three panels, of which B has `depth` rows. */
    void (*update_panel)(double *c, const double *a, const double *b, size_t rows, size_t depth);
    /* C = A·Bᵀ, where A and B have rows `step` long, a multiple of `lanes`. */
    void (*dot_rows)(const double *a, size_t rows, const double *b, size_t cols, size_t step,
                     double *c);
    double (*dot)(const double *a, const double *b, size_t count);
    /* y += factor·x */
    void (*add_scaled)(double *y, double factor, const double *x, size_t count);
    /* Rotates rows (i, i + 1) of a panel for i = 0 to count − 1, by pairs (cosine, sine). */
    void (*rotate_rows)(double *panel, const double *rotations, size_t count);

    /* These two write a byte for each row, and may fill all BINNED_ROWS. Cut i of a grid sets bit i
     * of the box. */
    void (*find_boxes)(const border_cut *cuts, size_t depth, const bin_column *columns, size_t rows,
                       uint8_t *boxes);
    void (*find_leaves)(const tree_cut *cuts, size_t count, const bin_column *columns, size_t rows,
                        uint8_t *leaves);
    /* Adds step × the values of each row's box or leaf, of which there are `count`, to its sums.
     * With several outputs, a row of sums is padded to whole vectors. `table` is room for all
     * values. */
    void (*add_cells)(const int8_t *values, size_t count, size_t outputs, double step,
                      const uint8_t *cells, size_t rows, double *table, double *sums);
    /* (t ± √(t² + 1))/2 of each sum t, with + in the even places. */
    void (*apply_ramps)(const double *sums, size_t count, double *units);
    /* out = A·W + b, or the ramps of that. `weights` has the `depth` rows of W and then b. */
    void (*apply_layer)(strided a, size_t rows, size_t depth, const double *weights, size_t step,
                        size_t cols, bool ramps, double *out, size_t out_step);
    /* To 4 units in the last place. Not in place. */
    void (*apply_asinh)(const double *values, size_t count, double *results);
} kernels;

/* NULL if BASIS_ISA names a set that this host lacks; the API checks that before any work. */
const char *kernels_name(void);
const char *kernels_supported(void);
const kernels *kernels_f64(void);
const kernels *kernels_f32(void);

extern const kernels AVX512_F64, AVX512_F32, AVX2_F64, AVX2_F32, NEON_F64, NEON_F32, SIMD128_F64,
    SIMD128_F32, SCALAR_F64, SCALAR_F32;

#endif
