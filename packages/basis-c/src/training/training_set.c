#include "training/training_set.h"

#include <float.h>
#include <string.h>

#include "base/variance.h"
#include "data/lexicon.h"
#include "maps/pair.h"

static const double MARGIN_SHARE = 0.1;
/* A value that this many rows have is no one row's. */
enum { MIN_SHARING_ROWS = 3 };
/* A weight of this many times the mean is always obeyed. Each truncation lowers the mean further.
 */
enum { MIN_WEIGHT_RATIO = 10, TRUNCATIONS = 16 };

training_variable summarise_values(job *work, double *values, size_t count) {
    training_variable found = {.values = values, .low = INFINITY, .high = -INFINITY};
    size_t taken = 0, present = 0;
    weighted_value *sorted = found.distinct =
        scratch_uninitialised(work, min_size(count, SUMMARY_ROWS) + 2, 1, sizeof *sorted);
    if (!job_ok(work))
        return found;
    for (size_t i = 0; i < count; i++) {
        present += isnan(values[i]) ? 0 : 1;
        found.low = values[i] < found.low ? values[i] : found.low;
        found.high = values[i] > found.high ? values[i] : found.high;
    }
    found.gaps = present < count;
    size_t stride = divide_up(present, SUMMARY_ROWS);
    for (size_t i = 0, due = 0; i < count; i++)
        if (!isnan(values[i]) && due-- == 0) {
            sorted[taken++] = (weighted_value){values[i], 1};
            due = stride - 1;
        }
    if (taken == 0)
        return found;
    sorted[taken++] = (weighted_value){found.low, 0};
    sorted[taken++] = (weighted_value){found.high, 0};
    sort_weighted(sorted, taken);
    found.median = sorted[taken / 2].value;
    for (size_t i = 0; i < taken; i++) {
        weighted_value next = {sorted[i].value, sorted[i].weight / (double)(taken - 2)};
        /* Differences in the last bits are rounding, not information. */
        weighted_value *last = sorted + found.distinct_count - (i > 0);
        if (i > 0 && next.value - last->value <= 8 * DBL_EPSILON * fabs(next.value))
            last->weight += next.weight;
        else
            sorted[found.distinct_count++] = next;
    }
    return found;
}

size_t variable_quantiles(const training_variable *of, size_t wanted, double *points) {
    const weighted_value *distinct = of->distinct;
    size_t last = of->distinct_count - 1, count = 0;
    /* A value that most rows share counts as one step, and leaves the others to the rest. */
    double step = 1 / (double)(wanted - 1), total = 0, passed = 0;
    for (int round = 0; round < 8; round++) {
        total = 0;
        for (size_t i = 0; i <= last; i++)
            total += fmin(distinct[i].weight, step);
        step = round < 7 ? total / (double)(wanted - 1) : step;
    }
    for (size_t i = 0; i <= last; i++) {
        passed += fmin(distinct[i].weight, step);
        bool due = passed * (double)(wanted - 1) >= total * ((double)count + 1e-9);
        if (i == 0 || i == last || last < wanted || (due && count + 1 < wanted))
            points[count++] = distinct[i].value;
    }
    return count;
}

size_t variable_borders(const training_variable *of, size_t bins, double *borders) {
    size_t count = variable_quantiles(of, bins, borders) - 1;
    for (size_t b = 0, next = 0; b < count; b++) {
        while (of->distinct[next].value <= borders[b])
            next++;
        borders[b] += (of->distinct[next].value - borders[b]) / 2;
    }
    return count;
}

double variable_margin(const training_variable *of) {
    return MARGIN_SHARE * (of->high - of->low);
}

double variable_least_step(const training_variable *of) {
    double least = of->high - of->low;
    for (size_t i = 1; i < of->distinct_count; i++)
        least = fmin(least, of->distinct[i].value - of->distinct[i - 1].value);
    return least;
}

bool variable_is_whole(const training_variable *of) {
    for (size_t i = 0; i < of->distinct_count; i++)
        if (of->distinct[i].value != floor(of->distinct[i].value))
            return false;
    return true;
}

/* Knots and medians are saved, and the exact ratio of one row's two cells would tell them both. So
 * a value that few rows have is moved a little towards its neighbours. The two ends are the pair's
 * own limits, which are no row's. */
static void blur_rare_values(training_variable *of, size_t rows) {
    double common = (MIN_SHARING_ROWS - 0.5) / (double)min_size(rows, SUMMARY_ROWS);
    double median = of->median;
    for (size_t i = 1; i + 1 < of->distinct_count; i++) {
        weighted_value *own = &of->distinct[i];
        bool below_median = own->value <= median;
        if (own->weight < common)
            own->value += (own[-1].value - own->value) / 4 + (own[1].value - own->value) / 4;
        of->median = below_median ? own->value : of->median;
    }
}

void training_set_add(job *work, training_set *w, variable of) {
    size_t rows = w->rows.rows;
    scratch_mark mark = scratch_top(work);
    double *values = scratch_uninitialised(work, rows, 1, sizeof *values);
    float *factors =
        of.pair && of.pair->form == PAIR_SLOPE ? scratch_new(work, rows, 1, sizeof *factors) : NULL;
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        variable_cells cells = variable_cells_of(&of, &w->rows, i);
        values[i] = variable_value(&of, cells);
        if (factors)
            factors[i] = (float)pair_factor(&of, cells);
    }
    training_variable found = summarise_values(work, values, rows);
    if (of.pair && of.pair->form < PAIR_CROSS && job_ok(work))
        blur_rare_values(&found, rows);
    found.of = of;
    found.factors = factors;
    found.direction = w->rows.directions ? w->rows.directions[of.column] : 0;
    found.levels = variable_levels(w->rows.schema, &of);
    if (!job_ok(work))
        return;
    if (found.distinct_count + found.gaps < 2 || found.distinct_count == 0)
        scratch_release(work, mark);
    else if (!isfinite(fabs(found.low) + fabs(found.high) + 4 * variable_margin(&found)))
        job_reject(work, "the range of column %zu of X overflows float64", of.column);
    else if (found.distinct_count > 1 && found.high - found.low < DBL_MIN)
        job_reject(work, "column %zu of X varies by too little for float64 to scale it; rescale it",
                   of.column);
    else
        w->variables[w->count++] = found;
}

static void add_column(job *work, training_set *w, size_t column) {
    static const variable_kind CYCLES[CYCLE_COUNT] = {[CYCLE_DAY] = VARIABLE_TIME_OF_DAY,
                                                      [CYCLE_WEEK] = VARIABLE_WEEKDAY,
                                                      [CYCLE_YEAR] = VARIABLE_TIME_OF_YEAR};
    const column_schema *of = &w->rows.schema->column[column];
    if (w->rows.roles->exposure == column + 1)
        return;
    size_t first = w->count;
    if (column_is_quantity(of))
        training_set_add(work, w, (variable){.column = column, .kind = VARIABLE_NUMBER});
    /* In a monthly table, the exact time of year would only tell the leap years apart. */
    bool monthly =
        w->count > first && variable_least_step(&w->variables[first]) >= 27 * DAY_SECONDS;
    if (w->rows.directions && w->rows.directions[column])
        return;
    if (column_has_levels(of))
        training_set_add(work, w, (variable){.column = column, .kind = VARIABLE_LEVEL});
    for (size_t k = 0; of->words && k < of->words->scores; k++)
        training_set_add(work, w, (variable){column, VARIABLE_WORDS, .word_score = k});
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT; cycle++)
        if (of->cycles >> cycle & 1)
            training_set_add(work, w,
                             (variable){.column = column,
                                        .kind = monthly && cycle == CYCLE_YEAR ? VARIABLE_MONTH
                                                                               : CYCLES[cycle]});
}

/* One row is no surer than its noise, whatever its weight. So weights are truncated at √n/2 times
 * their truncated mean (Ionides, 2008), and then sum to Kish's effective number of rows, (Σω)²/Σω².
 */
double *effective_weights(job *work, const dataset *rows) {
    double *weights = scratch_doubles(work, rows->rows, 1), largest = 0, count = (double)rows->rows;
    for (size_t i = 0; i < rows->rows && weights; i++)
        largest = fmax(largest, weights[i] = dataset_weight(rows, i));
    double most = 1, sum = 0, squares = 0, share = fmax(MIN_WEIGHT_RATIO, sqrt(count) / 2) / count;
    for (size_t i = 0; i < rows->rows && weights; i++)
        weights[i] /= largest;
    for (int round = 0; round < TRUNCATIONS && weights; round++) {
        sum = squares = 0;
        for (size_t i = 0; i < rows->rows; i++) {
            sum += weights[i] = fmin(weights[i], most);
            squares += weights[i] * weights[i];
        }
        if (share * sum > 0.99 * most)
            break;
        most = share * sum;
    }
    for (size_t i = 0; i < rows->rows && weights; i++)
        weights[i] = fmax(weights[i] * (sum / squares), 1e-30);
    return weights;
}

training_set training_set_new(job *work, const settings *set, const dataset *rows,
                              size_t first_output, size_t outputs, grouping together) {
    const schema *columns = rows->schema;
    size_t *order = scratch_new(work, rows->rows, 1, sizeof *order),
           room = SPARE_VARIABLES + columns->word_scores;
    for (size_t j = 0; j < columns->columns; j++)
        room += columns->column[j].cycles ? 1 + CYCLE_COUNT : 2;
    training_set w = {
        .set = set,
        .effort = effort_of(set),
        .first_output = first_output,
        .on = {.targets = dense_of(scratch_doubles(work, rows->rows, outputs), rows->rows, outputs),
               .seed = (uint64_t)set->values[PARAM_SEED]},
        .centres = scratch_doubles(work, outputs, 1),
        .scales = scratch_doubles(work, outputs, 1),
        .variables = scratch_new(work, room, 1, sizeof(training_variable))};
    if (!job_ok(work))
        return w;
    w.on.split = folds_deal(work, rows, together, w.effort->validated_rows, w.on.seed, order);
    w.rows = dataset_subset(work, rows, order, rows->rows, NULL);
    w.on.weights = effective_weights(work, &w.rows);
    for (size_t j = 0; j < columns->columns && job_poll(work); j++)
        add_column(work, &w, j);
    return w;
}

training_set training_set_regrouped(job *work, const training_set *w, grouping together) {
    size_t rows = w->rows.rows, outputs = w->on.targets.cols;
    size_t *order = scratch_new(work, rows, 1, sizeof *order);
    training_set next = *w;
    next.variables = scratch_new(work, w->count + SPARE_VARIABLES, 1, sizeof(training_variable));
    next.on.targets.at = scratch_doubles(work, rows, outputs);
    if (!job_ok(work))
        return next;
    next.on.split =
        folds_deal(work, &w->rows, together, w->effort->validated_rows, w->on.seed, order);
    next.rows = dataset_subset(work, &w->rows, order, rows, NULL);
    next.on.weights = effective_weights(work, &next.rows);
    for (size_t v = 0; v < w->count && job_poll(work); v++) {
        training_variable *own = &next.variables[v];
        *own = w->variables[v];
        own->values = scratch_uninitialised(work, rows, 1, sizeof *own->values);
        for (size_t i = 0; i < rows && own->values; i++)
            own->values[i] = w->variables[v].values[order[i]];
        own->factors = own->factors ? scratch_new(work, rows, 1, sizeof *own->factors) : NULL;
        for (size_t i = 0; i < rows && own->factors; i++)
            own->factors[i] = w->variables[v].factors[order[i]];
    }
    for (size_t i = 0; i < rows && job_ok(work); i++)
        memcpy(dense_row(next.on.targets, i), dense_row(w->on.targets, order[i]),
               outputs * sizeof(double));
    return next;
}

training_set training_set_view(job *work, const training_set *w, unsigned with) {
    training_set kept = *w;
    kept.variables = scratch_new(work, w->count + 1, 1, sizeof(training_variable));
    kept.count = 0;
    for (size_t v = 0; v < w->count && kept.variables; v++)
        if ((with & WITH_WEAK || !w->variables[v].weak) &&
            (with & WITH_CONSTRAINED || !w->variables[v].direction) &&
            (with & WITH_PAIRS || !w->variables[v].of.pair))
            kept.variables[kept.count++] = w->variables[v];
    return kept;
}

double robust_deviation(job *work, const double *values, size_t count, size_t step, double centre) {
    scratch_mark mark = scratch_top(work);
    double *sizes = scratch_doubles(work, count, 1), deviation = 0;
    size_t apart = 0;
    for (size_t i = 0; i < count && sizes; i++)
        if (values[i * step] != centre)
            sizes[apart++] = fabs(values[i * step] / 2 - centre / 2);
    if (apart)
        deviation = 2 * DEVIATIONS_PER_MEDIAN * select_smallest(sizes, apart, apart / 2);
    scratch_release(work, mark);
    return deviation;
}

/* A few wild values would decide a mean and a standard deviation. */
static void measure_robustly(job *work, training_set *w, size_t r) {
    dense targets = w->on.targets;
    weighted_value *sorted = scratch_new(work, targets.rows, 1, sizeof *sorted);
    for (size_t i = 0; i < targets.rows && sorted; i++)
        sorted[i] = (weighted_value){dense_row(targets, i)[r], w->on.weights[i]};
    if (!sorted)
        return;
    order_values(sorted, targets.rows);
    w->centres[r] = order_quantile(sorted, targets.rows, 0.5);
    w->scales[r] =
        robust_deviation(work, targets.at + r, targets.rows, targets.step, w->centres[r]);
}

static void standardise(job *work, training_set *w, size_t r, double *base) {
    folded_targets *on = &w->on;
    running_variance halves = {0};
    for (size_t i = 0; i < on->targets.rows; i++)
        variance_add(&halves, dense_row(on->targets, i)[r] / 2, on->weights[i]);
    double mean = 2 * (halves.origin + halves.mean);
    bool labels = loss_is_for_labels(on->loss), squared = on->loss->link == LINK_IDENTITY;
    w->centres[r] = squared ? mean : 0;
    w->scales[r] = labels ? 1
                   : squared
                       ? halves.deviations.scale * (2 * sqrt(halves.deviations.sum / halves.weight))
                       : mean;
    if (loss_is_robust(on->loss))
        measure_robustly(work, w, r);
    /* A class may have no rows, or all the weight. */
    double least = 1e-3 / halves.weight;
    *base = labels ? link_score(on->loss->link, fmax(least, fmin(mean, 1 - least))) : 0;
    for (size_t i = 0; i < on->targets.rows; i++) {
        double *target = dense_row(on->targets, i) + r;
        *target = w->scales[r] > 0 ? (*target / 2 - w->centres[r] / 2) / w->scales[r] * 2 : 0;
    }
}

void training_set_use_loss(job *work, training_set *w, const loss_kind *loss) {
    dense targets = w->on.targets;
    double *base = scratch_doubles(work, targets.cols, 1);
    double *all = scratch_doubles(work, w->rows.outputs, 1);
    if (!job_ok(work))
        return;
    w->on.loss = loss;
    w->on.base = base;
    for (size_t i = 0; i < targets.rows; i++) {
        dataset_targets(&w->rows, i, all);
        memcpy(dense_row(targets, i), all + w->first_output, targets.cols * sizeof *all);
    }
    for (size_t r = 0; r < targets.cols; r++)
        standardise(work, w, r, &base[r]);
}

training_set training_set_retargeted(job *work, const training_set *w, const loss_kind *loss,
                                     double *targets, const double *weights) {
    training_set next = *w;
    double *base = scratch_doubles(work, 3, 1);
    if (!base)
        return next;
    next.sampled = false; /* the other rows have no such targets */
    next.rows.row_weights = weights;
    next.centres = base + 1;
    next.scales = base + 2;
    next.on.loss = loss;
    next.on.base = base;
    next.on.targets = dense_of(targets, w->rows.rows, 1);
    next.on.weights = effective_weights(work, &next.rows);
    if (job_ok(work))
        standardise(work, &next, 0, base);
    return next;
}

bool has_weak_variables(const training_set *w) {
    for (size_t v = 0; v < w->count; v++)
        if (w->variables[v].weak)
            return true;
    return false;
}
