#include "symbolic/model/sym_model.h"

#include <string.h>

#include "base/memory.h"

basis_sym_model *sym_model_new(job *work, sym_selection selected, const uint8_t *payload,
                               size_t size) {
    basis_sym_model *model = memory_new(work, 1, 1, sizeof *model);
    if (model) {
        model->selected = selected;
        model->payload = memory_copy(work, payload, size, 1);
        model->payload_size = size;
    }
    return sym_model_if_ok(work, model);
}

basis_sym_model *model_draft(job *work, const basis_sym_model *model) {
    size_t count = sym_formula_count(model);
    basis_sym_model *draft = scratch_uninitialised(work, 1, 1, sizeof *draft);
    tree_formula *trees = scratch_uninitialised(work, count, 1, sizeof *trees);
    if (!trees)
        return NULL;
    *draft = *model;
    draft->trees = memcpy(trees, model->trees, count * sizeof *trees);
    return draft;
}

void model_copy_family_errors(job *work, basis_sym_model *model, const basis_sym_model *source) {
    model->has_errors = source->has_errors;
    for (size_t head = 0; head < model->outputs && model->has_errors; head++)
        model->heads[head].errors =
            memory_copy(work, source->heads[head].errors, 1 + source->heads[head].archived,
                        sizeof(family_errors));
}

void sym_model_free(basis_sym_model *model) {
    if (!model)
        return;
    for (size_t head = 0; head < SYM_MAX_CLASSES; head++) {
        memory_free(model->heads[head].formulas);
        memory_free(model->heads[head].errors);
    }
    for (size_t i = 0; model->trees && i < sym_formula_count(model); i++)
        memory_free(model->trees[i].uncertainty);
    memory_free(model->trees);
    memory_free(model->payload);
    memory_free(model);
}

basis_sym_model *sym_model_if_ok(job *work, basis_sym_model *model) {
    if (job_ok(work))
        return model;
    sym_model_free(model);
    return NULL;
}
