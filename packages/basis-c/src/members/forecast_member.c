#include "members/forecast_member.h"

#include <stdlib.h>

#include "base/build.h"
#include "losses/link.h"
#include "members/shapley.h"

const double FORECAST_HORIZONS[FORECAST_KNOTS] = {0, 1.0 / 64, 1.0 / 16, 1.0 / 4, 1};

/* Levels are of order 1, so this is as good as 0, and has a logarithm. */
static const double LEAST_LEVEL = 1e-12;
/* Keeps the levels of any date finite. */
static const double MAX_HORIZON = 1e6;
/* More than any fit makes. */
enum { MAX_PROFILE_MEMBERS = 1 << 10 };

int series_compare(const void *first, const void *second) {
    const double *a = ((const series_outlook *)first)->keys;
    const double *b = ((const series_outlook *)second)->keys;
    for (size_t k = 0; k < MAX_SERIES_KEYS; k++)
        if (a[k] != b[k])
            return a[k] < b[k] ? -1 : 1;
    return 0;
}

double forecast_level(const double *levels, double lead, double *slope) {
    size_t k = 0;
    while (k + 2 < FORECAST_KNOTS && FORECAST_HORIZONS[k + 1] < lead)
        k++;
    double rate = (levels[k + 1] - levels[k]) / (FORECAST_HORIZONS[k + 1] - FORECAST_HORIZONS[k]);
    if (slope)
        *slope = rate;
    return levels[k] + rate * (lead - FORECAST_HORIZONS[k]);
}

static double level_term(const forecast_state *state, double level) {
    return state->multiplies ? log(fmax(level, LEAST_LEVEL)) : level;
}

static double score_at(const forecast_state *state, double u) {
    return state->gain * (state->exponentiates ? exp(bounded_score(u)) : u) + state->offset;
}

static double score_slope(const forecast_state *state, double u) {
    return state->gain * (state->exponentiates ? exp(bounded_score(u)) : 1);
}

double forecast_score(const forecast_state *state, double level, double profile) {
    return score_at(state, level_term(state, level) + profile);
}

/* A row's keys, and then its time. */
typedef struct series_cells {
    double at[MAX_SERIES_KEYS + 1];
} series_cells;

static size_t column_at(const forecast_state *state, size_t k) {
    return k < state->key_count ? state->key_columns[k] : state->time_column;
}

static series_cells cells_of(const forecast_state *state, const dataset *rows, size_t row) {
    series_cells cells = {{0}};
    for (size_t k = 0; k <= state->key_count; k++)
        cells.at[k] = dataset_cell(rows, row, column_at(state, k));
    return cells;
}

/* The entry with the row's keys where `kept` has their bits, and ANY_KEY elsewhere; or NULL. */
static const series_outlook *find_series(const forecast_state *state, series_cells cells,
                                         unsigned kept) {
    series_outlook wanted = {0};
    for (size_t k = 0; k < state->key_count; k++)
        wanted.keys[k] = kept >> k & 1 ? series_key(cells.at[k]) : ANY_KEY;
    return bsearch(&wanted, state->series, state->series_count, sizeof wanted, series_compare);
}

/* The level's part of u, its derivative with respect to the time, and the mean size of its error.
 */
typedef struct level_estimate {
    double term, slope, error;
} level_estimate;

static level_estimate estimate_from(const forecast_state *state, const series_outlook *series,
                                    series_cells cells) {
    double spans = (cells.at[state->key_count] - state->last) / state->span + series->end, slope;
    double lead = spans > 0 ? fmin(spans, MAX_HORIZON) : 0;
    double level = forecast_level(series->levels, lead, &slope);
    bool moves = lead == spans && (!state->multiplies || level > LEAST_LEVEL);
    double time = fmax(0, fmin(1 + spans - series->end, MAX_HORIZON));
    double season =
        state->year > 0 && !isnan(spans) ? series->seasons[forecast_month(time, state->year)] : 0;
    return (level_estimate){level_term(state, level) + season,
                            moves ? slope / state->span / (state->multiplies ? level : 1) : 0,
                            series->volatility * pow(lead, state->growth)};
}

/* A new series starts from the mean of all, and each key that is known moves it as that key's mean
 * does. */
static level_estimate estimate_level(const forecast_state *state, series_cells cells) {
    const series_outlook *own = find_series(state, cells, ~0u);
    if (own)
        return estimate_from(state, own, cells);
    level_estimate all = estimate_from(state, &state->series[state->series_count - 1], cells);
    level_estimate found = {all.term, all.slope, hypot(all.error, state->unknown)};
    for (size_t k = 0; k < state->key_count; k++) {
        const series_outlook *alike = find_series(state, cells, 1u << k);
        level_estimate shared = alike ? estimate_from(state, alike, cells) : all;
        found.term += shared.term - all.term;
        found.slope += shared.slope - all.slope;
    }
    return found;
}

/* Each row's u, in scratch memory. */
static double *inner_scores(job *work, const forecast_state *state, const dataset *rows,
                            size_t first, size_t count) {
    double *u = scratch_doubles(work, count, 1);
    if (u)
        sum_scores(work, &state->profile, rows, first, dense_of(u, count, 1));
    for (size_t i = 0; i < count && job_ok(work); i++)
        u[i] += estimate_level(state, cells_of(state, rows, first + i)).term;
    return u;
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    scratch_mark mark = scratch_top(work);
    const double *u = inner_scores(work, part->state, rows, first, scores.rows);
    for (size_t i = 0; i < scores.rows && job_ok(work); i++)
        *dense_row(scores, i) += score_at(part->state, u[i]);
    scratch_release(work, mark);
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense slopes) {
    const forecast_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    const double *u = inner_scores(work, state, rows, first, slopes.rows);
    dense own = dense_scratch(work, slopes.rows, slopes.cols);
    if (job_ok(work))
        sum_derivatives(work, &state->profile, rows, first, 1, own);
    for (size_t i = 0; i < slopes.rows && job_ok(work); i++) {
        dense_row(own, i)[state->time_column] +=
            estimate_level(state, cells_of(state, rows, first + i)).slope;
        kernels_f64()->add_scaled(dense_row(slopes, i), score_slope(state, u[i]), dense_row(own, i),
                                  slopes.cols);
    }
    scratch_release(work, mark);
}

static void add_level_contributions(const forecast_state *state, series_cells own,
                                    series_cells usual, dense contributions) {
    size_t players = state->key_count + 1, columns[MAX_SERIES_KEYS + 1];
    double worth[2 << MAX_SERIES_KEYS];
    for (unsigned set = 0; set < 1u << players; set++) {
        series_cells mixed = usual;
        for (size_t k = 0; k < players; k++) {
            columns[k] = column_at(state, k);
            mixed.at[k] = (set >> k & 1 ? own : usual).at[k];
        }
        worth[set] = estimate_level(state, mixed).term;
    }
    shapley_add(dense_of(worth, (size_t)1 << players, 1), columns, players, contributions);
}

/* These are the Shapley values of u, times the score's mean slope between the typical row and this
 * one, so that they add up (Shrikumar et al., 2017). */
static void add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions) {
    const forecast_state *state = part->state;
    size_t columns = rows->schema->columns, count = contributions.rows / columns;
    scratch_mark mark = scratch_top(work);
    const double *u = inner_scores(work, state, rows, first, count);
    const double *usual = inner_scores(work, state, typical, 0, 1);
    dense own = dense_of(scratch_doubles(work, count, columns), contributions.rows, 1);
    dense bases = dense_scratch(work, count, 1);
    if (job_ok(work))
        sum_contributions(work, &state->profile, rows, first, typical, own, bases);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        add_level_contributions(state, cells_of(state, rows, first + i),
                                cells_of(state, typical, 0),
                                dense_block(own, i * columns, 0, columns, 1));
        double change = u[i] - *usual;
        double slope = state->exponentiates && fabs(change) > 1e-5
                           ? (score_slope(state, u[i]) - score_slope(state, *usual)) / change
                           : score_slope(state, *usual + change / 2);
        for (size_t at = i * columns; at < (i + 1) * columns; at++)
            *dense_row(contributions, at) += slope * own.at[at];
    }
    scratch_release(work, mark);
}

static double error_size(const member *part, const dataset *rows, size_t row, double prediction) {
    const forecast_state *state = part->state;
    return estimate_level(state, cells_of(state, rows, row)).error *
           fabs(state->multiplies ? prediction : state->gain);
}

static double row_flops(const member *part) {
    return 1000 + sum_row_flops(&((const forecast_state *)part->state)->profile);
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    forecast_state *state = part->state;
    state->gain *= *factors;
    state->offset *= *factors;
}

static void clear(void *own) {
    forecast_state *state = own;
    memory_free(state->series);
    sum_free(&state->profile);
}

static void write_forecast(writer *out, const member *part) {
    const forecast_state *state = part->state;
    write_u32(out, state->key_count);
    for (size_t k = 0; k <= state->key_count; k++)
        write_u32(out, column_at(state, k));
    write_u32(out, (size_t)state->multiplies + state->exponentiates);
    write_doubles(out,
                  (double[]){state->last, state->span, state->gain, state->offset, state->growth,
                             state->unknown, state->year},
                  7);
    write_u32(out, state->series_count);
    for (size_t s = 0; s < state->series_count; s++) {
        const series_outlook *series = &state->series[s];
        write_doubles(out, series->keys, state->key_count);
        write_short_values(out, (double[]){series->end, series->volatility}, 2, 0);
        write_short_values(out, series->levels, FORECAST_KNOTS, 0);
        write_short_values(out, series->seasons, state->year > 0 ? MONTHS : 0, 0);
    }
    for (size_t k = 0; k < state->profile.count; k++)
        member_write(out, &state->profile.members[k]);
}

static void read_series(reader *in, forecast_state *state) {
    size_t count = read_count(in, (2 + FORECAST_KNOTS) * sizeof(float));
    state->series = memory_new(in->work, count, 1, sizeof *state->series);
    require_valid(in, count > 0, "number of series");
    while (state->series_count < count && job_ok(in->work)) {
        series_outlook *series = &state->series[state->series_count++];
        read_doubles_into(in, series->keys, state->key_count, "series");
        read_short_values(in, &series->end, 1, 0);
        read_short_values(in, &series->volatility, 1, 0);
        read_short_values(in, series->levels, FORECAST_KNOTS, 0);
        read_short_values(in, series->seasons, state->year > 0 ? MONTHS : 0, 0);
        require_valid(in,
                      series->end >= 0 && series->volatility >= 0 &&
                          (series == state->series || series_compare(series - 1, series) < 0),
                      "series");
    }
}

static void read_profile(reader *in, const schema *table, member_sum *profile) {
    sections inner = {in, {.work = in->work}};
    while (in->left && job_ok(in->work)) {
        member_context context = {table, profile->members, profile->count, .nested = true};
        member part = member_read(&inner, &context, 1);
        require_valid(
            in, part.kind && part.valid.side == SIDE_BOTH && profile->count < MAX_PROFILE_MEMBERS,
            "member of a forecast");
        sum_append(in->work, profile, &part);
    }
    close_section(&inner);
}

static void read_forecast(reader *in, const member_context *context, member *part) {
    forecast_state *state = part->state;
    const schema *table = context->table;
    require_valid(in, part->outputs == 1 && !context->nested, "forecast");
    state->key_count = read_below(in, MAX_SERIES_KEYS + 1, "number of keys");
    for (size_t k = 0; k < state->key_count; k++)
        state->key_columns[k] = read_below(in, table->columns, "column");
    state->time_column = read_below(in, table->columns, "column");
    size_t form = read_below(in, 3, "form of a forecast");
    state->multiplies = form > 0;
    state->exponentiates = form > 1;
    double *fields[] = {&state->last,   &state->span,    &state->gain, &state->offset,
                        &state->growth, &state->unknown, &state->year};
    for (size_t f = 0; f < COUNT_OF(fields); f++)
        *fields[f] = read_finite(in, "forecast");
    require_valid(in,
                  state->span > 0 && state->growth > 0 && state->growth <= 1 &&
                      state->unknown >= 0 && (state->year == 0 || state->year > FLT_EPSILON),
                  "forecast");
    read_series(in, state);
    read_profile(in, table, &state->profile);
}

const member_kind FORECAST_MEMBER = {.tag = "FCST",
                                     .role = ROLE_EFFECTS,
                                     .state_size = sizeof(forecast_state),
                                     .clear = clear,
                                     .write = UNLESS_SCORING(write_forecast),
                                     .read = read_forecast,
                                     .row_flops = row_flops,
                                     .add_scores = add_scores,
                                     .scale = UNLESS_SCORING(scale),
                                     .add_contributions = add_contributions,
                                     .add_derivatives = UNLESS_SCORING(add_derivatives),
                                     .error_size = error_size};
