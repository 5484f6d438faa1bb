/* From a regressor's score to its prediction, which is always the mean. */
#ifndef BASIS_MEMBERS_LINK_H
#define BASIS_MEMBERS_LINK_H

#include <math.h>

/* Payloads store these numbers. */
typedef enum link_kind {
    LINK_IDENTITY,
    LINK_LOG,
    LINK_FLOOR, /* the identity, but never below 0 */
    LINK_KINDS
} link_kind;

static inline double link_mean(link_kind link, double score) {
    return link == LINK_LOG ? exp(score) : link == LINK_FLOOR && score < 0 ? 0 : score;
}

static inline double link_slope(link_kind link, double score) {
    return link == LINK_LOG ? exp(score) : link != LINK_FLOOR || score > 0;
}

#endif
