/* What proposals are made from: the settings, and a sample small enough to try many terms on. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_GUIDE_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_GUIDE_H

#include "symbolic/family_search/readout.h"
#include "symbolic/model/settings.h"

enum { GUIDE_ROWS = 2 * FAMILY_TILE };

typedef struct guide {
    family_rows training, sample; /* the sample has at most GUIDE_ROWS of the training rows */
    size_t terms;
    unsigned operators;
    bool hierarchical, scale_aware;
    double ridge, penalty;
    double *memory;
} guide;

/* Borrows the arrays of `training`, whose targets are standardised. */
bool guide_open(job *work, guide *from, const sym_settings *set, const family_rows *training,
                double penalty);
void guide_free(guide *from);

/* The whole sample, with room in scratch memory for a formula's terms. */
family_block guide_block(job *work, const guide *from);

typedef struct source_scale {
    double mean, spread;
} source_scale;

/* Of a source on the sample; 0 and 1 unless the search is aware of scales. */
source_scale guide_scale(const guide *from, const family_block *block, size_t source);
/* For each unary term, that of its source. */
void guide_scales(job *work, const guide *from, const family_formula *formula,
                  source_scale *scales);

/* Adds slope·(a − mean) / spread + shift to the argument of a unary term, if float32 can hold the
 * result. */
void move_argument(family_term *term, source_scale scale, double slope, double shift);

#endif
