/* The search's copy of the data: the most relevant columns of a bounded number of rows, scaled so
 * that columns and target are near 1. */
#ifndef BASIS_TREE_SEARCH_SAMPLE_H
#define BASIS_TREE_SEARCH_SAMPLE_H

#include "base/random.h"
#include "data/dataset.h"
#include "symbolic/model/parameters.h"
#include "symbolic/model/tree.h"
#include "symbolic/tree_search/expression.h"
#include "symbolic/tree_search/outliers.h"

enum { SAMPLE_TILE = 128, MAIN_ROWS = 2048, FULL_ROWS = 8192, SCOUT_VIEWS = 2 };

/* On the way from a row to an edge, both included. It divides the length of any tile. */
enum { EDGE_POINTS = 4 };

/* The search sees (value − shift) / scale; the other fields describe that. */
typedef struct column_facts {
    size_t source;
    double shift, scale;
    double low, high, mean, spread;
} column_facts;

typedef struct table_facts {
    int count;
    column_facts columns[MAX_COLUMNS]; /* the most relevant first */
    column_facts target;
    outlier_limit outliers; /* in the target's scaled units */
    column_set positive, nonzero;
    double effective_rows; /* of the main sample, given its weights */
    double loss_scale;     /* of the samples' logistic loss, so that a rare class counts in full */
    bool stated_errors;    /* the caller's weights already say how large the errors are */
    bool long_tailed;      /* a few targets are far larger than the rest */
    operator_set operators;
} table_facts;

/* Padded with rows of weight zero to whole tiles. Column j starts at j·stride. */
typedef struct sample {
    int rows, stride, tile;
    double *x, *inverse, *logs; /* of x, 1/x and log|x| */
    double *y, *given;          /* the rows' shares of the caller's weight */
    double *weights, *roots;    /* those in use, by which a constant loses about 1; their roots */
    double small;               /* a constant that adds at most 1 to the loss */
    bool scouting;
    sym_loss loss;
    double huber_delta;
} sample;

typedef struct samples {
    table_facts facts;
    /* One tile of the same rows, weighted a little and much towards relative errors. */
    sample scouts[SCOUT_VIEWS];
    sample main;   /* judges structures */
    sample full;   /* gives the final constants */
    sample probes; /* inputs near the data, where a formula must stay regular */
    sample edges;  /* the same, on paths from rows to just outside one column's range */
} samples;

bool samples_draw(job *work, samples *data, const dataset *rows, const double *targets,
                  sym_loss loss, double huber_delta, outlier_limit outliers, random_stream *stream);
void samples_free(samples *data);
/* Zeroed. */
bool sample_allocate(job *work, sample *own, size_t rows, int columns);
/* Once x is filled in: pads, and derives the inverses and logarithms. */
void sample_complete(sample *rows, int columns);
/* The probes and the edges, from the main sample. */
bool probes_draw(job *work, samples *data, random_stream *stream);
/* After a change of the weights: scales them, and derives the rest. */
void sample_normalise(sample *rows, const table_facts *facts);

static inline bool allows(const table_facts *facts, tree_op op) {
    return has_operator(facts->operators, op);
}

static inline bool allows_any_power(const table_facts *facts) {
    return allows(facts, TREE_POW) || (allows(facts, TREE_EXP) && allows(facts, TREE_LOG));
}

/* Whether the operators can write such a column or factor. */
bool allows_part(const table_facts *facts, part_kind kind, double exponent);

/* Fills in the columns, from the given rows except for their ranges. */
void describe_columns(job *work, table_facts *facts, const dataset *rows, const double *targets,
                      const size_t *chosen, size_t count);
/* The shift and scale for these values. Returns false if they are all alike. */
bool choose_units(column_facts *facts, const double *values, size_t count);
double scaled_input(const dataset *rows, size_t row, const column_facts *column);

#endif
