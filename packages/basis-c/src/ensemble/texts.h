/* Finds the categories whose words help, and makes them texts. */
#ifndef BASIS_ENSEMBLE_TEXTS_H
#define BASIS_ENSEMBLE_TEXTS_H

#include "params/params.h"
#include "training/rows.h"

/* Gives those columns of the rows' schema their lexicons, and gives the working rows word scores
 * that are held out. Any other rows of that schema must be attached again. */
void find_texts(job *work, const settings *set, ensemble_rows *rows);

#endif
