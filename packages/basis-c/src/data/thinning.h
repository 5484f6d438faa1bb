/* Which rows a digest keeps when it has too many. */
#ifndef BASIS_DATA_THINNING_H
#define BASIS_DATA_THINNING_H

#include "data/digest.h"

/* In place, on a digest that is still being made. */
void thin_rows(job *work, digest *all, digest_limit limit);

/* Per row, in scratch memory: how much likelier its cells made it to be kept, where `kept` rows
 * are. */
double *cell_rarities(job *work, const digest *all, size_t kept);

#endif
