/* Digests against the rows that they stand for, and streams that adapt against one fit. */
#include "data/digest_view.h"
#include "table_support.h"

static digest *digest_of(table rows, digest_limit limit) {
    dataset open;
    CHECK(dataset_open_rows(test_job, data_of(rows), &open));
    return digest_read(test_job, &open, NULL, &(parameters){0}, NULL, limit);
}

/* Batches of random sizes. */
static digest *streamed(table rows, digest_limit limit) {
    digest *parts = NULL;
    for (size_t first = 0, count; first < rows.x.rows; first += count) {
        count = min_size(draw_size(1, 150), rows.x.rows - first);
        digest *more =
            digest_append(test_job, parts, digest_of(table_rows(rows, first, count), limit), limit);
        digest_release(parts);
        parts = more;
        size_t held = 0;
        for (const digest *part = parts; part; part = part->earlier)
            held += part->rows;
        CHECK(held <= 2 * limit.rows);
    }
    digest *all = digest_whole(test_job, parts, limit);
    digest_release(parts);
    return all;
}

/* Column 0 counts the rows, and column 1 is a flag that three of them have. */
static void test_sample_is_bounded_unbiased_and_keeps_rare_rows(void) {
    enum { ROWS = 2000, KEPT = 100, SEEDS = 60, PARTS = 4 };
    table rows = {zeros(ROWS, 2), zeros(ROWS, 1), zeros(ROWS, 1)};
    double exact[PARTS] = {0}, estimates[PARTS] = {0}, total = 0;
    for (size_t i = 0; i < ROWS; i++) {
        AT(rows.x, i, 0) = (double)i;
        AT(rows.x, i, 1) = i % 700 == 5;
        total += rows.weights.at[i] = exp(draw_normal() + (double)i / ROWS);
        exact[i * PARTS / ROWS] += rows.weights.at[i];
    }
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        digest *all = streamed(rows, (digest_limit){.rows = KEPT, .seed = seed});
        double flags = 0;
        CHECK(all->rows == KEPT && all->seen == ROWS);
        CHECK_BELOW(fabs(all->totals[0] / total - 1), 1e-12);
        for (size_t i = 0; i < all->rows; i++) {
            estimates[(size_t)digest_row(all, i)[0] * PARTS / ROWS] +=
                *digest_weight(all, i) / SEEDS;
            flags += digest_row(all, i)[1];
        }
        CHECK(flags == 3);
        digest_release(all);
    }
    for (size_t part = 0; part < PARTS; part++)
        CHECK_BELOW(fabs(estimates[part] / exact[part] - 1), 0.04);
}

static void test_few_rows_are_kept_as_they_are(void) {
    table rows = draw_table(400, 3, 2, false);
    digest *all = streamed(rows, (digest_limit){.rows = 400});
    basis_data data = digest_data(test_job, all, true);
    CHECK(all->rows == 400 && !data.weights);
    for (size_t i = 0; i < all->rows; i++)
        CHECK(matrix_at(data.x, i, 2) == AT(rows.x, i, 2) &&
              matrix_at(data.y, i, 1) == AT(rows.y, i, 1));
    digest_release(all);
}

static void test_merged_streams_equal_one_fit(void) {
    const char *text = "method=rff n_components=8";
    table rows = draw_table(80, 2, 1, false), early = table_rows(rows, 0, 30);
    basis_document *params = parse_params(text);
    basis_model *empty, *first, *second, *merged, *solved,
        *whole = fit(BASIS_REGRESSOR, text, rows, 1);
    CHECK_OK(basis_stream_start(BASIS_REGRESSOR, params, data_of(early), NULL, 0,
                                BASIS_STREAM_STABLE, NULL, &empty));
    CHECK_REFUSED(basis_stream_solve(empty, NULL, &solved), "no rows");
    CHECK_OK(basis_stream_add(empty, data_of(early), NULL, &first));
    CHECK_OK(basis_stream_add(empty, data_of(table_rows(rows, 30, 50)), NULL, &second));
    CHECK_REFUSED(basis_stream_merge(first, whole, NULL, &merged), "one start");
    CHECK_OK(basis_stream_merge(first, second, NULL, &merged));
    payload saved;
    CHECK_REFUSED(basis_save(merged, true, &saved.bytes, &saved.size), "must be solved");
    CHECK_REFUSED(basis_evaluate(merged, BASIS_FEATURES, view_of(rows.x), NULL, NULL), "solved");
    CHECK_OK(basis_stream_solve(merged, NULL, &solved));
    CHECK(same_bytes(save(solved, false), save(whole, false)));
    basis_model *all[] = {empty, first, second, merged, solved, whole};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        basis_model_free(all[i]);
    basis_document_free(params);
}

void run_tests(void) {
    test_sample_is_bounded_unbiased_and_keeps_rare_rows();
    test_few_rows_are_kept_as_they_are();
    test_merged_streams_equal_one_fit();
}
