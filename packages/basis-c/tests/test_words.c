/* The sparse ridge solver against the normal equations. */
#include "data/inference.h"
#include "table_support.h"
#include "words/sparse_ridge.h"

void run_tests(void) {
    basis_data data = draw_panel(30, false);
    dataset rows;
    schema *columns = schema_new(test_job, data.x->cols);
    CHECK(dataset_open_rows(test_job, &data, &rows) &&
          infer_schema(test_job, columns, &(parameters){0}, &rows));
    factor found = factor_of(test_job, &data.x->columns[0], &rows);
    documents texts = documents_of(test_job, &rows, &(folds){0}, 0, &found, 1, 10000);
    size_t tokens = texts.words->count;
    ridge_lanes lanes = ridge_lanes_new(test_job, texts.count, 11);
    for (size_t at = 0; at < texts.count * lanes.width; at++) {
        lanes.weights[at] = (float)draw_between(0, 2);
        lanes.sums[at] = (float)draw_normal();
        lanes.alphas[at % lanes.width] = 1 + (float)(at % lanes.width);
    }
    float *scores = scratch_new(test_job, texts.count, lanes.width, sizeof *scores);
    const float *solution = sparse_ridge(test_job, &texts, lanes, scores);
    dense matrix = zeros(texts.count, tokens);
    for (size_t part = 0; part < 2 * texts.count; part++)
        for (size_t at = texts.starts[part]; at < texts.starts[part + 1]; at++)
            AT(matrix, part / 2, texts.tokens[at]) =
                texts.gains[part] * (float)texts.words->rarities[texts.tokens[at]];
    for (size_t lane = 0; lane < lanes.width; lane++) {
        double *gradient = zeros(1, tokens).at, *start = zeros(1, tokens).at, left = 0, whole = 0;
        for (size_t d = 0; d < texts.count; d++) {
            double score = 0, sum = lanes.sums[d * lanes.width + lane];
            for (size_t t = 0; t < tokens; t++)
                score +=
                    AT(matrix, d, t) * solution[t * lanes.width + lane] / texts.words->rarities[t];
            CHECK_BELOW(fabs(score - scores[d * lanes.width + lane]), 1e-5);
            for (size_t t = 0; t < tokens; t++) {
                gradient[t] +=
                    AT(matrix, d, t) * (lanes.weights[d * lanes.width + lane] * score - sum);
                start[t] += AT(matrix, d, t) * sum;
            }
        }
        for (size_t t = 0; t < tokens; t++) {
            double weight = solution[t * lanes.width + lane] / (double)texts.words->rarities[t];
            left = hypot(left, gradient[t] + lanes.alphas[lane] * weight);
            whole = hypot(whole, start[t]);
        }
        CHECK_BELOW(left, 0.03 * whole);
    }
    lexicon_free(texts.words);
    schema_release(columns);
}
