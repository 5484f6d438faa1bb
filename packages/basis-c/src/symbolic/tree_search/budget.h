/* How much work the search does, where it goes, and what complexity costs. */
#ifndef BASIS_TREE_SEARCH_BUDGET_H
#define BASIS_TREE_SEARCH_BUDGET_H

#include "symbolic/tree_search/climb.h"
#include "symbolic/tree_search/ranking.h"

typedef struct budget {
    double work;     /* in the evaluator's units */
    double scouting; /* the share that goes to hunting for a law */
} budget;

static inline bool may_scout(const sample *main_rows) {
    return main_rows->loss != SYM_LOSS_LOGLOSS && main_rows->rows >= 4;
}

budget plan_generation(const shared_state *shared, const table_facts *facts, size_t population,
                       size_t generation);
/* Generations to wait for a shorter form of the law that was found. */
size_t law_patience(const ranking *ranked);
length_price automatic_price(const tree_settings *settings, const table_facts *facts);

#endif
