#include "symbolic/templates/misspelling.h"

#include <stdio.h>
#include <string.h>

/* Shorter names are symbols, such as m beside M or k1 beside k2. */
enum { WORD_LENGTH = 3 };
/* Each this many letters allow one more slip. */
enum { LETTERS_PER_SLIP = 8 };

static bool starts_alike(const char *a, const char *b, size_t count) {
    char first[CONSTANT_NAME_SIZE], second[CONSTANT_NAME_SIZE];
    size_t length;
    snprintf(first, sizeof first, "%.*s", (int)count, a);
    snprintf(second, sizeof second, "%.*s", (int)count, b);
    return name_distance(first, second, &length) == 0;
}

/* As conc0 is of conc: the usual name for a reference value. */
static bool is_numbered(const char *constant, const char *column) {
    size_t stem = strlen(column);
    return strncmp(constant, column, stem) == 0 &&
           !constant[stem + strspn(constant + stem, DIGITS "_")];
}

bool may_be_misspelt(const char *constant, const char *column, bool column_is_read) {
    size_t length, distance = name_distance(constant, column, &length), own = strlen(constant);
    if (own < WORD_LENGTH || strlen(column) < WORD_LENGTH)
        return distance == 0 && !column_is_read;
    bool near = distance <= 1 + length / LETTERS_PER_SLIP;
    if (column_is_read)
        return near && starts_alike(constant, column, 1) && !is_numbered(constant, column) &&
               (distance == 0 || length > WORD_LENGTH);
    return near || starts_alike(constant, column, own);
}
