/* Columns that vary too little for a family's constants to bring them to a usable size. They may
 * stand beside the others as long as the fit has no need of them. */
#ifndef BASIS_SYMBOLIC_PROBLEM_FAINT_H
#define BASIS_SYMBOLIC_PROBLEM_FAINT_H

#include "symbolic/problem/problem.h"

/* Of a column's range. Its inverse leaves a family's float32 some room. */
#define FAINT_RANGE 1e-35

/* Records them before any rounding, and refuses a table in which nothing else varies. */
void find_faint_columns(job *work, sym_problem *problem);
/* Refuses a fit whose errors may depend on one of them. */
void check_faint_columns(job *work, sym_problem *problem, const basis_sym_model *model);

#endif
