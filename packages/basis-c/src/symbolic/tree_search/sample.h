/* The search's copy of the data: the most relevant columns of a bounded number of rows, scaled so
 * that columns and target are near 1. */
#ifndef BASIS_TREE_SEARCH_SAMPLE_H
#define BASIS_TREE_SEARCH_SAMPLE_H

#include "base/random.h"
#include "data/dataset.h"
#include "symbolic/tree_search/outliers.h"
#include "symbolic/tree_search/sketch.h"

enum { SAMPLE_TILE = 128, MAIN_ROWS = 2048, FULL_ROWS = 8192 };

/* As SYM1 numbers them. */
typedef enum sample_loss { FIT_SQUARED, FIT_ABSOLUTE, FIT_HUBER, FIT_LOGISTIC } sample_loss;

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
    fence outliers; /* in the target's scaled units */
    column_set positive, nonzero;
    double effective_rows; /* of the main sample, given its weights */
} table_facts;

/* Padded with rows of weight zero to whole tiles. Column j starts at j·length. */
typedef struct sample {
    int rows, length, tile;
    double *x, *inverse, *logs;  /* of x, 1/x and log|x| */
    double *y, *weights, *roots; /* the weights sum to 1; their square roots */
    sample_loss loss;
    double huber_delta;
} sample;

typedef struct samples {
    table_facts facts;
    sample scout;  /* one tile, weighted towards relative errors */
    sample main;   /* judges structures */
    sample full;   /* gives the final constants */
    sample probes; /* inputs near the data, where a formula must stay tame */
} samples;

bool samples_draw(job *work, samples *data, const dataset *rows, const double *targets,
                  sample_loss loss, double huber_delta, fence outliers, random_stream *stream);
void samples_free(samples *data);

/* Fills in the columns, from the given rows except for their ranges. */
void describe_columns(job *work, table_facts *facts, const dataset *rows, const double *targets,
                      const size_t *chosen, size_t count);
/* The shift and scale for these values. Returns false if they are all alike. */
bool choose_units(column_facts *facts, const double *values, size_t count);
double scaled_input(const dataset *rows, size_t row, const column_facts *column);

#endif
