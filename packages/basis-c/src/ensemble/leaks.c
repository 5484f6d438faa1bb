/* Put the rows in the order of one column. If it determines y, each row's rank in y lies between
 * the ranks of its two neighbours, or its class is one of theirs, whatever form the column has y
 * in. Neighbours come from other folds, so that a row is not predicted by its own copy or group.
 * What they miss is compared with what they miss when the rows are in no order.
 */
#include "ensemble/leaks.h"

#include "base/random.h"

/* Enough to show a leak of a class that one row in 500 has. */
enum { MAX_ROWS = 8192 };
/* A leak leaves no more than this share of the misses. That allows for rounding, and for noise of
 * about a twentieth of y's spread. */
static const double MOST_MISSED = 0.005;
/* Where chance misses fewer rows than these, it could also miss none. */
enum { LEAST_CHANCE_MISSES = 10 };

/* In scratch memory. */
typedef struct probe {
    bool labels;
    size_t count, *rows, *folds; /* a sample of the set's rows, in a random order */
    double *targets;             /* ranks, or classes */
    weighted_value *order;       /* the weights are positions in the sample */
    double *left; /* per place in that order: the target of the neighbour before it */
} probe;

typedef struct misses {
    double size;
    size_t rows;
} misses;

static size_t row_at(const probe *p, size_t place) {
    return (size_t)p->order[place].weight;
}

static probe probe_new(job *work, const training_set *w, size_t r) {
    size_t count = min_size(w->rows.rows, MAX_ROWS);
    probe p = {.labels = w->rows.classes != NULL, .count = count};
    p.rows = scratch_new(work, w->rows.rows, 1, sizeof *p.rows);
    p.folds = scratch_new(work, count, 1, sizeof *p.folds);
    p.targets = scratch_doubles(work, count, 1);
    p.order = scratch_new(work, count, 1, sizeof *p.order);
    p.left = scratch_doubles(work, count, 1);
    if (!job_ok(work))
        return p;
    random_order(&(random_stream){w->on.seed}, p.rows, w->rows.rows);
    for (size_t i = 0; i < count; i++) {
        while (p.folds[i] + 1 < w->on.split.count && w->on.split.start[p.folds[i] + 1] <= p.rows[i])
            p.folds[i]++;
        p.order[i] = (weighted_value){p.labels ? (double)dataset_class(&w->rows, p.rows[i])
                                               : dense_row(w->on.targets, p.rows[i])[r],
                                      (double)i};
    }
    /* Equal targets share the middle of their ranks. */
    sort_weighted(p.order, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && p.order[end].value == p.order[first].value)
            end++;
        for (size_t place = first; place < end; place++)
            p.targets[row_at(&p, place)] = (double)(first + end) / 2;
    }
    return p;
}

/* The target of the nearest row of another fold, given that of the row at the place `next` to it.
 */
static double neighbour_of(const probe *p, size_t place, size_t next, double its_neighbour) {
    return next >= p->count                                          ? NAN
           : p->folds[row_at(p, next)] != p->folds[row_at(p, place)] ? p->targets[row_at(p, next)]
                                                                     : its_neighbour;
}

/* In the order of these values, which are per row of the set, with the gaps last. NULL is no order.
 */
static misses count_misses(const probe *p, const double *values) {
    for (size_t i = 0; i < p->count; i++) {
        double value = values ? values[p->rows[i]] : 0;
        p->order[i] = (weighted_value){isnan(value) ? INFINITY : value, (double)i};
    }
    sort_weighted(p->order, p->count);
    double left = NAN, right = NAN;
    for (size_t place = 0; place < p->count; place++)
        p->left[place] = left = neighbour_of(p, place, place - 1, left);
    misses found = {0};
    for (size_t place = p->count; place-- > 0;) {
        double own = p->targets[row_at(p, place)];
        left = p->left[place];
        right = neighbour_of(p, place, place + 1, right);
        if (isnan(left) || isnan(right))
            continue;
        double miss = p->labels ? own != left && own != right
                                : fmax(0, fmax(fmin(left, right) - own, own - fmax(left, right)));
        found.size += miss * miss;
        found.rows += miss > 0;
    }
    return found;
}

/* Down the caller's rows, as years or a count do. */
static bool steps_evenly(const dataset *given, size_t column) {
    double first = 0;
    bool even = true;
    for (size_t i = 1; i < given->rows && even; i++) {
        double step = dataset_cell(given, i, column) - dataset_cell(given, i - 1, column);
        first = first == 0 ? step : first;
        even = step == 0 || fabs(step - first) < fabs(first) / 4;
    }
    return even;
}

void note_leaks(job *work, const training_set *w, size_t r, fit_report *report) {
    scratch_mark mark = scratch_top(work);
    probe p = probe_new(work, w, r);
    misses chance = job_ok(work) ? count_misses(&p, NULL) : (misses){0};
    for (size_t v = 0; v < w->count && chance.rows >= LEAST_CHANCE_MISSES && job_poll(work); v++) {
        const training_variable *of = &w->variables[v];
        size_t column = of->of.column;
        if (of->weak || of->of.kind > VARIABLE_LEVEL ||
            report_find_note(report, NOTE_LEAK, column + 1))
            continue;
        misses own = count_misses(&p, of->values);
        /* A smooth series follows its dates or years closely, and honestly. But a count that y
         * never once contradicts is y's rank. */
        if (own.size <= MOST_MISSED * chance.size &&
            (p.labels || (!column_is_time(&w->rows.schema->column[column]) &&
                          (own.rows == 0 || !steps_evenly(w->all_rows, column)))))
            report_add_note(work, report, (note){NOTE_LEAK, column + 1, 1});
    }
    scratch_release(work, mark);
}
