/* Resolves every "auto" that shapes the map, and draws it. Alpha waits for the full fit.
 */
#ifndef BASIS_TUNING_PLAN_H
#define BASIS_TUNING_PLAN_H

#include "maps/map.h"
#include "tuning/sample.h"

/* Its arrays are scratch memory. */
typedef struct plan {
    settings resolved; /* all but an automatic alpha */
    const dataset *given_rows;
    dataset rows; /* to fit on: the same, made independent if anything is tuned */
    sample drawn;
    input_metric metric;
    double fitted_unknowns; /* what the map will have learnt from the seen rows */
    double first_alpha;
    bool alpha_is_informed;
} plan;

/* `total_rows` is the number that the readout will see, or 0 for a stream of unknown length. */
plan plan_new(job *work, const settings *given, const dataset *rows, double total_rows);

/* Whether any setting that the method uses has to be chosen from the rows. */
bool needs_tuning(const settings *given);

#endif
