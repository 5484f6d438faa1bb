/* Reading the caller's parameters. */
#ifndef BASIS_SYMBOLIC_MODEL_SETTINGS_H
#define BASIS_SYMBOLIC_MODEL_SETTINGS_H

#include "base/json.h"
#include "basis_sym.h"
#include "params/document.h"
#include "symbolic/model/parameters.h"

typedef struct sym_selection {
    sym_strategy strategy;
    sym_backend backend;
} sym_selection;

typedef struct sym_settings {
    basis_kind kind;
    sym_selection selected;
    double values[SYM_PARAM_COUNT]; /* NAN if left to the data, or not honoured */
    unsigned operators;             /* a bit for each tree_op or family_op in use */
    bool learns_noise;              /* a tree's loss "auto": squared errors, weighted by noise.h */
    const struct formula_template *given_template; /* once a search has parsed it; or NULL */
    const struct table_units *units;               /* likewise */
} sym_settings;

/* Applies the selection rules alone. `selected` comes in holding the defaults. */
bool sym_select(job *work, basis_kind kind, const entry *params, sym_selection *selected);
/* Applies every rule. classes and class_weight are checked, but stay in `params`. */
bool sym_settings_read(job *work, basis_kind kind, const entry *params, sym_settings *set);
/* Of a fitted model's parameters, only those that define its split, weights and loss. A file may
 * carry others that a fit would refuse. */
bool sym_settings_recall(job *work, basis_kind kind, sym_selection selected, const entry *params,
                         sym_settings *set);

/* The caller's value under either spelling, or NULL. */
const entry *sym_given(const entry *params, sym_param id);
/* Copies a list of 2 to SYM_MAX_CLASSES distinct finite numbers; gives 0 for anything else. */
size_t sym_read_labels(const entry *list, double *labels);

static inline size_t sym_size(const sym_settings *set, sym_param id) {
    return (size_t)set->values[id];
}

static inline bool sym_is(const sym_settings *set, sym_param id, int choice) {
    return set->values[id] == choice;
}

/* The members strategy and backend. */
void json_selection(writer *out, sym_selection selected);

#endif
