#include "model/table_notes.h"

#include "response/census.h"

/* A total may have been rounded, or be the sum of values that were. */
static const double TOTAL_TOLERANCE = 1e-3;
/* A few small counts often add up to another by chance. */
enum { LEAST_TERMS = 8 };
/* With more ignored columns, as among the pixels of a picture, one note stands for them all. */
enum { MAX_IGNORED_NOTES = 10 };
/* The message of the note has this number too. */
enum { LEAST_CLASS_ROWS = 10 };

typedef struct running_total {
    double sum, largest, second; /* by size; the largest keeps its sign */
    size_t terms, largest_row;
} running_total;

static void total_add(running_total *of, double value, size_t row) {
    if (isnan(value) || value == 0)
        return;
    of->sum += value;
    of->terms++;
    if (fabs(value) <= of->second)
        return;
    of->second = fmin(fabs(value), fabs(of->largest));
    if (fabs(value) > fabs(of->largest)) {
        of->largest = value;
        of->largest_row = row;
    }
}

/* Among values of both signs, some ordinary one is near the sum of the others. So a total must also
 * stand out. */
static bool has_total(const running_total *of) {
    return of->terms > LEAST_TERMS && fabs(of->largest) > 2 * of->second &&
           fabs(of->sum - 2 * of->largest) < TOTAL_TOLERANCE * fabs(of->largest);
}

static bool can_be_summed(const column_schema *column) {
    return column_is_quantity(column) && !column_has_levels(column) && !column_is_time(column);
}

/* A row of totals has one in a column of y, or in most of the numbers that it has. */
size_t find_totals_row(job *work, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns, width = columns + (rows->classes ? 0 : rows->outputs);
    running_total *totals = scratch_new(work, width, 1, sizeof *totals);
    double *cells = scratch_doubles(work, width, 1);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        dataset_cells(rows, i, cells);
        if (!rows->classes)
            dataset_targets(rows, i, cells + columns);
        for (size_t c = 0; c < width; c++)
            total_add(&totals[c], cells[c], i);
    }
    size_t found = SIZE_MAX;
    for (size_t c = width; c-- > 0 && found == SIZE_MAX && job_ok(work);) {
        if (!has_total(&totals[c]))
            continue;
        size_t row = totals[c].largest_row, numbers = 0, sums = 0;
        for (size_t other = 0; other < columns; other++)
            if (can_be_summed(&rows->schema->column[other]) &&
                !isnan(dataset_cell(rows, row, other))) {
                numbers++;
                sums += has_total(&totals[other]) && totals[other].largest_row == row;
            }
        if (c >= columns || 2 * sums > numbers)
            found = dataset_source_row(rows, row);
    }
    scratch_release(work, mark);
    return found;
}

/* NOTE_KINDS if a model can use the column. */
static note_kind why_ignored(job *work, const dataset *rows, size_t c) {
    const column_schema *column = &rows->schema->column[c];
    if (column->words)
        return NOTE_KINDS;
    double first = dataset_cell(rows, 0, c);
    for (size_t i = 1; i < rows->rows; i++) {
        double cell = dataset_cell(rows, i, c);
        if (cell != first && !(isnan(cell) && isnan(first)))
            return NOTE_KINDS;
    }
    if (!isnan(first))
        return NOTE_CONSTANT_COLUMN;
    scratch_mark mark = scratch_top(work);
    census found = census_take(work, rows, c, (census_plan){0});
    scratch_release(work, mark);
    return found.gaps == found.rows ? NOTE_EMPTY_COLUMN : NOTE_UNIQUE_COLUMN;
}

static void note_ignored_columns(job *work, const dataset *rows, fit_report *report) {
    note found[MAX_IGNORED_NOTES];
    size_t count = 0;
    for (size_t c = 0; c < rows->schema->columns && job_poll(work); c++) {
        note_kind why = why_ignored(work, rows, c);
        if (why != NOTE_KINDS && count++ < MAX_IGNORED_NOTES)
            found[count - 1] = (note){why, c + 1, 1};
    }
    if (count > MAX_IGNORED_NOTES)
        report_add_note(work, report, (note){NOTE_IDLE_COLUMNS, 0, count});
    for (size_t k = 0; k < count && count <= MAX_IGNORED_NOTES; k++)
        report_add_note(work, report, found[k]);
}

static void note_rare_classes(job *work, const dataset *rows, fit_report *report) {
    size_t *sizes = scratch_new(work, rows->outputs, 1, sizeof *sizes), rare = 0;
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++)
        sizes[dataset_class(rows, i)]++;
    /* In a tiny table all classes are small, and none is rare. */
    for (size_t c = 0; c < rows->outputs && job_ok(work); c++)
        rare += sizes[c] < LEAST_CLASS_ROWS && 2 * sizes[c] * rows->outputs < rows->rows;
    if (rare)
        report_add_note(work, report, (note){NOTE_RARE_CLASSES, 0, rare});
}

void note_table(job *work, const dataset *rows, fit_report *report) {
    note_ignored_columns(work, rows, report);
    if (rows->classes)
        note_rare_classes(work, rows, report);
}
