/* Finds the columns that the parameters `text`, `time` and `exposure` name. */
#ifndef BASIS_MODEL_ROLES_H
#define BASIS_MODEL_ROLES_H

#include "data/dataset.h"
#include "params/parameters.h"

/* Refuses a column that does not suit its role, and any role unless the default model is wanted. */
bool roles_attach(job *work, const parameters *params, dataset *rows);

#endif
