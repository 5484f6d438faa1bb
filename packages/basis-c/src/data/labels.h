/* Class labels, and the codes that stand for them. Whole numbers within int32 are their own codes.
 * Any other labels are listed in a table, and their codes are positions in it. */
#ifndef BASIS_DATA_LABELS_H
#define BASIS_DATA_LABELS_H

#include "base/order.h"
#include "data/dataset.h"
#include "data/factor.h"

label_table label_table_new(job *work, const scalar *values, size_t count);
/* Each of these once, ascending. They are overwritten. Messages call them `name`. */
label_table label_table_sorted(job *work, scalar *labels, size_t used, const char *name);
void label_table_free(label_table *table);
/* From a list of distinct labels of one type. False if it is anything else. */
bool label_table_read(job *work, const entry *list, label_table *table);
/* Whether each of the classes is the code of a label in it. */
bool label_table_covers(const label_table *table, const double *classes, size_t count);
/* Empties a table whose labels can be their own codes. */
void label_table_simplify(label_table *table);
/* Adds a list, or null for an empty table. */
void document_add_labels(job *work, basis_document *document, const char *key,
                         const label_table *table);

/* The next three give one column of codes, in place if the labels allow and else in scratch
 * memory; NULL after a failure. */

/* Also makes the table, in ascending order. */
const basis_matrix *labels_learn(job *work, const basis_matrix *y, const char *name,
                                 label_table *table);
/* Refuses a label that can have no code. */
const basis_matrix *labels_recall(job *work, const basis_matrix *y, const label_table *table);
/* Gives such a label a code that none of the model's classes has. */
const basis_matrix *labels_to_score(job *work, const basis_matrix *y, const label_table *table,
                                    const double *classes, size_t count);

/* The codes and weights of a list of [label, weight], in scratch memory. */
weighted_value *labels_weigh(job *work, const entry *pairs, const label_table *table,
                             size_t *count);

#endif
