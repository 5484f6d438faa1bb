/* The three payload formats. A reader validates model->payload and fills in the rest of the model,
 * except for labels that the payload lacks. docs/symbolic-formats.md describes them. */
#ifndef BASIS_SYMBOLIC_FILES_FORMATS_H
#define BASIS_SYMBOLIC_FILES_FORMATS_H

#include "base/bytes.h"
#include "symbolic/model/sym_model.h"

enum { SYM1_HEADER_BYTES = 216, SYM2_HEADER_BYTES = 44 };

bool sym1_read(job *work, basis_sym_model *model);
/* The header is to be followed by the outputs, and then the frontier. */
void sym1_write_header(writer *out, const sym_settings *set, size_t inputs, size_t class_count,
                       size_t outputs, size_t frontier_count, double penalty);
void sym1_write_formula(writer *out, const tree_formula *formula);

bool sym2_read(job *work, basis_sym_model *model);
/* The header is to be followed by each head. */
void sym2_write_header(writer *out, const sym_settings *set, size_t inputs, size_t class_count,
                       double penalty);
void sym2_write_head(writer *out, const family_head *head);

/* Reads back a SYM1 or SYM2 payload that was just written, and frees the writer's bytes. */
basis_sym_model *model_from_written(writer *out, sym_selection selected,
                                    const double classes[SYM_MAX_CLASSES]);

bool legacy_read(job *work, basis_sym_model *model, const entry *parsed);

/* What SYM2 and legacy files share: a candidate as (a, b, op, p0, p1, coefficient) per term, then
 * bias, training loss, held-out loss, complexity, objective and generation. */
enum { TERM_VALUES = 6, CANDIDATE_VALUES = 6 };
bool candidate_from_values(job *work, const basis_sym_model *model, const double *values,
                           size_t terms, family_formula *formula);

/* Fails unless the value is a whole number in the range. */
bool payload_check_range(job *work, const char *name, double value, double low, double high);
bool payload_check_start(reader *in, const char *magic, uint32_t version);
bool payload_check_end(const reader *in);

#endif
