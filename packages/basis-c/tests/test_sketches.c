/* Random sketches: every evaluator and every rewrite against the formula read literally. */
#include "support.h"
#include "symbolic/tree_search/lower.h"
#include "symbolic/tree_search/moves.h"

enum { ROWS = 150, INPUTS = 3, SKETCHES = 300 };

static samples data;

static double literal(const sketch *s, int index, int row) {
    const part *p = &s->parts[index];
    if (p->kind == PART_COLUMN)
        return pow(data.main.x[p->column * data.main.length + row], p->value);
    double inner = p->kind == PART_TERM ? p->value : 0;
    for (int i = 1; i < s->count; i++)
        if (s->parts[i].parent == index)
            inner = p->kind == PART_TERM ? inner * literal(s, i, row) : inner + literal(s, i, row);
    double (*const functions[])(double) = {exp, log, sin, cos, tanh, fabs};
    if (p->kind == PART_TERM)
        return inner;
    return p->kind == PART_POWER ? pow(inner, p->value) : functions[p->kind - PART_EXP](inner);
}

static void draw_sum(sketch *s, int sum, int depth) {
    static const double EXPONENTS[] = {1, 1, 2, -1, -2, 0.5, -0.5, 1.5, 0.37};
    for (size_t terms = draw_size(1, 3); terms > 0; terms--) {
        int term = sketch_add(s, sum, PART_TERM, draw_size(0, 2) ? draw_between(-0.6, 2) : 1);
        for (size_t columns = draw_size(0, 2); columns > 0; columns--) {
            int column = (int)draw_size(0, INPUTS - 1);
            size_t choice = draw_size(0, set_has(data.facts.positive, column) ? 8 : 2);
            s->parts[sketch_add_column(s, term, column, EXPONENTS[choice])].loose = choice == 8;
        }
        while (depth > 0 && draw_size(0, 2) == 0) {
            size_t kind = draw_size(0, 1) ? PART_POWER : draw_size(PART_EXP, PART_ABS);
            size_t choice = kind == PART_POWER ? draw_size(0, 8) : 0;
            int factor = sketch_add(s, term, (part_kind)kind, EXPONENTS[choice]);
            s->parts[factor].loose = choice == 8;
            draw_sum(s, factor, depth - 1);
        }
    }
}

/* One that is defined on every row, and far from any pole. */
static sketch draw_sketch(lab *l) {
    for (;;) {
        sketch s;
        sketch_clear(&s);
        draw_sum(&s, 0, 2);
        sketch_pack(&s);
        bool moderate = s.count < 40 && is_tame(l, &data.main, &s);
        for (int i = 1; i < s.count; i++)
            for (int row = 0; row < ROWS && moderate && is_factor(&s.parts[i]); row++)
                moderate = fabs(literal(&s, i, row)) < 30 && fabs(literal(&s, i, row)) > 1e-4;
        if (moderate)
            return s;
    }
}

static double error_of(const sketch *s, const double *values) {
    double error = values ? 0 : NAN;
    for (int row = 0; values && row < data.main.tile; row++)
        error = worse(error, fabs(values[row] - literal(s, 0, row)));
    return error;
}

static void check_derivatives(lab *l, sketch s) {
    normal_system *system = &l->systems[0];
    CHECK(system_open(system, &s) && system_add_tile(l, &data.main, &s, 0, system));
    for (int a = 0; a < system->count; a++) {
        double *value = &s.parts[system->parts[a]].value, start = *value, step = 1e-7;
        int row = (int)draw_size(0, (size_t)data.main.tile - 1);
        *value = start + step;
        double above = literal(&s, 0, row);
        *value = start - step;
        double slope = (above - literal(&s, 0, row)) / (2 * step);
        *value = start;
        double found = l->jacobian[a * data.main.tile + row] / data.main.roots[row];
        CHECK_BELOW(fabs(found - slope), 1e-5 * (1 + fabs(slope)));
    }
}

static void check_forms(lab *l, const sketch *s, const double *raw_columns) {
    CHECK_BELOW(error_of(s, evaluate_tile(l, &data.main, s, 0)), 1e-9);
    sketch form = *s;
    sketch_simplify(&form, data.facts.positive);
    CHECK_BELOW(error_of(s, evaluate_tile(l, &data.main, &form, 0)), 1e-9);
    sketch_measure(&form, &data.facts);
    double complexity = form.complexity, values[ROWS];
    sketch_shorten(&form, &data.facts, 0);
    CHECK(form.complexity <= complexity);
    static double workspace[TREE_MAX_NODES * TREE_TILE];
    tree_formula formula;
    CHECK(sketch_lower(&form, &data.facts, UNITS_SCALED, &formula));
    tree_evaluate(formula.nodes, formula.count, raw_columns, ROWS, ROWS, workspace, values);
    CHECK_BELOW(error_of(s, values), 1e-6);
}

/* For a model that is linear in its constants, the screened gain is that of a real fit. */
static void check_screening(lab *l) {
    library atoms = {0};
    CHECK(library_build(l, &atoms, &data.main, ANY_OPERATOR, false));
    sketch s;
    sketch_clear(&s);
    sketch_add(&s, 0, PART_TERM, 1);
    sketch_add_column(&s, sketch_add(&s, 0, PART_TERM, 1), 0, 1);
    sketch_pack(&s);
    fit_coefficients(l, &data.main, &s);
    opening everything = {0, {0, atoms.count}};
    insertion best[SHORTLIST];
    CHECK(screen_atoms(l, &data.main, &atoms, &s, &everything, 1, 0, best) == SHORTLIST);
    double most = 0;
    for (int a = 0; a < atoms.count; a++) {
        sketch grown = s;
        sketch_times_atom(&grown, sketch_add(&grown, 0, PART_TERM, 1), &atoms.atoms[a]);
        sketch_pack(&grown);
        fit_coefficients(l, &data.main, &grown);
        most = fmax(most, log(s.loss / grown.loss));
    }
    CHECK(most > 0.1);
    CHECK_BELOW(fabs(best[0].merit - most), 1e-6);
    library_free(&atoms);
}

void run_tests(void) {
    static double x[ROWS * INPUTS], y[ROWS], raw_columns[INPUTS * ROWS];
    for (int i = 0; i < ROWS; i++) {
        double *row = x + i * INPUTS;
        row[0] = draw_between(100, 300), row[1] = draw_between(1, 2), row[2] = draw_between(-1, 1);
        y[i] = row[0] / 100 * row[2] + 1 / row[1] + 0.3 * draw_normal();
    }
    basis_matrix inputs = matrix_of_doubles(x, ROWS, INPUTS);
    dataset rows = {.x = &inputs, .rows = ROWS, .inputs = INPUTS};
    CHECK(samples_draw(test_job, &data, &rows, y, FIT_SQUARED, 1, (fence){0}, &(random_stream){1}));
    for (int j = 0; j < INPUTS; j++)
        for (int i = 0; i < ROWS; i++)
            raw_columns[data.facts.columns[j].source * ROWS + (size_t)i] =
                data.main.x[j * data.main.length + i] * data.facts.columns[j].scale;
    lab *l = lab_new(test_job, &data, 1);
    for (int i = 0; i < SKETCHES; i++) {
        sketch s = draw_sketch(l);
        check_derivatives(l, s);
        check_forms(l, &s, raw_columns);
    }
    check_screening(l);
    samples_free(&data);
}
