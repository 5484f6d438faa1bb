/* basis_sym: symbolic models, whose formulas are searched for rather than sampled.
 *
 * The conventions of basis.h hold: a model never changes once made, a call that fails leaves its
 * inputs as they were, and JSON, text and payloads are released with basis_free. Reals in JSON
 * always have a point or an exponent.
 *
 * The bindings read their declarations from this file: keep it to plain C declarations.
 */
#ifndef BASIS_SYM_H
#define BASIS_SYM_H

#include "basis.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Parameters ----
 *
 * An object whose keys are snake_case or camelCase; messages repeat the caller's spelling.
 * Null means "not given". classes is a list of labels, and class_weight is "balanced" or a list
 * of [label, weight] pairs. An estimator also accepts "task", if it is its own. A template calls
 * the columns by their names, or x0, x1, ... if they have none. units is a list with a text for
 * each column and then y, or an object by those names, whose one other key is y's. */

/* Applies only the rules that choose the strategy, as construction and loading do.
 *   strategy "tree" | "family", backend "c" | "polygrad" */
BASIS_API basis_status basis_sym_select(basis_kind kind, const basis_document *params, char **json);
/* Applies every rule that needs no data. Fitting applies them too. */
BASIS_API basis_status basis_sym_check(basis_kind kind, const basis_document *params);

/* What the engine knows about one kind of model, as JSON.
 *   params       [{name, type: "choice" | "integer" | "real" | "boolean" | "list" | "text",
 *                strategies}]. The last is {tree | family: {default, choices | low, high}}, with
 *                only those that honour the parameter; a default of null depends on the rest
 *   refused      the names of published parameters that no strategy honours
 *   search_space {name: {type, values | low, high, condition}}, in sampling order
 *   portfolio    [{name: value}] */
BASIS_API basis_status basis_sym_kind_describe(basis_kind kind, char **json);

/* ---- Models ---- */

typedef struct basis_sym_model basis_sym_model;

/* Runs a whole search with the built-in scorer, so the backend must be "c". y is one column, also
 * for a transformer. X must hold complete numbers, except in a column that a template does not
 * name or that it takes levels from. Names and labels are as in basis.h. */
BASIS_API basis_status basis_sym_fit(basis_kind kind, const basis_document *params,
                                     const basis_data *data, const basis_run *run,
                                     basis_sym_model **model);
BASIS_API void basis_sym_model_free(basis_sym_model *model);

/* The model's facts, as JSON.
 *   kind        "regressor", "classifier" or "transformer"
 *   strategy, backend, legacy (read from family JSON), n_features
 *   n_outputs   formulas that are evaluated: heads, or the transformer's width
 *   n_formulas  the indices that basis_sym_formula takes: outputs, then a tree's frontier
 *   n_frontier  the entries of the frontier
 *   classes     the labels' codes in score order; [] unless a classifier
 *   converged   false if a template's constants stopped short of a minimum, or the rows do not
 *               determine one of them. `warning` then says so, for a binding to show after a fit
 *   feature_names, labels  as in basis.h */
BASIS_API basis_status basis_sym_model_describe(const basis_sym_model *model, char **json);

/* Cells that no formula reads are ignored. Results are row-major, in the caller's memory.
 *   BASIS_PREDICTIONS    a value or label per row; for a transformer, as BASIS_SCORES
 *   BASIS_SCORES         rows x n_outputs: the formulas' values. BASIS_FEATURES is the same
 *   BASIS_PROBABILITIES  rows x classes */
BASIS_API basis_status basis_sym_evaluate(const basis_sym_model *model, basis_output output,
                                          const basis_matrix *x, const basis_run *run,
                                          double *result);
/* For a tree regressor, as basis_predict_interval: rows x count x 2, the lower bound first. */
BASIS_API basis_status basis_sym_predict_interval(const basis_sym_model *model,
                                                  const basis_matrix *x, const double *coverages,
                                                  size_t count, const basis_run *run,
                                                  double *result);
/* Accuracy, in which a label unknown to the model is a miss, or R². */
BASIS_API basis_status basis_sym_score(const basis_sym_model *model, const basis_data *data,
                                       const basis_run *run, double *score);

typedef enum basis_sym_format {
    BASIS_SYM_FORMAT_JSON = 0,
    BASIS_SYM_FORMAT_TEXT = 1
} basis_sym_format;

/* names is NULL for the model's own or else x0, x1, ..., or a list with a text per column. A name
 * that could be read as anything but a column is written in double quotes, with JSON's escapes. */
BASIS_API basis_status basis_sym_formula(const basis_sym_model *model, size_t index,
                                         basis_sym_format format, const basis_document *names,
                                         char **result);
/* A JSON list of formulas, each with its text. */
BASIS_API basis_status basis_sym_frontier(const basis_sym_model *model, const basis_document *names,
                                          char **json);
/* The same as lines of text: each entry's index, complexity, held-out loss and formula, with a star
 * before those in use. */
BASIS_API basis_status basis_sym_frontier_table(const basis_sym_model *model,
                                                const basis_document *names, char **text);
/* A formula's fitted constants, as a JSON list of [name, value, standard error]. Those that a
 * template does not name are c0, c1, ... An error is null if the model's file did not keep it, and
 * 1e999, which is read as infinity, if the rows did not determine the constant. */
BASIS_API basis_status basis_sym_constants(const basis_sym_model *model, size_t index, char **json);
/* Their units, as a JSON list of [name, unit]. params are those of the fit; only units is read. */
BASIS_API basis_status basis_sym_constant_units(const basis_sym_model *model, size_t index,
                                                const basis_document *params, char **json);
/* A new model that uses this entry of the frontier: for its class, or as a transformer's one
 * column. */
BASIS_API basis_status basis_sym_model_select(const basis_sym_model *model, size_t index,
                                              basis_sym_model **selected);

/* ---- Payloads ---- */

/* SYM1, SYM2 or SYM3; a loaded model gives back the bytes that it was read from. */
BASIS_API basis_status basis_sym_save(const basis_sym_model *model, uint8_t **payload,
                                      size_t *size);
/* What a WLRN bundle must say about that payload, as JSON.
 *   typeId, metadata, artifact {id, mediaType}, and basis if there are names or labels
 *   params  {strategy, backend}, to be laid over the caller's own */
BASIS_API basis_status basis_sym_manifest(const basis_sym_model *model, char **json);

/* 1 if the artifact is legacy family JSON, which the caller parses for basis_sym_load. */
BASIS_API int basis_sym_is_legacy(const basis_document *manifest, const char *media_type);
/* Validates the artifact "model", and checks the manifest's typeId, params and metadata against
 * it. parsed is the payload as a document if it is legacy, and otherwise NULL. */
BASIS_API basis_status basis_sym_load(const basis_document *manifest, const char *media_type,
                                      const uint8_t *payload, size_t size,
                                      const basis_document *parsed, basis_sym_model **model);

/* ---- Stepping: a search whose candidates the caller scores ----
 *
 * Repeat propose, score (or a scorer of your own) and accept until the batch is 0, then finish.
 * One thread at a time may use a search. This package's README has the contract. */

typedef struct basis_sym_search basis_sym_search;

/* Copies the data. */
BASIS_API basis_status basis_sym_search_new(basis_kind kind, const basis_document *params,
                                            const basis_data *data, const basis_run *run,
                                            basis_sym_search **search);
/* At any time. */
BASIS_API void basis_sym_search_free(basis_sym_search *search);

/* Gives the pending batch's id, making a batch if there is none; 0 once the search has ended. */
BASIS_API basis_status basis_sym_search_propose(basis_sym_search *search, const basis_run *run,
                                                uint32_t *batch);

/* The search and its pending batch, as JSON.
 *   strategy, backend, n_features, heads, progress (0 to 1)
 *   rows, train_rows  the first train_rows rows train, and the rest are held out
 *   loss              "mse", "mae", "huber" or "logloss"
 *   huber_delta       trees only
 *   terms, ridge, batch_size, scorer_dtype  families only; see BASIS_SYM_CANDIDATES
 *   batch             null, or {id, head, standardised, candidates, results}, where results is
 *                     the count that accept takes */
BASIS_API basis_status basis_sym_search_describe(const basis_sym_search *search, char **json);

typedef enum basis_sym_array {
    BASIS_SYM_INPUTS = 0,  /* n_features x rows: column after column */
    BASIS_SYM_WEIGHTS = 1, /* rows; the training and the held-out ones each sum to 1 */
    BASIS_SYM_TARGETS = 2, /* rows; they change with the batch's head and standardised */
    /* Tree: (op, left, right, feature, value) per node, formula after formula.
     * Family: (source a, source b, op, p0, p1) per term, `terms` to a candidate. */
    BASIS_SYM_CANDIDATES = 3,
    BASIS_SYM_SIZES = 4 /* the nodes or terms of each candidate */
} basis_sym_array;

/* A borrowed array. The first two last as long as the search, the rest until the next accept. */
BASIS_API basis_status basis_sym_search_array(const basis_sym_search *search, basis_sym_array array,
                                              const double **values, size_t *count);

/* The built-in scorer, which advances nothing. Per candidate, it writes
 *   tree    the training loss and the held-out loss
 *   family  `terms` float32-exact coefficients, the bias, and those two losses
 * Without held-out rows the second loss repeats the first. A candidate that cannot be evaluated
 * has the largest finite double as both. */
BASIS_API basis_status basis_sym_search_score(basis_sym_search *search, const basis_run *run,
                                              double *results, size_t count);
/* For a family scorer that factors on its own device. Per candidate, factors holds the weighted
 * training means of [terms, target], then the row-major upper triangle R, (terms + 1) squared, of
 * those columns centred and multiplied by the root of the weights. Writes the coefficients and the
 * bias into results, laid out as above, and leaves the losses to the caller. */
BASIS_API basis_status basis_sym_search_solve(const basis_sym_search *search, const double *factors,
                                              size_t factor_count, double *results, size_t count);
/* A wrong id, count or value is refused and changes nothing. */
BASIS_API basis_status basis_sym_search_accept(basis_sym_search *search, uint32_t batch,
                                               const double *results, size_t count);
/* Hands over the model, once, after propose has given 0. */
BASIS_API basis_status basis_sym_search_finish(basis_sym_search *search, basis_sym_model **model);

/* ---- Refinement: constants that the caller tunes, and the engine judges ---- */

typedef struct basis_sym_refinement basis_sym_refinement;

/* For output `index` of a regressor or classifier, which must outlive the refinement. params are
 * those of its fit; only the ones that define the split, the weights and the loss are read.
 * Copies the data, and splits it as a search does. */
BASIS_API basis_status basis_sym_refinement_new(const basis_sym_model *model,
                                                const basis_document *params, size_t index,
                                                const basis_data *data, const basis_run *run,
                                                basis_sym_refinement **refinement);
BASIS_API void basis_sym_refinement_free(basis_sym_refinement *refinement);

/* What there is to tune, as JSON.
 *   rows, train_rows, loss, huber_delta  as for a search
 *   before     {loss, valid_loss, objective} of the present formula on these rows
 *   constants  [{value, low, high, float32, priced}]: a tree's const nodes in order, or a family's
 *              p0, p1 and coefficient per term and then its bias. One that may not move has equal
 *              bounds; float32 ones are rounded; moving a priced one adds to the complexity */
BASIS_API basis_status basis_sym_refinement_describe(const basis_sym_refinement *refinement,
                                                     char **json);
/* BASIS_SYM_INPUTS, BASIS_SYM_WEIGHTS or BASIS_SYM_TARGETS, borrowed from the refinement. */
BASIS_API basis_status basis_sym_refinement_array(const basis_sym_refinement *refinement,
                                                  basis_sym_array array, const double **values,
                                                  size_t *count);
/* Measures the formula with these constants, and writes its training loss, held-out loss and
 * objective into `after`; each is the largest finite double if it cannot be evaluated. *refined is
 * a new model if a constant has changed and the objective has risen by at most the share
 * `tolerance` of itself, and otherwise NULL. It may be called again with other constants. */
BASIS_API basis_status basis_sym_refinement_commit(const basis_sym_refinement *refinement,
                                                   const double *constants, size_t count,
                                                   double tolerance, const basis_run *run,
                                                   double *after, basis_sym_model **refined);

#ifdef __cplusplus
}
#endif

#endif
