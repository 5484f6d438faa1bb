#include "symbolic/tree_search/sample.h"

#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "data/matrix.h"
#include "symbolic/model/tree.h"

/* How far a probe lies from a row, in differences between two other rows. */
static const double PROBE_STEP = 0.3;
/* A few heavy rows must not make every formula dearer than a constant: the light rows still tell
 * formulas apart once the heavy ones are fitted. */
static const double LEAST_EFFECTIVE_ROWS = 32;

/* Rounding to 31 bits makes the scaled target, and so the whole search, the same in any unit. */
static double coarsened(double value) {
    int exponent;
    double mantissa = frexp(value, &exponent);
    return ldexp(round(mantissa * 0x1p31), exponent - 31);
}

/* Distinct rows in random order, so that any prefix is a sample too. */
static size_t *draw_rows(job *work, size_t total, size_t count, random_stream *stream) {
    size_t *chosen = scratch_new(work, count, 1, sizeof *chosen);
    for (size_t i = 0; chosen && i < count; i++) {
        size_t first = part_start(total, count, i), last = part_start(total, count, i + 1);
        size_t place = (size_t)random_below(stream, i + 1);
        chosen[i] = chosen[place];
        chosen[place] = first + (size_t)random_below(stream, last - first);
    }
    return chosen;
}

/* The target counts as the column after the last. */
static double cell(const dataset *rows, const double *targets, size_t row, size_t column) {
    return column == rows->inputs ? targets[row]
                                  : matrix_at(rows->x, dataset_source_row(rows, row), column);
}

/* A rare flag or class that the main sample missed would pass for a constant, so one of its rows is
 * brought in. */
static void include_rare_values(job *work, const dataset *rows, const double *targets,
                                size_t *chosen, size_t count) {
    size_t place = MAIN_ROWS;
    for (size_t column = rows->inputs + 1;
         column-- > 0 && place > MAIN_ROWS / 2 && job_poll(work);) {
        double usual = cell(rows, targets, chosen[0], column);
        size_t at = 1, rare = 0;
        while (at < MAIN_ROWS && cell(rows, targets, chosen[at], column) == usual)
            at++;
        if (at < MAIN_ROWS)
            continue;
        while (rare < rows->rows && cell(rows, targets, rare, column) == usual)
            rare++;
        if (rare == rows->rows)
            continue;
        place--;
        for (; at < count; at++)
            if (chosen[at] == rare)
                chosen[at] = chosen[place];
        chosen[place] = rare;
    }
}

static bool allocate(job *work, sample *part_of, size_t rows, int columns) {
    size_t tiles = divide_up(rows, SAMPLE_TILE), tile = round_up(divide_up(rows, tiles), 8);
    size_t length = tiles * tile, block = (size_t)columns * length;
    double *memory = memory_doubles(work, 3 * block + 3 * length, 1);
    if (memory)
        *part_of = (sample){.rows = (int)rows,
                            .length = (int)length,
                            .tile = (int)tile,
                            .x = memory,
                            .inverse = memory + block,
                            .logs = memory + 2 * block,
                            .y = memory + 3 * block,
                            .weights = memory + 3 * block + length,
                            .roots = memory + 3 * block + 2 * length};
    return memory != NULL;
}

/* Pads, derives the inverses and logarithms, and normalises the weights. */
static void complete(sample *rows, int columns) {
    for (int j = 0; j < columns; j++)
        for (int i = 0, at = j * rows->length; i < rows->length; i++, at++) {
            if (i >= rows->rows)
                rows->x[at] = rows->x[at - 1];
            rows->inverse[at] = 1 / rows->x[at];
            rows->logs[at] = log(fabs(rows->x[at]) + 1e-300);
        }
    double largest = 1e-300, total = 0;
    for (int i = 0; i < rows->rows; i++)
        largest = fmax(largest, rows->weights[i]);
    for (int i = 0; i < rows->rows; i++)
        total += rows->weights[i] /= largest;
    for (int i = 0; i < rows->rows; i++)
        rows->roots[i] = sqrt(rows->weights[i] /= total);
}

static bool copy_prefix(job *work, sample *copy, const samples *data, int limit) {
    const sample *source = &data->full;
    int columns = data->facts.count;
    if (!allocate(work, copy, min_size((size_t)source->rows, (size_t)limit), columns))
        return false;
    for (int i = 0; i < copy->rows; i++) {
        for (int j = 0; j < columns; j++)
            copy->x[j * copy->length + i] = source->x[j * source->length + i];
        copy->y[i] = coarsened(source->y[i]);
        copy->weights[i] =
            source->weights[i] * fence_weight(data->facts.outliers, copy->y[i]) + 1e-300;
    }
    complete(copy, columns);
    return true;
}

/* Without this, a few rows of a heavy-tailed law would decide every comparison. The weights still
 * give the constant model a loss of 1. */
static void temper(sample *scout) {
    weighted_value sizes[SAMPLE_TILE];
    for (int i = 0; i < scout->rows; i++)
        sizes[i] = (weighted_value){fabs(scout->y[i]), 1};
    sort_weighted(sizes, (size_t)scout->rows);
    double typical = fmax(sizes[scout->rows * 2 / 3].value, 1e-2);
    double total = 0, mean = 0, variance = 0;
    for (int i = 0; i < scout->rows; i++) {
        total += scout->weights[i] /= scout->y[i] * scout->y[i] + typical * typical;
        mean += scout->weights[i] * scout->y[i];
    }
    for (int i = 0; i < scout->rows; i++)
        variance += scout->weights[i] * pow(scout->y[i] - mean / total, 2);
    for (int i = 0; i < scout->rows; i++)
        scout->roots[i] = sqrt(scout->weights[i] /= fmax(variance, 1e-6 * total));
}

static bool draw_probes(job *work, samples *data, random_stream *stream) {
    const sample *from = &data->main;
    sample *probes = &data->probes;
    if (!allocate(work, probes, max_size((size_t)from->rows, SAMPLE_TILE), data->facts.count))
        return false;
    for (int i = 0; i < probes->rows; i++) {
        uint64_t to = random_below(stream, (uint64_t)from->rows);
        uint64_t away = random_below(stream, (uint64_t)from->rows);
        for (int j = 0; j < data->facts.count; j++) {
            const column_facts *column = &data->facts.columns[j];
            const double *x = from->x + j * from->length;
            double margin = 0.05 * (column->high - column->low), start = x[i % from->rows];
            double value = set_has(data->facts.positive, j)
                               ? fmax(start * pow(x[to] / x[away], PROBE_STEP), 0.9 * column->low)
                               : fmax(start + PROBE_STEP * (x[to] - x[away]), column->low);
            probes->x[j * probes->length + i] = fmin(value, column->high + margin);
        }
        probes->weights[i] = 1;
    }
    complete(probes, data->facts.count);
    return true;
}

static void fill_targets(samples *data, const double *targets, const size_t *chosen,
                         fence outliers) {
    sample *full = &data->full;
    column_facts *target = &data->facts.target;
    for (int i = 0; i < full->rows; i++)
        full->y[i] = fenced(outliers, tree_saturate(targets[chosen[i]]));
    choose_units(target, full->y, (size_t)full->rows);
    bool logistic = full->loss == FIT_LOGISTIC;
    if (logistic)
        target->shift = 0, target->scale = 1;
    data->facts.outliers = (fence){coarsened((outliers.centre - target->shift) / target->scale),
                                   coarsened(outliers.distance / target->scale)};
    /* Softened labels keep the margins finite when the classes separate. */
    double softening = logistic ? 0.05 / full->rows : 0;
    target->low = INFINITY, target->high = -INFINITY;
    for (int i = 0; i < full->rows; i++) {
        double y = (tree_saturate(targets[chosen[i]]) - target->shift) / target->scale;
        full->y[i] = y + softening * (1 - 2 * y);
        target->low = fmin(target->low, coarsened(y));
        target->high = fmax(target->high, coarsened(y));
    }
}

bool samples_draw(job *work, samples *data, const dataset *rows, const double *targets,
                  sample_loss loss, double huber_delta, fence outliers, random_stream *stream) {
    table_facts *facts = &data->facts;
    size_t count = min_size(rows->rows, FULL_ROWS);
    size_t *chosen = draw_rows(work, rows->rows, count, stream);
    if (chosen && count > MAIN_ROWS)
        include_rare_values(work, rows, targets, chosen, count);
    if (chosen)
        describe_columns(work, facts, rows, targets, chosen, min_size(count, MAIN_ROWS));
    sample *full = &data->full;
    if (!job_ok(work) || !allocate(work, full, count, facts->count))
        return false;
    for (int i = 0; i < full->rows; i++) {
        for (int j = 0; j < facts->count; j++)
            full->x[j * full->length + i] = scaled_input(rows, chosen[i], &facts->columns[j]);
        full->weights[i] = dataset_weight(rows, chosen[i]);
    }
    complete(full, facts->count);
    full->loss = loss;
    fill_targets(data, targets, chosen, outliers);
    if (!copy_prefix(work, &data->main, data, MAIN_ROWS) ||
        !copy_prefix(work, &data->scout, data, SAMPLE_TILE))
        return false;
    data->main.loss = loss;
    data->main.huber_delta = full->huber_delta = coarsened(huber_delta / facts->target.scale);
    temper(&data->scout);
    double squares = 0;
    for (int i = 0; i < data->main.rows; i++)
        squares += data->main.weights[i] * data->main.weights[i];
    facts->effective_rows = fmax(1 / squares, fmin(data->main.rows / 2.0, LEAST_EFFECTIVE_ROWS));
    return draw_probes(work, data, stream);
}

void samples_free(samples *data) {
    memory_free(data->scout.x);
    memory_free(data->main.x);
    memory_free(data->full.x);
    memory_free(data->probes.x);
}
