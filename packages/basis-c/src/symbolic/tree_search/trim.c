/* Pruning by Wald statistics. With C = (JᵀJ)⁻¹, moving constant i by d while the others adjust
 * costs d²/C_ii in loss and moves constant j by d·C_ji/C_ii. Several such cuts are chained, each
 * conditioning C, and one fit then confirms them all. */
#include "symbolic/tree_search/lower.h"
#include "symbolic/tree_search/moves.h"

enum { MOST_ROUNDS = 14, MOST_FAILURES = 3, CONFIRMING_STEPS = 6, EXACT_STEPS = 20 };

/* Beyond the powers that laws have. */
static const double LARGE_POWER = 16;
/* Keeps JᵀJ invertible where constants only rescale one another. */
static const double DAMPING = 1e-13;
/* The length that fixing an exponent at 0 saves. A whole one saves less, a half one less again, and
 * so does each unit of its size; any cut saves a little. */
static const double EXPONENT_LENGTH = 7, ROUNDING_STEP = 2, POWER_STEP = 0.5, LEAST_SAVING = 0.5;
static const double NODES_PER_LENGTH = 0.6;
/* The statistics are linear, so a fit confirms cuts that cost up to twice their estimate and this.
 */
static const double CONFIRMING_SLACK = 0.05;

typedef struct cut {
    int constant;
    double target, rise, saving;
} cut;

typedef struct linear_model {
    int count, parts[MAX_CONSTANTS];
    double loss, covariance[MAX_CONSTANTS][MAX_CONSTANTS];
    /* For a term with constants inside, which vanish with it and so cannot adjust: the variance of
     * its coefficient while they stand still. Otherwise 0. */
    double lone_variance[MAX_CONSTANTS];
} linear_model;

static double lone_variance(evaluator *ev, normal_system *system, const expression *s,
                            int constant) {
    int last = constant + 1, end = s->parts[system->parts[constant]].end;
    while (last < system->count && system->parts[last] < end)
        last++;
    if (last == constant + 1 || s->parts[system->parts[constant]].kind != PART_TERM)
        return 0;
    double diagonal[MAX_CONSTANTS], column[MAX_CONSTANTS] = {0};
    for (int j = constant + 1; j < last; j++)
        diagonal[j] = system->gram[j][j], system->gram[j][j] = 1e290;
    system_factor(ev, system, DAMPING);
    for (int j = constant + 1; j < last; j++)
        system->gram[j][j] = diagonal[j];
    column[constant] = 1;
    system_solve(ev, system->count, column);
    return column[constant];
}

static bool linearise(evaluator *ev, const fitness *rule, expression *s, linear_model *model) {
    normal_system *system = &ev->systems[0];
    for (int i = 1; i < s->count; i++)
        s->parts[i].frozen = expression_pivot(s, s->parts[i].parent) == i;
    bool valid = system_build(ev, rule->rows, s, INFINITY, system);
    expression_freeze(s, 0, false);
    if (!valid)
        return false;
    for (int i = 0; i < system->count; i++)
        model->lone_variance[i] = lone_variance(ev, system, s, i);
    system_factor(ev, system, DAMPING);
    model->count = system->count;
    model->loss = system->loss;
    for (int i = 0; i < model->count; i++) {
        model->parts[i] = system->parts[i];
        for (int j = 0; j < model->count; j++)
            model->covariance[i][j] = i == j;
        system_solve(ev, model->count, model->covariance[i]);
    }
    ev->spent += pow(model->count, 3);
    return true;
}

static bool is_removed(const expression *s, int index) {
    for (; index > 0; index = s->parts[index].parent)
        if (s->parts[index].value == 0)
            return true;
    return false;
}

/* The cut with the least rise in misfit per length saved. */
static cut cheapest_cut(const table_facts *facts, const fitness *rule, const expression *s,
                        const linear_model *model, const bool *spared, bool first) {
    cut best = {.constant = -1, .rise = INFINITY, .saving = 1};
    double now = misfit(rule->rows->loss, model->loss);
    for (int i = 0; i < model->count; i++) {
        int index = model->parts[i];
        const part *p = &s->parts[index];
        bool term = p->kind == PART_TERM;
        bool lone = model->lone_variance[i] > 0;
        double variance = lone ? model->lone_variance[i] : model->covariance[i][i];
        if (spared[index] || (!term && !p->loose) || (lone && !first) || is_removed(s, index) ||
            !(variance > 0))
            continue;
        double targets[] = {0, round(p->value), round(2 * p->value) / 2};
        for (int k = 0; k < (term ? 1 : 3); k++) {
            if (k > 0 && !allows_part(facts, PART_POWER, targets[k]))
                continue;
            double gap = p->value - targets[k];
            double saving =
                term     ? 2 + CONSTANT_LENGTH + 2 * (p->end - index)
                : k == 0 ? EXPONENT_LENGTH
                         : EXPONENT_LENGTH - ROUNDING_STEP * k - POWER_STEP * fabs(targets[k]);
            double loss = model->loss + gap * gap / variance;
            cut option = {i, targets[k], misfit(rule->rows->loss, loss) - now,
                          fmax(saving, LEAST_SAVING)};
            if ((option.rise + 1e-9) / option.saving < (best.rise + 1e-9) / best.saving)
                best = option;
        }
    }
    return best;
}

static void apply_cut(linear_model *model, expression *s, cut chosen) {
    int i = chosen.constant;
    part *p = &s->parts[model->parts[i]];
    double gap = chosen.target - p->value, variance = model->covariance[i][i], row[MAX_CONSTANTS];
    for (int j = 0; j < model->count; j++)
        row[j] = model->covariance[i][j];
    model->loss += gap * gap / variance;
    for (int j = 0; j < model->count; j++) {
        part *other = &s->parts[model->parts[j]];
        if (other->value != 0 && (other->kind == PART_TERM || other->loose))
            other->value += gap * row[j] / variance;
        for (int k = 0; k < model->count; k++)
            model->covariance[j][k] -= row[j] * row[k] / variance;
    }
    p->value = chosen.target;
    p->loose = false;
}

/* Makes up to `limit` cuts, with the other constants adjusted in one copy and left alone in the
 * other. Returns their number, and adds the rise in misfit that would bear them out. */
static int make_cuts(evaluator *ev, const fitness *rule, linear_model *model, const bool *spared,
                     int limit, expression *adjusted, expression *plain, int *first_part,
                     double *allowance) {
    double excess = adjusted->nodes - rule->max_nodes, length = adjusted->length;
    int made = 0;
    for (; made < limit; made++) {
        cut chosen = cheapest_cut(&ev->data->facts, rule, adjusted, model, spared, made == 0);
        double worth = price_of_length(rule->price, length) -
                       price_of_length(rule->price, length - chosen.saving);
        if (chosen.constant < 0 || (excess <= 0 && chosen.rise > worth))
            break;
        int index = model->parts[chosen.constant];
        *first_part = made ? *first_part : index;
        *allowance += excess > 0 ? INFINITY : fmin(worth, 2 * chosen.rise + CONFIRMING_SLACK);
        if (model->lone_variance[chosen.constant] > 0) {
            plain->parts[index].value = adjusted->parts[index].value = 0;
            return 1;
        }
        apply_cut(model, adjusted, chosen);
        plain->parts[index] = adjusted->parts[index];

        excess -= NODES_PER_LENGTH * chosen.saving;
        length = fmax(length - chosen.saving, 0);
        ev->spent += model->count * (60 + model->count);
    }
    return made;
}

static double loss_of(evaluator *ev, const fitness *rule, expression *s) {
    expression_simplify(s, ev->data->facts.positive);
    expression_freeze(s, 0, true);
    fit_constants(ev, rule->rows, s, 0, 0);
    return s->loss;
}

static void shorten(evaluator *ev, expression *s) {
    ev->spent += 120.0 * s->count * expression_shorten(s, &ev->data->facts, 0);
}

/* A fit that wants exp(u) may drift towards it as (1 + u/p)^p, and would never arrive. */
static void reach_exponential(evaluator *ev, const fitness *rule, expression *s) {
    for (int i = 1; i < s->count && allows(&ev->data->facts, TREE_EXP); i++) {
        int one = expression_pivot(s, i);
        if (s->parts[i].kind != PART_POWER || fabs(s->parts[i].value) < LARGE_POWER || one < 0 ||
            !is_leaf(s, one))
            continue;
        expression trial = *s;
        expression_scale_sum(&trial, i, s->parts[i].value * s->parts[one].value);
        trial.parts[one].kind = PART_GONE;
        trial.parts[i] = (part){1, PART_EXP, .parent = s->parts[i].parent};
        move_settle(ev, rule, &trial, CONFIRMING_STEPS);
        if (fitness_of(rule, &trial) < fitness_of(rule, s))
            *s = trial;
    }
}

void move_trim(evaluator *ev, const fitness *rule, expression *s) {
    bool spared[MAX_PARTS] = {0};
    linear_model model;
    int limit = MAX_CONSTANTS, failures = 0;
    reach_exponential(ev, rule, s);
    if (s->nodes > rule->max_nodes)
        shorten(ev, s);
    for (int round = 0; round < MOST_ROUNDS && failures < MOST_FAILURES; round++) {
        if (!linearise(ev, rule, s, &model))
            return;
        expression adjusted = *s, plain = *s;
        int first_part = 0;
        double allowed = misfit(rule->rows->loss, s->loss);
        int made =
            make_cuts(ev, rule, &model, spared, limit, &adjusted, &plain, &first_part, &allowed);
        if (made == 0)
            break;
        expression *trial =
            loss_of(ev, rule, &adjusted) <= loss_of(ev, rule, &plain) ? &adjusted : &plain;
        move_settle(ev, rule, trial,
                    is_exact(rule->rows->loss, s->loss) ? EXACT_STEPS : CONFIRMING_STEPS);
        if (fitness_of(rule, trial) <= fitness_of(rule, s) &&
            misfit(rule->rows->loss, trial->loss) <= allowed) {
            *s = *trial;
            for (int i = 0; i < MAX_PARTS; i++)
                spared[i] = false;
            limit = limit < MAX_CONSTANTS / 2 ? 2 * limit : MAX_CONSTANTS;
        } else if (made > 1) {
            limit = made / 2;
        } else {
            spared[first_part] = true;
            failures++;
        }
    }
    shorten(ev, s);
}
