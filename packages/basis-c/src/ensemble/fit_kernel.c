#include "ensemble/fit_kernel.h"

#include "solvers/fold_ridge.h"
#include "solvers/ridge.h"
#include "tuning/columns.h"
#include "tuning/units.h"

enum { MIN_METRIC_ROWS = 512, MAX_COLUMN_SCALES = 1024, MIN_LANDMARKS = 64 };

/* The values that the metric's sample may hold, and the operations that a Gram matrix may cost. */
static const double SAMPLE_VALUES = 4e5, GRAM_FLOPS = 1e12, LARGE_TABLE_LANDMARKS = 1024;
/* Blends are not rows, so it takes more of them than there are rows to follow every row. */
static const double LANDMARKS_PER_ROW = 2, FEW_ROWS_LANDMARKS = 1024;
/* Under a log link, a row whose mean is near 0 would otherwise get a wild working target. */
static const double LEAST_CURVATURE = 0.02;
/* Priors leave a metric's unknowns about half free. */
static const double FREE_SHARE = 0.5;
/* Predictions need only a few digits of the coefficients. */
static const double REFIT_RISK = 1e-2;

/* A dataset of plain numbers, and the views that it points to. */
typedef struct regression {
    basis_matrix x, y, labels;
    dataset rows;
    dataset tuned; /* the same, with classes in place of their indicators */
} regression;

static basis_matrix matrix_of(dense values) {
    return (basis_matrix){.data = values.at,
                          .rows = values.rows,
                          .cols = values.cols,
                          .row_stride = (ptrdiff_t)(values.step * sizeof(double)),
                          .col_stride = sizeof(double)};
}

/* Under a log link these are the working targets and weights of one Newton step from the effects.
 * Otherwise they are residuals, from the effects or from the base. */
static void find_targets(job *work, const folded_targets *on, dense effects, bool on_effects,
                         dense targets, double *weights) {
    bool newton = loss_has_log_link(on->loss);
    double *curvatures = scratch_doubles(work, targets.cols, 1);
    for (size_t i = 0; i < targets.rows && job_ok(work); i++) {
        double *row = dense_row(targets, i);
        loss_slopes(on->loss, targets.cols, on_effects || newton ? dense_row(effects, i) : on->base,
                    dense_row(on->targets, i), row, curvatures);
        double curvature = newton ? fmax(curvatures[0], LEAST_CURVATURE) : 1;
        weights[i] = on->weights[i] * curvature;
        if (newton)
            row[0] = row[0] / curvature + (on_effects ? 0 : dense_row(effects, i)[0] - on->base[0]);
    }
}

static void set_up(job *work, const workset *w, dense points, dense effects, bool on_effects,
                   regression *made) {
    dense targets = scores_scratch(work, points.rows, effects.cols);
    double *weights = scratch_doubles(work, points.rows, 1);
    find_targets(work, &w->on, effects, on_effects, targets, weights);
    made->x = matrix_of(points);
    made->y = matrix_of(targets);
    made->tuned = made->rows = (dataset){.x = &made->x,
                                         .y = &made->y,
                                         .rows = points.rows,
                                         .inputs = points.cols,
                                         .outputs = targets.cols,
                                         .row_weights = weights};
    if (!w->rows.classes || on_effects)
        return;
    double *labels = scratch_doubles(work, points.rows, 1);
    for (size_t i = 0; i < points.rows && labels; i++)
        labels[i] = w->rows.classes[dataset_class(&w->rows, i)];
    made->labels = matrix_of(dense_of(labels, points.rows, 1));
    made->tuned.y = &made->labels;
    made->tuned.classes = w->rows.classes;
    made->tuned.outputs = w->rows.outputs;
}

/* Rows of one group would teach the metric to tell groups apart, so it sees few of each. */
static dataset few_per_group(job *work, const folds *split, const dataset *rows) {
    size_t *chosen = split->groups ? scratch_new(work, rows->rows, 1, sizeof *chosen) : NULL;
    if (!chosen)
        return *rows;
    size_t groups = 0, count = 0;
    for (size_t i = 0; i < rows->rows; i++)
        groups += i == 0 || split->groups[i] != split->groups[i - 1];
    size_t allowed = split->alike ? 1 : divide_up(MIN_METRIC_ROWS, groups);
    for (size_t i = 0, taken = 0; i < rows->rows; i++) {
        taken = i > 0 && split->groups[i] == split->groups[i - 1] ? taken + 1 : 0;
        if (taken < allowed)
            chosen[count++] = i;
    }
    return dataset_subset(work, rows, chosen, count, NULL);
}

/* As wide as the signal can use. More rows support more coefficients, though not in proportion. */
static double choose_width(const workset *w, const sample *drawn, double freedom) {
    double rows = (double)w->rows.rows, all_rows = (double)w->all_rows->rows;
    double most = fmax(rows, fmin(LANDMARKS_PER_ROW * rows, FEW_ROWS_LANDMARKS));
    if (setting_given(w->set, PARAM_N_COMPONENTS))
        return fmin(w->set->values[PARAM_N_COMPONENTS], most);
    double useful =
        w->effort->units_per_freedom * freedom * sqrt(all_rows / (double)drawn->rows.rows);
    double affordable = fmax(sqrt(GRAM_FLOPS / all_rows), LARGE_TABLE_LANDMARKS);
    return fmin(16 * ceil(fmin(fmax(useful, MIN_LANDMARKS), affordable) / 16),
                fmin(most, w->effort->max_landmarks));
}

static plan plan_kernel(job *work, const workset *w, const dataset *rows, uint64_t seed) {
    const effort *how = w->effort;
    plan chosen = {.resolved = *w->set, .given_rows = rows, .rows = *rows};
    size_t seen =
        max_size((size_t)(SAMPLE_VALUES / (double)(rows->inputs + rows->outputs)), MIN_METRIC_ROWS);
    seen = min_size(seen, how->metric_rows);
    chosen.drawn = sample_draw(work, rows, (double)seed, seen, how->metric_rows / 2);
    dataset thinned = few_per_group(work, &w->on.split, rows);
    sample drawn = thinned.rows < rows->rows
                       ? sample_draw(work, &thinned, (double)seed, seen, how->metric_rows / 2)
                       : chosen.drawn;
    if (!job_ok(work))
        return chosen;
    study on = study_new(work, &drawn, standard_warps(work, &chosen.drawn.rows, true), NAN);
    metric_choice found = search_metric(
        work, &on, ALL_KERNELS, rows->inputs > MAX_COLUMN_SCALES ? SCOPE_SHARED : how->scope);
    chosen.metric = found.metric;
    chosen.first_alpha = found.noise * drawn.typical_weight;
    chosen.fitted_unknowns = found.fitted_unknowns;
    chosen.resolved.values[PARAM_METHOD] = METHOD_NYSTROM;
    chosen.resolved.values[PARAM_KERNEL] = found.kernel;
    chosen.resolved.values[PARAM_GAMMA] = found.gamma;
    chosen.resolved.values[PARAM_N_COMPONENTS] = choose_width(w, &drawn, found.freedom);
    return chosen;
}

/* The workset is a sample, so the readout is fitted again on every row, read in place. */
static void refit_on_all(job *work, const workset *w, double alpha, member *part) {
    dataset rows = member_view(part, w->all_rows);
    double total = 0, sampled = 0;
    for (size_t i = 0; i < rows.rows; i++)
        total += dataset_weight(&rows, i) / (double)rows.rows;
    for (size_t i = 0; i < w->rows.rows; i++)
        sampled += w->on.weights[i] / (double)w->rows.rows;
    summary sums = {0};
    readout all = readout_new(work, part->map, rows.outputs);
    part->map->jitter *= (double)rows.rows / (double)w->rows.rows;
    ridge_system system =
        ridge_prepare(work, part->map, &rows, alpha * total / sampled, REFIT_RISK, &sums);
    ridge_system_assign(work, &system, ridge_system_slopes(work, &system), &all);
    for (size_t r = 0; r < part->outputs && job_ok(work); r++) {
        size_t own = w->first_output + r;
        for (size_t j = 0; j < all.slopes.cols; j++)
            dense_row(part->layer.slopes, r)[j] = dense_row(all.slopes, own)[j] / w->scales[r];
        double mean = sums.origin[all.slopes.cols + own] + sums.mean[all.slopes.cols + own];
        part->layer.intercepts[r] =
            (all.intercepts[own] - (rows.classes ? mean : w->centres[r])) / w->scales[r];
    }
    readout_fold(work, &part->layer, part->map);
    summary_free(&sums);
    readout_free(&all);
}

entrant fit_kernel(job *work, const workset *w, const embedding *space, dense effects,
                   bool on_effects) {
    const folds *split = &w->on.split;
    entrant fitted = {.part = {.kind = &SAMPLED_MEMBER, .outputs = effects.cols},
                      .held_out = scores_scratch(work, validated_rows(split), effects.cols),
                      .on_effects = on_effects};
    member *part = &fitted.part;
    scratch_mark mark = scratch_top(work);
    regression problem;
    set_up(work, w, space->points, effects, on_effects, &problem);
    plan chosen =
        job_ok(work) ? plan_kernel(work, w, &problem.tuned, w->on.seed + on_effects) : (plan){0};
    part->map = job_ok(work) ? draw_planned_map(work, &chosen, &chosen.resolved) : NULL;
    if (!part->map)
        return fitted;
    part->layer = readout_new(work, part->map, part->outputs);
    part->axes = coordinates_select(work, &space->axes, NULL, space->points.cols);
    fitted.alpha = fold_ridge_solve(work, part->map, &problem.rows, split, chosen.first_alpha,
                                    setting_is(w->set, PARAM_PRECISION, PRECISION_FLOAT32),
                                    &part->layer, fitted.held_out);
    fitted.optimism = FREE_SHARE * chosen.fitted_unknowns * (double)validated_rows(split) /
                      (double)w->rows.rows * (double)chosen.drawn.rows.rows / (double)w->rows.rows;
    scratch_release(work, mark);
    if (w->sampled && !on_effects && !loss_has_log_link(w->on.loss) && job_ok(work))
        refit_on_all(work, w, fitted.alpha, part);
    scratch_release(work, mark);
    return fitted;
}
