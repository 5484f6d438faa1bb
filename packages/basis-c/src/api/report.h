#ifndef BASIS_API_REPORT_H
#define BASIS_API_REPORT_H

#include "model/model.h"

/* As basis_report gives it. */
void describe_report(writer *out, const basis_model *model);

#endif
