/* Blanking a column's cells changes the scores. The mean square of that change is the variance that
 * an unknown cell adds. Outside the column's range, the part of it that no trend carries on is
 * unknown in the same way.
 */
#include "ensemble/fit_variances.h"

#include "base/parallel.h"
#include "data/matrix.h"
#include "learners/learner.h"
#include "members/effects_member.h"

enum { PROBE_ROWS = 48 };

/* Over one more span of its column's range, an effect may move about as far as it varied within the
 * range. That is two standard deviations, or four times the variance. */
static const double DRIFT_FACTOR = 4;
/* A trend's slope is never known better than this share of itself. */
static const double TREND_ERROR = 0.03;

typedef struct probing {
    const training_set *w;
    const member_sum *sum;
    dense cells, scores;
    const size_t *variables; /* the first of each column */
    column_variance *found;
} probing;

static dense scores_at(job *work, const probing *all, dense cells) {
    basis_matrix x = matrix_of_rows(cells.at, cells.rows, cells.cols, cells.step);
    dataset rows = {
        .x = &x, .rows = cells.rows, .inputs = cells.cols, .schema = all->w->rows.schema};
    dense scores = scores_scratch(work, cells.rows, all->w->on.targets.cols);
    if (job_ok(work))
        sum_scores(work, all->sum, &rows, 0, scores);
    return scores;
}

static const effect *trend_of(const member_sum *sum, size_t column) {
    if (sum->members->kind != &EFFECTS_MEMBER)
        return NULL;
    const effect_sum *terms = sum->members->state;
    for (const effect *each = terms->terms; each < terms->terms + terms->count; each++)
        if (each->of.column == column && each->trend)
            return each;
    return NULL;
}

/* The trend's line through the median, in spans of its knots. */
static double spans_from_median(const effect *line, const training_variable *of, double cell) {
    return isnan(cell) ? 0 : (cell - of->median) / (line->knots[line->slots - 2] - line->knots[0]);
}

static void probe_column(job *worker, void *context, size_t index) {
    const probing *all = context;
    const training_variable *of = &all->w->variables[all->variables[index]];
    size_t column = of->of.column, rows = all->cells.rows, outputs = all->scores.cols;
    const column_schema *kind = &all->w->rows.schema->column[column];
    const effect *line = trend_of(all->sum, column);
    dense cells = dense_scratch_copy(worker, all->cells);
    for (size_t i = 0; i < rows && cells.at; i++)
        dense_row(cells, i)[column] = of->levels || !of->gaps ? NAN : of->median;
    dense blanked = scores_at(worker, all, cells);
    double blanking = 0, rest = 0, steepness = 0;
    for (size_t r = 0; r < outputs && job_ok(worker); r++) {
        double slope = line ? line->trend[r] : 0, mean = 0, squares = 0;
        for (size_t i = 0; i < rows; i++) {
            double change = dense_row(all->scores, i)[r] - dense_row(blanked, i)[r];
            blanking += change * change / (double)(rows * outputs);
            change -=
                line ? slope * spans_from_median(line, of, dense_row(all->cells, i)[column]) : 0;
            mean += change / (double)rows;
            squares += change * change / (double)rows;
        }
        rest += fmax(squares - mean * mean, 0) / (double)outputs;
        steepness += pow(TREND_ERROR * slope, 2) / (double)outputs;
    }
    double margin = variable_margin(of);
    all->found[index] = of->levels ? (column_variance){.column = column, .unknown = blanking}
                                   : (column_variance){column,
                                                       of->low - margin,
                                                       of->high + margin,
                                                       DRIFT_FACTOR * rest,
                                                       steepness,
                                                       kind->has_gaps ? 0 : blanking};
}

static double variance_beyond_trend(const probing *all, size_t count) {
    size_t rows = all->scores.rows, outputs = all->scores.cols;
    for (size_t c = 0; c < count; c++) {
        const training_variable *of = &all->w->variables[all->variables[c]];
        const effect *line = trend_of(all->sum, of->of.column);
        for (size_t i = 0; i < rows && line; i++)
            kernels_f64()->add_scaled(
                dense_row(all->scores, i),
                -spans_from_median(line, of, dense_row(all->cells, i)[of->of.column]), line->trend,
                outputs);
    }
    double variance = 0;
    for (size_t i = 1; i < rows; i++)
        for (size_t r = 0; r < outputs; r++)
            variance += pow(dense_row(all->scores, i)[r] - dense_row(all->scores, i - 1)[r], 2) /
                        (2 * (double)((rows - 1) * outputs));
    return variance;
}

column_variances fit_variances(job *work, const training_set *w, const member_sum *sum,
                               double *beyond_trend) {
    scratch_mark mark = scratch_top(work);
    size_t rows = min_size(PROBE_ROWS, w->rows.rows), count = 0;
    size_t *variables = scratch_new(work, w->count, 1, sizeof *variables);
    for (size_t v = 0; v < w->count && variables; v++)
        if (w->variables[v].of.kind <= VARIABLE_LEVEL && !w->variables[v].weak &&
            !(w->rows.classes &&
              w->variables[v].direction)) /* a variance would make it non-monotonic */
            variables[count++] = v;
    probing all = {w,   sum,       dense_scratch(work, rows, schema_cells(w->rows.schema)),
                   {0}, variables, memory_new(work, count, 1, sizeof(column_variance))};
    for (size_t i = 0; i < rows && job_ok(work); i++)
        dataset_cells_and_scores(&w->rows, part_start(w->rows.rows, rows, i),
                                 dense_row(all.cells, i));
    all.scores = scores_at(work, &all, all.cells);
    parallel_for(work, count, (double)(count * rows) * sum_row_flops(sum), probe_column, &all);
    column_variances found = {0, all.found};
    *beyond_trend = job_ok(work) ? variance_beyond_trend(&all, count) : 0;
    for (size_t c = 0; c < count && job_ok(work); c++)
        if (all.found[c].unknown + all.found[c].drift + all.found[c].trend > 0)
            found.each[found.count++] = all.found[c];
    scratch_release(work, mark);
    return found;
}
