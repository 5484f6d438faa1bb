#include "data/labels.h"

#include "base/folding.h"
#include "base/memory.h"
#include "data/levels.h"
#include "params/parameters.h"

static const char LABEL_TYPES[] = "labels must be text, booleans or whole numbers";

/* A whole number beyond int32, which therefore is no class. */
static const double NO_CODE = 0x1p32;

label_table label_table_new(job *work, const scalar *values, size_t count) {
    label_table table = {0, memory_new(work, count, 1, sizeof(scalar))};
    for (; table.count < count && job_ok(work); table.count++) {
        scalar *label = &table.values[table.count];
        *label = values[table.count];
        label->text = text_copy(work, label->text, "a label");
    }
    return table;
}

label_table label_table_sorted(job *work, scalar *labels, size_t used, const char *name) {
    size_t count = 0;
    const placed_scalar *sorted = scalars_sorted(work, labels, used);
    for (size_t i = 0; i < used && sorted; i++)
        if (count == 0 || scalar_compare(labels[count - 1], sorted[i].value) != 0)
            labels[count++] = sorted[i].value;
    if (count > MAX_OUTPUTS)
        job_reject(work, "%s has more than %d classes", name, MAX_OUTPUTS);
    return label_table_new(work, labels, count);
}

void label_table_free(label_table *table) {
    for (size_t code = 0; code < table->count; code++)
        memory_free((char *)table->values[code].text);
    memory_free(table->values);
    *table = (label_table){0};
}

bool label_table_read(job *work, const entry *list, label_table *table) {
    bool listed = entry_is(list, BASIS_LIST) && list->children > 0;
    scalar *labels = listed ? scratch_new(work, list->children, 1, sizeof *labels) : NULL;
    size_t count = 0;
    if (!labels)
        return false;
    FOR_EACH_ENTRY(item, list) {
        if (!scalar_of_entry(work, item, &labels[count]) ||
            !scalars_are_alike(labels[0], labels[count++]))
            return false;
    }
    if (!scalars_are_distinct(work, labels, count))
        return false;
    *table = label_table_new(work, labels, count);
    return job_ok(work);
}

bool label_table_covers(const label_table *table, const double *classes, size_t count) {
    for (size_t c = 0; c < count; c++)
        if (!is_label(classes[c]) || classes[c] < 0 || classes[c] >= (double)table->count)
            return false;
    return count > 0;
}

void label_table_simplify(label_table *table) {
    for (size_t code = 0; code < table->count; code++)
        if (table->values[code].type != SCALAR_NUMBER || !is_label(table->values[code].number))
            return;
    label_table_free(table);
}

void document_add_labels(job *work, basis_document *document, const char *key,
                         const label_table *table) {
    document_open(work, document, key, table->count ? BASIS_LIST : BASIS_NULL);
    for (size_t code = 0; code < table->count; code++)
        document_add_scalar(work, document, table->values[code]);
    if (table->count)
        document_close(work, document);
}

static bool require_column(job *work, const basis_matrix *y) {
    return y->cols == 1 ||
           job_reject(work, "y has %zu columns; class labels must be one column", y->cols);
}

/* The column as it lies, if it holds only numbers from `low` to `high`. */
static const basis_matrix *in_place(job *work, const basis_matrix *y, double low, double high,
                                    bool whole) {
    basis_column column = matrix_column(y, 0);
    for (size_t row = 0; row < y->rows && job_continues(work, row); row++) {
        double number = column_number(&column, row);
        if (!(number >= low && number <= high) || (whole && number != floor(number)))
            return NULL;
    }
    return matrix_of_column(work, column.data, column.dtype, y->rows, column.stride);
}

static const basis_matrix *own_codes(job *work, const basis_matrix *y, const label_table *table,
                                     bool whole) {
    basis_column_type type = matrix_column(y, 0).type;
    if (type == BASIS_NUMBERS && table->count == 0)
        return in_place(work, y, INT32_MIN, INT32_MAX, whole);
    bool truths = table->count == 2 && table->values[0].type == SCALAR_BOOLEAN &&
                  table->values[0].number == 0;
    return type == BASIS_BOOLEANS && truths ? in_place(work, y, 0, 1, true) : NULL;
}

/* The distinct labels of a column, once they are known to be present and of one type. */
static factor read_labels(job *work, const basis_matrix *y, const char *name, bool fractions) {
    basis_column column = matrix_column(y, 0);
    factor found = factor_of(work, &column, &(dataset){.x = y, .rows = y->rows});
    if (column_holds_times(&column))
        job_reject(work, "%s holds times; %s", name, LABEL_TYPES);
    if (found.missing.rows)
        job_reject(work, "%s has %s at row %zu; every row needs a label", name,
                   column.data && !column.codes ? "NaN" : "a missing value",
                   found.missing.first_row);
    if (!job_ok(work) || y->rows == 0)
        return found;
    const factor_value *first = &found.values[found.codes[0]], *unlike = NULL, *broken = NULL;
    for (const factor_value *one = found.values; one < found.values + found.count; one++) {
        double number = one->value.text ? 0 : one->value.number;
        if (one->rows && !scalars_are_alike(one->value, first->value))
            unlike = earlier_value(unlike, one);
        if (isinf(number) || (!fractions && number != floor(number)))
            broken = earlier_value(broken, one);
    }
    if (unlike)
        job_reject(work, "%s mixes types of label: %s at row 0 and %s at row %zu", name,
                   phrase_of_scalar(first->value).text, phrase_of_scalar(unlike->value).text,
                   unlike->first_row);
    if (broken)
        job_reject(work, "%s has %s%s at row %zu; %s", name,
                   isinf(broken->value.number) ? "" : "the continuous value ",
                   phrase_of_scalar(broken->value).text, broken->first_row, LABEL_TYPES);
    return found;
}

static double code_of(const label_table *table, const placed_scalar *sorted, scalar label) {
    if (table->count == 0)
        return label.text ? NO_CODE : label.number;
    size_t code = scalars_find(sorted, table->count, label);
    return code < table->count ? (double)code : NO_CODE;
}

static const basis_matrix *write_codes(job *work, const factor *found, size_t rows,
                                       const label_table *table, bool all_known) {
    const placed_scalar *sorted = scalars_sorted(work, table->values, table->count);
    double *by_value = scratch_doubles(work, found->count, 1),
           *codes = scratch_doubles(work, rows, 1);
    for (size_t v = 0; v < found->count && job_ok(work); v++)
        by_value[v] = code_of(table, sorted, found->values[v].value);
    for (size_t row = 0; row < rows && job_continues(work, row); row++) {
        codes[row] = by_value[found->codes[row]];
        if (all_known && codes[row] == NO_CODE)
            job_reject(work, "y has the label %s at row %zu, which is not among the classes",
                       phrase_of_scalar(found->values[found->codes[row]].value).text, row);
    }
    return matrix_of_column(work, codes, BASIS_FLOAT64, rows, sizeof *codes);
}

static label_table table_of(job *work, const factor *found, const char *name) {
    scalar *labels = scratch_new(work, found->count, 1, sizeof *labels);
    size_t used = 0;
    for (size_t v = 0; v < found->count && labels; v++)
        if (found->values[v].rows)
            labels[used++] = found->values[v].value;
    label_table table = label_table_sorted(work, labels, used, name);
    label_table_simplify(&table);
    return table;
}

/* With more classes than this, single letters in both cases are an alphabet, and no slip. */
enum { FEW_CLASSES = 20 };

/* "Yes" beside "yes" is nearly always one class, which two labels would split. But they cannot be
 * merged unasked, since the genotypes "Aa" and "AA" are two. */
static void refuse_near_copies(job *work, const factor *found) {
    scratch_mark mark = scratch_top(work);
    placed_slice *folded = scratch_new(work, found->count, 1, sizeof *folded);
    size_t count = 0;
    for (size_t v = 0; v < found->count && job_continues(work, v); v++) {
        const factor_value *one = &found->values[v];
        if (!one->rows || one->value.type != SCALAR_TEXT)
            continue;
        slice text = slice_trimmed(slice_of(one->value.text));
        char *room = scratch_uninitialised(work, text.length + 1, FOLD_GROWTH, 1);
        bool is_letter = text.length == 1 && found->count > FEW_CLASSES;
        folded[count++] = (placed_slice){room && !is_letter ? slice_fold(text, room) : text, v};
    }
    if (job_ok(work))
        sort_placed(folded, count);
    for (size_t i = 1; i < count && job_ok(work); i++) {
        const factor_value *a = &found->values[folded[i - 1].place],
                           *b = &found->values[folded[i].place], *first = earlier_value(a, b),
                           *second = first == a ? b : a;
        if (slice_compare(folded[i - 1].text, folded[i].text) == 0 &&
            scalar_compare(a->value, b->value) != 0)
            job_reject(work,
                       "y has %s at row %zu and %s at row %zu, which differ only in letter case, "
                       "outer spaces or Unicode form; spell them alike, or rename one if they are "
                       "different classes",
                       phrase_of_scalar(first->value).text, first->first_row,
                       phrase_of_scalar(second->value).text, second->first_row);
    }
    scratch_release(work, mark);
}

const basis_matrix *labels_learn(job *work, const basis_matrix *y, const char *name,
                                 label_table *table) {
    static const scalar TRUTHS[] = {{SCALAR_BOOLEAN, 0, NULL}, {SCALAR_BOOLEAN, 1, NULL}};
    if (!require_column(work, y))
        return NULL;
    basis_column_type type = matrix_column(y, 0).type;
    if (type == BASIS_BOOLEANS)
        *table = label_table_new(work, TRUTHS, 2);
    /* A continuous y is refused later, without the cost of listing its values. */
    bool are_listed = strcmp(name, "y") != 0;
    const basis_matrix *codes = own_codes(work, y, table, are_listed);
    if (codes)
        return codes;
    label_table_free(table);
    factor found = read_labels(work, y, name, type == BASIS_CATEGORIES);
    *table = table_of(work, &found, name);
    if (!are_listed)
        refuse_near_copies(work, &found);
    return write_codes(work, &found, y->rows, table, true);
}

const basis_matrix *labels_recall(job *work, const basis_matrix *y, const label_table *table) {
    const basis_matrix *codes = require_column(work, y) ? own_codes(work, y, table, false) : NULL;
    if (codes || !job_ok(work))
        return codes;
    factor found = read_labels(work, y, "y", true);
    return write_codes(work, &found, y->rows, table, true);
}

const basis_matrix *labels_to_score(job *work, const basis_matrix *y, const label_table *table,
                                    const double *classes, size_t count) {
    const basis_matrix *codes = require_column(work, y) ? own_codes(work, y, table, true) : NULL;
    if (codes || !job_ok(work))
        return codes;
    bool fractions = false;
    scalar example = {0};
    for (size_t c = count; c-- > 0;) {
        example = table->count ? table->values[(size_t)classes[c]]
                               : (scalar){SCALAR_NUMBER, classes[c], NULL};
        fractions |= example.number != floor(example.number);
    }
    factor found = read_labels(work, y, "y", fractions);
    scalar given = job_ok(work) && y->rows ? found.values[found.codes[0]].value : example;
    if ((given.type == SCALAR_TEXT) != (example.type == SCALAR_TEXT))
        job_reject(work, "y has labels such as %s, but the model has labels such as %s",
                   phrase_of_scalar(given).text, phrase_of_scalar(example).text);
    return write_codes(work, &found, y->rows, table, false);
}

weighted_value *labels_weigh(job *work, const entry *pairs, const label_table *table,
                             size_t *count) {
    const placed_scalar *sorted = scalars_sorted(work, table->values, table->count);
    weighted_value *weights = scratch_new(work, pairs->children, 1, sizeof *weights);
    scalar label, stranger = {0};
    size_t strangers = *count = 0;
    if (!weights)
        return NULL;
    FOR_EACH_ENTRY(pair, pairs) {
        scalar_of_entry(work, pair + 1, &label);
        double code = code_of(table, sorted, label);
        if (code != NO_CODE)
            weights[(*count)++] = (weighted_value){code, entry_number(pair_value(pair))};
        else if (strangers++ == 0)
            stranger = label;
    }
    /* A fold may lack a class. With every class named, none was misspelt. */
    if (strangers && (table->count == 0 || *count < table->count))
        job_reject(work, "%s names %s, which is not a label in y",
                   CALLERS_NAME("class_weight", "classWeight"), phrase_of_scalar(stranger).text);
    return weights;
}
