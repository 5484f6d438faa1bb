/* Ordering scored candidates, and the archive of the best. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_RANKING_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_RANKING_H

#include "base/job.h"
#include "symbolic/model/family.h"

typedef struct tie_rule {
    size_t inputs;
    double noise; /* the loss that rounding the data to float32 can cause */
} tie_rule;

/* By objective plus fragility. Sums within rounding error tie, so that it cannot steer the search.
 */
bool ranks_before(const tie_rule *rule, const family_formula *a, const family_formula *b);

/* Writes the positions of the formulas, best first; one whose structure repeats a better one's goes
 * to the end. */
void rank_formulas(job *work, const tie_rule *rule, const family_formula *formulas, size_t count,
                   size_t *order);

/* The best formula of each of the best structures, in order. */
typedef struct archive {
    family_formula *formulas;
    size_t count, capacity;
} archive;

void archive_offer(archive *best, const tie_rule *rule, const family_formula *formula);
/* Drops those that only their fragility keeps behind the leader, who then leads by objective too.
 */
void archive_drop_fragile(archive *best);
/* Holds these instead, if they are usable, by their exact objective as payloads list them. */
void archive_replace(archive *best, const family_formula *formulas, size_t count);

#endif
