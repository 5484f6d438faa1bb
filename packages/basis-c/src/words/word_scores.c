/* A trial on one fold chooses the penalty. The words are kept only if they predict unseen texts,
 * which the column's levels cannot do. Each fold is then scored by a fit on the other folds, so
 * that the learners see scores that are as noisy as those of new rows will be. */
#include "words/word_scores.h"

#include <float.h>

#include "base/numbers.h"
#include "base/order.h"
#include "base/random.h"
#include "base/variance.h"
#include "training/training_set.h"
#include "words/sparse_ridge.h"

/* The trial fits the first TRIAL_SCORES scores, and withholds one text in WITHHELD_PART. */
enum { WORD_FOLDS = 5, TRIAL_SCORES = 3, WITHHELD_PART = 3 };

static const float ALPHAS[] = {0.3f, 1, 3, 10}, TEXT_ALPHA = 3;
/* Useless words reach this z-score in about one column of two hundred. */
static const double WORDS_Z = 2.6;

/* The outputs that have the most weight: the commonest classes, or the first outputs. */
static size_t choose_outputs(job *work, const word_targets *on, size_t *chosen) {
    size_t outputs = on->rows.outputs;
    weighted_value *ranked = scratch_new(work, outputs, 1, sizeof *ranked);
    for (size_t r = 0; r < outputs && ranked; r++)
        ranked[r].weight = (double)r;
    for (size_t i = 0; i < on->rows.rows && ranked && on->rows.classes; i++)
        ranked[dataset_class(&on->rows, i)].value -= on->weights[i];
    if (!ranked)
        return 0;
    sort_weighted(ranked, outputs);
    size_t count = on->rows.classes && outputs == 2 ? 1 : min_size(outputs, MAX_WORD_SCORES);
    for (size_t k = 0; k < count; k++)
        chosen[k] = (size_t)ranked[k].weight;
    return count;
}

/* Centres one column, and returns its standard deviation. */
static double centre(const word_targets *on, size_t k) {
    running_variance found = {0};
    for (size_t i = 0; i < on->targets.rows; i++)
        variance_add(&found, dense_row(on->targets, i)[k] / 2, on->weights[i]);
    for (size_t i = 0; i < on->targets.rows; i++)
        dense_row(on->targets, i)[k] = dense_row(on->targets, i)[k] / 2 - found.origin - found.mean;
    return found.deviations.scale * sqrt(found.deviations.sum / found.weight);
}

word_targets word_targets_of(job *work, const dataset *rows, grouping together, uint64_t seed) {
    size_t *order = scratch_new(work, rows->rows, 1, sizeof *order), chosen[MAX_WORD_SCORES];
    double *all = scratch_doubles(work, rows->outputs, 1);
    if (!job_ok(work))
        return (word_targets){0};
    word_targets on = {.split = folds_deal(work, rows, together, rows->rows, seed, order)};
    on.rows = dataset_subset(work, rows, order, rows->rows, NULL);
    on.weights = effective_weights(work, &on.rows);
    on.targets = scores_scratch(work, rows->rows, choose_outputs(work, &on, chosen));
    for (size_t i = 0; i < rows->rows && job_ok(work); i++) {
        dataset_targets(&on.rows, i, all);
        for (size_t k = 0; k < on.targets.cols; k++)
            dense_row(on.targets, i)[k] = all[chosen[k]];
    }
    for (size_t k = 0; k < on.targets.cols && job_ok(work); k++) {
        double deviation = centre(&on, k);
        /* The inverse hyperbolic sine leaves ordinary values as they are, and tames a long tail.
         * Rounding hides the last digits, in which machines differ. */
        for (size_t i = 0; i < rows->rows && !rows->classes; i++) {
            double *target = dense_row(on.targets, i) + k;
            *target = deviation > 0 ? to_float32(4 * asinh(*target / deviation / 2)) : 0;
        }
        if (!rows->classes)
            centre(&on, k);
    }
    return on;
}

/* The plan's folds are joined into WORD_FOLDS, if it has more. */
static size_t fold_count(const word_targets *on) {
    return min_size(on->split.count, WORD_FOLDS);
}

static size_t fold_start(const word_targets *on, size_t fold) {
    return on->split.start[part_start(on->split.count, fold_count(on), fold)];
}

static int32_t text_of(const word_targets *on, const documents *texts, size_t row) {
    return texts->codes[dataset_source_row(&on->rows, row)];
}

/* Fills `count` lanes from `first` on, for the first scores and without one fold. */
static void fill_lanes(const word_targets *on, const documents *texts, size_t fold, float alpha,
                       size_t first, size_t count, ridge_lanes lanes) {
    size_t from = fold_start(on, fold), to = fold_start(on, fold + 1);
    for (size_t i = 0; i < on->rows.rows; i++) {
        int32_t d = i < from || i >= to ? text_of(on, texts, i) : -1;
        for (size_t k = 0; k < count && d >= 0; k++) {
            size_t at = (size_t)d * lanes.width + first + k;
            lanes.weights[at] += (float)on->weights[i];
            lanes.sums[at] += (float)(on->weights[i] * dense_row(on->targets, i)[k]);
        }
    }
    for (size_t k = 0; k < count; k++)
        lanes.alphas[first + k] = alpha;
}

/* By a hash, since texts with neighbouring codes are often alike. */
static bool is_withheld(int32_t text) {
    return random_hash((uint64_t)text) % WITHHELD_PART == 0;
}

/* Fills `count` lanes from `first` on, for the first scores and without the withheld texts. Each
 * text weighs as one row, so that the common levels do not decide. */
static void fill_text_lanes(const word_targets *on, const documents *texts, size_t first,
                            size_t count, ridge_lanes lanes, float *means) {
    for (size_t i = 0; i < on->rows.rows; i++) {
        int32_t d = text_of(on, texts, i);
        for (size_t k = 0; k < count && d >= 0; k++) {
            float *weight = &lanes.weights[(size_t)d * lanes.width + first + k];
            float *mean = &means[(size_t)d * count + k];
            *mean += ((float)dense_row(on->targets, i)[k] - *mean) / ++*weight;
        }
    }
    for (size_t k = 0; k < count; k++) {
        double total = 0, present = 0;
        for (size_t d = 0; d < texts->count; d++) {
            total += means[d * count + k];
            present += lanes.weights[d * lanes.width + first + k] > 0;
        }
        for (size_t d = 0; d < texts->count; d++) {
            size_t at = d * lanes.width + first + k;
            means[d * count + k] -=
                lanes.weights[at] > 0 ? (float)(total / present) : means[d * count + k];
            lanes.weights[at] = lanes.weights[at] > 0 && !is_withheld((int32_t)d);
            lanes.sums[at] = lanes.weights[at] * means[d * count + k];
        }
        lanes.alphas[first + k] = TEXT_ALPHA;
    }
}

/* The z-score of the scores' covariance with the withheld texts' mean targets. */
static double text_z(const documents *texts, const float *means, const float *scores, size_t width,
                     size_t count) {
    double sum = 0, squares = 0;
    for (size_t d = 0; d < texts->count; d++) {
        double product = 0;
        for (size_t k = 0; k < count && is_withheld((int32_t)d); k++)
            product += means[d * count + k] * scores[d * width + k];
        sum += product;
        squares += product * product;
    }
    return squares > 0 ? sum / sqrt(squares) : 0;
}

static double fold_error(const word_targets *on, const documents *texts, const float *scores,
                         size_t width, size_t count) {
    double error = 0;
    for (size_t i = 0; i < fold_start(on, 1); i++) {
        int32_t d = text_of(on, texts, i);
        for (size_t k = 0; k < count && d >= 0; k++)
            error += on->weights[i] *
                     pow(dense_row(on->targets, i)[k] - scores[(size_t)d * width + k], 2);
    }
    return error;
}

typedef struct trial {
    float alpha;
    bool helps;
} trial;

static trial try_words(job *work, const word_targets *on, const documents *texts) {
    scratch_mark mark = scratch_top(work);
    size_t count = min_size(on->targets.cols, TRIAL_SCORES), last = COUNT_OF(ALPHAS) * count;
    ridge_lanes lanes = ridge_lanes_new(work, texts->count, last + count);
    float *scores = scratch_new(work, texts->count, lanes.width, sizeof *scores);
    float *means = scratch_new(work, texts->count, count, sizeof *means);
    if (!job_ok(work))
        return (trial){0};
    for (size_t a = 0; a < COUNT_OF(ALPHAS); a++)
        fill_lanes(on, texts, 0, ALPHAS[a], a * count, count, lanes);
    fill_text_lanes(on, texts, last, count, lanes, means);
    sparse_ridge(work, texts, lanes, scores);
    trial best = {.helps = text_z(texts, means, scores + last, lanes.width, count) > WORDS_Z};
    double least = INFINITY;
    for (size_t a = 0; a < COUNT_OF(ALPHAS); a++) {
        double error = fold_error(on, texts, scores + a * count, lanes.width, count);
        best.alpha = error < least ? ALPHAS[a] : best.alpha;
        least = fmin(least, error);
    }
    scratch_release(work, mark);
    return best;
}

/* Stores the folds' mean weights in eight bits each. Their rounding errors average out over a
 * text's tokens. The first pass finds the largest weight, and the second writes. */
static void keep_weights(const float *coefficients, size_t width, size_t fits, lexicon *words) {
    for (size_t k = 0; k < words->scores; k++) {
        double largest = FLT_MIN;
        for (int writes = 0; writes < 2; writes++)
            for (size_t t = 0; t < words->count; t++) {
                double weight = 0;
                for (size_t f = 0; f < fits; f++)
                    weight += coefficients[t * width + f * words->scores + k];
                weight /= (double)fits * words->rarities[t];
                largest = fmax(largest, fabs(weight));
                if (writes)
                    words->weights[t * words->scores + k] =
                        (int8_t)rint(INT8_MAX * weight / largest);
            }
        words->steps[k] = largest / INT8_MAX;
    }
}

static void fit_folds(job *work, const word_targets *on, const documents *texts, float alpha,
                      dense held_out) {
    size_t count = on->targets.cols, fits = fold_count(on);
    ridge_lanes lanes = ridge_lanes_new(work, texts->count, fits * count);
    float *scores = scratch_new(work, texts->count, lanes.width, sizeof *scores);
    for (size_t f = 0; f < fits && job_ok(work); f++)
        fill_lanes(on, texts, f, alpha, f * count, count, lanes);
    const float *coefficients = sparse_ridge(work, texts, lanes, scores);
    if (!job_ok(work))
        return;
    keep_weights(coefficients, lanes.width, fits, texts->words);
    for (size_t f = 0; f < fits; f++)
        for (size_t i = fold_start(on, f); i < fold_start(on, f + 1); i++) {
            int32_t d = text_of(on, texts, i);
            for (size_t k = 0; k < count; k++)
                dense_row(held_out, i)[k] =
                    d < 0 ? 0 : scores[(size_t)d * lanes.width + f * count + k];
        }
}

lexicon *learn_words(job *work, const word_targets *on, size_t column, const factor *texts,
                     size_t most_bytes, bool forced, dense held_out) {
    scratch_mark mark = scratch_top(work);
    documents all =
        documents_of(work, &on->rows, &on->split, column, texts, on->targets.cols, most_bytes);
    trial tried = all.words && job_ok(work) ? try_words(work, on, &all) : (trial){0};
    bool kept = all.words && job_ok(work) && (tried.helps || forced);
    if (kept)
        fit_folds(work, on, &all, tried.alpha, held_out);
    scratch_release(work, mark);
    if (kept && job_ok(work))
        return all.words;
    lexicon_free(all.words);
    return NULL;
}
