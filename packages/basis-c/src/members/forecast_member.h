/* The forecast of a row beyond the training times: its series' level, and a profile of other
 * members.
 *
 *     u = level(series, horizon) + profile(row),    score = gain·u + offset.
 *
 * Where the profile multiplies, u has the level's logarithm. If the model's own link is no
 * logarithm, the score then has exp(u) in place of u. */
#ifndef BASIS_MEMBERS_FORECAST_MEMBER_H
#define BASIS_MEMBERS_FORECAST_MEMBER_H

#include <float.h>

#include "members/sum.h"

enum { MAX_SERIES_KEYS = 4, FORECAST_KNOTS = 5, MONTHS = 12 };

/* In spans of the training times, counted from a series' own last time. */
extern const double FORECAST_HORIZONS[FORECAST_KNOTS];

/* In place of a key: any value. Such an entry is the mean of the series that it covers. */
#define ANY_KEY DBL_MAX

static inline double series_key(double cell) {
    return isnan(cell) ? -DBL_MAX : cell + 0.0;
}

typedef struct series_outlook {
    double keys[MAX_SERIES_KEYS];
    double end;        /* the spans by which it ended before the table did */
    double volatility; /* at a horizon h, the mean size of the error in u is this × h^growth */
    double levels[FORECAST_KNOTS];
    double
        seasons[MONTHS]; /* what the profile misses in each twelfth of the year, as a part of u */
} series_outlook;

typedef struct forecast_state {
    size_t time_column, key_count, key_columns[MAX_SERIES_KEYS];
    double last, span; /* of the training times */
    double year;       /* in spans, or 0 if the series have no seasons of their own */
    bool multiplies, exponentiates;
    double gain, offset;
    double growth;
    double unknown; /* the mean size of the error in u for a series that training did not have */
    size_t series_count;
    series_outlook *series; /* in the order of their keys, so the last covers all the others */
    member_sum profile;
} forecast_state;

extern const member_kind FORECAST_MEMBER;

/* The month of a time, from 0 to 11. Both arguments are in training spans, and the time counts from
 * the first. Adding half a month keeps the rows of a monthly table away from the borders. */
static inline size_t forecast_month(double time, double year) {
    return (size_t)fmod(MONTHS * time / year + 0.5, MONTHS);
}

/* For qsort. */
int series_compare(const void *first, const void *second);
/* Interpolates linearly between the horizons, and extrapolates beyond the last. `slope` may be
 * NULL. */
double forecast_level(const double *levels, double lead, double *slope);
/* The score for this level and this sum of the profile's members. */
double forecast_score(const forecast_state *state, double level, double profile);

#endif
