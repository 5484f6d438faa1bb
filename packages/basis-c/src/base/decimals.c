#include "base/decimals.h"

#include <math.h>
#include <stdlib.h>

/* A double holds 15 digits and 10^22 exactly, so their product or quotient is rounded only once.
 * Digits after the 64th could matter only to a number that was made to lie between two doubles. */
enum { EXACT_DIGITS = 15, EXACT_TENS = 22, KEPT_DIGITS = 64, EXPONENT_DIGITS = 6 };

double decimal_value(slice digits, long exponent) {
    char plain[KEPT_DIGITS + EXPONENT_DIGITS + 3];
    size_t count = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!is_digit(digits.at[i]) || (count == 0 && digits.at[i] == '0'))
            continue;
        if (count < KEPT_DIGITS)
            plain[count++] = digits.at[i];
        else
            exponent++;
    }
    long size = labs(exponent) < 999999 ? labs(exponent) : 999999;
    if (count <= EXACT_DIGITS && size <= EXACT_TENS) {
        double whole = digits_value((slice){plain, count}), power = 1;
        while (size-- > 0)
            power *= 10;
        return exponent < 0 ? whole / power : whole * power;
    }
    /* Only the decimal point of strtod follows the locale, and this text has none. */
    plain[count++] = 'e';
    plain[count++] = exponent < 0 ? '-' : '+';
    for (size_t i = EXPONENT_DIGITS; i-- > 0; size /= 10)
        plain[count + i] = (char)('0' + size % 10);
    plain[count + EXPONENT_DIGITS] = 0;
    return strtod(plain, NULL);
}

long skip_exponent(slice *text) {
    slice rest = *text;
    if (!slice_skip(&rest, "e") && !slice_skip(&rest, "E"))
        return 0;
    bool negative = !slice_skip(&rest, "+") && slice_skip(&rest, "-");
    slice digits = slice_skip_digits(&rest);
    if (!digits.length)
        return 0;
    long size = (long)fmin(digits_value(digits), 99999);
    *text = rest;
    return negative ? -size : size;
}
