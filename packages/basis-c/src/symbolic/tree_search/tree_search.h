/* The search for one head's formula. It proposes batches of finished formulas; the losses that it
 * is given back decide the frontier, the selection and when to stop.
 *
 * Every budget counts work, never time, and the result does not depend on the thread count.
 */
#ifndef BASIS_SYMBOLIC_TREE_SEARCH_H
#define BASIS_SYMBOLIC_TREE_SEARCH_H

#include "data/dataset.h"
#include "symbolic/problem/tree_batch.h"
#include "symbolic/tree_search/outliers.h"

/* Losses may be in any one unit. */
typedef struct tree_settings {
    uint32_t seed;
    size_t population;  /* scales the work of a generation */
    size_t generations; /* the most; each gives a batch, and two more may close the search */
    size_t max_nodes;   /* of a stored formula; a shared node counts once */
    size_t frontier_size;
    size_t top_k; /* 0 unless the search serves a transformer */
    sym_loss loss;
    int final_selector;
    operator_set operators;
    bool learns_noise; /* squared errors are weighted as the best formula's errors suggest */
    double baseline;   /* the loss that an exact law is measured against, if not 0 */
    double huber_delta;
    outlier_limit outliers;
    double complexity_penalty; /* in loss units; NaN lets the search choose */
    size_t early_stop_rounds;  /* 0 means never */
    double tol;                /* the share of the objective that counts as a gain */
    /* NULL unless they have units, with which every formula must then be consistent. */
    const sym_settings *with_units;
    const sym_problem *problem;
} tree_settings;

/* For the head that the problem is aimed at. Uses scratch memory. */
tree_settings tree_settings_of(job *work, const sym_settings *set, const sym_problem *problem);

typedef struct tree_search tree_search;

/* Copies a bounded sample of the rows, which must not include held-out ones. `targets` has one
 * value per row of the set: y, or 0 and 1 under the logistic loss. NULL after a failure. */
tree_search *tree_search_new(job *work, const tree_settings *settings, const dataset *training,
                             const double *targets);
void tree_search_free(tree_search *search);

struct dimensionless_groups;
/* Before the first generation: proposes the formulas of a search of the groups that has ended, as
 * formulas of this one. Uses scratch memory. */
void tree_search_adopt(job *work, tree_search *search, const tree_search *reduced,
                       const struct dimensionless_groups *groups);

/* Runs a generation and returns its formulas, which last until the next accept; 0 at the end or
 * after a failure. Repeated, it gives the same batch. After a failure the search can only be
 * freed. */
size_t tree_search_propose(job *work, tree_search *search, const tree_formula **batch);
/* Takes a finite loss ≥ 0 of each kind for each formula of the pending batch. Without a holdout
 * the two are equal. The third is the part of the second from rows missed by the limit's distance.
 */
void tree_search_accept(tree_search *search, const double *train_losses, const double *valid_losses,
                        const double *outlier_losses);
/* The share of the budget that is spent. */
double tree_search_progress(const tree_search *search);

/* After the end. The formulas carry their losses and objective, and belong to the search. */

/* By rising complexity and falling loss; the chosen formula is among them. */
size_t tree_search_frontier(const tree_search *search, const tree_formula **formulas);
/* The chosen formula; for a transformer, followed by distinct others, at most top_k in all. */
size_t tree_search_outputs(const tree_search *search, const tree_formula **formulas);
/* The penalty behind the objectives. */
double tree_search_penalty(const tree_search *search);

#endif
