#include "symbolic/tree_search/sample.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "symbolic/model/noise.h"
#include "symbolic/tree_search/draw_rows.h"

/* A few heavy rows must not make every formula dearer than a constant: the light rows still tell
 * formulas apart once the heavy ones are fitted. */
static const double LEAST_EFFECTIVE_ROWS = 32;

/* The scouts weigh errors as absolute below these quantiles of |y|, and as relative above. The
 * first suits added noise and laws that cross zero; the second, laws that span decades. */
static const double SCOUT_QUANTILES[SCOUT_VIEWS] = {2.0 / 3, 0.1};
/* In median deviations, of which a normal target reaches 5. */
static const double LONG_TAIL = 30;
/* In rows. Labels softened by this much keep the margins finite when the classes separate. */
static const double SOFTENING = 0.05;

/* Rounding to 31 bits makes the scaled target, and so the whole search, the same in any unit. */
static double coarsened(double value) {
    int exponent;
    double mantissa = frexp(value, &exponent);
    return ldexp(round(mantissa * 0x1p31), exponent - 31);
}

bool sample_allocate(job *work, sample *own, size_t rows, int columns) {
    size_t tiles = divide_up(rows, SAMPLE_TILE), tile = round_up(divide_up(rows, tiles), 8);
    size_t stride = tiles * tile, block = (size_t)columns * stride;
    double *memory = memory_doubles(work, 3 * block + 4 * stride, 1);
    if (memory)
        *own = (sample){.rows = (int)rows,
                        .stride = (int)stride,
                        .tile = (int)tile,
                        .x = memory,
                        .inverse = memory + block,
                        .logs = memory + 2 * block,
                        .y = memory + 3 * block,
                        .weights = memory + 3 * block + stride,
                        .roots = memory + 3 * block + 2 * stride,
                        .given = memory + 3 * block + 3 * stride};
    return memory != NULL;
}

void sample_complete(sample *rows, int columns) {
    for (int j = 0; j < columns; j++)
        for (int i = 0, at = j * rows->stride; i < rows->stride; i++, at++) {
            if (i >= rows->rows)
                rows->x[at] = rows->x[at - 1];
            rows->inverse[at] = 1 / rows->x[at];
            rows->logs[at] = log(fabs(rows->x[at]) + 1e-300);
        }
}

static void share_out(double *weights, int count) {
    double largest = 1e-300, total = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, weights[i]);
    for (int i = 0; i < count; i++)
        total += weights[i] = weights[i] / largest + 1e-300;
    for (int i = 0; i < count; i++)
        weights[i] /= total;
}

void sample_normalise(sample *rows, const table_facts *facts) {
    share_out(rows->weights, rows->rows);
    double mean = 0, variance = 0;
    for (int i = 0; i < rows->rows; i++)
        mean += rows->weights[i] * clip_outlier(facts->outliers, rows->y[i]);
    for (int i = 0; i < rows->rows; i++)
        variance += rows->weights[i] * pow(clip_outlier(facts->outliers, rows->y[i]) - mean, 2);
    variance = facts->target.spread > 0 ? fmax(variance, 1e-12 * mean * mean + 1e-200) : 1;
    double scale = rows->loss == SYM_LOSS_LOGLOSS ? facts->loss_scale
                   : rows->loss == SYM_LOSS_MAE   ? 1 / sqrt(variance)
                                                  : 1 / variance;
    for (int i = 0; i < rows->rows; i++)
        rows->roots[i] = sqrt(rows->weights[i] *= scale);
    rows->small = fmin(sqrt(variance), 1);
}

static void weigh_as_drawn(sample *own, const dataset *rows, const drawn_rows *drawn) {
    size_t count = (size_t)own->rows;
    for (size_t i = 0; i < count; i++)
        own->given[i] = dataset_weight(rows, drawn->rows[i]);
    share_out(own->given, own->rows);
    for (size_t i = 0; i < count; i++)
        own->given[i] *= drawn_factor(drawn, i, count);
    share_out(own->given, own->rows);
    for (size_t i = 0; i < count; i++)
        own->weights[i] = own->given[i];
}

static bool copy_prefix(job *work, sample *copy, const samples *data, int limit,
                        const dataset *rows, const drawn_rows *drawn) {
    const sample *source = &data->full;
    int columns = data->facts.count;
    if (!sample_allocate(work, copy, min_size((size_t)source->rows, (size_t)limit), columns))
        return false;
    weigh_as_drawn(copy, rows, drawn);
    for (int i = 0; i < copy->rows; i++) {
        for (int j = 0; j < columns; j++)
            copy->x[j * copy->stride + i] = source->x[j * source->stride + i];
        copy->y[i] = coarsened(source->y[i]);
        copy->weights[i] *= outlier_weight(data->facts.outliers, copy->y[i]);
    }
    sample_complete(copy, columns);
    return true;
}

static double deviation_quantile(const sample *rows, double centre, double level,
                                 weighted_value *spare) {
    size_t count = 0;
    for (int i = 0; i < rows->rows; i++)
        if (rows->y[i] != centre)
            spare[count++] = (weighted_value){fabs(rows->y[i] - centre), 1};
    order_values(spare, count);
    return count ? order_quantile(spare, count, level) : 1;
}

/* Without this, a few rows of a heavy-tailed law would decide every comparison. */
static void weigh_relatively(sample *scout, const table_facts *facts, double level,
                             weighted_value *spare) {
    double typical = fmax(deviation_quantile(scout, 0, level, spare), 1e-100);
    for (int i = 0; i < scout->rows && !facts->stated_errors; i++)
        scout->weights[i] /= scout->y[i] * scout->y[i] + typical * typical;
    scout->scouting = true;
    sample_normalise(scout, facts);
}

static bool has_long_tail(const sample *rows, weighted_value *spare) {
    for (int i = 0; i < rows->rows; i++)
        spare[i] = (weighted_value){rows->y[i], 1};
    order_values(spare, (size_t)rows->rows);
    double median = order_quantile(spare, (size_t)rows->rows, 0.5);
    return deviation_quantile(rows, median, 1, spare) >
           LONG_TAIL * deviation_quantile(rows, median, 0.5, spare);
}

/* Kish's count. For classes it is that of a balanced table which would say as much about the odds,
 * and the loss is scaled to match. */
static void count_evidence(table_facts *facts, const sample *rows) {
    double totals[2] = {0, 0}, squares[2] = {0, 0}, mean = 0;
    bool logistic = rows->loss == SYM_LOSS_LOGLOSS;
    for (int i = 0; i < rows->rows; i++) {
        int own = logistic && rows->y[i] > 0.5;
        totals[own] += rows->weights[i], squares[own] += rows->weights[i] * rows->weights[i];
        mean += rows->weights[i] * rows->y[i];
    }
    double count = pow(totals[0] + totals[1], 2) / (squares[0] + squares[1]);
    facts->loss_scale = 1;
    facts->stated_errors = count < LEAST_EFFECTIVE_SHARE * rows->rows;
    if (totals[0] > 0 && totals[1] > 0) {
        count = 4 / (squares[0] / pow(totals[0], 2) + squares[1] / pow(totals[1], 2));
        facts->loss_scale = 1 / (4 * mean * (1 - mean));
    }
    facts->effective_rows = fmax(count, fmin(rows->rows, LEAST_EFFECTIVE_ROWS));
}

static void fill_targets(samples *data, const double *targets, size_t total, const size_t *chosen,
                         outlier_limit outliers) {
    sample *full = &data->full;
    column_facts *target = &data->facts.target;
    for (int i = 0; i < full->rows; i++)
        full->y[i] = clip_outlier(outliers, targets[chosen[i]]);
    choose_units(target, full->y, (size_t)full->rows);
    bool logistic = full->loss == SYM_LOSS_LOGLOSS;
    if (logistic)
        target->shift = 0, target->scale = 1;
    data->facts.outliers =
        (outlier_limit){coarsened((outliers.centre - target->shift) / target->scale),
                        coarsened(outliers.distance / target->scale)};
    double softening = logistic ? SOFTENING / (double)total : 0;
    target->low = INFINITY, target->high = -INFINITY;
    for (int i = 0; i < full->rows; i++) {
        double y = (targets[chosen[i]] - target->shift) / target->scale;
        full->y[i] = y + softening * (1 - 2 * y);
        target->low = fmin(target->low, coarsened(y));
        target->high = fmax(target->high, coarsened(y));
    }
}

bool samples_draw(job *work, samples *data, const dataset *rows, const double *targets,
                  sym_loss loss, double huber_delta, outlier_limit outliers,
                  random_stream *stream) {
    table_facts *facts = &data->facts;
    drawn_rows drawn =
        draw_rows(work, rows, targets, loss == SYM_LOSS_LOGLOSS, FULL_ROWS, MAIN_ROWS, stream);
    weighted_value *spare = scratch_new(work, drawn.count, 1, sizeof *spare);
    if (spare)
        describe_columns(work, facts, rows, targets, drawn.rows, min_size(drawn.count, MAIN_ROWS));
    sample *full = &data->full;
    if (!job_ok(work) || !sample_allocate(work, full, drawn.count, facts->count))
        return false;
    for (int i = 0; i < full->rows; i++)
        for (int j = 0; j < facts->count; j++)
            full->x[j * full->stride + i] = scaled_input(rows, drawn.rows[i], &facts->columns[j]);
    sample_complete(full, facts->count);
    weigh_as_drawn(full, rows, &drawn);
    full->loss = loss;
    fill_targets(data, targets, rows->rows, drawn.rows, outliers);
    if (!copy_prefix(work, &data->main, data, MAIN_ROWS, rows, &drawn))
        return false;
    data->main.loss = loss;
    data->main.huber_delta = full->huber_delta = coarsened(huber_delta / facts->target.scale);
    count_evidence(facts, &data->main);
    facts->long_tailed = has_long_tail(&data->main, spare);
    sample_normalise(full, facts);
    sample_normalise(&data->main, facts);
    for (int k = 0; k < SCOUT_VIEWS; k++)
        if (copy_prefix(work, &data->scouts[k], data, SAMPLE_TILE, rows, &drawn))
            weigh_relatively(&data->scouts[k], facts, SCOUT_QUANTILES[k], spare);
    return job_ok(work) && probes_draw(work, data, stream);
}

void samples_free(samples *data) {
    for (int k = 0; k < SCOUT_VIEWS; k++)
        memory_free(data->scouts[k].x);
    memory_free(data->main.x);
    memory_free(data->full.x);
    memory_free(data->probes.x);
    memory_free(data->edges.x);
}
