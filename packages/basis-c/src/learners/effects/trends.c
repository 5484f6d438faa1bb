#include "learners/effects/trends.h"

#include <float.h>

#include "linalg/isotonic.h"

/* A trend sets in between these z-scores, which chance all but never reaches. */
static const double TREND_Z[2] = {3, 5};
/* The same for a z-score that no single row can raise. */
static const double ROBUST_Z[2] = {2, 3};
/* It also needs a line to explain this much of the curve. */
static const double STRAIGHTNESS[2] = {0.7, 0.9};
/* Under any link but the identity a trend grows exponentially, so it stops after this many spans.
 */
static const double LOG_TREND_REACH = 0.25, LOG_TIME_REACH = 1;

/* A curve whose bends are a tenth of its line is followed for one span, and a straight one for
 * five. A code such as −999 for an age then lies where the trend has faded. */
static const double SPANS_PER_BEND = 0.1, MAX_TRUSTED_SPANS = 5;
/* A normal column spans about three times the distance between its outer deciles. */
enum { TAIL_PARTS = 10, USUAL_SPAN = 3 };

/* From 0 at the first knot to 1 at the last. */
static double position(const effect *part, double value) {
    return (value - part->knots[0]) / (part->knots[part->slots - 2] - part->knots[0]);
}

/* Least squares through a curve, where the rows lie. */
typedef struct line {
    double centre, slope;
    double explained, total; /* variances */
} line;

static line fit_line(const effect *part, const double *masses, const double *values, size_t step) {
    double mass = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t k = 0; k + 1 < part->slots; k++) {
        double at = position(part, part->knots[k]), value = values[k * step];
        mass += masses[k];
        x += masses[k] * at;
        y += masses[k] * value;
        xx += masses[k] * at * at;
        xy += masses[k] * at * value;
        yy += masses[k] * value * value;
    }
    double slope = (xy - x * y / mass) / fmax(xx - x * x / mass, DBL_MIN);
    return (line){x / mass, slope, slope * (xy - x * y / mass), yy - y * y / mass};
}

static double onset(double value, const double ends[2]) {
    return fmax(0, fmin((value - ends[0]) / (ends[1] - ends[0]), 1));
}

/* The share of a curve's variance that its line has. */
static double straightness_of(const effect *part, const double *masses, size_t outputs) {
    double explained = 0, total = 0;
    for (size_t r = 0; r < outputs; r++) {
        line found = fit_line(part, masses, part->values + r, outputs);
        explained += found.explained;
        total += found.total;
    }
    return total > 0 ? fmin(explained / total, 1) : 0;
}

/* A line is followed as far as the curve's bends are small beside it, and further along a column
 * whose tail is long, where the next record may lie spans away. */
static double trusted_spans(const training_variable *of, double straightness) {
    double points[TAIL_PARTS + 1];
    size_t last = variable_quantiles(of, TAIL_PARTS + 1, points) - 1;
    double bulk = last > 2 ? points[last - 1] - points[1] : of->high - of->low;
    double tail = fmax(1, (of->high - of->low) / (USUAL_SPAN * bulk));
    return fmin(tail, MAX_TRUSTED_SPANS) *
           fmin(SPANS_PER_BEND * sqrt(straightness / fmax(1 - straightness, DBL_EPSILON)),
                MAX_TRUSTED_SPANS);
}

/* The slope over its standard error by the sandwich formula (White, 1980), from held-out residuals.
 * A slope that rests on one far row has about 1, however well it fits that row. */
static double robust_z(const folded_targets *on, const training_variable *of, const effect *part,
                       const double *masses, dense held_out) {
    const loss_kind *loss = additive_loss(on);
    double squares = 0;
    for (size_t r = 0; r < held_out.cols; r++) {
        line found = fit_line(part, masses, part->values + r, held_out.cols);
        double information = 0, variance = 0, residual, curvature;
        for (size_t i = 0; i < held_out.rows; i++) {
            double x = isnan(of->values[i]) ? 0 : position(part, of->values[i]) - found.centre;
            loss_gradients(loss, 1, 1, dense_row(held_out, i) + r, dense_row(on->targets, i) + r,
                           &on->weights[i], &residual, &curvature);
            information += curvature * x * x;
            variance += pow(residual * x, 2);
        }
        squares += pow(found.slope * information, 2) / fmax(variance, DBL_MIN);
    }
    return sqrt(squares);
}

/* No row lies between an outer knot and the next, so the trend decides the slope there too. */
static void set_trend(const double *masses, size_t outputs, double share, effect *part) {
    size_t last = part->slots - 2;
    for (size_t r = 0; r < outputs; r++) {
        double *values = part->values + r;
        line found = fit_line(part, masses, values, outputs);
        part->centre = found.centre;
        part->trend[r] = share * found.slope;
        for (size_t outer = 0, inner = 1; outer <= last; outer += last, inner = last - 1) {
            double gap = position(part, part->knots[outer]) - position(part, part->knots[inner]);
            values[outer * outputs] +=
                share * (values[inner * outputs] + found.slope * gap - values[outer * outputs]);
        }
    }
}

void find_trends(job *work, const training_set *w, const design *d, const additive_fit *fit,
                 effect_sum *sum) {
    const schema *table = w->rows.schema;
    for (size_t t = 0; t < sum->count && job_ok(work); t++) {
        effect *part = &sum->terms[t];
        const design_term *on = &d->terms[t];
        double evidence = w->on.split.count ? fit->evidence[t] : INFINITY;
        double straightness =
            part->of.kind == VARIABLE_NUMBER ? straightness_of(part, on->masses, sum->outputs) : 0;
        double share = straightness > 0 ? onset(straightness, STRAIGHTNESS) *
                                              onset(sqrt(evidence * straightness), TREND_Z)
                                        : 0;
        if (share > 0 && w->on.split.count)
            share = fmin(share,
                         onset(robust_z(&w->on, &w->variables[t], part, on->masses, fit->held_out),
                               ROBUST_Z));
        part->trend = share > 0 ? memory_doubles(work, sum->outputs, 1) : NULL;
        if (!part->trend)
            continue;
        size_t column = part->of.column;
        bool time = column < table->columns && column_is_time(&table->column[column]);
        if (w->on.loss->link != LINK_IDENTITY)
            part->reach = time ? LOG_TIME_REACH : LOG_TREND_REACH;
        else
            part->reach = time ? DBL_MAX : trusted_spans(&w->variables[t], straightness);
        /* A monotone trend can only level off. */
        part->fades = w->on.loss->link == LINK_IDENTITY && !time && !w->variables[t].direction;
        set_trend(on->masses, sum->outputs, share, part);
    }
}

/* Monotone grids could not take a line back where it is too steep, so a constrained column has
 * none. */
static bool has_line(const effect *part, const int *directions) {
    return part->trend && !(directions && directions[part->of.column]);
}

void add_lines(const effect_sum *sum, const dataset *rows, size_t row, double *scores) {
    for (const effect *part = sum->terms; part < sum->terms + sum->count; part++) {
        double cell =
            has_line(part, rows->directions) ? dataset_cell(rows, row, part->of.column) : NAN;
        if (!isnan(cell))
            kernels_f64()->add_scaled(scores, position(part, cell) - part->centre, part->trend,
                                      sum->outputs);
    }
}

void weigh_curves(effect_sum *sum, double own, double steepness, bool lined,
                  const int *directions) {
    size_t kept = 0, outputs = sum->outputs;
    for (size_t t = 0; t < sum->count; t++) {
        effect part = sum->terms[t];
        for (size_t slot = 0; slot < part.slots; slot++) {
            bool on_line = lined && has_line(&part, directions) && slot + 1 < part.slots;
            double along = on_line ? position(&part, part.knots[slot]) - part.centre : 0;
            for (size_t r = 0; r < outputs; r++) {
                double *value = &part.values[slot * outputs + r];
                *value = own * *value + (on_line ? (1 - own) * along * part.trend[r] : 0);
            }
        }
        for (size_t r = 0; r < outputs && part.trend; r++)
            part.trend[r] *= steepness;
        if (own > 0 || part.trend)
            sum->terms[kept++] = part;
        else
            term_free(&part);
    }
    sum->count = kept;
}

void keep_monotone(job *work, const int *directions, effect_sum *sum) {
    for (size_t t = 0; t < sum->count && directions && job_ok(work); t++) {
        effect *part = &sum->terms[t];
        int direction = directions[part->of.column];
        for (size_t r = 0; r < sum->outputs && direction; r++) {
            isotonic_curve(work, part->values + r, sum->outputs, NULL, part->slots - 1, direction);
            if (part->trend && direction * part->trend[r] < 0)
                part->trend[r] = 0;
        }
    }
}
