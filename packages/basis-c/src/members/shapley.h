/* Shapley values of a game among n players, which share out v(all) − v(none):
 *
 *     φ_p = Σ |S|!·(n − |S| − 1)!/n! · (v(S with p) − v(S)),    over the sets S that lack p.
 *
 * Here a player is a column, and v(S) is a member's score for a row that has its own cells in the
 * columns S and typical cells in the others.
 */
#ifndef BASIS_MEMBERS_SHAPLEY_H
#define BASIS_MEMBERS_SHAPLEY_H

#include "linalg/dense.h"

enum { MAX_EXACT_PLAYERS = 6 };

/* Row S of `worth` is v(S) for each output, where bit p of S stands for columns[p]. Adds φ_p to
 * that row of `contributions`. */
void shapley_add(dense worth, const size_t *columns, size_t players, dense contributions);

#endif
