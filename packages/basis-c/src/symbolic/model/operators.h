/* The operators that a search may use, from a preset or a list. */
#ifndef BASIS_SYMBOLIC_MODEL_OPERATORS_H
#define BASIS_SYMBOLIC_MODEL_OPERATORS_H

#include "params/document.h"
#include "symbolic/model/parameters.h"

/* Both give a bit per tree_op or family_op. `preset` is SYM_SET_BASIC or one of its kin. */
unsigned operators_of_preset(sym_strategy strategy, size_t preset);
unsigned operators_of_list(job *work, sym_strategy strategy, const entry *list);

#endif
