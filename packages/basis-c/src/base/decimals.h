/* From decimal digits to the nearest double, whatever the locale. */
#ifndef BASIS_BASE_DECIMALS_H
#define BASIS_BASE_DECIMALS_H

#include "base/text.h"

/* The digits of the text as one whole number, times 10 to the exponent. Other characters, such as
 * separators, are passed over. */
double decimal_value(slice digits, long exponent);

#endif
