/* The scored formulas: their Pareto frontier, and the choice among them. */
#ifndef BASIS_TREE_SEARCH_RANKING_H
#define BASIS_TREE_SEARCH_RANKING_H

#include "symbolic/tree_search/evaluator.h"
#include "symbolic/tree_search/length_price.h"
#include "symbolic/tree_search/tree_search.h"

typedef struct candidate {
    tree_formula formula;
    expression source;
    double outlier_loss; /* the part of its held-out loss that outliers cause */
    double size;         /* its description length; its complexity under a given penalty */
} candidate;

typedef struct ranking {
    const tree_settings *settings;
    length_price price; /* when no penalty is given */
    double baseline; /* the settings', or that of the first formula, a constant, without outliers */
    size_t count;
    candidate front[TREE_MAX_FORMULAS + 1]; /* by rising size and falling loss */
} ranking;

void ranking_add(ranking *r, const candidate *scored);
/* Without outliers. */
double ranking_least_loss(const ranking *r);
/* Whether a formula's loss is a rounding error. */
bool ranking_has_law(const ranking *r);
double ranking_penalty(const ranking *r);
/* The loss plus the price of complexity; by default, the loss that would be as likely for free. */
double ranking_objective(const ranking *r, const tree_formula *formula);
/* The place of the formula that the settings select. */
size_t ranking_choice(const ranking *r);
/* Falls by about the share by which the least objective does. */
double ranking_level(const ranking *r);
/* Leaves a frontier of at most `size` whose stored complexity rises too. It drops the formulas that
 * add least, never the chosen one, and returns that one's new place. */
size_t ranking_finish(ranking *r, size_t size, size_t chosen);

#endif
