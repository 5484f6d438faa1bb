/* Rows that repeat one set of measurements, exactly or nearly, are likely to be one subject. */
#ifndef BASIS_TRAINING_CLUSTERS_H
#define BASIS_TRAINING_CLUSTERS_H

#include "training/training_set.h"

/* Groups the training set's rows if they fall into many tight clusters that chance cannot explain.
 * Otherwise the result is zeroed. In scratch memory. */
grouping find_clusters(job *work, const training_set *w);

#endif
