/* A template's constant is any name that is not a column, so a slip would be fitted in silence. */
#ifndef BASIS_SYMBOLIC_TEMPLATES_MISSPELLING_H
#define BASIS_SYMBOLIC_TEMPLATES_MISSPELLING_H

#include "symbolic/model/names.h"

/* Whether a constant's name is too like a column's to be taken as meant. A column that the template
 * does not read elsewhere is the likelier to be meant. */
bool may_be_misspelt(const char *constant, const char *column, bool column_is_read);

#endif
