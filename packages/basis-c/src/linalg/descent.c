#include "linalg/descent.h"

#include <math.h>
#include <string.h>

#include "linalg/lbfgs.h"

static const double MAX_STEP = 1.5;

static void apply_mobilities(const void *context, double *vector) {
    const descent *problem = context;
    for (size_t i = 0; i < problem->size && problem->mobilities; i++)
        vector[i] *= problem->mobilities[i];
}

static double longest(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

void descend(job *work, const descent *problem, double *unknowns) {
    const kernels *cpu = kernels_f64();
    size_t size = problem->size;
    scratch_mark mark = scratch_top(work);
    double *trial = scratch_doubles(work, size, 1), *direction = scratch_doubles(work, size, 1);
    double *gradient = scratch_doubles(work, size, 1),
           *trial_gradient = scratch_doubles(work, size, 1);
    lbfgs memory = lbfgs_new(work, size);
    memory.precondition = apply_mobilities;
    memory.context = problem;
    double loss =
        job_ok(work) ? problem->objective(work, problem->context, unknowns, gradient) : NAN;
    double step = 0;
    for (int used = 1; used < problem->evaluations && isfinite(loss) && job_ok(work); used++) {
        if (step == 0) {
            lbfgs_direction(&memory, gradient, direction);
            double reach = longest(direction, size);
            step = memory.recorded ? fmin(1, MAX_STEP / reach) : problem->first_step / reach;
        }
        if (!(-step * cpu->dot(gradient, direction, size) > problem->enough))
            break;
        memcpy(trial, unknowns, size * sizeof *trial);
        cpu->add_scaled(trial, step, direction, size);
        for (size_t i = 0; i < size && problem->resolution > 0; i++)
            trial[i] = problem->resolution * rint(trial[i] / problem->resolution);
        double trial_loss = problem->objective(work, problem->context, trial, trial_gradient);
        if (!(trial_loss < loss)) {
            step /= 4;
            continue;
        }
        lbfgs_record(&memory, unknowns, trial, gradient, trial_gradient);
        memcpy(unknowns, trial, size * sizeof *trial);
        memcpy(gradient, trial_gradient, size * sizeof *gradient);
        loss = trial_loss;
        step = 0;
    }
    scratch_release(work, mark);
}
