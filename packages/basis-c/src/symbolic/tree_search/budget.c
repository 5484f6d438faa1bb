#include "symbolic/tree_search/budget.h"

/* The work of a generation per member of the population, in the evaluator's units. */
static const double WORK_PER_MEMBER = 2.2e5;
/* Tables with fewer rows get less work, as they hold less evidence; but on very few, the cost of a
 * step no longer falls with the rows. */
static const double AMPLE_ROWS = 400, FEW_ROWS = 60;

/* Factors on that work. The first generation finds most simple laws, and should not overrun them.
 * Where hardly anything is left, the rows have no noise, so an exact law is there to be found. */
static const double FIRST_WORK = 0.3, NOISY_WORK = 0.6, NOISELESS_WORK = 3;
/* Of the target's variance: left by errors of 0.3%, and of 14%. */
static const double NOISELESS_SHARE = 1e-5, LAWLIKE_SHARE = 0.02;
static const double MOST_SCOUTING = 0.8, LEAST_SCOUTING = 0.25;
enum { EARLY_GENERATIONS = 8 };

/* A law of up to this complexity has no shorter form worth waiting for. A longer one gets a
 * generation per so many units: more if its loss, as a share of a constant's, is above float64's
 * rounding. */
static const double SHORT_LAW = 16, UNITS_PER_WAIT = 12, INEXACT_UNITS_PER_WAIT = 3;
static const double ROUNDING_SHARE = 1e-20;

/* Per unit of length, in log(n)/n. */
static const double REGRESSION_PRICE = 0.27, LOGISTIC_PRICE = 0.18;
/* On this many rows the price doubles: the noise itself is then poorly known, and the best of many
 * formulas gains far more by chance. */
static const double SMALL_SAMPLE = 20;
/* A formula is long at about a line of text, or at the length of a line through all columns. At 90,
 * formulas for real tables are a sixth smaller and lose 0.02 of R². */
static const double LONG_LENGTH = 110, TERM_LENGTH = 5 + CONSTANT_LENGTH;

/* The share of the target's variation that the best formula leaves. */
static double unexplained(const archive *found, sym_loss loss) {
    double share = found->entries[found->count - 1].loss / found->entries[0].loss;
    return loss == SYM_LOSS_MAE ? share * share : share;
}

/* Where much stays unexplained after the first generations, there is probably no law to find;
 * unless the target spans decades, where even a good start explains little. */
budget plan_generation(const shared_state *shared, const table_facts *facts, size_t population,
                       size_t generation) {
    const sample *rows = shared->main.rows;
    double size = fmin(fmax(rows->rows, FEW_ROWS) / AMPLE_ROWS, 1),
           left = unexplained(&shared->found, rows->loss);
    double work = WORK_PER_MEMBER * (double)population * size;
    if (!may_scout(rows))
        return (budget){NOISY_WORK * work * fmax(sqrt(size), 0.5), 0};
    if (generation == 0)
        return (budget){FIRST_WORK * work, MOST_SCOUTING};
    bool early = generation < EARLY_GENERATIONS;
    if (left < NOISELESS_SHARE && !early)
        return (budget){NOISELESS_WORK * work, MOST_SCOUTING};
    if (left < LAWLIKE_SHARE || facts->long_tailed || (early && size == 1))
        return (budget){work, MOST_SCOUTING};
    return (budget){NOISY_WORK * work * sqrt(size), early ? MOST_SCOUTING : LEAST_SCOUTING};
}

/* A long formula, or one that is only as exact as float32, may be an approximation of a simpler
 * one. */
size_t law_patience(const ranking *ranked) {
    const tree_formula *law = &ranked->front[ranked->count - 1].formula;
    double share = ranking_least_loss(ranked) / ranked->baseline;
    if (law->complexity <= SHORT_LAW)
        return 0;
    if (share > (ranked->settings->loss == SYM_LOSS_MAE ? sqrt(ROUNDING_SHARE) : ROUNDING_SHARE))
        return (size_t)(law->complexity / INEXACT_UNITS_PER_WAIT);
    return (size_t)(law->complexity / UNITS_PER_WAIT);
}

/* A constant and its term have a length of 9, and must gain a little over the 2·log(n)/n that the
 * best of many chance terms does. */
length_price automatic_price(const tree_settings *settings, const table_facts *facts) {
    bool brief = isnan(settings->complexity_penalty) &&
                 settings->final_selector == LEAST_OBJECTIVE && settings->top_k == 0 &&
                 settings->loss != SYM_LOSS_LOGLOSS;
    double rows = facts->effective_rows;
    double scale = settings->loss == SYM_LOSS_LOGLOSS ? LOGISTIC_PRICE : REGRESSION_PRICE;
    return (length_price){scale * log(rows + 2) / rows * (1 + SMALL_SAMPLE / rows),
                          brief ? fmax(LONG_LENGTH, TERM_LENGTH * facts->count) : 0,
                          TERM_LENGTH * rows};
}
