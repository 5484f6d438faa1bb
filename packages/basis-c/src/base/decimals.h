/* From decimal digits to the nearest double, whatever the locale. */
#ifndef BASIS_BASE_DECIMALS_H
#define BASIS_BASE_DECIMALS_H

#include "base/text.h"

/* The digits of the text as one whole number, times 10 to the exponent. Other characters, such as
 * separators, are passed over. */
double decimal_value(slice digits, long exponent);

/* Takes the like of e-5 from the start of a text. 0 if there is none. */
long skip_exponent(slice *text);

#endif
