/* A symbolic model. Fitted or loaded, it is what a reader made of its payload. */
#ifndef BASIS_SYMBOLIC_MODEL_SYM_MODEL_H
#define BASIS_SYMBOLIC_MODEL_SYM_MODEL_H

#include "symbolic/model/family.h"
#include "symbolic/model/settings.h"
#include "symbolic/model/tree.h"

typedef struct family_head {
    size_t archived;
    family_formula *formulas; /* the selected one, then the archive */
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

/* Holds a copy of the payload, and no formulas yet. */
basis_sym_model *sym_model_new(job *work, sym_selection selected, const uint8_t *payload,
                               size_t size);
void sym_model_free(basis_sym_model *model);
/* Frees the model and gives NULL if the job has failed. */
basis_sym_model *sym_model_if_ok(job *work, basis_sym_model *model);

#endif
