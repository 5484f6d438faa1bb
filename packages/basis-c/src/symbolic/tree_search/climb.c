#include "symbolic/tree_search/climb.h"

#include "symbolic/tree_search/lower.h"

enum { SCOUT_FIT_STEPS = 25, WALK_FIT_STEPS = 6, WALK_PATIENCE = 40 };

static int count_constants(const expression *s) {
    int count = 0;
    for (int i = 1; i < s->count; i++)
        count += s->parts[i].loose ||
                 (s->parts[i].kind == PART_TERM && expression_pivot(s, s->parts[i].parent) != i);
    return count;
}

bool is_eligible(const fitness *a, const expression *s) {
    return !s->barred && s->nodes <= a->max_nodes && isfinite(s->loss + s->complexity) &&
           2 * count_constants(s) <= a->rows->rows + 1;
}

static bool beats(const archive *shared, const archive *own, sample_loss loss, const expression *s,
                  double slack) {
    return misfit(loss, s->loss) < slack + fmin(archive_misfit(shared, loss, s->complexity),
                                                archive_misfit(own, loss, s->complexity));
}

static bool has_law(const archive *kept, sample_loss loss) {
    return kept->count > 0 && is_exact(loss, kept->entries[kept->count - 1].loss);
}

static void offer(evaluator *ev, const shared_state *shared, climber *own, const expression *s) {
    const sample *rows = shared->main.rows;
    if (is_eligible(&shared->main, s) && beats(&shared->found, &own->found, rows->loss, s, 0) &&
        is_regular(ev, rows, s))
        archive_add(&own->found, rows->loss, s);
}

static const expression *draw_entry(evaluator *ev, const archive *kept) {
    return &kept->entries[draw_below(ev, kept->count)];
}

/* A scout's best finds are tried on the main sample. */
static void report(evaluator *ev, const shared_state *shared, climber *own, const expression *s) {
    if (!is_eligible(&shared->scouts[own->view], s) ||
        !beats(&shared->scouted[own->view], &own->scouted, FIT_SQUARED, s, 0.03))
        return;
    archive_add(&own->scouted, FIT_SQUARED, s);
    const fitness *main = &shared->main;
    expression copy = *s;
    move_settle(ev, main, &copy, 4);
    if (!isfinite(copy.loss) || !beats(&shared->found, &own->found, main->rows->loss, &copy, 0.3))
        return;
    if (is_exact(main->rows->loss, copy.loss))
        move_settle(ev, main, &copy, 10);
    offer(ev, shared, own, &copy);
    move_trim(ev, main, &copy);
    offer(ev, shared, own, &copy);
}

/* The first starts are the power law and the common sparse forms. */
static bool draw_start(evaluator *ev, const shared_state *shared, const archive *scouted,
                       const fitness *a, size_t number, expression *s) {
    int choice = number == 0 ? 0 : number <= SPARSE_PLANS ? 8 : draw_below(ev, 23);
    if (choice >= 20) {
        if (!start_product(ev, a->rows, s))
            return false;
        fit_coefficients(ev, a->rows, s);
    } else if (choice < 7) {
        start_power_law(ev, a->rows, s, !allows_any_power(&ev->data->facts) || choice >= 4);
        fit_coefficients(ev, a->rows, s);
    } else if (choice < 8) {
        expression_clear(s);
        expression_add(s, 0, PART_TERM, 1);
    } else if (choice < 12 || scouted->count == 0) {
        if (!start_sparse(ev, a, s, number - 1))
            return false;
    } else {
        /* A good formula often has one true factor beside one that only approximates. */
        *s = *draw_entry(ev, draw_chance(ev, 0.5) ? scouted : &shared->found);
        for (int drops = draw_below(ev, 2) + (s->complexity > 42) + (s->complexity > 70); drops > 0;
             drops--)
            move_drop(ev, a, s);
        if (draw_chance(ev, 0.5))
            move_loosen(ev, s);
    }
    move_settle(ev, a, s, SCOUT_FIT_STEPS);
    return isfinite(s->loss);
}

/* Before trimming, loose exponents make the complexity meaningless. */
static double rough_score(const fitness *a, const expression *s) {
    int structure = 0;
    for (int i = 1; i < s->count; i++)
        structure += s->parts[i].kind != PART_COLUMN;
    return misfit(FIT_SQUARED, s->loss) + 3 * a->price.rate * structure + 0.02 * count_constants(s);
}

/* Any one move, usually followed by freeing the exponents. */
static void roam(evaluator *ev, const fitness *a, expression *s, const expression *donor) {
    if (s->count > 8 && draw_chance(ev, 0.15)) {
        move_drop(ev, a, s);
        move_settle(ev, a, s, 4);
    }
    if (draw_chance(ev, 0.5))
        move_grow(ev, a, s);
    else
        move_mutate(ev, a, s, donor);
    if (!isfinite(s->loss))
        return;
    if (draw_chance(ev, 0.4))
        move_settle(ev, a, s, 4);
    if (draw_chance(ev, 0.6))
        move_loosen(ev, s);
}

/* The best of a few unrelated moves, or of many functions of one power product on one term. */
static void best_neighbour(evaluator *ev, const archive *known, const fitness *a,
                           const expression *s, expression *best) {
    const expression *donor =
        known->count
            ? &known->entries[known->count - 1 - draw_below(ev, 1 + draw_below(ev, known->count))]
            : s;
    int term = draw_part(ev, s, PART_TERM), tries = 2 + draw_below(ev, 10);
    bool monomial_alone = term > 0 && draw_part(ev, s, PART_POWER) < 0 && has_one_child(s, 0);
    bool focused = term > 0 && draw_chance(ev, monomial_alone ? 0.4 : 0.1);
    if (focused)
        tries = monomial_alone ? 80 : 30;
    power_product m = draw_power_product(ev, s, donor);
    double least = INFINITY;
    best->loss = INFINITY;
    for (; tries > 0; tries--) {
        expression child = *s;
        if (focused)
            move_profile(ev, a, &child, term, &m);
        else
            roam(ev, a, &child, donor);
        if (!isfinite(child.loss))
            continue;
        move_settle(ev, a, &child, 10);
        if (child.loss < fmin(s->loss, 30 * best->loss))
            move_settle(ev, a, &child, SCOUT_FIT_STEPS);
        double score = rough_score(a, &child);
        if (score < least)
            least = score, *best = child;
        if (is_exact(FIT_SQUARED, best->loss))
            return;
    }
}

/* The first steps towards a law gain little, while any small term improves a close fit severalfold.
 */
static double scout_price(const shared_state *shared, double strictness, const expression *s) {
    double digits = fmin(fmax(-log10(s->loss), 0), 5);
    return fmax(strictness * (1 + 1.5 * digits), shared->main.price.rate);
}

static void scout_once(evaluator *ev, const shared_state *shared, climber *own, double deadline) {
    enum { MOST_STEPS = 6 };
    fitness a = shared->scouts[own->view];
    const archive *scouted = &shared->scouted[own->view];
    double strictness = draw_log_uniform(ev, 0.012, 0.06);
    expression s, next;
    size_t number = own->next_start;
    own->next_start += CLIMBERS / SCOUT_VIEWS;
    double longest = draw_log_uniform(ev, 35, 85);
    if (!draw_start(ev, shared, scouted, &a, number, &s))
        return;
    a.price.rate = scout_price(shared, strictness, &s);
    move_trim(ev, &a, &s);
    report(ev, shared, own, &s);
    for (int step = 0, misses = 0; step < MOST_STEPS && misses < 2; step++) {
        if (is_exact(FIT_SQUARED, s.loss) || ev->spent > deadline ||
            (number <= SPARSE_PLANS ||
             (s.complexity > longest && (step > 0 || s.complexity > 2 * longest))))
            return;
        a.price.rate = scout_price(shared, strictness, &s);
        best_neighbour(ev, scouted, &a, &s, &next);
        if (isfinite(next.loss)) {
            move_settle(ev, &a, &next, 2 * SCOUT_FIT_STEPS);
            move_trim(ev, &a, &next);
            report(ev, shared, own, &next);
        }
        if (isfinite(next.loss) && fitness_of(&a, &next) < fitness_of(&a, &s) - 0.01)
            s = next;
        else
            misses++;
    }
}

void climb_scout(evaluator *ev, const shared_state *shared, climber *own) {
    double end = ev->spent + own->credit[0], deadline = end + 2 * own->credit[0];
    while (ev->spent < end && job_poll(ev->work)) {
        if (has_law(&own->found, shared->main.rows->loss))
            break;
        scout_once(ev, shared, own, deadline);
    }
    own->credit[0] = fmin(end - ev->spent, 0);
}

static void start_linear(evaluator *ev, const shared_state *shared, const fitness *a,
                         climber *own) {
    expression s;
    expression_clear(&s);
    expression_add(&s, 0, PART_TERM, 1e-3 * a->rows->small);
    for (int j = 0; j < ev->data->facts.count && j < a->rows->rows / 3; j++)
        expression_add_column(&s, expression_add(&s, 0, PART_TERM, 1e-3 * a->rows->small), j, 1);
    move_settle(ev, a, &s, 12);
    move_trim(ev, a, &s);
    offer(ev, shared, own, &s);
    if (is_eligible(a, &s))
        own->current = s;
}

/* Continues from the archive: usually from its best within a new limit on size. */
static void restart(evaluator *ev, const shared_state *shared, climber *own) {
    const archive *found = &shared->found;
    fitness a = shared->main;
    if (draw_chance(ev, 0.4))
        a.price.long_length = 0;
    /* On few rows, terms that pay for themselves together may not do so one at a time. */
    a.price.rate = fmin(a.price.rate, draw_log_uniform(ev, 0.004, 0.04));
    if (draw_chance(ev, 0.2))
        a.max_nodes = 1 + a.max_nodes / 5 + draw_below(ev, a.max_nodes - a.max_nodes / 5);
    own->current = draw_chance(ev, 0.6) ? *archive_best(found, &a) : *draw_entry(ev, found);
    if (draw_chance(ev, own->max_nodes == 0 ? 0.7 : 0.1))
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
    bool grows = draw_chance(ev, 0.6);
    if (grows && draw_chance(ev, 0.2)) {
        move_drop(ev, &a, &child);
        move_settle(ev, &a, &child, 2);
    }
    if (grows)
        move_grow(ev, &a, &child);
    else
        move_mutate(ev, &a, &child, draw_entry(ev, &shared->found));
    own->idle_steps++;
    if (!isfinite(child.loss))
        return;
    if (draw_chance(ev, 0.1))
        move_loosen(ev, &child);
    double before = misfit(a.rows->loss, own->current.loss);
    double price = price_of_next_unit(a.price, own->current.complexity);
    double heat = -2 * price * log(random_uniform(&ev->stream));
    move_settle(ev, &a, &child, 3);
    if (!(misfit(a.rows->loss, child.loss) < before + heat + 0.1))
        return;
    move_settle(ev, &a, &child, WALK_FIT_STEPS);
    double growth = child.complexity - own->current.complexity;
    if (!(misfit(a.rows->loss, child.loss) < before + heat - price * fmin(growth, 4)))
        return;
    move_trim(ev, &a, &child);
    offer(ev, shared, own, &child);
    double gain = fitness_of(&a, &own->current) - fitness_of(&a, &child);
    if (gain > -heat && is_eligible(&a, &child) && is_regular(ev, a.rows, &child)) {
        own->idle_steps = gain > price ? own->idle_steps / 2 : own->idle_steps;
        own->current = child;
    }
}

static bool is_left_behind(const shared_state *shared, const climber *own) {
    sample_loss loss = shared->main.rows->loss;
    return own->idle_steps > 3 &&
           misfit(loss, own->current.loss) >
               2 + archive_misfit(&shared->found, loss, own->current.complexity);
}

void climb_walk(evaluator *ev, const shared_state *shared, climber *own) {
    double end = ev->spent + own->credit[1];
    while (ev->spent < end && job_poll(ev->work)) {
        if (own->max_nodes == 0 || own->idle_steps > WALK_PATIENCE || is_left_behind(shared, own))
            restart(ev, shared, own);
        if (is_exact(shared->main.rows->loss, own->current.loss))
            break;
        walk_once(ev, shared, own);
    }
    own->credit[1] = fmin(end - ev->spent, 0);
}
