#include "symbolic/tree_search/ranking.h"

#include <string.h>

/* What the most accurate formula loses on outliers. No formula is judged by that part. */
static double loss_floor(const ranking *r) {
    return r->count ? r->front[r->count - 1].outlier_loss : 0;
}

/* Losses up to this are all equally good. */
static double rounding_loss(const ranking *r) {
    return r->baseline * (r->settings->loss == FIT_ABSOLUTE ? sqrt(EXACT_LOSS) : EXACT_LOSS) +
           1e-13 * loss_floor(r) + 1e-300;
}

static double loss_at(const ranking *r, size_t place) {
    return fmax(r->front[place].formula.valid_loss - loss_floor(r), rounding_loss(r));
}

/* With the outliers, since a newcomer may explain some. */
static double whole_loss(const ranking *r, const candidate *scored) {
    return fmax(scored->formula.valid_loss, scored->outlier_loss + rounding_loss(r));
}

static double complexity_at(const ranking *r, size_t place) {
    return r->front[place].formula.complexity;
}

static void slide(ranking *r, size_t from, size_t to) {
    memmove(r->front + to, r->front + from, (r->count - from) * sizeof(candidate));
    r->count = r->count + to - from;
}

void ranking_add(ranking *r, const candidate *scored) {
    if (r->count == 0)
        r->baseline = scored->formula.valid_loss - scored->outlier_loss;
    double loss = whole_loss(r, scored);
    size_t place = 0;
    for (size_t i = 0; i < r->count && complexity_at(r, i) <= scored->formula.complexity; i++) {
        if (whole_loss(r, &r->front[i]) <= loss)
            return;
        place += complexity_at(r, i) < scored->formula.complexity;
    }
    size_t next = place;
    while (next < r->count && whole_loss(r, &r->front[next]) >= loss)
        next++;
    slide(r, next, place + 1);
    r->front[place] = *scored;
    ranking_thin(r, TREE_MAX_FORMULAS, ranking_choice(r));
}

double ranking_least_loss(const ranking *r) {
    return r->front[r->count - 1].formula.valid_loss - loss_floor(r);
}

bool ranking_has_law(const ranking *r) {
    return r->count > 0 && loss_at(r, r->count - 1) <= rounding_loss(r);
}

/* Twice the negative log-likelihood per row, plus the price of complexity. */
static double criterion(const ranking *r, size_t place, tariff price) {
    double loss = loss_at(r, place), size = tariff_total(price, complexity_at(r, place));
    if (r->settings->loss == FIT_LOGISTIC)
        return 2 * loss + size;
    return (r->settings->loss == FIT_ABSOLUTE ? 2 : 1) * log(loss) + size;
}

/* The automatic penalty is the criterion's slope at its minimum. */
double ranking_penalty(const ranking *r) {
    if (!isnan(r->settings->complexity_penalty))
        return r->settings->complexity_penalty;
    if (r->settings->loss == FIT_LOGISTIC)
        return r->price.rate / 2;
    size_t best = 0;
    for (size_t i = 1; i < r->count; i++)
        best = criterion(r, i, r->price) < criterion(r, best, r->price) ? i : best;
    return tariff_slope(r->price, complexity_at(r, best)) * loss_at(r, best) /
           (r->settings->loss == FIT_ABSOLUTE ? 2 : 1);
}

static size_t least_objective(const ranking *r, double *objective) {
    double penalty = ranking_penalty(r);
    size_t best = 0;
    for (size_t i = 0; i < r->count; i++) {
        double own = r->front[i].formula.valid_loss - loss_floor(r) + penalty * complexity_at(r, i);
        if (i == 0 || own < *objective)
            best = i, *objective = own;
    }
    return best;
}

size_t ranking_choice(const ranking *r) {
    double objective, steepest = 0;
    size_t best = r->count - 1;
    if (r->settings->final_selector == LEAST_OBJECTIVE)
        return least_objective(r, &objective);
    for (size_t i = 0; r->settings->final_selector == STEEPEST_FALL && i < r->count; i++) {
        double fall = i == 0 ? 0
                             : log(loss_at(r, i - 1) / loss_at(r, i)) /
                                   (complexity_at(r, i) - complexity_at(r, i - 1));
        if (loss_at(r, i) <= 1.5 * loss_at(r, r->count - 1) && fall > steepest)
            best = i, steepest = fall;
    }
    return best;
}

double ranking_level(const ranking *r) {
    double objective = 0, level = INFINITY;
    least_objective(r, &objective);
    if (!r->price.brief)
        return log(objective + rounding_loss(r));
    /* The frontier's long end counts too: a better short formula often comes from there. */
    for (size_t i = 0; i < r->count; i++)
        level = fmin(level, criterion(r, i, (tariff){r->price.rate, false}));
    return level + log(objective + rounding_loss(r));
}

size_t ranking_thin(ranking *r, size_t size, size_t chosen) {
    while (r->count > size) {
        size_t weakest = chosen == 0 ? r->count - 1 : 0;
        double least = INFINITY;
        for (size_t i = 1; i + 1 < r->count; i++) {
            double area = log(loss_at(r, i - 1) / loss_at(r, i)) *
                          log(complexity_at(r, i + 1) / complexity_at(r, i));
            if (i != chosen && area < least)
                weakest = i, least = area;
        }
        slide(r, weakest + 1, weakest);
        chosen -= weakest < chosen;
    }
    return chosen;
}
