#ifndef BASIS_VALIDATION_COPIES_H
#define BASIS_VALIDATION_COPIES_H

#include "data/dataset.h"

/* The same weighted rows, arranged so that each is one observation. Any fit is the same, but a row
 * that is left out must take its copies with it, or they give its target away. */
dataset independent_rows(job *work, const dataset *rows);

#endif
