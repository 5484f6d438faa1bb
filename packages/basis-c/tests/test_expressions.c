/* Random expressions: every evaluator and every rewrite against the formula read literally. */
#include "support.h"
#include "symbolic/tree_search/lower.h"
#include "symbolic/tree_search/moves.h"

enum { ROWS = 150, INPUTS = 3, EXPRESSIONS = 300 };

static samples data;

static double literal(const expression *s, int index, int row) {
    const part *p = &s->parts[index];
    if (p->kind == PART_COLUMN)
        return pow(data.main.x[p->column * data.main.stride + row], p->value);
    double inner = p->kind == PART_TERM ? p->value : 0;
    for (int i = 1; i < s->count; i++)
        if (s->parts[i].parent == index)
            inner = p->kind == PART_TERM ? inner * literal(s, i, row) : inner + literal(s, i, row);
    double (*const functions[])(double) = {exp, log, sin, cos, tanh, fabs};
    if (p->kind == PART_TERM)
        return inner;
    return p->kind == PART_POWER ? pow(inner, p->value) : functions[p->kind - PART_EXP](inner);
}

static void draw_sum(expression *s, int sum, int depth) {
    static const double EXPONENTS[] = {1, 1, 2, -1, -2, 0.5, -0.5, 1.5, 0.37};
    for (size_t terms = draw_size(1, 3); terms > 0; terms--) {
        int term = expression_add(s, sum, PART_TERM, draw_size(0, 2) ? draw_between(-0.6, 2) : 1);
        for (size_t columns = draw_size(0, 2); columns > 0; columns--) {
            int column = (int)draw_size(0, INPUTS - 1);
            size_t choice = draw_size(0, set_has(data.facts.positive, column) ? 8 : 2);
            s->parts[expression_add_column(s, term, column, EXPONENTS[choice])].loose = choice == 8;
        }
        while (depth > 0 && draw_size(0, 2) == 0) {
            size_t kind = draw_size(0, 1) ? PART_POWER : draw_size(PART_EXP, PART_ABS);
            size_t choice = kind == PART_POWER ? draw_size(0, 8) : 0;
            int factor = expression_add(s, term, (part_kind)kind, EXPONENTS[choice]);
            s->parts[factor].loose = choice == 8;
            draw_sum(s, factor, depth - 1);
        }
    }
}

/* One that is defined on every row, and far from any pole. */
static expression draw_expression(evaluator *ev) {
    for (;;) {
        expression s;
        expression_clear(&s);
        draw_sum(&s, 0, 2);
        expression_pack(&s);
        bool moderate = s.count < 40 && is_regular(ev, &data.main, &s);
        for (int i = 1; i < s.count; i++)
            for (int row = 0; row < ROWS && moderate && is_factor(&s.parts[i]); row++)
                moderate = fabs(literal(&s, i, row)) < 30 && fabs(literal(&s, i, row)) > 1e-4;
        if (moderate)
            return s;
    }
}

static double error_of(const expression *s, const double *values) {
    double error = values ? 0 : NAN;
    for (int row = 0; values && row < data.main.tile; row++)
        error = worse(error, fabs(values[row] - literal(s, 0, row)));
    return error;
}

static void check_derivatives(evaluator *ev, expression s) {
    normal_system *system = &ev->systems[0];
    CHECK(system_open(system, &s) && system_add_tile(ev, &data.main, &s, 0, system));
    for (int a = 0; a < system->count; a++) {
        double *value = &s.parts[system->parts[a]].value, start = *value, step = 1e-7;
        int row = (int)draw_size(0, (size_t)data.main.tile - 1);
        *value = start + step;
        double above = literal(&s, 0, row);
        *value = start - step;
        double slope = (above - literal(&s, 0, row)) / (2 * step);
        *value = start;
        double found = ev->jacobian[a * data.main.tile + row] / data.main.roots[row];
        CHECK_BELOW(fabs(found - slope), 1e-5 * (1 + fabs(slope)));
    }
}

static void check_forms(evaluator *ev, const expression *s, const double *raw_columns) {
    CHECK_BELOW(error_of(s, evaluate_tile(ev, &data.main, s, 0)), 1e-9);
    expression form = *s;
    expression_simplify(&form, data.facts.positive);
    CHECK_BELOW(error_of(s, evaluate_tile(ev, &data.main, &form, 0)), 1e-9);
    expression_measure(&form, &data.facts);
    double length = form.length, values[ROWS];
    expression_shorten(&form, &data.facts, 0);
    CHECK(form.length <= length);
    static double workspace[TREE_MAX_NODES * TREE_TILE];
    tree_formula formula;
    CHECK(expression_lower(&form, &data.facts, UNITS_SCALED, &formula));
    tree_evaluate(&formula, raw_columns, ROWS, ROWS, workspace, values);
    CHECK_BELOW(error_of(s, values), 1e-6);
}

/* For a model that is linear in its constants, the screened gain is that of a real fit. */
static void check_screening(evaluator *ev) {
    library atoms = {0};
    CHECK(library_build(ev, &atoms, &data.main, false));
    expression s;
    expression_clear(&s);
    expression_add(&s, 0, PART_TERM, 1);
    expression_add_column(&s, expression_add(&s, 0, PART_TERM, 1), 0, 1);
    expression_pack(&s);
    fit_coefficients(ev, &data.main, &s);
    opening everything = {0, {0, atoms.count}};
    insertion best[SHORTLIST];
    CHECK(screen_atoms(ev, &data.main, &atoms, &s, &everything, 1, 0, best) == SHORTLIST);
    double most = 0;
    for (int a = 0; a < atoms.count; a++) {
        expression grown = s;
        expression_times_atom(&grown, expression_add(&grown, 0, PART_TERM, 1), &atoms.atoms[a]);
        expression_pack(&grown);
        fit_coefficients(ev, &data.main, &grown);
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
    data.facts.operators = ~0u;
    CHECK(samples_draw(test_job, &data, &rows, y, SYM_LOSS_MSE, 1, (outlier_limit){0},
                       &(random_stream){1}));
    for (int j = 0; j < INPUTS; j++)
        for (int i = 0; i < ROWS; i++)
            raw_columns[data.facts.columns[j].source * ROWS + (size_t)i] =
                data.main.x[j * data.main.stride + i] * data.facts.columns[j].scale;
    evaluator *ev = evaluator_new(test_job, &data, 1);
    for (int i = 0; i < EXPRESSIONS; i++) {
        expression s = draw_expression(ev);
        check_derivatives(ev, s);
        check_forms(ev, &s, raw_columns);
    }
    check_screening(ev);
    samples_free(&data);
}
