#ifndef BASIS_ENSEMBLE_ROW_IDS_H
#define BASIS_ENSEMBLE_ROW_IDS_H

#include "learners/effects/effects.h"
#include "response/report.h"

/* In a sorted table, a column that numbers the rows stands in for the one that they are sorted by,
 * but only for those rows. This takes such a column out of the set, unless held-out rows show that
 * it says much more, as a time does. Takes over the effects, and returns those of the set. */
additive_model drop_row_id(job *work, training_set *w, additive_model effects, fit_report *report);

/* New rows all lie beyond a count's last value, so whatever a learner finds there by chance is
 * applied to every one of them. This takes such a column out of the set if the effects have no use
 * for it. */
void drop_idle_row_id(training_set *w, additive_model *effects);

#endif
