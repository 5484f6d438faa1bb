/* Texts that a person would read as a number or a date. Their values are never guessed: "1,234"
 * and "01/02/2024" each have two. */
#ifndef BASIS_DATA_SPELLINGS_H
#define BASIS_DATA_SPELLINGS_H

#include "base/text.h"

/* Both take a trimmed text. */
bool reads_as_number(slice text);
bool reads_as_date(slice text);

#endif
