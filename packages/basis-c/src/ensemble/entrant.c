#include "ensemble/entrant.h"

#include "solvers/stacking.h"

/* The slope of the logit at a probability of a half, and a prior too wide to matter. */
static const double FIRST_TEMPERATURE = 4, FREE_SPREAD = 100;

size_t entrant_landmarks(const entrant *each) {
    return each->part.map ? each->part.map->units + sum_units(&each->patches) : 0;
}

void entrant_scale(job *work, entrant *each, double factor) {
    double *factors = scratch_doubles(work, each->part.outputs, 1);
    if (!factors)
        return;
    for (size_t r = 0; r < each->part.outputs; r++)
        factors[r] = factor;
    each->part.kind->scale(work, &each->part, factors);
    for (size_t p = 0; p < each->patches.count; p++)
        PATCH_MEMBER.scale(work, &each->patches.members[p], factors);
    for (size_t at = 0; at < each->held_out.rows * each->held_out.cols; at++)
        each->held_out.at[at] *= factor;
}

void entrant_calibrate(job *work, const folded_targets *on, dense offsets, entrant *each) {
    stack alone = {.count = 1,
                   .offsets = dense_block(offsets, 0, 0, validated_rows(&on->split), offsets.cols),
                   .scores = {each->held_out},
                   .spread = FREE_SPREAD,
                   .total_spread = FREE_SPREAD,
                   .weights = {FIRST_TEMPERATURE}};
    if (on->split.count)
        stack_solve(work, on, &alone);
    entrant_scale(work, each, each->temperature = alone.weights[0]);
}
