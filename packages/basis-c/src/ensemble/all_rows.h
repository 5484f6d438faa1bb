/* Lets every row count in the effects, where a sample has chosen the structure. */
#ifndef BASIS_ENSEMBLE_ALL_ROWS_H
#define BASIS_ENSEMBLE_ALL_ROWS_H

#include "ensemble/side.h"

/* Corrects the side's effects by passes over all rows, if that lowers the loss of the rows that
 * were held out beside the sample. Those then become the side's validated rows, so that its errors
 * are the corrected model's. A side whose folds are groups stays as it is. */
void count_all_rows(job *work, fitted_side *side);

#endif
