/* Partial dependence (Friedman, 2001): the mean score of some background rows when each is given
 * the same cell in one column, or in two. Without the caller's rows, they are a Latin hypercube on
 * the profile.
 */
#include "model/effect.h"

#include <string.h>

#include "base/numbers.h"
#include "base/random.h"
#include "data/levels.h"
#include "data/lexicon.h"
#include "members/exposure_member.h"
#include "model/evaluate.h"
#include "model/explain.h"

enum {
    POINTS_PER_QUANTILE = 8,
    CURVE_POINTS = POINTS_PER_QUANTILE * (PROFILE_QUANTILES - 1) + 1,
    /* A column with very many levels gets fewer rows, so that it takes about this many scores. */
    MAX_BACKGROUND = 128,
    MIN_BACKGROUND = 8,
    SCORED_ROWS = 1 << 15,
    /* Two columns have thousands of points, whatever they hold. */
    MIN_JOINT_BACKGROUND = 16,
    /* The cells and scores that are held at a time. */
    BATCH_VALUES = 1 << 16,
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

/* If the column is a text, gives each row the word scores of the level that it has there. */
static void read_words_of_levels(job *work, const schema *table, size_t c, dense cells) {
    const column_schema *column = &table->column[c];
    text_reader from = {.words = column->words};
    double scores[MAX_WORD_SCORES] = {0};
    for (size_t i = 0; column->words && i < cells.rows; i++) {
        double *row = dense_row(cells, i);
        if (i == 0 || row[c] != dense_row(cells, i - 1)[c]) {
            memset(scores, 0, sizeof scores);
            text_read(work, &from, isnan(row[c]) ? slice_of("") : column_level(column, row[c]));
            for (size_t t = 0; t < from.list.count; t++)
                text_add_token(&from, from.list.tokens[t], 1, scores);
        }
        memcpy(row + column->first_score, scores, column->words->scores * sizeof *scores);
    }
    text_reader_free(&from);
}

static void draw_background(job *work, const basis_model *model, dense cells) {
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
        read_words_of_levels(work, model->schema, of->column, cells);
    }
}

static dense background_of(job *work, const basis_model *model, const dataset *given, size_t points,
                           size_t least) {
    size_t count = max_size(least, min_size(SCORED_ROWS / max_size(points, 1), MAX_BACKGROUND));
    dataset sample = given ? profile_sample(work, given, count) : (dataset){.rows = count};
    dense cells = dense_scratch(work, sample.rows, schema_cells(model->schema));
    for (size_t i = 0; i < cells.rows && given && job_ok(work); i++)
        dataset_cells_and_scores(&sample, i, dense_row(cells, i));
    if (!given && job_ok(work))
        draw_background(work, model, cells);
    return cells;
}

static void add_point(effect_axis *found, double cell, double share) {
    if (!found->count || found->cells[found->count - 1] != cell)
        found->cells[found->count++] = cell;
    found->shares[found->count - 1] += share;
}

static effect_axis place_points(job *work, const column_schema *column, const column_profile *of) {
    size_t room = column->levels + CURVE_POINTS + 1;
    effect_axis found = {.column = of->column,
                         .cells = scratch_doubles(work, room, 1),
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

/* An exposure of 0 has no finite score, so the next point stands for its rows. */
static void drop_zero_exposure(effect_axis *axis) {
    if (axis->count < 2 || axis->cells[0] != 0)
        return;
    axis->shares[1] += axis->shares[0];
    axis->cells++;
    axis->shares++;
    axis->count--;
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

/* Keeps the commonest levels, in their order, so that a grid has no more points than two curves. */
static void drop_rare_points(job *work, effect_axis *axis) {
    if (axis->count <= CURVE_POINTS + 1)
        return;
    double *sizes = scratch_copy(work, axis->shares, axis->count);
    if (!sizes)
        return;
    double least = select_smallest(sizes, axis->count, axis->count - CURVE_POINTS);
    size_t kept = 0, ties = CURVE_POINTS;
    for (size_t p = 0; p < axis->count; p++)
        ties -= axis->shares[p] > least;
    for (size_t p = 0; p < axis->count; p++)
        if (axis->shares[p] > least || (axis->shares[p] == least && ties > 0)) {
            ties -= axis->shares[p] == least;
            axis->cells[kept] = axis->cells[p];
            axis->shares[kept++] = axis->shares[p];
        }
    axis->count = kept;
}

/* The point that stands for a cell, or the count if none does. */
static size_t nearest_point(const effect_axis *axis, bool has_levels, double cell) {
    size_t known = axis->count - (isnan(axis->cells[axis->count - 1]) ? 1 : 0);
    if (isnan(cell))
        return known;
    size_t at = sorted_position(axis->cells, known - 1, cell);
    if (has_levels)
        return axis->cells[at] == cell ? at : axis->count;
    return at - (at > 0 && cell - axis->cells[at - 1] < axis->cells[at] - cell);
}

/* The caller's rows show which combinations occur. Without them, the columns count as independent.
 */
static double *joint_shares(job *work, const effect_axis axes[2], const dataset *given) {
    size_t across = axes[1].count, points = axes[0].count * across;
    double *shares = scratch_doubles(work, points, 1), total = 0;
    for (size_t p = 0; p < points && !given && shares; p++)
        total += shares[p] = axes[0].shares[p / across] * axes[1].shares[p % across];
    for (size_t i = 0; given && points && i < given->rows && job_continues(work, i); i++) {
        size_t at[2];
        for (size_t k = 0; k < 2; k++)
            at[k] =
                nearest_point(&axes[k], column_has_levels(&given->schema->column[axes[k].column]),
                              dataset_cell(given, i, axes[k].column));
        if (at[0] < axes[0].count && at[1] < across) {
            shares[at[0] * across + at[1]]++;
            total++;
        }
    }
    for (size_t p = 0; p < points && job_ok(work); p++)
        shares[p] = share_among(shares[p], total);
    return shares;
}

/* Writes the background's rows, with the cells of one point in them. */
static void place_at_point(const effect_grid *grid, size_t point, dense background, dense cells) {
    dense_assign(cells, as_is(background));
    for (size_t k = grid->axis_count; k-- > 0; point /= grid->axes[k].count) {
        const effect_axis *axis = &grid->axes[k];
        for (size_t i = 0; i < cells.rows; i++)
            dense_row(cells, i)[axis->column] =
                axis->cells[point % axis->count] +
                axis->period * (((double)i + 0.5) / (double)cells.rows - 0.5);
    }
}

static void average_scores(job *work, const basis_model *model, dense background,
                           effect_grid *grid) {
    size_t count = background.rows, outputs = model->outputs, points = grid->values.rows;
    size_t batch = min_size(points, divide_up(BATCH_VALUES / count, background.cols + outputs));
    dense cells = dense_scratch(work, batch * count, background.cols);
    dataset rows = dataset_of_cells(work, model->schema, cells);
    double *scores = scratch_doubles(work, cells.rows, outputs);
    for (size_t first = 0; first < points && job_poll(work); first += batch) {
        size_t taken = min_size(batch, points - first);
        for (size_t p = 0; p < taken; p++)
            place_at_point(grid, first + p, background,
                           dense_block(cells, p * count, 0, count, cells.cols));
        for (size_t k = 0; k < grid->axis_count; k++)
            read_words_of_levels(work, model->schema, grid->axes[k].column, cells);
        evaluate_rows(work, model, BASIS_SCORES, &rows, 0, taken * count, scores);
        for (size_t i = 0; i < taken * count; i++) {
            outputs_to_scores(model, scores + i * outputs);
            for (size_t r = 0; r < grid->values.cols; r++)
                dense_row(grid->values, first + i / count)[r] +=
                    scores[i * outputs + r] / (double)count;
        }
    }
}

static void centre_values(job *work, effect_grid *grid) {
    dense values = grid->values;
    double *mean = scratch_doubles(work, values.cols, 1);
    /* Measured from the first point, so that a flat curve is exactly 0. */
    for (size_t p = values.rows; p-- > 0 && job_ok(work);)
        for (size_t r = 0; r < values.cols; r++)
            mean[r] += grid->shares[p] * (dense_row(values, p)[r] -= values.at[r]);
    for (size_t p = 0; p < values.rows && job_ok(work); p++)
        kernels_f64()->add_scaled(dense_row(values, p), -1, mean, values.cols);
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

static void add_band(job *work, const basis_model *model, effect_grid *found) {
    size_t column = found->axes->column;
    const column_profile *of = profile_find(&model->training, column);
    size_t width = model->training.error_width;
    found->lower = dense_scratch_copy(work, found->values);
    found->upper = dense_scratch_copy(work, found->values);
    for (size_t p = 0; p < found->values.rows && of && job_ok(work); p++)
        for (size_t r = 0; r < found->values.cols; r++) {
            double reach =
                BAND_DEVIATIONS * error_at(&model->schema->column[column], of,
                                           of->errors + r % width, width, found->axes->cells[p]);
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

effect_grid model_effect(job *work, const basis_model *model, const size_t *columns, size_t count,
                         const basis_matrix *x) {
    dataset rows;
    const dataset *given = x ? &rows : NULL;
    bool joint = count == 2;
    if (x && evaluation_open(work, model, BASIS_SCORES, &(basis_data){.x = x}, &rows))
        dataset_require_rows(work, &rows);
    else if (!x && !model_is_ensemble(model))
        job_reject(work, "only the default model remembers how its columns were spread; give this "
                         "one some rows as X");
    effect_grid found = {.axis_count = count};
    size_t points = 1;
    for (size_t k = 0; k < count && job_ok(work); k++) {
        const column_schema *described = &model->schema->column[columns[k]];
        column_profile of = profile_of(work, model, columns[k], given);
        found.axes[k] = place_points(work, described, &of);
        found.axes[k].period = unresolved_cycle(described, &of);
        if (columns[k] == sum_exposure_column(&model->sum))
            drop_zero_exposure(&found.axes[k]);
        if (joint)
            drop_rare_points(work, &found.axes[k]);
        points *= found.axes[k].count;
    }
    if (!job_ok(work))
        return found;
    found.shares = joint ? joint_shares(work, found.axes, given) : found.axes->shares;
    dense background =
        background_of(work, model, given, points, joint ? MIN_JOINT_BACKGROUND : MIN_BACKGROUND);
    found.values = dense_scratch(work, points, model_scores(model));
    if (job_ok(work))
        average_scores(work, model, background, &found);
    centre_values(work, &found);
    if (model_is_ensemble(model) && !joint)
        add_band(work, model, &found);
    if (job_ok(work) && !dense_is_finite(found.values))
        map_reject_overflow(work);
    return found;
}
