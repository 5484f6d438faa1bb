#include "symbolic/fitting/selection.h"

#include <string.h>

#include "base/memory.h"
#include "symbolic/files/formats.h"

/* A payload does not say which class an entry serves. Each class's entries rise in complexity from
 * its simplest formula, so a new class starts wherever that does not rise. */
static size_t head_of_entry(job *work, const basis_sym_model *model, size_t index) {
    const tree_formula *frontier = model->trees + model->outputs;
    size_t head = 0, found = 0;
    for (size_t i = 1; i < model->frontier_count; i++) {
        head += frontier[i].complexity <= frontier[i - 1].complexity;
        found = i <= index ? head : found;
    }
    if (head + 1 != model->outputs)
        job_reject(work, "this model's frontier does not show which class each entry belongs to");
    return job_ok(work) ? found : 0;
}

static basis_sym_model *select_tree(job *work, const basis_sym_model *model, size_t index) {
    size_t head = model->class_count > 2 ? head_of_entry(work, model, index) : 0;
    basis_sym_model *draft = model_draft(work, model);
    if (!draft)
        return NULL;
    if (model->kind == BASIS_TRANSFORMER) {
        draft->trees += model->outputs - 1;
        draft->outputs = 1;
    }
    draft->trees[head] = model->trees[model->outputs + index];
    return model_from_trees(work, draft, sym1_settings_of(model));
}

static basis_sym_model *select_family(job *work, const basis_sym_model *model, size_t index) {
    size_t changed = 0;
    while (index >= model->heads[changed].archived)
        index -= model->heads[changed++].archived;
    family_head own = model->heads[changed];
    family_formula *formulas = scratch_new(work, 1 + own.archived, 1, sizeof *formulas);
    if (!formulas)
        return NULL;
    own.formulas = memcpy(formulas, own.formulas, (1 + own.archived) * sizeof *formulas);
    formulas[0] = formulas[1 + index];

    writer out = {.work = work};
    write_bytes(&out, model->payload, SYM2_HEADER_BYTES);
    for (size_t head = 0; head < model->outputs; head++)
        sym2_write_head(&out, head == changed ? &own : &model->heads[head]);
    basis_sym_model *selected = model_from_written(&out, model->selected, model->classes);
    if (selected)
        model_copy_family_errors(work, selected, model);
    if (job_ok(work) && model->has_errors)
        selected->heads[changed].errors[0] = own.errors[1 + index];
    return sym_model_if_ok(work, selected);
}

basis_sym_model *model_select(job *work, const basis_sym_model *model, size_t index) {
    size_t count = sym_frontier_length(model);
    if (model->legacy)
        job_reject(work, "a legacy JSON model cannot be changed; fit it again first");
    else if (count == 0)
        job_reject(work, "this model has no frontier to select from");
    else if (index >= count)
        job_reject(work, "index must be an integer from 0 to %zu; got %zu", count - 1, index);
    if (!job_ok(work))
        return NULL;
    return (sym_is_family(model) ? select_family : select_tree)(work, model, index);
}
