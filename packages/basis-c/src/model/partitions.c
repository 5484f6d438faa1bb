#include "model/partitions.h"

#include "data/digest_view.h"
#include "data/labels.h"
#include "ensemble/settings.h"
#include "model/adaptive.h"
#include "model/fit.h"
#include "model/stream.h"
#include "model/training.h"
#include "training/rows.h"

/* As many as tuning looks at. The readout of one map is then fitted on every row. */
enum { MAP_ROWS = 8192 };

static digest_limit limit_for(const settings *set, size_t columns, size_t outputs) {
    size_t rows =
        ensemble_is_wanted(set, outputs) ? ensemble_drawn_rows(columns, outputs) : MAP_ROWS;
    if (setting_given(set, PARAM_N_COMPONENTS))
        rows = max_size(rows, setting_size(set, PARAM_N_COMPONENTS));
    return (digest_limit){
        .rows = rows, .seed = (uint64_t)set->values[PARAM_SEED], .is_survey = true};
}

/* Labels that only rows of weight 0 have are listed too, so that a second pass knows them. */
static bool open_labelled(job *work, basis_data data, label_table *labels, dataset *rows) {
    data.y = labels_learn(work, data.y, "y", labels);
    dataset all = {.y = data.y, .rows = data.y ? data.y->rows : 0};
    return job_ok(work) && dataset_open_rows(work, &data, rows) &&
           dataset_find_classes(work, &all) &&
           dataset_use_classes(work, rows, all.classes, all.outputs);
}

digest *partition_survey(job *work, const parameters *params, const basis_data *data) {
    const settings *set = &params->given;
    label_table labels = {0};
    dataset rows;
    if (!data->y)
        reject_missing_targets(work, set->kind);
    bool open = refuse_groups(work, data) &&
                (set->kind == BASIS_CLASSIFIER ? open_labelled(work, *data, &labels, &rows)
                                               : dataset_open_rows(work, data, &rows) &&
                                                     check_loss_range(work, set, &rows, false));
    digest *made = NULL;
    if (open) {
        digest_limit limit = limit_for(set, rows.x->cols, rows.outputs);
        /* With nothing to tune, only gaps and levels need to be found. */
        limit.by_weight_alone = !stream_adapts(set) && !params->categorical &&
                                rows.rows > limit.rows && !rows.x->columns &&
                                matrix_is_complete(work, rows.x);
        made = digest_read(work, &rows, &labels, params, NULL, limit);
    }
    label_table_free(&labels);
    return made;
}

static size_t outputs_of(const digest *rows) {
    return max_size(rows->targets, rows->table->labels.count);
}

digest *partitions_merge(job *work, const parameters *params, const digest *first,
                         const digest *second) {
    if ((first->rows && !first->table->labels.count && second->table->labels.count) ||
        (second->rows && !second->table->labels.count && first->table->labels.count))
        job_reject(work, "only surveys for one kind of model can be merged");
    return digest_merge(work, first, second,
                        limit_for(&params->given, first->table->columns,
                                  max_size(outputs_of(first), outputs_of(second))));
}

basis_model *partitions_fit(job *work, const parameters *params, const digest *all,
                            basis_stream_mode mode, const remote_rows *remote) {
    if (all->rows == 0)
        job_reject(work, "X has no rows of positive weight; at least 1 is required");
    basis_data data = digest_data(work, all, false);
    const basis_matrix *classes = digest_classes(work, all, false);
    if (!job_ok(work))
        return NULL;
    basis_model *model = ensemble_is_wanted(&params->given, outputs_of(all))
                             ? model_fit_sample(work, params, &data, classes,
                                                all->seen > (double)all->rows ? remote : NULL)
                             : stream_start(work, params, &data, classes, all->seen, mode);
    if (model)
        digest_lend_spellings(work, all, model->schema);
    return model_if_ok(work, model);
}
