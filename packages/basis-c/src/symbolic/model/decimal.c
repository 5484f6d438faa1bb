#include "symbolic/model/decimal.h"

#include <stdio.h>
#include <string.h>

#include "base/decimals.h"

void write_number(writer *out, double value, int digits) {
    char text[40];
    snprintf(text, sizeof text, "%.*g", digits, value);
    /* The locale may have spelt the point otherwise. */
    size_t head = strspn(text, "-" DIGITS);
    if (text[head] && text[head] != 'e')
        write_text(out, "%.*s.%s", (int)head, text, strpbrk(text + head, DIGITS));
    else
        write_text(out, "%s", text);
}

size_t read_number(const char *text, double *value) {
    size_t whole = strspn(text, DIGITS);
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
    slice digits = {text, whole + fraction ? whole + (text[whole] == '.') + fraction : 0};
    slice rest = {text + digits.length,
                  digits.length ? strspn(text + digits.length, "eE+-" DIGITS) : 0};
    *value = decimal_value(digits, skip_exponent(&rest) - (long)fraction);
    return (size_t)(rest.at - text);
}
