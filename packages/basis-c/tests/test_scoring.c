/* The fast paths of scoring, against plain formulas. */
#include "base/numbers.h"
#include "data/matrix.h"
#include "members/grid_member.h"
#include "members/tree_member.h"
#include "support.h"

enum { COLUMNS = 3, ROWS = 2 * BINNED_ROWS + 5 };

static double *draw_doubles(size_t count) {
    double *values = scratch_doubles(test_job, count, 1);
    for (size_t i = 0; i < count; i++)
        values[i] = draw_normal();
    return values;
}

static void draw_values(int8_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (int8_t)((int)draw_size(0, 255) - 128);
}

static void test_positions(size_t count) {
    double sorted[40], values[83];
    uint32_t found[COUNT_OF(values)];
    for (size_t k = 0; k < count; k++)
        sorted[k] = (double)(k - k % 3 / 2);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = i ? (double)i / 2 - 1 : NAN;
    sorted_positions(sorted, count, values, COUNT_OF(values), found);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        size_t below = 0;
        for (size_t k = 0; k < count; k++)
            below += sorted[k] < values[i];
        CHECK(found[i] == below && sorted_position(sorted, count, values[i]) == below);
    }
}

static void test_asinh(void) {
    enum { COUNT = 4001 };
    double *values = draw_doubles(COUNT), *found = scratch_doubles(test_job, COUNT, 1);
    for (size_t i = 0; i < 600; i++)
        values[i] *= pow(10, (double)i - 300);
    values[COUNT - 1] = 0;
    kernels_f64()->apply_asinh(values, COUNT, found);
    for (size_t i = 0; i < COUNT; i++)
        CHECK(fabs(found[i] - asinh(values[i])) <= 5 * 0x1p-52 * fabs(asinh(values[i])));
}

static void test_layer(size_t rows, size_t depth, size_t cols, bool ramps) {
    size_t step = round_up(cols, 8);
    double *a = draw_doubles(rows * depth), *weights = draw_doubles((depth + 1) * step),
           *out = scratch_doubles(test_job, rows, step);
    kernels_f64()->apply_layer((strided){a, 1, rows}, rows, depth, weights, step, cols, ramps, out,
                               step);
    for (size_t i = 0; i < rows; i++)
        for (size_t u = 0; u < cols; u++) {
            double t = weights[depth * step + u];
            for (size_t k = 0; k < depth; k++)
                t += a[k * rows + i] * weights[k * step + u];
            CHECK_BELOW(
                fabs(out[i * step + u] - (ramps ? (t + (u % 2 ? -1 : 1) * hypot(t, 1)) / 2 : t)),
                1e-13);
        }
}

/* Whole numbers, so that many lie on a threshold. The last column has 64 levels. */
static dataset draw_rows(void) {
    double *cells = scratch_doubles(test_job, ROWS, COLUMNS);
    for (size_t at = 0; at < ROWS * COLUMNS; at++)
        cells[at] = (double)draw_size(0, at % COLUMNS == COLUMNS - 1 ? SET_LEVELS - 1 : 600);
    return (dataset){.x =
                         matrix_in_scratch(test_job, matrix_of_rows(cells, ROWS, COLUMNS, COLUMNS)),
                     .rows = ROWS,
                     .inputs = COLUMNS};
}

static coordinates plain_axes(void) {
    coordinates axes = coordinates_new(test_job, COLUMNS);
    for (size_t j = 0; j < COLUMNS; j++)
        axes.each[j] = (coordinate){.of.column = j, .low = 0, .high = 600};
    return axes;
}

/* Each row also gets the same bits alone as among the others. Frees the member. */
static void check_scores(member *part, const dataset *rows, dense expected) {
    dense all = dense_scratch(test_job, ROWS, part->outputs),
          one = dense_scratch(test_job, 1, part->outputs);
    part->kind->add_scores(test_job, part, rows, 0, all);
    for (size_t i = 0; i < ROWS; i++) {
        dense_clear(one);
        part->kind->add_scores(test_job, part, rows, i, one);
        for (size_t r = 0; r < part->outputs; r++) {
            CHECK_BELOW(fabs(dense_row(all, i)[r] - dense_row(expected, i)[r]), 1e-9);
            CHECK(one.at[r] == dense_row(all, i)[r]);
        }
    }
    member_free(part);
}

/* The deepest grids give a column more thresholds than a byte can count. */
static void test_grids(size_t depth, size_t outputs) {
    enum { GRIDS = 250 };
    dataset rows = draw_rows();
    dense expected = dense_scratch(test_job, ROWS, outputs);
    member part = member_new(test_job, &GRID_MEMBER, outputs);
    grid_state *state = part.state;
    thresholds sum = state->grids = thresholds_new(test_job, GRIDS, depth, outputs);
    state->axes = plain_axes();
    draw_values(sum.values, GRIDS * outputs << depth);
    for (size_t c = 0; c < GRIDS * depth; c++)
        sum.cuts[c] = (cut){(uint32_t)draw_size(0, COLUMNS - 1), (double)draw_size(0, 600)};
    for (size_t g = 0; g < GRIDS; g++) {
        sum.steps[g] = draw_normal();
        for (size_t i = 0; i < ROWS; i++) {
            size_t box = g;
            for (const cut *each = sum.cuts + (g + 1) * depth; each > sum.cuts + g * depth; each--)
                box = 2 * box + (matrix_at(rows.x, i, each[-1].input) > each[-1].threshold);
            for (size_t r = 0; r < outputs; r++)
                dense_row(expected, i)[r] += sum.steps[g] * sum.values[box * outputs + r];
        }
    }
    grids_compile(test_job, state);
    CHECK(depth < MAX_CUTS || state->run_count > COLUMNS);
    check_scores(&part, &rows, expected);
}

static tree_cut draw_cut(size_t leaves) {
    tree_cut made = {.input = (uint16_t)draw_size(0, COLUMNS - 1),
                     .border = (uint8_t)draw_size(0, 254),
                     .leaf = (uint8_t)draw_size(0, leaves - 1)};
    for (size_t level = 0; level < SET_LEVELS && made.input == COLUMNS - 1; level++) {
        made.set |= (uint64_t)draw_size(0, 1) << level;
        made.border = UINT8_MAX;
    }
    return made;
}

/* Border b of each column of numbers is 2b. */
static void test_trees(size_t cuts, size_t outputs) {
    enum { TREES = 8, BORDERS = 255 };
    dataset rows = draw_rows();
    dense expected = dense_scratch(test_job, ROWS, outputs);
    member part = member_new(test_job, &TREE_MEMBER, outputs);
    tree_state *state = part.state;
    state->axes = plain_axes();
    state->border_starts = memory_copy(test_job, (size_t[]){0, BORDERS, 2 * BORDERS, 2 * BORDERS},
                                       COLUMNS + 1, sizeof(size_t));
    state->borders = memory_doubles(test_job, 2, BORDERS);
    for (size_t b = 0; b < 2 * BORDERS; b++)
        state->borders[b] = 2 * (double)(b % BORDERS);
    trees_allocate(test_job, state, TREES, TREES * cuts, outputs);
    draw_values(state->values, TREES * (cuts + 1) * outputs);
    for (size_t t = 0; t < TREES; t++) {
        size_t leaves[ROWS] = {0};
        state->cut_starts[t + 1] = (t + 1) * cuts;
        state->steps[t] = draw_normal();
        for (size_t k = 0; k < cuts; k++) {
            tree_cut made = state->cuts[t * cuts + k] = draw_cut(k + 1);
            for (size_t i = 0; i < ROWS; i++) {
                double cell = matrix_at(rows.x, i, made.input);
                if (leaves[i] == made.leaf &&
                    (made.input == COLUMNS - 1 ? (made.set >> (int)cell & 1) != 0
                                               : cell > 2 * made.border))
                    leaves[i] = k + 1;
            }
        }
        for (size_t i = 0; i < ROWS; i++)
            for (size_t r = 0; r < outputs; r++)
                dense_row(expected, i)[r] +=
                    state->steps[t] * state->values[(t * (cuts + 1) + leaves[i]) * outputs + r];
    }
    trees_link(state);
    check_scores(&part, &rows, expected);
}

void run_tests(void) {
    for (size_t count = 0; count <= 40; count++)
        test_positions(count);
    test_asinh();
    for (size_t trial = 0; trial < 40; trial++)
        test_layer(draw_size(1, 20), draw_size(1, 9), draw_size(1, 70), trial % 2);
    for (size_t outputs = 1; outputs < 12; outputs += 4) {
        for (size_t depth = 0; depth <= MAX_CUTS; depth += 3)
            test_grids(depth, outputs);
        test_trees(1, outputs);
        test_trees(MAX_LEAVES - 1, outputs);
    }
}
