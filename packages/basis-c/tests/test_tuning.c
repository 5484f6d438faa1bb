/* The parts of the automatic settings against their definitions. */
#include "support.h"
#include "tuning/columns.h"
#include "tuning/metric_search.h"
#include "validation/copies.h"

static dataset opened(table rows) {
    dataset result;
    CHECK(dataset_open(test_job, data_of(rows), &result));
    return result;
}

static metric_problem study_of(table rows) {
    dataset all = opened(rows);
    sample *drawn = scratch_new(test_job, 1, 1, sizeof *drawn);
    *drawn = sample_draw(test_job, &all, 1, 100, 100);
    return metric_problem_new(test_job, drawn, standard_warps(test_job, &drawn->rows, true), NAN);
}

static block_ridge two_blocks(size_t count) {
    size_t *order = scratch_new(test_job, count, 1, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    return (block_ridge){.order = order, .count = count, .blocks = 2};
}

static void test_gradient_and_metric(map_kernel kernel, metric_form level) {
    table rows = draw_table(70, 3, 2, false);
    rows.weights = zeros(70, 1);
    for (size_t i = 0; i < 70; i++) {
        AT(rows.x, i, 0) = exp(2 * AT(rows.x, i, 0));
        rows.weights.at[i] = draw_between(0.5, 2);
    }
    metric_problem on = study_of(rows);
    CHECK(on.warps[0].knee > 0);
    candidate c = candidate_new(test_job, &on, kernel, level, NULL);
    size_t size = candidate_size(&on, level);
    for (size_t i = 0; i < size; i++)
        c.unknowns[i] += 0.1 * draw_normal();
    /* Differences need the digits of float64, which little noise brings. */
    c.unknowns[UNKNOWN_NOISE] = log(3e-4);
    double *gradient = zeros(1, size).at, *unused = zeros(1, size).at;
    block_ridge blocks = two_blocks(on.drawn->seen);
    candidate_loss(test_job, &on, &c, blocks, gradient);
    /* Laplace's kernel leaves the knees where they are. */
    for (size_t i = 0; i < (kernel == KERNEL_LAPLACE ? UNKNOWN_GAINS + 3 : size); i++) {
        c.unknowns[i] += 1e-5;
        double above = candidate_loss(test_job, &on, &c, blocks, unused);
        c.unknowns[i] -= 2e-5;
        double below = candidate_loss(test_job, &on, &c, blocks, unused);
        c.unknowns[i] += 1e-5;
        CHECK_BELOW(fabs((above - below) / 2e-5 - gradient[i]), 1e-5);
    }

    /* The metric that a map gets puts the rows where the search had them. */
    input_metric metric = candidate_metric(test_job, &on, &c);
    dense seen = zeros(70, 3);
    metric_read_rows(test_job, &metric, &on.drawn->rows, 0, 70, seen.at);
    for (size_t i = 0; i < 70 * 3; i++)
        seen.at[i] *= exp(c.unknowns[UNKNOWN_SCALE]);
    CHECK_BELOW(largest_difference(seen, candidate_points(test_job, &on, &c)), 1e-6);
}

static void test_block_errors_leave_one_out(double noise, double tolerance) {
    /* With two rows a block, each is predicted from the other alone. */
    double points[] = {0, 1, 5, 7}, targets[] = {1, 2, 3, 4}, trust[] = {1, 2, 1, 1}, squares[4];
    block_ridge ridge = two_blocks(4);
    ridge.kernel = KERNEL_RBF;
    ridge.noise = noise;
    ridge.points = dense_of(points, 4, 1);
    ridge.targets = dense_of(targets, 4, 1);
    ridge.trust = trust;
    block_ridge_evaluate(test_job, &ridge, &(block_result){.squares = squares});
    CHECK_BELOW(fabs(squares[0] / pow(1 - exp(-1) * 2 / (1 + noise / 2), 2) - 1), tolerance);
    CHECK_BELOW(fabs(squares[3] / pow(4 - exp(-4) * 3 / (1 + noise), 2) - 1), tolerance);
}

static void test_sample_stands_for_the_table(void) {
    table rows = draw_table(50000, 1, 1, false);
    for (size_t i = 0; i < 50000; i++)
        rows.y.at[i] = i >= 49500;
    dataset all = opened(rows);
    dataset_find_classes(test_job, &all);
    sample drawn = sample_draw(test_job, &all, 7, 2000, 1000);
    CHECK(drawn.rows.rows == 3000 && drawn.seen >= 2000 && drawn.seen <= 2002);
    double share = 0, rare = 0;
    bool *held_out = scratch_new(test_job, 50000, 1, sizeof *held_out), leaked = false;
    for (size_t i = 0; i < 3000; i++) {
        rare += (double)dataset_class(&drawn.rows, i);
        share += drawn.shares[i] * (double)dataset_class(&drawn.rows, i);
        held_out[drawn.rows.index[i]] = i >= drawn.seen;
    }
    for (size_t i = 0; i < drawn.pool.rows; i++)
        leaked |= held_out[drawn.pool.index[i]];
    CHECK(rare > 200 && drawn.pool.rows > 20000 && !leaked);
    CHECK_BELOW(fabs(share - 0.01), 0.002);
}

static size_t rows_after_merging(table rows) {
    dataset all = opened(rows);
    return independent_rows(test_job, &all).rows;
}

static table repeated(size_t distinct, size_t times) {
    table rows = draw_table(distinct * times, 3, 1, false);
    for (size_t i = distinct; i < rows.x.rows; i++) {
        memcpy(dense_row(rows.x, i), dense_row(rows.x, i - distinct), sizeof(double[3]));
        rows.y.at[i] = rows.y.at[i - distinct];
    }
    return rows;
}

static void test_copies_differ_from_coincidence(void) {
    CHECK(rows_after_merging(repeated(50, 4)) == 50);
    CHECK(rows_after_merging(repeated(50, 40)) == 2000);

    table disagreeing = repeated(50, 4), levels = draw_table(200, 3, 1, false);
    for (size_t i = 0; i < 200; i++) {
        disagreeing.y.at[i] = draw_normal() > 0;
        for (size_t j = 0; j < 3; j++)
            AT(levels.x, i, j) = (double)draw_size(0, 3);
        levels.y.at[i] = AT(levels.x, i, 0);
    }
    CHECK(rows_after_merging(disagreeing) == 200);
    CHECK(rows_after_merging(levels) == 200);
}

void run_tests(void) {
    test_gradient_and_metric(KERNEL_RBF, METRIC_MIXED);
    test_gradient_and_metric(KERNEL_MATERN32, METRIC_MIXED);
    test_gradient_and_metric(KERNEL_MATERN32, METRIC_COLUMNS);
    test_gradient_and_metric(KERNEL_LAPLACE, METRIC_COLUMNS);
    test_block_errors_leave_one_out(1e-4, 1e-14);
    test_block_errors_leave_one_out(0.5, 1e-5);
    test_sample_stands_for_the_table();
    test_copies_differ_from_coincidence();
}
