/* Tagged sections in a fixed order, some optional, of which BAS3 and BAS4 are made. */
#ifndef BASIS_SECTIONS_SECTIONS_H
#define BASIS_SECTIONS_SECTIONS_H

#include "base/bytes.h"
#include "base/text.h"
#include "linalg/dense.h"
#include "params/document.h"

enum { TAG_BYTES = 4 };

/* Returns where the body starts, for end_section to fill in its length. */
size_t begin_section(writer *out, const char *tag);
void end_section(writer *out, size_t start);
/* A whole section, or nothing for a matrix that is not there. */
void write_matrix(writer *out, const char *tag, dense matrix);
/* A whole section, from a document that is then freed. */
void write_document(writer *out, const char *tag, basis_document *document);
void write_slice(writer *out, slice text);

/* The payload, and the body of the section that was opened last. */
typedef struct sections {
    reader *in, body;
} sections;

/* Fails unless the last body was read to its end. */
void close_section(sections *all);
/* Opens the next section if it has this tag. */
bool open_optional(sections *all, const char *tag);
bool open_required(sections *all, const char *tag);
/* The caller frees it. Its value is complete unless the job has failed. */
basis_document *read_document(reader *in);
/* Fails unless these bytes are how the document, which is then freed, would be written. */
void require_written_as(reader bytes, basis_document *document);
/* UTF-8 that lies in the payload. */
slice read_slice(reader *in);

/* A u32 that must be below `bound`; 0 after a failure. */
size_t read_below(reader *in, size_t bound, const char *name);
/* A count of items that take at least `bytes` each, and so must fit in what remains. */
size_t read_count(reader *in, size_t bytes);
double read_finite(reader *in, const char *name);
/* The size of an error: finite and not negative, or NAN if it is unknown. */
double read_error(reader *in);
void require_valid(reader *in, bool valid, const char *name);
void require_positive(job *work, const double *values, size_t count, const char *name);

/* Multiples of `step` as varints, of 2n for n ≥ 0 and −2n − 1 below; or with a step of 0, float32.
 */
void write_short_values(writer *out, const double *values, size_t count, double step);
void read_short_values(reader *in, double *values, size_t count, double step);

double read_short_step(reader *in);
#endif
