/* The caller's tables, names and labels, as the numbers and codes that a formula's search takes. */
#ifndef BASIS_API_SYM_TABLES_H
#define BASIS_API_SYM_TABLES_H

#include "data/schema.h"
#include "symbolic/model/sym_model.h"

typedef struct sym_input {
    schema *schema;
    basis_document *document;
    const entry *params; /* with codes for the labels in classes and class_weight */
    basis_data data;
} sym_input;

/* Makes a new schema, and leaves X for the search to read. Without `data`, any labels get stand-in
 * codes, which serve for checking. */
sym_input sym_input_new(job *work, basis_kind kind, const basis_document *params,
                        const basis_data *data);
/* Through a model's schema, with X as its formulas read it. */
sym_input sym_input_for(job *work, const basis_sym_model *model, const basis_document *params,
                        const basis_data *data);
void sym_input_free(sym_input *input);

/* Gives a new model, which may be NULL, its schema. */
basis_sym_model *sym_with_schema(basis_sym_model *model, const schema *table);

#endif
