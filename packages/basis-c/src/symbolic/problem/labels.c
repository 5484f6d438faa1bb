#include "symbolic/problem/labels.h"

#include <string.h>

#include "base/memory.h"
#include "data/class_weights.h"
#include "data/matrix.h"

size_t label_position(const double *classes, size_t count, double label) {
    size_t position = 0;
    while (position < count && classes[position] != label)
        position++;
    return position;
}

/* Unlike the classes that are found, those given need not be whole numbers. */
static bool use_classes(job *work, dataset *rows, const double *classes, size_t count) {
    double *sorted = scratch_doubles(work, count, 1);
    for (size_t c = 0; sorted && c < count; c++) {
        size_t at = sorted_position(sorted, c, classes[c]);
        memmove(sorted + at + 1, sorted + at, (c - at) * sizeof *sorted);
        sorted[at] = classes[c];
    }
    rows->classes = sorted;
    rows->outputs = count;
    for (size_t row = 0; row < rows->rows && job_ok(work); row++) {
        double label = matrix_at(rows->y, dataset_source_row(rows, row), 0);
        if (label_position(classes, count, label) == count)
            job_reject(work, "y has the label %.15g at row %zu, which is not among the classes",
                       label, dataset_source_row(rows, row));
    }
    return job_ok(work);
}

static double *weights_from_pairs(job *work, const entry *pairs, const dataset *rows) {
    weighted_value *entries = scratch_new(work, pairs->children, 1, sizeof *entries);
    if (!entries)
        return NULL;
    size_t count = 0;
    FOR_EACH_ENTRY(pair, pairs) {
        entries[count++] = (weighted_value){pair[1].number, pair[2].number};
    }
    return mapped_weights(work, rows, entries, count);
}

static bool weigh(job *work, const entry *given, dataset *rows) {
    double *weights = !given                      ? NULL
                      : given->type == BASIS_LIST ? weights_from_pairs(work, given, rows)
                                                  : balanced_weights(work, rows, NULL);
    return job_ok(work) && dataset_weigh_classes(work, rows, weights) &&
           (rows->rows > 0 ||
            job_reject(work, "every class weight is zero; at least one must be positive"));
}

size_t labels_open(job *work, const entry *params, dataset *rows, double *classes) {
    size_t given = sym_read_labels(sym_given(params, SYM_CLASSES), classes);
    if (!(given ? use_classes(work, rows, classes, given) : dataset_find_classes(work, rows)) ||
        !weigh(work, sym_given(params, SYM_CLASS_WEIGHT), rows))
        return 0;
    if (given)
        return given;
    if (rows->outputs > SYM_MAX_CLASSES)
        return job_reject(work, "y has %zu classes; a symbolic classifier takes at most %d",
                          rows->outputs, SYM_MAX_CLASSES);
    /* A class of weight zero has lost its rows, and is a class no more. */
    size_t count = 0;
    for (size_t c = 0; c < rows->outputs; c++)
        if (!rows->class_weights || rows->class_weights[c] > 0)
            classes[count++] = rows->classes[c];
    return count > 1
               ? count
               : job_reject(
                     work,
                     "y has only one class of positive weight; a classifier needs at least 2");
}

bool labels_reopen(job *work, const entry *params, dataset *rows, const double *classes,
                   size_t count) {
    const entry *weights = sym_given(params, SYM_CLASS_WEIGHT);
    bool listed = entry_is(weights, BASIS_LIST);
    double *known = scratch_doubles(work, count + (listed ? weights->children : 0), 1);
    if (!known)
        return false;
    memcpy(known, classes, count * sizeof *known);
    /* The fit dropped a class of weight zero, whose rows may be here again. */
    if (listed)
        FOR_EACH_ENTRY(pair, weights) {
            if (pair[2].number == 0 && label_position(known, count, pair[1].number) == count)
                known[count++] = pair[1].number;
        }
    return use_classes(work, rows, known, count) && weigh(work, weights, rows);
}
