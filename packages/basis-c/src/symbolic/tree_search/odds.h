/* The tree search's random choices that are not even. They only share out the work, and were set on
 * the development laws. Making one group of them even loses no law, but making all of them even,
 * along with the search's other small rules, does. */
#ifndef BASIS_TREE_SEARCH_ODDS_H
#define BASIS_TREE_SEARCH_ODDS_H

/* A scout's start. */
typedef enum {
    START_POWER_LAW,
    START_ROUNDED_POWER_LAW,
    START_CONSTANT,
    START_SPARSE,
    START_EARLIER_FIND,
    START_PRODUCT,
    START_SINGLE_INDEX,
    START_KINDS
} start_kind;
static const int START_ODDS[START_KINDS] = {[START_POWER_LAW] = 4,    [START_ROUNDED_POWER_LAW] = 3,
                                            [START_CONSTANT] = 1,     [START_SPARSE] = 4,
                                            [START_EARLIER_FIND] = 8, [START_PRODUCT] = 3,
                                            [START_SINGLE_INDEX] = 2};

/* A scout's step frees the exponents after its move. It tries functions of one power product in
 * turn more often on a lone monomial, which no other move helps. */
static const double SCOUT_LOOSENS = 0.6, SCOUT_FOCUSES = 0.1, SCOUT_FOCUSES_ON_MONOMIAL = 0.4;

/* A walk's step grows rather than mutates, makes room before it grows, and frees the exponents. */
static const double WALK_GROWS = 0.6, WALK_DROPS = 0.2, WALK_LOOSENS = 0.1;
/* A walk restarts from the archive's best, with no extra price on long formulas, under a smaller
 * limit on size, and from a linear fit: at first, and later. */
static const double RESTART_FROM_BEST = 0.6, RESTART_LONG = 0.4, RESTART_SMALL = 0.2,
                    FIRST_START_LINEAR = 0.7, RESTART_LINEAR = 0.1;

/* A mutation. One that the expression has no part for gives way to the next. */
typedef enum {
    EDIT_NEW_TERM,
    EDIT_BEND,
    EDIT_FACTOR,
    EDIT_COLUMN,
    EDIT_SHIFT,
    EDIT_GRAFT,
    EDIT_SHARE_FACTOR,
    EDIT_REPLACE_FACTOR,
    EDIT_STRAIGHTEN,
    EDIT_NEW_FACTOR,
    EDIT_KINDS
} edit_kind;
static const int EDIT_ODDS[EDIT_KINDS] = {
    [EDIT_NEW_TERM] = 2,   [EDIT_BEND] = 3,      [EDIT_FACTOR] = 2,       [EDIT_COLUMN] = 2,
    [EDIT_SHIFT] = 1,      [EDIT_GRAFT] = 1,     [EDIT_SHARE_FACTOR] = 1, [EDIT_REPLACE_FACTOR] = 1,
    [EDIT_STRAIGHTEN] = 3, [EDIT_NEW_FACTOR] = 8};
/* A scan of frequencies takes the place of a mutation rarely, as it costs as much as several edits.
 */
static const double EDIT_SCANS = 0.04;

/* A function's argument is borrowed, and then from another formula rather than from its own. */
static const double ARGUMENT_BORROWED = 0.7, BORROWED_FROM_DONOR = 0.7;

/* Growth is tried in the outermost sum, and otherwise at a term rather than in a factor's sum. It
 * takes the most promising atom, and makes a function a factor as it is, without 1 added. */
static const double GROW_OUTERMOST = 0.15, GROW_AT_TERM = 0.55, GROW_TAKES_BEST = 0.7,
                    GROW_BARE_FACTOR = 0.3;

/* Freeing the exponents brings in each leading column, and frees powers of sums too. */
static const double LOOSEN_NEW_COLUMN = 0.3, LOOSEN_SUMS = 0.25;

#endif
