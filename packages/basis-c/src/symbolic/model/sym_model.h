/* A symbolic model. Fitted or loaded, it is what a reader made of its payload. */
#ifndef BASIS_SYMBOLIC_MODEL_SYM_MODEL_H
#define BASIS_SYMBOLIC_MODEL_SYM_MODEL_H

#include "symbolic/model/constant_names.h"
#include "symbolic/model/family.h"
#include "symbolic/model/settings.h"
#include "symbolic/model/tree.h"

/* In the order of family_list_constants. */
typedef struct family_errors {
    double of[FAMILY_MAX_CONSTANTS];
} family_errors;

typedef struct family_head {
    size_t archived;
    family_formula *formulas; /* the selected one, then the archive */
    family_errors *errors;    /* likewise, if the model has them */
} family_head;

struct basis_sym_model {
    basis_kind kind;
    sym_selection selected;
    size_t inputs, outputs, class_count;
    double classes[SYM_MAX_CLASSES];
    struct schema *schema; /* the names and labels, which only api/ knows */

    uint8_t *payload;
    size_t payload_size;

    tree_formula *trees; /* the outputs, then the frontier */
    size_t frontier_count;
    bool has_errors; /* the constants' standard errors are known */
    constant_names constant_names;

    bool legacy, hierarchical;
    size_t archive_capacity; /* this and the penalty are 0 in a legacy model */
    double penalty;
    family_head heads[SYM_MAX_CLASSES];
};

static inline size_t sym_head_count(size_t class_count) {
    return class_count > 2 ? class_count : 1;
}

/* The position, among the classes, of the one that a head speaks for. */
static inline size_t sym_head_class(size_t class_count, size_t head) {
    return class_count == 2 ? 1 : head;
}

static inline bool sym_is_family(const basis_sym_model *model) {
    return model->selected.strategy == STRATEGY_FAMILY;
}

/* Those that an index names: the outputs, then the frontier of trees. */
static inline size_t sym_formula_count(const basis_sym_model *model) {
    return model->outputs + model->frontier_count;
}

static inline size_t sym_frontier_length(const basis_sym_model *model) {
    size_t count = model->frontier_count;
    for (size_t head = 0; head < model->outputs; head++)
        count += model->heads[head].archived;
    return count;
}

/* Holds a copy of the payload, and no formulas yet. */
basis_sym_model *sym_model_new(job *work, sym_selection selected, const uint8_t *payload,
                               size_t size);
/* A copy of a tree model in scratch memory, whose formulas may be edited and written anew. They
 * only borrow their uncertainty. */
basis_sym_model *model_draft(job *work, const basis_sym_model *model);
/* Gives a new family model the standard errors of the one that it was made from, if any. */
void model_copy_family_errors(job *work, basis_sym_model *model, const basis_sym_model *source);
void sym_model_free(basis_sym_model *model);
/* Frees the model and gives NULL if the job has failed. */
basis_sym_model *sym_model_if_ok(job *work, basis_sym_model *model);

#endif
