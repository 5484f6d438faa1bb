/* A kernel, noise form and metric as a vector of unknowns, and their loss on a sample. */
#ifndef BASIS_TUNING_CANDIDATE_H
#define BASIS_TUNING_CANDIDATE_H

#include "maps/metric.h"
#include "tuning/blocks.h"
#include "validation/sample.h"

/* The sample in standard units. Constant columns are gone. */
typedef struct metric_problem {
    const sample *drawn;
    const column_warp *warps; /* per input */
    size_t *columns;          /* the input behind each column */
    dense inputs;  /* a row per column; one that bends is in knees from its centre, not yet bent */
    dense targets; /* centred, with unit variance in all; no columns if constant */
    double fixed_noise; /* NAN to fit it */
} metric_problem;

/* Each form frees more unknowns. */
typedef enum { METRIC_SHARED, METRIC_COLUMNS, METRIC_MIXED } metric_form;

typedef struct candidate {
    map_kernel kernel;
    metric_form form;
    /* ln noise, ln scale, then per column ln gain and ln knee, then the mixing matrix less I */
    double *unknowns;
} candidate;

enum { UNKNOWN_NOISE, UNKNOWN_SCALE, UNKNOWN_GAINS };

/* These keep their results in scratch memory. */
metric_problem metric_problem_new(job *work, const sample *drawn, const column_warp *warps,
                                  double fixed_noise);
/* Starts from another candidate's unknowns, or from the standard metric. */
candidate candidate_new(job *work, const metric_problem *on, map_kernel kernel, metric_form form,
                        const candidate *from);
/* The metric_problem with only the listed columns, and a candidate of METRIC_COLUMNS on it. */
metric_problem metric_problem_select(job *work, const metric_problem *on, const size_t *kept,
                                     size_t count);
candidate candidate_select(job *work, const metric_problem *on, const candidate *c,
                           const size_t *kept, size_t count);
/* All the sample's rows as the candidate sees them. */
dense candidate_points(job *work, const metric_problem *on, const candidate *c);
/* The metric at which gamma is candidate_gamma(). */
input_metric candidate_metric(job *work, const metric_problem *on, const candidate *c);

double candidate_gamma(const candidate *c);
double candidate_noise(const metric_problem *on, const candidate *c);
size_t candidate_size(const metric_problem *on, metric_form form);
/* How many unknowns were fitted to the targets. */
double candidate_freedom(const metric_problem *on, metric_form form);

/* The penalised loss over some blocks of rows, and its gradient. `ridge` has only its blocks set.
 */
double candidate_loss(job *work, const metric_problem *on, const candidate *c, block_ridge ridge,
                      double *gradient);
block_ridge candidate_ridge(const metric_problem *on, const candidate *c, dense points,
                            block_ridge blocks);

#endif
