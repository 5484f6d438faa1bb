/* The JSON through which the bindings learn symbolic names and facts. basis_sym.h lists the keys.
 */
#ifndef BASIS_API_SYM_DESCRIBE_H
#define BASIS_API_SYM_DESCRIBE_H

#include "base/bytes.h"
#include "symbolic/fitting/stepping.h"

void sym_describe_kind(writer *out, basis_kind kind);
void sym_describe_model(writer *out, const basis_sym_model *model);
void sym_describe_search(writer *out, const basis_sym_search *search);

#endif
