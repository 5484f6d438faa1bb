/* Buckingham's theorem: a law whose constants are pure numbers is y = m·F(Π₁, Π₂, …), where m is a
 * monomial with y's dimension and each Π is one without any. There are fewer Π than columns, often
 * one or none, so F takes far fewer rows to find. */
#ifndef BASIS_TREE_SEARCH_GROUPS_H
#define BASIS_TREE_SEARCH_GROUPS_H

#include "symbolic/model/units.h"
#include "symbolic/problem/problem.h"
#include "symbolic/tree_search/sample.h"

typedef struct dimensionless_groups {
    size_t columns, count;
    /* By the problem's columns. */
    double monomial[MAX_COLUMNS], exponents[MAX_COLUMNS][MAX_COLUMNS];
    double first_row[MAX_COLUMNS];
} dimensionless_groups;

/* Those with the smallest exponents that it can find. False if no monomial has y's dimension, or if
 * there are more columns than a search sees. */
bool groups_find(const table_units *units, const sym_problem *problem,
                 dimensionless_groups *groups);
/* The training rows as y/m by the Π, in scratch memory. Their errors are taken to be in proportion
 * to m, unless they are `absolute` in y. False if a value is not finite. */
bool groups_pose(job *work, const dimensionless_groups *groups, const sym_problem *problem,
                 bool absolute, sym_problem *reduced);
/* Turns an F from a search of that problem into m·F for a search of the whole. False if either
 * measures a column that F reads from its mean. */
bool groups_expand(const dimensionless_groups *groups, const table_facts *reduced,
                   const table_facts *whole, expression *s);

#endif
