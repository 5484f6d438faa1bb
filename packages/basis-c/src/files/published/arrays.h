/* The arrays that every format shares. */
#ifndef BASIS_FILES_PUBLISHED_ARRAYS_H
#define BASIS_FILES_PUBLISHED_ARRAYS_H

#include "files/published/header.h"

void write_coefficients(writer *out, const basis_model *model);
void read_table(reader *in, basis_model *model, const header *head, const input_metric *metric);
void read_whitening(reader *in, basis_model *model);
void read_coefficients(reader *in, basis_model *model);
void read_labels(reader *in, basis_model *model);

#endif
