/* One value as callers hold it: a label, or what a cell holds. */
#ifndef BASIS_PARAMS_SCALAR_H
#define BASIS_PARAMS_SCALAR_H

#include "params/document.h"

typedef enum {
    SCALAR_BOOLEAN,
    SCALAR_NUMBER,
    SCALAR_DIGITS, /* a whole number beyond ±MAX_REAL: exactly in `text`, roughly in `number` */
    SCALAR_TEXT
} scalar_type;

typedef struct scalar {
    scalar_type type;
    double number;
    const char *text;
} scalar;

/* Any digits are in scratch memory. */
scalar scalar_of_number(job *work, double number);
/* False unless the text is a whole number in its shortest spelling. */
bool scalar_of_digits(const char *digits, scalar *value);
/* False unless the entry, which may be NULL, is a label as basis.h spells them. */
bool scalar_of_entry(job *work, const entry *item, scalar *value);
void document_add_scalar(job *work, basis_document *document, scalar value);

/* Numbers, among which false and true are 0 and 1, come before texts. */
int scalar_compare(scalar a, scalar b);
/* Whether both are booleans, both numbers or both texts. */
bool scalars_are_alike(scalar a, scalar b);
phrase phrase_of_scalar(scalar value);

typedef struct placed_scalar {
    scalar value;
    size_t place;
} placed_scalar;

/* The values in ascending order with the places they came from, in scratch memory. */
placed_scalar *scalars_sorted(job *work, const scalar *values, size_t count);
/* The place of an equal value, or `count`. */
size_t scalars_find(const placed_scalar *sorted, size_t count, scalar value);
bool scalars_are_distinct(job *work, const scalar *values, size_t count);

#endif
