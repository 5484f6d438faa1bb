/* Matrix kernels, all built on one register tile. */

typedef vec tile[TILE_ROWS][TILE_VECTORS];

#define EACH_CELL(rows, vectors)                                                                   \
    UNROLLED for (int r = 0; r < (rows); r++) UNROLLED for (int v = 0; v < (vectors); v++)

/* Runs a statement with `vectors` as a compile-time constant that covers `cols`. */
#define WITH_VECTORS(cols, statement)                                                              \
    UNROLLED for (int vectors = 1; vectors <= TILE_VECTORS; vectors++) {                           \
        if (divide_up(cols, LANES) == (size_t)vectors)                                             \
            statement;                                                                             \
    }

/* sums[r][v] += Σ_k kind(a[r·a_row + k·a_step], b[k·b_step + v]) */
INLINE void accumulate(comparison kind, int rows, int vectors, const real *a, size_t a_row,
                       size_t a_step, const real *b, size_t b_step, size_t depth, tile sums) {
    for (size_t k = 0; k < depth; k++, a += a_step, b += b_step) {
        vec across[TILE_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) across[v] = v_load(b + v * LANES);
        EACH_CELL(rows, vectors) {
            vec down = v_splat(a[(size_t)r * a_row]), gap = down - across[v];
            sums[r][v] = kind == COMPARE_AFFINE    ? v_fma(down, across[v], sums[r][v])
                         : kind == COMPARE_SQUARED ? v_fma(gap, gap, sums[r][v])
                                                   : sums[r][v] + v_abs(gap);
        }
    }
}

INLINE void compare_tile(comparison kind, int rows, int vectors, const real *x, size_t depth,
                         const real *units, real *out, size_t out_step) {
    tile sums;
    EACH_CELL(rows, vectors) {
        sums[r][v] = kind == COMPARE_AFFINE ? v_load(units + depth * PANEL + v * LANES) : (vec){0};
    }
    accumulate(kind, rows, vectors, x, depth, 1, units, PANEL, depth, sums);
    EACH_CELL(rows, vectors)
    v_store(out + (size_t)r * out_step + v * LANES, sums[r][v]);
}

INLINE void compare_rows(comparison kind, int vectors, const real *x, size_t rows, size_t depth,
                         const real *units, real *out, size_t out_step) {
    /* Distances need registers for the differences too. */
    const int height = kind == COMPARE_AFFINE ? TILE_ROWS : TILE_ROWS * 3 / 4;
    size_t row = 0;
    for (; row + (size_t)height <= rows; row += (size_t)height)
        compare_tile(kind, height, vectors, x + row * depth, depth, units, out + row * out_step,
                     out_step);
    for (; row < rows; row++)
        compare_tile(kind, 1, vectors, x + row * depth, depth, units, out + row * out_step,
                     out_step);
}

static void compare(comparison kind, const void *x, size_t rows, size_t depth, const void *units,
                    size_t cols, void *out, size_t out_step) {
    if (kind == COMPARE_AFFINE)
        WITH_VECTORS(cols,
                     compare_rows(COMPARE_AFFINE, vectors, x, rows, depth, units, out, out_step))
    else if (kind == COMPARE_SQUARED)
        WITH_VECTORS(cols,
                     compare_rows(COMPARE_SQUARED, vectors, x, rows, depth, units, out, out_step))
    else
        WITH_VECTORS(cols,
                     compare_rows(COMPARE_ABSOLUTE, vectors, x, rows, depth, units, out, out_step))
}

/* The part of a result that one tile updates: c += factor·sums. */
typedef struct target {
    double *c;
    size_t step, rows, cols;
    double factor;
} target;

static void add_spilled(const real *spilled, target to) {
    for (size_t r = 0; r < to.rows; r++)
        for (size_t j = 0; j < to.cols; j++)
            to.c[r * to.step + j] += to.factor * spilled[r * PANEL + j];
}

INLINE void multiply_tile(int rows, int vectors, const real *a, size_t a_row, size_t a_step,
                          const real *b, size_t b_step, size_t depth, target to) {
    tile sums;
    EACH_CELL(rows, vectors) sums[r][v] = (vec){0};
    accumulate(COMPARE_AFFINE, rows, vectors, a, a_row, a_step, b, b_step, depth, sums);
#if REAL_BITS == 64
    if (to.rows == (size_t)rows && to.cols == (size_t)vectors * LANES) {
        EACH_CELL(rows, vectors) {
            double *cell = to.c + (size_t)r * to.step + v * LANES;
            v_store(cell, v_load(cell) + sums[r][v] * to.factor);
        }
        return;
    }
#endif
    real spilled[TILE_ROWS * PANEL];
    EACH_CELL(rows, vectors) v_store(spilled + r * PANEL + v * LANES, sums[r][v]);
    add_spilled(spilled, to);
}

static void multiply_panels(const void *a, const void *b, size_t depth, size_t rows, size_t cols,
                            bool upper, double factor, double *c, size_t c_step) {
    for (size_t row = 0; row < rows; row += TILE_ROWS) {
        size_t skip = upper ? row / LANES * LANES : 0;
        target to = {c + row * c_step + skip, c_step, min_size(TILE_ROWS, rows - row), cols - skip,
                     factor};
        for (size_t r = 0; r < to.rows; r++)
            for (size_t j = 0; j < to.cols; j += 8)
                __builtin_prefetch(to.c + r * c_step + j, 1);
        WITH_VECTORS(to.cols, multiply_tile(TILE_ROWS, vectors, (const real *)a + row, 1, PANEL,
                                            (const real *)b + skip, PANEL, depth, to))
    }
}

static void sum_rows(const void *panel, size_t rows, const double *weights, double *sums) {
    /* Two rows at a time halve the chain of dependent additions. */
    const real *row = panel;
    tile partial;
    EACH_CELL(2, TILE_VECTORS) partial[r][v] = (vec){0};
    for (size_t i = 0; i < rows; i += 2, row += 2 * PANEL)
        EACH_CELL(2, TILE_VECTORS) {
            if (i + (size_t)r < rows) {
                vec value = v_load(row + r * PANEL + v * LANES);
                partial[r][v] += weights ? value * (real)weights[i + (size_t)r] : value;
            }
        }
    real totals[PANEL];
    EACH_CELL(1, TILE_VECTORS)
    v_store(totals + v * LANES, partial[0][v] + partial[1][v]);
    for (size_t j = 0; j < PANEL; j++)
        sums[j] = totals[j];
}

static void centre_rows(void *panel, size_t rows, const double *centre, const double *factors) {
    real rounded[PANEL], *row = panel;
    for (size_t j = 0; j < PANEL; j++)
        rounded[j] = (real)centre[j];
    for (size_t i = 0; i < rows; i++, row += PANEL)
        EACH_CELL(1, TILE_VECTORS) {
            vec centred = v_load(row + v * LANES) - v_load(rounded + v * LANES);
            v_store(row + v * LANES, factors ? centred * (real)factors[i] : centred);
        }
}

#if REAL_BITS == 64

static void pack_rows(double *panel, const double *from, size_t step, size_t rows) {
    for (size_t i = 0; i < rows; i++, panel += PANEL, from += step)
        EACH_CELL(1, TILE_VECTORS) {
            v_store(panel + v * LANES, v_load(from + v * LANES));
        }
}

static void multiply(strided a, const double *b, size_t b_step, size_t depth, size_t rows,
                     size_t cols, double factor, double *c, size_t c_step) {
    for (size_t col = 0; col < cols; col += PANEL) {
        target to = {c + col, c_step, TILE_ROWS, min_size(PANEL, cols - col), factor};
        size_t row = 0;
        for (; row + TILE_ROWS <= rows; row += TILE_ROWS, to.c += TILE_ROWS * c_step)
            WITH_VECTORS(to.cols, multiply_tile(TILE_ROWS, vectors, a.at + row * a.row_step,
                                                a.row_step, a.col_step, b + col, b_step, depth, to))
        for (to.rows = 1; row < rows; row++, to.c += c_step)
            WITH_VECTORS(to.cols, multiply_tile(1, vectors, a.at + row * a.row_step, 0, a.col_step,
                                                b + col, b_step, depth, to))
    }
}

INLINE void update_tile(int rows, double *c, const double *a, const double *b, size_t depth) {
    tile sums;
    EACH_CELL(rows, TILE_VECTORS) sums[r][v] = v_load(c + r * PANEL + v * LANES);
    accumulate(COMPARE_AFFINE, rows, TILE_VECTORS, a, PANEL, 1, b, PANEL, depth, sums);
    EACH_CELL(rows, TILE_VECTORS) v_store(c + r * PANEL + v * LANES, sums[r][v]);
}

static void update_panel(double *c, const double *a, const double *b, size_t rows, size_t depth) {
    size_t row = 0;
    /* The usual depth is short enough for the loop's own overhead to show. */
    for (; depth == PANEL && row + TILE_ROWS <= rows; row += TILE_ROWS)
        update_tile(TILE_ROWS, c + row * PANEL, a + row * PANEL, b, PANEL);
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS)
        update_tile(TILE_ROWS, c + row * PANEL, a + row * PANEL, b, depth);
    for (; row < rows; row++)
        update_tile(1, c + row * PANEL, a + row * PANEL, b, depth);
}

INLINE void dot_tile(int rows, int cols, const double *a, const double *b, size_t step, double *c,
                     size_t c_step) {
    tile sums;
    EACH_CELL(rows, cols) sums[r][v] = (vec){0};
    for (size_t k = 0; k < step; k += LANES)
        EACH_CELL(rows, cols) {
            sums[r][v] = v_fma(v_load(a + (size_t)r * step + k), v_load(b + (size_t)v * step + k),
                               sums[r][v]);
        }
    EACH_CELL(rows, cols) c[(size_t)r * c_step + (size_t)v] = v_sum(sums[r][v]);
}

INLINE void dot_strip(int rows, const double *a, const double *b, size_t cols, size_t step,
                      double *c) {
    size_t col = 0;
    for (; col + TILE_VECTORS <= cols; col += TILE_VECTORS)
        dot_tile(rows, TILE_VECTORS, a, b + col * step, step, c + col, cols);
    for (; col < cols; col++)
        dot_tile(rows, 1, a, b + col * step, step, c + col, cols);
}

static void dot_rows(const double *a, size_t rows, const double *b, size_t cols, size_t step,
                     double *c) {
    size_t row = 0;
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS)
        dot_strip(TILE_ROWS, a + row * step, b, cols, step, c + row * cols);
    for (; row < rows; row++)
        dot_strip(1, a + row * step, b, cols, step, c + row * cols);
}

static double dot(const double *a, const double *b, size_t count) {
    vec sums[4] = {0};
    size_t i = 0;
    while (i + 4 * LANES <= count)
        UNROLLED for (int v = 0; v < 4; v++, i += LANES) {
            sums[v] = v_fma(v_load(a + i), v_load(b + i), sums[v]);
        }
    for (; i + LANES <= count; i += LANES)
        sums[0] = v_fma(v_load(a + i), v_load(b + i), sums[0]);
    double sum = v_sum(sums[0] + sums[1] + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_scaled(double *y, double factor, const double *x, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        v_store(y + i, v_fma(v_load(x + i), v_splat(factor), v_load(y + i)));
    for (; i < count; i++)
        y[i] += factor * x[i];
}

static void rotate_rows(double *panel, const double *rotations, size_t count) {
    vec upper[TILE_VECTORS];
    EACH_CELL(1, TILE_VECTORS) upper[v] = v_load(panel + v * LANES);
    for (size_t i = 0; i < count; i++, panel += PANEL) {
        vec cosine = v_splat(rotations[2 * i]), sine = v_splat(rotations[2 * i + 1]);
        EACH_CELL(1, TILE_VECTORS) {
            vec lower = v_load(panel + PANEL + v * LANES);
            v_store(panel + v * LANES, v_fma(cosine, upper[v], sine * lower));
            upper[v] = v_fma(-sine, upper[v], cosine * lower);
        }
    }
    EACH_CELL(1, TILE_VECTORS) v_store(panel + v * LANES, upper[v]);
}

#endif
