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
#include "base/spread.h"
#include "data/digest_view.h"
#include "data/thinning.h"
#include "maps/blends.h"
#include "model/adaptive.h"
#include "model/evaluate.h"

enum {
    BLENDED = 5,
    REACH = 64, /* the rows on each side, in the order of predictions, that may be neighbours */
    /* A blend may happen to be a row. After half the tries, nothing is spared or rounded. */
    TRIES = 16,
    FEW_VALUES = 32,
    ROWS_TO_STRETCH = 30,
    TASK_ROWS = 256,
};

/* A level or a flag that fewer rows have stays with them, or its effect would be lost. */
static const double RARE_SHARE = 0.05;
/* Where the cells stay as they were, this much of the error is another row's. */
static const double BORROWED_ERROR = 0.3;
static const double DAY_SECONDS = 86400;

typedef struct column_facts {
    double low, high;
    double gain;   /* to units of spread */
    double step;   /* of which all values are multiples, or 0 */
    double usual;  /* the value of all but rare cells, or NAN */
    size_t *sizes; /* the rows of each level; NULL unless a category */
} column_facts;

/* Blends lie nearer their class's centre than rows do, which would make classes look further apart
 * and slopes less certain. So each column of them is stretched back to the spread of the rows. */
typedef struct stretch {
    double centre, excess;
} stretch;

typedef struct blending {
    const digest *from;
    digest *to;
    const column_facts *facts; /* per column of X, and then of y */
    stretch *stretches;        /* per class and column of X */
    dense predictions;
    const size_t *order;
    const double *hashes; /* of all rows' cells, ascending */
    bool discrete;        /* every column has levels or few values, so rows may well be equal */
    uint64_t seed;
} blending;

/* Also forgets each level that one row has, as a fit does. */
static size_t *count_levels(job *work, digest *all, size_t c) {
    size_t *sizes = scratch_new(work, all->table->column[c].levels, 1, sizeof *sizes);
    for (size_t i = 0; i < all->rows && sizes; i++)
        if (digest_row(all, i)[c] >= 0)
            sizes[(size_t)digest_row(all, i)[c]]++;
    for (size_t i = 0; i < all->rows && sizes; i++)
        if (digest_row(all, i)[c] >= 0 && sizes[(size_t)digest_row(all, i)[c]] == 1)
            digest_row(all, i)[c] = ANONYMOUS_LEVEL;
    return sizes;
}

static column_facts number_facts(const digest *all, size_t c, double usual) {
    column_facts facts = {INFINITY, -INFINITY, .step = DAY_SECONDS};
    spread halves = {0};
    double others = 0;
    for (size_t i = 0; i < all->rows; i++) {
        double cell = digest_row(all, i)[c];
        if (isnan(cell))
            continue;
        spread_add(&halves, cell / 2, 1);
        facts.low = fmin(facts.low, cell);
        facts.high = fmax(facts.high, cell);
        others += cell != usual;
        while (*digest_blended(all, i) == 0 && facts.step > 0 && fmod(cell, facts.step) != 0)
            facts.step = facts.step > 1;
    }
    double deviation = halves.deviations.scale * sqrt(halves.deviations.sum / halves.weight);
    facts.gain = isfinite(1 / deviation) ? 1 / deviation : 0;
    facts.usual = others < RARE_SHARE * halves.weight ? usual : NAN;
    return facts;
}

static column_facts *facts_of(job *work, digest *all) {
    size_t columns = all->table->columns;
    const column_range *ranges = column_ranges(work, all);
    column_facts *facts = scratch_new(work, columns + all->targets, 1, sizeof *facts);
    for (size_t c = 0; c < columns + all->targets && job_ok(work); c++)
        facts[c] = c < columns && all->table->column[c].kind == COLUMN_CATEGORY
                       ? (column_facts){.step = 1, .sizes = count_levels(work, all, c)}
                       : number_facts(all, c, c < columns ? ranges[c].usual : NAN);
    return facts;
}

/* A whole number that a double holds exactly. */
static double hash_of(const double *cells, size_t columns) {
    uint64_t hash = 0, bits;
    for (size_t c = 0; c < columns; c++) {
        memcpy(&bits, &(double){isnan(cells[c]) ? INFINITY : cells[c] + 0.0}, sizeof bits);
        hash = random_raw(&(random_stream){hash ^ bits});
    }
    return (double)(hash >> 12);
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

static size_t class_of(const digest *all, size_t row) {
    return all->table->labels.count ? (size_t)digest_row(all, row)[all->table->columns] : 0;
}

/* By class, and then by prediction. */
static size_t *order_of(job *work, const digest *all, dense predictions) {
    weighted_value *keys = scratch_new(work, all->rows, 1, sizeof *keys);
    size_t *order = scratch_new(work, all->rows, 1, sizeof *order);
    if (!job_ok(work))
        return NULL;
    for (size_t i = 0; i < all->rows; i++)
        keys[i] = (weighted_value){
            2 * (double)class_of(all, i) + dense_row(predictions, i)[class_of(all, i)], (double)i};
    sort_weighted(keys, all->rows);
    for (size_t i = 0; i < all->rows; i++)
        order[i] = (size_t)keys[i].weight;
    return order;
}

/* Unequal levels, and a gap beside a number, are as far apart as two random numbers. */
static double distance(const blending *all, const double *a, const double *b) {
    double sum = 0;
    for (size_t c = 0; c < all->from->table->columns; c++) {
        double gap = (a[c] / 2 - b[c] / 2) * all->facts[c].gain;
        sum += isnan(gap)            ? 2 * (isnan(a[c]) != isnan(b[c]))
               : all->facts[c].sizes ? 2 * (a[c] != b[c])
                                     : gap * gap;
    }
    return sum;
}

/* The row itself, and then its neighbours: of another class only if its own has none. */
static size_t find_members(const blending *all, size_t place, const double *members[BLENDED]) {
    const digest *from = all->from;
    size_t first = place - min_size(place, REACH),
           span = min_size(from->rows, place + REACH + 1) - first;
    size_t own = all->order[place], count = 1;
    const size_t *rows = all->order + first;
    double distances[2 * REACH + 1];
    members[0] = digest_row(from, own);
    for (int strangers = 0; strangers < 2 && count == 1; strangers++) {
        for (size_t i = 0; i < span; i++)
            distances[i] = strangers || class_of(from, rows[i]) == class_of(from, own)
                               ? distance(all, members[0], digest_row(from, rows[i]))
                               : 0;
        while (count < BLENDED) {
            size_t best = span;
            for (size_t i = 0; i < span; i++)
                if (distances[i] > 0 && (best == span || distances[i] < distances[best]))
                    best = i;
            if (best == span)
                break;
            members[count] = digest_row(from, rows[best]);
            /* Its copies would add nothing. */
            double least = distances[best];
            for (size_t i = 0; i < span; i++)
                if (distances[i] == least &&
                    distance(all, members[count], digest_row(from, rows[i])) == 0)
                    distances[i] = 0;
            count++;
        }
    }
    return count;
}

static bool is_common(const blending *all, const column_facts *column, double level) {
    return level >= 0 &&
           (double)column->sizes[(size_t)level] >= RARE_SHARE * (double)all->from->rows;
}

static double blend_cell(const blending *all, const double *const *members, const double *shares,
                         size_t count, size_t c, stretch wider, bool sparing,
                         random_stream *stream) {
    const column_facts *column = &all->facts[c];
    double own = members[0][c], blend = own, total = 0;
    for (size_t m = 0; m < count; m++) {
        double cell = members[m][c];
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
    return fmax(column->low, fmin(blend, column->high));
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
    size_t row = all->order[place], columns = all->from->table->columns;
    const double *members[BLENDED];
    size_t count = find_members(all, place, members);
    double *cells = digest_row(all->to, row), shares[BLENDED];
    const stretch *wider = all->stretches + class_of(all->from, row) * columns;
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
                blend_cell(all, members, shares, count, c, wider[c], 2 * tried < TRIES, &stream);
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
        if (*digest_blended(all->from, all->order[place]) == 0)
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
    spread *rows = scratch_new(work, count, 2, sizeof *rows);
    if (!job_ok(work))
        return;
    spread *blends = rows + count;
    for (size_t i = 0; i < from->rows; i++)
        for (size_t c = 0; c < columns && *digest_blended(from, i) == 0; c++)
            if (!all->facts[c].sizes && isnan(all->facts[c].usual) &&
                !isnan(digest_row(from, i)[c])) {
                spread_add(&rows[class_of(from, i) * columns + c], digest_row(from, i)[c] / 2, 1);
                spread_add(&blends[class_of(from, i) * columns + c], digest_row(all->to, i)[c] / 2,
                           1);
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
        size_t row = all->order[place],
               other = all->order[place + 1 < from->rows ? place + 1 : place - min_size(place, 1)];
        bool stayed = distance(all, digest_row(from, row), digest_row(all->to, row)) == 0;
        double borrowed = stayed ? copysign(BORROWED_ERROR, random_uniform(&stream) - 0.5) : 0;
        for (size_t r = 0; r < from->targets && *digest_blended(from, row) == 0; r++) {
            double y = dense_row(moved, row)[r] +
                       sqrt(1 - borrowed * borrowed) * error_of(all, row, r) +
                       borrowed * error_of(all, other, r);
            /* Counts stay at 0 or above, and so on. */
            digest_row(all->to, row)[columns + r] =
                fmax(all->facts[columns + r].low, fmin(y, all->facts[columns + r].high));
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
    scratch_mark mark = scratch_top(work);
    digest_limit every = {.rows = from->rows};
    blending all = {from, .facts = facts_of(work, from), .discrete = true,
                    .seed = (uint64_t)stream->given.given.values[PARAM_SEED]};
    all.to = digest_new(work, schema_retain(from->table), from->targets, from->rows);
    all.stretches =
        scratch_new(work, digest_total_count(from), from->table->columns, sizeof(stretch));
    all.predictions = predict(work, stream, from);
    all.order = order_of(work, from, all.predictions);
    all.hashes = sorted_hashes(work, from);
    if (job_ok(work)) {
        /* For the reason that blend_secret gives. */
        for (size_t i = 0; i < from->rows; i++)
            all.seed = random_raw(&(random_stream){all.seed ^ (uint64_t)all.hashes[i]});
        all.to->rows = from->rows;
        all.to->seen = from->seen;
        memcpy(all.to->totals, from->totals, digest_total_count(from) * sizeof(double));
        for (size_t c = 0; c < from->table->columns; c++)
            all.discrete &= all.facts[c].high - all.facts[c].low <= FEW_VALUES * all.facts[c].step;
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
