#ifndef BASIS_API_REPORT_H
#define BASIS_API_REPORT_H

#include "model/check.h"

/* As basis_report gives it. */
void describe_report(writer *out, const basis_model *model);

/* As basis_check gives them. */
void describe_changes(writer *out, const schema *table, changes found);

#endif
