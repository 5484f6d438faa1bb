/* A fitted model: a sum of members, a response, and whatever a stream needs to carry on.
 * The default model is an *ensemble* of several. Any other has one: a sampled map and its readout.
 */
#ifndef BASIS_MODEL_MODEL_H
#define BASIS_MODEL_MODEL_H

#include "data/digest.h"
#include "members/map_member.h"
#include "params/parameters.h"
#include "response/profile.h"
#include "response/report.h"
#include "response/response.h"
#include "solvers/logistic.h"
#include "solvers/summary.h"

/* The state of a stream with automatic settings. See adaptive.h. */
typedef struct adaptation {
    digest *kept;
    bool awaits_fit; /* the model has no members yet */
    /* The rows since the fit, and the sum of their batches' largest shares of a class's weight. */
    double later_rows, later_share;
    atomic_size_t
        *owners; /* counts the copies that share the rest of the model until the next fit */
} adaptation;

struct basis_model {
    parameters given;
    schema *schema;
    settings resolved; /* an ensemble's keep "auto" where no one value stands for it */
    member_sum sum;
    response after;
    profile training; /* this and the next are empty unless an ensemble */
    fit_report report;

    size_t outputs;  /* 0 for a transformer */
    double *classes; /* NULL unless a classifier */
    convergence convergence;
    bool read_as_sectioned;  /* so that a save gives the same bytes, whoever wrote them */
    double *error_quantiles; /* see conformal.h; may be NULL */

    summary sums;          /* empty unless an exact stream */
    double *class_weights; /* per class, or NULL */
    double *calibration;   /* see calibration.h; may be NULL */
    adaptation adapting;
};

/* With one member, which has no map yet. */
basis_model *model_new(job *work, const settings *set, size_t outputs);
/* With none. */
basis_model *model_new_ensemble(job *work, const settings *set, size_t outputs);
/* A stream's map, settings and summary, without its readout. */
basis_model *model_copy_stream(job *work, const basis_model *stream);
/* For every output of a model that is no ensemble. */
void model_use_link(job *work, basis_model *model, link_kind link);
/* For a model from a file: fails unless it is a regressor whose error quantiles are in order. */
void model_check_intervals(job *work, const basis_model *model);
void model_free(basis_model *model);
/* The model if the job has not failed; otherwise NULL, after freeing it. */
basis_model *model_if_ok(job *work, basis_model *model);

static inline bool model_has_state(const basis_model *model) {
    return model->sums.moments.at || model->adapting.kept;
}

static inline bool model_is_ensemble(const basis_model *model) {
    return !setting_given(&model->resolved, PARAM_METHOD);
}

/* Of a model that is no ensemble. Its readout is empty for a transformer, and for a stream until it
 * is solved. */
static inline map_state *sole_member(const basis_model *model) {
    return model->sum.members->state;
}

/* The scores that are explained: one per output, but only their difference for two classes. */
static inline size_t model_scores(const basis_model *model) {
    return model->resolved.kind == BASIS_CLASSIFIER && model->outputs == 2 ? 1 : model->outputs;
}

/* Classes share their errors. */
static inline size_t model_error_width(const basis_model *model) {
    return model->resolved.kind == BASIS_CLASSIFIER ? 1 : model->outputs;
}

static inline bool model_is_solved(const basis_model *model) {
    if (model->adapting.awaits_fit)
        return false;
    return model->resolved.kind == BASIS_TRANSFORMER || model_is_ensemble(model) ||
           sole_member(model)->layer.intercepts;
}

#endif
