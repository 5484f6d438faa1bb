#include "symbolic/tree_search/finish.h"

#include "base/memory.h"
#include "symbolic/tree_search/lower.h"

/* Far more than rounded constants change a value by, and far less than an overflow does. */
static const double AGREEMENT = 0.01;
/* An exact law's constants may be rounded by some times its error, within float64's and float32's
 * precision. */
static const double ERROR_MARGIN = 10, LEAST_TOLERANCE = 3e-13, MOST_TOLERANCE = 1e-6;

/* Fewer if the full sample is larger than the main one, since each then costs more. */
enum { FIT_STEPS = 12, LARGE_FIT_STEPS = 5 };

static void restore_target(expression *s, const table_facts *facts) {
    expression_scale_sum(s, 0, facts->target.scale);
    expression_add(s, 0, PART_TERM, facts->target.shift);
    expression_simplify(s, facts->positive);
}

static void restore_columns(expression *s, const table_facts *facts, double tolerance) {
    int pivots[MAX_PARTS];
    for (int i = 1; i < s->count; i++)
        pivots[i] = expression_pivot(s, i);
    for (int i = 1; i < s->count; i++) {
        part *p = &s->parts[i];
        if (p->loose && tolerance > 0)
            p->value = shortest_decimal(p->value, 0.1 * tolerance);
        if (p->kind == PART_COLUMN)
            s->parts[p->parent].value *= pow(facts->columns[p->column].scale, -p->value);
    }
    for (int i = s->count - 1; i > 0; i--)
        if (pivots[i] >= 0)
            expression_set_pivot(s, pivots[i]);
}

static bool all_usable(const expression *s) {
    for (int i = 1; i < s->count; i++)
        if (!isnormal(s->parts[i].value))
            return false;
    return true;
}

static bool lower_within(const expression *s, const table_facts *facts, input_units units,
                         size_t max_nodes, tree_formula *formula) {
    return expression_lower(s, facts, units, formula) && formula->count <= max_nodes &&
           tree_written_nodes(formula->nodes, formula->count) <= (double)TREE_MAX_WRITTEN;
}

/* Whether the formula gives the expression's values, which it does not if a part of it overflows or
 * vanishes in the caller's units. */
static bool keeps_values(evaluator *ev, const expression *s, const tree_formula *formula) {
    const table_facts *facts = &ev->data->facts;
    const sample *rows = &ev->data->full;
    scratch_mark mark = scratch_top(ev->work);
    tree_formula *own = scratch_uninitialised(ev->work, 1, 1, sizeof *own);
    double *columns = scratch_doubles(ev->work, MAX_COLUMNS, SAMPLE_TILE), values[SAMPLE_TILE];
    double *workspace = scratch_uninitialised(ev->work, formula->count, TREE_TILE, sizeof(double));
    bool kept = job_ok(ev->work);
    if (kept)
        *own = *formula;
    for (size_t n = 0; kept && n < own->count; n++)
        for (int j = 0; j < facts->count && own->nodes[n].op == TREE_VAR; j++)
            if (facts->columns[j].source == (size_t)formula->nodes[n].feature)
                own->nodes[n].feature = j;
    for (int first = 0; kept && first < rows->stride; first += rows->tile) {
        for (int j = 0; j < facts->count; j++)
            for (int i = 0; i < rows->tile; i++)
                columns[j * SAMPLE_TILE + i] =
                    rows->x[j * rows->stride + first + i] * facts->columns[j].scale +
                    facts->columns[j].shift;
        tree_evaluate(own, columns, SAMPLE_TILE, (size_t)rows->tile, workspace, values);
        const double *wanted = evaluate_tile(ev, rows, s, first);
        for (int i = 0; wanted && i < rows->tile; i++)
            kept &= fabs((values[i] - facts->target.shift) / facts->target.scale - wanted[i]) <=
                    AGREEMENT * (fabs(wanted[i]) + rows->small);
    }
    scratch_release(ev->work, mark);
    return kept;
}

static int first_column(const expression *s, int index) {
    int least = MAX_COLUMNS;
    for (int i = index; i < s->parts[index].end; i++)
        if (s->parts[i].kind == PART_COLUMN && s->parts[i].column < least)
            least = s->parts[i].column;
    return least;
}

static void copy_in_order(expression *copy, int parent, const expression *s, int index) {
    for (int key = 0; key <= MAX_COLUMNS; key++)
        EACH_CHILD(child, s, index) {
            if (first_column(s, child) != key)
                continue;
            int own = expression_add(copy, parent, PART_TERM, 0);
            copy->parts[own] = s->parts[child];
            copy->parts[own].parent = parent;
            copy_in_order(copy, own, s, child);
        }
}

/* The search numbers the columns by relevance, and a reader expects the table's order. */
static table_facts put_in_table_order(expression *s, const table_facts *facts) {
    table_facts sorted = *facts;
    int places[MAX_COLUMNS] = {0};
    sorted.positive = sorted.nonzero = 0;
    for (int j = 0; j < facts->count; j++) {
        for (int k = 0; k < facts->count; k++)
            places[j] += facts->columns[k].source < facts->columns[j].source;
        sorted.columns[places[j]] = facts->columns[j];
        sorted.positive |= (column_set)set_has(facts->positive, j) << places[j];
        sorted.nonzero |= (column_set)set_has(facts->nonzero, j) << places[j];
    }
    expression old = *s;
    for (int i = 1; i < old.count; i++)
        if (old.parts[i].kind == PART_COLUMN)
            old.parts[i].column = places[old.parts[i].column];
    expression_clear(s);
    copy_in_order(s, 0, &old, 0);
    expression_pack(s);
    return sorted;
}

bool finish_formula(evaluator *ev, expression *s, size_t max_nodes, tree_formula *formula) {
    const table_facts *facts = &ev->data->facts;
    const sample *rows = &ev->data->full;
    bool exact = is_exact(rows->loss, s->loss);
    fit_closely(ev, rows, s, exact || rows->rows <= MAIN_ROWS ? FIT_STEPS : LARGE_FIT_STEPS);
    expression_simplify(s, facts->positive);
    if (!isfinite(s->loss) || !is_regular(ev, rows, s))
        return false;
    double error = rows->loss == SYM_LOSS_MAE ? s->loss : sqrt(s->loss);
    double tolerance = is_exact(rows->loss, s->loss)
                           ? fmin(fmax(ERROR_MARGIN * error, LEAST_TOLERANCE), MOST_TOLERANCE)
                           : 0;

    expression scaled = *s;
    /* A constant target is its shift alone; what the fit adds is rounding. */
    if (facts->target.spread == 0 && rows->loss != SYM_LOSS_LOGLOSS)
        expression_clear(&scaled);
    table_facts sorted = put_in_table_order(&scaled, facts);
    facts = &sorted;
    restore_target(&scaled, facts);
    expression natural = scaled;
    restore_columns(&natural, facts, tolerance);
    if (all_usable(&natural)) {
        expression_shorten(&natural, facts, tolerance);
        if (lower_within(&natural, facts, UNITS_NATURAL, max_nodes, formula) &&
            (facts->target.spread == 0 || keeps_values(ev, s, formula)))
            return true;
    }
    expression_shorten(&scaled, facts, 0);
    return lower_within(&scaled, facts, UNITS_SCALED, max_nodes, formula);
}
