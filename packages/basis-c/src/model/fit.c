#include "model/fit.h"

#include <string.h>

#include "data/matrix.h"
#include "ensemble/ensemble.h"
#include "ensemble/settings.h"
#include "maps/blends.h"
#include "model/importances.h"
#include "model/monotonic.h"
#include "model/roles.h"
#include "model/table_notes.h"
#include "model/training.h"
#include "solvers/fitted_loss.h"
#include "solvers/reweighted_ridge.h"
#include "solvers/ridge.h"
#include "tuning/recipe.h"
#include "validation/calibration.h"
#include "validation/conformal.h"
#include "validation/copies.h"

enum {
    /* Enough to place a 90% interval's coverage within a point. */
    VALIDATION_ROWS = 1000,
    /* With this many rows per feature, a row's copies have too little leverage to matter. */
    ROWS_PER_FEATURE_TO_IGNORE_COPIES = 50,
};

/* Classes that ridge separates without error would otherwise get an infinite logistic alpha. */
static const double LEAST_NOISE = 1e-4;

/* Where nothing was tuned, no sample has been drawn yet. */
static sample validation_sample(job *work, const recipe *made, const dataset *rows) {
    if (made->validating.rows.rows > 0 || !job_ok(work))
        return made->validating;
    bool copies_matter =
        !rows->group_count && rows->rows < ROWS_PER_FEATURE_TO_IGNORE_COPIES * made->map->width;
    dataset distinct = copies_matter ? independent_rows(work, rows) : *rows;
    return sample_draw(work, &distinct, made->resolved.values[PARAM_SEED], 0, VALIDATION_ROWS);
}

/* With `judged`, returns the readout's errors, and calibrates a classifier. */
static validation fit_ridge(job *work, basis_model *model, const recipe *made, bool judged) {
    readout *layer = &sole_member(model)->layer;
    summary sums = {0};
    job_stage(work, "fitting", (double)made->rows.rows);
    ridge_system system =
        ridge_fit(work, made->map, &made->rows, made->ridge_alpha,
                  setting_is(&made->resolved, PARAM_PRECISION, PRECISION_FLOAT32), &sums, layer);
    validation checked = {0};
    if (judged) {
        sample validating = validation_sample(work, made, &made->rows);
        checked =
            validate(work, &system, made->map, &made->rows, &validating, made->fitted_unknowns);
    }
    if (judged && model->classes && job_ok(work))
        model->calibration = calibration_new(work, &checked);
    calibration_apply(work, model->calibration, made->map, &sums, layer);
    summary_free(&sums);
    return checked;
}

/* Fits one output, and turns its errors in the working targets into errors in y. */
static void fit_reweighted_output(job *work, basis_model *model, const recipe *made,
                                  const dataset *rows, size_t output) {
    newton_step step;
    summary sums = {0};
    ridge_system system = reweighted_fit(work, made->map, rows, output, &model->resolved, &step,
                                         &sums, &sole_member(model)->layer);
    /* Drawn by the caller's weights, which are how often such rows will come. */
    sample validating = job_ok(work) ? sample_draw(work, rows, made->resolved.values[PARAM_SEED], 0,
                                                   VALIDATION_ROWS)
                                     : (sample){0};
    validating.rows = reweighted_view(work, &step, &validating.rows);
    validation checked = validate(work, &system, made->map, &step.rows, &validating, 0);
    for (size_t i = 0; i < checked.errors.rows && job_ok(work); i++) {
        size_t source = dataset_source_row(&checked.rows, i);
        double *error = dense_row(checked.errors, i);
        *error = link_mean(loss_of(&model->resolved)->link,
                           matrix_at(&step.targets, source, 0) + *error) -
                 matrix_at(rows->y, source, output);
    }
    double *sizes = error_quantiles_new(work, checked.errors, checked.shares);
    if (sizes && model->error_quantiles) {
        memcpy(model->error_quantiles + output * QUANTILE_COUNT, sizes,
               QUANTILE_COUNT * sizeof *sizes);
    } else {
        memory_free(model->error_quantiles);
        model->error_quantiles = NULL;
    }
    memory_free(sizes);
    summary_free(&sums);
}

static void fit_reweighted(job *work, basis_model *model, const recipe *made, const dataset *rows) {
    job_stage(work, "fitting", 0);
    model_use_link(work, model, loss_of(&model->resolved)->link);
    model->error_quantiles = memory_doubles(work, model->outputs, QUANTILE_COUNT);
    scratch_mark mark = scratch_top(work);
    for (size_t r = 0; r < model->outputs && job_ok(work); r++) {
        fit_reweighted_output(work, model, made, rows, r);
        scratch_release(work, mark);
    }
    readout_fold(work, &sole_member(model)->layer, made->map);
}

/* Ridge's alpha is the ratio of its noise to its prior variance. Calibration scales that prior by
 * T², and a logistic alpha is the inverse of such a prior; twice that does better on real tables.
 */
static double logistic_alpha(job *work, basis_model *model, const recipe *made) {
    scratch_mark mark = scratch_top(work);
    double noise = fit_ridge(work, model, made, true).mean_square / (double)model->outputs;
    double temperature = job_ok(work) ? fmax(1, model->calibration[CALIBRATION_TEMPERATURE]) : 1;
    memory_free(model->calibration);
    model->calibration = NULL;
    scratch_release(work, mark);
    return fmin(2 * made->ridge_alpha / (temperature * temperature * fmax(noise, LEAST_NOISE)),
                MAX_REAL);
}

static void fit_readout(job *work, basis_model *model, const settings *given, const recipe *made,
                        const dataset *rows) {
    settings *set = &model->resolved;
    set->values[PARAM_ALPHA] = made->ridge_alpha;
    if (setting_is(set, PARAM_READOUT, READOUT_LOGISTIC)) {
        if (!setting_given(given, PARAM_ALPHA))
            set->values[PARAM_ALPHA] = logistic_alpha(work, model, made);
        job_stage(work, "optimising", 0);
        if (job_ok(work))
            model->convergence =
                logistic_fit(work, made->map, &made->rows, set, &sole_member(model)->layer);
    } else if (!loss_of(set)->is_quadratic) {
        fit_reweighted(work, model, made, rows);
    } else if (set->kind == BASIS_REGRESSOR) {
        validation checked = fit_ridge(work, model, made, true);
        model->error_quantiles = error_quantiles_new(work, checked.errors, checked.shares);
    } else {
        /* A caller who asks for ridge gets its scores as they are. */
        fit_ridge(work, model, made, !setting_given(given, PARAM_READOUT));
    }
}

static settings with_secret(settings set, const dataset *rows) {
    /* With a given gamma, nothing is blended. */
    set.secret = setting_given(&set, PARAM_GAMMA) ? 0 : blend_secret(rows);
    return set;
}

basis_model *model_fit_rows(job *work, const settings *given, const dataset *rows,
                            double total_rows) {
    newton_step first = {.rows = *rows};
    loss_kind loss = loss_for_rows(given, rows);
    if (!loss.is_quadratic)
        reweighted_start(work, rows, &loss, &first);
    settings set = with_secret(*given, rows);
    recipe made = recipe_new(work, &set, &first.rows, total_rows);
    basis_model *model =
        model_new(work, &made.resolved, given->kind == BASIS_TRANSFORMER ? 0 : rows->outputs);
    if (!model) {
        map_release(made.map);
        return NULL;
    }
    sole_member(model)->map = made.map;
    if (given->kind != BASIS_TRANSFORMER) {
        model->classes = memory_copy(work, rows->classes, rows->outputs, sizeof(double));
        sole_member(model)->layer = readout_new(work, made.map, rows->outputs);
        if (job_ok(work))
            fit_readout(work, model, given, &made, rows);
    }
    return model_if_ok(work, model);
}

static basis_model *fit_ensemble(job *work, const settings *given, dataset *rows) {
    basis_model *model = model_new_ensemble(work, given, rows->outputs);
    if (!model)
        return NULL;
    model->classes = memory_copy(work, rows->classes, rows->outputs, sizeof(double));
    model->training = profile_new(work, rows, model_scores(model), model_error_width(model));
    settings set = with_secret(*given, rows);
    size_t landmarks = ensemble_fit(
        work, rows, &set, (ensemble){&model->sum, &model->after, &model->training, &model->report});
    if (job_ok(work))
        explain_training(work, model, rows);
    if (job_ok(work))
        profile_excuse_ids(&model->training, rows);
    note_table(work, rows, &model->report);
    if (job_ok(work))
        model->resolved = ensemble_settings(given, landmarks ? (double)landmarks : NAN,
                                            &model->after, &model->report, rows->outputs);
    return model_if_ok(work, model);
}

basis_model *model_fit(job *work, const parameters *params, const basis_data *data,
                       const basis_matrix *classes) {
    return model_fit_sample(work, params, data, classes, NULL);
}

basis_model *model_fit_sample(job *work, const parameters *params, const basis_data *data,
                              const basis_matrix *classes, const remote_rows *remote) {
    dataset rows;
    schema *table = training_open(work, params, data, classes, &rows);
    size_t totals = table && ensemble_is_wanted(&params->given, rows.outputs)
                        ? find_totals_row(work, &rows)
                        : SIZE_MAX;
    /* That row has also brought gaps into the columns, and perhaps a class of its own. */
    if (totals != SIZE_MAX) {
        schema_release(table);
        table = training_open_without(work, params, data, classes, totals, &rows);
    }
    if (table && remote) {
        rows.remote = remote;
        remote->add_levels(work, remote, table, &rows);
    }
    bool valid = table && job_ok(work) && check_loss_range(work, &params->given, &rows, true) &&
                 monotonic_attach(work, params, &rows) && roles_attach(work, params, &rows);
    basis_model *model = !valid ? NULL
                         : ensemble_is_wanted(&params->given, rows.outputs)
                             ? fit_ensemble(work, &params->given, &rows)
                             : model_fit_rows(work, &params->given, &rows, (double)rows.rows);
    if (model && totals != SIZE_MAX)
        report_add_note(work, &model->report, (note){NOTE_TOTALS_ROW, 0, 1});
    return training_close(work, params, table, model);
}
