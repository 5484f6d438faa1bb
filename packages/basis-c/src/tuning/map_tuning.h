/* Resolves every "auto" that shapes the map, and draws it. Alpha waits for the full fit. */
#ifndef BASIS_TUNING_MAP_TUNING_H
#define BASIS_TUNING_MAP_TUNING_H

#include "maps/map.h"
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
    bool alpha_is_informed;
} map_tuning;

/* `total_rows` is the number that the readout will see, or 0 for a stream of unknown length. */
map_tuning map_tuning_new(job *work, const settings *given, const dataset *rows, double total_rows);

/* Whether the metric or alpha is left to the rows. */
bool needs_tuning(const settings *given);

/* Whatever a stream's first rows fix stays for all the rest, so too few would quietly spoil it. */
bool tuning_check_first_rows(job *work, const settings *set, const dataset *rows,
                             double total_rows);

#endif
