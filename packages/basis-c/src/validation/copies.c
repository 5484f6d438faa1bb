/* Equal rows are not always copies. Where inputs take few values, independent rows coincide, new
 * rows will coincide with them too, and leaving them out together would misjudge the model. Any of
 * three signs shows that:
 *
 *   - equal inputs have *different* targets, about as often as any two rows do;
 *   - every column is a category or has only a few values, and chance alone would match rows about
 *     this often;
 *   - the rows recur dozens of times each, as in a lookup table.
 *
 * The first sign with whole-numbered weights marks a table of counts, whose rows are split up
 * again.
 *
 * Rows are compared by 64-bit hashes: among the 2¹⁸ that are held, a false match has odds of 1e-8.
 */
#include "validation/copies.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/levels.h"
#include "data/matrix.h"
#include "kernels/kernels.h"

/* With more distinct rows, one row's copies hardly move the fit. */
enum { MAX_DISTINCT = 1 << 18 };
enum { FEW_LEVELS = 16, LOOKUP_REPEATS = 30, PROBE_PAIRS = 1024, MAX_SPLIT_ROWS = 1 << 15 };

/* Each of the first two signs above counts once it reaches this share of its full strength. */
static const double CHANCE_SHARE = 0.25;

typedef struct bucket {
    uint64_t inputs, targets;
    size_t group; /* plus one; zero marks a free bucket */
} bucket;

static uint64_t hash_values(const double *values, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &(double){values[i] + 0.0}, sizeof bits);
        hash = random_raw(&(random_stream){hash ^ bits});
    }
    return hash;
}

/* The bucket that matches, or the free one where it belongs. */
static bucket *find(bucket *table, size_t size, bucket key, bool by_targets_too) {
    size_t at = (size_t)((key.inputs + (by_targets_too ? key.targets : 0)) % size);
    while (table[at].group &&
           (table[at].inputs != key.inputs || (by_targets_too && table[at].targets != key.targets)))
        at = at + 1 < size ? at + 1 : 0;
    return &table[at];
}

typedef struct groups {
    size_t *first_rows, count;
    size_t conflicts; /* rows whose inputs came before with other targets */
    double *weights;
} groups;

static uint64_t hash_targets(const dataset *rows, size_t row, double *spare) {
    dataset_targets(rows, row, spare);
    return hash_values(spare, rows->outputs);
}

/* False if the distinct rows are too many, or if rows coincide by chance. */
static bool find_groups(job *work, const dataset *rows, size_t capacity, groups *found) {
    size_t size = capacity + capacity / 2 + 1, conflicts_by_chance = 0;
    bucket *whole = scratch_new(work, size, 1, sizeof *whole);
    bucket *by_inputs = scratch_new(work, size, 1, sizeof *by_inputs);
    double *values = scratch_doubles(work, max_size(rows->inputs, rows->outputs), 1);
    random_stream stream = {0};
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        dataset_inputs(rows, row, values);
        bucket key = {hash_values(values, rows->inputs), 0, found->count + 1};
        key.targets = hash_targets(rows, row, values);
        bucket *group = find(whole, size, key, true), *twin = find(by_inputs, size, key, false);
        if (!group->group) {
            if (found->count == capacity)
                return false;
            *group = key;
            found->first_rows[found->count++] = row;
        }
        found->weights[group->group - 1] += dataset_weight(rows, row);
        if (twin->group) {
            size_t stranger = (size_t)random_below(&stream, rows->rows);
            found->conflicts += twin->targets != key.targets;
            conflicts_by_chance += hash_targets(rows, stranger, values) != key.targets;
        }
        *twin = key;
    }
    return job_ok(work) && (double)found->conflicts <= CHANCE_SHARE * (double)conflicts_by_chance;
}

/* NULL unless this input is a category's cell. */
static const level_set *levels_of(const dataset *rows, size_t j) {
    return rows->schema && rows->schema->columns == rows->inputs ? rows->schema->column[j].known
                                                                 : NULL;
}

static bool levels_explain_matches(job *work, const dataset *rows, size_t distinct) {
    double *matches = scratch_doubles(work, rows->inputs, 3), chance = 1;
    if (!matches)
        return false;
    double *first = matches + rows->inputs, *second = first + rows->inputs;
    random_stream stream = {0};
    for (size_t pair = 0; pair < PROBE_PAIRS; pair++) {
        dataset_inputs(rows, (size_t)random_below(&stream, rows->rows), first);
        dataset_inputs(rows, (size_t)random_below(&stream, rows->rows), second);
        for (size_t j = 0; j < rows->inputs; j++)
            matches[j] += first[j] == second[j];
    }
    for (size_t j = 0; j < rows->inputs; j++) {
        const level_set *levels = levels_of(rows, j);
        chance *= levels ? kernels_f64()->dot(levels->shares, levels->shares, levels->count)
                  : matches[j] * FEW_LEVELS < PROBE_PAIRS ? 0
                                                          : matches[j] / PROBE_PAIRS;
    }
    return chance * (double)distinct >= CHANCE_SHARE;
}

static double count_of(const dataset *rows, size_t row) {
    return matrix_at(rows->weights, dataset_source_row(rows, row), 0);
}

static dataset split_counts(job *work, const dataset *rows) {
    double total = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        if (count_of(rows, row) != floor(count_of(rows, row)))
            return *rows;
        total += count_of(rows, row);
    }
    double per_part = fmax(1, total / MAX_SPLIT_ROWS);
    size_t capacity = rows->rows + MAX_SPLIT_ROWS, count = 0;
    size_t *sources = scratch_new(work, capacity, 1, sizeof *sources);
    double *weights = scratch_doubles(work, capacity, 1);
    for (size_t row = 0; row < rows->rows && job_ok(work); row++) {
        size_t parts = (size_t)ceil(count_of(rows, row) / per_part);
        for (size_t part = 0; part < parts; part++) {
            sources[count] = row;
            weights[count++] = dataset_weight(rows, row) / (double)parts;
        }
    }
    return dataset_subset(work, rows, sources, count, weights);
}

dataset independent_rows(job *work, const dataset *rows) {
    size_t capacity = min_size(rows->rows, MAX_DISTINCT);
    scratch_mark start = scratch_top(work);
    groups found = {.first_rows = scratch_new(work, capacity, 1, sizeof(size_t)),
                    .weights = scratch_doubles(work, capacity, 1)};
    scratch_mark tables = scratch_top(work);
    bool merged = find_groups(work, rows, capacity, &found) && found.count < rows->rows &&
                  rows->rows / found.count < LOOKUP_REPEATS &&
                  !levels_explain_matches(work, rows, found.count);
    scratch_release(work, merged ? tables : start);
    if (merged)
        return dataset_subset(work, rows, found.first_rows, found.count, found.weights);
    return rows->weights && 4 * found.conflicts >= rows->rows ? split_counts(work, rows) : *rows;
}
