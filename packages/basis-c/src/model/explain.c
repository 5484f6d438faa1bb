#include "model/explain.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "data/matrix.h"
#include "data/table.h"
#include "model/evaluate.h"

enum {
    /* Starting a task costs about as much as explaining two rows. */
    TASK_ROWS = 192,
    TASK_VALUES = 1 << 18,
    /* Explaining a row costs about as much as this many predictions. */
    ROW_COST = 30,
};

/* Older files keep no typical values. The centre of the map stands in: that of its metric, or the
 * mean of its landmarks, or else 0, around which random units are drawn. */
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
    size_t first, count; /* the rows to explain */
    double *values, *base_values;
} explanation;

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

void explain_rows(job *work, const basis_model *model, const dataset *rows, size_t first,
                  size_t count, double *values, double *base_values) {
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns;
    size_t task_rows = min_size(rows->rows < 4 * TASK_ROWS ? TASK_ROWS / 2 : TASK_ROWS,
                                divide_up(divide_up(TASK_VALUES, columns), model->outputs));
    double *cells = scratch_doubles(work, columns, 1);
    if (cells)
        typical_cells(model, rows->schema, cells);
    dataset typical = dataset_of_cells(work, rows->schema, dense_of(cells, 1, columns));
    explanation all = {model, rows, typical, task_rows, first, count, values, base_values};
    parallel_for(work, divide_up(count, task_rows),
                 ROW_COST * (double)count * sum_row_flops(&model->sum), explain_task, &all);
    scratch_release(work, mark);
}

void model_explain(job *work, const basis_model *model, const basis_matrix *x, double *values,
                   double *base_values) {
    dataset rows;
    if (evaluation_open(work, model, BASIS_GRADIENTS, &(basis_data){.x = x}, &rows))
        explain_rows(work, model, &rows, 0, rows.rows, values, base_values);
}
