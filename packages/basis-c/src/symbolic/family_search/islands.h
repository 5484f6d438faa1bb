/* A population in islands that are bred apart. Each keeps its elites at its front. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_ISLANDS_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_ISLANDS_H

#include "symbolic/family_search/guide.h"
#include "symbolic/family_search/ranking.h"

typedef struct islands {
    const sym_settings *set;
    size_t size, generations; /* those bred so far */
    family_formula *members, *parents;
    struct vacancy *vacancies; /* where each of the latest children belongs */
} islands;

bool islands_open(job *work, islands *world, const sym_settings *set);
void islands_free(islands *world);

/* Writes the next generation's children, to be scored, and returns their number. */
size_t islands_breed(job *work, islands *world, const guide *from, const tie_rule *rule,
                     family_formula *children);
void islands_settle(islands *world, const family_formula *children, size_t count);

#endif
