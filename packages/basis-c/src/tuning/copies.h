#ifndef BASIS_TUNING_COPIES_H
#define BASIS_TUNING_COPIES_H

#include "base/dataset.h"

/* The rows with each group of copies as one row of their total weight. A fit is the same either
 * way, but a row that is left out must take its copies with it, or they give its target away. */
dataset merge_copies(job *work, const dataset *rows);

#endif
