#include "symbolic/tree_search/budget.h"

/* The work of a generation per member of the population, in the lab's units. */
static const double WORK_PER_MEMBER = 2.2e5;
/* Tables with fewer rows get less work, as they hold less evidence. */
static const double AMPLE_ROWS = 400;

/* The share of the target's variation that the best formula leaves. */
static double unexplained(const archive *found, sample_loss loss) {
    double share = found->entries[found->count - 1].loss / found->entries[0].loss;
    return loss == FIT_ABSOLUTE ? share * share : share;
}

/* Where much stays unexplained after the first generations, there is probably no law to find. */
budget plan_generation(const terrain *shared, size_t population, size_t generation) {
    const sample *rows = shared->main.rows;
    double size = fmin(rows->rows / AMPLE_ROWS, 1), left = unexplained(&shared->found, rows->loss);
    double work = WORK_PER_MEMBER * (double)population * size;
    if (!may_scout(rows))
        return (budget){0.6 * work * fmax(sqrt(size), 0.5), 0};
    if (generation == 0)
        return (budget){0.3 * work, 0.85};
    if (left < 1e-3)
        return (budget){work, generation < 15 ? 0.85 : 0.7};
    if (generation < 8 && (size == 1 || left < 0.02))
        return (budget){work, 0.75};
    if (left < 0.02)
        return (budget){0.7 * work, 0.6};
    return (budget){0.6 * work * sqrt(size), generation < 8 ? 0.75 : 0.25};
}

/* A long formula, or one that is only as exact as float32, may be an approximation of a simpler
 * one. */
size_t law_patience(const ranking *ranked) {
    const tree_formula *law = &ranked->front[ranked->count - 1].formula;
    double share = ranking_least_loss(ranked) / ranked->baseline;
    if (law->complexity <= 16)
        return 0;
    if (share > (ranked->settings->loss == FIT_ABSOLUTE ? 1e-10 : 1e-20))
        return (size_t)(law->complexity / 3);
    return (size_t)(law->complexity / 12);
}

/* A constant and its term cost about 6, and must gain a little over the 2·log(n)/n that the best of
 * many chance terms does. */
tariff automatic_price(const tree_settings *settings, double rows) {
    bool brief = isnan(settings->complexity_penalty) &&
                 settings->final_selector == LEAST_OBJECTIVE && settings->top_k == 0 &&
                 settings->loss != FIT_LOGISTIC;
    double scale = settings->loss == FIT_LOGISTIC ? 0.25 : 0.36;
    return (tariff){scale * log(rows + 2) / rows * (1 + 10 / rows), brief};
}
