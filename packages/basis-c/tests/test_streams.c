/* Streams against one fit on the same rows. */
#include "oracle.h"

static basis_model *start(const char *text, table sample, basis_stream_mode mode) {
    basis_document *params = parse_params(text);
    basis_model *stream;
    CHECK_OK(basis_stream_start(BASIS_REGRESSOR, params, data_of(sample), NULL, 600, mode, NULL,
                                &stream));
    basis_document_free(params);
    return stream;
}

/* Adds batches of random sizes, saving and loading between some. Consumes the stream. */
static basis_model *feed(basis_model *stream, table rows, size_t largest_batch) {
    for (size_t first = 0, count; first < rows.x.rows; first += count) {
        count = min_size(draw_size(1, largest_batch), rows.x.rows - first);
        basis_model *next;
        CHECK_OK(basis_stream_add(stream, data_of(table_rows(rows, first, count)), NULL, &next));
        basis_model_free(stream);
        stream = next;
        if (count % 5 == 0) {
            payload saved = save(stream, true);
            basis_model_free(stream);
            CHECK_OK(basis_load(NULL, saved.bytes, saved.size, &stream));
        }
    }
    return stream;
}

static void test_any_batching(const char *map, double alpha, basis_stream_mode mode) {
    char params[200];
    snprintf(params, sizeof params, "%s alpha=%.1e", map, alpha);
    table rows = draw_table(600, 3, 2, false), sample = table_rows(rows, 0, 100);
    basis_model *first = feed(start(params, sample, mode), table_rows(rows, 0, 100), 1);
    basis_model *second = feed(start(params, sample, mode), table_rows(rows, 100, 500), 90);
    basis_model *merged, *solved;
    CHECK_OK(basis_stream_merge(first, second, NULL, &merged));
    CHECK_OK(basis_stream_solve(merged, NULL, &solved));
    table features = {evaluate(solved, BASIS_FEATURES, rows.x), rows.y, {0}};
    CHECK_BELOW(largest_difference(evaluate(solved, BASIS_SCORES, rows.x),
                                   oracle_ridge(features, alpha, features.x)),
                1e-9);
    basis_model_free(first);
    basis_model_free(second);
    basis_model_free(merged);
    basis_model_free(solved);
}

static void test_misuse(void) {
    table rows = draw_table(50, 2, 1, false);
    const char *params = "method=rff n_components=8 gamma=0.1 alpha=1.0";
    basis_model *plain = fit(BASIS_REGRESSOR, params, rows, 0), *result;
    basis_model *stream = start(params, rows, BASIS_STREAM_STABLE);
    basis_model *other =
        start("method=rff n_components=8 gamma=0.2 alpha=1.0", rows, BASIS_STREAM_STABLE);
    CHECK_REFUSED(basis_stream_add(plain, data_of(rows), NULL, &result), "no streaming state");
    CHECK_REFUSED(basis_stream_solve(stream, NULL, &result), "no rows");
    CHECK_REFUSED(basis_stream_merge(stream, other, NULL, &result), "one start");
    CHECK_REFUSED(basis_evaluate(stream, BASIS_SCORES, view_of(rows.x), NULL, rows.y.at), "solved");
    AT(rows.x, 7, 1) = INFINITY;
    CHECK_REFUSED(basis_stream_add(stream, data_of(rows), NULL, &result), "row 7, column 1");
    basis_model_free(plain);
    basis_model_free(stream);
    basis_model_free(other);
}

void run_tests(void) {
    static const char *const MAPS[] = {
        "method=rff n_components=25 gamma=0.1",
        "method=rvfl n_components=14 scale=1.0",
        "method=nystrom n_components=20 gamma=0.2",
        "method=nystrom n_components=20 kernel=laplace",
    };
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        test_any_batching(MAPS[i], 1, BASIS_STREAM_STABLE);
        test_any_batching(MAPS[i], 1e-12, BASIS_STREAM_STABLE);
        test_any_batching(MAPS[i], 1, BASIS_STREAM_FAST);
    }
    test_misuse();
}
