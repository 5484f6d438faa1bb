/* Numbers as text, with a point whatever the locale. */
#ifndef BASIS_SYMBOLIC_MODEL_DECIMAL_H
#define BASIS_SYMBOLIC_MODEL_DECIMAL_H

#include "base/bytes.h"

#define DIGITS "0123456789"

void write_number(writer *out, double value, int digits);
/* Reads an unsigned number, and gives its length: 0 if there is none. What write_number wrote with
 * 17 digits comes back exactly. */
size_t read_number(const char *text, double *value);

#endif
