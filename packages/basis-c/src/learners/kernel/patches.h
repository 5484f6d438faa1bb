/* A kernel with very many landmarks: a narrow one, and patches for the detail that it leaves. */
#ifndef BASIS_LEARNERS_KERNEL_PATCHES_H
#define BASIS_LEARNERS_KERNEL_PATCHES_H

#include "learners/learner.h"
#include "members/map_member.h"

/* The model's one member has its map and coordinates, and `rows` is its problem. This fits its
 * readout, its patches with `landmarks` among them, and its held-out scores. With `all_rows`, the
 * patches are at last fitted to every row of the caller's. Returns alpha, which starts as given. */
double fit_patches(job *work, const learner_input *input, const dataset *rows, double alpha,
                   size_t landmarks, bool all_rows, base_model *fitted);

#endif
