#include "ensemble/exposure.h"

#include "base/numbers.h"
#include "data/matrix.h"
#include "data/names.h"
#include "members/exposure_member.h"

static double exposure_of(job *work, const dataset *rows, size_t row) {
    return exposure_at(work, rows, row, rows->roles->exposure - 1);
}

dataset rates_of(job *work, const dataset *rows, const loss_kind *loss) {
    size_t outputs = rows->outputs;
    double *rates = scratch_doubles(work, rows->x->rows, outputs),
           *weights = scratch_doubles(work, rows->rows, 1);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        double exposure = exposure_of(work, rows, i),
               *own = rates + dataset_source_row(rows, i) * outputs;
        dataset_targets(rows, i, own);
        weights[i] = dataset_weight(rows, i) * pow(exposure, 2 - loss->power);
        for (size_t r = 0; r < outputs; r++)
            own[r] /= exposure;
        if (!all_finite(own, outputs) || !(weights[i] > 0 && isfinite(weights[i])))
            job_reject(work, "y over the exposure overflows float64 at row %zu; rescale either",
                       dataset_source_row(rows, i));
    }
    dataset view = *rows;
    view.y = matrix_in_scratch(work, matrix_of_rows(rates, rows->x->rows, outputs, outputs));
    view.row_weights = weights;
    return view;
}

void expose_side(job *work, const basis_matrix *targets, fitted_side *side) {
    training_set *w = &side->set;
    size_t rows = w->rows.rows;
    double *y = scratch_doubles(work, rows, 1), *weights = scratch_doubles(work, rows, 1);
    double rate_scale = *w->scales;
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        y[i] = matrix_at(targets, dataset_source_row(&w->rows, i), w->first_output);
        weights[i] = dataset_weight(&w->rows, i) /
                     pow(exposure_of(work, &w->rows, i), 2 - w->on.loss->power);
    }
    *w = training_set_retargeted(work, w, w->on.loss, y, weights);
    w->rows.y = targets;
    member part =
        exposure_member_of(work, w->rows.roles->exposure - 1, log(rate_scale / *w->scales));
    stacked *fitted = &side->fitted;
    size_t count = fitted->held_out.rows;
    if (job_ok(work)) {
        part.kind->add_scores(work, &part, &w->rows, 0, fitted->held_out);
        for (size_t k = 0; k < fitted->count; k++)
            part.kind->add_scores(work, &part, &w->rows, 0, fitted->models[k].held_out);
        part.kind->add_scores(work, &part, &w->rows, 0,
                              dense_of(side->forecasts, side->forecasts ? count : 0, 1));
    }
    sum_append(work, &side->members, &part);
}
