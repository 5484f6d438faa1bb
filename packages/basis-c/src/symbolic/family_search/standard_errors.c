#include "symbolic/family_search/standard_errors.h"

#include "base/memory.h"
#include "symbolic/family_search/newton.h"
#include "symbolic/problem/normal_equations.h"

/* A tile has the terms first, and then a column for each other constant and for the residuals. */
static size_t place_column(linearised *model, family_constant constant, size_t *next) {
    if (constant.role == CONSTANT_COEFFICIENT)
        return constant.term;
    if (constant.role != CONSTANT_BIAS)
        (constant.role == CONSTANT_P0 ? model->slope_column : model->shift_column)[constant.term] =
            *next;
    return (*next)++;
}

static void find_errors(job *work, const sym_problem *problem, const family_formula *formula,
                        double *errors) {
    family_constant constants[FAMILY_MAX_CONSTANTS];
    size_t count = family_list_constants(formula, problem->inputs, constants);
    size_t rows = problem->train_rows, width = formula->count, cells = (count + 1) * (count + 1);
    for (size_t a = 0; a < count; a++)
        errors[a] = INFINITY;
    double *block = scratch_doubles(work, formula->count + count + 1, FAMILY_TILE);
    double *adjoints = scratch_doubles(work, formula->count, FAMILY_TILE);
    double *gram = scratch_doubles(work, 2, cells), *columns[FAMILY_MAX_CONSTANTS + 1];
    if (!job_ok(work) || rows <= count)
        return;
    linearised model = {.at = *formula};
    for (size_t t = 0; t < formula->count; t++)
        model.scales[t] = (source_scale){0, 1};
    for (size_t a = 0; a < count; a++)
        columns[a] = block + place_column(&model, constants[a], &width) * FAMILY_TILE;
    double *ones = columns[0], *residuals = columns[count] = block + width * FAMILY_TILE;

    family_rows training = {problem->columns, NULL, NULL, problem->inputs, problem->rows, rows};
    for (size_t first = 0; first < rows && job_poll(work); first += FAMILY_TILE) {
        family_block tile = family_tile(&training, first, block);
        family_evaluate(formula, &tile, residuals);
        newton_derivatives(&model, &tile, adjoints);
        for (size_t i = 0; i < tile.rows; i++) {
            double root = sqrt(problem->weights[first + i]);
            ones[i] = 1, residuals[i] -= problem->targets[first + i];
            for (size_t a = 0; a <= count; a++)
                columns[a][i] *= root;
        }
        gram_add(gram, count, (const double *const *)columns, tile.rows);
    }
    if (all_finite(gram, cells))
        gram_standard_errors(gram, count, gram[cells - 1] / (double)(rows - count), gram + cells,
                             errors);
}

void family_standard_errors(job *work, const sym_problem *problem, family_head *head) {
    memory_free(head->errors);
    head->errors = memory_new(work, 1 + head->archived, 1, sizeof *head->errors);
    scratch_mark mark = scratch_top(work);
    for (size_t i = 0; i <= head->archived && job_ok(work); i++) {
        find_errors(work, problem, &head->formulas[i], head->errors[i].of);
        scratch_release(work, mark);
    }
}
