/* Rows that repeat one set of measurements, exactly or nearly, are likely to be one subject. */
#ifndef BASIS_ENSEMBLE_CLUSTERS_H
#define BASIS_ENSEMBLE_CLUSTERS_H

#include "ensemble/workset.h"

/* Groups the workset's rows if they fall into many tight clusters that chance cannot explain.
 * Otherwise the result is zeroed. In scratch memory. */
grouping find_clusters(job *work, const workset *w);

#endif
