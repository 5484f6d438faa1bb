/* A column of numbers, or of durations in seconds. Its inputs are the number, or the fill for a
 * gap, and then a flag for gaps if training had any. */
#include "base/build.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/durations.h"
#include "data/inference.h"
#include "data/matrix.h"
#include "data/numerals.h"

/* Their median is within a sixth of a standard deviation or so of the column's. */
enum { TYPICAL_ROWS = 63 };

/* Only a gap that training never had will need it, so it must cost a fit next to nothing. */
static double rough_median(const dataset *rows, const column_reader *from) {
    double values[TYPICAL_ROWS];
    size_t count = min_size(rows->rows, TYPICAL_ROWS);
    random_stream stream = {0};
    for (size_t i = 0; i < count; i++) {
        size_t row = rows->rows > count ? (size_t)random_below(&stream, rows->rows) : i;
        values[i] = reader_cell(from, dataset_source_row(rows, row)) + 0.0;
    }
    return select_smallest(values, count, (count - 1) / 2);
}

static void learn(job *work, const dataset *rows, size_t column, bool complete,
                  column_schema *facts) {
    column_reader from = complete ? (column_reader){.source = matrix_column(rows->x, column)}
                                  : reader_new(work, rows, column);
    if ((complete || !learn_quantity(work, rows, from, true, facts).count) && job_ok(work))
        facts->fill = rough_median(rows, &from);
}

static double parse_number(slice text, const column_schema *column, time_zone named) {
    (void)named;
    return number_of_text(text, &column->spelt);
}

static double parse_duration(slice text, const column_schema *column, time_zone named) {
    (void)column, (void)named;
    return duration_of_text(text);
}

static size_t width(const column_schema *column) {
    return 1 + (size_t)column->has_gaps;
}

static double input(const column_schema *column, double cell, size_t j) {
    return j ? isnan(cell) != 0 : isnan(cell) ? column->fill : cell;
}

static double slope(const column_schema *column, double cell, size_t j) {
    (void)column, (void)cell;
    return j == 0;
}

static void write_fill(writer *out, const column_schema *column) {
    write_f64(out, column->fill);
}

/* A model without a fill refuses gaps. */
static bool read_fill(reader *in, column_schema *column) {
    column->fill = read_f64(in);
    return isfinite(column->fill) || (isnan(column->fill) && !column->has_gaps);
}

const column_ops NUMBER_COLUMN = {
    .name = "number",
    .is_quantity = true,
    .type = BASIS_NUMBERS,
    .parse = parse_number,
    .bare_number = "a number",
    .remedy = "that column held numbers in training, so give a number, plainly or as "
              "training spelt it",
    .learn = UNLESS_SCORING(learn),
    .width = width,
    .input = input,
    .slope = UNLESS_SCORING(slope),
    .write = write_fill,
    .read = read_fill};

const column_ops DURATION_COLUMN = {
    .name = "duration",
    .is_quantity = true,
    .type = BASIS_DURATIONS,
    .parse = parse_duration,
    .bare_number = "a duration",
    .remedy = "that column held durations in training, and a bare number has no unit, so give a "
              "duration, or text such as 'PT51M8S' or '0 days 00:51:08'",
    .learn = UNLESS_SCORING(learn),
    .width = width,
    .input = input,
    .slope = UNLESS_SCORING(slope),
    .write = write_fill,
    .read = read_fill};
