#include "model/fit.h"

#include "maps/draw.h"
#include "model/intervals.h"
#include "model/training.h"
#include "readouts/ridge.h"

static settings resolve(const settings *given) {
    settings set = *given;
    bool network = setting_given(&set, PARAM_SCALE) ||
                   setting_is(&set, PARAM_SAMPLING, SAMPLING_SWIM) ||
                   !setting_is(&set, PARAM_ACTIVATION, ACTIVATION_TANH);
    setting_fill(&set, PARAM_METHOD,
                 network                             ? METHOD_RVFL
                 : setting_given(&set, PARAM_KERNEL) ? METHOD_NYSTROM
                                                     : METHOD_RFF);
    setting_fill(&set, PARAM_N_COMPONENTS, 128);
    setting_fill(&set, PARAM_KERNEL, KERNEL_RBF);
    setting_fill(&set, PARAM_GAMMA, 0.1);
    setting_fill(&set, PARAM_SCALE, 1);
    setting_fill(&set, PARAM_ALPHA, 1);
    setting_fill(&set, PARAM_READOUT,
                 set.values[PARAM_ALPHA] > 0 ? READOUT_LOGISTIC : READOUT_RIDGE);
    return set;
}

static bool require_memory(job *work, const settings *set, const dataset *rows) {
    bool nystrom = setting_is(set, PARAM_METHOD, METHOD_NYSTROM);
    double units = set->values[PARAM_N_COMPONENTS], inputs = (double)rows->inputs;
    if (nystrom)
        units = fmin(units, (double)rows->rows);
    double width = units + (setting_is(set, PARAM_METHOD, METHOD_RVFL) ? inputs : 0);
    double squares = (nystrom ? 3 : 0) + (set->kind == BASIS_TRANSFORMER ? 0 : 2);
    return memory_require(
        work, sizeof(double) *
                  (2 * units * (inputs + 1) + squares * width * (width + (double)rows->outputs)));
}

static void fit_ridge(job *work, basis_model *model, const dataset *rows) {
    const settings *set = &model->resolved;
    summary sums = {0};
    job_stage(work, "fitting", (double)rows->rows);
    ridge_system system =
        ridge_fit(work, model->map, rows, set->values[PARAM_ALPHA],
                  setting_is(set, PARAM_PRECISION, PRECISION_FLOAT32), &sums, &model->layer);
    if (!rows->classes) {
        size_t count = min_size(rows->rows, 1000);
        size_t *chosen = scratch_new(work, count, 1, sizeof *chosen);
        double *weights = scratch_doubles(work, count, 1);
        for (size_t i = 0; i < count && job_ok(work); i++) {
            chosen[i] = part_start(rows->rows, count, i);
            weights[i] = dataset_weight(rows, chosen[i]);
        }
        dataset sample = dataset_subset(work, rows, chosen, count, NULL);
        double *errors = scratch_doubles(work, count, rows->outputs);
        ridge_left_out_errors(work, &system, &sample, errors);
        model->error_quantiles =
            error_quantiles_new(work, dense_of(errors, count, rows->outputs), weights);
    }
    summary_free(&sums);
}

basis_model *model_fit_rows(job *work, const settings *given, const dataset *rows) {
    settings set = resolve(given);
    basis_model *model = require_memory(work, &set, rows) ? model_new(work, &set) : NULL;
    if (!model)
        return NULL;
    job_stage(work, "drawing", 0);
    model->map = map_draw(work, &set, &(input_metric){0}, rows);
    if (!model->map || set.kind == BASIS_TRANSFORMER)
        return model_if_ok(work, model);
    model->outputs = rows->outputs;
    model->classes = memory_copy(work, rows->classes, rows->outputs, sizeof(double));
    model->layer = readout_new(work, model->map, rows->outputs);
    if (setting_is(&set, PARAM_READOUT, READOUT_RIDGE)) {
        fit_ridge(work, model, rows);
    } else {
        job_stage(work, "fitting", 0);
        model->report = logistic_fit(work, model->map, rows, &set, &model->layer);
    }
    return model_if_ok(work, model);
}

basis_model *model_fit(job *work, const basis_params *params, const basis_data *data) {
    dataset rows;
    if (!training_open(work, params, data, NULL, &rows))
        return NULL;
    return model_fit_rows(work, &params->given, &rows);
}
