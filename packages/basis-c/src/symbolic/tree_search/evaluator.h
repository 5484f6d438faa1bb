/* One task's means to evaluate expressions and fit their constants. */
#ifndef BASIS_TREE_SEARCH_EVALUATOR_H
#define BASIS_TREE_SEARCH_EVALUATOR_H

#include "base/sizes.h"
#include "kernels/kernels.h"
#include "symbolic/tree_search/sample.h"

enum { MAX_CONSTANTS = 63, SYSTEM_STEP = MAX_CONSTANTS + 1 };

/* Scaled losses below this are rounding errors, even for data that was stored as float32. */
#define EXACT_LOSS 1e-12

/* The Gauss-Newton system. With J the weighted derivatives by the constants and r the weighted
 * residuals, `gram` is the lower triangle of [J r]ᵀ[J r]. */
typedef struct normal_system {
    int count, parts[MAX_CONSTANTS];
    double loss, gram[SYSTEM_STEP][SYSTEM_STEP];
    double bar; /* a loss at which building is given up */
} normal_system;

typedef struct evaluator {
    job *work;
    const samples *data;
    const kernels *math;
    random_stream stream;
    /* Work done. Each step adds its measured cost, in units of about a nanosecond. */
    double spent;

    /* For the current tile. A term's `value` lacks its coefficient, and its `inner` its factors as
     * well. A factor's `inner` is its sum, and `slope` the weighted derivative by that sum. */
    double value[MAX_PARTS][SAMPLE_TILE], inner[MAX_PARTS][SAMPLE_TILE],
        slope[MAX_PARTS][SAMPLE_TILE];
    double jacobian[SYSTEM_STEP * SAMPLE_TILE]; /* rows of [J r], a tile long */
    normal_system systems[2];
    double factor[SYSTEM_STEP][SYSTEM_STEP];
} evaluator;

/* In scratch memory. */
evaluator *evaluator_new(job *work, const samples *data, uint64_t seed);

static inline int draw_below(evaluator *ev, int bound) {
    return (int)random_below(&ev->stream, (uint64_t)bound);
}

static inline bool draw_chance(evaluator *ev, double chance) {
    return random_chance(&ev->stream, chance);
}

static inline bool draw_coin(evaluator *ev) {
    return draw_chance(ev, 0.5);
}

#define DRAW_FROM(ev, options) ((options)[draw_below(ev, COUNT_OF(options))])

/* An index, with chances in proportion to the odds. */
static inline int draw_by_odds(evaluator *ev, const int *odds, int count) {
    int total = 0, index = 0;
    for (int i = 0; i < count; i++)
        total += odds[i];
    for (int drawn = draw_below(ev, total); drawn >= odds[index]; index++)
        drawn -= odds[index];
    return index;
}

static inline double draw_log_uniform(evaluator *ev, double low, double high) {
    return low * pow(high / low, random_uniform(&ev->stream));
}

/* The formula's values on the tile that starts at row `first`; NULL outside its domain. */
const double *evaluate_tile(evaluator *ev, const sample *rows, const expression *s, int first);
/* Lists the constants to fit; false if there are too many. */
bool system_open(normal_system *system, const expression *s);
/* Evaluates and differentiates a tile, and adds it to the system. */
bool system_add_tile(evaluator *ev, const sample *rows, const expression *s, int first,
                     normal_system *system);
bool system_build(evaluator *ev, const sample *rows, const expression *s, double bar,
                  normal_system *system);
/* After system_add_tile: a row's weighted derivative by a factor's sum, or by a term's logarithm.
 */
static inline double site_slope(const evaluator *ev, const part *site, int index, int row) {
    return is_factor(site) ? ev->slope[index][row]
                           : site->value * ev->slope[site->parent][row] * ev->value[index][row];
}

/* Whether the formula stays finite on these rows. Unless they show it to be a law, it must also
 * have no pole among them, and no wild value at the probes. */
bool is_regular(evaluator *ev, const sample *rows, const expression *s);

/* L·Lᵀ = JᵀJ + damping·diag(JᵀJ), into the evaluator's `factor`. */
void system_factor(evaluator *ev, const normal_system *system, double damping);
/* Replace a vector v by L⁻¹v, and by (L·Lᵀ)⁻¹v. */
void system_solve_lower(const evaluator *ev, int count, double *vector);
void system_solve(const evaluator *ev, int count, double *vector);
/* By the normal equations, for a few columns of one tile. */
void least_squares(evaluator *ev, const double *const *columns, int count, const double *target,
                   int rows, double *solution);
/* Fits until a step gains less than this share, and sets the loss: infinite after a failure. */
void fit_constants(evaluator *ev, const sample *rows, expression *s, int steps, double least_gain);
/* Continues from nearly fitted constants, to full precision if the steps allow. */
void fit_closely(evaluator *ev, const sample *rows, expression *s, int steps);
/* Fits only the outermost coefficients. */
void fit_coefficients(evaluator *ev, const sample *rows, expression *s);

/* Twice the negative log-likelihood per row, up to a constant. */
double misfit(sym_loss kind, double loss);
bool is_exact(sym_loss kind, double loss);

#endif
