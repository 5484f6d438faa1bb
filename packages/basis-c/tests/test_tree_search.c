/* The tree search, driven through its interface by a plain scorer. */
#include "support.h"
#include "symbolic/tree_search/sample.h"
#include "symbolic/tree_search/tree_search.h"

enum { INPUTS = 3, MOST_ROWS = 200, MOST_KEPT = 16 };

typedef struct problem {
    size_t rows;
    double x[MOST_ROWS][INPUTS], y[MOST_ROWS], weights[MOST_ROWS];
    int threads, banned_op; /* the scorer gives formulas with this operator a large loss */
} problem;

typedef struct outcome {
    size_t batches, frontier_count, output_count;
    tree_formula frontier[MOST_KEPT], outputs[MOST_KEPT];
} outcome;

static const tree_settings USUAL = {.seed = 1,
                                    .population = 64,
                                    .generations = 3,
                                    .max_nodes = 63,
                                    .frontier_size = MOST_KEPT,
                                    .operators = ~0u,
                                    .huber_delta = 0.1,
                                    .complexity_penalty = NAN,
                                    .tol = 1e-3};

static double predict(const tree_formula *formula, const double *x) {
    static double workspace[TREE_MAX_NODES * TREE_TILE];
    tree_formula plain = *formula;
    plain.guarded = false;
    double value;
    tree_evaluate(&plain, x, 1, 1, workspace, &value);
    return value;
}

static bool uses(const tree_formula *formula, int first_op, int last_op) {
    for (size_t i = 0; i < formula->count; i++)
        if (formula->nodes[i].op >= first_op && formula->nodes[i].op <= last_op)
            return true;
    return false;
}

static double score(const problem *p, sym_loss loss, const tree_formula *formula) {
    double total = 0, weight = 0, delta = USUAL.huber_delta;
    for (size_t i = 0; i < p->rows; i++) {
        double value = predict(formula, p->x[i]), error = fabs(value - p->y[i]);
        double losses[] = {error * error, error,
                           error < delta ? error * error / 2 : delta * (error - delta / 2),
                           log1p(exp(fmin(p->y[i] > 0 ? -value : value, 60)))};
        total += p->weights[i] * losses[loss];
        weight += p->weights[i];
    }
    return p->banned_op && uses(formula, p->banned_op, p->banned_op) ? 1e9 : total / weight;
}

static tree_search *start(job *work, const problem *p, const tree_settings *settings) {
    basis_matrix x = matrix_of_doubles(&p->x[0][0], p->rows, INPUTS);
    dataset rows = {.x = &x, .rows = p->rows, .inputs = INPUTS, .row_weights = p->weights};
    return tree_search_new(work, settings, &rows, p->y);
}

static const outcome *solve(const problem *p, tree_settings settings) {
    outcome *result = scratch_new(test_job, 1, 1, sizeof *result);
    job work;
    job_begin(&work, &(basis_run){.threads = p->threads ? p->threads : 1});
    tree_search *search = start(&work, p, &settings);
    const tree_formula *formulas;
    for (size_t count; (count = tree_search_propose(&work, search, &formulas)); result->batches++) {
        CHECK(tree_search_propose(&work, search, &formulas) == count);
        double losses[TREE_MAX_FORMULAS];
        for (size_t i = 0; i < count; i++) {
            CHECK(formulas[i].count <= settings.max_nodes);
            losses[i] = score(p, settings.loss, &formulas[i]);
        }
        tree_search_accept(search, losses, losses, (double[TREE_MAX_FORMULAS]){0});
    }
    result->frontier_count = tree_search_frontier(search, &formulas);
    memcpy(result->frontier, formulas, result->frontier_count * sizeof *formulas);
    result->output_count = tree_search_outputs(search, &formulas);
    memcpy(result->outputs, formulas, result->output_count * sizeof *formulas);
    tree_search_free(search);
    CHECK_OK(job_end(&work));

    bool chosen_is_listed = false;
    CHECK(result->frontier_count <= settings.frontier_size);
    for (size_t i = 0; i < result->frontier_count; i++) {
        const tree_formula *f = &result->frontier[i];
        CHECK(i == 0 || (f->complexity > f[-1].complexity && f->valid_loss < f[-1].valid_loss));
        CHECK(settings.final_selector || f->objective >= result->outputs->objective);
        chosen_is_listed |= f->complexity == result->outputs->complexity;
    }
    CHECK(chosen_is_listed);
    return result;
}

static double decay(const double *x) {
    return 2.5 * x[0] * exp(-0.75 * x[2]);
}
static double root(const double *x) {
    return sqrt(x[0] * x[0] + x[1] * x[1]);
}
static double lens(const double *x) {
    return x[0] * x[2] / (x[0] + x[2]);
}
static double line(const double *x) {
    return 3 * x[0] - 2 * x[1];
}

static problem draw_problem(size_t rows, double (*law)(const double *), double noise) {
    problem p = {.rows = rows};
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < INPUTS; j++)
            p.x[i][j] = draw_between(1, 4);
        p.y[i] = law(p.x[i]) + noise * draw_normal();
        p.weights[i] = 1;
    }
    return p;
}

static double law_error(const tree_formula *formula, double (*law)(const double *)) {
    problem fresh = draw_problem(50, law, 0);
    return score(&fresh, SYM_LOSS_MAE, formula);
}

static void exact_laws_come_out_short_and_early(void) {
    double (*const laws[])(const double *) = {decay, root, lens};
    tree_settings patient = USUAL;
    patient.generations = 1000;
    for (size_t k = 0; k < COUNT_OF(laws); k++) {
        problem p = draw_problem(100, laws[k], 0);
        const outcome *result = solve(&p, patient);
        const tree_formula *law = result->outputs;
        CHECK_BELOW(law_error(law, laws[k]), 1e-12);
        CHECK_BELOW(law->count, 8);
        CHECK_BELOW(result->batches, 12);
        for (size_t i = 0; i < law->count; i++)
            CHECK(4 * law->nodes[i].value == round(4 * law->nodes[i].value));
    }
}

static void extreme_units_change_nothing(void) {
    problem p = draw_problem(100, lens, 0);
    for (size_t i = 0; i < p.rows; i++)
        p.x[i][0] *= 1e-19, p.x[i][2] *= 1e10, p.y[i] *= 1e-9;
    tree_settings patient = USUAL;
    patient.generations = 30;
    CHECK_BELOW(solve(&p, patient)->outputs->valid_loss, 1e-18 * 1e-20);
}

static void units_and_threads_change_nothing(void) {
    problem p = draw_problem(MOST_ROWS, decay, 0.2), other = p;
    const outcome *plain = solve(&p, USUAL);
    other.threads = 3;
    const outcome *threaded = solve(&other, USUAL);
    CHECK(plain->frontier_count == threaded->frontier_count);
    for (size_t i = 0; i < plain->frontier_count; i++)
        CHECK(!memcmp(plain->frontier[i].nodes, threaded->frontier[i].nodes,
                      plain->frontier[i].count * sizeof(tree_node)));
    for (size_t i = 0; i < p.rows; i++)
        other.y[i] *= 0.0137;
    double ratio = predict(solve(&other, USUAL)->outputs, p.x[0]) / predict(plain->outputs, p.x[0]);
    CHECK_BELOW(fabs(ratio / 0.0137 - 1), 1e-7);
}

static void settings_and_scores_decide(void) {
    problem p = draw_problem(100, root, 0.01);
    tree_settings s = USUAL;
    CHECK(uses(solve(&p, s)->outputs, TREE_SQRT, TREE_SQRT));
    s.operators = (1u << TREE_NEG) - 1, s.max_nodes = 9, s.frontier_size = 2;
    CHECK(!uses(solve(&p, s)->outputs, TREE_NEG, TREE_POW));
    s = USUAL, s.complexity_penalty = 10;
    CHECK(solve(&p, s)->outputs->count == 1);
    s.final_selector = 1;
    const outcome *closest = solve(&p, s);
    CHECK(closest->outputs->valid_loss ==
          closest->frontier[closest->frontier_count - 1].valid_loss);
    s = USUAL, s.generations = 1000, s.early_stop_rounds = 1, s.tol = 1e9;
    CHECK_BELOW(solve(&p, s)->batches, 3);
    p.banned_op = TREE_SQRT;
    const tree_formula *rootless = solve(&p, USUAL)->outputs;
    CHECK(rootless->count > 1 && !uses(rootless, TREE_SQRT, TREE_SQRT));
}

static void losses_and_weights_resist_outliers(void) {
    problem p = draw_problem(120, line, 0.02);
    for (size_t i = 0; i < p.rows; i += 10)
        p.y[i] += 20;
    tree_settings s = USUAL;
    CHECK(law_error(solve(&p, s)->outputs, line) > 1);
    for (s.loss = SYM_LOSS_MAE; s.loss <= SYM_LOSS_HUBER; s.loss++)
        CHECK_BELOW(law_error(solve(&p, s)->outputs, line), 0.3);
    for (size_t i = 0; i < p.rows; i += 10)
        p.weights[i] = 1e-9;
    CHECK_BELOW(law_error(solve(&p, USUAL)->outputs, line), 0.05);
}

static void a_margin_separates_classes(void) {
    problem p = draw_problem(MOST_ROWS, root, 0);
    for (size_t i = 0; i < p.rows; i++)
        p.y[i] = p.y[i] > 3.6;
    tree_settings s = USUAL;
    s.loss = SYM_LOSS_LOGLOSS, s.generations = 8;
    CHECK_BELOW(solve(&p, s)->outputs->valid_loss, 0.15);
}

static void features_differ(void) {
    problem p = draw_problem(100, line, 0.1);
    tree_settings s = USUAL;
    s.top_k = 4;
    const outcome *result = solve(&p, s);
    CHECK(result->output_count == 4);
    /* Formulas that are not affine copies space three rows differently. */
    double spacings[4];
    for (size_t k = 0; k < 4; k++) {
        double first = predict(&result->outputs[k], p.x[0]);
        spacings[k] = (predict(&result->outputs[k], p.x[1]) - first) /
                      (predict(&result->outputs[k], p.x[2]) - first);
        for (size_t j = 0; j < k; j++)
            CHECK(fabs(spacings[j] - spacings[k]) > 1e-6);
    }
}

static void degenerate_tables_give_a_formula(void) {
    for (size_t rows = 1; rows <= 9; rows += 2)
        for (int kind = 0; kind < 3; kind++) {
            problem p = draw_problem(rows, line, 1);
            double mean = 0;
            for (size_t i = 0; i < rows; i++) {
                if (kind == 1)
                    p.x[i][0] = p.x[i][1] = p.x[i][2] = 0;
                p.y[i] = kind == 2 ? -7.25 : p.y[i];
                mean += p.y[i] / (double)rows;
            }
            const outcome *result = solve(&p, USUAL);
            CHECK_BELOW(fabs(predict(result->frontier, p.x[0]) - mean), 1e-6);
            CHECK(kind == 0 || result->outputs->count == 1);
        }
}

static void a_cancelled_search_stops(void) {
    problem p = draw_problem(50, line, 1);
    job work;
    job_begin(&work, NULL);
    tree_search *search = start(&work, &p, &USUAL);
    job_fail(&work, BASIS_CANCELLED, "cancelled");
    const tree_formula *batch;
    CHECK(tree_search_propose(&work, search, &batch) == 0);
    tree_search_free(search);
    CHECK(job_end(&work) == BASIS_CANCELLED);
}

void run_tests(void) {
    exact_laws_come_out_short_and_early();
    extreme_units_change_nothing();
    units_and_threads_change_nothing();
    settings_and_scores_decide();
    losses_and_weights_resist_outliers();
    a_margin_separates_classes();
    features_differ();
    degenerate_tables_give_a_formula();
    a_cancelled_search_stops();
}
