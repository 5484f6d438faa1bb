/* The JSON through which the bindings learn names and facts. basis.h lists the keys. */
#ifndef BASIS_API_DESCRIBE_H
#define BASIS_API_DESCRIBE_H

#include "base/bytes.h"
#include "model/effect.h"

void describe_kind(writer *out, basis_kind kind);
void describe_model(writer *out, const basis_model *model);

/* The members feature_names and labels. */
void describe_names(writer *out, const schema *table);
void describe_effect(writer *out, const schema *table, const effect_grid *found);

/* The members of an open object that say how a column is read. */
void describe_column(writer *out, const column_schema *column);

/* By its name, or else by its position. */
void describe_column_name(writer *out, const char *key, const schema *table, size_t column);
/* A list, row after row; null for a matrix that is not there. */
void json_matrix(writer *out, const char *key, dense values);

#endif
