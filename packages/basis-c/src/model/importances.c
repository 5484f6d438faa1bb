#include "model/importances.h"

#include <string.h>

#include "base/numbers.h"
#include "base/order.h"
#include "base/variance.h"
#include "members/exposure_member.h"
#include "model/evaluate.h"
#include "model/explain.h"

enum {
    BATCH_VALUES = 1 << 20,
    SCORED_BATCH_ROWS = 192,
    /* A fit explains one of its rows in this many, within the next two limits. That costs about as
       much as four predictions of every row. */
    ROWS_PER_EXPLAINED = 8,
    MIN_EXPLAINED = 128,
    MAX_EXPLAINED = 2048,
    /* The mean score is cheap, and is taken over up to this many rows. */
    MAX_SCORED = 1 << 16,
    /* A wider table keeps no profiles of unused columns, which would be much of its file. */
    MAX_IDLE_COLUMNS = 256,
};

/* In scratch memory. The first two are columns × scores, and the last is per score. */
typedef struct averages {
    double *values, *sizes, *bases;
} averages;

/* The means of the contributions, of their sizes, and of the bases. `shares` has a weight for each
 * row and column, and sizes are then measured from the mean contributions. If it is NULL, rows
 * weigh alike, sizes are measured from 0, and the other means stay 0. */
static averages average_contributions(job *work, const basis_model *model, const dataset *rows,
                                      const double *shares) {
    size_t scores = model_scores(model), columns = rows->schema->columns, width = columns * scores;
    size_t batch = min_size(rows->rows, divide_up(BATCH_VALUES, width));
    averages mean = {scratch_doubles(work, width, 1), scratch_doubles(work, width, 1),
                     scratch_doubles(work, scores, 1)};
    double *values = scratch_doubles(work, batch, width),
           *bases = scratch_doubles(work, batch, scores);
    for (size_t first = 0; shares && first < rows->rows && job_ok(work); first += batch) {
        size_t count = min_size(batch, rows->rows - first);
        explain_rows(work, model, rows, first, count, values, bases);
        for (size_t i = 0; i < count; i++) {
            for (size_t at = 0; at < width; at++)
                mean.values[at] +=
                    shares[(first + i) * columns + at / scores] * values[i * width + at];
            for (size_t r = 0; r < scores; r++)
                mean.bases[r] += bases[i * scores + r] / (double)rows->rows;
        }
    }
    bool explained = shares && batch == rows->rows;
    for (size_t first = 0; first < rows->rows && job_ok(work); first += batch) {
        size_t count = min_size(batch, rows->rows - first);
        if (!explained)
            explain_rows(work, model, rows, first, count, values, bases);
        for (size_t i = 0; i < count; i++)
            for (size_t at = 0; at < width; at++)
                mean.sizes[at] += (shares ? shares[(first + i) * columns + at / scores]
                                          : 1 / (double)rows->rows) *
                                  fabs(values[i * width + at] - mean.values[at]);
    }
    return mean;
}

static void normalise(double *shares, size_t count) {
    double largest = shares[largest_position(shares, count)], total = 0;
    for (size_t j = 0; j < count && largest > 0; j++)
        total += shares[j] /= largest;
    for (size_t j = 0; j < count && largest > 0; j++)
        shares[j] /= total;
}

static void sizes_to_importances(const double *sizes, size_t columns, size_t scores,
                                 double *result) {
    for (size_t c = 0; c < columns; c++) {
        result[c] = 0;
        for (size_t r = 0; r < scores; r++)
            result[c] += sizes[c * scores + r] / (double)scores;
    }
    normalise(result, columns);
}

static void recall_importances(job *work, const basis_model *model, double *result) {
    const profile *known = &model->training;
    if (!known->counted_rows) {
        job_reject(work,
                   "only the default model, as this version fits it, remembers the importance "
                   "of its columns; give this one some rows as X");
        return;
    }
    memset(result, 0, model->schema->columns * sizeof *result);
    for (const column_profile *of = known->each; of < known->each + known->count; of++)
        result[of->column] = of->importance;
    normalise(result, model->schema->columns);
}

void model_feature_importances(job *work, const basis_model *model, const basis_matrix *x,
                               double *result) {
    dataset rows;
    if (!x)
        recall_importances(work, model, result);
    if (!x || !evaluation_open(work, model, BASIS_GRADIENTS, &(basis_data){.x = x}, &rows) ||
        !dataset_require_rows(work, &rows))
        return;
    /* A row without exposure is predicted to be 0, so its contribution has no finite size. */
    size_t exposure = sum_exposure_column(&model->sum);
    if (exposure != SIZE_MAX)
        rows = exposed_rows(work, &rows, exposure);
    const double *sizes = average_contributions(work, model, &rows, NULL).sizes;
    if (job_ok(work))
        sizes_to_importances(sizes, model->schema->columns, model_scores(model), result);
}

/* A role's share is in proportion to the standard deviations of its members' scores. */
static void share_roles(job *work, basis_model *model, const dataset *sample) {
    dense scores = dense_scratch(work, sample->rows, model->outputs);
    for (size_t k = 0; k < model->sum.count && job_ok(work); k++) {
        member *part = &model->sum.members[k];
        sum_scores(work, &(member_sum){.count = 1, .members = part}, sample, 0, scores);
        for (size_t r = 0; r < model->outputs; r++) {
            running_variance found = {0};
            for (size_t i = 0; i < scores.rows; i++)
                variance_add(&found, dense_row(scores, i)[r] / 2, 1);
            model->training.shares[part->kind->role] +=
                found.deviations.scale * (sqrt(found.deviations.sum / found.weight) /
                                          (double)(model->sum.count * model->outputs));
        }
    }
    normalise(model->training.shares, MEMBER_ROLES);
}

/* Gaps sort last. */
static double sortable_cell(const dataset *rows, size_t row, size_t column) {
    double cell = dataset_cell(rows, row, column);
    return isnan(cell) ? INFINITY : cell;
}

/* For each sampled row and each column, the weight of all rows whose cell is nearer to that row's
 * than to any other sampled row's. A contribution depends mostly on its own cell, so these weights
 * remove most of the sampling error from a mean (post-stratification). In scratch memory. */
static double *nearest_shares(job *work, const dataset *sample, const dataset *rows,
                              const double *weights) {
    size_t columns = rows->schema->columns, count = sample->rows;
    double *shares = scratch_doubles(work, count, columns);
    double *cells = scratch_doubles(work, count, 1), *masses = scratch_doubles(work, count, 1);
    weighted_value *sorted = scratch_new(work, count, 1, sizeof *sorted);
    for (size_t c = 0; c < columns && job_poll(work); c++) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = (weighted_value){sortable_cell(sample, i, c), (double)i};
        sort_weighted(sorted, count);
        for (size_t i = 0; i < count; i++) {
            cells[i] = sorted[i].value;
            masses[i] = 0;
        }
        for (size_t i = 0; i < rows->rows; i++) {
            double cell = sortable_cell(rows, i, c);
            size_t at = sorted_position(cells, count - 1, cell);
            masses[at - (at > 0 && cell - cells[at - 1] < cells[at] - cell)] += weights[i];
        }
        /* Rows with equal cells share alike. */
        for (size_t first = 0, end = 0; first < count; first = end) {
            double mass = 0;
            while (end < count && cells[end] == cells[first])
                mass += masses[end++];
            for (size_t i = first; i < end; i++)
                shares[(size_t)sorted[i].weight * columns + c] = mass / (double)(end - first);
        }
    }
    return shares;
}

/* Per score, in scratch memory. */
static double *mean_scores(job *work, const basis_model *model, const dataset *rows,
                           const double *weights) {
    size_t outputs = model->outputs, batch = min_size(rows->rows, SCORED_BATCH_ROWS);
    double *means = scratch_doubles(work, outputs, 1),
           *scores = scratch_doubles(work, batch, outputs);
    for (size_t first = 0; first < rows->rows && job_poll(work); first += batch) {
        size_t count = min_size(batch, rows->rows - first);
        sum_scores(work, &model->sum, rows, first, dense_of(scores, count, outputs));
        for (size_t i = 0; i < count; i++)
            kernels_f64()->add_scaled(means, weights[first + i], scores + i * outputs, outputs);
    }
    if (job_ok(work))
        outputs_to_scores(model, means);
    if (job_ok(work) && !all_finite(means, model_scores(model)))
        map_reject_overflow(work);
    return means;
}

/* Estimates from a sample each column's mean contribution in training, and its mean size about
 * that. The means and the base must add up to the mean score, which comes from all the rows. The
 * difference is sampling error, so it is spread over the columns in proportion to their sizes. */
static averages training_means(job *work, const basis_model *model, const dataset *all,
                               const dataset *sample) {
    dataset rows = all->rows > MAX_SCORED ? profile_sample(work, all, MAX_SCORED) : *all;
    size_t columns = rows.schema->columns, scores = model_scores(model);
    double *weights = scratch_doubles(work, rows.rows, 1);
    if (!job_ok(work))
        return (averages){0};
    for (size_t i = 0; i < rows.rows; i++)
        weights[i] = dataset_weight(&rows, i);
    normalise(weights, rows.rows);
    averages mean =
        average_contributions(work, model, sample, nearest_shares(work, sample, &rows, weights));
    double *totals = mean_scores(work, model, &rows, weights),
           *parts = scratch_doubles(work, columns, 1);
    for (size_t r = 0; r < scores && job_ok(work); r++) {
        double missed = totals[r] - mean.bases[r];
        for (size_t c = 0; c < columns; c++) {
            missed -= mean.values[c * scores + r];
            parts[c] = mean.sizes[c * scores + r];
        }
        normalise(parts, columns);
        for (size_t c = 0; c < columns; c++)
            mean.values[c * scores + r] += missed * parts[c];
    }
    return mean;
}

void explain_training(job *work, basis_model *model, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    profile *known = &model->training;
    size_t scores = model_scores(model), kept = 0;
    size_t most = min_size(MAX_EXPLAINED, BATCH_VALUES / rows->schema->columns);
    dataset sample = profile_sample(
        work, rows, max_size(MIN_EXPLAINED, min_size(rows->rows / ROWS_PER_EXPLAINED, most)));
    averages mean = training_means(work, model, rows, &sample);
    double *importances = scratch_doubles(work, known->count, 1);
    share_roles(work, model, &sample);
    if (!job_ok(work))
        return;
    sizes_to_importances(mean.sizes, known->count, scores, importances);
    for (size_t c = 0; c < known->count; c++) {
        column_profile of = known->each[c];
        of.importance = to_float32(importances[c]);
        bool used = known->count <= MAX_IDLE_COLUMNS || of.importance > 0;
        for (size_t r = 0; r < scores; r++)
            used |= (of.means[r] = mean.values[c * scores + r]) != 0;
        if (used)
            known->each[kept++] = of;
        else
            column_profile_free(&of);
    }
    known->count = kept;
    scratch_release(work, mark);
}
