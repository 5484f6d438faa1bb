/* Multinomial logistic regression minimises, over slopes C and free intercepts,
 *
 *     F = Σ ω·(−ln softmax(s)[class]) + (α/2)·‖C‖²,    ∇F = Σ ω·(p − e_class)·zᵀ + α·C,
 *
 * by L-BFGS from zero on centred features, preconditioned by curvature.h. It has converged when no
 * entry of ∇F/Σω exceeds tol, for the uncentred features, and the decrease that remains, as the
 * search direction predicts it, is negligible beside F. The first test alone passes far from the
 * minimum when one weight or one column dwarfs the others.
 *
 * Memory is the preconditioner and the features, which are recomputed in tiles beyond a budget.
 */
#include "solvers/logistic.h"

#include <float.h>
#include <string.h>

#include "base/numbers.h"
#include "linalg/lbfgs.h"
#include "losses/link.h"
#include "maps/whitening.h"
#include "solvers/curvature.h"
#include "solvers/pass.h"

/* The decrease that may remain, as a share of tol·F. */
static const double REMAINING_SHARE = 1e-4;
/* F is a long sum: changes below this share of it are rounding. */
static const double LOSS_NOISE = 1e-13;

enum { MAX_TRIALS = 40, CENTRE_ROWS = 96 };

typedef struct point {
    dense unknowns, gradient; /* classes × (width + 1), contiguous */
    double loss;
} point;

typedef struct problem {
    pass over;
    curvature blocks;
    dense whitening;
    double total_weight;
    dense raw_slopes, raw_gradient;
    double *intercepts, *intercept_gradient;
    double *offsets; /* the centre, whitened */
} problem;

static double cross_entropy(job *worker, const void *context, size_t first, dense scores) {
    (void)worker;
    const problem *p = context;
    size_t classes = scores.cols, groups = p->blocks.groups;
    double loss = 0;
    for (size_t i = 0; i < scores.rows; i++) {
        double *s = dense_row(scores, i), weight = dataset_weight(p->over.rows, first + i), others;
        size_t own = dataset_class(p->over.rows, first + i);
        for (size_t c = 0; c < classes; c++)
            s[c] += p->intercepts[c];
        double shortfall = s[largest_position(s, classes)] - s[own];
        size_t top = softmax(s, classes, &others);
        loss += weight * (shortfall + log1p(others));
        double top_complement = others * s[top], shared = 0;
        float *variances = p->blocks.variances + (first + i) * groups;
        for (size_t c = 0; c < classes; c++) {
            double complement = c == top ? top_complement : 1 - s[c];
            shared += s[c] * complement;
            if (groups > 1)
                variances[c] = (float)(s[c] * complement);
            s[c] = weight * (c == own ? -complement : s[c]);
        }
        if (groups == 1)
            variances[0] = (float)(shared / (double)classes);
    }
    return loss;
}

static size_t size_of(const point *at) {
    return at->unknowns.rows * at->unknowns.cols;
}

static dense slopes_of(dense unknowns) {
    return dense_block(unknowns, 0, 0, unknowns.rows, unknowns.cols - 1);
}

static void evaluate(job *work, problem *p, point *at) {
    const kernels *cpu = kernels_f64();
    dense slopes = slopes_of(at->unknowns), gradient = slopes_of(at->gradient);
    size_t width = slopes.cols;
    fold_slopes(work, p->whitening, slopes, p->raw_slopes);
    for (size_t c = 0; c < slopes.rows; c++)
        p->intercepts[c] = dense_row(slopes, c)[width];
    at->loss = pass_run(work, &p->over, p->raw_slopes, p->whitening.at ? p->raw_gradient : gradient,
                        p->intercept_gradient);
    if (p->whitening.at) {
        dense_clear(gradient);
        dense_multiply(work, gradient, 1, as_is(p->raw_gradient), as_is(p->whitening), width);
    }
    for (size_t c = 0; c < slopes.rows; c++) {
        const double *row = dense_row(slopes, c);
        at->loss += p->blocks.alpha / 2 * cpu->dot(row, row, width);
        cpu->add_scaled(dense_row(gradient, c), p->blocks.alpha, row, width);
        dense_row(gradient, c)[width] = p->intercept_gradient[c];
    }
}

/* The largest entry of ∇F/Σω, less what rounding the intercept alone would cause in it. */
static double gradient_size(const problem *p, const point *at) {
    size_t width = at->gradient.cols - 1;
    double largest = 0;
    for (size_t c = 0; c < at->gradient.rows; c++) {
        const double *g = dense_row(at->gradient, c);
        largest = fmax(largest, fabs(g[width]) / p->total_weight);
        for (size_t j = 0; j < width; j++)
            largest = fmax(largest, fabs(g[j] + p->offsets[j] * g[width]) / p->total_weight -
                                        16 * DBL_EPSILON * fabs(p->offsets[j]));
    }
    return largest;
}

/* Finds a point that meets the Wolfe conditions. F is convex, so its slope brackets the step. */
static bool search_line(job *work, problem *p, const point *from, const double *direction,
                        point *to) {
    const kernels *cpu = kernels_f64();
    size_t size = size_of(from);
    double slope = cpu->dot(from->gradient.at, direction, size), step = 1;
    double low = 0, high = INFINITY;
    for (int trial = 0; trial < MAX_TRIALS && slope < 0 && job_ok(work); trial++) {
        memcpy(to->unknowns.at, from->unknowns.at, size * sizeof(double));
        cpu->add_scaled(to->unknowns.at, step, direction, size);
        evaluate(work, p, to);
        double new_slope = cpu->dot(to->gradient.at, direction, size), rise = to->loss - from->loss;
        bool lower = rise <= 1e-4 * step * slope ||
                     (rise <= LOSS_NOISE * from->loss && new_slope <= -0.9 * slope);
        if (lower && new_slope >= 0.9 * slope)
            return true;
        if (lower)
            low = step;
        else
            high = step;
        /* From the start, a parabola finds the scale of a wild step faster than halving. */
        double parabola = -slope * step * step / (2 * (rise - slope * step));
        step = isinf(high) ? 4 * step
               : low > 0   ? (low + high) / 2
                           : fmin(fmax(parabola, step / 20), step / 2);
    }
    return false;
}

static void precondition(const void *context, double *vector) {
    const curvature *blocks = context;
    curvature_solve(blocks, dense_of(vector, blocks->rows->outputs, blocks->map->width + 1));
}

static point point_new(job *work, size_t classes, size_t cols) {
    return (point){dense_of(scratch_doubles(work, classes, cols), classes, cols),
                   dense_of(scratch_doubles(work, classes, cols), classes, cols), 0};
}

static convergence minimise(job *work, problem *p, const settings *set, point *current) {
    size_t size = size_of(current), max_iterations = setting_size(set, PARAM_MAX_ITER);
    double tol = set->values[PARAM_TOL], *direction = scratch_doubles(work, size, 1);
    point next = point_new(work, current->unknowns.rows, current->unknowns.cols);
    lbfgs memory = lbfgs_new(work, size);
    memory.precondition = precondition;
    memory.context = &p->blocks;
    convergence report = {0, false};
    if (job_ok(work))
        evaluate(work, p, current);
    for (size_t refresh_at = 0; job_ok(work);) {
        bool fresh = report.iterations >= refresh_at;
        if (fresh) {
            curvature_refresh(work, &p->blocks, p->whitening, report.iterations == 0);
            /* Early on the curvature changes fast. Later, refreshes take a third of the time. */
            refresh_at =
                report.iterations + 1 +
                (size_t)fmin((double)report.iterations / 2 + 1, 2 * curvature_cost(&p->blocks));
            if (!job_ok(work))
                break;
        }
        lbfgs_direction(&memory, current->gradient.at, direction);
        double remaining = -kernels_f64()->dot(current->gradient.at, direction, size);
        double steepness = gradient_size(p, current),
               enough = REMAINING_SHARE * tol * current->loss;
        report.converged = steepness <= tol && fabs(remaining) <= enough;
        if (report.converged || report.iterations == max_iterations)
            break;
        job_progress(work, log(remaining / current->loss) / log(REMAINING_SHARE * tol));
        if (search_line(work, p, current, direction, &next)) {
            lbfgs_record(&memory, current->unknowns.at, next.unknowns.at, current->gradient.at,
                         next.gradient.at);
            point previous = *current;
            *current = next;
            next = previous;
            report.iterations++;
        } else if (fresh && memory.recorded == 0) {
            break;
        } else {
            memory.recorded = refresh_at = 0;
            evaluate(work, p, current);
        }
    }
    return report;
}

/* Any point amid the features serves: the preconditioner centres them exactly. */
static double *find_centre(job *work, const feature_map *map, const dataset *rows) {
    size_t count = min_size(CENTRE_ROWS, rows->rows);
    double *centre = scratch_doubles(work, map->width, 1);
    feature_tile tile = tile_new(work, map, 1);
    for (size_t i = 0; i < count; i++)
        if (tile_fill(work, map, rows, part_start(rows->rows, count, i), 1, &tile))
            kernels_f64()->add_scaled(centre, 1 / (double)count, tile.raw.at, map->width);
    return centre;
}

convergence logistic_fit(job *work, const feature_map *map, const dataset *rows,
                         const settings *set, readout *layer) {
    size_t classes = rows->outputs, width = map->width;
    scratch_mark mark = scratch_top(work);
    double *centre = find_centre(work, map, rows);
    problem p = {.over = {map, rows, centre, {0}, cross_entropy, &p},
                 .blocks = curvature_new(work, map, rows, centre, set->values[PARAM_ALPHA]),
                 .whitening = whitening_of(work, map),
                 .raw_slopes = raw_slopes_scratch(work, map, classes),
                 .raw_gradient = dense_scratch(work, classes, width),
                 .intercepts = scratch_doubles(work, classes, 1),
                 .intercept_gradient = scratch_doubles(work, classes, 1),
                 .offsets = centre};
    for (size_t row = 0; row < rows->rows; row++)
        p.total_weight += dataset_weight(rows, row);
    if (p.whitening.at) {
        p.offsets = scratch_doubles(work, width, 1);
        dense_multiply(work, dense_of(p.offsets, 1, width), 1, (strided){centre, 0, 1},
                       as_is(p.whitening), width);
    }
    pass_cache_features(work, &p.over);
    point best = point_new(work, classes, width + 1);
    convergence report = minimise(work, &p, set, &best);
    if (job_ok(work)) {
        for (size_t c = 0; c < classes; c++)
            p.intercepts[c] = dense_row(best.unknowns, c)[width];
        readout_assign(work, layer, map, p.whitening, slopes_of(best.unknowns), centre,
                       p.intercepts);
    }
    scratch_release(work, mark);
    return report;
}
