#include "api/notes.h"

#include <stdio.h>

#include "api/describe.h"
#include "base/json.h"

/* The column counts from 1, and 0 is none. */
static void add_any_note(writer *out, const schema *table, const char *kind, size_t column,
                         size_t count, const char *message) {
    json_raw(out, NULL, "{");
    json_text(out, "kind", kind);
    if (column)
        describe_column_name(out, "column", table, column - 1);
    else
        json_raw(out, "column", "null");
    json_count(out, "count", count);
    json_text(out, "message", message);
    write_text(out, "}");
}

void describe_note(writer *out, const schema *table, note of) {
    static const struct {
        const char *kind, *message;
    } WORDS[NOTE_KINDS] = {
        [NOTE_ONE_MAP] =
            {"one_map",
             "This is one sampled map and not the default model, which is usually more accurate. "
             "Giving any of method, kernel, gamma, scale, alpha, readout, activation or sampling "
             "selects one map, and so do more than 256 outputs or classes."},
        [NOTE_STRAY_TARGETS] =
            {"stray_targets", "Some rows were left out, because their y lies far beyond all others "
                              "and their inputs do not explain it. Give a loss to fit them too."},
        [NOTE_ROW_ID] = {"row_id", "This column was left out. It numbers the rows of a sorted "
                                   "table, so it would mislead about new rows."},
        [NOTE_LEAK] = {"leak", "This column alone predicts y almost perfectly. If it is y in "
                               "another form, or is known only after y, drop it and fit again."},
        [NOTE_NO_SKILL] = {"no_skill",
                           "On held-out rows, the model is not clearly better than a constant. The "
                           "columns may say nothing about y, or the rows may be too few."},
        [NOTE_RARE_CLASSES] = {"rare_classes",
                               "Some classes have fewer than 10 rows, which is too few to learn "
                               "them. Merge them with others, or add rows."},
        [NOTE_TOTALS_ROW] = {"totals_row",
                             "One row was left out, because it holds the totals of the others."},
        [NOTE_EMPTY_COLUMN] = {"ignored", "This column was ignored, because it is empty."},
        [NOTE_CONSTANT_COLUMN] = {"ignored",
                                  "This column was ignored, because it is the same in every row."},
        [NOTE_UNIQUE_COLUMN] = {"ignored", "This column was ignored, because no two different rows "
                                           "share a value, as with names or ids."},
        [NOTE_IDLE_COLUMNS] = {"ignored",
                               "Many columns were ignored, because each is empty, is the same in "
                               "every row, or has no value that two rows share."},
    };
    add_any_note(out, table, WORDS[of.kind].kind, of.column, of.count, WORDS[of.kind].message);
}

static void add_change(writer *out, const schema *table, size_t rows, change of) {
    static const struct {
        const char *kind, *what, *advice;
    } WORDS[CHANGE_KINDS] = {
        [CHANGE_GAPS] = {"gaps", "is missing in", "Predictions for such rows are less accurate."},
        [CHANGE_NEW_LEVELS] = {"new_levels", "has a level that the model does not know in",
                               "See whether its codes or their spelling have changed."},
        [CHANGE_RANGE] = {"out_of_range", "lies outside its training range in",
                          "See whether its unit has changed, or a number stands for a gap."},
        [CHANGE_DATES] = {"far_dates", "lies far outside the training period in",
                          "Fit the model again on rows from nearer that time."},
        [CHANGE_SHIFT] = {"shift", "has shifted since training, by a change in about",
                          "The held-out score may not hold for these rows."},
    };
    char usual[64] = "", message[JOB_MESSAGE_SIZE];
    if (of.usual == 0 && of.kind == CHANGE_GAPS)
        snprintf(usual, sizeof usual, ", against none in training");
    else if (of.usual < 0.01)
        snprintf(usual, sizeof usual, ", against under 1%% in training");
    else if (!isnan(of.usual))
        snprintf(usual, sizeof usual, ", against %.0f%% in training", 100 * of.usual);
    snprintf(message, sizeof message, "This column %s %zu of %zu row%s%s. %s", WORDS[of.kind].what,
             of.count, rows, rows == 1 ? "" : "s", usual, WORDS[of.kind].advice);
    add_any_note(out, table, WORDS[of.kind].kind, of.column + 1, of.count, message);
}

void describe_changes(writer *out, const schema *table, changes found) {
    write_text(out, "{");
    json_count(out, "rows", found.rows);
    json_raw(out, "notes", "[");
    for (size_t k = 0; k < found.count; k++)
        add_change(out, table, found.rows, found.each[k]);
    write_text(out, "]}");
}
