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
/* Each climb draws its price per unit of length, and the length at which it takes its formula for a
 * mere approximation, since no one value suits both short and long laws. */
static const double LEAST_PRICE = 0.012, MOST_PRICE = 0.06, SHORTEST_LIMIT = 35, LONGEST_LIMIT = 85;
/* The first steps towards a law gain little, while any small term improves a close fit severalfold.
 * So the price rises by this share with each digit of the loss, up to so many. */
static const double PRICE_PER_DIGIT = 1.5, MOST_DIGITS = 5;
/* An earlier find loses one more part for each of these that its length passes. */
static const double LONG_FIND = 42, VERY_LONG_FIND = 70;
/* Before trimming, loose exponents make the length meaningless, so each term and factor stands for
 * this much. */
static const double PART_LENGTH = 3;

static bool has_law(const archive *kept, sym_loss loss) {
    return kept->count > 0 && is_exact(loss, kept->entries[kept->count - 1].loss);
}

/* A scout's best finds are tried on the main sample. So is any `straight` plan's: the scouts weigh
 * the rows otherwise, and on a small table may prefer another formula of that length. */
static void report(evaluator *ev, const shared_state *shared, climber *own, const expression *s,
                   bool straight) {
    if (!is_eligible(&shared->scouts[own->view], s) ||
        !(straight || beats_archives(&shared->scouted[own->view], &own->scouted, SYM_LOSS_MSE, s,
                                     SCOUTED_SLACK)))
        return;
    archive_add(&own->scouted, SYM_LOSS_MSE, s);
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

/* The power law and the opening plans come first. They find most simple laws without a climb. */
static bool draw_start(evaluator *ev, const shared_state *shared, const archive *scouted,
                       const fitness *rule, size_t number, expression *s) {
    int kind = number == 0               ? START_POWER_LAW
               : number <= OPENING_PLANS ? START_SPARSE
                                         : draw_by_odds(ev, START_ODDS, START_KINDS);
    if (kind == START_PRODUCT || kind == START_SINGLE_INDEX) {
        if (!(kind == START_PRODUCT ? start_product : start_single_index)(ev, rule->rows, s))
            return false;
        fit_coefficients(ev, rule->rows, s);
    } else if (kind == START_POWER_LAW || kind == START_ROUNDED_POWER_LAW) {
        start_power_law(ev, rule->rows, s,
                        !allows_any_power(&ev->data->facts) || kind == START_ROUNDED_POWER_LAW);
        fit_coefficients(ev, rule->rows, s);
    } else if (kind == START_CONSTANT) {
        expression_clear(s);
        expression_add(s, 0, PART_TERM, 1);
    } else if (kind == START_SPARSE || scouted->count == 0) {
        if (!start_sparse(ev, rule, s, number - 1, scouted->count ? draw_entry(ev, scouted) : NULL))
            return false;
    } else {
        /* A good formula often has one true factor beside one that only approximates. */
        *s = *draw_entry(ev, draw_coin(ev) ? scouted : &shared->found);
        for (int drops = draw_below(ev, 2) + (s->length > LONG_FIND) + (s->length > VERY_LONG_FIND);
             drops > 0; drops--)
            move_drop(ev, rule, s);
        if (draw_coin(ev))
            move_loosen(ev, s);
    }
    move_settle(ev, rule, s, FIT_STEPS);
    return isfinite(s->loss);
}

static double rough_score(const fitness *rule, const expression *s) {
    int structure = 0;
    for (int i = 1; i < s->count; i++)
        structure += s->parts[i].kind != PART_COLUMN;
    return misfit(SYM_LOSS_MSE, s->loss) + PART_LENGTH * rule->price.rate * structure;
}

/* Any one move, usually followed by freeing the exponents. */
static void move_at_random(evaluator *ev, const fitness *rule, expression *s,
                           const expression *donor) {
    if (draw_coin(ev))
        move_grow(ev, rule, s);
    else
        move_mutate(ev, rule, s, donor);
    if (isfinite(s->loss) && draw_chance(ev, SCOUT_LOOSENS))
        move_loosen(ev, s);
}

/* The best of a few unrelated moves, or of many functions of one power product on one term. */
static void best_neighbour(evaluator *ev, const archive *known, const fitness *rule,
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
            move_profile(ev, rule, &child, term, &m);
        else
            move_at_random(ev, rule, &child, donor);
        if (!isfinite(child.loss))
            continue;
        move_settle(ev, rule, &child, ROUGH_FIT_STEPS);
        if (child.loss < fmin(s->loss, HOPELESS_RATIO * best->loss))
            move_settle(ev, rule, &child, FIT_STEPS);
        double score = rough_score(rule, &child);
        if (score < least)
            least = score, *best = child;
        if (is_exact(SYM_LOSS_MSE, best->loss))
            return;
    }
}

static double scout_price(const shared_state *shared, double strictness, const expression *s) {
    double digits = fmin(fmax(-log10(s->loss), 0), MOST_DIGITS);
    return fmax(strictness * (1 + PRICE_PER_DIGIT * digits), shared->main.price.rate);
}

static void scout_once(evaluator *ev, const shared_state *shared, climber *own, double deadline) {
    fitness rule = shared->scouts[own->view];
    const archive *scouted = &shared->scouted[own->view];
    double strictness = draw_log_uniform(ev, LEAST_PRICE, MOST_PRICE);
    expression s, next;
    size_t number = own->next_start;
    own->next_start += CLIMBERS / SCOUT_VIEWS;
    double longest = draw_log_uniform(ev, SHORTEST_LIMIT, LONGEST_LIMIT);
    if (!draw_start(ev, shared, scouted, &rule, number, &s))
        return;
    rule.price.rate = scout_price(shared, strictness, &s);
    move_trim(ev, &rule, &s);
    report(ev, shared, own, &s, number <= STRAIGHT_PLANS);
    for (int step = 0, misses = 0; step < MOST_STEPS && misses < MOST_MISSES; step++) {
        if (is_exact(SYM_LOSS_MSE, s.loss) || ev->spent > deadline ||
            (number <= OPENING_PLANS ||
             (s.length > longest && (step > 0 || s.length > 2 * longest))))
            return;
        rule.price.rate = scout_price(shared, strictness, &s);
        best_neighbour(ev, scouted, &rule, &s, &next);
        if (isfinite(next.loss)) {
            move_settle(ev, &rule, &next, 2 * FIT_STEPS);
            move_trim(ev, &rule, &next);
            report(ev, shared, own, &next, false);
        }
        if (isfinite(next.loss) && fitness_of(&rule, &next) < fitness_of(&rule, &s) - LEAST_GAIN)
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
