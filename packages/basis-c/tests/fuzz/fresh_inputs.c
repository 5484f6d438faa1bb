/* Exercises BAS4 payloads that it has just fitted, and leaves them in the folder CORPUS for the
 * fuzzer to start from. */
#include "fuzz/exercise.h"
#include "model/model.h"
#include "table_support.h"

static void keep(const char *name, basis_model *model) {
    payload saved = save(model, true);
    CHECK(memcmp(saved.bytes, "BAS4", 4) == 0 && exercise(saved.bytes, saved.size));
    CHECK(saved.size <= MAX_LENGTH);
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s", CORPUS, name);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(saved.bytes, 1, saved.size, file) == saved.size && fclose(file) == 0);
    basis_model_free(model);
}

/* A fit makes patches only for many landmarks, and the fuzzer needs small files. */
static basis_model *with_a_patch(void) {
    basis_model *model = fit(BASIS_REGRESSOR, "n_components=3", draw_table(60, 2, 1, false), 1);
    CHECK(model->sum.members[1].kind == &KERNEL_MEMBER);
    const map_state *kernel = model->sum.members[1].state;
    for (size_t ramps = 0; ramps < 2; ramps++) {
        member copy = member_new(test_job, ramps ? &PATCH_MEMBER : &KERNEL_MEMBER, 1);
        *map_state_of(&copy) = (map_state){coordinates_copy(test_job, &kernel->axes),
                                           map_copy(test_job, kernel->map),
                                           readout_new(test_job, kernel->map, 1),
                                           {ramps, {{0, -1, 1}}}};
        map_state_of(&copy)->map->landmark_step = 0x1p-8;
        sum_append(test_job, &model->sum, &copy);
    }
    return model;
}

static basis_model *with_a_period(void) {
    table rows = draw_table(200, 1, 1, false);
    for (size_t i = 0; i < rows.x.rows; i++)
        rows.y.at[i] = sin((rows.x.at[i] = (double)i) / 1.8) + draw_normal() / 10;
    basis_model *model = fit(BASIS_REGRESSOR, "n_components=2 effort=fast", rows, 1);
    CHECK(effects_have(model, VARIABLE_PHASE));
    return model;
}

void run_tests(void) {
    basis_data sales = draw_sales(32), labelled = sales;
    labelled.y = draw_labels(32, (const char *[]){"low", "high"}, 2);
    keep("regressor", fit_table(BASIS_REGRESSOR, "n_components: 2 categorical: [region]", sales));
    keep("in-time", fit_table(BASIS_REGRESSOR, "n_components: 2 effort: fast", draw_sales(100)));
    keep("panel",
         fit_table(BASIS_REGRESSOR,
                   "n_components: 2 effort: fast loss: tweedie exposure: hours text: [note]",
                   draw_panel(40, false)));
    basis_model *daily = fit_table(
        BASIS_REGRESSOR, "n_components: 2 effort: fast categorical: [note]", draw_panel(480, true));
    CHECK(effects_have(daily, VARIABLE_HOLIDAY));
    keep("holidays", daily);
    keep("patch", with_a_patch());
    keep("classifier",
         fit_table(BASIS_CLASSIFIER, "n_components: 2 effort: fast threshold: f1", labelled));
    keep("transformer", fit_table(BASIS_TRANSFORMER, "method: elm n_components: 1", sales));

    basis_document *params =
        parse_document("{method: rff gamma: 0.1 n_components: 2 class_weight: [[low 2]]}");
    basis_model *stream;
    CHECK_OK(basis_stream_start(BASIS_CLASSIFIER, params, &labelled, labelled.y, 1000,
                                BASIS_STREAM_STABLE, NULL, &stream));
    keep("stream", stream);
    keep("adapting-classifier", adapted(BASIS_CLASSIFIER, params, labelled, labelled.y));
    basis_document_free(params);
    params = parse_document("{n_components: 2 effort: fast}");
    keep("adapting-regressor", adapted(BASIS_REGRESSOR, params, draw_sales(12), NULL));
    keep("spellings", adapted(BASIS_REGRESSOR, params, spelt_table(), NULL));
    basis_document_free(params);

    basis_column large =
        draw_labels(32, (const char *[]){"-3", "100000000000000000000"}, 2)->columns[0];
    large.type = BASIS_INTEGERS;
    labelled.y = table_of(&large, 1, 32);
    keep("large-labels", fit_table(BASIS_CLASSIFIER, "method: elm n_components: 1", labelled));
    keep("period", with_a_period());
}
