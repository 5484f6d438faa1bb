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
 * draws a cap on its price per unit of complexity. */
static const double LEAST_PRICE_CAP = 0.004, MOST_PRICE_CAP = 0.04;

static void start_linear(evaluator *ev, const shared_state *shared, const fitness *a,
                         climber *own) {
    expression s;
    expression_clear(&s);
    expression_add(&s, 0, PART_TERM, 1e-3 * a->rows->small);
    for (int j = 0; j < ev->data->facts.count && j < a->rows->rows / 3; j++)
        expression_add_column(&s, expression_add(&s, 0, PART_TERM, 1e-3 * a->rows->small), j, 1);
    move_settle(ev, a, &s, LINEAR_FIT_STEPS);
    move_trim(ev, a, &s);
    offer_find(ev, shared, own, &s);
    if (is_eligible(a, &s))
        own->current = s;
}

/* Continues from the archive: usually from its best within a new limit on size. */
static void restart(evaluator *ev, const shared_state *shared, climber *own) {
    const archive *found = &shared->found;
    fitness a = shared->main;
    if (draw_chance(ev, RESTART_LONG))
        a.price.long_length = 0;
    a.price.rate = fmin(a.price.rate, draw_log_uniform(ev, LEAST_PRICE_CAP, MOST_PRICE_CAP));
    if (draw_chance(ev, RESTART_SMALL))
        a.max_nodes = 1 + a.max_nodes / 5 + draw_below(ev, a.max_nodes - a.max_nodes / 5);
    own->current =
        draw_chance(ev, RESTART_FROM_BEST) ? *archive_best(found, &a) : *draw_entry(ev, found);
    if (draw_chance(ev, own->max_nodes == 0 ? FIRST_START_LINEAR : RESTART_LINEAR))
        start_linear(ev, shared, &a, own);
    own->max_nodes = a.max_nodes;
    own->price = a.price;
    own->idle_steps = 0;
}

static void walk_once(evaluator *ev, const shared_state *shared, climber *own) {
    fitness a = shared->main;
    a.max_nodes = own->max_nodes;
    a.price = own->price;
    expression child = own->current;
    bool grows = draw_chance(ev, WALK_GROWS);
    if (grows && draw_chance(ev, WALK_DROPS)) {
        move_drop(ev, &a, &child);
        move_settle(ev, &a, &child, DROP_FIT_STEPS);
    }
    if (grows)
        move_grow(ev, &a, &child);
    else
        move_mutate(ev, &a, &child, draw_entry(ev, &shared->found));
    own->idle_steps++;
    if (!isfinite(child.loss))
        return;
    if (draw_chance(ev, WALK_LOOSENS))
        move_loosen(ev, &child);
    double before = misfit(a.rows->loss, own->current.loss);
    double price = price_of_next_unit(a.price, own->current.complexity);
    double heat = -2 * price * log(random_uniform(&ev->stream));
    move_settle(ev, &a, &child, GLANCE_FIT_STEPS);
    if (!(misfit(a.rows->loss, child.loss) < before + heat + GLANCE_SLACK))
        return;
    move_settle(ev, &a, &child, FIT_STEPS);
    double growth = child.complexity - own->current.complexity;
    if (!(misfit(a.rows->loss, child.loss) <
          before + heat - price * fmin(growth, MOST_CHARGED_GROWTH)))
        return;
    move_trim(ev, &a, &child);
    offer_find(ev, shared, own, &child);
    double gain = fitness_of(&a, &own->current) - fitness_of(&a, &child);
    if (gain > -heat && is_eligible(&a, &child) && is_regular(ev, a.rows, &child)) {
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
