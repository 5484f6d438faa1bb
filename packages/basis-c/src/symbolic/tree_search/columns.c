/* Which columns the search uses, and in what units. */
#include "base/matrix.h"
#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "symbolic/model/tree.h"
#include "symbolic/tree_search/sample.h"

/* Values this many spreads from zero, like timestamps, are measured from their mean. */
static const double FAR_OFFSET = 1e3;
/* Two constants of SYM1 cannot scale smaller values up to 1. */
static const double LEAST_COLUMN_SCALE = 1e-23;

static double raw_input(const dataset *rows, size_t row, size_t column) {
    return tree_saturate(matrix_at(rows->x, dataset_source_row(rows, row), column));
}

double scaled_input(const dataset *rows, size_t row, const column_facts *column) {
    return (raw_input(rows, row, column->source) - column->shift) / column->scale;
}

bool choose_units(column_facts *facts, const double *values, size_t count) {
    double mean = 0, largest = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        mean += (values[i] - values[0]) / (double)count;
        largest = fmax(largest, fabs(values[i] - values[0]));
    }
    mean += values[0];
    *facts = (column_facts){.source = facts->source, .shift = mean, .scale = 1};
    if (!(largest > 1e-15 * fabs(mean) + 1e-290))
        return false;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) / largest * ((values[i] - mean) / largest);
    facts->scale = largest * sqrt(squares / (double)count);
    facts->shift = fabs(mean) > FAR_OFFSET * facts->scale ? mean : 0;
    facts->mean = (mean - facts->shift) / facts->scale;
    facts->spread = 1;
    return true;
}

/* The targets' ranks, from −½ to ½. */
static double *centred_ranks(job *work, const double *targets, const size_t *chosen, size_t count) {
    weighted_value *order = scratch_new(work, count, 1, sizeof *order);
    double *ranks = scratch_doubles(work, count, 1);
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] = (weighted_value){targets[chosen[i]], (double)i};
    sort_weighted(order, count);
    for (size_t first = 0, last = 0; first < count; first = last) {
        while (last < count && order[last].value == order[first].value)
            last++;
        for (size_t i = first; i < last; i++)
            ranks[(size_t)order[i].weight] = (double)(first + last) / (double)(2 * count) - 0.5;
    }
    return ranks;
}

/* How much the rank of y, and its distance from the middle, vary between bins of the column. The
 * second sees a column that acts only through a product. */
static double relevance(const column_facts *column, const double *values, const double *ranks,
                        size_t count) {
    enum { BINS = 8 };
    double sizes[BINS] = {0}, centres[BINS] = {0}, widths[BINS] = {0}, width = 0, between = 0;
    for (size_t i = 0; i < count; i++) {
        double z = (values[i] - column->shift) / column->scale - column->mean;
        int bin = (int)fmin(fmax(BINS / 2 + 2.5 * z, 0), BINS - 1);
        sizes[bin]++;
        centres[bin] += ranks[i];
        widths[bin] += fabs(ranks[i]);
        width += fabs(ranks[i]) / (double)count;
    }
    for (int bin = 0; bin < BINS; bin++) {
        double excess = widths[bin] - width * sizes[bin];
        between += (centres[bin] * centres[bin] + 4 * excess * excess) / fmax(sizes[bin], 1);
    }
    return between;
}

/* Positive columns get a geometric mean of 1, so that an exponent does not move a coefficient. */
static void measure_column(table_facts *facts, int index, const dataset *rows, const size_t *chosen,
                           size_t count) {
    column_facts *column = &facts->columns[index];
    double low = INFINITY, high = -INFINITY, least = INFINITY, unit = hypot(column->mean, 1);
    for (size_t row = 0; row < rows->rows; row++) {
        double value = scaled_input(rows, row, column);
        low = fmin(low, value), high = fmax(high, value), least = fmin(least, fabs(value));
    }
    if (least > TREE_GUARD)
        facts->nonzero |= 1u << index;
    if (low > TREE_GUARD) {
        facts->positive |= 1u << index;
        double logs = 0;
        for (size_t i = 0; i < count; i++)
            logs += log(scaled_input(rows, chosen[i], column));
        unit = exp(logs / (double)count);
    }
    column->scale *= unit;
    column->low = low / unit, column->high = high / unit;
    column->mean /= unit, column->spread /= unit;
}

void describe_columns(job *work, table_facts *facts, const dataset *rows, const double *targets,
                      const size_t *chosen, size_t count) {
    double *ranks = centred_ranks(work, targets, chosen, count);
    double *values = scratch_doubles(work, count, 1), scores[MAX_COLUMNS];
    for (size_t source = 0; source < rows->inputs && job_poll(work); source++) {
        for (size_t i = 0; i < count; i++)
            values[i] = raw_input(rows, chosen[i], source);
        column_facts column = {.source = source};
        if (!choose_units(&column, values, count) || column.scale < LEAST_COLUMN_SCALE)
            continue;
        double score = relevance(&column, values, ranks, count);
        if (facts->count < MAX_COLUMNS)
            facts->count++;
        else if (score <= scores[MAX_COLUMNS - 1])
            continue;
        int place = facts->count - 1;
        for (; place > 0 && scores[place - 1] < score; place--) {
            scores[place] = scores[place - 1];
            facts->columns[place] = facts->columns[place - 1];
        }
        scores[place] = score;
        facts->columns[place] = column;
    }
    for (int i = 0; i < facts->count && job_poll(work); i++)
        measure_column(facts, i, rows, chosen, count);
}
