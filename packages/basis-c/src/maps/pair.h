/* A variable that is made of two others, a and b. */
#ifndef BASIS_MAPS_PAIR_H
#define BASIS_MAPS_PAIR_H

#include "maps/variable.h"

/* Payloads store these numbers. The first three are numbers, held within `low` and `high`. */
typedef enum pair_form {
    PAIR_DIFFERENCE,
    PAIR_RATIO,
    PAIR_PRODUCT,
    /* A level for each listed combination of the sides' codes. A side's code is its level, or else
     * the number of its borders below it. A gap has the code after the last. */
    PAIR_CROSS,
    /* The level of a. An effect multiplies that level's value by b, held within `low` and `high`
     * and standardised, so each level has a slope of its own. */
    PAIR_SLOPE,
    PAIR_FORMS
} pair_form;

/* One block of memory. */
typedef struct variable_pair {
    pair_form form;
    variable sides[2];
    double low, high, centre, gain;
    size_t levels;
    /* Of a cross: each side's borders, and its codes with that of a gap. */
    size_t border_counts[2], code_counts[2];
    double numbers[]; /* both sides' borders, and then each level's key, all ascending */
} variable_pair;

static inline size_t pair_bytes(const variable_pair *of) {
    size_t count =
        of->form == PAIR_CROSS ? of->border_counts[0] + of->border_counts[1] + of->levels : 0;
    return sizeof *of + count * sizeof(double);
}

static inline double pair_combine(pair_form form, double a, double b) {
    return form == PAIR_DIFFERENCE ? a - b : form == PAIR_RATIO ? a / b : a * b;
}

/* One side's code in a cross. `borders` are that side's, and are NULL if it has levels. */
size_t cross_code(const double *borders, size_t code_count, double value);

/* From the sides' values. */
double pair_value_of(const variable_pair *of, double a, double b);
/* What an effect's value is multiplied by: 1 unless the variable is a slope. */
double pair_factor(const variable *of, variable_cells cells);
/* That of a number's value, or of a slope's factor, with respect to one cell. */
double pair_derivative(const variable_pair *of, variable_cells cells, int side);

void pair_write(writer *out, const variable_pair *of);
/* For memory_free, even after a failure. */
variable_pair *pair_read(reader *in, const schema *table);

#endif
