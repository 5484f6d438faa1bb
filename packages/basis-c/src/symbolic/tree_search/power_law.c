/* log|y| = c + Σ p·log|x|, by least squares over the leading columns. */
#include "symbolic/tree_search/moves.h"

enum { MOST_FACTORS = 12 };

/* That of Lennard-Jones; a larger one comes from columns that nearly repeat each other. */
static const double LARGEST_EXPONENT = 12;

void target_logs(const sample *rows, double *logs) {
    double least = 1;
    for (int i = 0; i < rows->rows; i++)
        least = rows->y[i] == 0 ? least : fmin(least, fabs(rows->y[i]));
    for (int i = 0; i < rows->rows; i++)
        logs[i] = log(fmax(fabs(rows->y[i]), least));
}

void start_power_law(evaluator *ev, const sample *rows, expression *s, bool rounded) {
    const table_facts *facts = &ev->data->facts;

    const double *logs[MOST_FACTORS + 1];
    double ones[SAMPLE_TILE], sizes[SAMPLE_TILE], exponents[MOST_FACTORS + 1];
    int count = 1, columns[MOST_FACTORS + 1];
    target_logs(rows, sizes);
    for (int i = 0; i < rows->rows; i++)
        ones[i] = 1;
    logs[0] = ones;
    for (int j = 0; j < facts->count && count <= MOST_FACTORS && count < rows->rows / 2; j++)
        if (set_has(facts->nonzero, j))
            columns[count] = j, logs[count++] = rows->logs + j * rows->stride;
    least_squares(ev, logs, count, sizes, rows->rows, exponents);
    ev->spent += 20 * rows->rows;

    expression_clear(s);
    int term = expression_add(s, 0, PART_TERM, rows->small);
    for (int a = 1; a < count; a++) {
        bool loose = !rounded && set_has(facts->positive, columns[a]);
        double exponent = fmin(fmax(exponents[a], -LARGEST_EXPONENT), LARGEST_EXPONENT);
        s->parts[expression_add_column(s, term, columns[a], loose ? exponent : round(exponent))]
            .loose = loose;
    }
    expression_pack(s);
}
