/* Reading a request's options and checks, and answering each check. */
#ifndef BASIS_SYMBOLIC_VERIFY_REQUEST_H
#define BASIS_SYMBOLIC_VERIFY_REQUEST_H

#include "base/bytes.h"
#include "basis_sym.h"

void verify_request(writer *out, const basis_document *formula, const basis_document *options,
                    bool for_solver);

#endif
