/* A plain tree in SYM1. The payload spells a^b as exp(b·log a), and the manifest's metadata says
 *
 *     "unguarded": [[the exp nodes that stand for powers], ... a list per formula].
 *
 * With that, this reader gives the plain trees back. wlearn-sym ignores it, and applies its guards.
 */
#ifndef BASIS_SYMBOLIC_FILES_UNGUARDED_H
#define BASIS_SYMBOLIC_FILES_UNGUARDED_H

#include "base/bytes.h"
#include "symbolic/model/sym_model.h"

/* The tree as SYM1 stores it, and as wlearn-sym evaluates it. False if that is too large. */
bool spell_for_sym1(const tree_formula *plain, tree_formula *stored);

/* Writes nothing unless the model has plain trees in SYM1. */
void unguarded_write(writer *out, const basis_sym_model *model);
/* For a model that was read from SYM1. It changes the values, so a faulty list is refused. */
void unguarded_read(job *work, const entry *metadata, basis_sym_model *model);

#endif
