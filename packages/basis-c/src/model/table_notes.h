/* What the training table shows by itself, before any model is fitted to it. */
#ifndef BASIS_MODEL_TABLE_NOTES_H
#define BASIS_MODEL_TABLE_NOTES_H

#include "response/report.h"

/* The caller's row that holds the totals of the others, or SIZE_MAX if there is none. */
size_t find_totals_row(job *work, const dataset *rows);

/* Notes the columns that say nothing, and the classes that have too few rows. */
void note_table(job *work, const dataset *rows, fit_report *report);

#endif
