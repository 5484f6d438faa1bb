/* Partial dependence (Friedman, 2001): the mean score of some background rows when each is given
 * the same cell in one column. Without the caller's rows, they are a Latin hypercube on the
 * profile.
 */
#include "model/effect.h"

#include <string.h>

#include "base/numbers.h"
#include "base/random.h"
#include "data/levels.h"
#include "model/evaluate.h"
#include "model/explain.h"

enum {
    POINTS_PER_QUANTILE = 8,
    CURVE_POINTS = POINTS_PER_QUANTILE * (PROFILE_QUANTILES - 1) + 1,
    /* A column with very many levels gets fewer rows, so that it takes about this many scores. */
    MAX_BACKGROUND = 128,
    MIN_BACKGROUND = 8,
    SCORED_ROWS = 1 << 15,
};

/* A normal error lies within this many standard deviations 95 times in 100. */
static const double BAND_DEVIATIONS = 1.959963984540054;

static bool has_whole_quantiles(const column_profile *of) {
    bool whole = true;
    for (size_t q = 0; q < PROFILE_QUANTILES; q++)
        whole &= of->quantiles[q] == floor(of->quantiles[q]);
    return whole;
}

/* The cell that lies this far from quantile q to the next. Counts and flags stay whole. */
static double between_quantiles(const column_profile *of, size_t q, double fraction) {
    double low = of->quantiles[q], cell = low + fraction * (of->quantiles[q + 1] - low);
    return fmin(has_whole_quantiles(of) ? rint(cell) : cell, of->quantiles[q + 1]) + 0.0;
}

/* In these two, `place` is a share of the rows, which are in order with the gaps first. */
static double number_at(const column_profile *of, double place) {
    if (place <= of->gap_share)
        return NAN;
    place = (place - of->gap_share) / (1 - of->gap_share);
    size_t q = sorted_position(PROFILE_LEVELS + 1, PROFILE_QUANTILES - 2, place);
    return between_quantiles(
        of, q, (place - PROFILE_LEVELS[q]) / (PROFILE_LEVELS[q + 1] - PROFILE_LEVELS[q]));
}

static double level_at(const column_schema *column, double place) {
    for (size_t l = 0; l < column->levels; l++)
        if ((place -= column->known->shares[l]) <= 0)
            return (double)l;
    return NAN;
}

static void draw_background(const basis_model *model, dense cells) {
    const profile *known = &model->training;
    random_stream stream = {0};
    for (size_t i = 0; i < cells.rows; i++)
        typical_cells(model, model->schema, dense_row(cells, i));
    for (size_t index = 0; index < known->count; index++) {
        const column_profile *of = &known->each[index];
        const column_schema *column = &model->schema->column[of->column];
        for (size_t i = 0; i < cells.rows; i++) {
            double place = ((double)i + 0.5) / (double)cells.rows;
            double *other = dense_row(cells, (size_t)random_below(&stream, i + 1)) + of->column;
            dense_row(cells, i)[of->column] = *other;
            *other = column_has_levels(column) ? level_at(column, place) : number_at(of, place);
        }
    }
}

static dense background_of(job *work, const basis_model *model, const dataset *given,
                           size_t points) {
    size_t count =
        max_size(MIN_BACKGROUND, min_size(SCORED_ROWS / max_size(points, 1), MAX_BACKGROUND));
    dataset sample = given ? profile_sample(work, given, count) : (dataset){.rows = count};
    dense cells = dense_scratch(work, sample.rows, model->schema->columns);
    for (size_t i = 0; i < cells.rows && given && job_ok(work); i++)
        dataset_cells(&sample, i, dense_row(cells, i));
    if (!given && job_ok(work))
        draw_background(model, cells);
    return cells;
}

static void add_point(effect_curve *found, double cell, double share) {
    if (!found->count || found->cells[found->count - 1] != cell)
        found->cells[found->count++] = cell;
    found->shares[found->count - 1] += share;
}

static effect_curve place_points(job *work, const column_schema *column, const column_profile *of) {
    size_t room = column->levels + CURVE_POINTS + 1;
    effect_curve found = {.cells = scratch_doubles(work, room, 1),
                          .shares = scratch_doubles(work, room, 1)};
    for (size_t l = 0; l < column->levels && job_ok(work); l++)
        add_point(&found, (double)l, column->known->shares[l]);
    if (column_has_levels(column) || !job_ok(work))
        return found;
    for (size_t q = 0; q + 1 < PROFILE_QUANTILES; q++) {
        double share = (PROFILE_LEVELS[q + 1] - PROFILE_LEVELS[q]) * (1 - of->gap_share);
        for (size_t k = 0; k < POINTS_PER_QUANTILE; k++)
            for (size_t end = k; end <= k + 1; end++)
                add_point(&found, between_quantiles(of, q, (double)end / POINTS_PER_QUANTILE),
                          share / (2 * POINTS_PER_QUANTILE));
    }
    if (column->has_gaps)
        add_point(&found, NAN, of->gap_share);
    return found;
}

/* A day or a week that the points are too far apart to follow is averaged over. 0 for neither. */
static double unresolved_cycle(const column_schema *column, const column_profile *of) {
    enum { POINTS_PER_CYCLE = 4 };
    double spacing = (of->quantiles[PROFILE_QUANTILES - 1] - of->quantiles[0]) / CURVE_POINTS;
    double longest = 0;
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT; cycle++)
        if (column->cycles >> cycle & 1 && CYCLE_SECONDS[cycle] < POINTS_PER_CYCLE * spacing)
            longest = CYCLE_SECONDS[cycle];
    return longest;
}

static void average_scores(job *work, const basis_model *model, size_t column, dense background,
                           double period, effect_curve *found) {
    size_t count = background.rows, outputs = model->outputs;
    dataset rows = dataset_of_cells(work, model->schema, background);
    double *scores = scratch_doubles(work, count, outputs);
    double *mean = scratch_doubles(work, found->values.cols, 1);
    for (size_t p = 0; p < found->count && job_poll(work); p++) {
        for (size_t i = 0; i < count; i++)
            dense_row(background, i)[column] =
                found->cells[p] + period * (((double)i + 0.5) / (double)count - 0.5);
        evaluate_rows(work, model, BASIS_SCORES, &rows, 0, count, scores);
        for (size_t i = 0; i < count; i++) {
            outputs_to_scores(model, scores + i * outputs);
            for (size_t r = 0; r < found->values.cols; r++)
                dense_row(found->values, p)[r] += scores[i * outputs + r] / (double)count;
        }
    }
    /* Measured from the first point, so that a flat curve is exactly 0. */
    for (size_t p = found->count; p-- > 0 && job_ok(work);)
        for (size_t r = 0; r < found->values.cols; r++)
            mean[r] += found->shares[p] * (dense_row(found->values, p)[r] -= found->values.at[r]);
    for (size_t p = 0; p < found->count && job_ok(work); p++)
        kernels_f64()->add_scaled(dense_row(found->values, p), -1, mean, found->values.cols);
}

/* `errors` has one per slot, `step` apart. */
static double error_at(const column_schema *column, const column_profile *of, const double *errors,
                       size_t step, double cell) {
    if (column_has_levels(column))
        return errors[(size_t)cell * step];
    size_t above = sorted_position(of->quantiles, PROFILE_QUANTILES, cell);
    if (isnan(cell) || above == 0 || above == PROFILE_QUANTILES)
        return errors[(isnan(cell) ? PROFILE_QUANTILES : above - (above > 0)) * step];
    double low = of->quantiles[above - 1], fraction = (cell - low) / (of->quantiles[above] - low);
    return (1 - fraction) * errors[(above - 1) * step] + fraction * errors[above * step];
}

static void add_band(job *work, const basis_model *model, size_t column, effect_curve *found) {
    const column_profile *of = profile_find(&model->training, column);
    size_t width = model->training.error_width;
    found->lower = dense_scratch_copy(work, found->values);
    found->upper = dense_scratch_copy(work, found->values);
    for (size_t p = 0; p < found->count && of && job_ok(work); p++)
        for (size_t r = 0; r < found->values.cols; r++) {
            double reach =
                BAND_DEVIATIONS * error_at(&model->schema->column[column], of,
                                           of->errors + r % width, width, found->cells[p]);
            dense_row(found->lower, p)[r] -= reach;
            dense_row(found->upper, p)[r] += reach;
        }
    if (job_ok(work) && !(dense_is_finite(found->lower) && dense_is_finite(found->upper)))
        map_reject_overflow(work);
}

/* How the column is spread in the caller's rows, or else in training. */
static column_profile profile_of(job *work, const basis_model *model, size_t column,
                                 const dataset *given) {
    const column_profile *known = profile_find(&model->training, column);
    if (!given && known)
        return *known;
    column_profile of = {.column = column};
    for (size_t q = 0; q < PROFILE_QUANTILES; q++)
        of.quantiles[q] = model->schema->column[column].fill;
    if (given)
        column_profile_measure(work, given, &of);
    return of;
}

effect_curve model_effect(job *work, const basis_model *model, size_t column,
                          const basis_matrix *x) {
    dataset rows;
    if (x && evaluation_open(work, model, BASIS_SCORES, &(basis_data){.x = x}, &rows))
        dataset_require_rows(work, &rows);
    else if (!x && !model_is_ensemble(model))
        job_reject(work, "only the default model remembers how its columns were spread; give this "
                         "one some rows as X");
    if (!job_ok(work))
        return (effect_curve){0};
    const column_schema *described = &model->schema->column[column];
    column_profile of = profile_of(work, model, column, x ? &rows : NULL);
    effect_curve found = place_points(work, described, &of);
    dense background = background_of(work, model, x ? &rows : NULL, found.count);
    found.values = dense_scratch(work, found.count, model_scores(model));
    average_scores(work, model, column, background, unresolved_cycle(described, &of), &found);
    if (model_is_ensemble(model))
        add_band(work, model, column, &found);
    if (job_ok(work) && !dense_is_finite(found.values))
        map_reject_overflow(work);
    return found;
}
