/* Which columns the search uses, and in what units. */
#include "base/memory.h"
#include "data/matrix.h"
#include "symbolic/problem/problem.h"
#include "symbolic/problem/relevance.h"
#include "symbolic/tree_search/sample.h"

/* Values this many spreads from zero, like timestamps, are measured from their mean. */
static const double FAR_OFFSET = 1e3;
/* A value this small beside its column's spread counts as zero, since its powers would overflow. */
static const double LEAST_SIZE = 1e-60;

static double raw_input(const dataset *rows, size_t row, size_t column) {
    return matrix_at(rows->x, dataset_source_row(rows, row), column);
}

double scaled_input(const dataset *rows, size_t row, const column_facts *column) {
    return (raw_input(rows, row, column->source) - column->shift) / column->scale;
}

bool choose_units(column_facts *facts, const double *values, size_t count) {
    double unit = binary_unit(values, count), first = values[0] / unit;
    double mean = 0, largest = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        mean += (values[i] / unit - first) / (double)count;
        largest = fmax(largest, fabs(values[i] / unit - first));
    }
    mean += first;
    *facts = (column_facts){.source = facts->source, .shift = mean * unit, .scale = 1};
    for (size_t i = 0; i < count; i++)
        squares += (values[i] / unit - mean) * (values[i] / unit - mean);
    double spread = sqrt(squares / (double)count);
    if (!(largest > 1e-15 * fabs(mean) && spread * unit > 0))
        return false;
    bool far = fabs(mean) > FAR_OFFSET * spread;
    facts->scale = spread * unit;
    facts->shift = far ? mean * unit : 0;
    facts->mean = far ? 0 : mean / spread;
    facts->spread = 1;
    return true;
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
    if (least > LEAST_SIZE)
        facts->nonzero |= 1u << index;
    if (low > LEAST_SIZE) {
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
    double *ranks = scratch_doubles(work, count, 1);
    double *values = scratch_doubles(work, count, 1), scores[MAX_COLUMNS];
    if (!job_ok(work))
        return;
    for (size_t i = 0; i < count; i++)
        ranks[i] = targets[chosen[i]];
    centre_ranks(work, ranks, count);
    for (size_t source = 0; source < rows->inputs && job_poll(work); source++) {
        for (size_t i = 0; i < count; i++)
            values[i] = raw_input(rows, chosen[i], source);
        column_facts column = {.source = source};
        if (!choose_units(&column, values, count))
            continue;
        for (size_t i = 0; i < count; i++)
            values[i] = (values[i] - column.shift) / column.scale - column.mean;
        double score = relevance(values, ranks, count);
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
