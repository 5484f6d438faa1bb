#include "model/stream.h"

#include <string.h>

#include "base/numbers.h"
#include "data/levels.h"
#include "data/names.h"
#include "data/table.h"
#include "maps/whitening.h"
#include "model/adaptive.h"
#include "model/decisions.h"
#include "model/fit.h"
#include "model/monotonic.h"
#include "model/roles.h"
#include "model/training.h"
#include "solvers/ridge.h"
#include "tuning/map_tuning.h"
#include "validation/calibration.h"
#include "validation/conformal.h"

/* A stream cannot pass over its rows again to refine, so its Gram matrix must stand as it is. */
static summary_form choose_form(job *work, const basis_model *model, const dataset *first,
                                double total_rows) {
    if (!whitening_is_invertible(sole_member(model)->map))
        return SUMMARY_TRIANGLE;
    scratch_mark mark = scratch_top(work);
    summary sums = summary_new(work, SUMMARY_GRAM, sole_member(model)->map->width, first->outputs);
    summary_add_rows(work, &sums, sole_member(model)->map, ALL_FLOAT64, first, 0, first->rows);
    ridge_system system = ridge_system_new(work, sole_member(model)->map, &sums);
    double share = total_rows > 0 ? fmin(1, (double)first->rows / total_rows) : 0;
    ridge_system_factor(work, &system, share * model->resolved.values[PARAM_ALPHA]);
    summary_free(&sums);
    scratch_release(work, mark);
    return system.roundoff <= RIDGE_EXACT_ROUNDOFF ? SUMMARY_GRAM : SUMMARY_TRIANGLE;
}

basis_model *stream_start(job *work, const parameters *params, const basis_data *first,
                          const basis_matrix *classes, double total_rows, basis_stream_mode mode) {
    settings set = params->given;
    bool adapts = total_rows == 0 && stream_adapts(&set);
    if (set.kind == BASIS_TRANSFORMER || setting_is(&set, PARAM_READOUT, READOUT_LOGISTIC))
        job_reject(work, "only a ridge readout can be fitted in parts, since a logistic one needs "
                         "many passes over the rows; set readout to 'ridge' or 'auto'");
    else if (!loss_of(&set)->is_quadratic && !adapts)
        job_reject(work,
                   "loss '%s' needs many passes over the rows, so one given map cannot be "
                   "fitted to it in parts; use fit, or the default model",
                   PARAM_RULES[PARAM_LOSS].choices[setting_size(&set, PARAM_LOSS)]);
    else if (set.kind == BASIS_CLASSIFIER && !classes)
        job_reject(work, "classes must list every label on the first batch");
    if (refuse_groups(work, first) && adapts)
        return adaptive_start(work, params, first, classes);
    dataset rows;
    schema *table = job_ok(work) ? training_open(work, params, first, classes, &rows) : NULL;
    if (table && roles_attach(work, params, &rows) &&
        (params->exposure || params->text || rows.roles->time))
        job_reject(
            work, "text, time and exposure need the default model, whose stream has no total_rows");
    if (table && parameters_constrain(params) && monotonic_attach(work, params, &rows))
        job_reject(work, "monotonic needs the default model, whose stream has no total_rows");
    bool planned = job_ok(work) && threshold_check(work, &set, rows.outputs, false) &&
                   tuning_check_first_rows(work, &set, &rows, total_rows);
    basis_model *stream = training_close(
        work, params, table, planned ? model_fit_rows(work, &set, &rows, total_rows) : NULL);
    if (!stream)
        return NULL;
    readout_free(&sole_member(stream)->layer);
    /* A constant target so far says nothing about the errors to come. */
    if (stream->error_quantiles && stream->error_quantiles[QUANTILE_COUNT - 1] == 0 &&
        total_rows != (double)rows.rows) {
        memory_free(stream->error_quantiles);
        stream->error_quantiles = NULL;
    }
    stream->class_weights = memory_copy(work, rows.class_weights, rows.outputs, sizeof(double));
    summary_form form =
        mode == BASIS_STREAM_FAST ? choose_form(work, stream, &rows, total_rows) : SUMMARY_TRIANGLE;
    stream->sums = summary_new(work, form, sole_member(stream)->map->width, stream->outputs);
    return model_if_ok(work, stream);
}

static bool open_batch(job *work, const basis_model *stream, const basis_data *data,
                       dataset *rows) {
    basis_data coded = *data;
    return training_code_batch(work, stream, &coded) &&
           table_open(work, stream->schema, &coded, rows) &&
           training_check_batch(work, stream, rows) &&
           dataset_weigh_classes(work, rows, stream->class_weights);
}

/* A new level with fewer rows in a batch may be a name or a slip. New levels that hold less than
 * this share of a batch are a category's long tail, which any fit leaves unknown. */
enum { LATE_LEVEL_ROWS = 4 };
static const double LATE_SHARE = 0.05;

/* The map has no input for a level that the first batch lacked, and the rows that were summed are
 * gone, so it cannot get one. Rows that are sorted by a category would give a useless model. */
static void refuse_late_levels(job *work, const dataset *rows, size_t column) {
    scratch_mark mark = scratch_top(work);
    basis_column source = matrix_column(rows->x, column);
    factor found = factor_of(work, &source, rows);
    tally all = tally_of(work, &found);
    size_t late = 0;
    for (size_t t = 0; t < all.count && job_ok(work); t++)
        if (all.rows[t] >= LATE_LEVEL_ROWS && !is_gap_mark(all.texts[t]) &&
            isnan(level_set_find(work, rows->schema->column[column].known, all.texts[t])))
            late += all.rows[t];
    if ((double)late > LATE_SHARE * (double)rows->rows)
        job_reject(
            work,
            "column %s of X has new levels in %zu of these %zu rows, but with every setting "
            "given, the first batch fixes the levels; start again with each level in several "
            "rows of the first batch, as after shuffling, or leave alpha 'auto' so that the "
            "stream adapts",
            phrase_of_column(rows->schema, column).text, late, rows->rows);
    scratch_release(work, mark);
}

/* Refuses now what would make the state unusable, or impossible to load. */
static basis_model *if_finite(job *work, basis_model *stream) {
    const summary *sums = &stream->sums;
    if (!isfinite(sums->weight) || !all_finite(sums->mean, sums->moments.cols) ||
        !dense_is_finite(sums->moments))
        job_reject(work, "these rows overflow float64; rescale X, y or the sample weights");
    return model_if_ok(work, stream);
}

/* A summary measures the direct links and the targets from those of its first row, which a
 * checkpoint must not hold. Their mean serves as well. */
static void forget_first_row(summary *sums, size_t units) {
    for (size_t j = units; j < sums->moments.cols; j++) {
        double centre = sums->origin[j] + sums->mean[j];
        sums->mean[j] += sums->origin[j] - centre;
        sums->origin[j] = centre;
    }
}

basis_model *stream_add(job *work, const basis_model *stream, const basis_data *data) {
    if (stream->adapting.kept)
        return adaptive_add(work, stream, data);
    basis_model *next = model_copy_stream(work, stream);
    dataset rows;
    if (!next || !open_batch(work, stream, data, &rows))
        return model_if_ok(work, next);
    /* The rows that an empty stream gets are those that its levels came from, or a partition of the
     * table whose survey they came from. */
    for (size_t c = 0; c < rows.x->cols && stream->sums.weight > 0; c++)
        if (column_has_levels(&rows.schema->column[c]))
            refuse_late_levels(work, &rows, c);
    job_stage(work, "fitting", (double)rows.rows);
    summary_add_rows(work, &next->sums, sole_member(next)->map, ALL_FLOAT64, &rows, 0, rows.rows);
    if (rows.rows)
        forget_first_row(&next->sums, sole_member(next)->map->units);
    return if_finite(work, next);
}

static bool same_start(const basis_model *a, const basis_model *b) {
    if (!b->sums.moments.at)
        return false;
    dense table = sole_member(a)->map->table, other = sole_member(b)->map->table;
    return schemas_agree(a->schema, b->schema) && a->sums.form == b->sums.form &&
           a->outputs == b->outputs && sole_member(a)->map->width == sole_member(b)->map->width &&
           table.rows == other.rows && table.cols == other.cols &&
           memcmp(table.at, other.at, table.rows * table.cols * sizeof(double)) == 0;
}

basis_model *stream_merge(job *work, const basis_model *first, const basis_model *second) {
    if (first->adapting.kept)
        return adaptive_merge(work, first, second);
    basis_model *merged = model_copy_stream(work, first);
    if (!merged)
        return NULL;
    if (!same_start(first, second))
        job_reject(work, "only streams from one start can be merged");
    summary_merge(work, &merged->sums, &second->sums);
    return if_finite(work, merged);
}

basis_model *stream_solve(job *work, const basis_model *stream) {
    if (stream->adapting.kept)
        return adaptive_solve(work, stream);
    basis_model *solved = model_copy_stream(work, stream);
    if (!solved)
        return NULL;
    if (solved->sums.weight == 0)
        job_reject(work, "the stream has no rows of positive weight");
    sole_member(solved)->layer = readout_new(work, sole_member(solved)->map, solved->outputs);
    ridge_system system = ridge_system_new(work, sole_member(solved)->map, &solved->sums);
    ridge_system_factor(work, &system, solved->resolved.values[PARAM_ALPHA]);
    /* Looser than choose_form, whose sample only estimates the conditioning of all the rows. */
    if (solved->sums.form == SUMMARY_GRAM && !(system.roundoff <= 10 * RIDGE_EXACT_ROUNDOFF &&
                                               whitening_is_invertible(sole_member(solved)->map)))
        job_fail(work, BASIS_ILL_CONDITIONED, "the Gram matrix is too ill-conditioned to solve");
    ridge_system_assign(work, &system, ridge_system_slopes(work, &system),
                        &sole_member(solved)->layer);
    calibration_apply(work, solved->calibration, sole_member(solved)->map, &solved->sums,
                      &sole_member(solved)->layer);
    return model_if_ok(work, solved);
}
