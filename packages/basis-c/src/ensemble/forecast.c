/* A learner that sees the time can only repeat its last value. So the time is left to each series'
 * level, and the learners fit the profile: y over that level, or y less it (history.h).
 *
 * 1. The effects give a rough profile. They were fitted beside a curve in the time, so a column
 *    that drifts does not take the credit for the level's drift.
 * 2. Smoothing what that profile leaves gives the levels.
 * 3. The learners fit the profile, in folds of whole periods, and recent rows weigh more.
 * 4. What their profile leaves is carried forward (outlook.h).
 */
#include "ensemble/forecast.h"

#include <string.h>

#include "base/variance.h"
#include "data/matrix.h"
#include "ensemble/link_choice.h"
#include "ensemble/pairs.h"
#include "ensemble/time_order.h"
#include "forecast/seasons.h"
#include "forecast/series_table.h"
#include "maps/pair.h"
#include "training/pair_screening.h"

/* A row's weight falls by e over this share of the times, but a year must stay in view. */
static const double MEMORY_SPANS = 0.5, LEAST_MEMORY_YEARS = 2;
/* The errors to come are most like the latest ones. */
static const double ERROR_MEMORY_SPANS = 0.25;
/* Both forms are smoothed at this width to compare them. Amounts that are never negative usually
 * multiply, so adding must lower the error to this share. */
static const double TRIAL_WIDTH = 1.0 / 16, ADDING_SHARE = 0.98;

/* A rough profile that varies this many times as much as all the effects together has terms which
 * those of the time cancel. It is then no guide, and a flat one takes its place. */
static const double MOST_ROUGH_RATIO = 3;

/* A row without a time says nothing about a level, but every row needs some weight. */
static const double UNDATED_WEIGHT = 1e-9;

enum { MAX_PROFILE_TREES = 500 };

/* One way to split y into level and profile. In scratch memory. */
typedef struct split_series {
    training_set set; /* with y in the units of this form's loss */
    history past;
    double *profile;
} split_series;

static bool is_key(const training_set *w, series_keys keys, size_t column) {
    for (size_t k = 0; k < keys.count; k++)
        if (w->variables[keys.variables[k]].of.column == column)
            return true;
    return false;
}

static bool is_time(const variable *of, horizon along) {
    return of->kind == VARIABLE_NUMBER && of->column == along.column;
}

/* The time's own column, or a date that moves with it. */
static bool tells_time(const training_set *w, size_t column, horizon along) {
    for (size_t v = 0; v < w->count && column != along.column; v++) {
        const variable *of = &w->variables[v].of;
        for (int side = 0; side < 2 && is_lag(of, w->rows.schema); side++)
            if (variable_column(of, side) == column && variable_column(of, !side) == along.column)
                return true;
    }
    return column == along.column;
}

static bool is_slow(const training_set *w, const variable *of, horizon along) {
    if (of->pair)
        return !is_lag(of, w->rows.schema) &&
               (is_slow(w, &of->pair->sides[0], along) || is_slow(w, &of->pair->sides[1], along));
    return (of->kind == VARIABLE_NUMBER || of->kind == VARIABLE_TIME_OF_YEAR ||
            of->kind == VARIABLE_MONTH) &&
           tells_time(w, of->column, along);
}

static double deviation_of(const double *values, size_t count) {
    running_variance sums = {0};
    for (size_t i = 0; i < count; i++)
        variance_add(&sums, values[i], 1);
    return sums.deviations.scale * sqrt(sums.deviations.sum / sums.weight);
}

/* Turns scores into a profile. One that multiplies is made about 1, so that levels are of order 1.
 * Returns what was taken from the scores. */
static double scores_to_profile(const history *past, size_t rows, double *scores) {
    double mean = 0;
    for (size_t i = 0; i < rows && past->multiplies; i++)
        mean += scores[i] / (double)rows;
    for (size_t i = 0; i < rows && past->multiplies; i++)
        scores[i] = exp(bounded_score(scores[i] - mean));
    return mean;
}

/* The terms of the time and of the keys alone belong to the level. The effects' yearly curve is
 * left out too, since over a few years it and the time's can be huge and cancel. */
static split_series split_roughly(job *work, const training_set *w, const effect_sum *terms,
                                  series_keys keys, horizon along, history past) {
    split_series split = {*w, past, scratch_doubles(work, w->rows.rows, 1)};
    split.past.multiplies = w->on.loss->link == LINK_LOG;
    split.past.points = scratch_new(work, past.starts[past.series_count], 1, sizeof *past.points);
    size_t rows = w->rows.rows;
    double *whole = scratch_doubles(work, rows, 1);
    for (size_t t = 0; t < terms->count && job_poll(work); t++) {
        const variable *of = &terms->terms[t].of;
        bool of_level = is_slow(w, of, along) || (is_key(w, keys, variable_column(of, 0)) &&
                                                  is_key(w, keys, variable_column(of, 1)));
        for (size_t i = 0; i < rows; i++) {
            double value = 0;
            term_add(&terms->terms[t], 1, variable_cells_of(of, &w->rows, i), &value);
            whole[i] += value;
            split.profile[i] += of_level ? 0 : value;
        }
    }
    if (job_ok(work)) {
        if (deviation_of(split.profile, rows) > MOST_ROUGH_RATIO * deviation_of(whole, rows))
            memset(split.profile, 0, rows * sizeof *split.profile);
        scores_to_profile(&split.past, w->rows.rows, split.profile);
        history_measure_seasons(work, &split.past, &w->on, split.profile);
    }
    return split;
}

static double level_of(const history *past, size_t row) {
    return past->points[past->point_of[row]].level;
}

/* The variance of the normal noise that is as likely as this split's errors, in units of `unit`
 * squared. Where the profile multiplies, the noise's variance is taken to grow with the mean. */
static double trial_error(job *work, split_series *split, double unit) {
    const folded_targets *on = &split->set.on;
    double squares = 0, logs = 0, total = 0;
    history_smooth(work, &split->past, fmax(TRIAL_WIDTH, 2 * split->past.step));
    for (size_t i = 0; i < on->targets.rows && job_ok(work); i++) {
        double level = level_of(&split->past, i), profile = split->profile[i];
        double mean = split->past.multiplies ? level * profile : level + profile;
        double variance = split->past.multiplies ? mean : 1;
        squares += on->weights[i] * pow(on->targets.at[i] - mean, 2) / variance;
        logs += on->weights[i] * log(variance);
        total += on->weights[i];
    }
    return squares / total * exp(logs / total) * pow(*split->set.scales / unit, 2);
}

/* In scratch memory. */
static double *targets_of(job *work, const dataset *rows, size_t output) {
    double *targets = scratch_doubles(work, rows->rows, 1);
    for (size_t i = 0; i < rows->rows && targets; i++)
        targets[i] = matrix_at(rows->y, dataset_source_row(rows, i), output);
    return targets;
}

static bool may_multiply(const training_set *w) {
    return w->on.loss->link != LINK_LOG && !setting_given(w->set, PARAM_LOSS) && may_be_logged(w);
}

static training_set with_poisson_loss(job *work, const training_set *w) {
    return training_set_retargeted(work, w, &POISSON_LOSS,
                                   targets_of(work, &w->rows, w->first_output), w->on.weights);
}

/* `later` has the rows of `w` in folds of whole periods. */
static split_series choose_split(job *work, const training_set *w, const training_set *later,
                                 const additive_model *effects, series_keys keys, horizon along,
                                 history past) {
    split_series own = split_roughly(work, later, &effects->terms, keys, along, past);
    if (!may_multiply(w))
        return own;
    training_set logged = with_poisson_loss(work, w);
    additive_model fitted = job_ok(work) ? fit_effects(work, &logged) : (additive_model){0};
    logged = with_poisson_loss(work, later);
    split_series other =
        job_ok(work) ? split_roughly(work, &logged, &fitted.terms, keys, along, past) : own;
    effects_free(&fitted.terms);
    return job_ok(work) && trial_error(work, &own, *w->scales) <
                               ADDING_SHARE * trial_error(work, &other, *w->scales)
               ? own
               : other;
}

static double recency(const history *past, size_t row) {
    return exp((past->times[row] - 1) / fmax(MEMORY_SPANS, LEAST_MEMORY_YEARS * past->year));
}

/* Under Poisson's loss, y/L with the weight L is the same problem as y with the offset ln L. */
static training_set profile_problem(job *work, const split_series *split, horizon along) {
    const training_set *w = &split->set;
    size_t rows = w->rows.rows;
    double *targets = scratch_doubles(work, rows, 1), *weights = scratch_doubles(work, rows, 1);
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        double level = level_of(&split->past, i), y = w->on.targets.at[i];
        targets[i] = split->past.multiplies ? y / level : y - level;
        weights[i] = w->on.weights[i] * recency(&split->past, i) *
                     (split->past.multiplies ? pow(level, 2 - w->on.loss->power) : 1);
    }
    training_set problem = training_set_retargeted(work, w, w->on.loss, targets, weights);
    problem.variables = scratch_new(work, w->count + SPARE_VARIABLES, 1, sizeof *w->variables);
    problem.count = 0;
    for (const training_variable *of = w->variables; of < w->variables + w->count; of++)
        if (problem.variables &&
            (of->of.pair ? is_lag(&of->of, w->rows.schema)
                         : of->of.kind != VARIABLE_NUMBER || !tells_time(w, of->of.column, along)))
            problem.variables[problem.count++] = *of;
    return problem;
}

/* Fits the state's profile. Each held-out score becomes a sum of the profile's members, as it would
 * be without that row's fold. */
static stacked fit_profile(job *work, const split_series *split, horizon along,
                           forecast_state *state) {
    training_set problem = profile_problem(work, split, along);
    /* A model with a date is two models, in time and in size. Grids add the least for their time.
     */
    effort how = *problem.effort;
    how.grids = how.grids_on_effects = false;
    how.max_trees = min_size(how.max_trees, MAX_PROFILE_TREES);
    problem.effort = &how;
    additive_model effects = job_ok(work) ? fit_effects(work, &problem) : (additive_model){0};
    effects = job_ok(work) ? try_pairs(work, &problem, effects, (horizon){0}) : effects;
    if (!job_ok(work))
        return (stacked){effects, .count = 0};
    stacked fitted = stack_learners(work, &problem, effects, NULL);
    state->profile = stacked_members(work, &problem, &fitted, &(main_kernel){0});
    double unit = split->past.multiplies ? 1 : *problem.scales;
    for (size_t k = 0; k < state->profile.count && job_ok(work); k++)
        state->profile.members[k].kind->scale(work, &state->profile.members[k], &unit);
    for (size_t k = 0; k <= fitted.count && job_ok(work); k++) {
        dense scores = k < fitted.count ? fitted.models[k].held_out : fitted.held_out;
        for (size_t i = 0; i < scores.rows; i++)
            scores.at[i] *= unit;
    }
    return fitted;
}

/* From u, which is in the units of the split, to the scores of the training set. */
static void set_units(const training_set *w, const split_series *split, forecast_state *state) {
    state->multiplies = split->past.multiplies;
    state->exponentiates = state->multiplies && w->on.loss->link != LINK_LOG;
    state->gain = state->exponentiates ? *split->set.scales / *w->scales : 1;
    state->offset = state->exponentiates ? -*w->centres / *w->scales : 0;
}

/* Turns the profile's held-out scores into the side's, and forecasts the same rows. */
static void judge_forecasts(job *work, const forecast_state *state, const history *past,
                            const outlook *ahead, const double *seasons, double shift,
                            fitted_side *side) {
    stacked *fitted = &side->fitted;
    size_t count = fitted->held_out.rows;
    double *forecasts = scratch_doubles(work, count, 1), *sizes = scratch_doubles(work, count, 1);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        size_t point = past->point_of[i];
        double level = level_of(past, i), earlier = ahead->past_forecasts[point];
        double rest = seasons[point] - shift;
        forecasts[i] = forecast_score(state, earlier, fitted->held_out.at[i] + rest);
        sizes[i] = ahead->volatilities[past->series_of[i]] *
                   pow(ahead->past_horizons[point], ahead->growth);
        fitted->held_out.at[i] = forecast_score(state, level, fitted->held_out.at[i] + rest);
        for (stacked_model *each = fitted->models; each < fitted->models + fitted->count; each++)
            each->held_out.at[i] = forecast_score(state, earlier, each->held_out.at[i] + rest);
    }
    side->forecasts = forecasts;
    side->error_sizes = sizes;
    side->relative = state->multiplies;
}

bool can_forecast(const training_set *w) {
    return !w->rows.classes && w->on.targets.cols == 1 && *w->scales > 0 &&
           !loss_is_robust(w->on.loss);
}

fitted_side fit_forecast(job *work, const training_set *w, const additive_model *effects,
                         horizon along) {
    grouping periods = group_by_period(work, &w->rows, along);
    periods.in_time = false;
    fitted_side side = {.set = training_set_regrouped(work, w, periods)};
    training_set *later = &side.set;
    /* Each fold has periods from all over the times, so a few folds show enough. */
    folds *plan = &later->on.split;
    while (plan->validated > 1 && plan->start[plan->validated - 1] >= w->effort->validated_rows)
        plan->validated--;
    member part = member_new(work, &FORECAST_MEMBER, 1);
    sum_append(work, &side.members, &part);
    if (!job_ok(work))
        return side;
    size_t time = 0;
    while (!is_time(&later->variables[time].of, along))
        time++;
    double *dated = scratch_copy(work, later->on.weights, later->rows.rows);
    for (size_t i = 0; i < later->rows.rows && dated; i++)
        dated[i] *= isnan(later->variables[time].values[i]) ? UNDATED_WEIGHT : 1;
    later->on.weights = dated;
    series_keys keys = find_series_keys(work, later, &later->variables[time]);
    history past = history_new(work, later, &later->variables[time], keys);
    if (!job_ok(work))
        return side;
    split_series split = choose_split(work, w, later, effects, keys, along, past);
    double width = best_width(work, &split.past);
    history_smooth(work, &split.past, width);

    forecast_state *state = side.members.members->state;
    state->time_column = along.column;
    state->last = later->variables[time].high;
    state->span = state->last - later->variables[time].low;
    set_units(later, &split, state);
    if (job_ok(work))
        side.fitted = fit_profile(work, &split, along, state);
    double *profile = sum_all_scores(work, &state->profile, &later->rows, 1).at;
    if (!job_ok(work))
        return side;
    double shift = scores_to_profile(&split.past, later->rows.rows, profile);
    *((effect_sum *)state->profile.members->state)->constant -= shift;
    season_updates seasons = history_update_seasons(work, &split.past, &split.set.on, profile);
    history_smooth(work, &split.past, width);
    outlook ahead = outlook_of(work, &split.past, w->on.seed);
    tabulate_series(work, later, keys, &split.past, &ahead, seasons.latest, state);
    judge_forecasts(work, state, &split.past, &ahead, seasons.by_point, shift, &side);
    double *weights = scratch_copy(work, later->on.weights, later->rows.rows);
    for (size_t i = 0; i < later->rows.rows && weights; i++)
        weights[i] *= exp((past.times[i] - 1) / ERROR_MEMORY_SPANS);
    later->rows.row_weights = weights;
    later->on.weights = job_ok(work) ? effective_weights(work, &later->rows) : NULL;
    /* The member itself knows how unsure later times are. */
    later->variables[time] = later->variables[--later->count];
    return side;
}
