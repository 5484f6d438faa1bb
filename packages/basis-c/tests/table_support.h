/* Typed tables for the tests, in scratch memory. */
#ifndef BASIS_TESTS_TABLE_SUPPORT_H
#define BASIS_TESTS_TABLE_SUPPORT_H

#include "maps/variable.h"
#include "sym_support.h"

basis_column number_column(const char *name, const double *values);
/* A NULL cell is missing. The texts are listed in the order in which they first come. */
basis_column text_column(const char *name, const char *const *cells, size_t rows);
/* The same from cells with a bar after each, where "~" is missing. */
basis_column split_column(const char *name, const char *cells, size_t *rows);
const basis_matrix *table_of(const basis_column *columns, size_t cols, size_t rows);
/* One unnamed column of such cells. */
const basis_matrix *split_table(const char *cells);

/* The columns price (with gaps), region and day (ISO text), and a target that needs all three. */
basis_data draw_sales(size_t rows);
/* Only text, y too: numbers with a unit, dates with the day first, times in a zone, and durations.
 */
basis_data spelt_table(void);
/* Sales by note (free text), shop, region, day and hours open. They have a season, a step and, if
 * the rows are days apart and not months, a holiday. */
basis_data draw_panel(size_t times, bool daily);
/* Each in turn. */
const basis_matrix *draw_labels(size_t rows, const char *const *labels, size_t count);

/* `params` is the inside of an object. The model is freed at once if `model` is NULL. */
basis_status try_fit(basis_kind kind, const char *params, basis_data data, basis_model **model);
/* These check that the call succeeds, and stop the test if there is no model. */
basis_model *fit_table(basis_kind kind, const char *params, basis_data data);
/* A solved stream of these rows. */
basis_model *adapted(basis_kind kind, const basis_document *params, basis_data data,
                     const basis_matrix *classes);
dense predict_table(const basis_model *model, const basis_matrix *x);
const char *description(const basis_model *model);
/* The caller frees it. */
basis_document *manifest_document(const basis_model *model);
/* Saves and loads, with the manifest. */
basis_model *reopened(const basis_model *model);
bool payload_has(payload saved, const char *text);

/* Whether a default model's effects have a term of this kind. */
bool effects_have(const basis_model *model, variable_kind kind);

#endif
