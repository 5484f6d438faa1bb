#include "symbolic/templates/levels.h"

#include "base/memory.h"

enum { ALL_COLUMNS = -1 };
/* The levels that each give a first estimate of the shared constants. */
enum { LEADING_LEVELS = 3 };
/* A level's own search has few constants and a fair start, so it gets this share of the starts. */
static const double LEVEL_EFFORT = 0.125;

typedef struct level_search {
    job *work;
    const sym_settings *set;
    const sym_problem *problem;
    random_stream *stream;
} level_search;

/* A formula in which one level's constants stand for all. */
typedef struct narrowed {
    tree_formula formula;
    int sources[TREE_MAX_NODES]; /* each node's place in the whole formula */
    bool of_level[TREE_MAX_NODES];
} narrowed;

static bool is_level_of(const tree_formula *formula, const tree_node *node, int column) {
    return node->op == TREE_LEVEL &&
           (column == ALL_COLUMNS || formula->nodes[node->left].feature == column);
}

static void narrow(const tree_formula *whole, int column, int level, narrowed *into) {
    bool needed[TREE_MAX_NODES] = {0}, of_level[TREE_MAX_NODES] = {0};
    needed[whole->count - 1] = true;
    for (size_t n = whole->count; n-- > 0;) {
        const tree_node *node = &whole->nodes[n];
        if (!needed[n] || node->left < 0)
            continue;
        if (is_level_of(whole, node, column)) {
            needed[node->right + level] = of_level[node->right + level] = true;
            continue;
        }
        needed[node->left] = true;
        for (int k = 0; node->right >= 0 && k < (node->op == TREE_LEVEL ? node->value : 1); k++)
            needed[node->right + k] = true;
    }
    int places[TREE_MAX_NODES];
    tree_formula *part = &into->formula;
    *part = (tree_formula){0};
    for (int n = 0; n < (int)whole->count; n++) {
        const tree_node *node = &whole->nodes[n];
        if (needed[n] && is_level_of(whole, node, column)) {
            places[n] = places[node->right + level];
        } else if (needed[n]) {
            size_t own = part->count++;
            places[n] = (int)own;
            part->nodes[own] = tree_node_moved(*node, places);
            part->fitted[own] = whole->fitted[n];
            into->sources[own] = n, into->of_level[own] = of_level[n];
        }
    }
}

static void copy_back(const narrowed *part, tree_formula *whole) {
    for (size_t n = 0; n < part->formula.count; n++)
        if (part->formula.fitted[n])
            whole->nodes[part->sources[n]].value = part->formula.nodes[n].value;
}

/* In scratch memory, with weights that sum to 1. */
static sym_problem rows_of_level(const level_search *s, int column, int level) {
    const sym_problem *problem = s->problem;
    size_t *rows = scratch_new(s->work, problem->train_rows, 1, sizeof *rows), count = 0;
    double total = 0;
    for (size_t i = 0; rows && i < problem->train_rows; i++)
        if (problem->columns[(size_t)column * problem->rows + i] == level)
            rows[count++] = i, total += problem->weights[i];
    sym_problem part = problem_part(s->work, problem, rows, count);
    for (size_t i = 0; i < count && job_ok(s->work); i++)
        part.weights[i] /= total;
    return part;
}

/* One level has too few rows to show the noise. */
static bool search_on_level(const level_search *s, int column, int level, double effort,
                            tree_formula *part) {
    sym_settings own = *s->set;
    own.values[SYM_POPULATION] = ceil(effort * own.values[SYM_POPULATION]);
    own.learns_noise = false;
    scratch_mark mark = scratch_top(s->work);
    sym_problem rows = rows_of_level(s, column, level);
    bool found =
        job_ok(s->work) && rows.rows > 0 && search_constants(s->work, &own, &rows, part, s->stream);
    scratch_release(s->work, mark);
    return found;
}

static bool is_first_of_its_column(const tree_formula *formula, const tree_node *node) {
    for (const tree_node *earlier = formula->nodes; earlier < node; earlier++)
        if (is_level_of(formula, earlier, formula->nodes[node->left].feature))
            return false;
    return true;
}

static void search_each_level(const level_search *s, tree_formula *formula) {
    for (const tree_node *node = formula->nodes; node < formula->nodes + formula->count; node++) {
        if (node->op != TREE_LEVEL || !is_first_of_its_column(formula, node))
            continue;
        int column = formula->nodes[node->left].feature;
        for (int level = 0; level < node->value && job_ok(s->work); level++) {
            narrowed part;
            narrow(formula, column, level, &part);
            for (size_t n = 0; n < part.formula.count; n++)
                part.formula.fitted[n] = part.of_level[n];
            if (search_on_level(s, column, level, LEVEL_EFFORT, &part.formula))
                copy_back(&part, formula);
        }
    }
}

/* Gives every level the constants of the pooled formula. */
static void spread_out(const narrowed *pooled, tree_formula *formula) {
    copy_back(pooled, formula);
    for (const tree_node *node = formula->nodes; node < formula->nodes + formula->count; node++)
        for (int level = 1; node->op == TREE_LEVEL && level < node->value; level++)
            formula->nodes[node->right + level].value = formula->nodes[node->right].value;
}

static double settle(const level_search *s, tree_formula *formula) {
    return settle_constants(s->work, s->set, s->problem, formula)
               ? measure_tree(s->work, s->set, s->problem, formula, 0).weighted[0]
               : UNUSABLE_LOSS;
}

/* The second round meets shared constants that no longer make up for the levels. */
static void compete(const level_search *s, tree_formula trial, tree_formula *best, double *least) {
    for (int round = 0; round < 2; round++) {
        search_each_level(s, &trial);
        double loss = settle(s, &trial);
        if (loss < *least)
            *least = loss, *best = trial;
    }
}

/* Without such a constant, every start would lead to the same fit. */
static bool shares_nonlinear_constant(const narrowed *pooled) {
    bool linear[TREE_MAX_NODES], shares = false;
    mark_linear_constants(&pooled->formula, linear);
    for (size_t n = 0; n < pooled->formula.count; n++)
        shares |= pooled->formula.fitted[n] && !pooled->of_level[n] && !linear[n];
    return shares;
}

bool search_level_constants(job *work, const sym_settings *set, const sym_problem *problem,
                            tree_formula *formula, random_stream *stream) {
    if (!tree_has_operator(formula, TREE_LEVEL))
        return search_constants(work, set, problem, formula, stream);
    level_search s = {work, set, problem, stream};
    const tree_node *first = formula->nodes;
    while (first->op != TREE_LEVEL)
        first++;
    int column = formula->nodes[first->left].feature, levels = (int)first->value;
    tree_formula trial = *formula;
    narrowed pooled;
    narrow(formula, ALL_COLUMNS, 0, &pooled);
    double least = UNUSABLE_LOSS;
    if (search_constants(work, set, problem, &pooled.formula, stream)) {
        spread_out(&pooled, &trial);
        *formula = trial;
        least = settle(&s, formula);
    }
    compete(&s, trial, formula, &least);
    int leaders = !shares_nonlinear_constant(&pooled) ? 0
                  : levels < LEADING_LEVELS           ? levels
                                                      : LEADING_LEVELS;
    for (int k = 0; k < leaders; k++)
        if (search_on_level(&s, column, k * levels / leaders, 1, &pooled.formula)) {
            spread_out(&pooled, &trial);
            compete(&s, trial, formula, &least);
        }
    return least < UNUSABLE_LOSS && job_ok(work);
}
