/* Tuning p0 and p1 of one candidate in rounds of trials, which the scorer judges like any other
 * candidates. Only gains are kept.
 *
 * A coordinate trial moves the slope or the shift of one unary term's argument, up or down, by a
 * step that doubles after a gain and shrinks otherwise. A pass is
 *   sequential  each coordinate in turn, one trial at a time
 *   batched     all coordinate trials from one start, then random joint moves up to the batch size
 *   lm          a Levenberg–Marquardt step on the training rows at each of several dampings
 */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_POLISH_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_POLISH_H

#include "base/random.h"
#include "symbolic/family_search/guide.h"
#include "symbolic/family_search/ranking.h"

enum { MAX_POLISH_TRIALS = 512 };

typedef struct polisher {
    family_formula best;
    enum { POLISH_SEQUENTIAL, POLISH_BATCHED, POLISH_NEWTON } method;
    size_t passes_left, batch_size;
    random_stream stream;

    size_t coordinates, cursor;     /* the cursor counts two trials to a coordinate */
    size_t terms[FAMILY_MAX_TERMS]; /* the unary ones; each has two coordinates */
    source_scale scales[FAMILY_MAX_TERMS];
    double steps[2 * FAMILY_MAX_TERMS];
} polisher;

void polish_start(job *work, polisher *polish, const guide *from, const sym_settings *set,
                  const family_formula *formula);
/* Writes the next round and returns its size; 0 when polish->best is final. */
size_t polish_propose(job *work, polisher *polish, const guide *from, family_formula *trials);
void polish_accept(polisher *polish, const tie_rule *rule, const family_formula *trials,
                   size_t count);

#endif
