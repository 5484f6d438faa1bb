/* A label is in a row's set if it is no more surprising than the true label was for the wanted
 * share of held-out rows. No other sets of that coverage are smaller on average (Sadinle, Lei and
 * Wasserman, 2019). The likeliest label is always in, since an empty set is of no use. */
#include "model/decisions.h"

#include "base/numbers.h"
#include "data/probabilities.h"
#include "model/evaluate.h"
#include "validation/conformal.h"

enum { BATCH_VALUES = 1 << 18 };

/* Where many rows have one probability, the folds' estimates of it and the whole model's differ a
 * little. With this much more surprise allowed, that cannot drop the label from all their sets. */
static const double TIE_ALLOWANCE = 0.02;

bool threshold_check(job *work, const settings *given, size_t classes, bool ensemble) {
    if (setting_given(given, PARAM_THRESHOLD) && classes != 2)
        return job_reject(work, "threshold needs two classes, but y has %zu", classes);
    return ensemble || !threshold_is_tuned(given) ||
           job_reject(
               work,
               "only the default model can choose its threshold: give a probability, or "
               "leave method, kernel, gamma, scale, alpha, readout, activation and sampling unset");
}

size_t predicted_class(const basis_model *model, const double *scores) {
    double threshold = model_threshold(model), others;
    if (isnan(threshold))
        return largest_position(scores, model->outputs);
    /* The very probability that the caller is shown, so that the two never disagree. */
    double probabilities[] = {scores[0], scores[1]};
    softmax(probabilities, 2, &others);
    return probabilities[1] > threshold;
}

void model_predict_set(job *work, const basis_model *model, const basis_matrix *x, double coverage,
                       uint8_t *result) {
    if (!model->after.surprises)
        job_reject(work, "this model holds no held-out scores to make sets from; the default "
                         "classifier has them if this version fitted it on at least 10 rows");
    check_probabilities(work, "coverage", &coverage, 1, false);
    dataset rows;
    if (!job_ok(work) ||
        !evaluation_open(work, model, BASIS_PROBABILITIES, &(basis_data){.x = x}, &rows))
        return;
    size_t classes = model->outputs, batch = min_size(rows.rows, divide_up(BATCH_VALUES, classes));
    double least = exp(-error_size_at(model->after.surprises, coverage) - TIE_ALLOWANCE);
    double *probabilities = scratch_doubles(work, batch, classes);
    for (size_t first = 0; first < rows.rows && job_ok(work); first += batch) {
        size_t count = min_size(batch, rows.rows - first);
        evaluate_rows(work, model, BASIS_PROBABILITIES, &rows, first, count, probabilities);
        for (size_t i = 0; i < count && job_ok(work); i++) {
            const double *own = probabilities + i * classes;
            size_t likeliest = largest_position(own, classes);
            for (size_t c = 0; c < classes; c++)
                *result++ = c == likeliest || own[c] >= least;
        }
    }
}
