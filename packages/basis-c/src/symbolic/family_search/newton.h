/* Levenberg–Marquardt steps for the constants inside unary terms.
 *
 * With f = bias + Σ c_t·term_t at its best c, and J the derivatives of f by the free constants
 * (found in reverse through the terms), a step δ minimises
 *     ‖bias′ + terms·c′ + J·δ − y‖² + ridge·‖c′‖² + damping·Σ ‖J_k‖²·δ_k²,
 * so the coefficients are projected out. One factorisation serves every damping. No step moves a
 * term's argument far, since a term of little weight would otherwise leap to fit noise.
 */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_NEWTON_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_NEWTON_H

#include "symbolic/family_search/guide.h"

typedef struct linearised {
    family_formula at; /* with its readout and training loss on the rows */
    source_scale scales[FAMILY_MAX_TERMS];
    size_t slope_column[FAMILY_MAX_TERMS], shift_column[FAMILY_MAX_TERMS]; /* 0 if held fixed */
    centred_factor factor; /* of [terms, J, y], in scratch memory */
    double ridge;
} linearised;

/* For a tile whose terms are filled: fills the columns of J. `adjoints` has room for as many terms.
 */
void newton_derivatives(const linearised *model, const family_block *tile, double *adjoints);
/* Frees the constants of the last `most_terms` unary terms; with keep_plain, not a p0 of 1 or a p1
 * of 0. False if no step can be taken. */
bool newton_linearise(job *work, const guide *from, const family_rows *rows,
                      const family_formula *formula, size_t most_terms, bool keep_plain,
                      linearised *model);
bool newton_step(job *work, const linearised *model, double damping, family_formula *moved);

/* Takes up to that many steps on the guide's sample, each only if it lowers the loss there. */
void newton_descend(job *work, const guide *from, bool keep_plain, size_t steps,
                    family_formula *formula);

#endif
