/* strtod would follow the locale. */
#include "symbolic/model/decimal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Up to 10^22, a power of ten is exact in float64. */
enum { KEPT_DIGITS = 19, EXACT_TENS = 22, LARGEST_EXPONENT = 100000 };

/* digits × 10^shift */
typedef struct decimal {
    uint64_t digits;
    int count;
    long shift;
} decimal;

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

static size_t read_decimal(const char *text, decimal *number) {
    size_t at = 0, whole = strspn(text, DIGITS);
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
    *number = (decimal){0};
    if (whole + fraction == 0)
        return 0;
    for (size_t end = whole + (text[whole] == '.') + fraction; at < end; at++) {
        if (at == whole)
            continue;
        number->shift += (number->count == KEPT_DIGITS) - (at > whole);
        if (number->count < KEPT_DIGITS) {
            number->digits = 10 * number->digits + (uint64_t)(text[at] - '0');
            number->count += number->digits > 0;
        }
    }
    if (text[at] != 'e' && text[at] != 'E')
        return at;
    bool negative = text[at + 1] == '-';
    long exponent = 0;
    for (size_t i = at + 1 + (negative || text[at + 1] == '+'); text[i] >= '0' && text[i] <= '9';
         at = ++i)
        exponent = exponent < LARGEST_EXPONENT ? 10 * exponent + (text[i] - '0') : exponent;
    number->shift += negative ? -exponent : exponent;
    return at;
}

/* In units of the last of KEPT_DIGITS, which `number` has in full. */
static uint64_t distance(double value, decimal number) {
    char text[40], plain[40];
    snprintf(text, sizeof text, "%.*e", KEPT_DIGITS - 1, value);
    const char *rest = strpbrk(text + 1, DIGITS);
    decimal own;
    snprintf(plain, sizeof plain, "%c.%s", text[0], rest ? rest : "");
    if (!read_decimal(plain, &own))
        return UINT64_MAX;
    if (own.shift == number.shift + 1 && own.digits < UINT64_MAX / 10)
        own.digits *= 10;
    else if (own.shift == number.shift - 1)
        own.digits /= 10;
    else if (own.shift != number.shift)
        return UINT64_MAX;
    return own.digits > number.digits ? own.digits - number.digits : number.digits - own.digits;
}

static double power_of_ten(long exponent) {
    double power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* One rounding if both factors are exact. Otherwise an estimate moves to its nearest neighbour. */
static double value_of(decimal number) {
    double digits = (double)number.digits;
    if (number.digits == 0)
        return 0;
    if (digits < 0x1p53 && number.shift >= -EXACT_TENS && number.shift <= EXACT_TENS)
        return number.shift < 0 ? digits / power_of_ten(-number.shift)
                                : digits * power_of_ten(number.shift);
    long half = number.shift / 2;
    double value = digits * pow(10, (double)half) * pow(10, (double)(number.shift - half));
    for (; number.count < KEPT_DIGITS; number.count++)
        number.digits *= 10, number.shift--;
    for (int up = 0; up < 2; up++)
        while (distance(nextafter(value, up ? INFINITY : 0), number) < distance(value, number))
            value = nextafter(value, up ? INFINITY : 0);
    return value;
}

size_t read_number(const char *text, double *value) {
    decimal number;
    size_t length = read_decimal(text, &number);
    *value = value_of(number);
    return length;
}
