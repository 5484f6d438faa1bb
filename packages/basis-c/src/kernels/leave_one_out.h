/* With C = K + diag(noises), P = C⁻¹ and A = P·Y, leaving row i out gives the error A_i / P_ii. For
 * weights t, the loss and its derivative are
 *
 *     L = Σ t_i·‖A_i‖² / P_ii²,    ∂L/∂C = 2·P·D·P − P·B·Aᵀ − A·Bᵀ·P,
 *
 * with B_i = t_i·A_i / P_ii² and D_ii = t_i·‖A_i‖² / P_ii³. If Q_ij is the derivative by the
 * comparison of points i and j, that by point j is 4·Σ_i Q_ij·(v_j − v_i) for squared distances,
 * and 2·Σ_i Q_ij·sign(v_j − v_i) for absolute ones. A block of b rows costs about 2·b³ operations.
 */

/* Added to the kernel, so that no product of its values is subnormal, which is slow. */
static const real KERNEL_FLOOR = BY_PRECISION(0x1p-60, 0x1p-20f);
/* Squared distances stay finite within this reach. */
static const double MAX_REACH = 1e15;

/* Every array has rows of `step` reals. Points and targets are held as columns. */
typedef struct block_space {
    square inverse; /* C, then P, and last Q */
    square slopes;  /* of the kernel by the comparison, but for a constant factor */
    square by_kernel;
    real *strips, *points, *targets, *solved, *back;
} block_space;

static block_space lay_out(const ridge_block *block, real *space) {
    size_t size = round_up(block->size, PIVOTS), step = ridge_block_step(block);
    block_space s = {.inverse = {space, size, step},
                     .slopes = {space + size * step, size, step},
                     .by_kernel = {space + 2 * size * step, size, step},
                     .strips = space + 3 * size * step};
    s.points = s.strips + 2 * PIVOTS * step;
    s.targets = s.points + block->depth * step;
    s.solved = s.targets + block->outputs * step;
    s.back = s.solved + block->outputs * step;
    memset(s.points, 0, (block->depth + block->outputs) * step * sizeof(real));
    for (size_t i = 0; i < block->size; i++) {
        for (size_t c = 0; c < block->depth; c++) {
            double x = block->points[i * block->depth + c];
            s.points[c * step + i] = (real)(x > MAX_REACH    ? MAX_REACH
                                            : x < -MAX_REACH ? -MAX_REACH
                                                             : x);
        }
        for (size_t r = 0; r < block->outputs; r++)
            s.targets[r * step + i] = (real)block->targets[i * block->outputs + r];
    }
    return s;
}

/* Compares BATCH points from `row` on with one vector of them from `col` on. */
INLINE void compare_points(comparison kind, const block_space *s, size_t depth, size_t row,
                           size_t col, vec *sums) {
    EACH(i) sums[i] = (vec){0};
    for (const real *x = s->points; depth-- > 0; x += s->inverse.step) {
        vec across = v_load(x + col);
        EACH(i) {
            vec gap = across - x[row + (size_t)i];
            sums[i] = kind == COMPARE_SQUARED ? v_madd(gap, gap, sums[i]) : sums[i] + v_abs(gap);
        }
    }
}

/* On and above the diagonal blocks. */
static void fill_kernel(const ridge_block *block, const block_space *s) {
    size_t size = s->inverse.size, step = s->inverse.step;
    real gain = (real)block->gain;
    for (size_t row = 0; row < size; row += BATCH) {
        for (size_t col = row / PIVOTS * PIVOTS; col < size; col += LANES) {
            vec decay[BATCH], reach[BATCH];
            if (block->compare == COMPARE_SQUARED)
                compare_points(COMPARE_SQUARED, s, block->depth, row, col, decay);
            else
                compare_points(COMPARE_ABSOLUTE, s, block->depth, row, col, decay);
            EACH(i) {
                bool matern = block->curve == CURVE_MATERN;
                reach[i] = matern ? v_sqrt(decay[i] * gain) : (vec){0};
                decay[i] = matern ? -reach[i] : decay[i] * -gain;
            }
            batch_exp(decay);
            EACH(i) if (row + (size_t)i < size) {
                size_t at = (row + (size_t)i) * step + col;
                v_store(s->inverse.at + at, v_madd(decay[i], reach[i], decay[i] + KERNEL_FLOOR));
                v_store(s->slopes.at + at, (decay[i] + KERNEL_FLOOR) - KERNEL_FLOOR);
            }
        }
    }
    /* The rows that pad the last strip are tied to no other. */
    for (size_t i = 0; i < size; i++) {
        real *row = memset(square_row(s->inverse, i), 0, i / PIVOTS * PIVOTS * sizeof *row);
        for (size_t j = i < block->size ? block->size : 0; j < size; j++)
            row[j] = 0;
        row[i] += i < block->size ? (real)block->noises[i] : 1;
    }
}

/* On and above the diagonal blocks. */
static void add_outer(square c, const real *a, const real *b, size_t depth) {
    for (size_t row = 0; row < c.size; row += PIVOTS)
        add_to_strip(square_row(c, row) + row, a + row, b + row, c.step, depth, c.size - row);
}

/* Overwrites the targets with −B. */
static void differentiate_by_kernel(const ridge_block *block, const block_space *s) {
    size_t size = s->inverse.size, step = s->inverse.step;
    for (size_t i = 0; i < size; i++)
        memset(square_row(s->by_kernel, i) + i / PIVOTS * PIVOTS, 0,
               (size - i / PIVOTS * PIVOTS) * sizeof(real));
    for (size_t first = 0; first < block->size; first += 2 * PIVOTS) {
        size_t count = min_size(2 * PIVOTS, block->size - first);
        for (size_t i = first; i < first + count; i++) {
            double precision = square_row(s->inverse, i)[i];
            for (size_t r = 0; r < block->outputs; r++)
                s->targets[r * step + i] =
                    (real)(-block->weights[i] * s->solved[r * step + i] / (precision * precision));
            scale_into(s->strips + (i - first) * step,
                       (real)sqrt(2 * block->weights[i] * block->squares[i] / precision),
                       square_row(s->inverse, i), size);
        }
        add_outer(s->by_kernel, s->strips, s->strips, count);
    }
    multiply_rows(s->back, s->targets, block->outputs, s->inverse);
    add_outer(s->by_kernel, s->back, s->solved, block->outputs);
    add_outer(s->by_kernel, s->solved, s->back, block->outputs);
}

/* Σ_i Q_ij·(v_j − v_i), or its signs, for `count` coordinates and one vector of points. */
INLINE void pull_vector(comparison kind, int count, const ridge_block *block, const block_space *s,
                        size_t coordinate, size_t col, double factor) {
    size_t step = s->inverse.step;
    const real *x = s->points + coordinate * step;
    vec own[BATCH], sums[BATCH];
    UNROLLED for (int c = 0; c < count; c++) {
        own[c] = v_load(x + (size_t)c * step + col);
        sums[c] = (vec){0};
    }
    for (size_t i = 0; i < block->size; i++) {
        vec pull = v_load(square_row(s->inverse, i) + col);
        UNROLLED for (int c = 0; c < count; c++) {
            vec gap = own[c] - x[(size_t)c * step + i];
            if (kind == COMPARE_ABSOLUTE)
                gap = v_max(v_min(gap * (real)MAX_REACH, v_splat(1)), v_splat(-1));
            sums[c] = v_madd(pull, gap, sums[c]);
        }
    }
    UNROLLED for (int c = 0; c < count; c++) {
        vec_view sum = {.value = sums[c]};
        for (size_t j = col; j < min_size(col + LANES, block->size); j++)
            block->by_points[j * block->depth + coordinate + (size_t)c] =
                factor * sum.lane[j - col];
    }
}

INLINE void pull_points(comparison kind, const ridge_block *block, const block_space *s) {
    double factor =
        -block->gain * (kind == COMPARE_SQUARED && block->curve != CURVE_MATERN ? 4 : 2);
    for (size_t col = 0; col < block->size; col += LANES) {
        size_t c = 0;
        for (; c + BATCH <= block->depth; c += BATCH)
            pull_vector(kind, BATCH, block, s, c, col, factor);
        for (; c < block->depth; c++)
            pull_vector(kind, 1, block, s, c, col, factor);
    }
}

static void differentiate(const ridge_block *block, const block_space *s) {
    differentiate_by_kernel(block, s);
    for (size_t i = 0; i < s->inverse.size; i++) {
        const real *by_kernel = square_row(s->by_kernel, i), *slopes = square_row(s->slopes, i);
        for (size_t j = i / PIVOTS * PIVOTS; j < s->inverse.size; j += LANES)
            v_store(square_row(s->inverse, i) + j, v_load(by_kernel + j) * v_load(slopes + j));
        if (i < block->size)
            block->by_noises[i] = by_kernel[i];
    }
    mirror(s->inverse, true);
    if (block->compare == COMPARE_SQUARED)
        pull_points(COMPARE_SQUARED, block, s);
    else
        pull_points(COMPARE_ABSOLUTE, block, s);
}

static bool leave_one_out(const ridge_block *block, void *space) {
    block_space s = lay_out(block, space);
    fill_kernel(block, &s);
    if (!invert_symmetric(s.inverse, s.strips))
        return false;
    multiply_rows(s.solved, s.targets, block->outputs, s.inverse);
    for (size_t i = 0; i < block->size; i++) {
        double precision = square_row(s.inverse, i)[i];
        block->squares[i] = 0;
        for (size_t r = 0; r < block->outputs; r++) {
            double error = s.solved[r * s.inverse.step + i] / precision;
            block->squares[i] += error * error;
        }
        block->leverages[i] = 1 - block->noises[i] * precision;
    }
    if (block->by_points)
        differentiate(block, &s);
    return true;
}
