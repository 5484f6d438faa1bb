/* Fits the default model:
 *
 *     rows ─▶ validation plan ─▶ effects and detectors ─▶ learners ─▶ stack ─▶ error model and
 * report */
#ifndef BASIS_ENSEMBLE_ENSEMBLE_H
#define BASIS_ENSEMBLE_ENSEMBLE_H

#include "response/profile.h"
#include "response/report.h"
#include "response/response.h"

/* The parts of a model that the fit fills. The profile is new, and the rest are zeroed. The caller
 * frees them even after a failure. */
typedef struct ensemble {
    member_sum *sum;
    response *after;
    profile *training;
    fit_report *report;
} ensemble;

/* Returns the landmarks of the first model that it tried that has any, or 0. Columns may turn
 * out to be texts, which changes the rows' schema and their readers. */
size_t ensemble_fit(job *work, dataset *rows, const settings *set, ensemble model);

#endif
