#include "data/indicators.h"

#include "base/memory.h"
#include "base/random.h"
#include "data/levels.h"

enum { WIDEST_TIME = 2 + 2 * CYCLE_COUNT };

static void encode_quantity(const column_schema *column, double cell, double *inputs) {
    bool gap = isnan(cell);
    double value = gap ? column->fill : cell;
    *inputs++ = column->kind == COLUMN_TIME ? (value - column->fill) / column->scale : value;
    for (time_cycle cycle = 0; column->cycles >> cycle; cycle++)
        if (column->cycles >> cycle & 1) {
            double angle = 2 * PI * time_phase(value, cycle);
            *inputs++ = gap ? 0 : sin(angle);
            *inputs++ = gap ? 0 : cos(angle);
        }
    if (column->has_gaps)
        *inputs = gap;
}

static double indicator(const column_schema *column, double cell, size_t level) {
    return isnan(cell) ? column->known->shares[level] : cell == (double)level;
}

static void encode_row(const row_encoder *encoder, const dataset *rows, size_t row,
                       double *inputs) {
    inputs[encoder->width - 1] = 0; /* in case no column has any */
    for (size_t c = 0; c < rows->schema->columns; c++) {
        const column_schema *column = &rows->schema->column[c];
        double cell = dataset_cell(rows, row, c), *own = inputs + column->first_input;
        if (column->kind != COLUMN_CATEGORY)
            encode_quantity(column, cell, own);
        for (size_t level = 0; level < column->levels; level++)
            own[level] = indicator(column, cell, level);
    }
}

static double encode_cell(const row_encoder *encoder, const dataset *rows, size_t row, size_t j) {
    (void)encoder;
    size_t c = schema_column_of(rows->schema, j);
    const column_schema *column = &rows->schema->column[c];
    double cell = dataset_cell(rows, row, c), own[WIDEST_TIME];
    if (column->kind == COLUMN_CATEGORY)
        return column->levels ? indicator(column, cell, j - column->first_input) : 0;
    encode_quantity(column, cell, own);
    return own[j - column->first_input];
}

const row_encoder *indicator_encoder(job *work, const schema *table) {
    row_encoder *encoder = scratch_new(work, 1, 1, sizeof *encoder);
    if (encoder)
        *encoder = (row_encoder){table->inputs, encode_row, encode_cell};
    return encoder;
}

static double time_slope(const column_schema *column, double seconds, const double *by_input) {
    double slope = *by_input++ / column->scale;
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT; cycle++)
        if (column->cycles >> cycle & 1) {
            double angle = 2 * PI * time_phase(seconds, cycle);
            slope += 2 * PI * time_phase_rate(seconds, cycle) *
                     (by_input[0] * cos(angle) - by_input[1] * sin(angle));
            by_input += 2;
        }
    return slope;
}

void indicators_pull_back(const dataset *rows, size_t row, const double *by_input,
                          double *by_column) {
    for (size_t c = 0; c < rows->schema->columns; c++) {
        const column_schema *column = &rows->schema->column[c];
        const double *own = by_input + column->first_input;
        double cell = dataset_cell(rows, row, c);
        by_column[c] = column->kind == COLUMN_CATEGORY || isnan(cell) ? 0
                       : column->kind == COLUMN_TIME ? time_slope(column, cell, own)
                                                     : *own;
    }
}
