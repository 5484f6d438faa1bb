/* Numbers as people and spreadsheets write them: 1.234,50 or 12% or ($30). */
#ifndef BASIS_DATA_NUMERALS_H
#define BASIS_DATA_NUMERALS_H

#include "data/spellings.h"

/* All that one text can mean. */
typedef struct numeral {
    double by_point, by_comma; /* its value with each as the decimal mark; NAN if it has none */
    bool has_point, has_comma;
    bool ends_in_zero;
    bool is_money; /* the unit is a currency */
    bool is_code;  /* a number would lose its leading zeros or its last digits */
    bool is_bound; /* such as "<5", which is not one value */
    char unit[UNIT_BYTES];
} numeral;

/* False if a trimmed text is no number in any spelling. True and false are 1 and 0, and 12% is
 * 0.12. */
bool numeral_of(slice text, numeral *found);

/* Its value in a column with this spelling; NAN if it has none, or two. */
double number_of_text(slice text, const spelling *spelt);

#endif
