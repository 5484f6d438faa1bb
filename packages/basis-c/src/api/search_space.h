/* What wlearn's AutoML should try, as JSON. */
#ifndef BASIS_API_SEARCH_SPACE_H
#define BASIS_API_SEARCH_SPACE_H

#include "base/bytes.h"

void write_search_space(writer *out, basis_kind kind);
void write_portfolio(writer *out, basis_kind kind);

#endif
