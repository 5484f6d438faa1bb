#include "params/scalar.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

/* Enough for any whole float64. */
enum { MAX_DIGITS = 309 };

scalar scalar_of_number(job *work, double number) {
    scalar value = {SCALAR_NUMBER, number + 0.0, NULL}; /* never -0 */
    bool large = isfinite(number) && fabs(number) > MAX_REAL;
    char *digits = large ? scratch_new(work, MAX_DIGITS + 2, 1, 1) : NULL;
    if (!digits)
        return value;
    snprintf(digits, MAX_DIGITS + 2, "%.0f", number);
    return (scalar){SCALAR_DIGITS, number, digits};
}

bool scalar_of_digits(const char *text, scalar *value) {
    slice rest = slice_of(text);
    bool negative = slice_skip(&rest, "-");
    slice digits = slice_skip_digits(&rest);
    if (rest.length || digits.length < 1 || digits.length > MAX_DIGITS ||
        (digits.at[0] == '0' && (negative || digits.length > 1)))
        return false;
    double size = 0;
    for (size_t i = 0; i < digits.length; i++)
        size = fma(10, size, digits.at[i] - '0');
    bool large = size > MAX_REAL;
    *value = (scalar){large ? SCALAR_DIGITS : SCALAR_NUMBER, negative ? -size : size,
                      large ? text : NULL};
    return true;
}

bool scalar_of_entry(job *work, const entry *item, scalar *value) {
    const entry *digits = entry_member(item, "integer");
    if (entry_is(digits, BASIS_TEXT) && item->children == 1)
        return scalar_of_digits(digits->text, value);
    if (entry_is(item, BASIS_TEXT))
        *value = (scalar){SCALAR_TEXT, 0, item->text};
    else if (entry_is(item, BASIS_BOOLEAN))
        *value = (scalar){SCALAR_BOOLEAN, item->number != 0, NULL};
    else
        *value = scalar_of_number(work, entry_number(item));
    return isfinite(value->number);
}

void document_add_scalar(job *work, basis_document *document, scalar value) {
    if (value.type == SCALAR_DIGITS) {
        document_open(work, document, NULL, BASIS_OBJECT);
        document_add(work, document, "integer", BASIS_TEXT, value.text, 0);
        document_close(work, document);
        return;
    }
    basis_item type = value.type == SCALAR_TEXT             ? BASIS_TEXT
                      : value.type == SCALAR_BOOLEAN        ? BASIS_BOOLEAN
                      : value.number == floor(value.number) ? BASIS_INTEGER
                                                            : BASIS_REAL;
    document_add(work, document, NULL, type, value.text, value.number);
}

int scalar_compare(scalar a, scalar b) {
    if (a.type == SCALAR_TEXT || b.type == SCALAR_TEXT)
        return a.type == b.type        ? slice_compare(slice_of(a.text), slice_of(b.text))
               : a.type == SCALAR_TEXT ? 1
                                       : -1;
    if (!a.text || !b.text || (a.number < 0) != (b.number < 0))
        return (a.number > b.number) - (a.number < b.number);
    size_t a_length = strlen(a.text), b_length = strlen(b.text);
    int larger = a_length == b_length ? strcmp(a.text, b.text) : a_length > b_length ? 1 : -1;
    return a.number < 0 ? -larger : larger;
}

bool scalars_are_alike(scalar a, scalar b) {
    return (a.type == SCALAR_TEXT) == (b.type == SCALAR_TEXT) &&
           (a.type == SCALAR_BOOLEAN) == (b.type == SCALAR_BOOLEAN);
}

phrase phrase_of_scalar(scalar value) {
    static const char *const TRUTH[] = {CALLERS_NAME("False", "false"),
                                        CALLERS_NAME("True", "true")};
    if (value.type == SCALAR_BOOLEAN)
        return phrase_quoted(TRUTH[value.number != 0], "");
    if (value.text)
        return phrase_quoted(value.text, value.type == SCALAR_TEXT ? "'" : "");
    phrase shown;
    snprintf(shown.text, sizeof shown.text, value.number == floor(value.number) ? "%.0f" : "%.15g",
             value.number);
    return isinf(value.number) ? (phrase){"infinity"} : shown;
}

static int compare_placed(const void *a, const void *b) {
    return scalar_compare(((const placed_scalar *)a)->value, ((const placed_scalar *)b)->value);
}

placed_scalar *scalars_sorted(job *work, const scalar *values, size_t count) {
    placed_scalar *sorted = scratch_new(work, count, 1, sizeof *sorted);
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (placed_scalar){values[i], i};
    qsort(sorted, count, sizeof *sorted, compare_placed);
    return sorted;
}

size_t scalars_find(const placed_scalar *sorted, size_t count, scalar value) {
    const placed_scalar *found =
        bsearch(&(placed_scalar){value, 0}, sorted, count, sizeof *sorted, compare_placed);
    return found ? found->place : count;
}

bool scalars_are_distinct(job *work, const scalar *values, size_t count) {
    const placed_scalar *sorted = scalars_sorted(work, values, count);
    for (size_t i = 1; i < count && sorted; i++)
        if (compare_placed(&sorted[i - 1], &sorted[i]) == 0)
            return false;
    return sorted != NULL;
}
