/* Passes over any number of rows, for a correction that adds to a model's scores: an intercept, and
 * a term in each of some variables. The model scores each row once, and the row is then *kept* as a
 * few floats. A pass sums over kept rows, so the sums of several partitions simply add up. */
#ifndef BASIS_ENSEMBLE_PASSES_H
#define BASIS_ENSEMBLE_PASSES_H

#include "losses/loss.h"
#include "maps/effects.h"
#include "members/sum.h"

/* What turns a row into a kept one. Scores and targets are in a training set's units. */
typedef struct pass_plan {
    loss_kind loss;
    size_t first_output, outputs;
    const double *centres, *scales, *base; /* per output */
    double reach;                          /* a target farther from 0 is a stray, and is ignored */
    /* A row's weight is divided by the first and capped at the second, before its class's factor.
     */
    double unit_weight, max_weight;
    member_sum members;
    /* Each has one output. Only a line's values matter: they are the feature that it is fitted on.
     */
    effect_sum terms;
} pass_plan;

typedef enum {
    TERM_LEVELS, /* a coefficient for each level */
    TERM_SLOPES, /* the same, times a number */
    TERM_CURVE,  /* one for each knot, and for a gap */
    TERM_LINE,   /* just one, for a term that has two knots */
    TERM_FORMS
} term_form;

typedef struct pass_term {
    term_form form;
    size_t first, slots; /* among the coefficients, of which slot 0 is the intercept */
} pass_term;

/* In scratch memory. Coefficients are slots × outputs. */
typedef struct kept_rows {
    loss_kind loss;
    size_t outputs, count, slots;
    pass_term *terms;
    size_t tiles, tile_size;
    float *values;
} kept_rows;

/* Writes one row's targets. `targets` needs room for all of the dataset's outputs. */
void plan_targets(const pass_plan *plan, const dataset *rows, size_t row, double *targets);
bool targets_are_stray(const pass_plan *plan, const double *targets);

kept_rows keep_rows(job *work, const pass_plan *plan, const dataset *rows);

/* The parts of one array of sums. The first two have an entry per coefficient. */
typedef struct pass_sums {
    double *residuals; /* minus the deviance's gradient */
    double *curvatures;
    double *squares; /* per output: those of the rows' weighted residuals */
    double *deviance, *weight, *squared_weight;
} pass_sums;

static inline size_t pass_sum_count(const kept_rows *kept) {
    return (2 * kept->slots + 1) * kept->outputs + 3;
}

pass_sums pass_sums_in(const kept_rows *kept, double *sums);

/* Adds `factor` times the rows' sums at these coefficients. */
void sum_kept_rows(job *work, const kept_rows *kept, const double *coefficients, double factor,
                   double *sums);

/* For passes on another machine, which runs the same release. What is read is in scratch memory,
 * but for the plan's members and terms, which plan_free frees even after a failure. */
void plan_write(writer *out, const pass_plan *plan);
pass_plan plan_read(sections *all, const schema *table);
void plan_free(pass_plan *plan);
void kept_rows_write(writer *out, const kept_rows *kept);
/* The result may point into the reader's bytes. */
kept_rows kept_rows_read(reader *in);
/* Writes the rows of both, which one plan must have kept. */
void kept_rows_merge(writer *out, reader *first, reader *second);

#endif
