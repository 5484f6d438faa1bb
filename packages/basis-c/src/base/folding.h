/* One spelling for texts that a reader takes to be the same. */
#ifndef BASIS_BASE_FOLDING_H
#define BASIS_BASE_FOLDING_H

#include "base/text.h"

/* Writes the text with Latin, Greek and Cyrillic letters in lower case, and full-width ASCII as
 * plain. In those scripts, kana and Hangul, a letter and the marks after it become one character,
 * so that Unicode's forms NFD and NFC agree. Returns the length, which is never greater. */
size_t slice_fold(slice text, char *folded);

#endif
