/* The linear layer on top of a map. */
#ifndef BASIS_SOLVERS_READOUT_H
#define BASIS_SOLVERS_READOUT_H

#include "maps/map.h"

typedef struct readout {
    /* Outputs × width, as files hold them: for whitened features if the map stores its whitening,
     * and otherwise for raw ones. */
    dense slopes;
    double *intercepts;
    dense raw_slopes; /* rows of map_step(), zero-padded; set by readout_fold */
} readout;

readout readout_new(job *work, const feature_map *map, size_t outputs);
void readout_free(readout *layer);

/* Zeroed rows of map_step() in scratch memory. */
dense raw_slopes_scratch(job *work, const feature_map *map, size_t outputs);
/* raw = slopes·whiteningᵀ, or a copy without a whitening. */
void fold_slopes(job *work, dense whitening, dense slopes, dense raw);

/* Takes slopes for raw features, or for whitened ones given the whitening that was used, and
 * intercepts at the raw features' `centre`. */
void readout_assign(job *work, readout *layer, const feature_map *map, dense whitening,
                    dense slopes, const double *centre, const double *centred_intercepts);
/* Derives raw_slopes, the same way after a fit and after a load. */
void readout_fold(job *work, readout *layer, const feature_map *map);

void readout_check_finite(job *work, const readout *layer);

/* Writes raw.rows × outputs scores. */
bool readout_scores(job *work, const readout *layer, dense raw, double *scores);

/* The same for the rows from `first` on, on all threads. The scores lie side by side. */
void readout_score_rows(job *work, const readout *layer, const feature_map *map,
                        const dataset *rows, size_t first, dense scores);

#endif
