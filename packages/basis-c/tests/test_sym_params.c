/* The symbolic parameter rules, and the data that a fit refuses. */
#include "sym_support.h"
#include "symbolic/model/legacy_params.h"

static basis_status check(basis_kind kind, const char *params) {
    basis_document *given = parse_document("{%s}", params);
    basis_status status = basis_sym_check(kind, given);
    basis_document_free(given);
    return status;
}

/* The selection, or the message. */
static const char *selection(basis_kind kind, const char *params) {
    basis_document *given = parse_document("{%s}", params);
    char *json;
    basis_status status = basis_sym_select(kind, given, &json);
    basis_document_free(given);
    return status == BASIS_OK ? kept_text(json) : basis_last_error();
}

static void test_selection(void) {
    static const char *const CASES[][2] = {
        {"", "{\"strategy\":\"tree\",\"backend\":\"c\"}"},
        {"engine: c-wasm maxDepth: 3 population: none",
         "{\"strategy\":\"tree\",\"backend\":\"c\"}"},
        {"engine: pg-family", "{\"strategy\":\"family\",\"backend\":\"polygrad\"}"},
        {"strategy: family engine: null", "{\"strategy\":\"family\",\"backend\":\"c\"}"},
        {"strategy: forest", "strategy must be one of 'tree', 'family'; got 'forest'"},
        {"backend: 3", "backend must be one of"},
        {"engine: gpu", "engine must be one of"},
        {"engine: auto strategy: family", "conflicts with strategy 'family'"},
        {"engine: pg-family backend: c", "conflicts with backend 'c'"},
        {"backend: polygrad", "needs strategy 'family'"},
        {"scaleAware: false", "scaleAware has no meaning with strategy 'tree'"},
        {"polish_method: lm", "polish_method has no meaning"},
        {"lossScale: absolute", "lossScale has no meaning"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        record_check(strstr(selection(BASIS_REGRESSOR, CASES[i][0]), CASES[i][1]), __FILE__,
                     __LINE__, CASES[i][0], NAN);
    CHECK(strstr(selection(BASIS_TRANSFORMER, "strategy: family"), "a transformer needs"));
}

static void test_refusals(void) {
    static const char *const CASES[][2] = {
        {"populaton: 9", "unknown parameter 'populaton'"},
        {"terms: 3", "terms has no meaning with strategy 'tree'"},
        {"topK: 3", "topK has no meaning for a regressor"},
        {"population: 7", "population must be an integer from 8 to 20000; got 7"},
        {"population: 9.0", "got 9.0"},
        {"seed: true", "got true"},
        {"operatorSet: [add]", "got a list"},
        {"huber_delta: 2", "huber_delta needs loss 'huber'"},
        {"max_nodes: 9 maxNodes: 11", "conflicting values"},
        {"task: classification", "task must be 'regression'"},
        {"n_jobs: 0", "non-zero"},
        {"strategy: family maxNodes: 9", "maxNodes has no meaning with strategy 'family'"},
        {"strategy: family terms: 33", "from 1 to 32"},
        {"strategy: family loss: mae", "'mse' with strategy 'family'"},
        {"strategy: family hierarchical: 1", "true or false"},
        {"strategy: family validationFraction: 1", "below 1"},
        {"strategy: family ridge: nan", "ridge must be"},
        {"strategy: family operators: []", "got an empty list"},
        {"strategy: family operators: [sin pow]", "got 'pow'"},
        {"strategy: family operatorSet: [10]", "got 10"},
        {"strategy: family population: 8 eliteCount: 8", "eliteCount must be below population"},
        {"strategy: family population: 9 islands: 5", "at most half of population"},
        {"strategy: family localRefineCount: 2", "needs localRefineInterval"},
        {"strategy: family local_refine_interval: 2", "needs local_refine_count"},
        {"strategy: family localRefineCount: 2 localRefineInterval: 2", "needs polishPasses"},
        {"strategy: family population: 4 localRefineCount: 5", "at most population"},
        {"strategy: family polishMethod: lm", "needs polishPasses"},
        {"strategy: family polishBatchSize: 8", "polishBatchSize needs polishPasses"},
        {"strategy: family polishMethod: lm polishPasses: 1 polishBatchSize: 8",
         "needs polishBatchSize 0"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        record_check(check(BASIS_REGRESSOR, CASES[i][0]) == BASIS_INVALID &&
                         strstr(basis_last_error(), CASES[i][1]),
                     __FILE__, __LINE__, CASES[i][0], NAN);
    CHECK_REFUSED(check(BASIS_TRANSFORMER, "frontierSize: 4 topK: 5"), "at most frontierSize");
    CHECK_REFUSED(check(BASIS_CLASSIFIER, "loss: mse"), "'logloss' for a tree classifier");
    CHECK_REFUSED(check(BASIS_CLASSIFIER, "classes: [1 2 1]"), "distinct");
    CHECK_REFUSED(check(BASIS_CLASSIFIER, "class_weight: [[1 -2]]"), "each class weight");
    CHECK_REFUSED(check(BASIS_CLASSIFIER, "strategy: family lossScale: target-variance"),
                  "for a classifier");
    CHECK_OK(check(BASIS_TRANSFORMER, "frontierSize: 2 finalSelector: validloss"));
    CHECK_OK(
        check(BASIS_REGRESSOR, "strategy: family population: 4 frontier_size: 2 frontierSize: 2"));

    for (size_t i = 0; SYM_REFUSED[i][0]; i++)
        for (size_t style = 0; style < 2; style++) {
            char params[96];
            snprintf(params, sizeof params, "strategy: %s %s: 1", STRATEGY_NAMES[i % 2],
                     SYM_REFUSED[i][style]);
            CHECK_REFUSED(check(BASIS_REGRESSOR, params), SYM_REFUSED[i][style]);
        }
}

static void test_documents(void) {
    basis_document *document = basis_document_new();
    CHECK_REFUSED(basis_document_add(document, NULL, BASIS_END, NULL, 0), "open");
    CHECK_OK(basis_document_add(document, NULL, BASIS_OBJECT, NULL, 0));
    CHECK_REFUSED(basis_document_add(document, NULL, BASIS_REAL, NULL, 0), "keys");
    CHECK_REFUSED(basis_document_add(document, "a", BASIS_TEXT, NULL, 0), "text");
    CHECK_REFUSED(basis_sym_check(BASIS_REGRESSOR, document), "must be an object");
    for (size_t depth = 1; depth < DOCUMENT_DEPTH; depth++)
        CHECK_OK(basis_document_add(document, "a", BASIS_OBJECT, NULL, 0));
    CHECK_REFUSED(basis_document_add(document, "a", BASIS_LIST, NULL, 0), "nested");
    basis_document_free(document);
}

static basis_status attempt(basis_kind kind, const char *params, table rows) {
    return sym_try_fit(kind, params, rows, 1, NULL);
}

static void test_bad_data(void) {
    table rows = draw_law(4, 0);
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "engine: pg-family", rows), "outside scorer");
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "strategy: family scorerDtype: float32", rows),
                  "scorerDtype");
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "validationFraction: 0.8", rows), "holds out 3 of 4");
    CHECK_REFUSED(attempt(BASIS_TRANSFORMER, "", (table){.x = rows.x}), "requires y");
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "", (table){.x = rows.x, .y = rows.x}), "3 columns");
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "", (table){rows.x, rows.y, zeros(4, 1)}),
                  "weight is zero");
    CHECK_REFUSED(attempt(BASIS_CLASSIFIER, "", rows), "whole numbers");
    CHECK_REFUSED(attempt(BASIS_CLASSIFIER, "classes: [0 1]", rows), "not among the classes");
    CHECK_REFUSED(attempt(BASIS_CLASSIFIER, "", (table){.x = rows.x, .y = zeros(4, 1)}),
                  "one class");
    for (size_t i = 0; i < 4; i++)
        rows.y.at[i] = 1e9 + (double)i;
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "loss: logloss", rows), "from 0 to 1");
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "strategy: family", rows), "cannot resolve");
    CHECK_REFUSED(attempt(BASIS_CLASSIFIER, "class_weight: [[7 2]]", rows), "names 7");
    AT(rows.x, 2, 1) = 1e39;
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "strategy: family", rows),
                  "row 2, column 1, and a family");
    AT(rows.x, 2, 1) = NAN;
    CHECK_REFUSED(attempt(BASIS_REGRESSOR, "", rows), "NaN at row 2, column 1");

    table many = draw_law(129, 0);
    for (size_t i = 0; i < 129; i++)
        many.y.at[i] = (double)i;
    CHECK_REFUSED(attempt(BASIS_CLASSIFIER, "", many), "at most 128");
}

void run_tests(void) {
    test_selection();
    test_refusals();
    test_documents();
    test_bad_data();
}
