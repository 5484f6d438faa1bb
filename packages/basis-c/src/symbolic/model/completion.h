/* The defaults and rules that involve more than one parameter. */
#ifndef BASIS_SYMBOLIC_MODEL_COMPLETION_H
#define BASIS_SYMBOLIC_MODEL_COMPLETION_H

#include "symbolic/model/settings.h"

/* After each given parameter has been read. */
void complete_settings(job *work, const entry *params, sym_settings *set);
/* The defaults that depend on the number of columns. */
void complete_for_table(sym_settings *set, size_t inputs);
/* Turns "auto" into a loss. */
void resolve_loss(sym_settings *set);

#endif
