/* log|y| = c + Σ p·log|x|, by least squares over the leading columns. */
#include "symbolic/tree_search/moves.h"

enum { MOST_FACTORS = 12 };

void start_power_law(lab *l, const sample *rows, sketch *s, bool rounded) {
    const table_facts *facts = &l->data->facts;

    const double *logs[MOST_FACTORS + 1];
    double ones[SAMPLE_TILE], sizes[SAMPLE_TILE], exponents[MOST_FACTORS + 1];
    int count = 1, columns[MOST_FACTORS + 1];
    for (int i = 0; i < rows->rows; i++)
        ones[i] = 1, sizes[i] = log(fabs(rows->y[i]) + 1e-9);
    logs[0] = ones;
    for (int j = 0; j < facts->count && count <= MOST_FACTORS && count < rows->rows / 2; j++)
        if (set_has(facts->nonzero, j))
            columns[count] = j, logs[count++] = rows->logs + j * rows->length;
    least_squares(l, logs, count, sizes, rows->rows, exponents);
    l->spent += 20 * rows->rows;

    sketch_clear(s);
    int term = sketch_add(s, 0, PART_TERM, 1);
    for (int a = 1; a < count; a++) {
        bool loose = !rounded && set_has(facts->positive, columns[a]);
        double exponent = fmin(fmax(exponents[a], -12), 12);
        s->parts[sketch_add_column(s, term, columns[a], loose ? exponent : round(exponent))].loose =
            loose;
    }
    sketch_pack(s);
}
