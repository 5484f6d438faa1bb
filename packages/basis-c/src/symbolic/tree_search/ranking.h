/* The scored formulas: their Pareto frontier, and the choice among them. */
#ifndef BASIS_TREE_SEARCH_RANKING_H
#define BASIS_TREE_SEARCH_RANKING_H

#include "symbolic/tree_search/lab.h"
#include "symbolic/tree_search/tariff.h"
#include "symbolic/tree_search/tree_search.h"

/* As SYM1 numbers them. */
enum { LEAST_OBJECTIVE, LEAST_LOSS, STEEPEST_FALL };

typedef struct candidate {
    tree_formula formula;
    sketch source;
    double outlier_loss; /* the part of its held-out loss that outliers cause */
} candidate;

typedef struct ranking {
    const tree_settings *settings;
    tariff price;    /* when no penalty is given */
    double baseline; /* the loss of the first formula, a constant, without outliers */
    size_t count;
    candidate front[TREE_MAX_FORMULAS + 1]; /* by rising complexity and falling loss */
} ranking;

void ranking_add(ranking *r, const candidate *scored);
/* Without outliers. */
double ranking_least_loss(const ranking *r);
/* Whether a formula's loss is a rounding error. */
bool ranking_has_law(const ranking *r);
double ranking_penalty(const ranking *r);
/* The place of the formula that the settings select. */
size_t ranking_choice(const ranking *r);
/* Falls by about the share by which the least objective does. */
double ranking_level(const ranking *r);
/* Drops the formulas that add least, never the chosen one, and returns its new place. */
size_t ranking_thin(ranking *r, size_t size, size_t chosen);

#endif
