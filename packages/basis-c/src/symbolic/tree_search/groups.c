/* The tableau has a row per dimension, and a column for each of the table's and for y. Elimination
 * writes each as a monomial in the pivots' columns, and a column over its monomial is a Π. Pivots
 * are then exchanged, as in the simplex method, while that makes the exponents smaller. */
#include "symbolic/tree_search/groups.h"

#include "base/memory.h"
#include "base/numbers.h"

enum { NO_PIVOT = -1, LARGEST_DENOMINATOR = 6 };

typedef struct tableau {
    int columns, pivots[MAX_DIMENSIONS];
    column_set nonzero, positive;
    double cells[MAX_DIMENSIONS][MAX_COLUMNS + 1];
} tableau;

static bool is_zero(double value) {
    return fabs(value) < LEAST_UNIT_POWER;
}

static bool exchange(tableau *t, int row, int column) {
    double pivot = t->cells[row][column];
    if (is_zero(pivot) || !set_has(t->nonzero, column))
        return false;
    t->pivots[row] = column;
    for (int j = 0; j <= t->columns; j++)
        t->cells[row][j] /= pivot;
    for (int other = 0; other < MAX_DIMENSIONS; other++) {
        double factor = other == row ? 0 : t->cells[other][column];
        for (int j = 0; j <= t->columns && factor != 0; j++)
            t->cells[other][j] -= factor * t->cells[row][j];
    }
    return true;
}

/* The least power of a column whose monomial has whole exponents; 0 if it is a pivot or has none.
 */
static int whole_power(const tableau *t, int column) {
    for (int power = 1; power <= LARGEST_DENOMINATOR; power++) {
        bool whole = true;
        for (int row = 0; row < MAX_DIMENSIONS; row++) {
            double exponent = power * t->cells[row][column];
            whole &= t->pivots[row] != column &&
                     is_zero(exponent - (t->pivots[row] == NO_PIVOT ? 0 : round(exponent)));
        }
        if (whole)
            return power;
    }
    return 0;
}

/* Infinite if y has no monomial, or one with a root of a column that is not positive. */
static double size_of_exponents(const tableau *t) {
    double total = whole_power(t, t->columns) ? 0 : INFINITY;
    for (int j = 0; j <= t->columns; j++) {
        int power = whole_power(t, j);
        for (int row = 0; row < MAX_DIMENSIONS && power > 0; row++) {
            double exponent = t->cells[row][j];
            if (j == t->columns && !is_zero(exponent - round(exponent)) &&
                !set_has(t->positive, t->pivots[row]))
                return INFINITY;
            total += power * fabs(exponent);
        }
        total += power;
    }
    return total;
}

static void fill_tableau(tableau *t, const table_units *units, const sym_problem *problem) {
    for (int j = 0; j <= t->columns; j++) {
        double dimension[MAX_DIMENSIONS];
        unit_dimension(units, &units->of[j], dimension);
        for (int row = 0; row < MAX_DIMENSIONS; row++)
            t->cells[row][j] = dimension[row];
    }
    for (int j = 0; j < t->columns; j++) {
        const double *values = problem->columns + (size_t)j * problem->rows;
        bool nonzero = true, positive = true;
        for (size_t i = 0; i < problem->train_rows; i++)
            nonzero &= values[i] != 0, positive &= values[i] > 0;
        t->nonzero |= (column_set)nonzero << j, t->positive |= (column_set)positive << j;
    }
    for (int row = 0; row < MAX_DIMENSIONS; row++) {
        t->pivots[row] = NO_PIVOT;
        for (int j = 0; j < t->columns && !exchange(t, row, j); j++)
            continue;
    }
}

static void read_monomial(const tableau *t, int column, double factor, double *exponents) {
    int power = whole_power(t, column);
    for (int row = 0; row < MAX_DIMENSIONS; row++)
        if (t->pivots[row] != NO_PIVOT)
            exponents[t->pivots[row]] = factor * round(power * t->cells[row][column]) / power;
}

bool groups_find(const table_units *units, const sym_problem *problem,
                 dimensionless_groups *groups) {
    if (problem->inputs > MAX_COLUMNS)
        return false;
    tableau best = {.columns = (int)problem->inputs};
    fill_tableau(&best, units, problem);
    double least = size_of_exponents(&best);
    for (bool gained = true; gained;) {
        gained = false;
        for (int move = 0; move < MAX_DIMENSIONS * best.columns; move++) {
            tableau trial = best;
            if (exchange(&trial, move / best.columns, move % best.columns) &&
                size_of_exponents(&trial) < least - LEAST_UNIT_POWER)
                best = trial, least = size_of_exponents(&best), gained = true;
        }
    }
    if (isinf(least))
        return false;
    *groups = (dimensionless_groups){.columns = problem->inputs};
    read_monomial(&best, best.columns, 1, groups->monomial);
    for (int j = 0; j < best.columns; j++) {
        int power = whole_power(&best, j);
        groups->first_row[j] = problem->columns[(size_t)j * problem->rows];
        if (power == 0)
            continue;
        read_monomial(&best, j, -power, groups->exponents[groups->count]);
        groups->exponents[groups->count++][j] = power;
    }
    return true;
}

static double monomial_at(const sym_problem *problem, const double *exponents, size_t row) {
    double value = 1;
    for (size_t j = 0; j < problem->inputs; j++)
        value *=
            exponents[j] == 0 ? 1 : pow(problem->columns[j * problem->rows + row], exponents[j]);
    return value;
}

bool groups_pose(job *work, const dimensionless_groups *groups, const sym_problem *problem,
                 bool absolute, sym_problem *reduced) {
    size_t rows = problem->train_rows;
    /* Without any Π, a column of zeros leaves only the constant. */
    *reduced = (sym_problem){.rows = rows,
                             .train_rows = rows,
                             .inputs = groups->count + !groups->count,
                             .train_weight = 1};
    reduced->columns = scratch_doubles(work, reduced->inputs, rows);
    reduced->targets = scratch_doubles(work, rows, 1);
    double *weights = reduced->weights = scratch_doubles(work, rows, 1), total = 0;
    for (size_t i = 0; i < rows && job_continues(work, i); i++) {
        for (size_t k = 0; k < groups->count; k++)
            reduced->columns[k * rows + i] = monomial_at(problem, groups->exponents[k], i);
        weights[i] = monomial_at(problem, groups->monomial, i);
        reduced->targets[i] = problem->targets[i] / weights[i];
    }
    if (!job_ok(work) || !all_finite(weights, rows) || !all_finite(reduced->targets, rows) ||
        !all_finite(reduced->columns, groups->count * rows))
        return false;
    double size = binary_unit(weights, rows);
    for (size_t i = 0; i < rows; i++)
        total += weights[i] =
            problem->weights[i] * (absolute ? pow(weights[i] / size, 2) : 1) + 1e-300;
    for (size_t i = 0; i < rows; i++)
        weights[i] /= total;
    reduced->unit = binary_unit(reduced->targets, rows);
    return true;
}

/* Multiplies a term by a power of a monomial in the caller's units, without packing. A column that
 * the search does not have is constant. */
static bool times_monomial(const dimensionless_groups *groups, const table_facts *whole,
                           const double *exponents, double power, expression *s, int term) {
    for (size_t source = 0; source < groups->columns; source++) {
        double exponent = power * exponents[source];
        int j = 0;
        while (j < whole->count && whole->columns[j].source != source)
            j++;
        if (exponent == 0)
            continue;
        if (j < whole->count && whole->columns[j].shift != 0)
            return false;
        s->parts[term].value *=
            pow(j < whole->count ? whole->columns[j].scale : groups->first_row[source], exponent);
        if (j < whole->count)
            expression_add_column(s, term, j, exponent);
    }
    return true;
}

bool groups_expand(const dimensionless_groups *groups, const table_facts *reduced,
                   const table_facts *whole, expression *s) {
    expression_scale_sum(s, 0, reduced->target.scale / whole->target.scale);
    expression_add(s, 0, PART_TERM, reduced->target.shift / whole->target.scale);
    bool expanded = whole->target.shift == 0;
    for (int i = 1, count = s->count; i < count && expanded; i++) {
        part old = s->parts[i];
        if (old.kind == PART_TERM && old.parent == 0)
            expanded = times_monomial(groups, whole, groups->monomial, 1, s, i);
        if (old.kind != PART_COLUMN)
            continue;
        const column_facts *group = &reduced->columns[old.column];
        s->parts[i].kind = PART_GONE;
        s->parts[old.parent].value *= pow(group->scale, -old.value);
        expanded =
            group->shift == 0 && times_monomial(groups, whole, groups->exponents[group->source],
                                                old.value, s, old.parent);
    }
    for (int i = 1; i < s->count; i++)
        expanded &= isfinite(s->parts[i].value);
    if (expanded)
        expression_simplify(s, whole->positive);
    return expanded && !s->broken;
}
