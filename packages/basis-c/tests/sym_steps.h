/* Driving a search through the public interface. */
#ifndef BASIS_TESTS_SYM_STEPS_H
#define BASIS_TESTS_SYM_STEPS_H

#include "sym_support.h"

typedef struct array {
    const double *at;
    size_t count;
} array;

static inline array array_of(const basis_sym_search *search, basis_sym_array which) {
    array found;
    CHECK_OK(basis_sym_search_array(search, which, &found.at, &found.count));
    return found;
}

/* A number or a boolean of the description. */
static inline double fact(const basis_sym_search *search, const char *key) {
    char *json, pattern[40];
    double value = NAN;
    CHECK_OK(basis_sym_search_describe(search, &json));
    const char *place =
        strstr(kept_text(json), (snprintf(pattern, sizeof pattern, "\"%s\":", key), pattern));
    CHECK(place);
    place += strlen(pattern);
    return sscanf(place, "%lf", &value) == 1 ? value : *place == 't';
}

static inline basis_sym_search *open_search(basis_kind kind, const char *params, table rows) {
    basis_document *given = parse_document("{%s}", params);
    table copy = {dense_scratch_copy(test_job, rows.x), rows.y, rows.weights};
    basis_matrix x = {copy.x.at,
                      BASIS_FLOAT64,
                      copy.x.rows,
                      copy.x.cols,
                      (ptrdiff_t)(copy.x.step * sizeof(double)),
                      sizeof(double),
                      NULL};
    basis_data data = *data_of(rows);
    data.x = &x;
    basis_sym_search *search;
    CHECK_OK(basis_sym_search_new(kind, given, &data, NULL, &search));
    basis_document_free(given);
    dense_clear(copy.x); /* the search has its own */
    return search;
}

static inline uint32_t next_batch(basis_sym_search *search) {
    uint32_t batch;
    CHECK_OK(basis_sym_search_propose(search, NULL, &batch));
    return batch;
}

static inline dense built_in_scores(basis_sym_search *search) {
    size_t count = (size_t)fact(search, "results"), candidates = (size_t)fact(search, "candidates");
    dense results = zeros(candidates, count / candidates);
    CHECK_OK(basis_sym_search_score(search, NULL, results.at, count));
    return results;
}

static inline basis_status accept_all(basis_sym_search *search, uint32_t batch, dense results) {
    return basis_sym_search_accept(search, batch, results.at, results.rows * results.cols);
}

/* Of three terms. */
static inline family_formula candidate_of(const basis_sym_search *search, size_t candidate) {
    const double *values = array_of(search, BASIS_SYM_CANDIDATES).at + 15 * candidate;
    family_formula formula = {.count = 3};
    for (size_t t = 0; t < 3; t++, values += 5)
        formula.terms[t] =
            (family_term){(uint32_t)values[0], (uint32_t)values[1], (family_op)values[2],
                          values[3],           values[4],           0};
    return formula;
}

#endif
