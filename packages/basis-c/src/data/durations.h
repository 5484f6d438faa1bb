/* Lengths of time as text. */
#ifndef BASIS_DATA_DURATIONS_H
#define BASIS_DATA_DURATIONS_H

#include "base/text.h"

/* In seconds. NAN unless a trimmed text is in ISO 8601 (PT51M8S), or as pandas and Python print
 * durations (0 days 00:51:08). Years and months have no fixed length, and are not read. */
double duration_of_text(slice text);

#endif
