/* From an expression to the nodes of an unguarded tree. */
#ifndef BASIS_TREE_SEARCH_LOWER_H
#define BASIS_TREE_SEARCH_LOWER_H

#include "symbolic/model/tree.h"
#include "symbolic/tree_search/sample.h"

typedef enum input_units {
    UNITS_SEARCH,  /* no conversion: only the size means anything */
    UNITS_NATURAL, /* the coefficients are in the caller's units */
    UNITS_SCALED   /* the formula scales each column itself */
} input_units;

/* False if the formula does not fit, or needs an operator that is not allowed. */
bool expression_lower(const expression *s, const table_facts *facts, input_units units,
                      tree_formula *formula);
/* The size by which formulas are chosen: see length_price.h. */
double description_length(const tree_formula *formula);
/* Sets the nodes and the length, which is infinite if it does not fit. */
void expression_measure(expression *s, const table_facts *facts);
/* Takes out common factors and completes squares while that lowers the length, and measures.
 * Given a tolerance, it cleans the constants too. Returns the number of forms tried. */
int expression_shorten(expression *s, const table_facts *facts, double tolerance);

/* Tolerances are relative. */
double shortest_decimal(double value, double tolerance);
/* Rounds the coefficients that are short decimals, and makes those that agree equal, so that they
 * can share a node. Returns the number that stay long. */
int clean_constants(expression *s, double tolerance);

#endif
