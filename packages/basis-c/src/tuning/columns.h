/* A first metric, from the inputs alone. */
#ifndef BASIS_TUNING_COLUMNS_H
#define BASIS_TUNING_COLUMNS_H

#include "maps/metric.h"

/* A warp per column that gives it unit spread, or a gain of 0 if it is constant. With `bend`, a
 * skewed or heavy-tailed column gets a knee. In scratch memory. */
column_warp *standard_warps(job *work, const dataset *rows, bool bend);

#endif
