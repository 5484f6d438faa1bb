/* What lies between a model's scores and what it reports. */
#ifndef BASIS_RESPONSE_RESPONSE_H
#define BASIS_RESPONSE_RESPONSE_H

#include "losses/loss.h"
#include "response/error_model.h"

typedef struct bounds {
    double low, high;
} bounds;

static inline double limited(bounds within, double value) {
    return value < within.low ? within.low : value > within.high ? within.high : value;
}

typedef struct response {
    bounds *limits;   /* per output, that no prediction passes; may be NULL */
    link_kind *links; /* per output; NULL if all are the identity */
    size_t error_model_count;
    error_model *error_models; /* an output's have shares that add up to 1 */

    /* The default classifier learns these two from its held-out rows. */
    double tuned_threshold; /* 0 unless the parameter `threshold` names a measure */
    double *surprises;      /* the error quantiles of −ln p for the true class; may be NULL */
} response;

/* Takes over the error model, and frees it after a failure. */
void response_append(job *work, response *of, error_model *added);
/* Whether there are no error models, or each output has one for both sides or one for each. */
bool response_is_whole(const response *of, size_t outputs);
void response_free(response *of);

static inline link_kind response_link(const response *of, size_t output) {
    return of->links ? of->links[output] : LINK_IDENTITY;
}

#endif
