/* The parameters of a basis model as its caller gave them, lists included. */
#ifndef BASIS_PARAMS_PARAMETERS_H
#define BASIS_PARAMS_PARAMETERS_H

#include "params/params.h"
#include "params/scalar.h"

typedef struct parameters {
    settings given;
    basis_document *class_weights; /* a list of [label, weight], or NULL */
    basis_document *categorical;   /* a list of names and positions, or NULL */
    basis_document *monotonic;     /* a list of [name or position, 1 or −1], or NULL */
    basis_document *text;          /* as categorical */
    basis_document *time;          /* a name, a position or false; or NULL */
    basis_document *exposure;      /* a name or a position, or NULL */
} parameters;

/* Applies every rule that needs no data. `object` may be NULL. Free the result even on failure. */
parameters parameters_read(job *work, basis_kind kind, const entry *object);
void parameters_assign(job *work, parameters *params, const char *name, const entry *value);
parameters parameters_copy(job *work, const parameters *params);
void parameters_free(parameters *params);

/* The value of a parameter that is a list or a column; NULL if it is unset, or is any other. */
const entry *parameter_document(const parameters *params, param_id id);

static inline bool parameters_constrain(const parameters *params) {
    return params->monotonic && document_value(params->monotonic)->children > 0;
}

/* Adds an object of the parameters but n_jobs, in snake_case. */
void document_add_parameters(job *work, basis_document *document, const char *key,
                             const parameters *params, bool with_defaults);

/* Whether a list holds pairs of a key and a value, whose keys are distinct scalars. */
bool is_pair_list(job *work, const entry *list);

static inline const entry *pair_value(const entry *pair) {
    return pair + 1 + pair[1].span;
}

#endif
