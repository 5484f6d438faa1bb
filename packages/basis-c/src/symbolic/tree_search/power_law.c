/* log|y| = c + Σ p·log|x|, by least squares over the leading columns. */
#include "symbolic/tree_search/moves.h"

enum { MOST_FACTORS = 12 };

/* That of Lennard-Jones; a larger one comes from columns that nearly repeat each other. */
static const double LARGEST_EXPONENT = 12;
/* The standard errors within which an exponent may be whole. */
static const double MOST_ERRORS = 3;

void target_logs(const sample *rows, double *logs) {
    double least = 1;
    for (int i = 0; i < rows->rows; i++)
        least = rows->y[i] == 0 ? least : fmin(least, fabs(rows->y[i]));
    for (int i = 0; i < rows->rows; i++)
        logs[i] = log(fmax(fabs(rows->y[i]), least));
}

typedef struct power_law {
    int count, columns[MOST_FACTORS + 1]; /* the first stands for the constant */
    double exponents[MOST_FACTORS + 1], variance;
} power_law;

/* For y over the divisor, if there is one. Leaves the factor of its normal equations in the
 * evaluator. */
static power_law regress(evaluator *ev, const sample *rows, const double *divisor) {
    const table_facts *facts = &ev->data->facts;
    const double *logs[MOST_FACTORS + 1];
    double ones[SAMPLE_TILE], sizes[SAMPLE_TILE];
    size_t n = (size_t)rows->rows;
    power_law law = {.count = 1};
    target_logs(rows, sizes);
    for (size_t i = 0; i < n; i++)
        ones[i] = 1, sizes[i] -= divisor ? log(fabs(divisor[i]) + 1e-300) : 0;
    logs[0] = ones;
    for (int j = 0; j < facts->count && law.count <= MOST_FACTORS && law.count < rows->rows / 2;
         j++)
        if (set_has(facts->nonzero, j))
            law.columns[law.count] = j, logs[law.count++] = rows->logs + j * rows->stride;
    least_squares(ev, logs, law.count, sizes, rows->rows, law.exponents);
    for (int a = 0; a < law.count; a++)
        ev->math->add_scaled(sizes, -law.exponents[a], logs[a], n);
    law.variance = ev->math->dot(sizes, sizes, n) / fmax(rows->rows - law.count, 1);
    ev->spent += 20 * rows->rows;
    return law;
}

void start_power_law(evaluator *ev, const sample *rows, expression *s, bool rounded) {
    power_law law = regress(ev, rows, NULL);
    expression_clear(s);
    int term = expression_add(s, 0, PART_TERM, rows->small);
    for (int a = 1; a < law.count; a++) {
        bool loose = !rounded && set_has(ev->data->facts.positive, law.columns[a]);
        double exponent = fmin(fmax(law.exponents[a], -LARGEST_EXPONENT), LARGEST_EXPONENT);
        s->parts[expression_add_column(s, term, law.columns[a], loose ? exponent : round(exponent))]
            .loose = loose;
    }
    expression_pack(s);
}

void times_common_factor(evaluator *ev, const sample *rows, expression *s) {
    power_law law = regress(ev, rows, evaluate_tile(ev, rows, s, 0));
    for (int a = 1; a < law.count; a++) {
        double inverse[MOST_FACTORS + 1] = {0}, whole = round(law.exponents[a]);
        inverse[a] = 1;
        system_solve(ev, law.count, inverse);
        if (fabs(whole) <= LARGEST_EXPONENT &&
            fabs(law.exponents[a] - whole) <= MOST_ERRORS * sqrt(law.variance * inverse[a]))
            expression_add_column(s, 1, law.columns[a], whole);
    }
    expression_pack(s);
}
