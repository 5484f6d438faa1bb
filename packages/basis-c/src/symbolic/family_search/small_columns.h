/* Laws that a family could hold if the columns had other units. A small divisor meets the guard,
 * and a small term needs a coefficient beyond float32. The search would only approximate them. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_SMALL_COLUMNS_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_SMALL_COLUMNS_H

#include "symbolic/family_search/guide.h"

/* Refuses a winner that has such a term, or whose loss one would clearly lower. It was scored
 * against the guide's targets, which are the real ones in units of `spread`. */
void check_small_columns(job *work, const guide *from, const family_formula *winner, double spread);

#endif
