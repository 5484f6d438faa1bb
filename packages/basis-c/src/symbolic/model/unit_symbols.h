/* What the symbols of SI, and those in common use beside them, stand for. */
#ifndef BASIS_SYMBOLIC_MODEL_UNIT_SYMBOLS_H
#define BASIS_SYMBOLIC_MODEL_UNIT_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

enum { SI_DIMENSIONS = 7 };

typedef struct unit_meaning {
    double size;                  /* in SI's units; 0 if the symbol is not known */
    int8_t powers[SI_DIMENSIONS]; /* of kg, m, s, A, K, mol and cd */
} unit_meaning;

/* A whole symbol comes before a prefix: min is a minute, and Pa a pascal. */
unit_meaning meaning_of_symbol(const char *symbol);

#endif
