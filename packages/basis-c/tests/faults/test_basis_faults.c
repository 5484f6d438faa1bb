/* Basis models, when memory or threads run out or the caller cancels. */
#include <glob.h>
#include <string.h>

#include "faults/inject.h"
#include "members/map_member.h"
#include "model/model.h"
#include "table_support.h"

/* A stream of known length is exact, even with automatic settings. */
enum { TOTAL_ROWS = 1000 };

typedef struct scenario {
    basis_kind kind;
    basis_document *params;
    const basis_data *data;
    const basis_matrix *classes; /* a stream's */
    basis_stream_mode mode;
    basis_model *model; /* from a call that nothing disturbed */
    payload saved;
    basis_document *manifest; /* may be NULL */
    double *out;
} scenario;

static basis_document *first_column, *two_columns;

/* A call that succeeds must have made the undisturbed model. */
static basis_status save_and_free(basis_status status, basis_model *model, const scenario *s) {
    payload saved = {0};
    TRY(basis_save(model, true, &saved.bytes, &saved.size));
    CHECK(status != BASIS_OK || same_bytes(saved, s->saved));
    basis_free(saved.bytes);
    basis_model_free(model);
    return status;
}

static basis_status fit_and_save(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_model *model;
    basis_status status = basis_fit(s->kind, s->params, s->data, run, &model);
    return save_and_free(status, model, s);
}

static basis_status load_and_save(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_model *model;
    (void)run;
    basis_status status = basis_load(s->manifest, s->saved.bytes, s->saved.size, &model);
    return save_and_free(status, model, s);
}

static basis_status use(const void *context, const basis_run *run) {
    const scenario *s = context;
    const basis_matrix *x = s->data->x;
    char *facts = NULL, *manifest = NULL;
    basis_status status = basis_model_describe(s->model, &facts);
    TRY(basis_manifest(s->model, true, &manifest));
    basis_free(facts);
    basis_free(manifest);
    TRY(basis_evaluate(s->model, BASIS_FEATURES, x, run, s->out));
    if (s->model->resolved.kind == BASIS_TRANSFORMER)
        return status;
    TRY(basis_evaluate(s->model, BASIS_GRADIENTS, x, run, s->out));
    TRY(basis_feature_importances(s->model, x, run, s->out));
    char *curve_text = NULL;
    TRY(basis_effect(s->model, first_column, model_is_ensemble(s->model) ? NULL : x, run,
                     &curve_text));
    basis_free(curve_text);
    char *notes = NULL;
    TRY(basis_check(s->model, x, run, &notes));
    basis_free(notes);
    char *target = NULL;
    if (s->data->y->cols == 1)
        TRY(basis_inspect_target(s->data->y, &target));
    basis_free(target);
    TRY(basis_score(s->model, s->data, run, s->out));
    TRY(basis_coefficients(s->model, run, s->out));
    if (s->model->after.surprises)
        TRY(basis_predict_set(s->model, x, 0.9, run, (uint8_t *)s->out));
    return TRY(s->model->classes
                   ? basis_evaluate(s->model, BASIS_PROBABILITIES, x, run, s->out)
                   : basis_predict_interval(s->model, x, (double[]){0.9}, 1, run, s->out));
}

static basis_status joint_effect(const void *context, const basis_run *run) {
    const scenario *s = context;
    char *text = NULL;
    basis_status status = basis_effect(s->model, two_columns, s->data->x, run, &text);
    basis_free(text);
    return status;
}

static basis_status start_stream(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_model *model;
    basis_status status = basis_stream_start(s->kind, s->params, s->data, s->classes, TOTAL_ROWS,
                                             s->mode, run, &model);
    return save_and_free(status, model, s);
}

static basis_status continue_stream(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_model *added, *merged = NULL, *solved = NULL;
    basis_status status = basis_stream_add(s->model, s->data, run, &added);
    TRY(basis_stream_merge(added, added, run, &merged));
    TRY(basis_stream_solve(merged, run, &solved));
    basis_model_free(added);
    basis_model_free(merged);
    basis_model_free(solved);
    return status;
}

static bool model_is_intact(const void *context) {
    const scenario *s = context;
    return same_bytes(save(s->model, true), s->saved);
}

/* With weights, a skewed column and repeated rows, to reach the branches that these have. */
static table awkward_table(basis_kind kind, size_t count, size_t outputs) {
    table rows = draw_table(count, 3, outputs, kind == BASIS_CLASSIFIER);
    rows.weights = zeros(count, 1);
    for (size_t i = 0; i < count; i++) {
        rows.weights.at[i] = (double)(i % 7);
        AT(rows.x, i, 2) = exp(2 * AT(rows.x, i, 2));
        if (i % 9 == 8)
            memcpy(dense_row(rows.x, i), dense_row(rows.x, i - 1), 3 * sizeof(double));
    }
    return rows;
}

static scenario scenario_of(basis_kind kind, table rows, size_t outputs, const char *params) {
    size_t count = rows.x.rows;
    scenario s = {kind, parse_params(params), data_of(rows), .model = fit(kind, params, rows, 1)};
    s.saved = save(s.model, true);
    s.out = zeros(count, sum_width(&s.model->sum) + 3 * outputs).at;
    return s;
}

static scenario fitted(basis_kind kind, size_t count, size_t outputs, const char *params) {
    return scenario_of(kind, awkward_table(kind, count, outputs), outputs, params);
}

static void release(scenario s) {
    basis_document_free(s.params);
    basis_document_free(s.manifest);
    basis_model_free(s.model);
}

static void try_scenario(scenario s) {
    fail_each_in_turn(fit_and_save, &s, NULL);
    fail_each_in_turn(load_and_save, &s, NULL);
    fail_each_in_turn(use, &s, model_is_intact);
    release(s);
}

static void test_model(basis_kind kind, size_t outputs, const char *params) {
    try_scenario(fitted(kind, 40, outputs, params));
}

/* Rows in time order or in clusters, whose counts need a log link, reach the rest of the default
 * model. */
static void test_ensemble(bool clustered) {
    table rows = draw_table(clustered ? 60 : 160, 3, 1, false);
    for (size_t i = 0; i < rows.x.rows; i++) {
        if (clustered && i % 4)
            memcpy(dense_row(rows.x, i), dense_row(rows.x, i - 1), 3 * sizeof(double));
        else if (!clustered)
            AT(rows.x, i, 0) = (double)i;
        double unseen = sin(pow((double)((i + !clustered) / 4), 2));
        rows.y.at[i] = exp(unseen + AT(rows.x, i, 1) / 4 + draw_normal() / 50);
    }
    scenario s = scenario_of(BASIS_REGRESSOR, rows, 1,
                             clustered ? "effort=fast n_components=8"
                                       : "effort=fast n_components=8 loss=gamma");
    const member *last = &s.model->sum.members[s.model->sum.count - 1];
    CHECK(last->valid.side == (clustered ? SIDE_BOTH : SIDE_BEYOND));
    try_scenario(s);
}

/* A sorted table with a row id, a stray target, a pile and a ratio reaches the other detectors. */
static void test_detectors(void) {
    table rows = draw_table(240, 4, 1, false);
    for (size_t i = 0; i < rows.x.rows; i++) {
        double *x = dense_row(rows.x, i), size = exp(2 * x[2]);
        x[0] = (double)i;
        x[1] = sqrt((double)i + 0.5);
        x[2] = size * draw_between(1, 2);
        x[3] = size * draw_between(1, 2);
        rows.y.at[i] = i ? fmin(x[2] / x[3] + draw_normal() / 50, 1.3) : -1000;
    }
    scenario s = scenario_of(BASIS_REGRESSOR, rows, 1, "effort=fast n_components=8");
    CHECK(s.model->report.note_count == 2 && s.model->after.limits->high == 1.3);
    try_scenario(s);
}

/* A leak, a constant column and a row of totals reach the notes, and a threshold is tuned. */
static void test_notes(void) {
    table rows = draw_table(80, 3, 2, true);
    double *totals = dense_row(rows.x, 0);
    totals[0] = totals[1] = totals[2] = 0;
    for (size_t i = 1; i < rows.x.rows; i++) {
        double *x = dense_row(rows.x, i);
        rows.y.at[i] = (double)(i % 2);
        totals[0] += x[0] = rows.y.at[i];
        totals[1] += x[1] = 1;
    }
    scenario s = scenario_of(BASIS_CLASSIFIER, rows, 2, "effort=fast n_components=8 threshold=f1");
    CHECK(s.model->report.note_count == 3);
    fail_each_in_turn(joint_effect, &s, model_is_intact);
    try_scenario(s);
}

static void test_patches(void) {
    table rows = draw_table(2600, 2, 1, false);
    for (size_t i = 0; i < rows.x.rows; i++)
        rows.y.at[i] = sin(2 * AT(rows.x, i, 0) * AT(rows.x, i, 1));
    scenario s = scenario_of(BASIS_REGRESSOR, rows, 1, "effort=fast n_components=1024");
    CHECK(s.model->sum.members[2].kind == &PATCH_MEMBER);
    fail_each_in_turn(fit_and_save, &s, NULL);
    fail_each_in_turn(load_and_save, &s, NULL);
    s.data = data_of(table_rows(rows, 0, 8));
    fail_each_in_turn(use, &s, model_is_intact);
    release(s);
}

static void test_stream(basis_kind kind, basis_stream_mode mode, const char *params) {
    dense classes = dense_of((double[]){0, 1, 2}, 3, 1);
    scenario s = {kind, parse_params(params), data_of(awkward_table(kind, 50, 3)),
                  kind == BASIS_CLASSIFIER ? view_of(classes) : NULL, .mode = mode};
    CHECK_OK(
        basis_stream_start(s.kind, s.params, s.data, s.classes, TOTAL_ROWS, mode, NULL, &s.model));
    s.saved = save(s.model, true);
    fail_each_in_turn(start_stream, &s, NULL);
    fail_each_in_turn(load_and_save, &s, NULL);
    fail_each_in_turn(continue_stream, &s, model_is_intact);
    release(s);
}

static void test_threads(size_t count, const char *params) {
    scenario s = fitted(BASIS_REGRESSOR, count, 1, params);
    fail_each_with_threads(fit_and_save, &s);
    release(s);
}

static void test_table(basis_kind kind, basis_data data, const char *params, bool streamed) {
    scenario s = {kind, parse_document("{%s}", params), &data, .classes = streamed ? data.y : NULL};
    CHECK_OK(streamed ? basis_stream_start(kind, s.params, &data, s.classes, TOTAL_ROWS, s.mode,
                                           NULL, &s.model)
                      : basis_fit(kind, s.params, &data, NULL, &s.model));
    s.out = zeros(data.x->rows, sum_width(&s.model->sum) + 20).at;
    s.saved = save(s.model, true);
    s.manifest = manifest_document(s.model);
    fail_each_in_turn(streamed ? start_stream : fit_and_save, &s, NULL);
    fail_each_in_turn(load_and_save, &s, NULL);
    fail_each_in_turn(streamed ? continue_stream : use, &s, model_is_intact);
    release(s);
}

/* A checkpoint, and a batch of one row that leaves its fit standing. */
static basis_status adapt(const void *context, const basis_run *run) {
    const scenario *s = context;
    basis_matrix x = *s->data->x, y = *s->data->y;
    x.rows = y.rows = 1;
    basis_model *empty, *added = NULL, *merged = NULL, *solved = NULL, *next = NULL;
    basis_status status =
        basis_stream_start(s->kind, s->params, s->data, s->classes, 0, s->mode, run, &empty);
    TRY(basis_stream_add(empty, s->data, run, &added));
    TRY(basis_stream_merge(added, empty, run, &merged));
    TRY(basis_stream_solve(merged, run, &solved));
    TRY(basis_stream_add(solved, &(basis_data){.x = &x, .y = &y}, run, &next));
    basis_model_free(empty);
    basis_model_free(added);
    basis_model_free(merged);
    basis_model_free(next);
    return save_and_free(status, solved, s);
}

static basis_status survey(const void *context, const basis_run *run) {
    const scenario *s = context;
    payload one = {0}, both = {0};
    basis_model *stream = NULL;
    basis_status status = basis_survey(s->kind, s->params, s->data, run, &one.bytes, &one.size);
    TRY(basis_survey_merge(s->kind, s->params, one.bytes, one.size, one.bytes, one.size, run,
                           &both.bytes, &both.size));
    TRY(basis_survey_fit(s->kind, s->params, both.bytes, both.size, s->mode, run, &stream));
    basis_free(one.bytes);
    basis_free(both.bytes);
    basis_model_free(stream);
    return status;
}

static void test_adapting(basis_kind kind, basis_data data) {
    scenario s = {kind, parse_document("{method: rff gamma: 0.1 n_components: 2}"), &data,
                  kind == BASIS_CLASSIFIER ? data.y : NULL, .mode = BASIS_STREAM_STABLE};
    s.model = adapted(kind, s.params, data, s.classes);
    s.saved = save(s.model, true);
    fail_each_in_turn(adapt, &s, NULL);
    fail_each_in_turn(load_and_save, &s, NULL);
    fail_each_in_turn(survey, &s, NULL);
    release(s);
}

/* All the rows are one partition, whose calls may fail too. */
typedef struct partition {
    const basis_data *data;
    payload kept, answer;
    basis_status status;
} partition;

static int run_pass(void *context, basis_pass pass, const uint8_t *request, size_t request_size,
                    const uint8_t **answer, size_t *size) {
    partition *own = context;
    payload one = {0}, *result = pass == BASIS_PASS_KEEP ? &own->kept : &own->answer;
    basis_free(result->bytes);
    *result = (payload){0};
    basis_status status =
        pass == BASIS_PASS_SUMS
            ? basis_pass_sum(request, request_size, own->kept.bytes, own->kept.size, NULL,
                             &one.bytes, &one.size)
            : basis_pass_read(request, request_size, own->data, NULL, &one.bytes, &one.size);
    if (pass != BASIS_PASS_SUMS) {
        TRY(basis_pass_merge(pass, one.bytes, one.size, one.bytes, one.size, &result->bytes,
                             &result->size));
        basis_free(one.bytes);
    } else {
        *result = one;
    }
    *answer = result->bytes;
    *size = result->size;
    return (own->status = status) != BASIS_OK;
}

static payload partial_survey;

static basis_status fit_by_passes(const scenario *s, const basis_run *run, basis_model **model) {
    partition all = {.data = s->data};
    basis_status status =
        basis_survey_fit_all(s->kind, s->params, partial_survey.bytes, partial_survey.size, s->mode,
                             run_pass, &all, run, model);
    basis_free(all.kept.bytes);
    basis_free(all.answer.bytes);
    return all.status != BASIS_OK ? all.status : status;
}

static basis_status fit_by_passes_and_save(const void *context, const basis_run *run) {
    basis_model *model;
    basis_status status = fit_by_passes(context, run, &model);
    return save_and_free(status, model, context);
}

/* A survey of the first rows is made to say that it stands for all, which no small one would. */
static void test_passes(void) {
    enum { ROWS = 900, SURVEYED = 132, LEVELS = 90 };
    dense numbers = draw_matrix(2, ROWS), effects = draw_matrix(LEVELS, 1),
          y = draw_matrix(ROWS, 1);
    double *levels = dense_row(numbers, 1);
    for (size_t i = 0; i < ROWS; i++) {
        levels[i] = (double)(i % LEVELS);
        y.at[i] = y.at[i] / 10 + numbers.at[i] + effects.at[i % LEVELS];
    }
    basis_column columns[] = {number_column("x", numbers.at), number_column("level", levels)};
    basis_data all = {.x = table_of(columns, 2, ROWS), .y = view_of(y)},
               first = {.x = table_of(columns, 2, SURVEYED),
                        .y = view_of(dense_block(y, 0, 0, SURVEYED, 1))};
    scenario s = {BASIS_REGRESSOR,
                  parse_document("{n_components: 2 effort: fast categorical: [level]}"),
                  .data = &all};
    CHECK_OK(
        basis_survey(s.kind, s.params, &first, NULL, &partial_survey.bytes, &partial_survey.size));
    uint8_t *section = partial_survey.bytes;
    while (memcmp(section, "ROWS", 4) != 0)
        section++;
    memcpy(section + 16, &(double){ROWS}, sizeof(double));
    CHECK_OK(fit_by_passes(&s, NULL, &s.model));
    CHECK(s.model->schema->column[1].levels == LEVELS);
    CHECK(s.model->training.held_out_errors[0] < 0.3 * s.model->report.baselines[0]);
    s.saved = save(s.model, true);
    fail_each_in_turn(fit_by_passes_and_save, &s, NULL);
    basis_free(partial_survey.bytes);
    release(s);
}

static basis_status thin(const void *context, const basis_run *run) {
    const scenario *s = context;
    payload kept = {0};
    basis_status status = basis_survey(s->kind, s->params, s->data, run, &kept.bytes, &kept.size);
    basis_free(kept.bytes);
    return status;
}

static void test_thinning(void) {
    scenario s = {BASIS_CLASSIFIER, parse_params("method=rff"),
                  .data = data_of(draw_table(8300, 1, 2, true))};
    fail_each_in_turn(thin, &s, NULL);
    release(s);
}

static void test_log_link(void) {
    basis_data sales = draw_sales(24);
    dense amounts = draw_matrix(24, 1);
    for (size_t i = 0; i < 24; i++)
        amounts.at[i] = exp(amounts.at[i] / 4);
    sales.y = view_of(amounts);
    test_table(BASIS_REGRESSOR, sales, "method: rff gamma: 0.1 n_components: 2 loss: gamma", false);
}

static void test_tables(void) {
    basis_data sales = draw_sales(24), labelled = sales;
    labelled.y = draw_labels(24, (const char *[]){"low", "high"}, 2);
    test_adapting(BASIS_REGRESSOR, draw_sales(70));
    test_adapting(BASIS_CLASSIFIER, labelled);
    test_adapting(BASIS_REGRESSOR, spelt_table());
    sales.groups = labelled.y;
    test_table(BASIS_REGRESSOR, sales, "method: rff n_components: 2", false);
    test_table(BASIS_REGRESSOR, sales,
               "method: rff gamma: 0.1 n_components: 4 alpha: 1.0 categorical: [price]", false);
    test_table(BASIS_REGRESSOR, sales, "n_components: 4 effort: fast monotonic: [[price -1]]",
               false);
    const char *weighted =
        "method: elm scale: 1.0 n_components: 4 alpha: 1.0 readout: ridge class_weight: [[low 2]]";
    test_table(BASIS_CLASSIFIER, labelled, weighted, true);
    /* The second order is no scale, since no two rows share a level. */
    basis_column scales[] = {
        draw_labels(24, (const char *[]){"S", "M", "L"}, 3)->columns[0],
        number_column(NULL, draw_matrix(24, 1).at),
        split_column(NULL, "a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|", &(size_t){0})};
    scales[0].type = scales[2].type = BASIS_ORDERED;
    labelled.x = table_of(scales, 3, 24);
    test_adapting(BASIS_CLASSIFIER, labelled);
    /* Names and labels in a published format. */
    basis_column size = number_column("size", draw_matrix(24, 1).at);
    labelled.x = table_of(&size, 1, 24);
    test_table(BASIS_CLASSIFIER, labelled, weighted, false);
}

static basis_status read_words(const void *context, const basis_run *run) {
    const scenario *s = context;
    char *shares = NULL, *strongest = NULL;
    basis_status status = basis_explain_words(s->model, s->data->x, run, &shares);
    TRY(basis_effect(s->model, first_column, s->data->x, run, &strongest));
    basis_free(shares);
    basis_free(strongest);
    return status;
}

/* Words, series, seasons, holidays, an exposure and the other losses. */
static void test_panels(void) {
    basis_data monthly = draw_panel(40, false);
    const char *params = "n_components: 2 effort: fast loss: tweedie exposure: hours text: [note]";
    test_table(BASIS_REGRESSOR, monthly, params, false);
    test_table(BASIS_REGRESSOR, draw_panel(12, false), "n_components: 2 effort: fast loss: huber",
               false);
    scenario s = {BASIS_REGRESSOR, parse_document("{n_components: 2 effort: fast text: [note]}"),
                  .data = &monthly};
    CHECK_OK(basis_fit(s.kind, s.params, s.data, NULL, &s.model));

    s.saved = save(s.model, true);
    fail_each_in_turn(fit_and_save, &s, NULL);
    fail_each_in_turn(read_words, &s, model_is_intact);
    release(s);
    test_table(BASIS_REGRESSOR, draw_panel(480, true),
               "n_components: 2 effort: fast categorical: [note]", false);
}

static basis_status load(const void *context, const basis_run *run) {
    const payload *saved = context;
    basis_model *model;
    (void)run;
    basis_status status = basis_load(NULL, saved->bytes, saved->size, &model);
    basis_model_free(model);
    return status;
}

/* The fuzzers' seeds have the formats and sections that are only read, and those that the fits
 * above happen not to make. */
static void test_seeds(void) {
    static uint8_t bytes[1 << 16];
    glob_t seeds;
    CHECK(glob(SEEDS "/BA*", 0, NULL, &seeds) == 0);
    for (size_t k = 0; k < seeds.gl_pathc; k++) {
        FILE *file = fopen(seeds.gl_pathv[k], "rb");
        payload saved = {bytes, fread(bytes, 1, sizeof bytes, file)};
        fclose(file);
        if (!strstr(seeds.gl_pathv[k], ".refused"))
            fail_each_in_turn(load, &saved, NULL);
    }
    globfree(&seeds);
}

static basis_status state_params(const void *params, const basis_run *run) {
    (void)run;
    char *facts = NULL;
    basis_status status = basis_params_check(BASIS_CLASSIFIER, params);
    TRY(basis_kind_describe(BASIS_CLASSIFIER, &facts));
    basis_free(facts);
    return status;
}

void run_tests(void) {
    const basis_kind REGRESSOR = BASIS_REGRESSOR, CLASSIFIER = BASIS_CLASSIFIER;
    basis_document *lists = parse_document("{class_weight: [[a 2] [b 1]] categorical: [0 a]}");
    fail_each_in_turn(state_params, lists, NULL);
    basis_document_free(lists);
    first_column = parse_document("[0]");
    two_columns = parse_document("[0 2]");
    test_seeds();
    test_tables();
    test_panels();
    test_thinning();
    test_passes();
    test_log_link();
    test_model(REGRESSOR, 1, "n_components=12");
    test_model(CLASSIFIER, 3, "effort=fast n_components=8");
    test_ensemble(false);
    test_ensemble(true);
    test_detectors();
    test_notes();
    test_patches();
    test_model(CLASSIFIER, 3, "n_components=8 kernel=rbf class_weight=balanced");
    test_model(CLASSIFIER, 3, "readout=logistic sampling=swim n_components=12 max_iter=5");
    test_model(REGRESSOR, 2, "method=elm scale=1.0 n_components=12 alpha=0");
    test_model(REGRESSOR, 1, "method=nystrom gamma=1.0 n_components=12 alpha=1e-12");
    test_model(REGRESSOR, 1, "method=rff gamma=1.0 n_components=12 alpha=1.0 precision=float32");
    test_model(REGRESSOR, 1, "method=rff gamma=0.01 n_components=30 alpha=1e-7");
    test_model(BASIS_TRANSFORMER, 1, "method=nystrom n_components=12");
    test_stream(CLASSIFIER, BASIS_STREAM_STABLE, "method=rvfl scale=1.0 n_components=12");
    test_stream(REGRESSOR, BASIS_STREAM_FAST, "method=rff gamma=1.0 n_components=12 alpha=0.1");
    test_threads(6000, "method=rff gamma=1.0 n_components=64 alpha=1.0");
    basis_document_free(first_column);
    basis_document_free(two_columns);
}
