/* Resolves every "auto" that shapes the map, and draws it. Alpha waits for the full fit. */
#ifndef BASIS_TUNING_MAP_TUNING_H
#define BASIS_TUNING_MAP_TUNING_H

#include "maps/map.h"
#include "tuning/metric_search.h"
#include "validation/fold_ridge.h"
#include "validation/sample.h"

/* Its arrays are scratch memory. */
typedef struct map_tuning {
    settings resolved; /* all but an automatic alpha */
    const dataset *given_rows;
    dataset rows; /* to fit on: the same, made independent if anything is tuned */
    sample drawn;
    input_metric metric;
    double fitted_unknowns; /* what the map will have learnt from the seen rows */
    double first_alpha;
    alpha_start start; /* how far that alpha can be trusted */
} map_tuning;

/* `total_rows` is the number that the readout will see, or 0 for a stream of unknown length. */
map_tuning map_tuning_new(job *work, const settings *given, const dataset *rows, double total_rows);

/* Whether the metric or alpha is left to the rows. */
bool needs_tuning(const settings *given);

/* Whatever a stream's first rows fix stays for all the rest, so too few would quietly spoil it. */
bool tuning_check_first_rows(job *work, const settings *set, const dataset *rows,
                             double total_rows);

/* The rest are its steps, which the default model's kernel takes too. */

typedef struct metric_request {
    grouping together; /* by row of the tuning's `rows` */
    double seed;
    size_t most_rows;
    double growth; /* a factor on those rows, and on the cells that they may have */
    bool bends;    /* whether a column may get a knee */
    unsigned kernels;
    search_scope scope;
    double alpha;        /* NAN to estimate it */
    size_t grouped_rows; /* that it may see if there are fewer groups, and otherwise it sees one of
                            each */
} metric_request;

/* Draws the tuning's sample and learns a metric on it. Sets the kernel, gamma and a first alpha. */
metric_choice tune_metric(job *work, map_tuning *chosen, metric_request request);

/* The units that a signal can use on this many rows: detail that noise hides needs none. */
double useful_width(const metric_choice *found, double rows, double units_per_freedom);
/* The width nearest to that, from `least` on, whose Gram matrix takes about `flops` at most. */
double affordable_width(double useful, double least, double rows, double flops);

#endif
