/* The price of complexity. */
#ifndef BASIS_TREE_SEARCH_LENGTH_PRICE_H
#define BASIS_TREE_SEARCH_LENGTH_PRICE_H

/* A description's length is the complexity that files store, with these changes. */
enum {
    CONSTANT_LENGTH = 3,  /* a fitted constant adapts to the noise, which a variable cannot */
    DIMENSION_LENGTH = 8, /* once, given units, if any has a dimension: X then lacks a quantity */
    WAVE_LENGTH = 2,      /* so, far more, does a frequency */
    POWER_DISCOUNT = 3    /* a power is one idea, though SYM1 spells it with three nodes */
};

/* What a description's length adds to the misfit.
 *
 * `rate` is what a gain must exceed to be more than chance. Each constant also uses up a row, so
 * the price grows steeply towards the `capacity`, where none is left. Long formulas must also earn
 * their length: one of `long_length` must lower the loss e times, and one of half that by an
 * eighth. Either may be 0, which asks nothing. */
typedef struct length_price {
    double rate, long_length, capacity;
} length_price;

static inline double price_of_length(length_price price, double length) {
    double share = price.long_length > 0 ? length / price.long_length : 0;
    double rows_left = price.capacity > 0 ? 1 - length / price.capacity : 1;
    return price.rate * length / (rows_left > 0.1 ? rows_left : 0.1) + share * share * share;
}

static inline double price_of_next_unit(length_price price, double length) {
    return price_of_length(price, length + 1) - price_of_length(price, length);
}

#endif
