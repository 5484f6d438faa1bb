/* A fitted model: a map, its readout, and whatever a stream needs to carry on. */
#ifndef BASIS_MODEL_MODEL_H
#define BASIS_MODEL_MODEL_H

#include "params/parameters.h"
#include "solvers/logistic.h"
#include "solvers/summary.h"

struct basis_model {
    parameters given;
    schema *schema;
    settings resolved;
    feature_map *map;

    size_t outputs;  /* 0 for a transformer */
    double *classes; /* NULL unless a classifier */
    readout layer;   /* empty for a transformer, and for a stream until it is solved */
    fit_report report;
    bool read_as_sectioned;  /* so that a save gives the same bytes, whoever wrote them */
    double *error_quantiles; /* see intervals.h; may be NULL */

    summary sums;          /* empty unless a stream */
    double *class_weights; /* per class, or NULL */
    double *calibration;   /* see calibration.h; may be NULL */
};

basis_model *model_new(job *work, const settings *set);
/* A stream's map, settings and summary, without its readout. */
basis_model *model_copy_stream(job *work, const basis_model *stream);
void model_free(basis_model *model);
/* The model if the job has not failed; otherwise NULL, after freeing it. */
basis_model *model_if_ok(job *work, basis_model *model);

static inline bool model_has_state(const basis_model *model) {
    return model->sums.moments.at != NULL;
}

static inline bool model_is_solved(const basis_model *model) {
    return model->resolved.kind == BASIS_TRANSFORMER || model->layer.intercepts;
}

#endif
