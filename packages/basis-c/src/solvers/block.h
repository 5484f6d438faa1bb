/* A block of rows on its way into a summary. All its arrays are scratch memory. */
#ifndef BASIS_SOLVERS_BLOCK_H
#define BASIS_SOLVERS_BLOCK_H

#include "solvers/summary.h"

/* A map's units in the working precision. Float32 measures inputs from an origin among them. */
typedef struct working_map {
    const feature_map *map;
    panels packed;
    double *origin;
    arithmetic mode;
} working_map;

working_map working_map_for(job *work, const feature_map *map, arithmetic mode,
                            const dataset *rows);

typedef struct block {
    const working_map *source;
    summary *sums;
    panels features;
    panels rounded; /* the same in float32, if only their products are */
    double *inputs;
    float *single_inputs;
    dense tail;              /* direct links and targets, measured from the summary's origin */
    double *weights, *roots; /* NULL without weights */
    double weight;
} block;

block block_new(job *work, const working_map *source, summary *sums, bool weighted, size_t rows);
void block_read(job *work, block *b, const dataset *rows, size_t first, size_t count);
/* One panel of [raw features | targets], not yet centred. */
void block_expand_panel(job *work, const block *b, size_t index);
/* Expands, centres and weights every panel, and moves the summary's mean. */
void block_prepare(job *work, block *b);

#endif
