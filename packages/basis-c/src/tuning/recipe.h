/* All that tuning decides about one sampled map. Fitting then takes one path, whoever decided. */
#ifndef BASIS_TUNING_RECIPE_H
#define BASIS_TUNING_RECIPE_H

#include "tuning/map_tuning.h"

/* Its arrays are scratch memory. */
typedef struct recipe {
    settings resolved; /* all but an automatic alpha, whose meaning depends on the readout */
    feature_map *map;  /* the caller takes it over; NULL after a failure */
    double ridge_alpha;
    dataset rows;      /* to fit on */
    sample validating; /* whose errors stand for those on new rows; empty if nothing was tuned */
    double fitted_unknowns; /* what the map has learnt from those of its rows that tuning saw */
} recipe;

/* `total_rows` is as for map_tuning_new. */
recipe recipe_new(job *work, const settings *given, const dataset *rows, double total_rows);

#endif
