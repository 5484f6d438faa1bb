#include "symbolic/model/intervals.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/dataset.h"
#include "data/probabilities.h"
#include "symbolic/model/noise.h"
#include "symbolic/model/tree_slopes.h"

/* Beyond these degrees of freedom, Student's quantiles change by under a thousandth. */
enum { MOST_FREEDOM = 4096 };
enum { ANGLE_HALVINGS = 60, MOST_NEWTON_STEPS = 100, TASK_ROWS = 16 * TREE_TILE };
/* A smaller step, as a share of the distance, is the deviance's own rounding. */
static const double LEAST_STEP = 1e-9;

typedef struct request {
    const tree_formula *formula;
    const dataset *rows;
    const double *quantiles;
    size_t count;
    double *result;
} request;

uncertainty *uncertainty_new(job *work, const tree_formula *formula) {
    size_t constants = 0;
    for (size_t n = 0; n < formula->count; n++)
        constants += formula->fitted[n];
    size_t count = UNCERTAINTY_FACTOR + constants * (constants + 1) / 2;
    uncertainty *made = memory_new(work, 1, 1, sizeof *made + count * sizeof(double));
    if (made)
        made->count = count;
    return made;
}

uncertainty *uncertainty_copy(job *work, const uncertainty *source) {
    return source ? memory_copy(work, source, 1, sizeof *source + source->count * sizeof(double))
                  : NULL;
}

/* P(|T| < √ν·tan θ), by the finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double student_coverage(double angle, int freedom) {
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (int power = freedom % 2; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) * 2 / PI : sin(angle) * sum;
}

static double student_quantile(double coverage, int freedom) {
    double low = 0, high = PI / 2;
    for (int i = 0; i < ANGLE_HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(student_coverage(middle, freedom) < coverage ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(low);
}

/* The distance from f, on one side, at which the deviance is `level`. The deviance is convex in the
 * target, so Newton's method cannot miss. */
static double noise_reach(double power, double floor, double f, double level, double side) {
    double reach = sqrt(level) * pow(hypot(f, floor), power);
    for (int i = 0; i < MOST_NEWTON_STEPS && power > 0 && reach > 0; i++) {
        double y = f + side * reach;
        double slope = power == 1 ? atan2(side * reach * floor, y * f + floor * floor) / floor
                                  : asinh(y / floor) - asinh(f / floor);
        double step = (noise_deviance(power, floor, y, f) - level) / (2 * side * slope);
        if (!(step < reach && isfinite(step)))
            break;
        reach -= step;
        if (fabs(step) <= LEAST_STEP * reach)
            break;
    }
    return reach;
}

/* The standard deviation that the constants give one row's value. */
static double constants_deviation(const tree_formula *formula, const double *slopes) {
    const double *own = formula->uncertainty->values, *factor = own + UNCERTAINTY_FACTOR;
    double solved[TREE_MAX_NODES], squares = 0;
    for (size_t n = 0, a = 0; n < formula->count; n++) {
        if (!formula->fitted[n])
            continue;
        double rest = slopes[n * TREE_TILE] * size_of_constant(formula->nodes[n].value);
        for (size_t b = 0; b < a; b++)
            rest -= *factor++ * solved[b];
        solved[a] = rest / *factor++;
        squares += solved[a] * solved[a];
        a++;
    }
    return sqrt(own[UNCERTAINTY_VARIANCE] * squares);
}

static void bound_row(const request *all, double value, double deviation, double *bounds) {
    const double *own = all->formula->uncertainty->values;
    double unit = own[UNCERTAINTY_UNIT];
    for (size_t q = 0; q < 2 * all->count; q++) {
        double t = all->quantiles[q / 2], side = q % 2 ? 1 : -1;
        double reach = noise_reach(own[UNCERTAINTY_POWER], own[UNCERTAINTY_FLOOR], value / unit,
                                   t * t * own[UNCERTAINTY_DISPERSION], side);
        bounds[q] = value + side * unit * hypot(reach, t * deviation);
    }
}

static void bound_part(job *worker, void *context, size_t task) {
    const request *all = context;
    /* Each variable gets a column of its own, so that a wide X costs nothing. */
    tree_formula formula = *all->formula;
    size_t first = task * TASK_ROWS, end = min_size(first + TASK_ROWS, all->rows->rows);
    double *columns = scratch_doubles(worker, formula.count, TREE_TILE),
           *workspace = scratch_doubles(worker, formula.count, TREE_TILE),
           *slopes = scratch_doubles(worker, formula.count, TREE_TILE);
    for (; first < end && job_poll(worker); first += TREE_TILE) {
        size_t rows = min_size(TREE_TILE, end - first);
        for (size_t n = 0; n < formula.count; n++) {
            if (formula.nodes[n].op != TREE_VAR)
                continue;
            formula.nodes[n].feature = (int32_t)n;
            for (size_t i = 0; i < rows; i++)
                columns[n * TREE_TILE + i] =
                    dataset_input(all->rows, first + i, (size_t)all->formula->nodes[n].feature);
        }
        double values[TREE_TILE], seeds[TREE_TILE];
        for (size_t i = 0; i < rows; i++)
            seeds[i] = 1 / formula.uncertainty->values[UNCERTAINTY_UNIT];
        tree_evaluate(&formula, columns, TREE_TILE, rows, workspace, values);
        tree_slopes(&formula, workspace, seeds, rows, slopes);
        for (size_t i = 0; i < rows; i++)
            bound_row(all, values[i], constants_deviation(&formula, slopes + i),
                      all->result + (first + i) * 2 * all->count);
    }
}

void sym_predict_interval(job *work, const basis_sym_model *model, const basis_matrix *x,
                          const double *coverages, size_t count, double *result) {
    if (model->kind != BASIS_REGRESSOR || sym_is_family(model))
        job_reject(work, "only a regressor with strategy 'tree' has intervals");
    else if (!model->trees->uncertainty)
        job_reject(work, "this model holds no noise to make intervals from; it has that if this "
                         "version fitted it on more rows than constants, and not by log loss");
    check_probabilities(work, "coverage", coverages, count, false);
    double *quantiles = scratch_doubles(work, count, 1);
    dataset rows;
    if (!job_ok(work) || !dataset_open(work, &(basis_data){.x = x}, &rows))
        return;
    int freedom = (int)fmin(model->trees->uncertainty->values[UNCERTAINTY_FREEDOM], MOST_FREEDOM);
    for (size_t q = 0; q < count && job_poll(work); q++)
        quantiles[q] = student_quantile(coverages[q], freedom);
    parallel_for(work, divide_up(rows.rows, TASK_ROWS), 2e3 * (double)rows.rows * (double)count,
                 bound_part, &(request){model->trees, &rows, quantiles, count, result});
    for (size_t row = 0; row < rows.rows && job_continues(work, row); row++)
        if (!all_finite(result + row * 2 * count, 2 * count))
            job_reject(work, "the formula is undefined, or its interval overflows, at row %zu of X",
                       row);
}
