#include "ensemble/settings.h"

bool ensemble_is_wanted(const settings *given, size_t outputs) {
    static const param_id SPECIFIC[] = {PARAM_METHOD, PARAM_KERNEL, PARAM_GAMMA, PARAM_SCALE,
                                        PARAM_ALPHA};
    for (size_t i = 0; i < COUNT_OF(SPECIFIC); i++)
        if (setting_given(given, SPECIFIC[i]))
            return false;
    return given->kind != BASIS_TRANSFORMER && outputs <= MAX_ENSEMBLE_OUTPUTS &&
           !(given->kind == BASIS_CLASSIFIER && setting_given(given, PARAM_READOUT)) &&
           setting_is(given, PARAM_ACTIVATION, ACTIVATION_TANH) &&
           setting_is(given, PARAM_SAMPLING, SAMPLING_GAUSSIAN);
}

settings ensemble_settings(const settings *given, double landmarks, const response *after,
                           const fit_report *report, size_t outputs) {
    settings set = *given;
    setting_fill(&set, PARAM_N_COMPONENTS, landmarks);
    /* A given loss is the same for all outputs, and never floors them. */
    bool tweedie = report->tweedie_power > 0;
    bool uniform = after->links && after->links[0] != LINK_FLOOR && (outputs == 1 || !tweedie);
    for (size_t r = 0; r < outputs && uniform; r++)
        uniform = after->links[r] == after->links[0];
    if (uniform)
        setting_fill(&set, PARAM_LOSS,
                     tweedie                       ? TARGET_TWEEDIE
                     : after->links[0] == LINK_LOG ? TARGET_POISSON
                                                   : TARGET_SQUARED_ERROR);
    return set;
}

bool reject_one_map(job *work, const char *name) {
    return job_reject(work,
                      "%s needs the default model: leave method, kernel, gamma, scale, alpha, "
                      "readout, activation and sampling unset, and fit at most %d outputs",
                      name, MAX_ENSEMBLE_OUTPUTS);
}
