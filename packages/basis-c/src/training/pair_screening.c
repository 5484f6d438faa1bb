/* A pair puts the rows into cells. If it matters, the residuals r in a cell are alike. With a
 * cell's n rows, S = Σr and Q = Σr², the statistic
 *
 *     z = Σ (S² − Q)/(n + k) / √(Σ 2·Q²·(1 − 1/n)/(n + k)²)
 *
 * sums the products of different rows' residuals, and is about standard normal by chance. The k
 * keeps small cells from drowning large ones in noise. A pair's gain is its z less that of its
 * better side alone. For a slope by level, the residuals are first multiplied by the number.
 *
 * All pairs are tried on some of the rows, and the best on many more. Those are then taken in turn,
 * and each takes its cells' means out of the residuals, so that none is taken for what another did.
 */
#include "training/pair_screening.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/variance.h"
#include "maps/pair.h"

enum {
    MAX_SIDES = 64,
    FINALISTS = 128,
    MIN_FIRST_ROWS = 1024,
    MAX_ROWS = 1 << 15,
    /* The first round looks at this many rows of pairs for each cell of the table. */
    TRIALS_PER_CELL = 32,
    NUMBER_CELLS = 16, /* of a difference, a ratio or a product */
    BORDER_ROWS = 96,  /* from which their borders are taken */
    FEW_VALUES = 16,   /* a number with no more is crossed value by value */
    CROSSED_BINS = 8,  /* and any other in this many bins */
    /* A cross keeps a level only for this many rows or groups, so that none stands for one person.
     */
    MIN_LEVEL_ROWS = 3,
    MAX_CROSS_LEVELS = 4096, /* which keeps a dozen crosses within a megabyte */
};
/* The k above. */
static const double SHRINKING_ROWS = 10;
/* A number is held within the values that leave out this share of the rows at each end. */
static const double TAIL_SHARE = 0.002;

/* Two dates move together if the time between them varies less than this share of either. */
static const double MOST_LAG_SHARE = 0.5;

/* A variable as one side of a cross. */
typedef struct side {
    const training_variable *of;
    bool is_discrete;
    double *borders; /* NULL if it has levels */
    size_t code_count;
    uint32_t *codes;
    double centre, gain; /* which standardise a number */
    double alone;        /* the z of its own cells, or 0 if that is more */
} side;

typedef struct trial {
    pair_form form;
    const side *a, *b;
    double gain;
} trial;

typedef struct screening {
    const training_set *w;
    dense residuals;
    size_t rows; /* that the trials look at */
    trial *trials;
    size_t count;
} screening;

/* A task's working arrays. The sums are zero between trials. */
typedef struct tally_space {
    uint32_t *cells;
    dense sums; /* per cell: n, Q and each output's S */
} tally_space;

static tally_space space_new(job *work, const screening *s) {
    size_t cells = 64;
    while (cells < 2 * s->rows)
        cells *= 2;
    return (tally_space){scratch_new(work, s->rows, 1, sizeof(uint32_t)),
                         scores_scratch(work, cells, 2u + s->residuals.cols)};
}

/* A value that many rows share gets a cell of its own. */
static void number_borders(const screening *s, trial pair, double borders[NUMBER_CELLS]) {
    weighted_value sorted[BORDER_ROWS];
    size_t count = 0, wanted = min_size(BORDER_ROWS, s->rows);
    for (size_t k = 0; k < wanted; k++) {
        size_t i = part_start(s->rows, wanted, k);
        sorted[count] = (weighted_value){
            pair_combine(pair.form, pair.a->of->values[i], pair.b->of->values[i]), 0};
        count += isnan(sorted[count].value) ? 0 : 1;
    }
    sort_weighted(sorted, count);
    for (size_t b = 0; b + 1 < NUMBER_CELLS; b++)
        borders[b] = count ? sorted[(b + 1) * count / NUMBER_CELLS].value : 0;
    for (size_t b = 0; b + 2 < NUMBER_CELLS; b++)
        if (borders[b] == borders[b + 1])
            borders[b] = nextafter(borders[b], -INFINITY);
}

static void find_cells(const screening *s, trial pair, const tally_space *space) {
    uint32_t *cells = space->cells, last = (uint32_t)space->sums.rows - 1;
    if (pair.form >= PAIR_CROSS) {
        /* Where combinations outnumber the cells, an odd multiplier spreads them over those. */
        bool crossed = pair.form == PAIR_CROSS && pair.a != pair.b;
        bool fits = (double)pair.a->code_count * (double)pair.b->code_count <= last;
        uint32_t step = !crossed ? 1 : fits ? (uint32_t)pair.b->code_count : 0x9E3779B1u;
        for (size_t i = 0; i < s->rows; i++)
            cells[i] = (pair.a->codes[i] * step + (crossed ? pair.b->codes[i] : 0)) & last;
        return;
    }
    double borders[NUMBER_CELLS];
    number_borders(s, pair, borders);
    const double *a = pair.a->of->values, *b = pair.b->of->values;
    for (size_t i = 0; i < s->rows; i++) {
        double value = pair_combine(pair.form, a[i], b[i]);
        uint32_t cell = 0;
        for (uint32_t half = NUMBER_CELLS / 2; half; half /= 2)
            cell += half * (value > borders[cell + half - 1]);
        cells[i] = isnan(value) ? NUMBER_CELLS : cell;
    }
}

static double row_factor(trial pair, size_t row) {
    double value = pair.b->of->values[row];
    return pair.form != PAIR_SLOPE ? 1 : isnan(value) ? 0 : (value - pair.b->centre) * pair.b->gain;
}

static void sum_cells(const screening *s, trial pair, const tally_space *space) {
    for (size_t i = 0; i < s->rows; i++) {
        double *sums = dense_row(space->sums, space->cells[i]), factor = row_factor(pair, i);
        sums[0] += factor * factor;
        for (size_t r = 0; r < s->residuals.cols; r++) {
            double residual = factor * dense_row(s->residuals, i)[r];
            sums[1] += residual * residual;
            sums[2 + r] += residual;
        }
    }
}

/* With `taken`, a pair whose gain reaches that also leaves the residuals without its effect. */
static double gain_of(const screening *s, trial pair, const tally_space *space, double taken) {
    find_cells(s, pair, space);
    sum_cells(s, pair, space);
    size_t outputs = s->residuals.cols, known = pair.form < PAIR_CROSS ? NUMBER_CELLS + 1 : 0;
    double products = 0, variance = 0;
    /* Few cells are visited in turn, and many through their rows. Q is cleared to mark a visit. */
    for (size_t k = 0; k < (known ? known : s->rows); k++) {
        double *sums = dense_row(space->sums, known ? k : space->cells[k]);
        if (sums[1] == 0)
            continue;
        double shrink = 1 / (sums[0] + SHRINKING_ROWS);
        for (size_t r = 0; r < outputs; r++)
            products += shrink * sums[2 + r] * sums[2 + r];
        products -= shrink * sums[1];
        variance += 2 * pow(shrink * sums[1], 2) * fmax(0, 1 - 1 / sums[0]) / (double)outputs;
        sums[1] = 0;
    }
    /* The residuals have a mean square of 1, so this is the variance that a full cell adds. */
    double gain = products / sqrt(variance + 1);
    if (pair.form != PAIR_SLOPE && pair.a != pair.b)
        gain -= fmax(pair.a->alone, pair.b->alone);
    for (size_t i = 0; i < s->rows && gain >= taken; i++) {
        const double *sums = dense_row(space->sums, space->cells[i]);
        for (size_t r = 0; r < outputs; r++)
            dense_row(s->residuals, i)[r] -=
                row_factor(pair, i) * sums[2 + r] / (sums[0] + SHRINKING_ROWS);
    }
    for (size_t k = 0; k < (known ? known : s->rows); k++)
        memset(dense_row(space->sums, known ? k : space->cells[k]), 0,
               (2 + outputs) * sizeof(double));
    return gain;
}

enum { TASK_TRIALS = 64 };

static void try_some(job *worker, void *context, size_t task) {
    const screening *s = context;
    tally_space space = space_new(worker, s);
    for (size_t t = task * TASK_TRIALS;
         t < min_size(s->count, (task + 1) * TASK_TRIALS) && job_ok(worker); t++)
        s->trials[t].gain = gain_of(s, s->trials[t], &space, INFINITY);
}

static int by_gain(const void *first, const void *second) {
    const trial *a = first, *b = second;
    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return a->a != b->a   ? (a->a < b->a ? -1 : 1)
           : a->b != b->b ? (a->b < b->b ? -1 : 1)
                          : (int)a->form - (int)b->form;
}

/* Finds the gains on this many rows, and puts the best first. */
static void rank_trials(job *work, screening *s, side *sides, size_t count, size_t rows) {
    s->rows = rows;
    scratch_mark mark = scratch_top(work);
    tally_space space = space_new(work, s);
    for (side *each = sides; each < sides + count && job_ok(work); each++)
        each->alone = fmax(0, gain_of(s, (trial){PAIR_CROSS, each, each, 0}, &space, INFINITY));
    scratch_release(work, mark);
    parallel_for(work, divide_up(s->count, TASK_TRIALS), 100 * (double)s->count * (double)rows,
                 try_some, s);
    qsort(s->trials, s->count, sizeof *s->trials, by_gain);
}

/* A number's bins are cut midway between values, and each holds several rows. */
static side side_of(job *work, const training_set *w, const training_variable *of, size_t bins) {
    size_t rows = w->rows.rows;
    side made = {of,
                 of->levels || of->distinct_count <= FEW_VALUES,
                 NULL,
                 of->levels + 1,
                 scratch_new(work, rows, 1, sizeof(uint32_t)),
                 0,
                 0,
                 0};
    if (!of->levels && (made.borders = scratch_doubles(work, of->distinct_count, 1))) {
        made.code_count =
            variable_borders(of, made.is_discrete ? FEW_VALUES : bins, made.borders) + 2;
        running_variance values = {0};
        for (size_t k = 0; k < of->distinct_count; k++)
            if (of->distinct[k].weight > 0)
                variance_add(&values, of->distinct[k].value, of->distinct[k].weight);
        made.centre = values.origin + values.mean;
        made.gain = 1 / (values.deviations.scale * sqrt(values.deviations.sum / values.weight));
    }
    for (size_t i = 0; i < rows && job_ok(work); i++)
        made.codes[i] = (uint32_t)cross_code(made.borders, made.code_count, of->values[i]);
    return made;
}

static void list_trials(screening *s, const side *sides, size_t count) {
    for (const side *a = sides; a < sides + count; a++)
        for (const side *b = a + 1; b < sides + count; b++) {
            bool numbers = a->of->of.kind == VARIABLE_NUMBER && b->of->of.kind == VARIABLE_NUMBER;
            for (pair_form form = 0;
                 form < PAIR_CROSS && numbers && !(a->is_discrete && b->is_discrete); form++)
                s->trials[s->count++] = (trial){form, a, b, 0};
            if (a->is_discrete || b->is_discrete)
                s->trials[s->count++] = (trial){PAIR_CROSS, a, b, 0};
            const side *levels = a->of->levels ? a : b, *number = a->of->levels ? b : a;
            if (levels->of->levels && number->of->of.kind == VARIABLE_NUMBER &&
                number->of->distinct_count > 2 && isfinite(number->gain))
                s->trials[s->count++] = (trial){PAIR_SLOPE, levels, number, 0};
        }
}

/* The keys of the combinations that enough rows or groups have, ascending. Returns how many. */
static size_t common_keys(job *work, const training_set *w, trial pair, weighted_value *keys) {
    const size_t *groups = w->on.split.groups;
    size_t rows = w->rows.rows, count = 0;
    for (size_t i = 0; i < rows; i++)
        keys[i] = (weighted_value){(double)pair.a->codes[i] * (double)pair.b->code_count +
                                       pair.b->codes[i],
                                   (double)(groups ? groups[i] : i)};
    sort_weighted(keys, rows);
    for (size_t first = 0, end; first < rows; first = end) {
        double owners = 1;
        for (end = first + 1; end < rows && keys[end].value == keys[first].value; end++)
            owners += keys[end].weight != keys[end - 1].weight;
        if (owners >= MIN_LEVEL_ROWS)
            keys[count++] = (weighted_value){keys[first].value, owners};
    }
    double *owners = count > MAX_CROSS_LEVELS ? scratch_doubles(work, count, 1) : NULL;
    if (!owners)
        return count;
    for (size_t k = 0; k < count; k++)
        owners[k] = keys[k].weight;
    double too_few = select_smallest(owners, count, count - MAX_CROSS_LEVELS - 1);
    size_t kept = 0;
    for (size_t k = 0; k < count; k++)
        if (keys[k].weight > too_few)
            keys[kept++] = keys[k];
    return kept;
}

/* A little inside the value at `end`, towards the next two, so that it is no row's own. The exact
 * ratio of a row's two cells would tell them both. */
static double limit_near(const weighted_value *end, int inward) {
    return end->value + (end[inward].value + end[2 * inward].value - 2 * end->value) / 32;
}

static void find_range(const training_set *w, trial pair, weighted_value *values,
                       variable_pair *made) {
    size_t count = 0;
    for (size_t i = 0; i < min_size(w->rows.rows, MAX_ROWS); i++) {
        values[count] = (weighted_value){
            pair_combine(pair.form, pair.a->of->values[i], pair.b->of->values[i]), 0};
        /* So that the range, and a margin around it, stay finite. */
        count += fabs(values[count].value) < 1e300;
    }
    sort_weighted(values, count);
    size_t tail = (size_t)(TAIL_SHARE * (double)count);
    made->low = count > 2 ? limit_near(values + tail, 1) : 0;
    made->high = count > 2 ? limit_near(values + count - 1 - tail, -1) : 0;
    made->high = made->high - made->low > 1e-300 ? made->high : made->low;
}

/* In scratch memory. */
static variable_pair *pair_of(job *work, const training_set *w, trial pair) {
    const training_variable *b = pair.b->of;
    variable_pair head = {pair.form, {pair.a->of->of, b->of}, .levels = pair.a->of->levels};
    weighted_value *values = scratch_new(work, w->rows.rows, 1, sizeof *values);
    const side *sides[] = {pair.a, pair.b};
    if (!values)
        return NULL;
    if (pair.form == PAIR_CROSS) {
        head.levels = common_keys(work, w, pair, values);
        for (int k = 0; k < 2; k++) {
            head.code_counts[k] = sides[k]->code_count;
            head.border_counts[k] = sides[k]->borders ? sides[k]->code_count - 2 : 0;
        }
    } else if (pair.form == PAIR_SLOPE) {
        head.low = b->low - variable_margin(b);
        head.high = b->high + variable_margin(b);
        head.centre = pair.b->centre;
        head.gain = pair.b->gain;
    } else {
        find_range(w, pair, values, &head);
    }
    variable_pair *made = scratch_new(work, pair_bytes(&head), 1, 1);
    if (!made)
        return NULL;
    *made = head;
    double *next = made->numbers;
    for (int k = 0; k < 2; k++)
        for (size_t border = 0; border < head.border_counts[k]; border++)
            *next++ = sides[k]->borders[border];
    for (size_t level = 0; level < head.levels && pair.form == PAIR_CROSS; level++)
        *next++ = values[level].value;
    return made;
}

static void normalise(dense residuals) {
    length size = {0};
    for (size_t at = 0; at < residuals.rows * residuals.cols; at++)
        length_add(&size, residuals.at[at]);
    for (size_t at = 0; at < residuals.rows * residuals.cols && size.scale > 0; at++)
        residuals.at[at] /= size.scale * sqrt(size.sum / (double)(residuals.rows * residuals.cols));
}

/* Lists the sides, and after them each number that repeats its values, with a bin for each value.
 * Such a number may be a code, which its cross with itself looks up. */
static side *choose_sides(job *work, screening *s, const double *priorities, size_t *count) {
    const training_set *w = s->w;
    weighted_value *order = scratch_new(work, w->count, 1, sizeof *order);
    side *sides = scratch_new(work, MAX_SIDES, 2, sizeof *sides);
    if (!job_ok(work))
        return NULL;
    for (size_t v = 0; v < w->count; v++)
        if (priorities[v] >= 0 && !w->variables[v].direction && !w->variables[v].weak &&
            !w->variables[v].of.pair)
            order[(*count)++] = (weighted_value){-priorities[v], (double)v};
    sort_weighted(order, *count);
    *count = min_size(*count, MAX_SIDES);
    s->trials = scratch_new(work, *count * *count + 1, 2, sizeof *s->trials);
    for (size_t k = 0; k < *count && job_ok(work); k++) {
        const training_variable *of = &w->variables[(size_t)order[k].weight];
        sides[k] = side_of(work, w, of, CROSSED_BINS);
        if (of->levels || of->distinct_count <= FEW_VALUES ||
            MIN_LEVEL_ROWS * of->distinct_count > min_size(w->rows.rows, SUMMARY_ROWS))
            continue;
        sides[MAX_SIDES + k] = side_of(work, w, of, of->distinct_count);
        s->trials[s->count++] =
            (trial){PAIR_CROSS, &sides[MAX_SIDES + k], &sides[MAX_SIDES + k], 0};
    }
    return sides;
}

size_t add_pairs(job *work, training_set *w, dense residuals, const double *priorities,
                 size_t most) {
    screening s = {w, residuals, 0, NULL, 0};
    size_t count = 0, rows = min_size(w->rows.rows, MAX_ROWS), before = w->count;
    side *sides = choose_sides(work, &s, priorities, &count);
    if (!job_ok(work))
        return 0;
    normalise(residuals);
    list_trials(&s, sides, count);
    /* The largest of so many z-scores that chance gives, and about one of its standard deviations.
     */
    double bar = sqrt(2 * log((double)s.count + 1)) + 0.5;
    size_t first_rows = max_size(MIN_FIRST_ROWS, TRIALS_PER_CELL * rows * count / (s.count + 1));
    if (s.count > FINALISTS && first_rows < rows) {
        rank_trials(work, &s, sides, count, first_rows);
        s.count = FINALISTS;
    }
    rank_trials(work, &s, sides, count, rows);
    tally_space space = space_new(work, &s);
    for (size_t t = 0; t < min_size(s.count, FINALISTS) && s.trials[t].gain > bar &&
                       w->count < before + most && job_poll(work);
         t++) {
        double g = gain_of(&s, s.trials[t], &space, bar);
        variable_pair *made = g >= bar ? pair_of(work, w, s.trials[t]) : NULL;
        if (made)
            training_set_add(work, w,
                             (variable){made->sides[0].column, VARIABLE_PAIR, .pair = made});
    }
    return w->count - before;
}

static bool is_date(const variable *of, const schema *columns) {
    return of->kind == VARIABLE_NUMBER && column_is_time(&columns->column[of->column]);
}

bool is_lag(const variable *of, const schema *columns) {
    return of->pair && of->pair->form == PAIR_DIFFERENCE && is_date(&of->pair->sides[0], columns) &&
           is_date(&of->pair->sides[1], columns);
}

/* From one row to the next, the difference changes by far less than either date. The rows are in
 * random order. */
static bool move_together(const double *a, const double *b, size_t rows) {
    double first = 0, second = 0, between = 0;
    for (size_t i = 1; i < rows; i++) {
        double steps[] = {a[i] - a[i - 1], b[i] - b[i - 1]};
        if (isnan(steps[0] + steps[1]))
            continue;
        first += fabs(steps[0]);
        second += fabs(steps[1]);
        between += fabs(steps[0] - steps[1]);
    }
    return between < MOST_LAG_SHARE * fmin(first, second);
}

void add_lags(job *work, training_set *w) {
    const training_variable *end = w->variables + w->count;
    size_t most = w->count + MAX_LAGS, rows = min_size(w->rows.rows, MIN_FIRST_ROWS);
    for (const training_variable *a = w->variables; a < end; a++)
        for (const training_variable *b = a + 1;
             b < end && is_date(&a->of, w->rows.schema) && w->count < most && job_ok(work); b++) {
            if (!is_date(&b->of, w->rows.schema) || a->direction || b->direction ||
                !move_together(a->values, b->values, rows))
                continue;
            variable_pair *made =
                pair_of(work, w, (trial){PAIR_DIFFERENCE, &(side){.of = a}, &(side){.of = b}, 0});
            if (made)
                training_set_add(work, w, (variable){a->of.column, VARIABLE_PAIR, .pair = made});
        }
}
