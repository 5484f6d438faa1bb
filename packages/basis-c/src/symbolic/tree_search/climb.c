#include "symbolic/tree_search/climb.h"

#include "symbolic/tree_search/lower.h"

enum { SCOUT_FIT_STEPS = 25, WALK_FIT_STEPS = 6, WALK_PATIENCE = 40 };

static int count_constants(const sketch *s) {
    int count = 0;
    for (int i = 1; i < s->count; i++)
        count += s->parts[i].loose ||
                 (s->parts[i].kind == PART_TERM && sketch_pivot(s, s->parts[i].parent) != i);
    return count;
}

/* With constants for more than half the rows, a fit shows nothing. */
static bool is_eligible(const arena *a, const sketch *s) {
    return s->nodes <= a->max_nodes && isfinite(s->loss + s->complexity) &&
           2 * count_constants(s) <= a->rows->rows + 1;
}

static bool beats(const archive *shared, const archive *own, sample_loss loss, const sketch *s,
                  double slack) {
    return misfit(loss, s->loss) < slack + fmin(archive_misfit(shared, loss, s->complexity),
                                                archive_misfit(own, loss, s->complexity));
}

static bool has_law(const archive *kept, sample_loss loss) {
    return kept->count > 0 && is_exact(loss, kept->entries[kept->count - 1].loss);
}

static void offer(lab *l, const terrain *shared, climber *own, const sketch *s) {
    const sample *rows = shared->main.rows;
    if (is_eligible(&shared->main, s) && beats(&shared->found, &own->found, rows->loss, s, 0) &&
        is_tame(l, rows, s))
        archive_add(&own->found, rows->loss, s);
}

static const sketch *draw_entry(lab *l, const archive *kept) {
    return &kept->entries[draw_below(l, kept->count)];
}

/* A scout's best finds are tried on the main sample. */
static void report(lab *l, const terrain *shared, climber *own, const sketch *s) {
    if (!is_eligible(&shared->scout, s) ||
        !beats(&shared->scouted, &own->scouted, FIT_SQUARED, s, 0.03))
        return;
    archive_add(&own->scouted, FIT_SQUARED, s);
    const arena *main = &shared->main;
    sketch copy = *s;
    move_settle(l, main, &copy, 4);
    if (!isfinite(copy.loss) || !beats(&shared->found, &own->found, main->rows->loss, &copy, 0.3))
        return;
    if (is_exact(main->rows->loss, copy.loss))
        move_settle(l, main, &copy, 10);
    offer(l, shared, own, &copy);
    move_trim(l, main, &copy);
    offer(l, shared, own, &copy);
}

/* The first starts are the power law and the common sparse forms. */
static bool draw_start(lab *l, const terrain *shared, const arena *a, size_t number, sketch *s) {
    int choice = number == 0 ? 0 : number <= SPARSE_PLANS ? 8 : draw_below(l, 20);
    if (choice < 7) {
        start_power_law(l, a->rows, s, a->operators == ONLY_ARITHMETIC || choice >= 4);
        fit_coefficients(l, a->rows, s);
    } else if (choice < 8) {
        sketch_clear(s);
        sketch_add(s, 0, PART_TERM, 1);
    } else if (choice < 12 || shared->scouted.count == 0) {
        if (!start_sparse(l, a, s, number - 1))
            return false;
    } else {
        /* A good formula often has one true factor beside one that only approximates. */
        *s = *draw_entry(l, draw_chance(l, 0.5) ? &shared->scouted : &shared->found);
        for (int drops = draw_below(l, 2) + (s->complexity > 30) + (s->complexity > 50); drops > 0;
             drops--)
            move_drop(l, a, s);
        if (draw_chance(l, 0.5))
            move_loosen(l, a, s);
    }
    move_settle(l, a, s, SCOUT_FIT_STEPS);
    return isfinite(s->loss);
}

/* Before trimming, loose exponents make the complexity meaningless. */
static double rough_score(const arena *a, const sketch *s) {
    int structure = 0;
    for (int i = 1; i < s->count; i++)
        structure += s->parts[i].kind != PART_COLUMN;
    return misfit(FIT_SQUARED, s->loss) + 3 * a->price.rate * structure + 0.02 * count_constants(s);
}

/* Any one move, usually followed by freeing the exponents. */
static void roam(lab *l, const arena *a, sketch *s, const sketch *donor) {
    if (s->count > 8 && draw_chance(l, 0.15)) {
        move_drop(l, a, s);
        move_settle(l, a, s, 4);
    }
    if (draw_chance(l, 0.5))
        move_grow(l, a, s);
    else
        move_mutate(l, a, s, donor);
    if (!isfinite(s->loss))
        return;
    if (draw_chance(l, 0.4))
        move_settle(l, a, s, 4);
    if (draw_chance(l, 0.6))
        move_loosen(l, a, s);
}

/* The best of a few unrelated moves, or of many functions of one motif on one term. */
static void best_neighbour(lab *l, const terrain *shared, const arena *a, const sketch *s,
                           sketch *best) {
    const archive *known = &shared->scouted;
    const sketch *donor =
        known->count
            ? &known->entries[known->count - 1 - draw_below(l, 1 + draw_below(l, known->count))]
            : s;
    int term = draw_part(l, s, PART_TERM), tries = 2 + draw_below(l, 10);
    bool monomial_alone = term > 0 && draw_part(l, s, PART_POWER) < 0 && has_one_child(s, 0);
    bool focused = term > 0 && draw_chance(l, monomial_alone ? 0.4 : 0.1);
    if (focused)
        tries = monomial_alone ? 80 : 30;
    motif m = draw_motif(l, s, donor);
    double least = INFINITY;
    best->loss = INFINITY;
    for (; tries > 0; tries--) {
        sketch child = *s;
        if (focused)
            move_profile(l, a, &child, term, &m);
        else
            roam(l, a, &child, donor);
        if (!isfinite(child.loss))
            continue;
        move_settle(l, a, &child, 10);
        if (child.loss < fmin(s->loss, 30 * best->loss))
            move_settle(l, a, &child, SCOUT_FIT_STEPS);
        double score = rough_score(a, &child);
        if (score < least)
            least = score, *best = child;
        if (is_exact(FIT_SQUARED, best->loss))
            return;
    }
}

/* The first steps towards a law gain little, while any small term improves a close fit severalfold.
 */
static double scout_price(const terrain *shared, double strictness, const sketch *s) {
    double digits = fmin(fmax(-log10(s->loss), 0), 5);
    return fmax(strictness * (1 + 1.5 * digits), shared->main.price.rate);
}

static void scout_once(lab *l, const terrain *shared, climber *own, double deadline) {
    enum { MOST_STEPS = 6 };
    arena a = shared->scout;
    double strictness = draw_log_uniform(l, 0.012, 0.06);
    sketch s, next;
    size_t number = own->next_start;
    own->next_start += CLIMBERS;
    double longest = draw_log_uniform(l, 25, 60);
    if (!draw_start(l, shared, &a, number, &s))
        return;
    a.price.rate = scout_price(shared, strictness, &s);
    move_trim(l, &a, &s);
    report(l, shared, own, &s);
    for (int step = 0, misses = 0; step < MOST_STEPS && misses < 2; step++) {
        if (is_exact(FIT_SQUARED, s.loss) || l->spent > deadline ||
            (number <= SPARSE_PLANS ||
             (s.complexity > longest && (step > 0 || s.complexity > 2 * longest))))
            return;
        a.price.rate = scout_price(shared, strictness, &s);
        best_neighbour(l, shared, &a, &s, &next);
        if (isfinite(next.loss)) {
            move_settle(l, &a, &next, 2 * SCOUT_FIT_STEPS);
            move_trim(l, &a, &next);
            report(l, shared, own, &next);
        }
        if (isfinite(next.loss) && arena_score(&a, &next) < arena_score(&a, &s) - 0.01)
            s = next;
        else
            misses++;
    }
}

void climb_scout(lab *l, const terrain *shared, climber *own) {
    double end = l->spent + own->credit[0], deadline = end + 2 * own->credit[0];
    while (l->spent < end && job_poll(l->work)) {
        if (has_law(&own->found, shared->main.rows->loss))
            break;
        scout_once(l, shared, own, deadline);
    }
    own->credit[0] = fmin(end - l->spent, 0);
}

static void start_linear(lab *l, const terrain *shared, const arena *a, climber *own) {
    enum { MOST_COLUMNS = 12 };
    sketch s;
    sketch_clear(&s);
    sketch_add(&s, 0, PART_TERM, 1e-3);
    for (int j = 0; j < l->data->facts.count && j < MOST_COLUMNS && j < a->rows->rows / 3; j++)
        sketch_add_column(&s, sketch_add(&s, 0, PART_TERM, 1e-3), j, 1);
    move_settle(l, a, &s, 12);
    move_trim(l, a, &s);
    offer(l, shared, own, &s);
    if (is_eligible(a, &s))
        own->current = s;
}

/* Continues from the archive: usually from its best within a new limit on size. */
static void restart(lab *l, const terrain *shared, climber *own) {
    const archive *found = &shared->found;
    arena a = shared->main;
    a.price.brief &= draw_chance(l, 0.6);
    /* On few rows, terms that pay for themselves together may not do so one at a time. */
    a.price.rate = fmin(a.price.rate, draw_log_uniform(l, 0.004, 0.04));
    if (draw_chance(l, 0.2))
        a.max_nodes = 1 + a.max_nodes / 5 + draw_below(l, a.max_nodes - a.max_nodes / 5);
    const sketch *best = found->entries;
    for (int i = 1; i < found->count; i++)
        if (arena_score(&a, &found->entries[i]) < arena_score(&a, best))
            best = &found->entries[i];
    own->current = draw_chance(l, 0.6) ? *best : *draw_entry(l, found);
    if (draw_chance(l, own->max_nodes == 0 ? 0.7 : 0.1))
        start_linear(l, shared, &a, own);
    own->max_nodes = a.max_nodes;
    own->price = a.price;
    own->idle_steps = 0;
}

static void walk_once(lab *l, const terrain *shared, climber *own) {
    arena a = shared->main;
    a.max_nodes = own->max_nodes;
    a.price = own->price;
    sketch child = own->current;
    bool grows = draw_chance(l, 0.6);
    if (grows && draw_chance(l, 0.2)) {
        move_drop(l, &a, &child);
        move_settle(l, &a, &child, 2);
    }
    if (grows)
        move_grow(l, &a, &child);
    else
        move_mutate(l, &a, &child, draw_entry(l, &shared->found));
    own->idle_steps++;
    if (!isfinite(child.loss))
        return;
    if (draw_chance(l, 0.1))
        move_loosen(l, &a, &child);
    double before = misfit(a.rows->loss, own->current.loss);
    double price = tariff_slope(a.price, own->current.complexity);
    double heat = -2 * price * log(random_uniform(&l->stream));
    move_settle(l, &a, &child, 3);
    if (!(misfit(a.rows->loss, child.loss) < before + heat + 0.1))
        return;
    move_settle(l, &a, &child, WALK_FIT_STEPS);
    double growth = child.complexity - own->current.complexity;
    if (!(misfit(a.rows->loss, child.loss) < before + heat - price * fmin(growth, 4)))
        return;
    move_trim(l, &a, &child);
    offer(l, shared, own, &child);
    double gain = arena_score(&a, &own->current) - arena_score(&a, &child);
    if (gain > -heat && is_eligible(&a, &child) && is_tame(l, a.rows, &child)) {
        own->idle_steps = gain > price ? own->idle_steps / 2 : own->idle_steps;
        own->current = child;
    }
}

static bool is_left_behind(const terrain *shared, const climber *own) {
    sample_loss loss = shared->main.rows->loss;
    return own->idle_steps > 3 &&
           misfit(loss, own->current.loss) >
               2 + archive_misfit(&shared->found, loss, own->current.complexity);
}

void climb_walk(lab *l, const terrain *shared, climber *own) {
    double end = l->spent + own->credit[1];
    while (l->spent < end && job_poll(l->work)) {
        if (own->max_nodes == 0 || own->idle_steps > WALK_PATIENCE || is_left_behind(shared, own))
            restart(l, shared, own);
        if (is_exact(shared->main.rows->loss, own->current.loss))
            break;
        walk_once(l, shared, own);
    }
    own->credit[1] = fmin(end - l->spent, 0);
}
