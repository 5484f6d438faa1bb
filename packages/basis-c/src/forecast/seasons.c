/* The classical decomposition: the level is smoothed too widely to follow a season, each month's
 * mean departure from it joins the profile, and both steps are repeated. So whatever recurs every
 * year is a season, and the level keeps the rest. */
#include "forecast/seasons.h"

#include <string.h>

enum { ROUNDS = 5 };

/* A smoother of this many years follows a tenth of a yearly wave. */
static const double LEVEL_YEARS = 0.5;
/* Each month has this share of an average month's weight at no departure, so none is ever 0. */
static const double PRIOR_SHARE = 0.01;

/* Seasons count as real at either this correlation between years, or this z-score. */
static const double ECHO_CORRELATION = 0.4, ECHO_Z = 2;
/* Updates must lower the squared departures to this share. */
static const double NEEDED_SHARE = 0.9;

static size_t month_of(const history *past, const history_point *point) {
    return forecast_month(point->time, past->year);
}

/* A factor or a difference for each point of one series. */
static void find_seasons(const history *past, size_t first, size_t end, double *seasons) {
    double sums[MONTHS] = {0}, weights[MONTHS] = {0}, prior = 0;
    for (const history_point *point = past->points + first; point < past->points + end; point++) {
        double weight = point->weight * (past->multiplies ? point->level : 1);
        sums[month_of(past, point)] += point->weight * (point->value - point->level);
        weights[month_of(past, point)] += weight;
        prior += PRIOR_SHARE * weight / MONTHS;
    }
    for (size_t p = first; p < end; p++) {
        size_t month = month_of(past, &past->points[p]);
        seasons[p] = sums[month] / (weights[month] + prior);
    }
}

/* Sums over the pairs of a series' change from one month to the next, and that of a year before. */
typedef struct echoes {
    double products, product_squares, squares, earlier_squares;
} echoes;

static void add_echoes(const history *past, size_t s, echoes *all) {
    /* By the month of the year: the latest change that led into it, and which month that was. */
    double changes[MONTHS] = {0}, when[MONTHS] = {0}, before = NAN;
    for (size_t first = past->starts[s], end = first; first < past->starts[s + 1]; first = end) {
        size_t month = month_of(past, &past->points[first]);
        fading_line run = {0};
        for (; end < past->starts[s + 1] && month_of(past, &past->points[end]) == month; end++)
            line_add(&run, 1, &past->points[end]);
        double value = past->multiplies ? sqrt(run.value) : run.value, change = value - before;
        bool broken = past->points[first - (first > past->starts[s])].segment !=
                      past->points[end - 1].segment;
        before = value;
        /* The root keeps one step in the level from outweighing all the other months. */
        change = copysign(sqrt(fabs(change)), change);
        if (isnan(change) || broken)
            continue;
        if (when[month] > 0 && run.time - when[month] < 1.5 * past->year) {
            all->products += change * changes[month];
            all->product_squares += pow(change * changes[month], 2);
            all->squares += change * change;
            all->earlier_squares += changes[month] * changes[month];
        }
        changes[month] = change;
        when[month] = run.time;
    }
}

/* Over a year or two, any drift looks like a season. Only a season repeats its changes. */
static bool seasons_repeat(const history *past) {
    echoes all = {0};
    for (size_t s = 0; s < past->series_count; s++)
        add_echoes(past, s, &all);
    return all.products > fmin(ECHO_CORRELATION * sqrt(all.squares * all.earlier_squares),
                               ECHO_Z * sqrt(all.product_squares));
}

void history_measure_seasons(job *work, history *past, const folded_targets *on, double *profile) {
    scratch_mark mark = scratch_top(work);
    double *seasons = scratch_doubles(work, past->starts[past->series_count], 1);
    history_measure(work, past, on, profile);
    if (past->year > 0 && job_ok(work) && !seasons_repeat(past))
        past->year = 0;
    for (int round = 0; round < ROUNDS && past->year > 0 && job_ok(work); round++) {
        history_smooth(work, past, fmax(LEVEL_YEARS * past->year, 2 * past->step));
        for (size_t s = 0; s < past->series_count && job_ok(work); s++)
            find_seasons(past, past->starts[s], past->starts[s + 1], seasons);
        for (size_t i = 0; i < on->targets.rows && job_ok(work); i++)
            profile[i] += seasons[past->point_of[i]] * (past->multiplies ? profile[i] : 1);
        history_measure(work, past, on, profile);
    }
    scratch_release(work, mark);
}

/* How a month's departure is predicted: the mean of the same month's in earlier years, whose weight
 * falls to `decay` each year, and which is drawn towards 0 by `prior` years without one. */
typedef struct season_rule {
    double decay, prior;
} season_rule;

/* Returns the squared error of its predictions for one series. */
static double follow_seasons(const history *past, size_t s, season_rule rule, double *by_point,
                             double *latest) {
    double sums[MONTHS] = {0}, weights[MONTHS] = {0}, squares = 0;
    for (size_t first = past->starts[s], end = first; first < past->starts[s + 1]; first = end) {
        size_t month = month_of(past, &past->points[first]);
        double departure = 0, weight = 0;
        for (; end < past->starts[s + 1] && month_of(past, &past->points[end]) == month; end++) {
            const history_point *point = &past->points[end];
            departure += point->weight * (point->value - point->level);
            weight += point->weight * (past->multiplies ? point->level : 1);
            by_point[end] = latest[month];
        }
        squares += pow(departure - latest[month] * weight, 2) / weight;
        sums[month] = rule.decay * sums[month] + departure;
        weights[month] = rule.decay * weights[month] + weight;
        latest[month] = sums[month] / (weights[month] + rule.prior * weight);
    }
    return squares;
}

static double follow_all(const history *past, season_rule rule, season_updates found) {
    double squares = 0;
    memset(found.latest, 0, past->series_count * MONTHS * sizeof *found.latest);
    for (size_t s = 0; s < past->series_count; s++)
        squares += follow_seasons(past, s, rule, found.by_point, found.latest + s * MONTHS);
    return squares;
}

season_updates history_update_seasons(job *work, history *past, const folded_targets *on,
                                      double *profile) {
    static const double DECAYS[] = {0.3, 0.6, 0.9}, PRIORS[] = {0.2, 1, 4};
    size_t points = past->starts[past->series_count];
    season_updates found = {scratch_doubles(work, past->series_count, MONTHS),
                            scratch_doubles(work, points, 1)};
    history_measure(work, past, on, profile);
    if (past->year > 0)
        history_smooth(work, past, fmax(LEVEL_YEARS * past->year, 2 * past->step));
    if (!(past->year > 0) || !job_ok(work))
        return (season_updates){NULL, found.by_point};
    season_rule best = {0, INFINITY};
    double least = follow_all(past, best, found) * NEEDED_SHARE;
    for (size_t k = 0; k < COUNT_OF(DECAYS) * COUNT_OF(PRIORS); k++) {
        season_rule rule = {DECAYS[k / COUNT_OF(PRIORS)], PRIORS[k % COUNT_OF(PRIORS)]};
        double squares = follow_all(past, rule, found);
        best = squares < least ? rule : best;
        least = fmin(least, squares);
    }
    follow_all(past, best, found);
    if (isinf(best.prior))
        return (season_updates){NULL, found.by_point};
    for (size_t i = 0; i < on->targets.rows; i++)
        profile[i] += found.by_point[past->point_of[i]] * (past->multiplies ? profile[i] : 1);
    for (size_t at = 0; at < past->series_count * MONTHS && past->multiplies; at++)
        found.latest[at] = log1p(found.latest[at]);
    for (size_t p = 0; p < points && past->multiplies; p++)
        found.by_point[p] = log1p(found.by_point[p]);
    history_measure(work, past, on, profile);
    return found;
}
