#include "model/explain.h"

#include <string.h>

#include "base/numbers.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/variance.h"
#include "data/matrix.h"
#include "data/table.h"
#include "members/exposure_member.h"
#include "model/evaluate.h"

enum {
    /* A task's setting up costs about as much as two of its rows. */
    TASK_ROWS = 192,
    TASK_VALUES = 1 << 18,
    BATCH_VALUES = 1 << 20,
    /* One training row in so many is explained, within these limits, which costs about as much as
     * four predictions of each. The mean score comes from many more. */
    ROWS_PER_EXPLAINED = 8,
    MIN_EXPLAINED = 128,
    MAX_EXPLAINED = 2048,
    MAX_SCORED = 1 << 16,
    /* Beyond this, a profile of each unused column would be much of the file. */
    MAX_IDLE_COLUMNS = 256,
    /* What a row costs, in predictions. */
    ROW_COST = 30,
};

/* For a file that keeps no typical values: the middle of its metric or of its landmarks, or else
 * the origin, about which random units are drawn. */
static double centre_of_map(const feature_map *map, size_t input) {
    if (map->metric.warps)
        return map->metric.warps[input].centre;
    double mean = 0;
    for (size_t unit = 0; unit < map->units && map->kind->has_landmarks; unit++)
        mean += dense_row(map->table, unit)[input] / (double)map->units;
    return mean;
}

void typical_cells(const basis_model *model, const schema *table, double *cells) {
    for (size_t c = 0; c < table->columns; c++) {
        const column_schema *column = &table->column[c];
        cells[c] = !column_is_quantity(column) ? NAN
                   : isnan(column->fill) && !model_is_ensemble(model)
                       ? centre_of_map(sole_member(model)->map, column->first_input)
                       : column->fill;
    }
}

dataset dataset_of_cells(job *work, const schema *table, dense cells) {
    return (dataset){
        .x = matrix_in_scratch(work, matrix_of_rows(cells.at, cells.rows, cells.cols, cells.step)),
        .rows = cells.rows,
        .inputs = table->inputs,
        .schema = table,
        .encoder = &SCHEMA_ENCODER};
}

typedef struct explanation {
    const basis_model *model;
    const dataset *rows;
    dataset typical;
    size_t task_rows;
    /* The rows in hand. */
    size_t first, count;
    double *values, *base_values;
} explanation;

static explanation explanation_new(job *work, const basis_model *model, const dataset *rows) {
    size_t columns = rows->schema->columns;
    double *cells = scratch_doubles(work, columns, 1);
    if (cells)
        typical_cells(model, rows->schema, cells);
    return (explanation){
        .model = model,
        .rows = rows,
        .typical = dataset_of_cells(work, rows->schema, dense_of(cells, 1, columns)),
        .task_rows = min_size(rows->rows < 4 * TASK_ROWS ? TASK_ROWS / 2 : TASK_ROWS,
                              divide_up(divide_up(TASK_VALUES, columns), model->outputs))};
}

static void keep_scores(const basis_model *model, dense by_output, double *by_score) {
    size_t scores = model_scores(model);
    for (size_t i = 0; i < by_output.rows; i++) {
        outputs_to_scores(model, dense_row(by_output, i));
        memcpy(by_score + i * scores, dense_row(by_output, i), scores * sizeof *by_score);
    }
}

/* Measures a row's contributions from their means in training, and not from the typical row. */
static void centre_row(const profile *known, size_t scores, double *values, double *base) {
    for (size_t c = 0; c < known->count; c++) {
        const column_profile *of = &known->each[c];
        for (size_t r = 0; r < scores; r++) {
            values[of->column * scores + r] -= of->means[r];
            base[r] += of->means[r];
        }
    }
}

static void explain_task(job *worker, void *context, size_t task) {
    const explanation *all = context;
    const basis_model *model = all->model;
    size_t begin = task * all->task_rows, count = min_size(all->task_rows, all->count - begin);
    size_t columns = all->rows->schema->columns, outputs = model->outputs;
    size_t scores = model_scores(model);
    dense contributions =
        dense_of(scratch_doubles(worker, count * columns, outputs), count * columns, outputs);
    dense bases = dense_scratch(worker, count, outputs);
    if (job_ok(worker))
        sum_contributions(worker, &model->sum, all->rows, all->first + begin, &all->typical,
                          contributions, bases);
    if (!job_ok(worker))
        return;
    double *values = all->values + begin * columns * scores,
           *base_values = all->base_values + begin * scores;
    keep_scores(model, contributions, values);
    keep_scores(model, bases, base_values);
    for (size_t i = 0; i < count; i++)
        centre_row(&model->training, scores, values + i * columns * scores,
                   base_values + i * scores);
    if (!all_finite(values, count * columns * scores) || !all_finite(base_values, count * scores))
        map_reject_overflow(worker);
}

static void explain_rows(job *work, explanation *all) {
    parallel_for(work, divide_up(all->count, all->task_rows),
                 ROW_COST * (double)all->count * sum_row_flops(&all->model->sum), explain_task,
                 all);
}

void model_explain(job *work, const basis_model *model, const basis_matrix *x, double *values,
                   double *base_values) {
    dataset rows;
    if (evaluation_open(work, model, BASIS_GRADIENTS, &(basis_data){.x = x}, &rows))
        explain_dataset(work, model, &rows, values, base_values);
}

void explain_dataset(job *work, const basis_model *model, const dataset *rows, double *values,
                     double *base_values) {
    explanation all = explanation_new(work, model, rows);
    all.count = rows->rows;
    all.values = values;
    all.base_values = base_values;
    explain_rows(work, &all);
}

/* In scratch memory. The first two are columns × scores, and the last is per score. */
typedef struct averages {
    double *values, *sizes, *bases;
} averages;

/* A weight per row and column, or NULL for equal ones. */
static double weight_at(const double *shares, const dataset *rows, size_t row, size_t column) {
    return shares ? shares[row * rows->schema->columns + column] : 1 / (double)rows->rows;
}

static void explain_batch(job *work, explanation *all, size_t first, size_t batch) {
    all->first = first;
    all->count = min_size(batch, all->rows->rows - first);
    explain_rows(work, all);
}

/* The means of the contributions, of their sizes, and of the bases. With `shares`, which are as
 * weight_at takes them, sizes are measured from the means. Without them, no means are taken but
 * those of the sizes. */
static averages average_contributions(job *work, const basis_model *model, const dataset *rows,
                                      const double *shares) {
    size_t scores = model_scores(model), columns = rows->schema->columns, width = columns * scores;
    size_t batch = min_size(rows->rows, divide_up(BATCH_VALUES, width));
    averages mean = {scratch_doubles(work, width, 1), scratch_doubles(work, width, 1),
                     scratch_doubles(work, scores, 1)};
    explanation all = explanation_new(work, model, rows);
    all.values = scratch_doubles(work, batch, width);
    all.base_values = scratch_doubles(work, batch, scores);
    for (size_t first = 0; shares && first < rows->rows && job_ok(work); first += batch) {
        explain_batch(work, &all, first, batch);
        for (size_t i = 0; i < all.count; i++) {
            for (size_t at = 0; at < width; at++)
                mean.values[at] +=
                    weight_at(shares, rows, first + i, at / scores) * all.values[i * width + at];
            for (size_t r = 0; r < scores; r++)
                mean.bases[r] += all.base_values[i * scores + r] / (double)rows->rows;
        }
    }
    for (size_t first = 0; first < rows->rows && job_ok(work); first += batch) {
        /* A single batch is still in hand. */
        if (all.count < rows->rows)
            explain_batch(work, &all, first, batch);
        for (size_t i = 0; i < all.count; i++)
            for (size_t at = 0; at < width; at++)
                mean.sizes[at] += weight_at(shares, rows, first + i, at / scores) *
                                  fabs(all.values[i * width + at] - mean.values[at]);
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

/* A role's share is that of the standard deviations of its members' scores. */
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

/* Per row of the sample and column: the share of all rows whose cell is nearest to that row's. A
 * contribution follows mostly from its own cell, so these weights take most of the luck out of the
 * sample's mean (post-stratification). In scratch memory. */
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
    size_t outputs = model->outputs, batch = min_size(rows->rows, TASK_ROWS);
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

/* Each column's mean contribution in training, and its mean size about that, from a sample.
 * With the base they must add up to the mean score, which is cheap to get from all the rows. What
 * they miss of it goes to the columns by the sizes of their contributions, as their errors do. */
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
