/* A *rule* forecasts a level h ahead from means that fade with age:
 *
 *     mean value + slope × (mean age + reach(h)),    reach(h) = τ·(1 − exp(−h/τ)).
 *
 * Rules differ in how fast the mean fades, in the damping τ, and in the slope: none, one of the
 * series' own over several widths, or the one that all series share. One more grows exponentially.
 * Each rule forecasts from many earlier origins, at near, middle and far horizons. The outlook is
 * their mean with the weights
 *
 *     prior × (the series' own error)^−a × (all series' error)^−b.
 *
 * One history holds few independent long forecasts, so a and b are small. Rules that do about as
 * well are then averaged, which is known to beat choosing one (Makridakis and Winkler, 1983).
 * The constants were set on the suite "series" of bench/arena.py, whose mean error moves by
 * about 1% when any one of them is halved or doubled.
 */
#include "forecast/outlook.h"

#include <float.h>
#include <string.h>

#include "base/numbers.h"
#include "base/random.h"

enum {
    LEVEL_WIDTHS = 7,
    SLOPE_WIDTHS = 3,
    LOG_LINE = LEVEL_WIDTHS + SLOPE_WIDTHS, /* through the logarithms of the values */
    LINES,
    SLOPES = SLOPE_WIDTHS + 1, /* the last is the shared one */
    DAMPINGS = 2,
    /* The first is flat, and the last is exponential. */
    TRENDS = 2 + SLOPES * DAMPINGS,
    RULES = LEVEL_WIDTHS * TRENDS,
    ORIGINS = 32,
    BANDS = 3,
    /* With no more breaks than these in a table, they are accidents and not a rate to expect. */
    RARE_BREAKS = 2,
};

static const double FIRST_ORIGIN = 0.25, LEAST_WIDTH = 1.0 / 256;
static const double SLOPE_WIDTH[SLOPE_WIDTHS] = {0.05, 0.15, 0.5}, DAMPING_TIME = 0.25;
/* A few points say little about a slope. It is drawn towards 0, as points this far away and on the
 * level would draw it. */
static const double SLOPE_RIDGE = 0.02;
/* A spike is this many times the mean distance of a series' points from their levels. */
static const double SPIKE_SIZE = 5, NARROW_WIDTH = 0.1;
/* A level may grow or shrink by e over an eighth of the times. */
static const double MOST_RATE = 8;
/* The prior counts a flat rule this many times, since there are several with a slope. It falls by
 * e over this many widths, since a level that has been still may yet move. */
static const double FLAT_PRIOR = 3, WIDTHS_PER_PRIOR = 2;
static const double OWN_POWER = 4, SHARED_POWER = 3; /* a, and b for one series */
/* An origin's weight falls by e over this much time. */
static const double ORIGIN_MEMORY = 0.5;
/* A series' volatility is drawn towards that of all, by this share of an average series' errors. */
static const double SHARED_VOLATILITY = 0.2;
/* The limits of the width at which the profile's levels are smoothed, in steps, years and spans. A
 * narrower level would follow part of the seasons, which would then not be forecast. */
static const double LEAST_SMOOTHED_STEPS = 3, LEAST_SMOOTHED_YEARS = 0.25,
                    MOST_SMOOTHED_WIDTH = 0.25;
/* Where each band of horizons ends, and the band whose weights each of FORECAST_HORIZONS takes. */
static const double BAND_ENDS[BANDS] = {1.0 / 32, 1.0 / 8, 1.0 / 4};
static const size_t KNOT_BANDS[FORECAST_KNOTS] = {0, 0, 1, 2, 2};
/* Errors grow as a power of the horizon: ½ for a random walk, and 1 for a wrong slope. */
static const double LEAST_GROWTH = 0.25, MOST_GROWTH = 1;

/* What a series looked like at one origin. The last origin is the end of the table. */
typedef struct snapshot {
    size_t known; /* its points until then */
    double time;  /* of the last of them */
    double values[LEVEL_WIDTHS], ages[LEVEL_WIDTHS], slopes[SLOPES];
    double rate; /* of exponential growth; 0 unless the level multiplies */
} snapshot;

typedef struct backtest {
    const history *past;
    bool smoothed; /* whether the points have their levels */
    double widths[LINES];
    double shared_slopes[ORIGINS + 1]; /* relative to the level, if that multiplies */
    double shared_errors[BANDS][RULES], shared_power;
    /* The series in hand. */
    const history_point *points;
    size_t count;
    double reach; /* how far from its level a point may pull a narrow mean */
    snapshot at[ORIGINS + 1];
    double errors[BANDS][RULES], weights[BANDS][RULES];
} backtest;

static double origin_time(size_t origin) {
    return origin == ORIGINS ? 2 : FIRST_ORIGIN + (1 - FIRST_ORIGIN) * (double)origin / ORIGINS;
}

static double recency(size_t origin) {
    return exp((origin_time(origin) - 1) / ORIGIN_MEMORY);
}

static double unit_of(const backtest *test, const history_point *point) {
    return test->past->multiplies ? sqrt(point->level) : 1;
}

/* A break ends the level but not the slope, which shrinks with a level that multiplies. The narrow
 * means see a spike only up to the reach, or one odd last day would move the whole forecast. The
 * wide ones see all of it, since rare large sales are part of the mean. */
static void add_point(const backtest *test, size_t p, fading_line *lines) {
    const history_point *point = &test->points[p], *before = point - (p > 0);
    history_point tamed = *point, logged = *point;
    double reach = test->smoothed ? test->reach * unit_of(test, point) : INFINITY;
    tamed.value = fmax(point->level - reach, fmin(point->value, point->level + reach));
    logged.value = log(fmax(point->value, fmax(point->level / 4, FLT_EPSILON)));
    for (size_t k = 0; k < LINES; k++) {
        if (point->segment != before->segment) {
            if (test->past->multiplies && k < LOG_LINE && point->value < lines[k].value)
                lines[k].products *= point->value / lines[k].value;
            lines[k].weight = 0;
        }
        line_add(&lines[k], exp((before->time - point->time) / test->widths[k]),
                 k == LOG_LINE                    ? &logged
                 : test->widths[k] < NARROW_WIDTH ? &tamed
                                                  : point);
    }
}

static double slope_of(fading_line line) {
    return line.products / (line.squares + line.weight * SLOPE_RIDGE * SLOPE_RIDGE + DBL_MIN);
}

static void take_series(backtest *test, size_t s) {
    const history *past = test->past;
    test->points = past->points + past->starts[s];
    test->count = past->starts[s + 1] - past->starts[s];
    test->reach = 0;
    for (const history_point *each = test->points;
         test->smoothed && each < test->points + test->count; each++)
        test->reach += SPIKE_SIZE * fabs(each->value - each->level) / unit_of(test, each) /
                       (double)test->count;
    fading_line lines[LINES] = {{0}};
    for (size_t origin = 0, p = 0; origin <= ORIGINS; origin++) {
        for (; p < test->count && test->points[p].time <= origin_time(origin); p++)
            add_point(test, p, lines);
        snapshot *now = &test->at[origin];
        now->known = p;
        now->time = p ? test->points[p - 1].time : 0;
        for (size_t k = 0; k < LEVEL_WIDTHS; k++) {
            now->values[k] = lines[k].value;
            now->ages[k] = now->time - lines[k].time;
        }
        for (size_t k = 0; k < SLOPE_WIDTHS; k++)
            now->slopes[k] = slope_of(lines[LEVEL_WIDTHS + k]);
        now->rate =
            past->multiplies ? fmax(-MOST_RATE, fmin(slope_of(lines[LOG_LINE]), MOST_RATE)) : 0;
        now->slopes[SLOPE_WIDTHS] =
            test->shared_slopes[origin] * (past->multiplies ? now->values[LEVEL_WIDTHS / 2] : 1);
    }
}

/* Every rule's forecast. */
static void apply_rules(const backtest *test, const snapshot *from, double lead, double *out) {
    double reaches[DAMPINGS] = {-DAMPING_TIME * expm1(-lead / DAMPING_TIME), lead};
    double least = test->past->multiplies ? 0 : -DBL_MAX;
    for (size_t k = 0; k < LEVEL_WIDTHS; k++) {
        *out++ = from->values[k];
        for (size_t j = 0; j < SLOPES; j++)
            for (size_t d = 0; d < DAMPINGS; d++) {
                double level = from->values[k] + from->slopes[j] * (from->ages[k] + reaches[d]);
                *out++ = level < least ? least : level;
            }
        /* Growth compounds only as far as it has been tested, and then goes straight on. */
        double tested = fmin(lead, BAND_ENDS[BANDS - 1]);
        *out++ = from->values[k] * exp(from->rate * (from->ages[k] + tested)) *
                 fmax(0, 1 + from->rate * (lead - tested));
    }
}

/* The mean of the points that follow an origin in one band, with its time as a horizon. The mean
 * takes out most of their noise, which no rule could forecast. */
static history_point outcome_of(const backtest *test, size_t origin, size_t band,
                                bool past_breaks) {
    const snapshot *from = &test->at[origin];
    history_point mean = {0};
    double slack = test->past->step, first = band ? BAND_ENDS[band - 1] + slack : 0;
    for (size_t p = from->known; from->known && p < test->count; p++) {
        const history_point *point = &test->points[p];
        double lead = point->time - from->time;
        if (lead > BAND_ENDS[band] + slack ||
            (!past_breaks && point->segment != test->points[from->known - 1].segment))
            break;
        if (lead <= first)
            continue;
        mean.weight += point->weight;
        double share = point->weight / mean.weight;
        mean.time += share * (lead - mean.time);
        mean.value += share * (point->value - mean.value);
        mean.level += share * (point->level - mean.level);
    }
    return mean;
}

/* No rule can foresee a break, so errors across one would only blur the differences. */
static void measure_errors(backtest *test) {
    memset(test->errors, 0, sizeof test->errors);
    for (size_t origin = 0; origin < ORIGINS; origin++)
        for (size_t band = 0; band < BANDS; band++) {
            history_point outcome = outcome_of(test, origin, band, false);
            double forecasts[RULES], weight = recency(origin) * outcome.weight;
            if (weight > 0)
                apply_rules(test, &test->at[origin], outcome.time, forecasts);
            for (size_t rule = 0; rule < RULES && weight > 0; rule++)
                test->errors[band][rule] += weight * fabs(outcome.value - forecasts[rule]);
        }
}

/* A series that has ended has no say. */
static void find_shared_slopes(job *work, backtest *test) {
    double slopes[ORIGINS + 1] = {0}, sizes[ORIGINS + 1] = {0};
    for (size_t s = 0; s < test->past->series_count && job_poll(work); s++) {
        take_series(test, s);
        for (size_t origin = 0; origin <= ORIGINS; origin++) {
            const snapshot *now = &test->at[origin];
            if (!now->known || now->time < fmin(origin_time(origin), 1) - BAND_ENDS[1])
                continue;
            slopes[origin] += now->slopes[1];
            sizes[origin] += test->past->multiplies ? now->values[LEVEL_WIDTHS / 2] : 1;
        }
    }
    for (size_t origin = 0; origin <= ORIGINS; origin++)
        test->shared_slopes[origin] = sizes[origin] > 0 ? slopes[origin] / sizes[origin] : 0;
}

static backtest *backtest_new(job *work, const history *past, bool smoothed) {
    backtest *test = scratch_new(work, 1, 1, sizeof *test);
    if (!test)
        return NULL;
    test->past = past;
    test->smoothed = smoothed;
    double least = fmax(past->step, LEAST_WIDTH), sum = 0, squares = 0;
    for (size_t k = 0; k < LINES; k++)
        test->widths[k] = k < LEVEL_WIDTHS
                              ? least * pow(1 / least, (double)k / (LEVEL_WIDTHS - 1))
                              : SLOPE_WIDTH[min_size(k - LEVEL_WIDTHS, SLOPE_WIDTHS - 1)];
    find_shared_slopes(work, test);
    for (size_t s = 0; s < past->series_count && job_poll(work); s++) {
        take_series(test, s);
        measure_errors(test);
        for (size_t band = 0; band < BANDS; band++)
            for (size_t rule = 0; rule < RULES; rule++)
                test->shared_errors[band][rule] += test->errors[band][rule];
        sum += test->errors[0][0];
        squares += pow(test->errors[0][0], 2);
    }
    /* More series are more evidence, but less than their number, since they move together. */
    test->shared_power = SHARED_POWER * sqrt(sqrt(squares > 0 ? sum * sum / squares : 1));
    return test;
}

double best_width(job *work, const history *past) {
    scratch_mark mark = scratch_top(work);
    const backtest *test = backtest_new(work, past, false);
    size_t best = 0, band = BANDS / 2;
    for (size_t rule = 0; rule < RULES && test; rule++)
        best = test->shared_errors[band][rule] < test->shared_errors[band][best] ? rule : best;
    double width =
        test ? fmax(fmax(LEAST_SMOOTHED_STEPS * past->step, LEAST_SMOOTHED_YEARS * past->year),
                    fmin(test->widths[best / TRENDS], MOST_SMOOTHED_WIDTH))
             : 1;
    scratch_release(work, mark);
    return width;
}

/* The logarithms of the rules' errors, above the least. Differences in the last digits count for
 * nothing. */
static void add_log_errors(const double *errors, double power, double *costs) {
    double most = errors[largest_position(errors, RULES)];
    for (size_t rule = 0; rule < RULES && most > 0; rule++)
        costs[rule] += power * log(errors[rule] / most + 1e-6);
}

/* Each band also learns from the others, since it has few forecasts of its own. */
static void weigh_rules(backtest *test) {
    double costs[BANDS][RULES] = {{0}}, others;
    for (size_t band = 0; band < BANDS; band++) {
        add_log_errors(test->errors[band], OWN_POWER, costs[band]);
        add_log_errors(test->shared_errors[band], test->shared_power, costs[band]);
    }
    for (size_t band = 0; band < BANDS; band++) {
        for (size_t rule = 0; rule < RULES; rule++) {
            double mean = (costs[0][rule] + costs[1][rule] + costs[2][rule]) / BANDS;
            test->weights[band][rule] = (rule % TRENDS ? 0 : log(FLAT_PRIOR)) -
                                        (double)(rule / TRENDS) / WIDTHS_PER_PRIOR -
                                        (mean + costs[band][rule]) / 2;
        }
        softmax(test->weights[band], RULES, &others);
    }
}

static void forecast_knots(const backtest *test, size_t origin, double *levels) {
    for (size_t k = 0; k < FORECAST_KNOTS; k++) {
        double forecasts[RULES];
        apply_rules(test, &test->at[origin], FORECAST_HORIZONS[k], forecasts);
        levels[k] = kernels_f64()->dot(forecasts, test->weights[KNOT_BANDS[k]], RULES);
    }
}

/* Weighted sums of the outlook's own past errors in one band, and of their horizons. */
typedef struct band_errors {
    double weight, size, lead;
} band_errors;

/* Forecasts the series in hand from each origin, with its final weights. */
static void replay(const backtest *test, random_stream *stream, band_errors *bands,
                   double *forecasts, double *horizons) {
    bool past_breaks = test->past->breaks > RARE_BREAKS;
    double levels[ORIGINS][FORECAST_KNOTS];
    for (size_t origin = 0; origin < ORIGINS; origin++) {
        forecast_knots(test, origin, levels[origin]);
        for (size_t band = 0; band < BANDS; band++) {
            history_point outcome = outcome_of(test, origin, band, past_breaks);
            double forecast = forecast_level(levels[origin], outcome.time, NULL);
            double size = test->past->multiplies ? (forecast + outcome.level) / 2 : 1;
            double weight = outcome.weight > 0 ? recency(origin) : 0;
            bands[band].weight += weight;
            bands[band].size += weight > 0 ? weight * fabs(outcome.level - forecast) / size : 0;
            bands[band].lead += weight * outcome.time;
        }
    }
    for (size_t p = 0; p < test->count; p++) {
        const history_point *point = &test->points[p];
        forecasts[p] = point->level;
        for (size_t origin = 0, eligible = 0; origin < ORIGINS; origin++) {
            const snapshot *from = &test->at[origin];
            double lead = point->time - from->time;
            if (from->known && from->known <= p && lead <= BAND_ENDS[BANDS - 1] &&
                (past_breaks || point->segment == test->points[from->known - 1].segment) &&
                random_below(stream, ++eligible) == 0) {
                forecasts[p] = forecast_level(levels[origin], lead, NULL);
                horizons[p] = lead;
            }
        }
    }
}

static double growth_of(const band_errors *near, const band_errors *far) {
    if (!(near->size > 0 && far->size > 0))
        return 0.5;
    double rise = log(far->size / far->weight * near->weight / near->size);
    double run = log(far->lead / far->weight * near->weight / near->lead);
    return fmax(LEAST_GROWTH, fmin(rise / run, MOST_GROWTH));
}

/* The errors' sizes, and what they would be at a volatility of 1. */
static void sum_bands(const band_errors *bands, double growth, double *size, double *unit) {
    *size = *unit = 0;
    for (const band_errors *band = bands; band < bands + BANDS; band++) {
        *size += band->size;
        *unit += band->weight > 0 ? band->weight * pow(band->lead / band->weight, growth) : 0;
    }
}

/* A series' own few errors are drawn towards those of all. */
static void find_volatilities(const history *past, const band_errors *bands, outlook *ahead) {
    band_errors all[BANDS] = {{0}};
    for (size_t at = 0; at < past->series_count * BANDS; at++) {
        all[at % BANDS].weight += bands[at].weight;
        all[at % BANDS].size += bands[at].size;
        all[at % BANDS].lead += bands[at].lead;
    }
    double all_size, all_unit, size, unit;
    ahead->growth = growth_of(&all[0], &all[BANDS - 1]);
    sum_bands(all, ahead->growth, &all_size, &all_unit);
    double share = SHARED_VOLATILITY / (double)past->series_count;
    for (size_t s = 0; s < past->series_count && all_unit > 0; s++) {
        sum_bands(bands + s * BANDS, ahead->growth, &size, &unit);
        ahead->volatilities[s] = (size + share * all_size) / (unit + share * all_unit);
    }
}

outlook outlook_of(job *work, const history *past, uint64_t seed) {
    size_t series = past->series_count, points = past->starts[series];
    outlook ahead = {scratch_doubles(work, series, FORECAST_KNOTS),
                     scratch_doubles(work, series, 1), 0.5, scratch_doubles(work, points, 1),
                     scratch_doubles(work, points, 1)};
    scratch_mark mark = scratch_top(work);
    band_errors *bands = scratch_new(work, series, BANDS, sizeof *bands);
    backtest *test = backtest_new(work, past, true);
    random_stream stream = {seed};
    for (size_t s = 0; s < series && job_poll(work); s++) {
        take_series(test, s);
        measure_errors(test);
        weigh_rules(test);
        forecast_knots(test, ORIGINS, ahead.levels + s * FORECAST_KNOTS);
        replay(test, &stream, bands + s * BANDS, ahead.past_forecasts + past->starts[s],
               ahead.past_horizons + past->starts[s]);
    }
    if (job_ok(work))
        find_volatilities(past, bands, &ahead);
    scratch_release(work, mark);
    return ahead;
}
