#include "model/roles.h"

#include "data/names.h"
#include "ensemble/settings.h"
#include "losses/loss.h"

/* Counted from 1, or 0 for none. */
static size_t named_in(job *work, const schema *table, const parameters *params, param_id id) {
    const entry *named = parameter_document(params, id);
    if (!named || named->type == BASIS_BOOLEAN)
        return 0;
    size_t c = schema_find_column(work, table, named, PARAM_RULES[id].name);
    const column_schema *column = &table->column[c];
    /* A column that has had only gaps, as in a stream's first batches, has no kind yet. */
    bool empty = column->has_gaps && column_has_levels(column) && !column->levels;
    bool suits = column_is_quantity(column) &&
                 (id == PARAM_TIME || (!column_is_time(column) && !column_has_levels(column)));
    if (!suits && !empty)
        job_reject(work, "%s is column %s, which is a %s; it must hold %s", PARAM_RULES[id].name,
                   phrase_of_column(table, c).text, kind_of(column)->name,
                   id == PARAM_TIME ? "dates or numbers" : "numbers or durations");
    return c + 1;
}

static void require_default_model(job *work, const parameters *params, param_id id,
                                  size_t outputs) {
    const entry *value = parameter_document(params, id);
    bool asks =
        value && value->type != BASIS_BOOLEAN && (value->type != BASIS_LIST || value->children);
    if (asks && !ensemble_is_wanted(&params->given, outputs))
        reject_one_map(work, PARAM_RULES[id].name);
}

bool roles_attach(job *work, const parameters *params, dataset *rows) {
    const schema *table = rows->schema;
    require_default_model(work, params, PARAM_TEXT_COLUMNS, rows->outputs);
    require_default_model(work, params, PARAM_TIME, rows->outputs);
    require_default_model(work, params, PARAM_EXPOSURE, rows->outputs);
    const loss_kind *loss = loss_of(&params->given);
    if (loss_is_robust(loss) && !ensemble_is_wanted(&params->given, rows->outputs))
        reject_one_map(work, loss == &HUBER_LOSS ? "loss 'huber'" : "loss 'absolute_error'");
    if (params->exposure && setting_given(&params->given, PARAM_LOSS) && loss->link != LINK_LOG)
        job_reject(
            work,
            "exposure needs a log link; leave loss unset, or give 'poisson', 'gamma' or 'tweedie'");
    column_roles *roles = scratch_new(work, 1, 1, sizeof *roles);
    if (!roles)
        return false;
    roles->as_words = listed_columns(work, table, params, PARAM_TEXT_COLUMNS);
    roles->as_levels = listed_columns(work, table, params, PARAM_CATEGORICAL);
    roles->time = named_in(work, table, params, PARAM_TIME);
    roles->timeless = !roles->time && parameter_document(params, PARAM_TIME);
    roles->exposure = named_in(work, table, params, PARAM_EXPOSURE);
    if (roles->time && roles->time == roles->exposure)
        job_reject(work, "time and exposure must be different columns");
    for (size_t k = 0; k < 2 && rows->directions && job_ok(work); k++) {
        size_t column = k ? roles->exposure : roles->time;
        if (column && rows->directions[column - 1])
            job_reject(work, "column %s is the %s, so it cannot be monotonic too",
                       phrase_of_column(table, column - 1).text, k ? "exposure" : "time");
    }
    rows->roles = roles;
    return job_ok(work);
}
