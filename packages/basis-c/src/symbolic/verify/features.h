/* How a request refers to features: their number, their names and their bounds. */
#ifndef BASIS_SYMBOLIC_VERIFY_FEATURES_H
#define BASIS_SYMBOLIC_VERIFY_FEATURES_H

#include "symbolic/verify/inquiry.h"

/* Each may be NULL. */
typedef struct feature_options {
    const entry *count, *names, *bounds;
} feature_options;

/* Sets the number of features, their bounds, and room for a point. The formulas come first. */
void features_read(inquiry *check, feature_options given);
/* From a position or a name. */
size_t features_find(const inquiry *check, feature_options given, const entry *feature);
void features_read_points(inquiry *check, const entry *points);

#endif
