#include "data/probabilities.h"

/* wlearn's Prediction needs them in increasing order. */
void check_probabilities(job *work, const char *name, const double *values, size_t count,
                         bool with_ends) {
    if (count == 0)
        job_reject(work, "%s must be a number or a list of numbers; got an empty list", name);
    for (size_t q = 0; q < count && job_ok(work); q++) {
        if (!(with_ends ? values[q] >= 0 && values[q] <= 1 : values[q] > 0 && values[q] < 1))
            job_reject(work, "%s must be %s; got %g", name,
                       with_ends ? "from 0 to 1" : "above 0 and below 1", values[q]);
        else if (q > 0 && values[q] <= values[q - 1])
            job_reject(work, "%s must be in increasing order; got %g after %g", name, values[q],
                       values[q - 1]);
    }
}
