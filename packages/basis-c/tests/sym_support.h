/* What the symbolic tests share. */
#ifndef BASIS_TESTS_SYM_SUPPORT_H
#define BASIS_TESTS_SYM_SUPPORT_H

#include "support.h"
#include "symbolic/model/sym_model.h"

/* Loose JSON, in which quotes and commas are optional: "{terms: 3 operators: [sin 2]}". Texts have
 * no escapes. The caller frees the result. */
__attribute__((format(printf, 1, 2))) basis_document *parse_document(const char *format, ...);

/* `params` is the inside of an object. The model is freed at once if `model` is NULL. */
basis_status sym_try_fit(basis_kind kind, const char *params, table rows, int threads,
                         basis_sym_model **model);

/* These check that the call succeeds, and stop the test if there is no model. */
basis_sym_model *sym_fitted(basis_kind kind, const char *params, table rows);
dense sym_outputs(const basis_sym_model *model, basis_output output, dense x);
payload sym_saved(const basis_sym_model *model);
/* Fits, saves and frees. */
payload sym_fitted_bytes(basis_kind kind, const char *params, table rows, int threads);
/* Moves a result of the API into scratch memory. */
const char *kept_text(char *text);

/* The format's rules, written plainly, on one row. */
double plain_tree(const tree_node *nodes, size_t at, const double *row);
void plain_terms(const family_formula *formula, const double *row, size_t inputs, double *terms);
double plain_sum(const family_formula *formula, const double *row, size_t inputs);

/* Three inputs between −2 and 2, and y = 1.5·x0·x1 + sin(2.3·x2 + 0.4) + noise·N(0, 1). */
table draw_law(size_t rows, double noise);

#endif
