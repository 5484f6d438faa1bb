/* Fits what the rows outside a sample add to a model of that sample. */
#ifndef BASIS_ENSEMBLE_CORRECTION_H
#define BASIS_ENSEMBLE_CORRECTION_H

#include "ensemble/passes.h"
#include "training/rows.h"

/* `all` has the other sets' rows among its own. */
typedef struct correction_rows {
    kept_rows all;             /* unused if they are remote */
    const remote_rows *remote; /* may be NULL */
    kept_rows fitted; /* the sample, with the weights that it was fitted under, on any scale */
    kept_rows held,
        judging; /* the same rows: with their own weights, and with what they stand for */
} correction_rows;

/* In scratch memory. Each array has an entry per coefficient, as in passes.h. */
typedef struct correction {
    double *values;
    double *penalties;  /* INFINITY where the value stays 0 */
    double *deviations; /* the standard errors of the corrected effects */
    double *anchors;    /* the sample's sums of residuals without any correction */
    bool helps;         /* whether it has any term, and lowers the judging rows' loss */
} correction;

/* Without the rows that are held out. */
correction correction_fit(job *work, const correction_rows *rows);
/* Lets those count too, under the same penalties. */
void correction_finish(job *work, const correction_rows *rows, correction *made);

#endif
