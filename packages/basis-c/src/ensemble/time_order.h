/* Finds a column along which the errors of nearby rows are alike, as they are in time. */
#ifndef BASIS_ENSEMBLE_TIME_ORDER_H
#define BASIS_ENSEMBLE_TIME_ORDER_H

#include "learners/effects/effects.h"
#include "members/horizon.h"

/* A horizon for the side within, or one for both sides if there is no such column. */
horizon find_time_order(job *work, const training_set *w, const additive_model *effects);

/* Groups `rows` into periods along the horizon's column. In scratch memory. */
grouping group_by_period(job *work, const dataset *rows, horizon along);

#endif
