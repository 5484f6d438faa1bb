/* The steps of the local search. Each takes a simplified sketch and leaves one. */
#ifndef BASIS_TREE_SEARCH_MOVES_H
#define BASIS_TREE_SEARCH_MOVES_H

#include "symbolic/tree_search/library.h"
#include "symbolic/tree_search/tariff.h"

/* Where, and by what standard, sketches are judged. */
typedef struct arena {
    const sample *rows;
    const library *atoms;
    operator_choice operators;
    tariff price;
    int max_nodes;
    double least_gain; /* at which a fit stops */
} arena;

/* Lower is better. */
static inline double arena_score(const arena *a, const sketch *s) {
    double excess = s->nodes > a->max_nodes ? s->nodes - a->max_nodes : 0;
    return misfit(a->rows->loss, s->loss) + tariff_total(a->price, s->complexity) + 30 * excess;
}

/* A random term, column or factor other than part 0; −1 if there is none. */
int draw_part(lab *l, const sketch *s, part_kind kind);

/* A monomial that may be the argument of a function. */
typedef struct motif {
    double exponents[MAX_COLUMNS];
} motif;

/* From the sketch, from the donor, or at random. */
motif draw_motif(lab *l, const sketch *s, const sketch *donor);
/* Multiplies a term by a random familiar function of the motif, without packing. */
void times_profile(lab *l, const arena *a, sketch *s, int term, const motif *m);

/* These change the structure, and leave the constants roughly fitted. */

/* Inserts one of the atoms that promise most. */
void move_grow(lab *l, const arena *a, sketch *s);
/* A random edit; `donor` may give a term. */
void move_mutate(lab *l, const arena *a, sketch *s, const sketch *donor);
/* Applies times_profile, and frees the term's exponents of the motif's columns. */
void move_profile(lab *l, const arena *a, sketch *s, int term, const motif *m);
/* Removes a random term or factor. */
void move_drop(lab *l, const arena *a, sketch *s);

/* Frees the exponents, and gives every term a chance at every column in use. Fits nothing. */
void move_loosen(lab *l, const arena *a, sketch *s);
/* Fits, simplifies and measures. */
void move_settle(lab *l, const arena *a, sketch *s, int steps);
/* Drops terms and rounds exponents while that improves the score, then shortens. */
void move_trim(lab *l, const arena *a, sketch *s);

/* Starting points, on a sample of one tile. */

/* The monomial that best explains log|y|, with its exponents loose or rounded. */
void start_power_law(lab *l, const sample *rows, sketch *s, bool rounded);
/* A few atoms that explain a transform of y; false if there is none. The first SPARSE_PLANS plans
 * are the most common forms, and any other number draws one at random. */
enum { SPARSE_PLANS = 17 };
bool start_sparse(lab *l, const arena *a, sketch *s, size_t number);

#endif
