/* Nothing that a fold is judged on reaches what it is fitted on. */
#include "learners/learner.h"
#include "model/roles.h"
#include "model/training.h"
#include "table_support.h"

enum { ROWS = 400, LEVELS = 40 };

/* A column of many levels, whose means place them, and a step in a number. */
static training_set draw_set(const parameters *params, schema **columns, bool in_time) {
    table drawn = draw_table(ROWS, 2, 1, false);
    size_t *periods = scratch_new(test_job, ROWS, 1, sizeof *periods);
    for (size_t i = 0; i < ROWS; i++) {
        AT(drawn.x, i, 0) = (double)draw_size(0, LEVELS - 1);
        drawn.y.at[i] = sin(AT(drawn.x, i, 0)) + (AT(drawn.x, i, 1) > 0) + draw_normal() / 10;
        periods[i] = i / 20;
    }
    dataset rows;
    *columns = training_open(test_job, params, data_of(drawn), NULL, &rows);
    CHECK(roles_attach(test_job, params, &rows));
    grouping together = in_time ? (grouping){periods, ROWS / 20, .in_time = true} : (grouping){0};
    training_set set = training_set_new(test_job, &params->given, &rows, 0, 1, together);

    training_set_use_loss(test_job, &set, &SQUARED_LOSS);
    return set;
}

/* A fold's coordinates of all rows, those that it is fitted on too. */
static dense fold_points(const training_set *set, size_t fold) {
    encoding space = encoding_new(test_job, set);
    CHECK(space.by_fold[0]);
    dense points = zeros(ROWS, space.points.cols);
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < points.cols; j++)
            AT(points, i, j) = encoding_at(&space, &set->on.split, fold, i, j);
    coordinates_free(&space.axes);
    return points;
}

/* `restart` fixes what a learner tunes on all rows. */
static base_model fit_alone(const learner *each, const training_set *set, const void *restart) {
    encoding space = encoding_new(test_job, set);
    dense nothing = zeros(ROWS, 1);
    base_model fitted =
        each->fit(test_job, &(learner_input){set, &space, nothing, nothing, .restart = restart});
    coordinates_free(&space.axes);
    return fitted;
}

static void test_learner(const learner *each, const training_set *set, size_t fold) {
    size_t first = set->on.split.start[fold], count = set->on.split.start[fold + 1] - first;
    base_model tuned = fit_alone(each, set, NULL), before = fit_alone(each, set, tuned.restart);
    /* The change is small, so that it does not move the choice of an alpha. */
    set->on.targets.at[first] += 1e-3;
    base_model after = fit_alone(each, set, tuned.restart);
    set->on.targets.at[first] -= 1e-3;
    CHECK_BELOW(largest_difference(dense_block(before.held_out, first, 0, count, 1),
                                   dense_block(after.held_out, first, 0, count, 1)),
                1e-9);
    /* The last fold learns from the first, unless that lies in its future. */
    CHECK(!before.members.count || fold || set->on.split.forward ||
          largest_difference(before.held_out, after.held_out) > 1e-8);
    sum_free(&tuned.members);
    sum_free(&before.members);
    sum_free(&after.members);
}

static void test_plan(bool in_time) {
    basis_document *given = parse_document("{categorical: [0] n_components: 32}");
    parameters params = parameters_read(test_job, BASIS_REGRESSOR, document_value(given));
    schema *columns;
    training_set set = draw_set(&params, &columns, in_time);
    set.all_rows = &set.rows;
    const folds *split = &set.on.split;
    /* All folds together choose when boosting stops, so it must end before that. */
    effort brief = *set.effort;
    brief.max_grids = brief.max_trees = 10;
    brief.network_rounds = 1;
    set.effort = &brief;
    CHECK(split->validated > 1 && split->forward == in_time);
    for (size_t fold = 0; fold < split->validated; fold++) {
        dense before = fold_points(&set, fold), whole = fold_points(&set, split->validated);
        double *targets = scratch_copy(test_job, set.on.targets.at, ROWS);
        for (size_t i = left_out_from(split, fold); i < split->start[fold + 1]; i++)
            set.on.targets.at[i] = draw_normal();
        CHECK(largest_difference(before, fold_points(&set, fold)) == 0);
        CHECK(largest_difference(whole, fold_points(&set, split->validated)) > 0.01);
        set.on.targets.at = targets;
    }
    for (const learner *const *each = LEARNERS; *each; each++)
        for (size_t fold = 0; fold < 2 && !(*each)->on_effects && learner_takes_part(*each, &set);
             fold++)
            test_learner(*each, &set, fold);
    schema_release(columns);
    parameters_free(&params);
    basis_document_free(given);
}

void run_tests(void) {
    test_plan(false);
    test_plan(true);
}
