/* One spelling for texts that a reader takes to be the same, and the characters that make words. */
#ifndef BASIS_BASE_FOLDING_H
#define BASIS_BASE_FOLDING_H

#include "base/text.h"

/* Folding makes a text at most this many times as long. */
enum { FOLD_GROWTH = 3 };

/* Writes the text without letter case, and with its marks apart from their letters and in one order
 * (Unicode's canonical caseless match), into room for FOLD_GROWTH times its length. Beyond that,
 * full-width and half-width forms become the usual ones, the Turkish İ and ı become i, and Hangul
 * stays in syllables. Bytes that are not UTF-8 stay as they are. ASCII does not grow, and the time
 * is linear. */
slice slice_fold(slice text, char *room);

typedef enum {
    CHARACTER_SEPARATOR, /* spaces, punctuation, symbols and NO_CHARACTER */
    CHARACTER_OF_WORD,   /* letters, marks and digits */
    CHARACTER_UNSPACED   /* the letters and marks of Han, kana, Thai and the like */
} character_class;

character_class character_class_of(int32_t point);

#endif
