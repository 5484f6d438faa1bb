#include "symbolic/model/unit_symbols.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"

typedef struct known_symbol {
    char text[4];
    unit_meaning meaning;
} known_symbol;

/* clang-format off */
static const known_symbol PREFIXED[] = {
    {"g", {1e-3, {1}}}, {"m", {1, {0, 1}}}, {"s", {1, {0, 0, 1}}}, {"A", {1, {0, 0, 0, 1}}},
    {"K", {1, {[4] = 1}}}, {"mol", {1, {[5] = 1}}}, {"cd", {1, {[6] = 1}}},
    {"rad", {1, {0}}}, {"sr", {1, {0}}}, {"Hz", {1, {0, 0, -1}}}, {"Bq", {1, {0, 0, -1}}},
    {"N", {1, {1, 1, -2}}}, {"Pa", {1, {1, -1, -2}}}, {"J", {1, {1, 2, -2}}}, {"W", {1, {1, 2, -3}}},
    {"C", {1, {0, 0, 1, 1}}}, {"V", {1, {1, 2, -3, -1}}}, {"F", {1, {-1, -2, 4, 2}}},
    {"ohm", {1, {1, 2, -3, -2}}}, {"\xCE\xA9", {1, {1, 2, -3, -2}}}, {"S", {1, {-1, -2, 3, 2}}},
    {"Wb", {1, {1, 2, -2, -1}}}, {"T", {1, {1, 0, -2, -1}}}, {"H", {1, {1, 2, -2, -2}}},
    {"L", {1e-3, {0, 3}}}, {"l", {1e-3, {0, 3}}}, {"M", {1e3, {0, -3, [5] = 1}}},
    {"eV", {1.602176634e-19, {1, 2, -2}}}, {"Wh", {3600, {1, 2, -2}}}, {"cal", {4.184, {1, 2, -2}}},
    {"bar", {1e5, {1, -1, -2}}}};
static const known_symbol UNPREFIXED[] = {
    {"min", {60, {0, 0, 1}}}, {"h", {3600, {0, 0, 1}}}, {"day", {86400, {0, 0, 1}}},
    {"atm", {101325, {1, -1, -2}}}, {"deg", {0.017453292519943295, {0}}}, {"%", {0.01, {0}}}};
static const struct { char text[3]; int8_t power; } PREFIXES[] = {
    {"f", -15}, {"p", -12}, {"n", -9}, {"u", -6}, {"\xC2\xB5", -6}, {"\xCE\xBC", -6}, {"m", -3},
    {"c", -2}, {"d", -1}, {"h", 2}, {"k", 3}, {"M", 6}, {"G", 9}, {"T", 12}};
/* clang-format on */

static unit_meaning look_up(const known_symbol *list, size_t count, const char *symbol) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].text, symbol) == 0)
            return list[i].meaning;
    return (unit_meaning){0};
}

unit_meaning meaning_of_symbol(const char *symbol) {
    unit_meaning found = look_up(UNPREFIXED, COUNT_OF(UNPREFIXED), symbol);
    if (found.size == 0)
        found = look_up(PREFIXED, COUNT_OF(PREFIXED), symbol);
    for (size_t i = 0; i < COUNT_OF(PREFIXES) && found.size == 0; i++) {
        size_t length = strlen(PREFIXES[i].text);
        if (strncmp(symbol, PREFIXES[i].text, length) != 0)
            continue;
        found = look_up(PREFIXED, COUNT_OF(PREFIXED), symbol + length);
        found.size *= pow(10, PREFIXES[i].power);
    }
    return found;
}
