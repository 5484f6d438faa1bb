/* One spelling for texts that a reader takes to be the same. */
#ifndef BASIS_BASE_FOLDING_H
#define BASIS_BASE_FOLDING_H

#include "base/text.h"

/* Folding makes a text at most this many times as long. */
enum { FOLD_GROWTH = 1 };

/* Writes the text with Latin, Greek and Cyrillic letters in lower case, and full-width ASCII as
 * plain. In those scripts, kana and Hangul, a letter and the marks after it become one character,
 * so that Unicode's forms NFD and NFC agree. Returns the length, which is never greater. */
size_t slice_fold(slice text, char *folded);

#endif
