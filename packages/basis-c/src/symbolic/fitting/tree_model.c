/* The trees are plain in either format. SYM1 is written if wlearn-sym, with its guards, gets the
 * same values on these rows. The outputs must also stay well clear of the guards, for the sake of
 * new rows, and have no power. */
#include "symbolic/fitting/tree_model.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "symbolic/files/formats.h"
#include "symbolic/files/unguarded.h"
#include "symbolic/fitting/uncertainty.h"
#include "symbolic/templates/template.h"

/* The factor by which an output's values may grow, and its divisors shrink, before a guard acts. */
static const double HEADROOM = 100;
/* Here, what SYM1 adds to the argument moves a logarithm by 1e-9. */
static const double LEAST_LOG_ARGUMENT = 1e-3;
/* For the rest of the frontier, as a share of the value or of its mean size. */
static const double AGREEMENT = 1e-7;

static bool is_clear_of_guards(const tree_node *node, const double *workspace, size_t own) {
    size_t row = own % TREE_TILE;
    double value = fabs(workspace[own]);
    if (node->op == TREE_DIV &&
        fabs(workspace[(size_t)node->right * TREE_TILE + row]) < HEADROOM * TREE_GUARD)
        return false;
    if (node->op == TREE_LOG &&
        workspace[(size_t)node->left * TREE_TILE + row] < LEAST_LOG_ARGUMENT)
        return false;
    if (node->op == TREE_EXP && value < HEADROOM * exp(-TREE_EXP_LIMIT))
        return false;
    return value <= TREE_LIMIT / (node->op == TREE_CONST ? 1 : HEADROOM);
}

static bool has_headroom(job *work, const sym_problem *problem, const tree_formula *plain) {
    double *workspace = scratch_uninitialised(work, plain->count, TREE_TILE, sizeof(double));
    for (size_t first = 0; first < problem->rows && job_continues(work, first);
         first += TREE_TILE) {
        size_t rows = min_size(TREE_TILE, problem->rows - first);
        double values[TREE_TILE];
        tree_evaluate(plain, problem->columns + first, problem->rows, rows, workspace, values);
        for (size_t n = 0; n < plain->count; n++)
            for (size_t i = 0; i < rows; i++)
                if (!is_clear_of_guards(&plain->nodes[n], workspace, n * TREE_TILE + i))
                    return false;
    }
    return true;
}

static bool values_agree(job *work, const sym_problem *problem, const tree_formula *plain,
                         const tree_formula *guarded) {
    const double *exact = tree_values(work, problem, plain);
    const double *held = tree_values(work, problem, guarded);
    double size = 0;
    for (size_t i = 0; held && i < problem->rows; i++)
        size += fabs(exact[i]) / (double)problem->rows;
    for (size_t i = 0; held && i < problem->rows; i++)
        if (!(fabs(held[i] - exact[i]) <= AGREEMENT * fmax(fabs(exact[i]), size)))
            return false;
    return true;
}

static bool sym1_holds(job *work, const sym_problem *problem, const tree_formula *plain,
                       bool output) {
    tree_formula guarded;
    if ((output && tree_has_operator(plain, TREE_POW)) || tree_has_template_operator(plain) ||
        !spell_for_sym1(plain, &guarded))
        return false;
    scratch_mark mark = scratch_top(work);
    bool holds =
        output ? has_headroom(work, problem, plain) : values_agree(work, problem, plain, &guarded);
    scratch_release(work, mark);
    return holds;
}

basis_sym_model *tree_model_new(job *work, const sym_settings *set, const sym_problem *problem,
                                const search_results *found) {
    size_t count = found->output_count + found->frontier_count;
    basis_sym_model *draft = scratch_new(work, 1, 1, sizeof *draft);
    tree_formula *plain = scratch_new(work, count, 1, sizeof *plain);
    if (!plain)
        return NULL;
    memcpy(plain, found->outputs.bytes, found->outputs.size);
    memcpy(plain + found->output_count, found->frontier.bytes, found->frontier.size);
    for (size_t i = 0; i < count; i++)
        plain[i].uncertainty = NULL;
    bool published = true;
    for (size_t i = 0; i < count && published; i++)
        published = sym1_holds(work, problem, &plain[i], i < found->output_count);

    draft->kind = set->kind, draft->selected = set->selected;
    draft->inputs = problem->inputs, draft->class_count = problem->class_count;
    memcpy(draft->classes, problem->classes, sizeof draft->classes);
    draft->outputs = found->output_count, draft->frontier_count = found->frontier_count;
    draft->trees = plain;
    draft->has_errors = true;
    if (set->given_template)
        draft->constant_names = set->given_template->constants;
    writer settings = {.work = work};
    if (published)
        sym1_write_settings(&settings, set, problem->class_count, found->penalty);
    basis_sym_model *model = job_ok(work) ? model_from_trees(work, draft, settings.bytes) : NULL;
    free(settings.bytes);
    for (size_t i = 0; model && i < count; i++)
        measure_uncertainty(work, set, problem, &model->trees[i]);
    return sym_model_if_ok(work, model);
}
