/* Chooses a kernel and learns a metric for it from a sample's seen rows. */
#ifndef BASIS_TUNING_METRIC_SEARCH_H
#define BASIS_TUNING_METRIC_SEARCH_H

#include "tuning/candidate.h"

typedef struct metric_choice {
    map_kernel kernel;
    input_metric metric; /* in scratch memory */
    double gamma;
    double noise;   /* a first alpha, for rows of typical weight */
    double freedom; /* the effective number of coefficients on the sample */
    double fitted_unknowns;
    size_t rows;      /* in the sample */
    double explained; /* the share of the targets' variance, on held-out rows */
} metric_choice;

/* How far the search goes: one scale for all columns, a scale for each, or other kernels and a
 * mixing matrix too. */
typedef enum { SCOPE_SHARED, SCOPE_COLUMNS, SCOPE_ALL } search_scope;

enum { ALL_KERNELS = 1 << KERNEL_RBF | 1 << KERNEL_MATERN32 | 1 << KERNEL_LAPLACE };

/* `allowed` has a bit for each map_kernel. Without targets, the metric is the standard one. */
metric_choice search_metric(job *work, const metric_problem *on, unsigned allowed,
                            search_scope scope);

#endif
