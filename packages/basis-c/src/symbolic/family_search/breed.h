/* New candidates, from nothing or from parents. */
#ifndef BASIS_SYMBOLIC_FAMILY_SEARCH_BREED_H
#define BASIS_SYMBOLIC_FAMILY_SEARCH_BREED_H

#include "symbolic/family_search/grow.h"

void breed_immigrant(job *work, const guide *from, random_stream *stream, family_formula *child);
/* Mixes in the mate's terms unless it is NULL, and replaces some terms if `mutate` is set. With
 * neither, only constants change. */
void breed_child(job *work, const guide *from, random_stream *stream, const family_formula *parent,
                 const family_formula *mate, bool mutate, family_formula *child);

/* Equal for formulas with the same operators on the same sources, in any order. */
uint64_t structure_hash(const family_formula *formula, size_t inputs);

#endif
