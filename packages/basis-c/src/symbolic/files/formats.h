/* The payload formats. A reader validates model->payload and fills in the rest of the model,
 * except for labels that the payload lacks. docs/symbolic-formats.md describes them. */
#ifndef BASIS_SYMBOLIC_FILES_FORMATS_H
#define BASIS_SYMBOLIC_FILES_FORMATS_H

#include "base/bytes.h"
#include "symbolic/model/sym_model.h"

enum { SYM1_SETTINGS_BYTES = 184, SYM2_HEADER_BYTES = 44 };

/* SYM1 if `guarded`, and otherwise SYM3. See also unguarded.h. */
bool trees_read(job *work, basis_sym_model *model, bool guarded);
/* SYM1's record of the settings, which readers skip: a new one, or a model's; NULL for SYM3. */
void sym1_write_settings(writer *out, const sym_settings *set, size_t class_count, double penalty);
const uint8_t *sym1_settings_of(const basis_sym_model *model);
/* A whole model from a draft that lacks its payload: SYM1 given that record, and otherwise SYM3. */
basis_sym_model *model_from_trees(job *work, const basis_sym_model *draft,
                                  const uint8_t *sym1_settings);

/* A model's standard errors and constants' names, which the payloads have no room for, as members
 * of the manifest's metadata. */
void constants_write(writer *out, const basis_sym_model *model);
void constants_read(job *work, const entry *metadata, basis_sym_model *model);
/* The levels of constants such as k[run], likewise. They decide the values, so levels_check refuses
 * a model whose formulas read other levels than its constants have. */
void levels_write(writer *out, const constant_names *known);
bool levels_read(const entry *lists, size_t inputs, constant_names *known);
void levels_check(job *work, const basis_sym_model *model);
/* What a tree regressor's intervals need, likewise. Read it once the fitted constants are known. */
void uncertainty_write(writer *out, const basis_sym_model *model);
void uncertainty_read(job *work, const entry *list, basis_sym_model *model);

bool sym2_read(job *work, basis_sym_model *model);
/* The header is to be followed by each head. */
void sym2_write_header(writer *out, const sym_settings *set, size_t inputs, size_t class_count,
                       double penalty);
void sym2_write_head(writer *out, const family_head *head);

/* Reads back a payload that was just written, and frees the writer's bytes. */
basis_sym_model *model_from_written(writer *out, sym_selection selected,
                                    const double classes[SYM_MAX_CLASSES]);

/* What SYM2 and legacy files share: a candidate as (a, b, op, p0, p1, coefficient) per term, then
 * bias, training loss, held-out loss, complexity, objective and generation. */
enum { TERM_VALUES = 6, CANDIDATE_VALUES = 6 };
bool candidate_from_values(job *work, const basis_sym_model *model, const double *values,
                           size_t terms, family_formula *formula);

/* Fails unless the value is a whole number in the range. */
bool payload_check_range(job *work, const char *name, double value, double low, double high);
/* Checks the magic, and reads the version after it; 0 after a failure. */
uint32_t payload_read_version(reader *in, const char *magic, uint32_t first, uint32_t last);
bool payload_check_end(const reader *in);

#endif
