#include "files/bas4.h"

#include "data/labels.h"
#include "ensemble/settings.h"
#include "files/columns.h"
#include "files/ensemble.h"
#include "files/published/arrays.h"
#include "files/single_map.h"
#include "files/state.h"
#include "model/decisions.h"
#include "validation/conformal.h"

static basis_document *given_document(job *work, const basis_model *model) {
    basis_document *given = document_new(work);
    document_add_parameters(work, given, NULL, &model->given, false);
    return given;
}

void bas4_write(writer *out, const basis_model *model, bool with_state) {
    write_bytes(out, "BAS4", TAG_BYTES);
    columns_write(out, model->schema);
    (model_is_ensemble(model) ? ensemble_write : single_map_write)(out, model);
    write_document(out, "GIVN", given_document(out->work, model));
    write_matrix(out, "LABL", dense_of(model->classes, 1, model->outputs));
    write_matrix(out, "ERRS", dense_of(model->error_quantiles, model->outputs, QUANTILE_COUNT));
    if (threshold_is_tuned(&model->given.given))
        write_matrix(out, "THRS", dense_of(&(double){model->after.tuned_threshold}, 1, 1));
    write_matrix(out, "SETS", dense_of(model->after.surprises, 1, QUANTILE_COUNT));
    if (with_state)
        state_write(out, model);
}

static void read_given(sections *all, basis_model *model) {
    job *work = all->in->work;
    if (!open_required(all, "GIVN"))
        return;
    reader bytes = all->body;
    basis_document *given = read_document(&all->body);
    const entry *object = document_root(work, given, BASIS_OBJECT, "the payload's parameters");
    model->given = parameters_read(work, model->resolved.kind, object);
    document_free(given);
    require_written_as(bytes, given_document(work, model));
}

static void read_decisions(sections *all, basis_model *model) {
    reader *in = &all->body;
    response *after = &model->after;
    if (threshold_is_tuned(&model->given.given) && open_required(all, "THRS")) {
        after->tuned_threshold = read_finite(in, "threshold");
        require_valid(in, after->tuned_threshold > 0 && after->tuned_threshold < 1, "threshold");
    }
    if (model->classes && open_optional(all, "SETS")) {
        after->surprises = read_doubles(in, 1, QUANTILE_COUNT, "quantiles for sets");
        require_valid(in, error_quantiles_are_valid(after->surprises, 1), "order of quantiles");
    }
}

/* What belongs to the model as a whole, after its members. */
static void read_rest(sections *all, basis_model *model) {
    job *work = all->in->work;
    const label_table *labels = &model->schema->labels;
    read_given(all, model);
    if (model->resolved.kind == BASIS_CLASSIFIER && open_required(all, "LABL"))
        read_labels(&all->body, model);
    if (labels->count &&
        !label_table_covers(labels, model->classes, model->classes ? model->outputs : 0))
        job_reject(work, "the payload's labels are not those of its classes");
    threshold_check(work, &model->given.given, model->outputs, model_is_ensemble(model));
    if (model_is_ensemble(model)) {
        const settings *given = &model->given.given;
        double landmarks = model->resolved.values[PARAM_N_COMPONENTS];
        if (job_ok(work) && (!ensemble_is_wanted(given, model->outputs) ||
                             (setting_given(given, PARAM_N_COMPONENTS) &&
                              given->values[PARAM_N_COMPONENTS] != landmarks)))
            job_reject(work, "the payload's parameters are not those of the default model");
        if (job_ok(work))
            model->resolved =
                ensemble_settings(given, landmarks, &model->after, &model->report, model->outputs);
        read_decisions(all, model);
        adaptation_read(all, model);
        close_section(all);
        return;
    }
    if (open_optional(all, "ERRS")) {
        model->error_quantiles =
            read_doubles(&all->body, model->outputs, QUANTILE_COUNT, "intervals");
        model_check_intervals(work, model);
    }
    if (loss_of(&model->given.given)->link == LINK_LOG)
        model_use_link(work, model, loss_of(&model->given.given)->link);
    state_read(all, model);
    if (model->after.links && model_has_state(model))
        job_reject(work, "the payload has a log link beside the sums of a stream");
    adaptation_read(all, model);
    close_section(all);
}

basis_model *bas4_read(reader *in) {
    sections all = {.in = in};
    schema *table = columns_read(&all);
    basis_model *model =
        open_optional(&all, "ENSM") ? ensemble_read(&all, table) : single_map_read(&all);
    if (!model) {
        schema_release(table);
        return NULL;
    }
    model->schema = table;
    model->read_as_sectioned = true;
    if (!model_is_ensemble(model) && sole_member(model)->map->inputs != table->inputs)
        job_reject(in->work, "the payload's map has %zu inputs, but its columns make %zu",
                   sole_member(model)->map->inputs, table->inputs);
    read_rest(&all, model);
    return model_if_ok(in->work, model);
}
