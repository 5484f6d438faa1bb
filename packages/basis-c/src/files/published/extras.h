/* What a published payload, or BAS3, has no room for, under its manifest's key `basis`. */
#ifndef BASIS_FILES_PUBLISHED_EXTRAS_H
#define BASIS_FILES_PUBLISHED_EXTRAS_H

#include "model/model.h"

/* Adds that key to an open object, unless it would be empty. */
void extras_add(job *work, basis_document *manifest, const basis_model *model);
/* Completes a model that was just read, and has a bare schema. `manifest` may be NULL. */
void extras_read(job *work, const entry *manifest, basis_model *model);
/* For a new model. One that needs no key at all keeps the very file that wlearn-basis 0.1.0 writes,
 * which has no typical values. It drops its own, so that saving cannot change a prediction. */
void extras_settle(job *work, basis_model *model);

/* The names and labels alone, which is all that a symbolic model has. */
void extras_add_names(job *work, basis_document *manifest, const schema *table);
void extras_read_names(job *work, const entry *manifest, basis_kind kind, size_t columns,
                       const double *classes, size_t class_count, schema *table);

/* How many names the manifest lists. */
size_t extras_name_count(const entry *manifest);

#endif
