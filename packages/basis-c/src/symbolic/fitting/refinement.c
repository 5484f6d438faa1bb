#include "symbolic/fitting/refinement.h"

#include <string.h>

#include "base/memory.h"
#include "data/matrix.h"
#include "symbolic/family_search/ranking.h"
#include "symbolic/family_search/standard_errors.h"
#include "symbolic/files/formats.h"
#include "symbolic/fitting/uncertainty.h"
#include "symbolic/model/outputs.h"
#include "symbolic/problem/tree_fit.h"

static const double CURVE_BOUND = 16; /* of p0 and p1 */

_Static_assert((int)FAMILY_MAX_CONSTANTS <= TREE_MAX_NODES, "a family's constants fit");

typedef union any_formula {
    tree_formula tree;
    family_formula family;
} any_formula;

static tunable fixed(double value) {
    return (tunable){value, value, value, true, false};
}

static tunable curve_constant(const family_term *term, double value, double neutral) {
    double bound = fabs(value) > CURVE_BOUND ? fmin(2 * fabs(value), FLT_MAX) : CURVE_BOUND;
    return family_is_unary(term->op) ? (tunable){value, -bound, bound, true, value == neutral}
                                     : fixed(value);
}

static size_t list_family(const family_formula *formula, tunable *constants) {
    size_t count = 0;
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        constants[count++] = curve_constant(term, term->p0, 1);
        constants[count++] = curve_constant(term, term->p1, 0);
        /* A coefficient of 0 pads a shorter law, and so is part of the structure. */
        constants[count++] = term->coefficient == 0
                                 ? fixed(0)
                                 : (tunable){term->coefficient, -FLT_MAX, FLT_MAX, true, false};
    }
    constants[count++] = (tunable){formula->bias, -DBL_MAX, DBL_MAX, false, false};
    return count;
}

static size_t list_tree(const tree_formula *formula, tunable *constants) {
    size_t count = 0;
    double limit = formula->guarded ? TREE_LIMIT : DBL_MAX;
    for (size_t n = 0; n < formula->count; n++) {
        double value = fmax(-limit, fmin(formula->nodes[n].value, limit));
        if (formula->nodes[n].op == TREE_CONST)
            constants[count++] = formula->fitted[n] ? (tunable){value, -limit, limit, false, false}
                                                    : (tunable){value, value, value, false, false};
    }
    return count;
}

static measures remeasure_tree(job *work, const basis_sym_refinement *refinement,
                               const double *constants, tree_formula *formula) {
    const sym_settings *set = &refinement->settings;
    *formula = refinement->model->trees[refinement->index];
    for (tree_node *node = formula->nodes; node < formula->nodes + formula->count; node++)
        if (node->op == TREE_CONST)
            node->value = *constants++;
    /* Each head had a penalty of its own, and the header records only one. */
    double cost = fmax(0, formula->objective - formula->valid_loss);
    tree_losses losses = measure_tree(work, set, &refinement->problem, formula, 0);
    formula->train_loss = callers_loss(set, &refinement->problem, losses.weighted[0]);
    formula->valid_loss = callers_loss(set, &refinement->problem, losses.weighted[1]);
    formula->objective = formula->valid_loss + cost;
    return (measures){formula->train_loss, formula->valid_loss, formula->objective};
}

static measures measure_family(job *work, const basis_sym_refinement *refinement,
                               const double *constants, family_formula *formula) {
    *formula = refinement->model->heads[refinement->index].formulas[0];
    for (family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        term->p0 = *constants++;
        term->p1 = *constants++;
        term->coefficient = *constants++;
    }
    formula->bias = *constants;
    double losses[2];
    family_losses(work, &refinement->settings, &refinement->problem, formula, losses);
    formula->train_loss = losses[0];
    formula->valid_loss = losses[1];
    formula->complexity = family_complexity(formula);
    formula->objective = family_objective(formula, refinement->model->penalty);
    return (measures){losses[0], losses[1], formula->objective};
}

static measures measure(job *work, const basis_sym_refinement *refinement, const double *constants,
                        any_formula *formula) {
    measures found = sym_is_family(refinement->model)
                         ? measure_family(work, refinement, constants, &formula->family)
                         : remeasure_tree(work, refinement, constants, &formula->tree);
    return isfinite(found.train_loss + found.objective)
               ? found
               : (measures){UNUSABLE_LOSS, UNUSABLE_LOSS, UNUSABLE_LOSS};
}

static bool check_model(job *work, const basis_sym_model *model, size_t index) {
    if (model->kind == BASIS_TRANSFORMER)
        return job_reject(work, "a transformer's formulas are features, with no loss to refine");
    if (model->legacy)
        return job_reject(work, "a legacy JSON model cannot be refined; fit it again first");
    return index < model->outputs ||
           job_reject(work, "index must be an integer from 0 to %zu; got %zu", model->outputs - 1,
                      index);
}

static void measure_start(job *work, basis_sym_refinement *refinement) {
    const basis_sym_model *model = refinement->model;
    size_t index = refinement->index;
    problem_aim(&refinement->problem, model->selected.strategy, index);
    refinement->count = sym_is_family(model)
                            ? list_family(model->heads[index].formulas, refinement->constants)
                            : list_tree(&model->trees[index], refinement->constants);
    double values[TREE_MAX_NODES];
    for (size_t i = 0; i < refinement->count; i++)
        values[i] = refinement->constants[i].value;
    any_formula formula;
    refinement->before = measure(work, refinement, values, &formula);
    if (refinement->before.objective == UNUSABLE_LOSS)
        job_reject(work, "the formula overflows on these rows");
    const sym_problem *problem = &refinement->problem;
    const double *weights = noise_weights(work, &refinement->settings, problem,
                                          model->trees ? &model->trees[index] : NULL);
    refinement->weights =
        weights ? memory_copy(work, weights, problem->rows, sizeof *weights) : NULL;
}

basis_sym_refinement *refinement_new(job *work, const basis_sym_model *model, const entry *params,
                                     size_t index, const basis_data *data) {
    if (!params || !check_model(work, model, index) ||
        !matrix_check_columns(work, data->x, model->inputs))
        return NULL;
    basis_sym_refinement *refinement = memory_new(work, 1, 1, sizeof *refinement);
    if (!refinement)
        return NULL;
    refinement->model = model;
    refinement->index = index;
    refinement->problem.class_count = model->class_count;
    memcpy(refinement->problem.classes, model->classes, sizeof model->classes);
    sym_settings_recall(work, model->kind, model->selected, params, &refinement->settings);
    /* A file without standard errors comes from a writer whose default loss was the MSE. */
    refinement->settings.learns_noise &= model->has_errors;
    if (job_ok(work) &&
        problem_open(work, &refinement->settings, params, data, &refinement->problem))
        measure_start(work, refinement);
    if (job_ok(work))
        return refinement;
    refinement_free(refinement);
    return NULL;
}

void refinement_free(basis_sym_refinement *refinement) {
    if (!refinement)
        return;
    problem_free(&refinement->problem);
    memory_free(refinement->weights);
    memory_free(refinement);
}

/* The frontier's copy of the formula is refined with it. */
static basis_sym_model *rebuild_trees(job *work, const basis_sym_refinement *refinement,
                                      tree_formula *refined) {
    const basis_sym_model *model = refinement->model;
    const tree_formula *old = &model->trees[refinement->index];
    basis_sym_model *draft = model_draft(work, model);
    if (!draft)
        return NULL;
    if (model->has_errors)
        tree_standard_errors(work, &refinement->settings, &refinement->problem, refined);
    if (refined->unconverged)
        refined->unconverged =
            !tree_has_converged(work, &refinement->settings, &refinement->problem, refined);
    for (size_t i = model->outputs; i < sym_formula_count(model); i++) {
        const tree_formula *own = &model->trees[i];
        if (own->count == old->count && own->train_loss == old->train_loss &&
            memcmp(own->nodes, old->nodes, old->count * sizeof *old->nodes) == 0)
            draft->trees[i] = *refined;
    }
    draft->trees[refinement->index] = *refined;
    basis_sym_model *rebuilt = model_from_trees(work, draft, sym1_settings_of(model));
    /* The copies of the refined formula still borrow the old one's uncertainty in the draft. */
    for (size_t i = 0; rebuilt && old->uncertainty && i < sym_formula_count(model); i++)
        if (draft->trees[i].uncertainty == old->uncertainty)
            measure_uncertainty(work, &refinement->settings, &refinement->problem,
                                &rebuilt->trees[i]);
    return sym_model_if_ok(work, rebuilt);
}

static bool same_structure(const family_formula *a, const family_formula *b) {
    for (size_t t = 0; t < a->count; t++)
        if (a->terms[t].op != b->terms[t].op || a->terms[t].a != b->terms[t].a ||
            a->terms[t].b != b->terms[t].b)
            return false;
    return true;
}

/* In the archive, the formula takes the place of its old self, or of the last if that is full. */
static void write_refined_head(writer *out, const family_head *head, size_t capacity,
                               const family_formula *refined) {
    family_formula *entries = scratch_new(out->work, 2 * capacity + 1, 1, sizeof *entries);
    if (!entries)
        return;
    size_t count = 0;
    entries[count++] = *refined;
    for (size_t i = 1; i <= head->archived && count < capacity; i++)
        if (!same_structure(&head->formulas[i], refined))
            entries[count++] = head->formulas[i];
    family_formula *kept = entries + capacity;
    kept[0] = *refined;
    archive sorted = {kept + 1, 0, capacity};
    archive_replace(&sorted, entries, count);
    sym2_write_head(out, &(family_head){sorted.count, kept, NULL});
}

static basis_sym_model *rebuild_families(job *work, const basis_sym_refinement *refinement,
                                         const family_formula *refined) {
    const basis_sym_model *model = refinement->model;
    size_t index = refinement->index;
    writer out = {.work = work};
    write_bytes(&out, model->payload, SYM2_HEADER_BYTES);
    for (size_t head = 0; head < model->outputs; head++)
        if (head == index)
            write_refined_head(&out, &model->heads[head], model->archive_capacity, refined);
        else
            sym2_write_head(&out, &model->heads[head]);
    basis_sym_model *rebuilt = model_from_written(&out, model->selected, model->classes);
    if (rebuilt && model->has_errors) {
        model_copy_family_errors(work, rebuilt, model);
        family_standard_errors(work, &refinement->problem, &rebuilt->heads[index]);
    }
    return sym_model_if_ok(work, rebuilt);
}

basis_sym_model *refinement_commit(job *work, const basis_sym_refinement *refinement,
                                   const double *constants, size_t count, double tolerance,
                                   measures *after) {
    if (count != refinement->count)
        job_reject(work, "the formula has %zu constants; got %zu", refinement->count, count);
    if (!(tolerance >= 0 && isfinite(tolerance)))
        job_reject(work, "tolerance must be a finite number of at least 0; got %g", tolerance);
    double values[TREE_MAX_NODES];
    bool changed = false;
    for (size_t i = 0; i < count && job_ok(work); i++) {
        const tunable *rule = &refinement->constants[i];
        if (!(constants[i] >= rule->low && constants[i] <= rule->high))
            job_reject(work, "constant %zu must be from %.9g to %.9g; got %.9g", i, rule->low,
                       rule->high, constants[i]);
        else
            values[i] = rule->float32 ? to_float32(constants[i]) : constants[i];
        changed |= job_ok(work) && values[i] != rule->value;
    }
    if (!job_ok(work))
        return NULL;
    any_formula formula;
    *after = measure(work, refinement, values, &formula);
    double before = refinement->before.objective;
    bool kept = changed && after->objective < UNUSABLE_LOSS &&
                after->objective - before <= tolerance * before;
    if (!kept || !job_ok(work))
        return NULL;
    return sym_is_family(refinement->model) ? rebuild_families(work, refinement, &formula.family)
                                            : rebuild_trees(work, refinement, &formula.tree);
}
