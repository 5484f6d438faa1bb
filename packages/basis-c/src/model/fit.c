#include "model/fit.h"

#include "ensemble/ensemble.h"
#include "ensemble/settings.h"
#include "model/intervals.h"
#include "model/training.h"
#include "solvers/ridge.h"
#include "tuning/calibration.h"
#include "tuning/copies.h"
#include "tuning/units.h"

enum {
    /* Enough to place a 90% interval's coverage within a point. */
    VALIDATION_ROWS = 1000,
    /* With this many rows per feature, a row's copies have too little leverage to matter. */
    ROWS_PER_FEATURE_TO_IGNORE_COPIES = 50,
};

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

/* Fits the readout, choosing alpha if it is automatic. With `judged`, returns its errors, and
 * calibrates a classifier. */
static validation fit_ridge(job *work, basis_model *model, plan *chosen, bool judged) {
    settings *set = &model->resolved;
    summary sums = {0};
    ridge_system system;
    job_stage(work, "fitting", (double)chosen->rows.rows);
    if (setting_given(set, PARAM_ALPHA)) {
        system = ridge_fit(work, sole_member(model)->map, &chosen->rows, set->values[PARAM_ALPHA],
                           setting_is(set, PARAM_PRECISION, PRECISION_FLOAT32), &sums,
                           &sole_member(model)->layer);
    } else {
        system = choose_alpha(work, sole_member(model)->map, &chosen->rows, &chosen->drawn,
                              chosen->first_alpha, chosen->alpha_is_informed, &sums);
        set->values[PARAM_ALPHA] = system.alpha;
        if (job_ok(work))
            ridge_system_assign(work, &system, ridge_system_slopes(work, &system),
                                &sole_member(model)->layer);
    }
    if (judged && chosen->drawn.rows.rows == 0 && job_ok(work)) {
        dataset rows =
            chosen->rows.rows < ROWS_PER_FEATURE_TO_IGNORE_COPIES * sole_member(model)->map->width
                ? independent_rows(work, &chosen->rows)
                : chosen->rows;
        chosen->drawn = sample_draw(work, &rows, set->values[PARAM_SEED], 0, VALIDATION_ROWS);
    }
    validation checked = {0};
    if (judged && job_ok(work))
        checked = validate(work, &system, &chosen->drawn, chosen->fitted_unknowns);
    if (judged && model->classes && job_ok(work))
        model->calibration = calibration_new(work, &checked);
    calibration_apply(work, model->calibration, sole_member(model)->map, &sums,
                      &sole_member(model)->layer);
    summary_free(&sums);
    return checked;
}

/* Ridge's alpha is the ratio of its noise to its prior variance. Calibration scales that prior by
 * T², and a logistic alpha is the inverse of such a prior; twice that does better on real tables.
 */
static double logistic_alpha(job *work, basis_model *model, plan *chosen) {
    scratch_mark mark = scratch_top(work);
    double noise = fit_ridge(work, model, chosen, true).mean_square / (double)model->outputs;
    double temperature = job_ok(work) ? fmax(1, model->calibration[CALIBRATION_TEMPERATURE]) : 1;
    memory_free(model->calibration);
    model->calibration = NULL;
    scratch_release(work, mark);
    return fmin(2 * model->resolved.values[PARAM_ALPHA] /
                    (temperature * temperature * fmax(noise, 1e-4)),
                MAX_REAL);
}

static void fit_readout(job *work, basis_model *model, const settings *given, plan *chosen) {
    settings *set = &model->resolved;
    if (setting_is(set, PARAM_READOUT, READOUT_LOGISTIC)) {
        if (!setting_given(set, PARAM_ALPHA))
            set->values[PARAM_ALPHA] = logistic_alpha(work, model, chosen);
        job_stage(work, "optimising", 0);
        if (job_ok(work))
            model->report = logistic_fit(work, sole_member(model)->map, &chosen->rows, set,
                                         &sole_member(model)->layer);
    } else if (set->kind == BASIS_REGRESSOR) {
        validation checked = fit_ridge(work, model, chosen, true);
        model->error_quantiles = error_quantiles_new(work, checked.errors, checked.shares);
    } else {
        /* A caller who asks for ridge gets its scores as they are. */
        fit_ridge(work, model, chosen, !setting_given(given, PARAM_READOUT));
    }
}

basis_model *model_fit_rows(job *work, const settings *given, const dataset *rows,
                            double total_rows) {
    if (setting_has_log_link(given)) {
        job_reject(work,
                   "loss '%s' needs the default model: use fit, on at most %d outputs, and "
                   "give no method, kernel, gamma, scale, alpha, activation or sampling",
                   PARAM_RULES[PARAM_LOSS].choices[setting_size(given, PARAM_LOSS)],
                   MAX_ENSEMBLE_OUTPUTS);
        return NULL;
    }
    bool sized = setting_given(given, PARAM_METHOD) && setting_given(given, PARAM_N_COMPONENTS);
    if (sized && !require_memory(work, given, rows))
        return NULL;
    plan chosen = plan_new(work, given, rows, total_rows);
    if (!job_ok(work) || !require_memory(work, &chosen.resolved, rows))
        return NULL;
    basis_model *model =
        model_new(work, &chosen.resolved, given->kind == BASIS_TRANSFORMER ? 0 : rows->outputs);
    if (!model)
        return NULL;
    job_stage(work, "drawing", 0);
    sole_member(model)->map = draw_planned_map(work, &chosen, &chosen.resolved);
    if (sole_member(model)->map && given->kind != BASIS_TRANSFORMER) {
        model->classes = memory_copy(work, rows->classes, rows->outputs, sizeof(double));
        sole_member(model)->layer = readout_new(work, sole_member(model)->map, rows->outputs);
        if (job_ok(work))
            fit_readout(work, model, given, &chosen);
    }
    return model_if_ok(work, model);
}

static basis_model *fit_ensemble(job *work, const settings *given, const dataset *rows) {
    basis_model *model = model_new_ensemble(work, given, rows->outputs);
    if (!model)
        return NULL;
    model->classes = memory_copy(work, rows->classes, rows->outputs, sizeof(double));
    size_t landmarks = ensemble_fit(work, rows, given, &model->sum, &model->after);
    if (job_ok(work))
        model->resolved = ensemble_settings(given, landmarks ? (double)landmarks : NAN,
                                            &model->after, rows->outputs);
    return model_if_ok(work, model);
}

basis_model *model_fit(job *work, const parameters *params, const basis_data *data) {
    dataset rows;
    schema *table = training_open(work, params, data, NULL, &rows);
    basis_model *model = !table ? NULL
                         : ensemble_is_wanted(&params->given, rows.outputs)
                             ? fit_ensemble(work, &params->given, &rows)
                             : model_fit_rows(work, &params->given, &rows, (double)rows.rows);
    return training_close(work, params, table, model);
}
