/* What the default model's members and spreads are made of. A reader checks every column, level
 * and order against the schema, and leaves what it has made for the caller to free. */
#ifndef BASIS_FILES_PIECES_H
#define BASIS_FILES_PIECES_H

#include "base/bytes.h"
#include "members/doubt.h"
#include "members/member.h"

/* A u32 that must be below `bound`; 0 after a failure. */
size_t read_below(reader *in, size_t bound, const char *name);
/* A count of items that take at least `bytes` each, and so must fit in what remains. */
size_t read_count(reader *in, size_t bytes);
double read_finite(reader *in, const char *name);
void require_valid(reader *in, bool valid, const char *name);

/* 16-bit multiples of `step`, or with a step of 0, float32. */
void write_short_values(writer *out, const double *values, size_t count, double step);
void read_short_values(reader *in, double *values, size_t count, double step);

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
