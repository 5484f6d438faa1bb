/* A periodogram of the residuals along each number. Under noise of any smooth spectrum, power over
 * its local median is exponential with mean 1/ln 2, so the largest of F independent ones passes
 * (ln F + margin)/ln 2 with probability e^(−margin). The frequency is then refined on the rows.
 * A number's own curve follows a slow cycle but cannot continue it, so its bends count as
 * residuals.
 */
#include "ensemble/periods.h"

#include "base/parallel.h"
#include "base/random.h"
#include "linalg/fourier.h"

enum {
    MIN_DISTINCT = 24,
    MIN_CYCLES = 4,   /* fewer may be chance */
    SLOW_CYCLES = 64, /* more than a curve can follow */
    MAX_CELLS = 4096,
    OVERSAMPLING = 4,
    NEIGHBOURS = 12, /* on each side of a peak */
    REFINING_ROWS = 4096,
    REFINING_STEPS = 15,
    PERIODS_PER_OUTPUT = 3,
    CALENDAR_HARMONICS = 6,
};

/* The median of two dozen values is itself uncertain, so this is well above what a known one needs.
 */
static const double MARGIN = 20;

typedef struct peak {
    double cycles, strength; /* over the range; power over the bar */
} peak;

typedef struct scan {
    const training_set *w;
    const effect_sum *effects;
    dense residuals, curvatures; /* both weighted */
    size_t output;
    peak *peaks;
} scan;

/* The residuals, plus the variable's curve less its least-squares line; in scratch memory. */
static double *partial_residuals(job *work, const scan *all, const training_variable *of) {
    size_t rows = all->w->rows.rows, outputs = all->effects->outputs;
    double *values = scratch_doubles(work, rows, 1), *scores = scratch_doubles(work, outputs, 1);
    const effect *own = NULL;
    for (const effect *each = all->effects->terms; each < all->effects->terms + all->effects->count;
         each++)
        own = each->of.column == of->of.column && each->of.kind == VARIABLE_NUMBER ? each : own;
    if (!job_ok(work))
        return NULL;
    double count = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (size_t i = 0; i < rows && own; i++) {
        double at = (of->values[i] - of->low) / (of->high - of->low);
        if (isnan(at))
            continue;
        scores[all->output] = 0;
        term_add(own, outputs, one_cell(of->values[i]), scores);
        count++, x += at, xx += at * at;
        y += values[i] = scores[all->output];
        xy += at * values[i];
    }
    double slope = own ? (xy - x * y / count) / (xx - x * x / count) : 0;
    for (size_t i = 0; i < rows; i++) {
        double at = (of->values[i] - of->low) / (of->high - of->low);
        double bend = own && !isnan(at) ? values[i] - y / count - slope * (at - x / count) : 0;
        values[i] = dense_row(all->residuals, i)[all->output] +
                    dense_row(all->curvatures, i)[all->output] * bend;
    }
    return values;
}

static double local_median(const double *power, size_t at, size_t end) {
    weighted_value near[2 * NEIGHBOURS];
    size_t count = 0;
    for (size_t step = 2 * OVERSAMPLING; step < (NEIGHBOURS + 2) * OVERSAMPLING;
         step += OVERSAMPLING) {
        if (at >= step)
            near[count++] = (weighted_value){power[at - step], 0};
        if (at + step < end)
            near[count++] = (weighted_value){power[at + step], 0};
    }
    sort_weighted(near, count);
    return near[count / 2].value;
}

/* Whether a cycle of the calendar has this one as a harmonic, as nearly as the range can tell. The
 * calendar's own curve then fits it, and with the exact period. */
static bool is_in_calendar(const column_schema *column, double range, double cycles) {
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT; cycle++) {
        double own = range / CYCLE_SECONDS[cycle], harmonic = rint(cycles / own);
        if (column->cycles >> cycle & 1 && harmonic >= 1 && harmonic <= CALENDAR_HARMONICS &&
            fabs(cycles - harmonic * own) < 1)
            return true;
    }
    return false;
}

static void scan_variable(job *worker, void *context, size_t v) {
    const scan *all = context;
    const training_variable *of = &all->w->variables[v];
    size_t rows = all->w->rows.rows, cells = 64;
    if (of->of.kind != VARIABLE_NUMBER || of->weak || of->direction ||
        of->distinct_count < MIN_DISTINCT)
        return;
    while (cells < min_size(2 * of->distinct_count, MAX_CELLS))
        cells *= 2;
    size_t size = OVERSAMPLING * cells;
    double *power = scratch_doubles(worker, size, 2);
    const double *residuals = partial_residuals(worker, all, of);
    if (!job_ok(worker))
        return;
    double *imaginary = power + size, width = (of->high - of->low) / (double)cells;
    for (size_t i = 0; i < rows; i++)
        if (!isnan(of->values[i]))
            power[(size_t)((of->values[i] - of->low) / width + 0.5)] += residuals[i];
    fourier_transform(power, imaginary, size);
    /* Evenly spaced values cannot tell a higher frequency from its alias. */
    size_t end = OVERSAMPLING * min_size(of->distinct_count / 2, cells / 4),
           top = MIN_CYCLES * OVERSAMPLING;
    for (size_t k = 0; k < end; k++) {
        power[k] = power[k] * power[k] + imaginary[k] * imaginary[k];
        top = k > top && power[k] > power[top] ? k : top;
    }
    /* A bent trend has the most power at the lowest frequencies, so each slow peak is tried too. */
    double bar = (log((double)end / OVERSAMPLING) + MARGIN) / log(2);
    for (size_t k = MIN_CYCLES * OVERSAMPLING; k < end; k++) {
        bool slow = k < SLOW_CYCLES * OVERSAMPLING && k + 1 < end && power[k] > power[k - 1] &&
                    power[k] >= power[k + 1];
        double usual = slow || k == top ? local_median(power, k, end) : 0;
        if (usual > 0 && power[k] / (bar * usual) > all->peaks[v].strength &&
            !is_in_calendar(&all->w->rows.schema->column[of->of.column], of->high - of->low,
                            (double)k / OVERSAMPLING))
            all->peaks[v] = (peak){(double)k / OVERSAMPLING, power[k] / (bar * usual)};
    }
}

/* The sum of squares that the best sine at this frequency takes from the residuals. */
static double power_at(const scan *all, const training_variable *of, const double *residuals,
                       double cycles) {
    double rc = 0, rs = 0, cc = 0, cs = 0, ss = 0;
    for (size_t i = 0; i < min_size(all->w->rows.rows, REFINING_ROWS); i++) {
        double angle = 2 * PI * cycles * ((of->values[i] - of->low) / (of->high - of->low));
        double c = isnan(angle) ? 0 : cos(angle), s = isnan(angle) ? 0 : sin(angle);
        double weight = all->w->on.weights[i];
        rc += residuals[i] * c;
        rs += residuals[i] * s;
        cc += weight * c * c;
        cs += weight * c * s;
        ss += weight * s * s;
    }
    return (ss * rc * rc - 2 * cs * rc * rs + cc * rs * rs) /
           (cc * ss - cs * cs + 1e-6 * (cc + ss));
}

/* By golden sections. */
static double refine(job *work, const scan *all, const training_variable *of, double cycles) {
    const double *residuals = partial_residuals(work, all, of);
    if (!residuals)
        return cycles;
    const double ratio = (sqrt(5) - 1) / 2;
    double low = cycles - 1.0 / OVERSAMPLING, high = cycles + 1.0 / OVERSAMPLING;
    double inner = low + ratio * (high - low), best = power_at(all, of, residuals, inner);
    for (int step = 0; step < REFINING_STEPS; step++) {
        double other = low + high - inner, power = power_at(all, of, residuals, other);
        bool keeps_upper = (power > best) == (other > inner);
        *(keeps_upper ? &low : &high) = keeps_upper ? fmin(inner, other) : fmax(inner, other);
        inner = power > best ? other : inner;
        best = fmax(best, power);
    }
    return inner;
}

static bool add_period(job *work, training_set *w, scan all) {
    scratch_mark mark = scratch_top(work);
    all.peaks = scratch_new(work, w->count, 1, sizeof(peak));
    parallel_for(work, w->count, 1e7 * (double)w->count, scan_variable, &all);
    size_t best = 0;
    for (size_t v = 0; v < w->count && job_ok(work); v++)
        best = all.peaks[v].strength > all.peaks[best].strength ? v : best;
    bool found = job_ok(work) && w->count && all.peaks[best].strength > 1;
    const training_variable *of = &w->variables[best];
    double period =
        found ? (of->high - of->low) / refine(work, &all, of, all.peaks[best].cycles) : 0;
    scratch_release(work, mark);
    /* The origin is off the rows, so that rounding cannot move a whole number across the wrap. */
    if (found)
        training_set_add(work, w,
                         (variable){of->of.column, VARIABLE_PHASE, .origin = of->low - period / 64,
                                    .period = period});
    return found;
}

additive_model add_periods(job *work, training_set *w, additive_model effects) {
    scan all = {w, &effects.terms, .output = 0};
    all.residuals = effects_residuals(work, w, &effects, &all.curvatures);
    for (size_t added = 0, own = 0;
         all.output < searched_outputs(w) && added < MAX_PERIODS && job_ok(work);) {
        if (own == PERIODS_PER_OUTPUT || !add_period(work, w, all)) {
            all.output++;
            own = 0;
            continue;
        }
        added++, own++;
        effects_free(&effects.terms);
        effects = fit_effects(work, w);
        all.residuals = effects_residuals(work, w, &effects, &all.curvatures);
    }
    return effects;
}
