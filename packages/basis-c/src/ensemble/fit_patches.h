/* A kernel with very many landmarks: a narrow one, and patches for the detail that it leaves. */
#ifndef BASIS_ENSEMBLE_FIT_PATCHES_H
#define BASIS_ENSEMBLE_FIT_PATCHES_H

#include "ensemble/entrant.h"

/* `kernel` has its map, coordinates and first alpha, and `rows` is its problem. This fits its
 * readout, its patches with `landmarks` among them, and its held-out scores. With `all_rows`, the
 * patches are at last fitted to every row of the caller's, less the trends' `lines`. */
void fit_patches(job *work, const workset *w, const dataset *rows, size_t landmarks, bool all_rows,
                 const effect_sum *lines, entrant *kernel);

#endif
