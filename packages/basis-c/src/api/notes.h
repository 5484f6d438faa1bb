/* The wording of the notes that a report and a check give, as JSON. */
#ifndef BASIS_API_NOTES_H
#define BASIS_API_NOTES_H

#include "model/check.h"

void describe_note(writer *out, const schema *table, note of);

/* As basis_check gives them. */
void describe_changes(writer *out, const schema *table, changes found);

#endif
