/* What lies between a regressor's scores and what it reports. */
#ifndef BASIS_MEMBERS_RESPONSE_H
#define BASIS_MEMBERS_RESPONSE_H

#include "members/spread.h"

typedef struct response {
    link_kind *links; /* per output; NULL if all are the identity */
    size_t spread_count;
    error_spread *spreads; /* an output's have shares that add up to 1 */
} response;

/* Takes over the spread, and frees it after a failure. */
void response_append(job *work, response *of, error_spread *added);
/* Whether there are no spreads, or each output has one for both sides or one for each. */
bool response_is_whole(const response *of, size_t outputs);
void response_free(response *of);

static inline link_kind response_link(const response *of, size_t output) {
    return of->links ? of->links[output] : LINK_IDENTITY;
}

#endif
