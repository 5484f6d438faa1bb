/* Scoring trees, grids and networks. No result depends on the rows beside it. */

#if REAL_BITS == 64

/* AVX-512 compares bytes only with an extension that we do not ask for. */
#if defined(VECTOR_BYTES) && VECTOR_BYTES >= 32
#define BYTE_LANES 32
#else
#define BYTE_LANES 16
#endif

typedef int8_t bytes __attribute__((vector_size(BYTE_LANES), aligned(1), may_alias));

/* The rows that stay in registers while all cuts of a tree pass over them. */
enum { BYTE_VECTORS = 6, BYTE_ROWS = BYTE_VECTORS * BYTE_LANES };
_Static_assert(BINNED_ROWS % BYTE_ROWS == 0, "a tile of bins is a whole number of blocks");

#define EACH_BYTES(v) UNROLLED for (int v = 0; v < BYTE_VECTORS; v++)

static void find_boxes(const border_cut *cuts, size_t depth, const bin_column *columns, size_t rows,
                       uint8_t *boxes) {
    for (size_t row = 0; row < rows; row += BYTE_ROWS) {
        bytes found[BYTE_VECTORS] = {0};
        for (size_t level = 0; level < depth; level++) {
            const bytes *bins = (const bytes *)(columns[cuts[level].column].bins + row);
            int8_t border = signed_bin(cuts[level].border), bit = (int8_t)(1 << level);
            EACH_BYTES(v) found[v] |= (bytes)(bins[v] > border) & bit;
        }
        EACH_BYTES(v)((bytes *)(boxes + row))[v] = found[v];
    }
}

/* Every row meets every cut. That is ten times the steps of following one row down the tree, but a
 * step serves a whole vector of rows, and has no branch and no load that waits for another. */
static void find_leaves(const tree_cut *cuts, size_t count, const bin_column *columns, size_t rows,
                        uint8_t *leaves) {
    for (size_t row = 0; row < rows; row += BYTE_ROWS) {
        bytes found[BYTE_VECTORS] = {0};
        for (size_t k = 0; k < count; k++) {
            const bin_column *column = &columns[cuts[k].input];
            const bytes *bins = (const bytes *)(column->bins + row),
                        *bits = (const bytes *)(column->bits + row);
            int8_t from = (int8_t)cuts[k].leaf, change = (int8_t)(cuts[k].leaf ^ (k + 1)),
                   border = signed_bin(cuts[k].border);
            if (!cuts[k].set)
                EACH_BYTES(v)
            found[v] ^= (bytes)(found[v] == from) & (bytes)(bins[v] > border) & change;
            int8_t eight = signed_bin(0);
            for (uint64_t set = cuts[k].set; set; set >>= 8, eight += 8)
                EACH_BYTES(v) {
                    bytes here = (bytes)(found[v] == from) & (bytes)((bins[v] & ~7) == eight);
                    found[v] ^= here & ~(bytes)((bits[v] & (int8_t)set) == 0) & change;
                }
        }
        EACH_BYTES(v)((bytes *)(leaves + row))[v] = found[v];
    }
}

static void add_cells(const int8_t *restrict values, size_t count, size_t outputs, double step,
                      const uint8_t *cells, size_t rows, double *restrict table, double *sums) {
    for (size_t at = 0; at < count * outputs; at++)
        table[at] = step * values[at];
    if (outputs == 1) {
        for (size_t i = 0; i < rows; i += LANES) {
            vec_view found;
            UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
                found.lane[lane] = table[cells[i + lane]];
            }
            v_store(sums + i, v_load(sums + i) + found.value);
        }
        return;
    }
    size_t width = round_up(outputs, LANES);
    for (size_t r = 0; r < outputs; r += LANES)
        for (size_t i = 0; i < rows; i++) {
            double *sum = sums + i * width + r;
            v_store(sum, v_load(sum) + v_load(table + cells[i] * outputs + r));
        }
}

/* ±1/2 for the units from `first` on. */
INLINE vec half_signs(size_t first) {
    static const double HALVES[] = {0.5, -0.5, 0.5, -0.5, 0.5, -0.5, 0.5, -0.5, 0.5};
    return v_load(HALVES + first % 2);
}

INLINE vec v_ramp(vec t, vec signs) {
    return v_fma(v_sqrt(v_fma(t, t, v_splat(1))), signs, 0.5 * t);
}

static void apply_ramps(const double *sums, size_t count, double *units) {
    for (size_t at = 0; at < count; at += LANES)
        v_store(units + at, v_ramp(v_load(sums + at), half_signs(at)));
}

/* The roots of one tile are taken while the products of the next begin. */
INLINE void layer_tile(int rows, int vectors, strided a, const double *weights, size_t step,
                       size_t depth, size_t col, bool ramps, double *out, size_t out_step) {
    tile sums;
    EACH_CELL(rows, vectors) sums[r][v] = v_load(weights + depth * step + col + v * LANES);
    accumulate(COMPARE_AFFINE, rows, vectors, a.at, a.row_step, a.col_step, weights + col, step,
               depth, sums);
    EACH_CELL(rows, vectors) {
        size_t unit = col + (size_t)v * LANES;
        v_store(out + (size_t)r * out_step + unit,
                ramps ? v_ramp(sums[r][v], half_signs(unit)) : sums[r][v]);
    }
}

static void apply_layer(strided a, size_t rows, size_t depth, const double *weights, size_t step,
                        size_t cols, bool ramps, double *out, size_t out_step) {
    for (size_t col = 0; col < cols; col += PANEL) {
        size_t row = 0, width = min_size(PANEL, cols - col);
        strided from = a;
        for (; row + TILE_ROWS <= rows; row += TILE_ROWS, from.at += TILE_ROWS * a.row_step)
            WITH_VECTORS(width, layer_tile(TILE_ROWS, vectors, from, weights, step, depth, col,
                                           ramps, out + row * out_step, out_step))
        for (; row < rows; row++, from.at += a.row_step)
            WITH_VECTORS(width, layer_tile(1, vectors, from, weights, step, depth, col, ramps,
                                           out + row * out_step, out_step))
    }
}

/* asinh a = ln(1 + u), with u = a + a²/(1 + √(1 + a²)). Write 1 + u as 2ⁿ·m, with m within a factor
 * of √2 of 1. Then ln m = 2·atanh s for s = (m − 1)/(m + 1), whose series converges quickly. */
INLINE vec v_asinh(vec x) {
    vec size = v_abs(x), square = size * size;
    vec u = size + square / (1 + v_sqrt(1 + square));
    bitvec exponent = v_bits((1 + u) * 1.4142135623730951) >> MANTISSA_BITS;
    vec power = v_from_bits(exponent << MANTISSA_BITS);
    vec n = v_from_bits(v_bits(v_splat(ROUNDER)) + exponent) - (ROUNDER + 1023);
    vec s = (u + (1 - power)) / (u + (1 + power)), z = s * s, series = v_splat(2.0 / 21);
    UNROLLED for (int term = 19; term > 1; term -= 2) {
        series = v_fma(series, z, v_splat(2.0 / term));
    }
    vec result = v_fma(n, v_splat(0.6931471805599453), v_fma(s * z, series, s + s));
    return v_from_bits(v_bits(result) | (v_bits(x) & SIGN_BIT));
}

static void apply_asinh(const double *values, size_t count, double *results) {
    for (size_t at = 0; at < count; at += LANES)
        v_store(results + at, v_asinh(v_load(values + at)));
    /* The square of a larger value may overflow. */
    for (size_t at = 0; at < count; at++)
        if (!(fabs(values[at]) < 1e150))
            results[at] = asinh(values[at]);
}

#endif
