/* Which settings ask for the default model, and what it makes of them. */
#ifndef BASIS_ENSEMBLE_SETTINGS_H
#define BASIS_ENSEMBLE_SETTINGS_H

#include "response/report.h"
#include "response/response.h"

/* A fit holds each row's score for each output several times over. */
enum { MAX_ENSEMBLE_OUTPUTS = 256 };

/* True if none of them describes one particular map or readout. */
bool ensemble_is_wanted(const settings *given, size_t outputs);
/* Resolves only those for which giving the value would make the same model. `landmarks` may be NAN.
 */
settings ensemble_settings(const settings *given, double landmarks, const response *after,
                           const fit_report *report, size_t outputs);

/* For a parameter that only the default model has. Returns false. */
bool reject_one_map(job *work, const char *name);

#endif
