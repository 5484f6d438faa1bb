/* A column of levels in an order that the caller declares, such as grades. A cell is its level's
 * rank, so a rare level, or one that training never had, is predicted from its neighbours. Its
 * inputs are an indicator per level as a category has, the rank, and a flag if training had gaps.
 *
 * That needs the whole scale in the file, rare levels included. But names can be declared in an
 * order too, so a column that does not behave as a scale becomes a category, which keeps none. */
#include "base/build.h"
#include "base/memory.h"
#include "data/inference.h"
#include "data/levels.h"
#include "data/table.h"

/* A rating, a size or a month has no more levels. So few could not prove their order either. */
enum { SHORT_SCALE = 20 };

/* Levels in a random order show this many standard deviations of likeness once in some hundreds. */
static const double ORDER_Z = 3;

static void learn_as_category(job *work, const dataset *rows, size_t column, column_schema *facts) {
    level_set_free(facts->known);
    *facts = (column_schema){.name = facts->name, .kind = COLUMN_CATEGORY, .fill = NAN, .scale = 1};
    kind_of(facts)->learn(work, rows, column, false, facts);
}

static void learn(job *work, const dataset *rows, size_t column, bool complete,
                  column_schema *facts) {
    (void)complete;
    sorted_cells cells =
        learn_scale(work, rows, column, NULL, facts)
            ? learn_quantity(work, rows, reader_new(work, rows, column), false, facts)
            : (sorted_cells){0};
    for (size_t i = 0; i < cells.count; i++) /* the weights are running sums */
        facts->known->shares[(size_t)cells.at[i].value] =
            fmin(1, facts->known->shares[(size_t)cells.at[i].value] +
                        (cells.at[i].weight - (i ? cells.at[i - 1].weight : 0)) /
                            cells.at[cells.count - 1].weight);
    if (!cells.count && job_ok(work))
        learn_as_category(work, rows, column, facts);
}

/* Whether the levels' mean targets rise or fall with the rank, or resemble their neighbours'. In a
 * random order of n levels, each of the two correlations has a variance of 1/n. */
static bool follows_order(const double *sums, const double *weights, size_t levels, size_t step) {
    double total = 0, weight = 0, count = 0;
    for (size_t l = 0; l < levels; l++) {
        total += sums[l * step];
        weight += weights[l];
        count += weights[l] > 0;
    }
    double squares = 0, neighbours = 0, trend = 0, places = 0, last = 0, place = (1 - count) / 2;
    for (size_t l = 0; l < levels; l++)
        if (weights[l] > 0) {
            /* Scaled so that noise is as large in a rare level as in a common one. */
            double own = (sums[l * step] - weights[l] * total / weight) / sqrt(weights[l]);
            squares += own * own;
            neighbours += own * last;
            trend += own * place;
            places += place * place;
            last = own;
            place++;
        }
    return sqrt(count) * fmax(neighbours / squares, fabs(trend) / sqrt(squares * places)) > ORDER_Z;
}

static bool order_shows_in_targets(job *work, const dataset *rows, size_t column, size_t levels) {
    double *sums = scratch_doubles(work, levels, rows->outputs);
    double *weights = scratch_doubles(work, levels, 1);
    double *targets = scratch_doubles(work, rows->outputs, 1);
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++) {
        double cell = dataset_cell(rows, row, column), weight = dataset_weight(rows, row);
        if (isnan(cell))
            continue;
        dataset_targets(rows, row, targets);
        weights[(size_t)cell] += weight;
        for (size_t r = 0; r < rows->outputs; r++)
            sums[(size_t)cell * rows->outputs + r] += weight * targets[r];
    }
    for (size_t r = 0; r < rows->outputs && job_ok(work); r++)
        if (follows_order(sums + r, weights, levels, rows->outputs))
            return true;
    return false;
}

/* A scale has most rows in levels that stand on several, and a long one must show its order in y.
 * A caller who constrains the column vouches for it. */
static bool settle(job *work, const dataset *rows, size_t column, bool *stands,
                   column_schema *facts) {
    double standing = 0;
    for (size_t l = 0; l < facts->levels; l++)
        standing += stands[l] * facts->known->shares[l];
    if ((rows->directions && rows->directions[column]) ||
        (standing > 0.5 && (facts->levels <= SHORT_SCALE ||
                            order_shows_in_targets(work, rows, column, facts->levels))))
        return false;
    learn_as_category(work, rows, column, facts);
    return true;
}

static size_t width(const column_schema *column) {
    return column->levels + 1 + column->has_gaps;
}

/* Evenly used ranks then have a standard deviation of 1, as the trend of a time has. */
static double slope(const column_schema *column, double cell, size_t j) {
    (void)cell;
    return j == column->levels ? sqrt(12) / (double)column->levels : 0;
}

static double input(const column_schema *column, double cell, size_t j) {
    if (j < column->levels)
        return CATEGORY_COLUMN.input(column, cell, j);
    if (j > column->levels)
        return isnan(cell) != 0;
    return isnan(cell) ? 0 : (cell - column->fill) * slope(column, cell, j);
}

static void write_fill(writer *out, const column_schema *column) {
    write_u32(out, (size_t)column->fill);
}

static bool read_fill(reader *in, column_schema *column) {
    column->fill = read_u32(in);
    return column->fill < (double)column->levels;
}

const column_ops ORDERED_COLUMN = {.name = "category",
                                   .has_levels = true,
                                   .is_quantity = true,
                                   .type = BASIS_ORDERED,
                                   .learn = UNLESS_SCORING(learn),
                                   .settle = UNLESS_SCORING(settle),
                                   .width = width,
                                   .input = input,
                                   .slope = UNLESS_SCORING(slope),
                                   .write = write_fill,
                                   .read = read_fill};
