/* Labels, names and parameters in models, their files and their streams. */
#include "model/model.h"
#include "table_support.h"

#define MAP "method: rff gamma: 0.2 n_components: 8 alpha: 0.1 "
#define RIDGE MAP "readout: ridge "
#define CHECK_HAS(text, part) CHECK(strstr(text, part) != NULL)

static basis_data labelled(const basis_matrix *y) {
    return (basis_data){.x = view_of(draw_matrix(y->rows, 2)), .y = y};
}

static const basis_matrix *typed(basis_column_type type, const void *data, basis_dtype dtype,
                                 size_t rows) {
    return table_of(&(basis_column){.type = type, .data = data, .dtype = dtype, .stride = 8}, 1,
                    rows);
}

static void check_labels(const basis_matrix *y, const char *labels) {
    basis_data data = labelled(y);
    for (int published = 0; published < 2; published++) {
        basis_model *model =
            fit_table(BASIS_CLASSIFIER, published ? RIDGE : "kernel: laplace", data);
        basis_model *loaded = reopened(model);
        record_check(strstr(description(model), labels), __FILE__, __LINE__, description(model),
                     NAN);
        CHECK(strcmp(description(model), description(loaded)) == 0);
        basis_model_free(model);
        basis_model_free(loaded);
    }
}

static basis_status try_labels(const basis_matrix *y, const char *params) {
    return try_fit(BASIS_CLASSIFIER, params, labelled(y), NULL);
}

static void test_labels(void) {
    check_labels(split_table("b|é|C|b|"), "\"labels\":[\"C\",\"b\",\"é\"]");
    check_labels(typed(BASIS_BOOLEANS, (double[]){1, 0}, BASIS_FLOAT64, 2),
                 "\"labels\":[false,true]");
    check_labels(typed(BASIS_CATEGORIES, (double[]){7, -1}, BASIS_FLOAT64, 2),
                 "\"classes\":[-1,7]");
    check_labels(typed(BASIS_CATEGORIES, (double[]){2, 0.5}, BASIS_FLOAT64, 2),
                 "\"labels\":[5.0000000000000000e-01,2]");
    check_labels(
        typed(BASIS_NUMBERS, (int64_t[]){9007199254740993, 9007199254740992, 1}, BASIS_INT64, 3),
        "[1,{\"integer\":\"9007199254740992\"},{\"integer\":\"9007199254740993\"}]");
    basis_column large = split_table("3|-100000000000000000000|")->columns[0];
    large.type = BASIS_INTEGERS;
    check_labels(table_of(&large, 1, 2), "[{\"integer\":\"-100000000000000000000\"},3]");

    basis_model *odd =
        fit_table(BASIS_CLASSIFIER, RIDGE, labelled(split_table("\xC0\x80|\xED\xA0\x80\"|")));
    CHECK_HAS(description(odd), "[\"\\u0000\",\"\\ud800\\\"\"]");
    basis_model_free(odd);

    CHECK_REFUSED(try_labels(split_table("a|~|b|"), RIDGE), "at row 1; every row needs a label");
    CHECK_REFUSED(try_labels(typed(BASIS_NUMBERS, (double[]){1e10, 0.5}, BASIS_FLOAT64, 2), RIDGE),
                  "continuous value 0.5 at row 1");
    basis_column mixed = split_table("a|~|")->columns[0];
    mixed.data = &(double){1};
    CHECK_REFUSED(try_labels(table_of(&mixed, 1, 2), RIDGE),
                  "mixes types of label: 'a' at row 0 and 1 at row 1");
}

static void test_class_weights_and_scores(void) {
    basis_data texts = labelled(split_table("no|yes|no|yes|no|no|")), codes = texts;
    codes.y = view_of(dense_of((double[]){0, 1, 0, 1, 0, 0}, 6, 1));
    basis_model *by_text = fit_table(BASIS_CLASSIFIER, RIDGE "class_weight: [[yes 5]]", texts);
    basis_model *by_code = fit_table(BASIS_CLASSIFIER, RIDGE "classWeight: [[1 5]]", codes);
    CHECK(same_bytes(save(by_text, true), save(by_code, true)));
    CHECK_REFUSED(try_labels(texts.y, RIDGE "class_weight: [[Yes 5]]"),
                  "names 'Yes', which is not a label in y");
    CHECK_OK(try_labels(texts.y, RIDGE "class_weight: [[yes 5] [no 1] [maybe 2]]"));
    CHECK_REFUSED(try_labels(texts.y, RIDGE "class_weight: [[yes 5] [yes 1]]"),
                  "a mapping from labels");
    CHECK_REFUSED(try_labels(texts.y, RIDGE "class_weight: [[yes -1]]"), "from 0 to below");

    double score, hits = 0;
    dense predicted = predict_table(by_text, texts.x);
    for (size_t row = 1; row < 6; row++)
        hits += predicted.at[row] == 1;
    texts.y = split_table("new|yes|yes|yes|yes|yes|");
    CHECK_OK(basis_score(by_text, &texts, NULL, &score));
    CHECK(hits > 0 && score == hits / 6);
    CHECK_REFUSED(basis_score(by_text, &codes, NULL, &score),
                  "such as 0, but the model has labels such as 'no'");
    basis_model_free(by_text);
    basis_model_free(by_code);
}

static const char *manifest_text(const basis_model *model) {
    char *json;
    CHECK_OK(basis_manifest(model, true, &json));
    return kept_text(json);
}

static void test_whole_model_in_bas4(void) {
    basis_data sales = draw_sales(40);
    basis_model *model = fit_table(BASIS_REGRESSOR,
                                   "nComponents: 8 categorical: [region] n_jobs: 1", sales),
                *loaded;
    payload saved = save(model, true);
    CHECK_OK(basis_load(NULL, saved.bytes, saved.size, &loaded));
    CHECK(strcmp(description(model), description(loaded)) == 0);
    CHECK_HAS(description(loaded), "\"given\":{\"method\":\"auto\",\"n_components\":8,");
    CHECK_HAS(description(loaded), "\"categorical\":[\"region\"]}");
    dense ends[] = {zeros(2, 40), zeros(2, 40)};
    for (int i = 0; i < 2; i++)
        CHECK_OK(basis_predict_interval(i ? loaded : model, sales.x, (double[]){0.9}, 1, NULL,
                                        ends[i].at));
    CHECK_BELOW(largest_difference(ends[0], ends[1]), 0);
    CHECK_HAS(manifest_text(model), "regressor@4");
    CHECK(!strstr(manifest_text(model), "\"basis\""));
    basis_model_free(loaded);
    basis_model_free(model);
}

/* Loads the model with one part of its manifest replaced. */
static basis_status load_altered(const basis_model *model, const char *part, const char *instead) {
    const char *text = manifest_text(model), *at = strstr(text, part);
    basis_document *manifest =
        parse_document("%.*s%s%s", (int)(at - text), text, instead, at + strlen(part));
    payload saved = save(model, true);
    basis_model *loaded;
    basis_status status = basis_load(manifest, saved.bytes, saved.size, &loaded);
    basis_document_free(manifest);
    basis_model_free(loaded);
    return status;
}

static void test_published_manifest(void) {
    dense values = draw_matrix(2, 20);
    basis_column columns[] = {number_column("a", values.at), number_column("b", values.at + 20)};
    basis_data data = {.x = table_of(columns, 2, 20), .y = view_of(draw_matrix(20, 1))};
    basis_model *model = fit_table(BASIS_REGRESSOR, MAP "precision: float32", data),
                *loaded = reopened(model);
    CHECK_HAS(manifest_text(model),
              "\"basis\":{\"featureNames\":[\"a\",\"b\"],\"auto\":[\"kernel\",\"scale\"],"
              "\"precision\":\"float32\",\"intervals\":\"");
    CHECK(strcmp(manifest_text(model), manifest_text(loaded)) == 0);
    CHECK(strcmp(description(model), description(loaded)) == 0);
    values.at[3] = NAN;
    CHECK_BELOW(largest_difference(predict_table(model, data.x), predict_table(loaded, data.x)), 0);

    CHECK_REFUSED(load_altered(model, "@1", "@2"), "typeId = 'wlearn.basis.regressor@2', but");
    CHECK_REFUSED(load_altered(model, "\"nFeatures\":2", "nFeatures: 2.0"),
                  "metadata.nFeatures = 2.0, but the payload has 2");
    CHECK_REFUSED(load_altered(model, "\"nFeatures\":2", ""), "lacks metadata.nFeatures");
    CHECK_REFUSED(load_altered(model, "\"method\"", "kernel: rbf method"),
                  "must not have params.kernel");
    CHECK_REFUSED(load_altered(model, "\"b\"", "a"), "featureNames must be 2 distinct strings");
    CHECK_REFUSED(load_altered(model, "\"kernel\",\"scale\"", "scale kernel"), "a sorted list");
    CHECK_REFUSED(load_altered(model, "\"auto\"", "labels: [a b] auto"), "absent from a regressor");
    CHECK_REFUSED(load_altered(model, "\"intervals\":\"", "intervals: \"x"),
                  "intervals are damaged");
    CHECK_REFUSED(load_altered(model, "\"fills\":\"", "fills: \"x"), "fills must be");
    CHECK_OK(load_altered(model, "\"auto\"", "later: 1 auto"));
    basis_model_free(loaded);
    basis_model_free(model);

    /* The very file of wlearn-basis 0.1.0 has no typical values, so neither has its model. */
    dense plain = draw_matrix(5, 2);
    model = fit_table(BASIS_TRANSFORMER,
                      "method: rff gamma: 1.0 scale: 1.0 kernel: rbf n_components: 2",
                      (basis_data){.x = view_of(plain)});
    CHECK(!strstr(manifest_text(model), "\"basis\""));
    plain.at[3] = NAN;
    CHECK_REFUSED(basis_evaluate(model, BASIS_FEATURES, view_of(plain), NULL, zeros(5, 2).at),
                  "NaN at row 1, column 1");
    basis_model_free(model);
}

static void test_stream(void) {
    basis_data sales = draw_sales(42);
    sales.y = draw_labels(42, (const char *[]){"b", "a", "c"}, 3);
    basis_column classes[] = {split_table("c|a|b|")->columns[0],
                              number_column(NULL, (double[]){14, 14, 14})};
    basis_document *params = parse_document("{" RIDGE "class_weight: balanced}");
    basis_model *started, *added, *solved, *whole = fit_table(BASIS_CLASSIFIER, RIDGE, sales);
    CHECK_OK(basis_stream_start(BASIS_CLASSIFIER, params, &sales, table_of(classes, 2, 3), 0,
                                BASIS_STREAM_STABLE, NULL, &started));
    basis_model *resumed = reopened(started);
    const basis_column *given = sales.x->columns;
    basis_data swapped = {.x = table_of((basis_column[]){given[2], given[0], given[1]}, 3, 42),
                          .y = sales.y};
    CHECK_OK(basis_stream_add(resumed, &swapped, NULL, &added));
    CHECK_OK(basis_stream_solve(added, NULL, &solved));
    CHECK_BELOW(largest_difference(coefficients(solved), coefficients(whole)), 1e-9);
    basis_model_free(added);
    swapped.y = draw_labels(42, (const char *[]){"a", "d"}, 2);
    CHECK_REFUSED(basis_stream_add(solved, &swapped, NULL, &added),
                  "'d' at row 1, which is not among the classes");
    basis_model *other;
    swapped.x = table_of(
        (basis_column[]){given[0], draw_labels(42, (const char *[]){"x", "y", "z"}, 3)->columns[0],
                         given[2]},
        3, 42);
    ((basis_column *)swapped.x->columns)[1].name = "region";
    swapped.y = sales.y;
    CHECK_OK(basis_stream_start(BASIS_CLASSIFIER, params, &swapped, table_of(classes, 2, 3), 0,
                                BASIS_STREAM_STABLE, NULL, &other));
    CHECK_REFUSED(basis_stream_merge(solved, other, NULL, &added), "from one start");
    basis_model_free(other);
    basis_document_free(params);
    basis_model_free(started);
    basis_model_free(resumed);
    basis_model_free(solved);
    basis_model_free(whole);
}

static void test_formulas(void) {
    dense values = draw_matrix(2, 30), predicted = zeros(30, 1);
    const char *signs[30];
    for (size_t row = 0; row < 30; row++)
        signs[row] = values.at[row] > 0 ? "up" : "down";
    basis_column columns[] = {number_column("slope", values.at),
                              number_column("noise", values.at + 30),
                              text_column("sign", signs, 30)};
    basis_data data = {.x = table_of(columns, 2, 30), .y = table_of(columns + 2, 1, 30)};
    basis_document *params = parse_document("{strategy: family population: 16 generations: 2 "
                                            "terms: 2 classes: [up down] class_weight: [[up 2]]}");
    basis_sym_model *model, *loaded;
    char *text;
    CHECK_OK(basis_sym_check(BASIS_CLASSIFIER, params));
    CHECK_OK(basis_sym_fit(BASIS_CLASSIFIER, params, &data, NULL, &model));
    CHECK_OK(basis_sym_manifest(model, &text));
    CHECK_HAS(text,
              "\"basis\":{\"featureNames\":[\"slope\",\"noise\"],\"labels\":[\"up\",\"down\"]}}");
    basis_document *manifest = parse_document("%s", kept_text(text));
    payload saved = sym_saved(model);
    CHECK_OK(basis_sym_load(manifest, "application/vnd.wlearn.sym.family", saved.bytes, saved.size,
                            NULL, &loaded));
    CHECK_OK(basis_sym_formula(loaded, 0, BASIS_SYM_FORMAT_TEXT, NULL, &text));
    CHECK_HAS(kept_text(text), "slope");
    double score;
    data.x = table_of((basis_column[]){columns[2], columns[1], columns[0]}, 3, 30);
    CHECK_OK(basis_sym_score(loaded, &data, NULL, &score));
    CHECK(score > 0.85);
    values.at[32] = NAN;
    CHECK_REFUSED(basis_sym_evaluate(loaded, BASIS_PREDICTIONS, data.x, NULL, predicted.at),
                  "NaN at row 2, column 'noise'");
    basis_sym_model_free(model);
    CHECK_REFUSED(basis_sym_fit(BASIS_CLASSIFIER, params, &data, NULL, &model),
                  "column 'sign'; a formula needs complete numbers");
    basis_sym_model_free(loaded);
    basis_document_free(manifest);
    basis_document_free(params);
}

void run_tests(void) {
    test_labels();
    test_class_weights_and_scores();
    test_whole_model_in_bas4();
    test_published_manifest();
    test_stream();
    test_formulas();
}
