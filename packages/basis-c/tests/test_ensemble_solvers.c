/* The default model's solvers, each against a plain formula. */
#include "learners/boosting/grid_search.h"
#include "learners/effects/additive.h"
#include "linalg/fourier.h"
#include "support.h"
#include "validation/fold_ridge.h"
#include "validation/stacking.h"

enum { ROWS = 90, FOLD_ROWS = 30 };

static const double ZEROS[2];

static folded_targets three_folds(const loss_kind *loss, dense targets, bool forward) {
    double *weights = zeros(ROWS, 1).at;
    for (size_t i = 0; i < ROWS; i++)
        weights[i] = draw_between(0.5, 1.5);
    folds split = {.count = 3, .start = {0, 30, 60, 90}, .validated = 2, .forward = forward};
    return (folded_targets){loss, targets, weights, ZEROS, split, 1};
}

/* Gauss–Jordan on [A | b] for a positive definite A. The solution is left in the last column. */
static void eliminate(dense system) {
    for (size_t pivot = 0; pivot < system.rows; pivot++)
        for (size_t i = 0; i < system.rows; i++) {
            double factor = AT(system, i, pivot) / AT(system, pivot, pivot);
            for (size_t j = 0; j < system.cols && i != pivot; j++)
                AT(system, i, j) -= factor * AT(system, pivot, j);
        }
    for (size_t i = 0; i < system.rows; i++)
        AT(system, i, system.rows) /= AT(system, i, i);
}

/* The score at `row` of penalised least squares on the rows outside [first, end). */
static double plain_ridge(dense features, dense penalty, const folded_targets *on, size_t first,
                          size_t end, size_t row) {
    size_t width = features.cols;
    dense system = zeros(width, width + 1);
    for (size_t a = 0; a < width; a++)
        for (size_t b = 0; b <= width; b++) {
            AT(system, a, b) = b < width ? AT(penalty, a, b) : 0;
            for (size_t i = 0; i < ROWS; i++)
                if (i < first || i >= end)
                    AT(system, a, b) += on->weights[i] * AT(features, i, a) *
                                        (b < width ? AT(features, i, b) : on->targets.at[i]);
        }
    eliminate(system);
    double score = 0;
    for (size_t a = 0; a < width; a++)
        score += AT(features, row, a) * AT(system, a, width);
    return score;
}

/* A curve with gaps, one whose rows lie on its knots, and a few levels with an unknown one. */
static effect_sum three_terms(const double **values) {
    static double KNOTS[] = {-1.2, -1, -0.4, 0, 0.5, 1, 1.2};
    effect *terms = scratch_new(test_job, 3, 1, sizeof *terms);
    dense cells = zeros(3, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        AT(cells, 0, i) = i % 11 ? draw_between(-1, 1) : NAN;
        AT(cells, 1, i) = KNOTS[draw_size(1, 5)];
        AT(cells, 2, i) = i % 13 ? (double)draw_size(0, 3) : NAN;
    }
    for (size_t t = 0; t < 3; t++) {
        terms[t] = (effect){
            .slots = t < 2 ? 8 : 5, .knots = t < 2 ? KNOTS : NULL, .values = zeros(8, 1).at};
        values[t] = dense_row(cells, t);
    }
    return (effect_sum){3, 1, terms, zeros(1, 1).at};
}

/* Each feature as a function of the cell, by linear interpolation. */
static dense plain_features(const design *d, const double **values) {
    dense features = zeros(ROWS, d->features);
    for (size_t i = 0; i < ROWS; i++) {
        AT(features, i, 0) = 1;
        for (size_t t = 0; t < d->count; t++) {
            const design_term *part = &d->terms[t];
            const double *knots = part->shape->knots, cell = values[t][i];
            size_t k = 0;
            while (knots && cell > knots[k + 1])
                k++;
            double share = knots ? (cell - knots[k]) / (knots[k + 1] - knots[k]) : 0;
            for (size_t f = 0; f < part->features; f++)
                AT(features, i, part->first_feature + f) =
                    !knots ? cell == (double)f
                    : isnan(cell)
                        ? AT(part->basis, part->shape->slots - 1, f)
                        : (1 - share) * AT(part->basis, k, f) + share * AT(part->basis, k + 1, f);
        }
    }
    return features;
}

static void test_additive(bool forward) {
    const double *values[3], priors[3] = {0.7, 2, 0.3};
    effect_sum sum = three_terms(values);
    folded_targets on = three_folds(&SQUARED_LOSS, draw_matrix(ROWS, 1), forward);
    training_variable variables[3] = {0};
    for (size_t t = 0; t < 3; t++)
        variables[t].values = (double *)values[t];
    design d = design_new(test_job, &sum, variables, ROWS, on.weights);
    dense features = plain_features(&d, values), penalty = zeros(d.features, d.features);
    dense by_pairs = zeros(d.features, d.features), by_tiles = zeros(d.features, d.features);
    design_gram_by_pairs(test_job, &d, on.weights, 7, 80, by_pairs);
    design_gram_by_tiles(test_job, &d, on.weights, 7, 80, by_tiles);
    double error = 0;
    for (size_t a = 0; a < d.features; a++)
        for (size_t b = a; b < d.features; b++) {
            double plain = 0;
            for (size_t i = 7; i < 80; i++)
                plain += on.weights[i] * AT(features, i, a) * AT(features, i, b);
            error = worse(worse(error, fabs(AT(by_pairs, a, b) - plain)),
                          fabs(AT(by_tiles, a, b) - plain));
        }
    CHECK_BELOW(error, 1e-5); /* a row's place between knots is held in float32 */

    for (const shared_prior *block = d.priors; block < d.priors + d.prior_count; block++)
        for (size_t f = block->first; f < block->first + block->count; f++)
            AT(penalty, f, f) = block->family == FAMILY_COARSE || block->family == FAMILY_FINE
                                    ? 1e30
                                    : 1 / priors[block->term];
    effect errors[3];
    for (size_t t = 0; t < 3; t++)
        errors[t] = (effect){.values = zeros(sum.terms[t].slots, 1).at};
    additive_fit fit = {.errors = errors,
                        .directions = (int[3]){0},
                        .held_out = zeros(ROWS, 1),
                        .importances = zeros(3, 1).at,
                        .evidence = zeros(3, 1).at};
    additive_solve(test_job, &d, &on, priors, &sum, &fit);
    for (size_t i = 0; i < ROWS; i += 7) {
        size_t fold = i / FOLD_ROWS, first = forward && fold < 2 ? 0 : fold * FOLD_ROWS;
        double score = sum.constant[0];
        for (size_t t = 0; t < 3; t++)
            term_add(&sum.terms[t], 1, one_cell(values[t][i]), &score);
        CHECK_BELOW(fabs(score - plain_ridge(features, penalty, &on, 0, 0, i)), 1e-6);
        CHECK_BELOW(fabs(fit.held_out.at[i] -
                         plain_ridge(features, penalty, &on, first, (fold + 1) * FOLD_ROWS, i)),
                    1e-6);
    }
}

static void test_fold_ridge(bool forward) {
    enum { UNITS = 12 };
    table drawn = draw_table(ROWS, 2, 1, false);
    folded_targets on = three_folds(&SQUARED_LOSS, drawn.y, forward);
    dataset rows;
    CHECK(dataset_open(test_job, data_of(drawn), &rows));
    rows.row_weights = on.weights;
    settings set = settings_default(BASIS_REGRESSOR);
    set.values[PARAM_METHOD] = METHOD_NYSTROM;
    set.values[PARAM_KERNEL] = KERNEL_LAPLACE;
    set.values[PARAM_GAMMA] = 0.4;
    feature_map *map = map_new(test_job, &set, 2, UNITS, NULL);
    dense_assign(map->table, as_is(draw_matrix(UNITS, 2)));
    map_pack(test_job, map);
    readout layer = readout_new(test_job, map, 1);
    dense held_out = zeros(2 * FOLD_ROWS, 1), features = zeros(ROWS, UNITS + 1),
          penalty = zeros(UNITS + 1, UNITS + 1);
    double alpha = fold_ridge_solve(
        test_job, (fold_ridge){map, &rows, &on.split, 1000, .start = ALPHA_ESTIMATED}, &layer,
        held_out);
    CHECK_BELOW(alpha, 100);
    for (size_t i = 0; i < ROWS + UNITS; i++) {
        const double *x = i < ROWS ? dense_row(drawn.x, i) : dense_row(map->table, i - ROWS);
        double *to = i < ROWS ? dense_row(features, i) : dense_row(penalty, i - ROWS);
        for (size_t u = 0; u < UNITS; u++)
            to[u] =
                (i < ROWS ? 1 : alpha) *
                exp(-0.4 * (fabs(x[0] - AT(map->table, u, 0)) + fabs(x[1] - AT(map->table, u, 1))));
        to[UNITS] = i < ROWS;
    }
    for (size_t i = 0; i < 2 * FOLD_ROWS; i += 7) {
        size_t fold = i / FOLD_ROWS;
        double score = layer.intercepts[0];
        for (size_t u = 0; u < UNITS; u++)
            score += layer.slopes.at[u] * AT(features, i, u);
        CHECK_BELOW(fabs(score - plain_ridge(features, penalty, &on, 0, 0, i)), 1e-6);
        CHECK_BELOW(fabs(held_out.at[i] - plain_ridge(features, penalty, &on,
                                                      forward ? 0 : fold * FOLD_ROWS,
                                                      (fold + 1) * FOLD_ROWS, i)),
                    1e-6);
    }
    readout_free(&layer);
    map_release(map);
}

static size_t plain_box(const binned_inputs *inputs, const bin_cut *cuts, size_t depth,
                        size_t row) {
    size_t box = 0;
    for (size_t level = depth; level-- > 0;)
        box = 2 * box + (inputs->each[cuts[level].input].bins[row] > cuts[level].border);
    return box;
}

static const double PENALTY = 2000;

/* Of the rows that are not multiples of 7. */
static double plain_gain(const binned_inputs *inputs, dense slopes, const bin_cut *cuts,
                         size_t depth) {
    double sums[1 << MAX_CUTS] = {0}, weights[1 << MAX_CUTS] = {0}, gain = 0;
    for (size_t i = 0; i < ROWS; i++) {
        size_t box = plain_box(inputs, cuts, depth, i);
        sums[box] += i % 7 ? AT(slopes, i, 0) : 0;
        weights[box] += i % 7 ? AT(slopes, i, 1) : 0;
    }
    for (size_t box = 0; box < COUNT_OF(sums); box++)
        gain += sums[box] * sums[box] / (weights[box] + PENALTY);
    return gain;
}

static void test_each_cut_is_the_best(size_t depth) {
    dense x = draw_matrix(ROWS, 6), slopes = zeros(ROWS, 2);
    gradient_sum packed[ROWS];
    uint64_t searched[2] = {0};
    for (size_t i = 0; i < ROWS; i++) {
        AT(x, i, 1) = AT(x, i, 1) > 0;
        AT(slopes, i, 0) = rint(1000 * draw_normal());
        AT(slopes, i, 1) = rint(draw_between(100, 1000));
        packed[i] = gradient_of(AT(slopes, i, 0), AT(slopes, i, 1));
        searched[i / 64] |= (uint64_t)(i % 7 != 0) << i % 64;
    }
    encoding space = {.points = x, .by_fold = (float *[6]){0}};
    binned_inputs inputs = *bin_encoding(test_job, &space, &(folds){0});
    static const float NO_NOISE[2 * MAX_BINS];
    grid_problem problem = {
        &inputs, (size_t[]){2, 0, 1, 5, 4, 3}, 6, depth, packed, searched, PENALTY, 0, NO_NOISE};
    bin_cut cuts[MAX_CUTS];
    uint8_t boxes[128];
    grid_search(test_job, &problem, &(random_stream){0}, cuts, boxes);
    for (size_t i = 0; i < ROWS; i++)
        CHECK(boxes[i] == plain_box(&inputs, cuts, depth, i));
    for (size_t level = depth; level-- > 0;) {
        double found = plain_gain(&inputs, slopes, cuts, level + 1), best = 0;
        for (size_t j = 0; j < 6; j++)
            for (size_t b = 0; b < inputs.each[j].border_count; b++) {
                cuts[level] = (bin_cut){j, b};
                best = fmax(best, plain_gain(&inputs, slopes, cuts, level + 1));
            }
        CHECK_BELOW(best - found, 1e-5 * best);
    }
}

/* With no prior to speak of, the weights are those that made the targets, or 0 for a negative one.
 */
static void test_stacking(void) {
    dense y = zeros(ROWS, 1);
    folded_targets on = three_folds(&SQUARED_LOSS, y, false);
    stack models = {
        .count = 3, .offsets = zeros(2 * FOLD_ROWS, 1), .deviation = 1e3, .total_deviation = 1e3};
    for (size_t k = 0; k < 3; k++)
        models.scores[k] = draw_matrix(ROWS, 1);
    for (size_t i = 0; i < ROWS; i++) {
        models.scores[1].at[i] = models.scores[0].at[i] + 0.01 * models.scores[1].at[i];
        y.at[i] = 0.25 * models.scores[0].at[i] + 0.75 * models.scores[1].at[i] -
                  1e-5 * models.scores[2].at[i];
    }
    stack_solve(test_job, &on, &models);
    CHECK_BELOW(fabs(models.weights[0] - 0.25) + fabs(models.weights[1] - 0.75), 2e-3);
    CHECK(models.weights[2] == 0);
}

static void test_fourier(size_t count) {
    dense given = draw_matrix(2, count), found = dense_scratch_copy(test_job, given),
          plain = zeros(2, count);
    fourier_transform(dense_row(found, 0), dense_row(found, 1), count);
    for (size_t k = 0; k < count; k++)
        for (size_t j = 0; j < count; j++) {
            double angle = -2 * PI * (double)(j * k) / (double)count;
            AT(plain, 0, k) += AT(given, 0, j) * cos(angle) - AT(given, 1, j) * sin(angle);
            AT(plain, 1, k) += AT(given, 0, j) * sin(angle) + AT(given, 1, j) * cos(angle);
        }
    CHECK_BELOW(largest_difference(found, plain), 1e-10);
}

void run_tests(void) {
    for (int forward = 0; forward < 2; forward++) {
        test_additive(forward);
        test_fold_ridge(forward);
    }
    for (size_t depth = 1; depth <= MAX_CUTS; depth++)
        test_each_cut_is_the_best(depth);

    test_stacking();
    for (size_t count = 1; count <= 256; count *= 4)
        test_fourier(count);
}
