/* What a fit of the default model tried and noticed, beside the scores in its profile. */
#ifndef BASIS_RESPONSE_REPORT_H
#define BASIS_RESPONSE_REPORT_H

#include "members/horizon.h"

enum { MAX_LEARNER_NAME = 31 };

typedef struct tried_model {
    char name[MAX_LEARNER_NAME + 1];
    size_t first_output;
    horizon_side side;
    double weight, error; /* the error is held out, and in the profile's measure */
} tried_model;

/* Payloads store these numbers. */
typedef enum {
    NOTE_ONE_MAP,
    NOTE_STRAY_TARGETS,
    NOTE_ROW_ID,
    NOTE_LEAK,
    NOTE_NO_SKILL,
    NOTE_RARE_CLASSES,
    NOTE_TOTALS_ROW,
    NOTE_EMPTY_COLUMN,
    NOTE_CONSTANT_COLUMN,
    NOTE_UNIQUE_COLUMN,
    NOTE_IDLE_COLUMNS,
    NOTE_KINDS
} note_kind;

/* A note holds no text, so it cannot quote a cell. */
typedef struct note {
    note_kind kind;
    size_t column; /* counted from 1, or 0 for none */
    size_t count;
} note;

/* Zeroed for one map, and for a file that an older release wrote. */
typedef struct fit_report {
    double *baselines;    /* the best constant's errors, as many as the profile has held-out ones */
    double tweedie_power; /* 0 under any other loss */
    size_t model_count, note_count;
    tried_model *models;
    note *notes;
} fit_report;

void report_add_model(job *work, fit_report *report, tried_model added);
void report_add_note(job *work, fit_report *report, note added);
/* NULL if it has none of this kind on this column. */
note *report_find_note(const fit_report *report, note_kind kind, size_t column);
void report_free(fit_report *report);

/* The sections RPRT and TWDE, unless the report is zeroed. `errors` is the number of baselines. */
void report_write(writer *out, const fit_report *report, size_t errors);
void report_read(sections *all, const schema *table, size_t outputs, size_t errors,
                 fit_report *report);

#endif
