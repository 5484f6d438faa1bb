#include "files/digest.h"

#include "base/numbers.h"
#include "files/columns.h"

void digest_write(writer *out, const digest *rows) {
    columns_write(out, rows->table);
    size_t start = begin_section(out, "ROWS");
    write_u32(out, rows->targets);
    write_u32(out, rows->rows);
    write_f64(out, rows->seen);
    write_doubles(out, rows->totals, digest_total_count(rows));
    write_doubles(out, rows->values, rows->rows * digest_width(rows));
    end_section(out, start);
}

static bool is_position(double value, double least, size_t count) {
    return value == floor(value) && value >= least && value < (double)count;
}

static bool row_is_valid(const digest *rows, size_t i) {
    const schema *table = rows->table;
    const double *cells = digest_row(rows, i), *targets = cells + table->columns;
    bool valid = all_finite(targets, rows->targets + 2) && *digest_weight(rows, i) > 0 &&
                 *digest_own_weight(rows, i) >= 0 &&
                 (!table->labels.count || is_position(*targets, 0, table->labels.count));
    for (size_t c = 0; c < table->columns; c++) {
        const column_schema *column = &table->column[c];
        valid &= isnan(cells[c]) ||
                 (!column->has_gaps && (column_has_levels(column)
                                            ? is_position(cells[c], ANONYMOUS_LEVEL, column->levels)
                                            : isfinite(cells[c])));
    }
    return valid;
}

static void read_rows(reader *in, digest *rows, size_t count) {
    rows->rows = count;
    rows->seen = read_f64(in);
    read_doubles_into(in, rows->totals, digest_total_count(rows), "rows");
    read_bytes(in, rows->values, count * digest_width(rows) * sizeof(double));
    bool valid = rows->seen >= (double)count && rows->seen <= MAX_REAL;
    for (size_t c = 0; c < rows->table->columns; c++)
        valid &=
            !rows->table->column[c].has_gaps || (rows->table->column[c].kind == COLUMN_NUMBER &&
                                                 spelling_is_plain(&rows->table->column[c].spelt));
    for (size_t l = 0; l < digest_total_count(rows); l++)
        valid &= rows->totals[l] >= 0;
    double total = 0;
    for (size_t i = 0; i < count && valid; i++)
        valid = row_is_valid(rows, i) && isfinite(total += *digest_weight(rows, i));
    require_valid(in, valid, "rows");
}

digest *digest_load(reader *in) {
    sections all = {.in = in};
    schema *table = columns_read(&all);
    size_t targets = 0, count = 0;
    if (table && open_required(&all, "ROWS")) {
        targets = read_below(&all.body, table->labels.count ? 2 : MAX_OUTPUTS + 1, "rows");
        count = read_count(&all.body, (table->columns + targets + 2) * sizeof(double));
        require_valid(&all.body, targets > 0, "rows");
    }
    digest *rows = digest_new(in->work, table, targets, count);
    if (rows)
        read_rows(&all.body, rows, count);
    close_section(&all);
    require_valid(in, in->left == 0, "rows");
    return digest_if_ok(in->work, rows);
}
