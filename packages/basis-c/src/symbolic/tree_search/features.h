/* A transformer's columns: the chosen formula, its terms, and other formulas that differ. */
#ifndef BASIS_TREE_SEARCH_FEATURES_H
#define BASIS_TREE_SEARCH_FEATURES_H

#include "symbolic/tree_search/ranking.h"

/* Up to `limit` expressions c + d·t, where t is a term of the formula, or else a single column.
 * They are frozen except for c and d. */
size_t features_suggest(const expression *formula, const table_facts *facts, candidate *suggestions,
                        size_t limit);
/* Takes the first of the pool and then, up to `limit`, those least like the ones taken. */
size_t features_select(evaluator *ev, const candidate *const *pool, size_t count, size_t limit,
                       tree_formula *outputs);

#endif
