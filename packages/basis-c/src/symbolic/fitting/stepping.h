/* A whole search, head after head, as propose, score, accept and finish. basis_sym.h has the
 * contract. */
#ifndef BASIS_SYMBOLIC_FITTING_STEPPING_H
#define BASIS_SYMBOLIC_FITTING_STEPPING_H

#include "symbolic/problem/strategy.h"
#include "symbolic/templates/template.h"

struct basis_sym_search {
    sym_settings settings;
    formula_template parsed;   /* if the settings have one */
    struct table_units *units; /* likewise */
    sym_problem problem;
    struct schema *schema; /* for the model; only api/ knows it */
    const strategy_calls *strategy;
    enum { SEARCH_RUNNING, SEARCH_ENDED, SEARCH_FINISHED, SEARCH_FAILED } stage;

    size_t head;
    void *state; /* the strategy's, for that head */
    search_results found;
    double progress;

    uint32_t batch;
    size_t pending; /* candidates; 0 between batches */
    double *sizes, *candidates;
    size_t candidate_values;
};

/* X is as the caller gave it, and `table` has its columns' names. */
basis_sym_search *search_new(job *work, basis_kind kind, const entry *params,
                             const basis_data *data, const schema *table);
void search_free(basis_sym_search *search);

/* The values that a scorer gives per candidate. */
size_t search_result_width(const basis_sym_search *search);
bool search_require_pending(job *work, const basis_sym_search *search);

uint32_t search_propose(job *work, basis_sym_search *search);
void search_score(job *work, basis_sym_search *search, double *results, size_t count);
void search_solve(job *work, const basis_sym_search *search, const double *factors,
                  size_t factor_count, double *results, size_t count);
void search_accept(job *work, basis_sym_search *search, uint32_t batch, const double *results,
                   size_t count);
basis_sym_model *search_finish(job *work, basis_sym_search *search);

/* All of the above, with the built-in scorer. */
basis_sym_model *sym_fit(job *work, basis_kind kind, const entry *params, const basis_data *data,
                         const schema *table);

#endif
