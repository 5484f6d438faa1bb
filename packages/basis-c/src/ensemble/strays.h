#ifndef BASIS_ENSEMBLE_STRAYS_H
#define BASIS_ENSEMBLE_STRAYS_H

#include "learners/effects/effects.h"

/* The set's rows less those whose y is an accident, such as a slipped decimal point. They are all
 * of them if there is none. In scratch memory. `effects` were fitted to the set, by least squares.
 */
dataset without_strays(job *work, const training_set *w, const additive_model *effects);

#endif
