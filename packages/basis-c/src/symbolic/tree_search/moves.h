/* The steps of the local search. Each takes a simplified expression and leaves one. */
#ifndef BASIS_TREE_SEARCH_MOVES_H
#define BASIS_TREE_SEARCH_MOVES_H

#include "symbolic/tree_search/length_price.h"
#include "symbolic/tree_search/library.h"

/* Where, and by what standard, expressions are judged. */
typedef struct fitness {
    const sample *rows;
    const library *atoms;
    length_price price;
    int max_nodes;
    double least_gain; /* at which a fit stops */
} fitness;

/* Per node beyond the limit: more than any formula can gain in misfit. */
#define EXCESS_PRICE 30

/* Lower is better. */
static inline double fitness_of(const fitness *rule, const expression *s) {
    double excess = s->nodes > rule->max_nodes ? s->nodes - rule->max_nodes : 0;
    return misfit(rule->rows->loss, s->loss) + price_of_length(rule->price, s->length) +
           EXCESS_PRICE * excess;
}

/* A random term, column or factor other than part 0; −1 if there is none. */
int draw_part(evaluator *ev, const expression *s, part_kind kind);

/* A monomial that may be the argument of a function. */
typedef struct power_product {
    double exponents[MAX_COLUMNS];
} power_product;

/* From the expression, from the donor, or at random. */
power_product draw_power_product(evaluator *ev, const expression *s, const expression *donor);
/* Adds coefficient·power product^power to a sum, without packing. */
void add_power_product(evaluator *ev, expression *s, int sum, double coefficient,
                       const power_product *m, double power);
/* Multiplies a term by a random familiar function of the power product, without packing. */
void times_profile(evaluator *ev, expression *s, int term, const power_product *m);

/* These change the structure, and leave the constants roughly fitted. */

/* Inserts one of the atoms that promise most. */
void move_grow(evaluator *ev, const fitness *rule, expression *s);
/* A random edit; `donor` may give a term. */
void move_mutate(evaluator *ev, const fitness *rule, expression *s, const expression *donor);
/* Applies times_profile, and frees the term's exponents of the power product's columns. */
void move_profile(evaluator *ev, const fitness *rule, expression *s, int term,
                  const power_product *m);
/* Adds the strongest wave in the power product to the formula, or multiplies a term by 1 plus that.
 */
void move_wave(evaluator *ev, const fitness *rule, expression *s, const power_product *m);
/* Removes a random term or factor. */
void move_drop(evaluator *ev, const fitness *rule, expression *s);

/* Frees the exponents, and gives every term a chance at every column in use. Fits nothing. */
void move_loosen(evaluator *ev, expression *s);
/* Fits, simplifies and measures. */
void move_settle(evaluator *ev, const fitness *rule, expression *s, int steps);
/* Drops terms and rounds exponents while that improves the score, then shortens. */
void move_trim(evaluator *ev, const fitness *rule, expression *s);

/* Starting points, on a sample of one tile. */

/* log|y|, where a 0 counts as the least other size. */
void target_logs(const sample *rows, double *logs);
/* The monomial that best explains log|y|, with its exponents loose or rounded. */
void start_power_law(evaluator *ev, const sample *rows, expression *s, bool rounded);
/* Multiplies a lone term by the columns that seem to be factors of what it leaves of y: those whose
 * exponents are whole within their standard errors. */
void times_common_factor(evaluator *ev, const sample *rows, expression *s);
/* The power law times powers of the few small factors, such as a − b or sin a, that explain most of
 * the rest. False if there is none. */
bool start_product(evaluator *ev, const sample *rows, expression *s);
/* A monomial times a power of a familiar function of another monomial. False if there is none. */
bool start_single_index(evaluator *ev, const sample *rows, expression *s);
/* A few atoms that explain a transform of y; false if there is none. The first plans are a straight
 * line in each transform, the most common forms, and those again after dividing y by its common
 * factor. Any other number draws one at random, and may divide y by factors of an `earlier` find
 * too. */
enum { STRAIGHT_PLANS = 6, COMMON_PLANS = 19, OPENING_PLANS = STRAIGHT_PLANS + 2 * COMMON_PLANS };
bool start_sparse(evaluator *ev, const fitness *rule, expression *s, size_t number,
                  const expression *earlier);

#endif
