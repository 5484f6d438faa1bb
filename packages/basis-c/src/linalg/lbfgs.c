/* Nocedal's two loops apply, to −g, the updates
 *
 *     H ← (I − ρ·s·yᵀ)·H·(I − ρ·y·sᵀ) + ρ·s·sᵀ,    ρ = 1/yᵀs,
 *
 * of the latest steps s and gradient changes y, starting from H₀ scaled by sᵀy / yᵀH₀y.
 */
#include "linalg/lbfgs.h"

#include <string.h>

lbfgs lbfgs_new(job *work, size_t unknowns) {
    return (lbfgs){.steps = dense_scratch(work, LBFGS_MEMORY, unknowns),
                   .changes = dense_scratch(work, LBFGS_MEMORY, unknowns),
                   .spare = scratch_doubles(work, unknowns, 1)};
}

void lbfgs_record(lbfgs *memory, const double *from, const double *to, const double *from_gradient,
                  const double *to_gradient) {
    size_t size = memory->steps.cols, slot = memory->recorded % LBFGS_MEMORY;
    double curvature = 0;
    for (size_t i = 0; i < size; i++)
        curvature += (to[i] - from[i]) * (to_gradient[i] - from_gradient[i]);
    if (!(curvature > 0))
        return;
    for (size_t i = 0; i < size; i++) {
        dense_row(memory->steps, slot)[i] = to[i] - from[i];
        dense_row(memory->changes, slot)[i] = to_gradient[i] - from_gradient[i];
    }
    memory->curvatures[slot] = curvature;
    memory->recorded++;
}

static void precondition(const lbfgs *memory, double *vector) {
    if (memory->precondition)
        memory->precondition(memory->context, vector);
}

static double initial_scale(const lbfgs *memory) {
    if (memory->recorded == 0)
        return 1;
    size_t size = memory->steps.cols, latest = (memory->recorded - 1) % LBFGS_MEMORY;
    const double *change = dense_row(memory->changes, latest);
    precondition(memory, memcpy(memory->spare, change, size * sizeof *change));
    return memory->curvatures[latest] / kernels_f64()->dot(change, memory->spare, size);
}

void lbfgs_direction(const lbfgs *memory, const double *gradient, double *direction) {
    const kernels *cpu = kernels_f64();
    size_t size = memory->steps.cols, end = memory->recorded;
    size_t begin = end - min_size(end, LBFGS_MEMORY);
    double shares[LBFGS_MEMORY], scale = initial_scale(memory);
    for (size_t i = 0; i < size; i++)
        direction[i] = -gradient[i];
    for (size_t age = end; age-- > begin;) {
        size_t slot = age % LBFGS_MEMORY;
        shares[slot] =
            cpu->dot(dense_row(memory->steps, slot), direction, size) / memory->curvatures[slot];
        cpu->add_scaled(direction, -shares[slot], dense_row(memory->changes, slot), size);
    }
    precondition(memory, direction);
    for (size_t i = 0; i < size; i++)
        direction[i] *= scale;
    for (size_t age = begin; age < end; age++) {
        size_t slot = age % LBFGS_MEMORY;
        double back =
            cpu->dot(dense_row(memory->changes, slot), direction, size) / memory->curvatures[slot];
        cpu->add_scaled(direction, shares[slot] - back, dense_row(memory->steps, slot), size);
    }
}
