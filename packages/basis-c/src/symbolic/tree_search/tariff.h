/* The price of complexity. */
#ifndef BASIS_TREE_SEARCH_TARIFF_H
#define BASIS_TREE_SEARCH_TARIFF_H

#include <stdbool.h>

/* What complexity adds to the misfit. `rate` is what a gain must exceed to be more than chance.
 * With `brief`, long formulas must also earn their length: a unit costs 0.3% more at a complexity
 * of 17, and 3% more at 55. */
typedef struct tariff {
    double rate;
    bool brief;
} tariff;

#define BRIEF_COMPLEXITY 67.0

static inline double tariff_total(tariff t, double complexity) {
    double length = t.brief ? complexity / BRIEF_COMPLEXITY : 0;
    return t.rate * complexity + length * length * length;
}

static inline double tariff_slope(tariff t, double complexity) {
    double length = t.brief ? complexity / BRIEF_COMPLEXITY : 0;
    return t.rate + 3 * length * length / BRIEF_COMPLEXITY;
}

#endif
