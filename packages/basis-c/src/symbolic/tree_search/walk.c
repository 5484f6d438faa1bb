/* An annealed walk on the main sample, which improves the accuracy at each size. */
#include "symbolic/tree_search/climb.h"
#include "symbolic/tree_search/odds.h"

/* Steps of a fit. Most moves fail, and a glance shows it. */
enum { DROP_FIT_STEPS = 2, GLANCE_FIT_STEPS = 3, FIT_STEPS = 6, LINEAR_FIT_STEPS = 12 };
/* Steps without a gain before a restart. */
enum { PATIENCE = 40 };

/* What the rest of a fit may still gain in misfit after a glance. */
static const double GLANCE_SLACK = 0.1;
/* Trimming may take back a move's growth, so before it at most this much is charged. */
static const double MOST_CHARGED_GROWTH = 4;
/* On few rows, terms that pay for themselves together may not do so one at a time, so each walk
 * draws a cap on its price per unit of length. */
static const double LEAST_PRICE_CAP = 0.004, MOST_PRICE_CAP = 0.04;

static void start_linear(evaluator *ev, const shared_state *shared, const fitness *rule,
                         climber *own) {
    expression s;
    expression_clear(&s);
    expression_add(&s, 0, PART_TERM, NEARLY_ZERO * rule->rows->small);
    for (int j = 0; j < ev->data->facts.count && j < rule->rows->rows / 3; j++)
        expression_add_column(&s, expression_add(&s, 0, PART_TERM, NEARLY_ZERO * rule->rows->small),
                              j, 1);
    move_settle(ev, rule, &s, LINEAR_FIT_STEPS);
    move_trim(ev, rule, &s);
    offer_find(ev, shared, own, &s);
    if (is_eligible(rule, &s))
        own->current = s;
}

/* Continues from the archive: usually from its best within a new limit on size. */
static void restart(evaluator *ev, const shared_state *shared, climber *own) {
    const archive *found = &shared->found;
    fitness rule = shared->main;
    if (draw_chance(ev, RESTART_LONG))
        rule.price.long_length = 0;
    rule.price.rate = fmin(rule.price.rate, draw_log_uniform(ev, LEAST_PRICE_CAP, MOST_PRICE_CAP));
    if (draw_chance(ev, RESTART_SMALL))
        rule.max_nodes =
            1 + rule.max_nodes / 5 + draw_below(ev, rule.max_nodes - rule.max_nodes / 5);
    own->current =
        draw_chance(ev, RESTART_FROM_BEST) ? *archive_best(found, &rule) : *draw_entry(ev, found);
    if (draw_chance(ev, own->max_nodes == 0 ? FIRST_START_LINEAR : RESTART_LINEAR))
        start_linear(ev, shared, &rule, own);
    own->max_nodes = rule.max_nodes;
    own->price = rule.price;
    own->idle_steps = 0;
}

static void walk_once(evaluator *ev, const shared_state *shared, climber *own) {
    fitness rule = shared->main;
    rule.max_nodes = own->max_nodes;
    rule.price = own->price;
    expression child = own->current;
    bool grows = draw_chance(ev, WALK_GROWS);
    if (grows && draw_chance(ev, WALK_DROPS)) {
        move_drop(ev, &rule, &child);
        move_settle(ev, &rule, &child, DROP_FIT_STEPS);
    }
    if (grows)
        move_grow(ev, &rule, &child);
    else
        move_mutate(ev, &rule, &child, draw_entry(ev, &shared->found));
    own->idle_steps++;
    if (!isfinite(child.loss))
        return;
    if (draw_chance(ev, WALK_LOOSENS))
        move_loosen(ev, &child);
    double before = misfit(rule.rows->loss, own->current.loss);
    double price = price_of_next_unit(rule.price, own->current.length);
    double heat = -2 * price * log(random_uniform(&ev->stream));
    move_settle(ev, &rule, &child, GLANCE_FIT_STEPS);
    if (!(misfit(rule.rows->loss, child.loss) < before + heat + GLANCE_SLACK))
        return;
    move_settle(ev, &rule, &child, FIT_STEPS);
    double growth = child.length - own->current.length;
    if (!(misfit(rule.rows->loss, child.loss) <
          before + heat - price * fmin(growth, MOST_CHARGED_GROWTH)))
        return;
    move_trim(ev, &rule, &child);
    offer_find(ev, shared, own, &child);
    double gain = fitness_of(&rule, &own->current) - fitness_of(&rule, &child);
    if (gain > -heat && is_eligible(&rule, &child) && is_regular(ev, rule.rows, &child)) {
        own->idle_steps = gain > price ? own->idle_steps / 2 : own->idle_steps;
        own->current = child;
    }
}

void climb_walk(evaluator *ev, const shared_state *shared, climber *own) {
    double end = ev->spent + own->walk_credit;
    while (ev->spent < end && job_poll(ev->work)) {
        if (own->max_nodes == 0 || own->idle_steps > PATIENCE)
            restart(ev, shared, own);
        if (is_exact(shared->main.rows->loss, own->current.loss))
            break;
        walk_once(ev, shared, own);
    }
    own->walk_credit = fmin(end - ev->spent, 0);
}
