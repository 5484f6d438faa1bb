/* What the default model's members and spreads are made of. A reader checks every column, level
 * and order against the schema, and leaves what it has made for the caller to free. */
#ifndef BASIS_FILES_PIECES_H
#define BASIS_FILES_PIECES_H

#include "files/sections.h"
#include "members/doubt.h"
#include "members/member.h"

/* Multiples of `step` as varints, of 2n for n ≥ 0 and −2n − 1 below; or with a step of 0, float32.
 */
void write_short_values(writer *out, const double *values, size_t count, double step);
void read_short_values(reader *in, double *values, size_t count, double step);

/* Below 2²⁸. Seven bits a byte, the lowest first; a set top bit means that more follow. */
void write_varint(writer *out, uint32_t value);
uint32_t read_varint(reader *in);

void horizon_write(writer *out, const horizon *of);
horizon horizon_read(reader *in, const schema *table);
void doubts_write(writer *out, const doubts *all);
doubts doubts_read(reader *in, const schema *table);
void coordinates_write(writer *out, const coordinates *set);
coordinates coordinates_read(reader *in, const schema *table);
void effects_write(writer *out, const effect_sum *sum);
/* With `extra`, a term may read one number past the last column. */
effect_sum effects_read(reader *in, const schema *table, size_t outputs, bool extra);

#endif
