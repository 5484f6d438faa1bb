/* Each series' past, once its *profile* is taken out: what the calendar and the other columns say
 * about a row. What is left is the series' *level* and noise:
 *
 *     y = level(t) × profile    or    y = level(t) + profile.
 *
 * Time runs from 0 at the table's first row to 1 at its last. */
#ifndef BASIS_FORECAST_HISTORY_H
#define BASIS_FORECAST_HISTORY_H

#include "forecast/series.h"

/* The rows of one series that lie close together in time. */
typedef struct history_point {
    double time, weight;
    double value;   /* the level that its own rows suggest */
    double level;   /* the level that the points around it suggest */
    size_t segment; /* the breaks before it, at each of which the level jumped and stayed */
} history_point;

/* In scratch memory. */
typedef struct history {
    size_t series_count;
    size_t *starts; /* series s has the points from starts[s] to starts[s + 1], in time order */
    history_point *points;
    size_t *series_of, *point_of; /* per row */
    double *times;                /* per row; a gap counts as 0 */
    double step;                  /* the usual time between points */
    double year;                  /* its length, or 0 if the time has no yearly cycle */
    bool multiplies;
    size_t breaks; /* in all series */
} history;

history history_new(job *work, const training_set *w, const training_variable *time,
                    series_keys keys);
/* Sets the points' values from each row's target, weight and profile, and finds the breaks. */
void history_measure(job *work, history *past, const folded_targets *on, const double *profile);
/* Sets the points' levels. A point's weight falls by e over each `width` of time. */
void history_smooth(job *work, history *past, double width);

/* Sums for a line through points whose weights fade with their age. */
typedef struct fading_line {
    double weight, time, value; /* the last two are means */
    double squares, products;   /* Σ w·Δtime² and Σ w·Δtime·Δvalue */
} fading_line;

/* Multiplies the earlier weights by `decay`, and adds a point. */
static inline void line_add(fading_line *line, double decay, const history_point *point) {
    double before = decay * line->weight, share = point->weight / (before + point->weight);
    double across = point->time - line->time, up = point->value - line->value;
    line->squares = decay * line->squares + before * share * across * across;
    line->products = decay * line->products + before * share * across * up;
    line->time += share * across;
    line->value += share * up;
    line->weight = before + point->weight;
}

#endif
