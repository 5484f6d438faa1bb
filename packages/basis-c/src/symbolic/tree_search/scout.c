/* Short greedy climbs from fresh starts, on one tile of rows, in search of an exact law. */
#include "symbolic/tree_search/climb.h"
#include "symbolic/tree_search/odds.h"

/* Steps of a fit: enough to rank a neighbour, and enough to converge. */
enum { ROUGH_FIT_STEPS = 10, FIT_STEPS = 25, CHECK_FIT_STEPS = 4 };
/* Neighbours tried in a step. A focused step needs enough to meet most profiles. */
enum { MOST_TRIES = 11, FOCUSED_TRIES = 30, MONOMIAL_TRIES = 80 };
enum { MOST_STEPS = 6, MOST_MISSES = 2 };

/* In units of misfit: a step must gain the first. A find that is within the second of the scouts'
 * best is tried on the main sample, and trimmed there if it is within the third of its best. */
static const double LEAST_GAIN = 0.01, SCOUTED_SLACK = 0.03, FOUND_SLACK = 0.3;
/* A roughly fitted neighbour whose loss is this many times the best one's will not catch up. */
static const double HOPELESS_RATIO = 30;
/* Each climb draws its price per unit of complexity, and the complexity at which it takes its
 * formula for a mere approximation, since no one value suits both short and long laws. */
static const double LEAST_PRICE = 0.012, MOST_PRICE = 0.06, SHORTEST_LIMIT = 35, LONGEST_LIMIT = 85;
/* An earlier find loses one more part for each of these that its complexity passes. */
static const double LONG_FIND = 42, VERY_LONG_FIND = 70;

static bool has_law(const archive *kept, sample_loss loss) {
    return kept->count > 0 && is_exact(loss, kept->entries[kept->count - 1].loss);
}

/* A scout's best finds are tried on the main sample. */
static void report(evaluator *ev, const shared_state *shared, climber *own, const expression *s) {
    if (!is_eligible(&shared->scouts[own->view], s) ||
        !beats_archives(&shared->scouted[own->view], &own->scouted, FIT_SQUARED, s, SCOUTED_SLACK))
        return;
    archive_add(&own->scouted, FIT_SQUARED, s);
    const fitness *main = &shared->main;
    expression copy = *s;
    move_settle(ev, main, &copy, CHECK_FIT_STEPS);
    if (!isfinite(copy.loss) ||
        !beats_archives(&shared->found, &own->found, main->rows->loss, &copy, FOUND_SLACK))
        return;
    if (is_exact(main->rows->loss, copy.loss))
        move_settle(ev, main, &copy, ROUGH_FIT_STEPS);
    offer_find(ev, shared, own, &copy);
    move_trim(ev, main, &copy);
    offer_find(ev, shared, own, &copy);
}

/* The first starts are the power law and the common sparse forms. */
static bool draw_start(evaluator *ev, const shared_state *shared, const archive *scouted,
                       const fitness *a, size_t number, expression *s) {
    int kind = number == 0              ? START_POWER_LAW
               : number <= SPARSE_PLANS ? START_SPARSE
                                        : draw_by_odds(ev, START_ODDS, START_KINDS);
    if (kind == START_PRODUCT) {
        if (!start_product(ev, a->rows, s))
            return false;
        fit_coefficients(ev, a->rows, s);
    } else if (kind == START_POWER_LAW || kind == START_ROUNDED_POWER_LAW) {
        start_power_law(ev, a->rows, s,
                        !allows_any_power(&ev->data->facts) || kind == START_ROUNDED_POWER_LAW);
        fit_coefficients(ev, a->rows, s);
    } else if (kind == START_CONSTANT) {
        expression_clear(s);
        expression_add(s, 0, PART_TERM, 1);
    } else if (kind == START_SPARSE || scouted->count == 0) {
        if (!start_sparse(ev, a, s, number - 1))
            return false;
    } else {
        /* A good formula often has one true factor beside one that only approximates. */
        *s = *draw_entry(ev, draw_chance(ev, 0.5) ? scouted : &shared->found);
        for (int drops =
                 draw_below(ev, 2) + (s->complexity > LONG_FIND) + (s->complexity > VERY_LONG_FIND);
             drops > 0; drops--)
            move_drop(ev, a, s);
        if (draw_chance(ev, 0.5))
            move_loosen(ev, s);
    }
    move_settle(ev, a, s, FIT_STEPS);
    return isfinite(s->loss);
}

/* Before trimming, loose exponents make the complexity meaningless, so each term and
 * factor stands for three units of it. */
static double rough_score(const fitness *a, const expression *s) {
    int structure = 0;
    for (int i = 1; i < s->count; i++)
        structure += s->parts[i].kind != PART_COLUMN;
    return misfit(FIT_SQUARED, s->loss) + 3 * a->price.rate * structure;
}

/* Any one move, usually followed by freeing the exponents. */
static void roam(evaluator *ev, const fitness *a, expression *s, const expression *donor) {
    if (draw_chance(ev, 0.5))
        move_grow(ev, a, s);
    else
        move_mutate(ev, a, s, donor);
    if (isfinite(s->loss) && draw_chance(ev, SCOUT_LOOSENS))
        move_loosen(ev, s);
}

/* The best of a few unrelated moves, or of many functions of one power product on one term. */
static void best_neighbour(evaluator *ev, const archive *known, const fitness *a,
                           const expression *s, expression *best) {
    const expression *donor =
        known->count
            ? &known->entries[known->count - 1 - draw_below(ev, 1 + draw_below(ev, known->count))]
            : s;
    int term = draw_part(ev, s, PART_TERM), tries = 2 + draw_below(ev, MOST_TRIES - 1);
    bool monomial_alone = term > 0 && draw_part(ev, s, PART_POWER) < 0 && has_one_child(s, 0);
    bool focused =
        term > 0 && draw_chance(ev, monomial_alone ? SCOUT_FOCUSES_ON_MONOMIAL : SCOUT_FOCUSES);
    if (focused)
        tries = monomial_alone ? MONOMIAL_TRIES : FOCUSED_TRIES;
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
        move_settle(ev, a, &child, ROUGH_FIT_STEPS);
        if (child.loss < fmin(s->loss, HOPELESS_RATIO * best->loss))
            move_settle(ev, a, &child, FIT_STEPS);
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
    fitness a = shared->scouts[own->view];
    const archive *scouted = &shared->scouted[own->view];
    double strictness = draw_log_uniform(ev, LEAST_PRICE, MOST_PRICE);
    expression s, next;
    size_t number = own->next_start;
    own->next_start += CLIMBERS / SCOUT_VIEWS;
    double longest = draw_log_uniform(ev, SHORTEST_LIMIT, LONGEST_LIMIT);
    if (!draw_start(ev, shared, scouted, &a, number, &s))
        return;
    a.price.rate = scout_price(shared, strictness, &s);
    move_trim(ev, &a, &s);
    report(ev, shared, own, &s);
    for (int step = 0, misses = 0; step < MOST_STEPS && misses < MOST_MISSES; step++) {
        if (is_exact(FIT_SQUARED, s.loss) || ev->spent > deadline ||
            (number <= SPARSE_PLANS ||
             (s.complexity > longest && (step > 0 || s.complexity > 2 * longest))))
            return;
        a.price.rate = scout_price(shared, strictness, &s);
        best_neighbour(ev, scouted, &a, &s, &next);
        if (isfinite(next.loss)) {
            move_settle(ev, &a, &next, 2 * FIT_STEPS);
            move_trim(ev, &a, &next);
            report(ev, shared, own, &next);
        }
        if (isfinite(next.loss) && fitness_of(&a, &next) < fitness_of(&a, &s) - LEAST_GAIN)
            s = next;
        else
            misses++;
    }
}

void climb_scout(evaluator *ev, const shared_state *shared, climber *own) {
    double end = ev->spent + own->scout_credit, deadline = end + 2 * own->scout_credit;
    while (ev->spent < end && job_poll(ev->work)) {
        if (has_law(&own->found, shared->main.rows->loss))
            break;
        scout_once(ev, shared, own, deadline);
    }
    own->scout_credit = fmin(end - ev->spent, 0);
}
