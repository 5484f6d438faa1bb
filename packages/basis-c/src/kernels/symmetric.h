/* Products and the inverse of a small symmetric matrix, whose side is a multiple of PIVOTS.
 *
 * The inverse is Gauss–Jordan's, a strip of pivots at a time. With W the strip's rows, LLᵀ their
 * pivot block, and −I put in that block's place,
 *
 *     A ← A − (L⁻¹W)ᵀ(L⁻¹W),
 *
 * once the strip's rows and columns of A are zeroed. After the last strip, A is minus the inverse.
 * Columns still to come are held above the diagonal and finished ones below it, so that every strip
 * is read in place. It costs n³ operations, nearly all in the register tile.
 */

typedef struct square {
    real *at;
    size_t size, step;
} square;

INLINE real *square_row(square matrix, size_t row) {
    return matrix.at + row * matrix.step;
}

INLINE void add_tile(int rows, int vectors, real *c, const real *a, const real *b, size_t step,
                     size_t depth) {
    tile sums;
    EACH_CELL(rows, vectors) sums[r][v] = v_load(c + (size_t)r * step + v * LANES);
    for (size_t k = 0; k < depth; k++, a += step, b += step) {
        vec across[TILE_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) across[v] = v_load(b + v * LANES);
        EACH_CELL(rows, vectors) {
            sums[r][v] = v_madd(v_splat(a[r]), across[v], sums[r][v]);
        }
    }
    EACH_CELL(rows, vectors) v_store(c + (size_t)r * step + v * LANES, sums[r][v]);
}

/* C += AᵀB for PIVOTS rows of C and whole vectors of columns. All three have rows `step` long. */
static void add_to_strip(real *c, const real *a, const real *b, size_t step, size_t depth,
                         size_t cols) {
    for (size_t col = 0; col < cols; col += PANEL)
        for (size_t row = 0; row < PIVOTS; row += TILE_ROWS)
            WITH_VECTORS(
                min_size(PANEL, cols - col),
                add_tile(TILE_ROWS, vectors, c + row * step + col, a + row, b + col, step, depth))
}

/* product = rows·matrix, for a few rows. */
static void multiply_rows(real *product, const real *rows, size_t count, square matrix) {
    size_t step = matrix.step;
    memset(product, 0, count * step * sizeof(real));
    for (size_t row = 0; row < count; row++)
        for (size_t k = 0; k < matrix.size; k += PIVOTS)
            for (size_t col = 0; col < matrix.size; col += LANES) {
                vec sum = v_load(product + row * step + col);
                UNROLLED for (size_t i = 0; i < PIVOTS; i++) {
                    sum = v_madd(v_splat(rows[row * step + k + i]),
                                 v_load(square_row(matrix, k + i) + col), sum);
                }
                v_store(product + row * step + col, sum);
            }
}

/* to = factor·from, for whole vectors. */
static void scale_into(real *to, real factor, const real *from, size_t count) {
    for (size_t j = 0; j < count; j += LANES)
        v_store(to + j, v_load(from + j) * factor);
}

/* Copies what lies on one side of the diagonal blocks to the other. */
static void mirror(square matrix, bool downwards) {
    for (size_t first = 0; first < matrix.size; first += PIVOTS)
        for (size_t j = downwards ? first + PIVOTS : 0; j < (downwards ? matrix.size : first);
             j++) {
            real *to = square_row(matrix, j) + first;
            const real *from = square_row(matrix, first) + j;
            UNROLLED for (size_t i = 0; i < PIVOTS; i++) to[i] = from[i * matrix.step];
        }
}

/* Writes L⁻ᵀ for a pivot block, by elimination on [block | I]. */
static bool invert_pivots(const real *block, size_t step, real *inverse) {
    real rows[PIVOTS][2 * PIVOTS] = {{0}};
    for (size_t i = 0; i < PIVOTS; i++) {
        memcpy(rows[i], block + i * step, PIVOTS * sizeof(real));
        rows[i][PIVOTS + i] = 1;
    }
    for (size_t p = 0; p < PIVOTS; p++) {
        if (!(rows[p][p] > 0))
            return false;
        scale_into(rows[p], (real)(1 / sqrt(rows[p][p])), rows[p], 2 * PIVOTS);
        for (size_t i = p + 1; i < PIVOTS; i++)
            for (size_t j = 0; j < 2 * PIVOTS; j += LANES)
                v_store(rows[i] + j,
                        v_madd(v_splat(-rows[p][i]), v_load(rows[p] + j), v_load(rows[i] + j)));
        for (size_t j = 0; j < PIVOTS; j++)
            inverse[j * step + p] = rows[p][PIVOTS + j];
    }
    return true;
}

/* In place. It reads the diagonal blocks and what lies above, and the rest must be zero. `space`
 * has 2·PIVOTS rows. False if a pivot is not positive. */
static bool invert_symmetric(square a, real *space) {
    size_t size = a.size, step = a.step;
    real *solved = space, *negated = space + PIVOTS * step;
    for (size_t first = 0; first < size; first += PIVOTS) {
        real *strip = square_row(a, first);
        size_t done = first + PIVOTS;
        if (!invert_pivots(strip + first, step, negated))
            return false;
        for (size_t i = 0; i < PIVOTS; i++)
            for (size_t j = 0; j < PIVOTS; j++)
                strip[i * step + first + j] = i == j ? -1 : 0;
        memset(solved, 0, PIVOTS * step * sizeof(real));
        add_to_strip(solved, negated, strip, step, PIVOTS, size);
        memset(strip, 0, PIVOTS * step * sizeof(real));
        scale_into(negated, -1, solved, PIVOTS * step);
        for (size_t row = 0; row < size; row += PIVOTS) {
            real *c = square_row(a, row);
            add_to_strip(c, negated + row, solved, step, PIVOTS, min_size(done, row + PIVOTS));
            if (row >= done)
                add_to_strip(c + row, negated + row, solved + row, step, PIVOTS, size - row);
        }
    }
    for (size_t i = 0; i < size; i++)
        scale_into(square_row(a, i), -1, square_row(a, i), round_up(i + 1, PIVOTS));
    mirror(a, false);
    return true;
}
