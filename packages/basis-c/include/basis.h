/* basis: basis-function models, a sampled feature map followed by a linear readout.
 *
 * Fit some data to get a basis_model, then evaluate or save the model.
 * A model never changes once made, so any number of threads may use one at a time.
 * A call that fails returns a status, leaves its inputs as they were, and explains itself
 * through basis_last_error(). Rows and columns in messages count from 0.
 *
 * The bindings read their declarations from this file: keep it to plain C declarations.
 */
#ifndef BASIS_H
#define BASIS_H

#include <stddef.h>
#include <stdint.h>

#ifndef BASIS_API
#if defined(_WIN32) && defined(BASIS_BUILD_SHARED)
#define BASIS_API __declspec(dllexport)
#elif defined(BASIS_BUILD_SHARED) || defined(__wasm__)
#define BASIS_API __attribute__((visibility("default")))
#else
#define BASIS_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status and environment ---- */

typedef enum basis_status {
    BASIS_OK = 0,
    BASIS_INVALID = 1,        /* a bad parameter, input or payload */
    BASIS_RESOURCE_LIMIT = 2, /* the message has the bytes needed */
    BASIS_CANCELLED = 3,      /* the monitor asked to stop */
    BASIS_ILL_CONDITIONED = 4 /* from basis_stream_solve: repeat with BASIS_STREAM_STABLE */
} basis_status;

/* The message of the calling thread's latest failure. */
BASIS_API const char *basis_last_error(void);
BASIS_API const char *basis_version(void);

/* The kernels in use: "avx512", "avx2", "neon", "simd128" or "scalar". The environment variable
 * BASIS_ISA, read once, forces one; naming one that the host lacks fails every computation and
 * makes this return NULL. */
BASIS_API const char *basis_isa(void);
/* All that the host can run, best first, separated by spaces. */
BASIS_API const char *basis_supported_isas(void);

/* Fails if this many bytes cannot fit in memory. For callers about to allocate a result. */
BASIS_API basis_status basis_check_memory(double bytes);

/* Memory that the engine and its caller pass to each other. */
BASIS_API void *basis_alloc(size_t bytes);
BASIS_API void basis_free(void *memory);

/* ---- Data ---- */

typedef enum basis_dtype {
    BASIS_FLOAT64 = 0,
    BASIS_FLOAT32 = 1,
    BASIS_INT64 = 2,
    BASIS_INT32 = 3,
    BASIS_UINT8 = 4
} basis_dtype;

/* What the numbers of a column are. */
typedef enum basis_column_type {
    BASIS_NUMBERS = 0,
    BASIS_BOOLEANS = 1,
    BASIS_TIMES = 2,      /* instants, as seconds since 1970 in UTC */
    BASIS_CATEGORIES = 3, /* levels or labels, whether they are numbers or texts */
    /* Numbers, whose texts are the exact decimal digits of those that a double would round. Levels,
     * groups and labels go by the digits. As a quantity, a cell is its number in `data`. */
    BASIS_INTEGERS = 4,
    /* Levels in an order. The texts list the whole scale from its lowest level, used or not. Cells
     * are codes, or numbers that the texts spell. */
    BASIS_ORDERED = 5,
    BASIS_DURATIONS = 6, /* seconds */
    /* Times without a zone, as seconds since 1970 on the clock that the column had in training. */
    BASIS_LOCAL_TIMES = 7
} basis_column_type;

/* A cell is texts' entry codes[row], if there are codes and that one is not negative. Otherwise it
 * is the number at data + row * stride. It is missing if that is NaN, or if data is NULL.
 * Texts may spell numbers, dates or durations, as docs/tables.md lists them.
 * All text is UTF-8, in which U+0000 is the bytes C0 80 and a lone surrogate has three bytes. */
typedef struct basis_column {
    const char *name; /* all columns have one, or none has */
    basis_column_type type;
    const void *data;
    basis_dtype dtype;
    ptrdiff_t stride;
    const int32_t *codes;
    const char *texts; /* text_count distinct ones, each ended by a NUL; some may be unused */
    size_t text_count;
    /* NULL, or the zone of the instants, and of texts that end in a [Zone]: its first offset from
     * UTC, then for each change of its clocks the instant and the new offset, in whole seconds. A
     * model follows the clock of the zone that a column had in training. */
    const double *zone;
    size_t zone_changes;
} basis_column;

/* A borrowed view in native byte order, read tile by tile and never copied whole: one block of
 * numbers, or else `cols` typed columns. Strides are in bytes and may be zero or negative.
 * A vector is a matrix of one column. Where a model and X both have names, columns are found by
 * name and the others are ignored. Otherwise they go by position. */
typedef struct basis_matrix {
    const void *data;
    basis_dtype dtype;
    size_t rows, cols;
    ptrdiff_t row_stride, col_stride;
    const basis_column *columns; /* NULL, or they replace data */
} basis_matrix;

/* For callers that cannot lay out a struct. Release each with basis_free. */
/* A row-major block. */
BASIS_API basis_matrix *basis_matrix_new(const void *data, basis_dtype dtype, size_t rows,
                                         size_t cols);
/* A matrix of typed columns, which are unnamed and all missing until they are set. */
BASIS_API basis_matrix *basis_table_new(size_t rows, size_t cols);
BASIS_API void basis_table_set(basis_matrix *table, size_t col, const char *name,
                               basis_column_type type, const void *data, basis_dtype dtype,
                               const int32_t *codes, const char *texts, size_t text_count);
BASIS_API void basis_table_set_zone(basis_matrix *table, size_t col, const double *zone,
                                    size_t zone_changes);

/* Rows to learn from or to score. A classifier's y is one column of labels of one type: whole
 * numbers, booleans or texts, or any numbers in BASIS_CATEGORIES. weights may be NULL; so may y
 * for a transformer that does not use SWIM. groups is NULL or one column of numbers or texts, and
 * rows that are equal in it are held out together. */
typedef struct basis_data {
    const basis_matrix *x, *y, *weights, *groups;
} basis_data;

/* Release it with basis_free. */
BASIS_API basis_data *basis_data_new(const basis_matrix *x, const basis_matrix *y,
                                     const basis_matrix *weights, const basis_matrix *groups);

/* ---- Running ---- */

/* Called on the calling thread as a stage starts and ends, and about ten times a second between.
 * The fraction is that of the stage. A non-zero result cancels the call. */
typedef int (*basis_monitor)(void *context, const char *stage, double fraction);

/* How a call runs, never what it computes. NULL means all zeros. */
typedef struct basis_run {
    int threads; /* as the parameter n_jobs; 0 is its default */
    basis_monitor monitor;
    void *context;
} basis_run;

/* Release it with basis_free. Under WebAssembly, where a host cannot make a function pointer,
 * a non-NULL context selects the imported function env.monitor. */
BASIS_API basis_run *basis_run_new(int threads, basis_monitor monitor, void *context);

/* ---- Documents: parameters, manifests and names, as the caller holds them ---- */

typedef enum basis_item {
    BASIS_NULL = 0,
    BASIS_BOOLEAN = 1, /* number is 0 or 1 */
    BASIS_INTEGER = 2,
    BASIS_REAL = 3,
    BASIS_TEXT = 4,
    BASIS_OTHER = 5, /* what JSON cannot hold; text shows it in messages */
    BASIS_LIST = 6,  /* holds the items up to the matching BASIS_END */
    BASIS_OBJECT = 7,
    BASIS_END = 8
} basis_item;

/* One JSON-like value, built by walking it in order. NULL without memory. */
typedef struct basis_document basis_document;
BASIS_API basis_document *basis_document_new(void);
BASIS_API void basis_document_free(basis_document *document);
/* key names a member of an object and is otherwise NULL. Both strings are UTF-8 and are copied. */
BASIS_API basis_status basis_document_add(basis_document *document, const char *key,
                                          basis_item item, const char *text, double number);

/* ---- Parameters ---- */

typedef enum basis_kind {
    BASIS_REGRESSOR = 0,
    BASIS_CLASSIFIER = 1,
    BASIS_TRANSFORMER = 2
} basis_kind;

/* Parameters are an object, or NULL for the defaults. Its keys are snake_case or camelCase, and
 * messages repeat the caller's spelling. An estimator also accepts "task", if it is its own.
 *   categorical   a list of column names or positions
 *   monotonic     a list of [column name or position, 1 or -1]
 *   threshold     a probability, "f1" or "balanced_accuracy"
 *   class_weight  "balanced", or a list of [label, weight]
 * In documents and JSON, a label beyond 2^53 - 1 in size is {"integer": "its digits"}. */

/* Applies every rule that needs no data. Fitting applies them too. */
BASIS_API basis_status basis_params_check(basis_kind kind, const basis_document *params);

/* What the engine knows about one kind of model, as JSON. Release it with basis_free.
 *   params       [{name, type: "choice" | "integer" | "real" | "list" | "text", default, auto,
 *                  nullable, choices, or low and high, or all three, and in_words: what it accepts,
 *                  where that is more than choices}]
 *   search_space {name: {type, values | low, high, condition}}, in sampling order
 *   portfolio    [{name: value}] */
BASIS_API basis_status basis_kind_describe(basis_kind kind, char **json);

/* How to fit one column as a file holds it, when nobody has said. Release the JSON with basis_free.
 *   task    "regression" or "classification"
 *   gaps    the rows that have no target
 *   labels  if texts name the classes, each other row's label: without outer spaces, and a number
 *           if all are numbers. Otherwise null */
BASIS_API basis_status basis_inspect_target(const basis_matrix *y, char **json);

/* ---- Models ---- */

typedef struct basis_model basis_model;

BASIS_API basis_status basis_fit(basis_kind kind, const basis_document *params,
                                 const basis_data *data, const basis_run *run, basis_model **model);
BASIS_API void basis_model_free(basis_model *model);

/* The model's facts, as JSON. Reals always have a point or an exponent. Release with basis_free.
 *   kind         "regressor", "classifier" or "transformer"
 *   n_features, n_components, output_cols (feature width), n_outputs (score width)
 *   n_scores     the scores that basis_explain shares out
 *   parts        {effects, interactions, thresholds}: shares of the default model's scores; or {}
 *   held_out_errors  its RMSE per output or its one log loss, each null if rows were few; or null
 *   threshold    for two classes, the probability above which the second is predicted; or null
 *   has_importances  basis_feature_importances needs no rows
 *   feature_names  a text per column, or null
 *   columns      [{kind: "number" | "category" | "time" | "duration", levels (a count), gaps}]
 *   classes      the int32 codes of the labels, in score order; [] unless a classifier
 *   labels       null if the codes are the labels, or else the label of each code from 0 on
 *   params       the parameters that describe the model, each "auto" resolved if giving that
 *                value would fit the same model
 *   given        the parameters as fitting was given them, all but n_jobs, in snake_case
 *   iterations, converged
 *   has_state    basis_stream_add can continue it
 *   adapts       it is a stream with automatic settings, whose sizes and params are not known
 *                until it is solved
 *   solved       false until basis_stream_solve, and the model cannot yet be evaluated */
BASIS_API basis_status basis_model_describe(const basis_model *model, char **json);

/* What the fit read, tried and kept, as JSON. Release with basis_free. What the model does not know
 * is null.
 *   metric    "rmse" or "log_loss", in which all the errors are
 *   score     the error on held-out rows; a list for several outputs
 *   baseline  the best constant's error on those rows, likewise
 *   link      "identity", "log", "logit" or "softmax": the scale of scores, contributions and
 *             effects; null if the outputs differ
 *   columns   [{name (or position), kind, levels, gaps}]
 *   time      the column beyond whose last value the model forecasts
 *   series    the columns that tell its series apart
 *   tweedie_power  only under that loss
 *   members   [{name, weight, error, output (the first), forecasts (beyond the training times)}]
 *   notes     [{kind, column (a name, a position or null), count, message}] */
BASIS_API basis_status basis_report(const basis_model *model, char **json);

/* How x differs from the training rows, as JSON. Release it with basis_free.
 *   rows   their number
 *   notes  as in basis_report. The kinds are "gaps", "new_levels", "out_of_range", "far_dates" and
 *          "shift" */
BASIS_API basis_status basis_check(const basis_model *model, const basis_matrix *x,
                                   const basis_run *run, char **json);

typedef enum basis_output {
    BASIS_PREDICTIONS = 0,   /* regressor: rows x n_outputs; classifier: a label's code per row */
    BASIS_SCORES = 1,        /* rows x n_outputs */
    BASIS_PROBABILITIES = 2, /* rows x n_outputs */
    BASIS_FEATURES = 3,      /* rows x output_cols */
    BASIS_GRADIENTS = 4      /* rows x n_outputs x n_features: derivatives of the scores, which
                                are per second for a time, and 0 for a category or a gap */
} basis_output;

/* Results are row-major, in memory that the caller provides. Where there is one per row, x may have
 * no rows. */
BASIS_API basis_status basis_evaluate(const basis_model *model, basis_output output,
                                      const basis_matrix *x, const basis_run *run, double *result);
/* Both take `count` increasing probabilities. Coverages are above 0 and below 1. Intervals are rows
 * x n_outputs x count x 2, the lower bound first, and each holds the one before it. */
BASIS_API basis_status basis_predict_interval(const basis_model *model, const basis_matrix *x,
                                              const double *coverages, size_t count,
                                              const basis_run *run, double *result);
/* rows x n_outputs x count. A higher level is never lower. Levels 0 and 1 give the ends of the
 * target's range, which may be infinite. */
BASIS_API basis_status basis_predict_quantiles(const basis_model *model, const basis_matrix *x,
                                               const double *levels, size_t count,
                                               const basis_run *run, double *result);
/* For the default classifier: rows x n_outputs, each 1 if that class is in the row's set, and else
 * 0. The sets hold the true class about as often as `coverage` says, and always the likeliest one.
 */
BASIS_API basis_status basis_predict_set(const basis_model *model, const basis_matrix *x,
                                         double coverage, const basis_run *run, uint8_t *result);
/* values is rows x n_features x n_scores, and base_values is rows x n_scores. A row's values and
 * its base add up to its scores, before any link; two classes have one, the second's less the
 * first's. Values are Shapley values against a row of typical cells, less their means in training
 * if the model knows those. */
BASIS_API basis_status basis_explain(const basis_model *model, const basis_matrix *x,
                                     const basis_run *run, double *values, double *base_values);
/* cells is rows x n_features. It gets what the model reads in each column that has no levels: a
 * number, seconds (since 1970 in UTC for a time), or NaN for a gap. Other columns are left alone.
 */
BASIS_API basis_status basis_read_cells(const basis_model *model, const basis_matrix *x,
                                        double *cells);
/* Each word's share of its text's value in basis_explain, as JSON. Release it with basis_free. Each
 * row is a list of {column (a name or a position), word, value (a list for several scores)}. */
BASIS_API basis_status basis_explain_words(const basis_model *model, const basis_matrix *x,
                                           const basis_run *run, char **json);
/* How the mean of those scores follows one column, as JSON. Release it with basis_free. `column` is
 * a list of one name or position. The mean is over some rows of x, which the default model can do
 * without: give NULL.
 *   column, kind  its position, and its kind
 *   points        numbers, seconds or levels; null for a gap
 *   shares        of the rows, per point
 *   values        points x n_scores, as one list; their mean by those shares is 0
 *   lower, upper  likewise: a 95% band, or null unless this is the default model
 * With x, a column of free text has the kind "words". Its points are then x's strongest words, with
 * the share of the rows that have each and its mean value in basis_explain_words.
 * A list of two columns gives their joint effect, at each point of the first with each of the
 * second. It has no band, and `axes`, a list of two {column, kind, points}, in place of those
 * three. */
BASIS_API basis_status basis_effect(const basis_model *model, const basis_document *column,
                                    const basis_matrix *x, const basis_run *run, char **json);
/* n_features shares that sum to 1, or are all 0: the mean size of basis_explain's values. With x
 * NULL they are over the training rows, which only a model with has_importances knows. */
BASIS_API basis_status basis_feature_importances(const basis_model *model, const basis_matrix *x,
                                                 const basis_run *run, double *result);
/* Accuracy, in which a label unknown to the model is a miss, or R² averaged over outputs. */
BASIS_API basis_status basis_score(const basis_model *model, const basis_data *data,
                                   const basis_run *run, double *score);
/* (output_cols + 1) x n_outputs; the last row is the intercept. */
BASIS_API basis_status basis_coefficients(const basis_model *model, const basis_run *run,
                                          double *result);

/* ---- Streams: rows that arrive in parts ---- */

typedef enum basis_stream_mode {
    BASIS_STREAM_STABLE = 0, /* a QR factor, which always solves */
    BASIS_STREAM_FAST = 1 /* a Gram matrix, at half the cost, if the sample's conditioning allows */
} basis_stream_mode;

/* The result has state but no rows yet. total_rows is the number of rows to come, or 0 if unknown.
 * If it is 0 and a setting is automatic, the stream adapts: it keeps a bounded sample of its rows,
 * and each solve is a fit on that. Otherwise the sample fixes the map and the settings, and the
 * stream is exact: it sums every row for a ridge readout.
 * A classifier needs `classes`: its
 * labels in one column and, for class_weight "balanced", each one's total weight in a second.
 * A label whose total is 0 may appear only in rows of weight 0, and is not a class. */
BASIS_API basis_status basis_stream_start(basis_kind kind, const basis_document *params,
                                          const basis_data *sample, const basis_matrix *classes,
                                          double total_rows, basis_stream_mode mode,
                                          const basis_run *run, basis_model **stream);
/* A new, unsolved model with these rows added. There may be none, and all weights may be 0.
 * A solved stream that adapts stays solved until enough rows have come to be worth a new fit. */
BASIS_API basis_status basis_stream_add(const basis_model *stream, const basis_data *data,
                                        const basis_run *run, basis_model **next);
/* A new, unsolved model with the rows of two that descend from one basis_stream_start. */
BASIS_API basis_status basis_stream_merge(const basis_model *first, const basis_model *second,
                                          const basis_run *run, basis_model **merged);
/* A new model with the readout for the rows so far, and the same state. */
BASIS_API basis_status basis_stream_solve(const basis_model *stream, const basis_run *run,
                                          basis_model **solved);

/* ---- Surveys: rows in partitions that are seen on different machines ---- */

/* A bounded sample of one partition that favours rare values, classes and levels, with the exact
 * number of rows and weight of each class. Unlike a model, it holds training rows. Every call takes
 * the same kind and params. Release a survey with basis_free. */
BASIS_API basis_status basis_survey(basis_kind kind, const basis_document *params,
                                    const basis_data *data, const basis_run *run, uint8_t **survey,
                                    size_t *size);
BASIS_API basis_status basis_survey_merge(basis_kind kind, const basis_document *params,
                                          const uint8_t *first, size_t first_size,
                                          const uint8_t *second, size_t second_size,
                                          const basis_run *run, uint8_t **survey, size_t *size);
/* The default model, fitted on the survey of all partitions. For other params, an exact stream of
 * no rows, to which each partition is to be added. */
BASIS_API basis_status basis_survey_fit(basis_kind kind, const basis_document *params,
                                        const uint8_t *survey, size_t size, basis_stream_mode mode,
                                        const basis_run *run, basis_model **model);

/* Passes let every row count in the default model. Each is one request to all the partitions, which
 * must be those of the survey, on machines that run the same release. */
typedef enum basis_pass {
    BASIS_PASS_LEVELS = 0, /* merge the answers of basis_pass_read */
    BASIS_PASS_KEEP = 1,   /* keep the answers of basis_pass_read, merged or not, and no others */
    BASIS_PASS_SUMS = 2    /* merge the answers of basis_pass_sum for what was kept */
} basis_pass;

/* Runs a pass, on the calling thread. A merged answer must last until the next call. A non-zero
 * result cancels the fit. */
typedef int (*basis_pass_runner)(void *context, basis_pass pass, const uint8_t *request,
                                 size_t request_size, const uint8_t **answer, size_t *size);

/* As basis_survey_fit, but with passes if the default model's survey lacks some rows. */
BASIS_API basis_status basis_survey_fit_all(basis_kind kind, const basis_document *params,
                                            const uint8_t *survey, size_t size,
                                            basis_stream_mode mode, basis_pass_runner runner,
                                            void *context, const basis_run *run,
                                            basis_model **model);
/* Answers hold training rows, as surveys do. Release them with basis_free. */
BASIS_API basis_status basis_pass_read(const uint8_t *request, size_t request_size,
                                       const basis_data *data, const basis_run *run,
                                       uint8_t **answer, size_t *size);
BASIS_API basis_status basis_pass_sum(const uint8_t *request, size_t request_size,
                                      const uint8_t *kept, size_t kept_size, const basis_run *run,
                                      uint8_t **answer, size_t *size);
BASIS_API basis_status basis_pass_merge(basis_pass pass, const uint8_t *first, size_t first_size,
                                        const uint8_t *second, size_t second_size, uint8_t **answer,
                                        size_t *size);

/* ---- Payloads ---- */

/* Writes the oldest format that holds the model, with its stream state if it has any and
 * with_state is set. An unsolved model can be saved only with its state, and only if it is exact.
 * Release the payload with basis_free. */
BASIS_API basis_status basis_save(const basis_model *model, int with_state, uint8_t **payload,
                                  size_t *size);
/* The manifest of a WLRN bundle for that payload, as JSON. Release it with basis_free.
 *   typeId, seed, params, metadata, artifact {id, mediaType}
 *   basis  if needed: what a published format has no room for, as docs/formats.md lists it */
BASIS_API basis_status basis_manifest(const basis_model *model, int with_state, char **json);
/* Validates and reads a payload of any version. manifest is its bundle's, with the payload's
 * `artifact` {id, mediaType} added, and must agree with it. With NULL, whatever only a manifest
 * holds is lost. */
BASIS_API basis_status basis_load(const basis_document *manifest, const uint8_t *payload,
                                  size_t size, basis_model **model);

#ifdef __cplusplus
}
#endif

#endif
