#include "ensemble/row_ids.h"

#include <string.h>

#include "data/matrix.h"

/* A sorted column is fine if it has more distinct values than this share of the rows. A coarse one
 * has long runs of equal values, within which the row number may still tell the time. */
static const double FINE_SHARE = 0.1;
/* The z-score of the gain at which the row number is kept. */
static const double GAIN_Z = 3;
/* The z-score at which another column surely predicts y, even if it is the best of hundreds. */
static const double CLEAR_Z = 5;
/* Beside a sorted column that is fine or has gaps, the row number gains a little just by ranking
 * the rows more finely. It is then kept only if it cuts the held-out loss to this share. */
static const double MOST_FINE_LOSS = 0.5;
/* In a sorted column, one step in this many may go the wrong way, such as to a code for "unknown".
 */
enum { STEPS_PER_EXCEPTION = 10 };

/* How a column runs down the caller's rows. */
typedef struct course {
    size_t rises, falls;
} course;

static course course_of(const dataset *given, size_t column) {
    course found = {0};
    double last = NAN;
    for (size_t i = 0; i < given->rows; i++) {
        double cell = dataset_cell(given, i, column);
        found.rises += cell > last;
        found.falls += cell < last;
        last = isnan(cell) ? last : cell;
    }
    return found;
}

/* Whole numbers that rise with every row. */
static bool counts_rows(const training_set *w, const training_variable *of) {
    const dataset *given = w->all_rows;
    bool counts = of->of.kind == VARIABLE_NUMBER && given->roles->time != of->of.column + 1 &&
                  !of->direction && !column_is_time(&given->schema->column[of->of.column]);
    for (size_t i = 0; i < given->rows && counts; i++) {
        double cell = dataset_cell(given, i, of->of.column);
        counts =
            cell == floor(cell) && (i == 0 || cell > dataset_cell(given, i - 1, of->of.column));
    }
    return counts;
}

typedef enum { UNSORTED, COARSELY_SORTED, FINELY_SORTED } sorting;

static sorting sorting_of(const training_set *w, const training_variable *of) {
    course run = course_of(w->all_rows, of->of.column);
    size_t steps = run.rises + run.falls, rows = w->all_rows->rows;
    /* Levels are sorted if each comes in one run. */
    bool sorted = of->levels ? steps <= of->levels && 2 * steps < rows
                             : STEPS_PER_EXCEPTION * min_size(run.rises, run.falls) < steps;
    bool fine = of->gaps || (double)steps > FINE_SHARE * (double)rows;
    return !sorted ? UNSORTED : fine ? FINELY_SORTED : COARSELY_SORTED;
}

static sorting finest_sorting(job *work, const training_set *w) {
    sorting finest = UNSORTED;
    for (size_t v = 0; v < w->count && job_poll(work); v++) {
        const training_variable *of = &w->variables[v];
        sorting own =
            of->of.kind <= VARIABLE_LEVEL && !counts_rows(w, of) ? sorting_of(w, of) : UNSORTED;
        finest = own > finest ? own : finest;
    }
    return finest;
}

/* Each class comes in one run, or y never turns back. */
static bool is_sorted_by_target(const training_set *w) {
    const dataset *given = w->all_rows;
    course run = {0};
    double last = NAN;
    for (size_t i = 0; i < given->rows; i++) {
        double y = given->classes
                       ? (double)dataset_class(given, i)
                       : matrix_at(given->y, dataset_source_row(given, i), w->first_output);
        run.rises += y > last;
        run.falls += y < last;
        last = y;
    }
    return given->classes ? run.rises + run.falls < given->outputs : !run.rises != !run.falls;
}

static bool has_clear_effect(const training_set *w, const additive_model *effects) {
    bool any = false;
    for (size_t v = 0; v < w->count; v++)
        any |= sqrt(effects->evidence[v]) > CLEAR_Z;
    return any;
}

/* Whether the row number says more than the order of the rows. If that is the order of y, the
 * number is taken for a rising series' time only if nothing else predicts y. */
static bool is_needed(const training_set *w, const training_set *rest, sorting order,
                      const additive_model *with, const additive_model *without) {
    if (order == UNSORTED)
        return !has_clear_effect(rest, without);
    return effects_gain(w, without, with) > GAIN_Z &&
           (order == COARSELY_SORTED ||
            effects_held_out_loss(w, with) < MOST_FINE_LOSS * effects_held_out_loss(w, without));
}

additive_model drop_row_id(job *work, training_set *w, additive_model effects, fit_report *report) {
    size_t id = 0;
    while (id < w->count && !counts_rows(w, &w->variables[id]))
        id++;
    if (id == w->count || !w->on.split.count)
        return effects;
    sorting order = finest_sorting(work, w);
    if (order == UNSORTED && (w->count == 1 || !is_sorted_by_target(w)))
        return effects;
    training_set rest = *w;
    rest.variables = scratch_new(work, w->count + SPARE_VARIABLES, 1, sizeof *rest.variables);
    rest.count = 0;
    for (size_t v = 0; v < w->count && rest.variables; v++)
        if (!counts_rows(w, &w->variables[v]))
            rest.variables[rest.count++] = w->variables[v];
    additive_model plain = job_ok(work) ? fit_effects(work, &rest) : (additive_model){0};
    bool kept = !job_ok(work) || is_needed(w, &rest, order, &effects, &plain);
    effects_free(kept ? &plain.terms : &effects.terms);
    if (kept)
        return effects;
    report_add_note(work, report,
                    (note){NOTE_ROW_ID, w->variables[id].of.column + 1, w->count - rest.count});
    *w = rest;
    return plain;
}

static bool is_used(const training_set *w, const additive_model *effects, size_t id) {
    size_t column = w->variables[id].of.column;
    for (size_t v = 0; v < w->count; v++)
        if (v != id && (variable_column(&w->variables[v].of, 0) == column ||
                        variable_column(&w->variables[v].of, 1) == column))
            return true;
    return sqrt(effects->evidence[id]) > GAIN_Z;
}

void drop_idle_row_id(training_set *w, additive_model *effects) {
    for (size_t v = w->count; v-- > 0 && w->count > 1 && w->on.split.count;)
        if (counts_rows(w, &w->variables[v]) && !is_used(w, effects, v)) {
            size_t later = --w->count - v;
            memmove(w->variables + v, w->variables + v + 1, later * sizeof *w->variables);
            memmove(effects->evidence + v, effects->evidence + v + 1, later * sizeof(double));
        }
}
