#include "symbolic/problem/faint.h"

#include "base/memory.h"
#include "symbolic/model/outputs.h"
#include "symbolic/problem/relevance.h"

/* Fewer rows cannot show that a column is irrelevant. */
enum { TELLING_ROWS = 100 };

static double range_of(const double *values, size_t count) {
    double low = values[0], high = low;
    for (size_t i = 0; i < count; i++)
        low = fmin(low, values[i]), high = fmax(high, values[i]);
    return high - low;
}

static void reject_faint(job *work, const faint_column *column) {
    job_reject(work,
               "column %zu of X varies by only %g, and a formula cannot use one that varies by "
               "less than %g; rescale it or leave it out",
               column->index, column->range, FAINT_RANGE);
}

void find_faint_columns(job *work, sym_problem *problem) {
    size_t rows = problem->train_rows;
    bool others = false;
    problem->faint = memory_new(work, problem->inputs, 1, sizeof *problem->faint);
    for (size_t j = 0; j < problem->inputs && job_ok(work); j++) {
        const double *values = problem->columns + j * problem->rows;
        double range = range_of(values, rows);
        others |= range >= FAINT_RANGE;
        double *standard = range > 0 && range < FAINT_RANGE ? memory_doubles(work, rows, 1) : NULL;
        if (!standard)
            continue;
        problem->faint[problem->faint_count++] = (faint_column){j, range, standard};
        for (size_t i = 0; i < rows; i++)
            standard[i] = (values[i] - values[0]) / range;
        moments of = weighted_moments(standard, problem->weights, rows);
        for (size_t i = 0; i < rows; i++)
            standard[i] = (standard[i] - of.mean) / sqrt(of.variance);
    }
    if (problem->faint_count && !others)
        reject_faint(work, problem->faint);
}

/* A trend, or any other pattern, beyond what chance gives to one set of that many trials in a
 * thousand. */
static bool tells_of(const double *standard, const double *ranks, size_t rows, size_t trials) {
    double overlap = 0, square = 0, allowance = log((double)trials);
    for (size_t i = 0; i < rows; i++)
        overlap += standard[i] * ranks[i], square += standard[i] * standard[i];
    return 12 * overlap * overlap > (12 + 2 * allowance) * square ||
           12 * relevance(standard, ranks, rows) > 38 + 3 * allowance;
}

void check_faint_columns(job *work, sym_problem *problem, const basis_sym_model *model) {
    if (problem->faint_count == 0)
        return;
    size_t rows = problem->train_rows, heads = model->outputs;
    basis_matrix x = problem_training_inputs(problem);
    double *scores = scratch_doubles(work, rows, heads), *errors = scratch_doubles(work, rows, 1);
    if (job_ok(work))
        sym_evaluate(work, model, BASIS_SCORES, &x, scores);
    for (size_t head = 0; head < sym_head_count(problem->class_count) && job_ok(work); head++) {
        problem_aim(problem, model->selected.strategy, head);
        for (size_t i = 0; i < rows; i++) {
            double score = scores[i * heads + head];
            errors[i] =
                problem->targets[i] - (problem->logistic ? (1 + tanh(score / 2)) / 2 : score);
        }
        if (weighted_moments(errors, problem->weights, rows).variance <=
            EXACT_SHARE * weighted_moments(problem->targets, problem->weights, rows).variance)
            continue;
        centre_ranks(work, errors, rows);
        for (size_t f = 0; f < problem->faint_count; f++)
            if (rows < TELLING_ROWS ||
                tells_of(problem->faint[f].standard, errors, rows,
                         problem->faint_count * sym_head_count(problem->class_count)))
                reject_faint(work, &problem->faint[f]);
    }
}
