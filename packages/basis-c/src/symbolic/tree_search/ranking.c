#include "symbolic/tree_search/ranking.h"

#include <float.h>
#include <string.h>

#include "symbolic/tree_search/lower.h"

/* The steepest fall is sought among formulas within this factor of the loss of the likeliest. */
static const double SCORED_LOSS_RATIO = 1.5;

/* What the most accurate formula loses on outliers. No formula is judged by that part. */
static double loss_floor(const ranking *r) {
    return r->count ? r->front[r->count - 1].outlier_loss : 0;
}

/* Losses up to this are all equally good. */
static double rounding_loss(const ranking *r) {
    return r->baseline * (r->settings->loss == SYM_LOSS_MAE ? sqrt(EXACT_LOSS) : EXACT_LOSS) +
           1e-13 * loss_floor(r) + 1e-300;
}

static double loss_at(const ranking *r, size_t place) {
    return fmax(r->front[place].formula.valid_loss - loss_floor(r), rounding_loss(r));
}

/* With the outliers, since a newcomer may explain some. */
static double whole_loss(const ranking *r, const candidate *scored) {
    return fmax(scored->formula.valid_loss, scored->outlier_loss + rounding_loss(r));
}

/* A given penalty is a price for the complexity that files store. */
static double size_of(const ranking *r, const tree_formula *formula) {
    return isnan(r->settings->complexity_penalty) ? description_length(formula)
                                                  : formula->complexity;
}

static double size_at(const ranking *r, size_t place) {
    return r->front[place].size;
}

static void slide(ranking *r, size_t from, size_t to) {
    memmove(r->front + to, r->front + from, (r->count - from) * sizeof(candidate));
    r->count = r->count + to - from;
}

static size_t thin(ranking *r, size_t size, size_t chosen);

void ranking_add(ranking *r, const candidate *scored) {
    if (r->count == 0)
        r->baseline = r->settings->baseline > 0 ? r->settings->baseline
                                                : scored->formula.valid_loss - scored->outlier_loss;
    double loss = whole_loss(r, scored);
    double size = size_of(r, &scored->formula);
    size_t place = 0;
    for (size_t i = 0; i < r->count && size_at(r, i) <= size; i++) {
        if (whole_loss(r, &r->front[i]) <= loss)
            return;
        place += size_at(r, i) < size;
    }
    size_t next = place;
    while (next < r->count && whole_loss(r, &r->front[next]) >= loss)
        next++;
    slide(r, next, place + 1);
    r->front[place] = *scored;
    r->front[place].size = size;
    thin(r, TREE_MAX_FORMULAS, ranking_choice(r));
}

double ranking_least_loss(const ranking *r) {
    return r->front[r->count - 1].formula.valid_loss - loss_floor(r);
}

bool ranking_has_law(const ranking *r) {
    return r->count > 0 && loss_at(r, r->count - 1) <= rounding_loss(r);
}

/* Twice the negative log-likelihood per row, plus the price of the description. */
static double criterion(const ranking *r, const tree_formula *formula, length_price price) {
    double loss = fmax(formula->valid_loss - loss_floor(r), rounding_loss(r));
    double size = price_of_length(price, description_length(formula));
    if (r->settings->loss == SYM_LOSS_LOGLOSS)
        return 2 * loss + size;
    return (r->settings->loss == SYM_LOSS_MAE ? 2 : 1) * log(loss) + size;
}

static size_t likeliest(const ranking *r, length_price price) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < r->count; i++) {
        double own = criterion(r, &r->front[i].formula, price);
        if (own < least)
            best = i, least = own;
    }
    return best;
}

/* The automatic penalty is the criterion's slope at its minimum. */
double ranking_penalty(const ranking *r) {
    if (!isnan(r->settings->complexity_penalty))
        return r->settings->complexity_penalty;
    if (r->settings->loss == SYM_LOSS_LOGLOSS)
        return r->price.rate / 2;
    size_t best = likeliest(r, r->price);
    return price_of_next_unit(r->price, description_length(&r->front[best].formula)) *
           loss_at(r, best) / (r->settings->loss == SYM_LOSS_MAE ? 2 : 1);
}

double ranking_objective(const ranking *r, const tree_formula *formula) {
    double penalty = r->settings->complexity_penalty, own = criterion(r, formula, r->price);
    if (!isnan(penalty))
        return fmin(formula->valid_loss + penalty * formula->complexity, DBL_MAX);
    if (r->settings->loss == SYM_LOSS_LOGLOSS)
        return fmin(own / 2, DBL_MAX);
    return fmin(loss_floor(r) + exp(own / (r->settings->loss == SYM_LOSS_MAE ? 2 : 1)), DBL_MAX);
}

static size_t least_objective(const ranking *r) {
    if (isnan(r->settings->complexity_penalty))
        return likeliest(r, r->price);
    size_t best = 0;
    for (size_t i = 1; i < r->count; i++)
        if (ranking_objective(r, &r->front[i].formula) <
            ranking_objective(r, &r->front[best].formula))
            best = i;
    return best;
}

/* The frontier's long end may only fit the noise, so it neither sets the standard nor competes. */
static size_t steepest_fall(const ranking *r) {
    size_t last = likeliest(r, r->price), best = last;
    double steepest = 0;
    for (size_t i = 1; i <= last; i++) {
        double fall = log(loss_at(r, i - 1) / loss_at(r, i)) / (size_at(r, i) - size_at(r, i - 1));
        if (loss_at(r, i) <= SCORED_LOSS_RATIO * loss_at(r, last) && fall > steepest)
            best = i, steepest = fall;
    }
    return best;
}

size_t ranking_choice(const ranking *r) {
    int selector = r->settings->final_selector;
    return selector == LEAST_LOSS      ? r->count - 1
           : selector == STEEPEST_FALL ? steepest_fall(r)
                                       : least_objective(r);
}

double ranking_level(const ranking *r) {
    double objective = ranking_objective(r, &r->front[least_objective(r)].formula) - loss_floor(r);
    double level = log(fmax(objective, 0) + rounding_loss(r));
    if (r->price.long_length == 0)
        return level;
    /* The frontier's long end counts too: a better short formula often comes from there. */
    length_price lenient = {r->price.rate, 0, r->price.capacity};
    return level + criterion(r, &r->front[likeliest(r, lenient)].formula, lenient);
}

static size_t thin(ranking *r, size_t size, size_t chosen) {
    while (r->count > size) {
        size_t weakest = chosen == 0 ? r->count - 1 : 0;
        double least = INFINITY;
        for (size_t i = 1; i + 1 < r->count; i++) {
            double area =
                log(loss_at(r, i - 1) / loss_at(r, i)) * log(size_at(r, i + 1) / size_at(r, i));
            if (i != chosen && area < least)
                weakest = i, least = area;
        }
        slide(r, weakest + 1, weakest);
        chosen -= weakest < chosen;
    }
    return chosen;
}

size_t ranking_finish(ranking *r, size_t size, size_t chosen) {
    for (size_t i = chosen + 1; i < r->count;)
        if (r->front[i].formula.complexity <= r->front[i - 1].formula.complexity)
            slide(r, i + 1, i);
        else
            i++;
    for (size_t i = chosen; i-- > 0;)
        if (r->front[i].formula.complexity >= r->front[i + 1].formula.complexity)
            slide(r, i + 1, i), chosen--;
    return thin(r, size, chosen);
}
