/* Small terms, enumerated and evaluated once, from which formulas are grown. */
#ifndef BASIS_TREE_SEARCH_LIBRARY_H
#define BASIS_TREE_SEARCH_LIBRARY_H

#include "symbolic/tree_search/evaluator.h"

enum { MAX_DEGREE = 6 };

/* Columns, each listed once per unit of its exponent: j + 1 to multiply, −(j + 1) to divide, and
 * then zeros. */
typedef struct monomial {
    int8_t columns[MAX_DEGREE];
} monomial;

/* front · f(a·first + b·second + offset), or only `front` if the function is PART_TERM. */
typedef struct atom {
    part_kind function;
    monomial front, first, second;
    double a, b, offset;
} atom;

typedef struct atom_range {
    int first, count;
} atom_range;

typedef struct library {
    int count, capacity;
    atom *atoms;
    double *values, *squares; /* by tile, then by atom, then by row */
    /* By degree, the sum of the exponents' sizes. Ratios have a negative exponent. */
    atom_range polynomials[MAX_DEGREE + 1], ratios[MAX_DEGREE + 1];
    atom_range functions; /* roots, logarithms, steps and so on of single columns and pairs */
    atom_range products;  /* monomials times functions */
    atom_range column_waves,
        waves; /* sines and cosines on a grid of frequencies; of combined columns */
} library;

/* A `broad` library is larger, and meant for a sample of one tile. */
bool library_build(evaluator *ev, library *atoms, const sample *rows, bool broad);
void library_free(library *atoms);

/* Multiplies a term by an atom, whose inner constants start frozen. */
void expression_times_atom(expression *s, int term, const atom *a);

/* Where an atom t might go: added to a factor's sum, or as a term's new factor 1 + c·t. */
typedef struct opening {
    int site;
    atom_range atoms;
} opening;

typedef struct insertion {
    int site, atom;
    double coefficient;
    double merit; /* the expected fall in misfit, less the price of the atom */
} insertion;

enum { MAX_OPENINGS = 8, SHORTLIST = 4 };

/* Lists the best insertions, the best first, and returns their number. */
int screen_atoms(evaluator *ev, const sample *rows, const library *atoms, const expression *s,
                 const opening *openings, int count, double price, insertion *shortlist);

#endif
