#include "data/factor.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"

enum { FIRST_CAPACITY = 16, INT64_TEXT = 21 };

/* A hash table with linear probing, at most half full, of the numbers that have been met. */
typedef struct number_set {
    uint64_t *numbers; /* the bits of an int64 if the column has those, and else of a double */
    uint32_t *slots;   /* a position in `numbers`, plus one */
    size_t count, capacity;
} number_set;

static uint32_t *slot_of(const number_set *set, uint64_t bits) {
    size_t mask = 2 * set->capacity - 1, at = (size_t)random_raw(&(random_stream){bits}) & mask;
    while (set->slots[at] && set->numbers[set->slots[at] - 1] != bits)
        at = (at + 1) & mask;
    return &set->slots[at];
}

static bool grow(job *work, number_set *set) {
    number_set grown = {.capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY};
    grown.numbers = memory_new(work, grown.capacity, 1, sizeof *grown.numbers);
    grown.slots = memory_new(work, grown.capacity, 2, sizeof *grown.slots);
    while (job_ok(work) && grown.count < set->count) {
        uint32_t *slot = slot_of(&grown, set->numbers[grown.count]);
        grown.numbers[grown.count] = set->numbers[grown.count];
        *slot = (uint32_t)++grown.count;
    }
    memory_free(set->numbers);
    memory_free(set->slots);
    *set = grown;
    return job_ok(work);
}

/* −1 for a missing number. */
static int32_t code_number(job *work, number_set *set, const basis_column *column, size_t row) {
    double number = column_number(column, row) + 0.0; /* never -0 */
    if (isnan(number) || (set->count == set->capacity && !grow(work, set)))
        return -1;
    if (column->text_count + set->count >= INT32_MAX)
        return job_reject(work, "a column has more than %d distinct values", INT32_MAX) - 1;
    uint64_t bits;
    memcpy(&bits, column->dtype == BASIS_INT64 ? column_cell(column, row) : &number, sizeof bits);
    uint32_t *slot = slot_of(set, bits);
    if (!*slot) {
        set->numbers[set->count] = bits;
        *slot = (uint32_t)++set->count;
    }
    return (int32_t)(column->text_count + *slot - 1);
}

static scalar scalar_of_bits(job *work, const basis_column *column, uint64_t bits) {
    int64_t whole;
    double number;
    memcpy(&whole, &bits, sizeof whole);
    memcpy(&number, &bits, sizeof number);
    if (column->dtype == BASIS_INT64)
        number = (double)whole;
    if (column->type == BASIS_BOOLEANS)
        return (scalar){SCALAR_BOOLEAN, number != 0, NULL};
    bool rounded = column->dtype == BASIS_INT64 && fabs(number) > MAX_REAL;
    char *digits = rounded ? scratch_new(work, INT64_TEXT, 1, 1) : NULL;
    if (!digits)
        return scalar_of_number(work, number);
    snprintf(digits, INT64_TEXT, "%" PRId64, whole);
    return (scalar){SCALAR_DIGITS, number, digits};
}

static void list_values(job *work, const basis_column *column, const number_set *set,
                        factor *found) {
    size_t count = column->text_count + set->count;
    found->values = scratch_new(work, count, 1, sizeof *found->values);
    const char *text = column->texts;
    for (size_t v = 0; v < count && job_ok(work); v++) {
        scalar *value = &found->values[v].value;
        if (v >= column->text_count) {
            *value = scalar_of_bits(work, column, set->numbers[v - column->text_count]);
            continue;
        }
        *value = (scalar){SCALAR_TEXT, 0, text};
        if (column->type == BASIS_INTEGERS && !scalar_of_digits(text, value))
            job_reject(work, "%s is not a whole number of at most 309 digits",
                       phrase_quoted(text, "'").text);
        text += strlen(text) + 1;
    }
    found->count = job_ok(work) ? count : 0;
}

factor factor_of(job *work, const basis_column *column, const dataset *rows) {
    int32_t *codes = column->data ? scratch_new(work, rows->x->rows, 1, sizeof *codes) : NULL;
    factor found = {.codes = column->data ? codes : column->codes};
    number_set set = {0};
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        size_t row = dataset_source_row(rows, i);
        int32_t code = column->codes ? column->codes[row] : -1;
        if (code >= 0 && (size_t)code >= column->text_count)
            job_reject(work, "a column has the code %d at row %zu, but only %zu texts", (int)code,
                       row, column->text_count);
        if (codes)
            codes[row] = code >= 0 ? code : code_number(work, &set, column, row);
    }
    list_values(work, column, &set, &found);
    memory_free(set.numbers);
    memory_free(set.slots);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        int32_t code = factor_code(&found, dataset_source_row(rows, i));
        factor_value *value = code < 0 ? &found.missing : &found.values[code];
        if (value->rows++ == 0)
            value->first_row = dataset_source_row(rows, i);
    }
    return found;
}

factor factor_of_texts(job *work, const basis_column *column, const dataset *rows) {
    basis_column texts = *column;
    texts.data = NULL;
    return column->codes && column->type != BASIS_INTEGERS ? factor_of(work, &texts, rows)
                                                           : (factor){0};
}
