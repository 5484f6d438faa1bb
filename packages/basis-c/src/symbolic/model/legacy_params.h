/* Parameters and values that only the programs and files of the published wlearn-sym use. */
#ifndef BASIS_SYMBOLIC_MODEL_LEGACY_PARAMS_H
#define BASIS_SYMBOLIC_MODEL_LEGACY_PARAMS_H

#include "symbolic/model/settings.h"

/* Those that mean nothing to either search, in both spellings. The list ends with NULL. */
extern const char *const SYM_REFUSED[][2];
/* Fails if the name is one of them. */
bool legacy_check_name(job *work, const char *name);

/* What the choice of `engine` selects. It must agree with the choices of strategy and backend. Each
 * is −1 if it is not given. */
bool legacy_select(job *work, const entry *params, int engine, int strategy, int backend,
                   sym_selection *selected);

/* Replaces the other names of a value by its own. */
void legacy_resolve_aliases(sym_settings *set);

#endif
