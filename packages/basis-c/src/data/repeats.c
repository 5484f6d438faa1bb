/* Equal rows are not always copies. Where inputs take few values, independent rows coincide, new
 * rows will coincide with them too, and leaving them out together would misjudge the model. Any of
 * three signs shows that:
 *
 *   - equal inputs have *different* targets, about as often as any two rows do;
 *   - every column is discrete, and chance alone would match rows about this often;
 *   - the rows recur dozens of times each, as in a lookup table.
 *
 * Rows are compared by 64-bit hashes: among the 2¹⁸ that are held, a false match has odds of 1e-8.
 */
#include "data/repeats.h"

#include <math.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/random.h"
#include "base/sizes.h"

enum {
    MAX_DISTINCT = 1 << 18, /* with more distinct rows, one row's copies hardly move the fit */
    FEW_VALUES = 16,        /* a column with no more is discrete, whatever they are */
    LOOKUP_REPEATS = 30,
};

/* Each of the first two signs above counts once it reaches this share of its full strength. */
static const double CHANCE_SHARE = 0.25;
/* The share of rows whose value occurs once is the chance that a new row has a new value (Good and
 * Turing). A column of many values is discrete if that is small. It may be larger on a grid, such
 * as the whole numbers below 100, where even a new value is no surprise. */
static const double LONE_SHARE = 0.05, LONE_SHARE_ON_GRID = 0.25;

uint64_t hash_cells(const double *cells, size_t count) {
    uint64_t hash = 0, bits;
    for (size_t c = 0; c < count; c++) {
        memcpy(&bits, &(double){isnan(cells[c]) ? INFINITY : cells[c] + 0.0}, sizeof bits);
        hash = random_raw(&(random_stream){hash ^ bits});
    }
    return hash;
}

static size_t common_divisor(size_t a, size_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* How often a column's values occur in the first rows. A gap counts as a value. */
typedef struct value_counts {
    size_t values, lone, divisor; /* all, those that occur once, and what divides every count */
    double pairs;                 /* of rows that have the same, each with itself too */
    bool whole, on_grid;          /* the values fill half the steps of their range */
} value_counts;

static value_counts count_values(job *work, const dataset *rows, size_t column, size_t count) {
    scratch_mark mark = scratch_top(work);
    weighted_value *sorted = scratch_new(work, count, 1, sizeof *sorted);
    value_counts found = {.whole = true};
    if (!sorted)
        return found;
    for (size_t i = 0; i < count; i++) {
        double cell = dataset_cell(rows, i, column);
        sorted[i].value = isnan(cell) ? INFINITY : cell;
        found.whole &= cell == floor(cell);
    }
    sort_weighted(sorted, count);
    double step = INFINITY, high = sorted->value;
    for (size_t first = 0, end = 0; first < count; first = end, found.values++) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        found.lone += end - first == 1;
        found.divisor = common_divisor(found.divisor, end - first);
        found.pairs += (double)(end - first) * (double)(end - first);
        if (first && isfinite(sorted[first].value)) {
            step = fmin(step, sorted[first].value - high);
            high = sorted[first].value;
        }
    }
    found.on_grid = high - sorted->value <= 2 * step * (double)found.values;
    scratch_release(work, mark);
    return found;
}

/* Whole numbers or levels that no two rows share. Most columns fail on their first few rows. */
static bool is_row_id(job *work, const dataset *rows, size_t column) {
    size_t most = min_size(rows->rows, MAX_DISTINCT), count = 0;
    bool distinct = !(rows->schema && column_is_time(&rows->schema->column[column]));
    while (distinct && count < most) {
        count = min_size(8 * count + 8, most);
        value_counts found = count_values(work, rows, column, count);
        distinct = found.whole && found.values == count;
    }
    return distinct;
}

bool *find_row_ids(job *work, const dataset *rows) {
    bool *ids = scratch_new(work, rows->x->cols, 1, sizeof *ids);
    for (size_t c = 0; c < rows->x->cols && job_poll(work); c++)
        ids[c] = is_row_id(work, rows, c);
    return ids;
}

typedef struct comparison {
    const dataset *rows;
    bool *ids, has_ids;
    double *values;
} comparison;

static comparison comparison_new(job *work, const dataset *rows) {
    comparison made = {rows, find_row_ids(work, rows), false,
                       scratch_doubles(work, max_size(rows->x->cols, rows->outputs), 1)};
    for (size_t c = 0; c < rows->x->cols && job_ok(work); c++)
        made.has_ids |= made.ids[c];
    return made;
}

static uint64_t hash_inputs(const comparison *of, size_t row) {
    dataset_cells(of->rows, row, of->values);
    for (size_t c = 0; c < of->rows->x->cols && of->has_ids; c++)
        of->values[c] = of->ids[c] ? 0 : of->values[c];
    return hash_cells(of->values, of->rows->x->cols);
}

static uint64_t hash_targets(const comparison *of, size_t row) {
    dataset_targets(of->rows, row, of->values);
    return hash_cells(of->values, of->rows->outputs);
}

static bool is_discrete(value_counts of, size_t rows) {
    /* Chance does not make every count a multiple of one number. A designed grid does. */
    bool even = of.divisor > 1 && !(of.on_grid && of.divisor >= MANY_COPIES);
    return of.values <= FEW_VALUES ||
           (!even &&
            (double)of.lone < (of.on_grid ? LONE_SHARE_ON_GRID : LONE_SHARE) * (double)rows);
}

static bool chance_explains_matches(job *work, const comparison *of, size_t distinct) {
    const dataset *rows = of->rows;
    double matches = (double)distinct;
    value_counts key = {0};
    for (size_t c = 0; c < rows->x->cols && matches >= CHANCE_SHARE && job_poll(work); c++) {
        value_counts found = count_values(work, rows, c, rows->rows);
        bool levels = rows->schema && column_has_levels(&rows->schema->column[c]);
        if (of->ids[c])
            continue;
        if (!levels && !is_discrete(found, rows->rows))
            return false;
        /* Codes that are counted alike, such as a product's number and its name, are one key. */
        bool coded = (levels || found.on_grid) && found.values > FEW_VALUES;
        if (coded && found.values == key.values && found.pairs == key.pairs)
            continue;
        key = coded && found.values > key.values ? found : key;
        matches *= found.pairs / pow((double)rows->rows, 2);
    }
    return matches >= CHANCE_SHARE;
}

typedef struct bucket {
    uint64_t inputs, targets;
    size_t group; /* plus one; zero marks a free bucket */
} bucket;

/* The bucket that matches, or the free one where it belongs. */
static bucket *find(bucket *table, size_t size, bucket key, bool by_targets_too) {
    size_t at = (size_t)((key.inputs + (by_targets_too ? key.targets : 0)) % size);
    while (table[at].group &&
           (table[at].inputs != key.inputs || (by_targets_too && table[at].targets != key.targets)))
        at = at + 1 < size ? at + 1 : 0;
    return &table[at];
}

repeats find_repeats(job *work, const dataset *rows) {
    size_t capacity = min_size(rows->rows, MAX_DISTINCT), size = capacity + capacity / 2 + 1;
    repeats found = {.first_rows = scratch_new(work, capacity, 1, sizeof(size_t)),
                     .weights = scratch_doubles(work, capacity, 1)};
    scratch_mark mark = scratch_top(work);
    comparison of = comparison_new(work, rows);
    bucket *whole = scratch_new(work, size, 1, sizeof *whole);
    bucket *by_inputs = scratch_new(work, size, 1, sizeof *by_inputs);
    random_stream stream = {0};
    size_t row = 0, conflicts = 0, conflicts_by_chance = 0;
    for (; row < rows->rows && job_continues(work, row); row++) {
        bucket key = {hash_inputs(&of, row), 0, found.count + 1};
        key.targets = hash_targets(&of, row);
        bucket *group = find(whole, size, key, true), *twin = find(by_inputs, size, key, false);
        if (!group->group) {
            if (found.count == capacity)
                break;
            *group = key;
            found.first_rows[found.count++] = row;
        }
        found.weights[group->group - 1] += dataset_weight(rows, row);
        if (twin->group) {
            size_t stranger = (size_t)random_below(&stream, rows->rows);
            conflicts += twin->targets != key.targets;
            conflicts_by_chance += hash_targets(&of, stranger) != key.targets;
        }
        *twin = key;
    }
    found.count = row == rows->rows ? found.count : 0;
    found.conflicts = of.has_ids ? 0 : conflicts;
    found.by_chance = (double)conflicts > CHANCE_SHARE * (double)conflicts_by_chance ||
                      (found.count && found.count < rows->rows &&
                       (rows->rows / found.count >= LOOKUP_REPEATS ||
                        chance_explains_matches(work, &of, found.count)));
    scratch_release(work, mark);
    return found;
}

typedef struct level_rows {
    size_t count;
    uint64_t hash;
} level_rows;

/* Where the levels decide all else in their rows, they could be the keys of a lookup table, or
 * names beside little else. Names are many, and either most occur once or all were copied alike. */
static bool looks_like_names(const level_rows *seen, const bool *stands, size_t levels,
                             size_t rows) {
    size_t standing = 0, divisor = 0, repeated = 0, lone = rows;
    for (size_t l = 0; l < levels; l++)
        if (seen[l].count > 1) {
            repeated++;
            lone -= seen[l].count;
            standing += stands[l];
            divisor = stands[l] ? divisor : common_divisor(divisor, seen[l].count);
        }
    return repeated + lone > FEW_VALUES && (double)standing < LONE_SHARE * (double)repeated &&
           (divisor > 1 || lone > repeated);
}

bool **standing_levels(job *work, const dataset *rows) {
    bool **all = scratch_new(work, rows->x->cols, 1, sizeof *all);
    comparison of = {0};
    repeats table = {0};
    for (size_t c = 0; c < rows->x->cols && job_poll(work); c++) {
        size_t levels = rows->schema->column[c].levels;
        if (!levels)
            continue;
        of = of.rows ? of : comparison_new(work, rows);
        bool *stands = all[c] = scratch_new(work, levels, 1, sizeof *stands);
        level_rows *seen = scratch_new(work, levels, 1, sizeof *seen);
        for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
            double cell = dataset_cell(rows, row, c);
            size_t l = cell >= 0 ? (size_t)cell : levels;
            if (l < levels && !stands[l]) {
                uint64_t hash = hash_inputs(&of, row);
                hash += 3 * hash_targets(&of, row); /* or a cell and a target could trade places */
                stands[l] = seen[l].count && hash != seen[l].hash;
                seen[l].hash = hash;
            }
            if (l < levels)
                seen[l].count++;
        }
        size_t least =
            job_ok(work) && looks_like_names(seen, stands, levels, rows->rows) ? MANY_COPIES : 2;
        for (size_t l = 0; l < levels && job_ok(work); l++)
            if (!stands[l] && seen[l].count >= least) {
                table = table.weights ? table : find_repeats(work, rows);
                stands[l] = table.by_chance;
            }
    }
    return job_ok(work) ? all : NULL;
}
