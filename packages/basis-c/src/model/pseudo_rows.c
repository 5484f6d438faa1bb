/* A row x becomes a random blend x′ of itself and its nearest distinct neighbours, among the rows
 * of its class for which the model f predicts much the same. It keeps its label, or its target
 * becomes
 *
 *     y′ = f(x′) + y − f(x),
 *
 * so the blends carry the model over, and also the errors that the next fit needs for its settings
 * and intervals. A blend is never blended again, so checkpoint after checkpoint loses no more.
 */
#include "model/pseudo_rows.h"

#include <string.h>

#include "base/numbers.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/variance.h"
#include "data/digest_view.h"
#include "data/repeats.h"
#include "maps/blends.h"
#include "model/adaptive.h"
#include "model/evaluate.h"
#include "model/neighbourhood.h"
#include "model/outliers.h"

enum {
    BLENDED = 5, /* the row and four neighbours */
    /* A blend may happen to be a row. After half the tries, nothing is spared or rounded. */
    TRIES = 16,
    FEW_VALUES = 32,      /* in a column that counts as discrete */
    ROWS_TO_STRETCH = 30, /* fewer do not tell their class's spread */
    TASK_ROWS = 256,
};

/* Where the prediction stays as it was, y would too, so this much of the error is another row's. */
static const double BORROWED_ERROR = 0.3;

/* Blends lie nearer their class's centre than rows do, which would make classes look further apart
 * and slopes less certain. So each column of them is stretched back to the spread of the rows. */
typedef struct stretch {
    double centre, excess;
} stretch;

typedef struct blending {
    const digest *from;
    digest *to;
    const cell_bounds *limits;
    neighbourhood near;
    stretch *stretches; /* per class and column of X */
    dense predictions;
    const double *hashes; /* of all rows' cells, ascending */
    bool discrete;        /* every column has levels or few values, so rows may well be equal */
    uint64_t seed;
} blending;

/* Means, or each class's probability. */
static dense predict(job *work, const basis_model *model, const digest *all) {
    dense result =
        dense_of(scratch_doubles(work, all->rows, model->outputs), all->rows, model->outputs);
    scratch_mark mark = scratch_top(work);
    const basis_matrix *x = digest_inputs(work, all);
    if (job_ok(work))
        model_evaluate(work, model, model->classes ? BASIS_PROBABILITIES : BASIS_PREDICTIONS, x,
                       result.at);
    scratch_release(work, mark);
    return result;
}

/* A whole number that a double holds exactly. */
static double hash_of(const double *cells, size_t columns) {
    return (double)(hash_cells(cells, columns) >> 12);
}

static double *sorted_hashes(job *work, const digest *all) {
    weighted_value *keys = scratch_new(work, all->rows, 1, sizeof *keys);
    double *hashes = scratch_doubles(work, all->rows, 1);
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < all->rows; i++)
        keys[i].value = hash_of(digest_row(all, i), all->table->columns);
    sort_weighted(keys, all->rows);
    for (size_t i = 0; i < all->rows; i++)
        hashes[i] = keys[i].value;
    return hashes;
}

static bool is_common(const blending *all, const column_facts *column, double level) {
    return level >= 0 &&
           (double)column->sizes[(size_t)level] >= RARE_SHARE * (double)all->from->rows;
}

/* Counts stay at 0 or above, and so on. With a `step`, the limits are multiples of it. */
static double bounded(const blending *all, size_t c, double cell, double step) {
    double low = fmax(all->near.facts[c].low, all->limits[c].low),
           high = fmin(all->near.facts[c].high, all->limits[c].high);
    return step > 0 ? fmax(step * ceil(low / step), fmin(cell, step * floor(high / step)))
                    : fmax(low, fmin(cell, high));
}

/* With `sparing`, a rare level or flag is neither given nor taken, and whole numbers stay whole. */
static double blend_cell(const blending *all, const double *const *sources, const double *shares,
                         size_t count, size_t c, stretch wider, bool sparing,
                         random_stream *stream) {
    const column_facts *column = &all->near.facts[c];
    double own = sources[0][c], blend = own, total = 0;
    for (size_t m = 0; m < count; m++) {
        double cell = sources[m][c];
        if (column->sizes
                ? sparing && !(is_common(all, column, own) && is_common(all, column, cell))
                : isnan(cell) || (sparing && (cell == column->usual) != (own == column->usual)))
            continue;
        double part = shares[m] / (total += shares[m]);
        if (column->sizes)
            blend = random_uniform(stream) <= part ? cell : blend;
        else if (cell != blend)
            blend = (1 - part) * blend + part * cell;
    }
    if (column->sizes || isnan(blend))
        return blend;
    blend += 2 * wider.excess * (blend / 2 - wider.centre / 2);
    if (sparing && column->step > 0)
        blend = column->step * ceil(blend / column->step - random_uniform(stream));
    return bounded(all, c, blend, sparing ? column->step : 0);
}

/* Whether these cells are no row's, or are so many rows' that they tell of none. */
static bool hides(const blending *all, const double *cells) {
    double hash = hash_of(cells, all->from->table->columns);
    size_t owners = sorted_position(all->hashes, all->from->rows, hash + 1) -
                    sorted_position(all->hashes, all->from->rows, hash);
    return owners == 0 || (all->discrete && owners >= BLENDED);
}

/* A row that cannot be hidden gets a weight of 0. */
static void blend_row(const blending *all, size_t place) {
    size_t row = all->near.order[place], columns = all->from->table->columns;
    const double *sources[BLENDED];
    size_t count = neighbours_of(&all->near, place, sources, BLENDED);
    double *cells = digest_row(all->to, row), shares[BLENDED];
    const stretch *wider = all->stretches + digest_class(all->from, row) * columns;
    random_stream stream = {random_raw(&(random_stream){all->seed + row})};
    if (all->discrete && hides(all, cells))
        return;
    for (int tried = 0; tried < TRIES; tried++) {
        for (size_t m = 0; m < count; m++)
            shares[m] = blend_share(&stream);
        /* The row counts as much as its neighbours together. With equal shares, a resumed stream
         * loses about twice as much accuracy on real tables. */
        shares[0] *= (double)max_size(count - 1, 1);
        for (size_t c = 0; c < columns; c++)
            cells[c] =
                blend_cell(all, sources, shares, count, c, wider[c], 2 * tried < TRIES, &stream);
        if (hides(all, cells))
            return;
    }
    *digest_weight(all->to, row) = 0;
}

static void blend_task(job *worker, void *context, size_t task) {
    (void)worker;
    const blending *all = context;
    for (size_t place = task * TASK_ROWS; place < min_size(all->from->rows, (task + 1) * TASK_ROWS);
         place++)
        if (*digest_blended(all->from, all->near.order[place]) == 0)
            blend_row(all, place);
}

static void blend_all(job *work, blending *all) {
    const digest *from = all->from;
    if (job_ok(work))
        memcpy(all->to->values, from->values, from->rows * digest_width(from) * sizeof(double));
    parallel_for(work, divide_up(from->rows, TASK_ROWS),
                 8.0 * REACH * (double)from->rows * (double)from->table->columns, blend_task, all);
}

static void find_stretches(job *work, const blending *all) {
    const digest *from = all->from;
    size_t columns = from->table->columns, count = digest_total_count(from) * columns;
    running_variance *rows = scratch_new(work, count, 2, sizeof *rows);
    if (!job_ok(work))
        return;
    running_variance *blends = rows + count;
    for (size_t i = 0; i < from->rows; i++)
        for (size_t c = 0; c < columns && *digest_blended(from, i) == 0; c++)
            if (!all->near.facts[c].sizes && isnan(all->near.facts[c].usual) &&
                !isnan(digest_row(from, i)[c])) {
                variance_add(&rows[digest_class(from, i) * columns + c], digest_row(from, i)[c] / 2,
                             1);
                variance_add(&blends[digest_class(from, i) * columns + c],
                             digest_row(all->to, i)[c] / 2, 1);
            }
    for (size_t i = 0; i < count; i++) {
        length before = rows[i].deviations, after = blends[i].deviations;
        if (rows[i].weight >= ROWS_TO_STRETCH && after.scale > 0)
            all->stretches[i] = (stretch){
                2 * (blends[i].origin + blends[i].mean),
                fmin(before.scale / after.scale * sqrt(before.sum / after.sum), sqrt(BLENDED)) - 1};
    }
}

static double error_of(const blending *all, size_t row, size_t r) {
    return digest_row(all->from, row)[all->from->table->columns + r] -
           dense_row(all->predictions, row)[r];
}

static void move_targets(job *work, const blending *all, const basis_model *model) {
    const digest *from = all->from;
    size_t columns = from->table->columns;
    dense moved = predict(work, model, all->to);
    random_stream stream = {all->seed};
    for (size_t place = 0; place < from->rows && job_ok(work); place++) {
        size_t row = all->near.order[place],
               other =
                   all->near.order[place + 1 < from->rows ? place + 1 : place - min_size(place, 1)];
        double sign = random_uniform(&stream) - 0.5;
        for (size_t r = 0; r < from->targets && *digest_blended(from, row) == 0; r++) {
            bool stayed = dense_row(moved, row)[r] == dense_row(all->predictions, row)[r];
            double borrowed = stayed ? copysign(BORROWED_ERROR, sign) : 0;
            double y = dense_row(moved, row)[r] +
                       sqrt(1 - borrowed * borrowed) * error_of(all, row, r) +
                       borrowed * error_of(all, other, r);
            digest_row(all->to, row)[columns + r] = bounded(all, columns + r, y, 0);
        }
    }
}

static bool is_all_blended(const digest *all) {
    for (size_t i = 0; i < all->rows; i++)
        if (*digest_blended(all, i) == 0)
            return false;
    return !all->earlier;
}

digest *pseudo_rows(job *work, const basis_model *stream) {
    if (is_all_blended(stream->adapting.kept))
        return digest_retain(stream->adapting.kept);
    digest *from = adaptive_rows(work, stream);
    if (!from)
        return NULL;
    /* A declared order that the fit did not take for a scale may be one of names. */
    for (size_t c = 0; c < from->table->columns; c++)
        if (column_is_scale(&from->table->column[c]) &&
            !column_is_scale(&stream->schema->column[c]))
            from->table->column[c].kind = COLUMN_CATEGORY;
    scratch_mark mark = scratch_top(work);
    const cell_bounds *limits = remove_outliers(work, from);
    digest_limit every = {.rows = from->rows};
    blending all = {from, .limits = limits, .near = neighbourhood_new(work, from), .discrete = true,
                    .seed = (uint64_t)stream->given.given.values[PARAM_SEED]};
    all.to = digest_new(work, schema_retain(from->table), from->targets, from->rows);
    all.stretches =
        scratch_new(work, digest_total_count(from), from->table->columns, sizeof(stretch));
    all.predictions = predict(work, stream, from);
    neighbourhood_sort(work, &all.near, all.predictions);
    all.hashes = sorted_hashes(work, from);
    if (job_ok(work)) {
        /* For the reason that blend_secret gives. */
        for (size_t i = 0; i < from->rows; i++)
            all.seed = random_raw(&(random_stream){all.seed ^ (uint64_t)all.hashes[i]});
        all.to->rows = from->rows;
        all.to->seen = from->seen;
        memcpy(all.to->totals, from->totals, digest_total_count(from) * sizeof(double));
        for (size_t c = 0; c < from->table->columns; c++)
            all.discrete &= all.near.facts[c].high - all.near.facts[c].low <=
                            FEW_VALUES * all.near.facts[c].step;
    }
    blend_all(work, &all);
    find_stretches(work, &all);
    blend_all(work, &all);
    if (job_ok(work) && !stream->classes)
        move_targets(work, &all, stream);
    size_t kept = 0;
    for (size_t i = 0; i < from->rows && job_ok(work); i++) {
        *digest_blended(all.to, i) = 1;
        if (*digest_weight(all.to, i) > 0)
            memmove(digest_row(all.to, kept++), digest_row(all.to, i),
                    digest_width(from) * sizeof(double));
    }
    if (all.to)
        all.to->rows = kept;
    scratch_release(work, mark);
    /* This sheds the texts of the forgotten levels. */
    digest *blends = digest_merge(work, all.to, NULL, every);
    digest_release(from);
    digest_release(all.to);
    return blends;
}
