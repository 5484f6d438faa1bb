#include "symbolic/tree_search/finish.h"

#include "symbolic/tree_search/lower.h"

static void restore_target(sketch *s, const table_facts *facts) {
    sketch_scale_sum(s, 0, facts->target.scale);
    sketch_add(s, 0, PART_TERM, facts->target.shift);
    sketch_simplify(s, facts->positive);
}

static void restore_columns(sketch *s, const table_facts *facts, double tolerance) {
    int pivots[MAX_PARTS];
    for (int i = 1; i < s->count; i++)
        pivots[i] = sketch_pivot(s, i);
    for (int i = 1; i < s->count; i++) {
        part *p = &s->parts[i];
        if (p->loose && tolerance > 0)
            p->value = shortest_decimal(p->value, 0.1 * tolerance);
        if (p->kind == PART_COLUMN)
            s->parts[p->parent].value *= pow(facts->columns[p->column].scale, -p->value);
    }
    for (int i = s->count - 1; i > 0; i--)
        if (pivots[i] >= 0)
            sketch_set_pivot(s, pivots[i]);
}

static bool all_usable(const sketch *s) {
    for (int i = 1; i < s->count; i++)
        if (!isnormal(s->parts[i].value))
            return false;
    return true;
}

static bool lower_within(const sketch *s, const table_facts *facts, input_units units,
                         size_t max_nodes, tree_formula *formula) {
    return sketch_lower(s, facts, units, formula) && formula->count <= max_nodes &&
           tree_written_nodes(formula->nodes, formula->count) <= (double)TREE_MAX_WRITTEN;
}

bool finish_formula(lab *l, sketch *s, size_t max_nodes, tree_formula *formula) {
    const table_facts *facts = &l->data->facts;
    const sample *rows = &l->data->full;
    bool exact = is_exact(rows->loss, s->loss);
    fit_closely(l, rows, s, exact || rows->rows <= MAIN_ROWS ? 12 : 5);
    sketch_simplify(s, facts->positive);
    if (!isfinite(s->loss) || !is_tame(l, rows, s))
        return false;
    double error = rows->loss == FIT_ABSOLUTE ? s->loss : sqrt(s->loss);
    double tolerance = is_exact(rows->loss, s->loss) ? fmin(fmax(10 * error, 3e-13), 1e-6) : 0;

    sketch scaled = *s;
    /* A constant target is its shift alone; what the fit adds is rounding. */
    if (facts->target.spread == 0 && rows->loss != FIT_LOGISTIC)
        sketch_clear(&scaled);
    restore_target(&scaled, facts);
    sketch natural = scaled;
    restore_columns(&natural, facts, tolerance);
    if (all_usable(&natural)) {
        sketch_shorten(&natural, facts, tolerance);
        if (lower_within(&natural, facts, UNITS_NATURAL, max_nodes, formula))
            return true;
    }
    sketch_shorten(&scaled, facts, 0);
    return lower_within(&scaled, facts, UNITS_SCALED, max_nodes, formula);
}
