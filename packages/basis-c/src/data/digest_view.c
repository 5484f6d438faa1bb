#include "data/digest_view.h"

#include <stdio.h>

#include "base/memory.h"
#include "data/levels.h"
#include "data/thinning.h"

/* A control character, and a row's number. */
enum { ANONYMOUS_TEXT = 24 };

/* Each anonymous cell gets a text of its own, which a fit then drops as it does an id. */
static basis_column level_column(job *work, const digest *all, size_t c) {
    const column_schema *column = &all->table->column[c];
    size_t bytes = 1, count = column->levels;
    for (size_t l = 0; l < column->levels; l++)
        bytes += column->known->exact[l].text.length + 1;
    for (size_t i = 0; i < all->rows; i++)
        bytes += digest_row(all, i)[c] == ANONYMOUS_LEVEL ? ANONYMOUS_TEXT : 0;
    char *texts = scratch_new(work, bytes, 1, 1), *next = texts;
    int32_t *codes = scratch_new(work, all->rows, 1, sizeof *codes);
    for (size_t l = 0; l < column->levels && job_ok(work); l++) {
        slice text = column->known->exact[l].text;
        next = (char *)memcpy(next, text.at, text.length) + text.length + 1;
    }
    for (size_t i = 0; i < all->rows && job_ok(work); i++) {
        double cell = digest_row(all, i)[c];
        codes[i] = isnan(cell) ? -1 : cell == ANONYMOUS_LEVEL ? (int32_t)count++ : (int32_t)cell;
        if (cell == ANONYMOUS_LEVEL)
            next += snprintf(next, ANONYMOUS_TEXT, "\1%zu", i) + 1;
    }
    return (basis_column){column->name, kind_of(column)->type, .codes = codes, .texts = texts,
                          .text_count = count};
}

const basis_matrix *digest_inputs(job *work, const digest *all) {
    basis_column *columns = scratch_new(work, all->table->columns, 1, sizeof *columns);
    for (size_t c = 0; c < all->table->columns && job_ok(work); c++) {
        const column_schema *column = &all->table->column[c];
        columns[c] =
            column_has_levels(column)
                ? level_column(work, all, c)
                : (basis_column){column->name, kind_of(column)->type, all->values + c,
                                 .stride = (ptrdiff_t)(digest_width(all) * sizeof(double))};
    }
    return matrix_of_columns(work, columns, all->rows, all->table->columns);
}

/* The labels at these positions, which lie `step` apart; or without them, each label in turn. */
static basis_column label_column(job *work, const label_table *labels, const double *positions,
                                 size_t step, size_t rows) {
    size_t bytes = 1, count = 0;
    for (size_t l = 0; l < labels->count; l++)
        bytes += labels->values[l].text ? strlen(labels->values[l].text) + 1 : 0;
    char *texts = scratch_new(work, bytes, 1, 1), *next = texts;
    int32_t *by_label = scratch_new(work, labels->count, 1, sizeof *by_label),
            *codes = scratch_new(work, rows, 1, sizeof *codes);
    double *numbers = scratch_doubles(work, rows, 1);
    basis_column_type type =
        labels->values[0].type == SCALAR_BOOLEAN ? BASIS_BOOLEANS : BASIS_CATEGORIES;
    for (size_t l = 0; l < labels->count && job_ok(work); l++) {
        scalar label = labels->values[l];
        by_label[l] = label.text ? (int32_t)count++ : -1;
        if (label.text)
            next += strlen(strcpy(next, label.text)) + 1;
        type = label.type == SCALAR_DIGITS ? BASIS_INTEGERS : type;
    }
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        size_t l = positions ? (size_t)positions[i * step] : i;
        codes[i] = by_label[l];
        numbers[i] = codes[i] < 0 ? labels->values[l].number : NAN;
    }
    return (basis_column){
        NULL,  type, numbers, BASIS_FLOAT64, sizeof *numbers, count ? codes : NULL, texts,
        count, NULL, 0};
}

static const basis_matrix *targets_of(job *work, const digest *all) {
    const double *first = all->values + all->table->columns;
    const label_table *labels = &all->table->labels;
    basis_column *columns = scratch_new(work, all->targets, 1, sizeof *columns);
    for (size_t r = 0; r < all->targets && columns; r++)
        columns[r] =
            labels->count
                ? label_column(work, labels, first, digest_width(all), all->rows)
                : (basis_column){.data = first + r,
                                 .stride = (ptrdiff_t)(digest_width(all) * sizeof(double))};
    return matrix_of_columns(work, columns, all->rows, all->targets);
}

/* A row that was kept for its rare cells stands for few others, but is as good an observation as
 * any. A factor that depends on the cells alone does not bias what they predict, so it gets an
 * ordinary row's weight back. */
static const basis_matrix *weights_of(job *work, const digest *all, bool in_all) {
    double *weights = cell_rarities(work, all, all->rows),
           each = fmax(1, all->seen / (double)all->rows);
    for (size_t i = 0; i < all->rows && weights; i++)
        weights[i] = *digest_weight(all, i) * (fmin(weights[i], each) / (in_all ? 1 : each));
    bool plain = true;
    for (size_t i = 0; i < all->rows && weights; i++)
        plain &= weights[i] == 1;
    return plain ? NULL
                 : matrix_of_column(work, weights, BASIS_FLOAT64, all->rows, sizeof *weights);
}

basis_data digest_data(job *work, const digest *all, bool in_all) {
    return (basis_data){digest_inputs(work, all), targets_of(work, all),
                        weights_of(work, all, in_all), NULL};
}

const basis_matrix *digest_classes(job *work, const digest *all, bool keep_all) {
    const label_table *labels = &all->table->labels;
    double *totals = labels->count ? scratch_copy(work, all->totals, labels->count) : NULL;
    basis_column *columns = totals ? scratch_new(work, 2, 1, sizeof *columns) : NULL;
    if (!columns)
        return NULL;
    for (size_t l = 0; l < labels->count && keep_all; l++)
        totals[l] = totals[l] > 0 ? totals[l] : 1;
    columns[0] = label_column(work, labels, NULL, 0, labels->count);
    columns[1] = (basis_column){.data = totals, .stride = sizeof *totals};
    return matrix_of_columns(work, columns, labels->count, 2);
}

void digest_lend_spellings(job *work, const digest *all, schema *fitted) {
    fitted->target_form = all->table->target_form;
    for (size_t c = 0; c < fitted->columns; c++)
        if (fitted->column[c].kind == all->table->column[c].kind)
            column_take_spelling(work, &fitted->column[c], &all->table->column[c]);
}
