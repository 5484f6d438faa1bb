/* Models that use another entry of the frontier. */
#ifndef BASIS_SYMBOLIC_FITTING_SELECTION_H
#define BASIS_SYMBOLIC_FITTING_SELECTION_H

#include "symbolic/model/sym_model.h"

/* The entry replaces the formula of its own class, or all of a transformer's. */
basis_sym_model *model_select(job *work, const basis_sym_model *model, size_t index);

#endif
