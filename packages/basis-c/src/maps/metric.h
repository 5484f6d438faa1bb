/* How a map sees its inputs. Column j becomes
 *
 *     u_j = gain_j·(x_j − centre_j),    or gain_j·asinh((x_j − centre_j) / knee_j) if knee_j > 0,
 *
 * which is linear within a knee of the centre and logarithmic beyond. An optional matrix then mixes
 * the columns: v = u·M. A zeroed metric is the identity.
 */
#ifndef BASIS_MAPS_METRIC_H
#define BASIS_MAPS_METRIC_H

#include "base/bytes.h"
#include "data/dataset.h"
#include "linalg/dense.h"

typedef struct column_warp {
    double centre, knee, gain;
} column_warp;

enum { WARP_VALUES = sizeof(column_warp) / sizeof(double) };

typedef struct input_metric {
    column_warp *warps;
    dense mixing; /* inputs × depth */
} input_metric;

static inline size_t metric_depth(const input_metric *metric, size_t inputs) {
    return metric->mixing.at ? metric->mixing.cols : inputs;
}

double warp_value(column_warp warp, double x);
/* In place, for at most BINNED_ROWS values. The last bits may differ from those of warp_value. */
void warp_values(column_warp warp, double *values, size_t count);
double warp_derivative(column_warp warp, double x);

/* Writes v for `count` rows, each metric_depth() long. */
void metric_read_rows(job *work, const input_metric *metric, const dataset *rows, size_t first,
                      size_t count, double *out);

/* Turns derivatives with respect to v, one set per row of `inner`, into ones with respect to x. */
void metric_pull_back(const input_metric *metric, const double *x, dense inner, dense outer);

input_metric metric_copy(job *work, const input_metric *metric, size_t inputs);
void metric_free(input_metric *metric);

/* For memory_free, even after a failure. */
column_warp *warps_read(reader *in, size_t inputs);

#endif
