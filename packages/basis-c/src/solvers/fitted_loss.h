/* Suits the loss that a regressor's parameters name to its rows. */
#ifndef BASIS_SOLVERS_FITTED_LOSS_H
#define BASIS_SOLVERS_FITTED_LOSS_H

#include "data/dataset.h"
#include "losses/loss.h"

/* For an output that is never negative, and not always 0. */
double tweedie_power(const dataset *rows, size_t output);
/* Tweedie's power is chosen from the first output. Any other loss is as it was. */
loss_kind loss_for_rows(const settings *set, const dataset *rows);

#endif
