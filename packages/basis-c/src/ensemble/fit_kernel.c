#include "ensemble/fit_kernel.h"

#include <string.h>

#include "ensemble/fit_patches.h"
#include "ensemble/regression.h"
#include "solvers/fold_ridge.h"
#include "solvers/ridge.h"
#include "tuning/columns.h"
#include "tuning/planned_map.h"

enum { MIN_METRIC_ROWS = 512, MAX_COLUMN_SCALES = 1024, MIN_LANDMARKS = 64 };

enum {
    MIN_PATCHES = 4,               /* below their landmarks, one kernel costs little more */
    ROWS_PER_PATCHED_LANDMARK = 3, /* as in the widest single kernel of a table of 6000 rows */
    USUAL_LANDMARK_BYTES = 32,     /* which keeps the default's patches within half a megabyte */
};

/* The values that the metric's sample may hold, and the operations that a Gram matrix may cost. */
static const double SAMPLE_VALUES = 4e5, GRAM_FLOPS = 1e12, LARGE_TABLE_LANDMARKS = 1024;
/* More rows than usual can show finer detail, if the metric's sample grows with them. */
static const double MAX_METRIC_GROWTH = 8;
/* Landmarks per effective degree of freedom that the metric's search found. */
static const double LEAST_UNITS_PER_FREEDOM = 1.5;
/* A landmark is a blend of rows, so fitting every row of a small table takes more landmarks than it
 * has rows. */
static const double LANDMARKS_PER_ROW = 2, FEW_ROWS_LANDMARKS = 1024;
/* Under a log link, a row whose mean is near 0 would otherwise get a wild working target. */
static const double LEAST_CURVATURE = 0.02;
/* A prior holds back each unknown of a metric, so it is only this share of a degree of freedom. */
static const double FREE_SHARE = 0.5;
/* Predictions need only a few digits of the coefficients. */
static const double REFIT_ROUNDOFF = 1e-2;

typedef struct regression {
    dataset rows;
    dataset tuned; /* the same, with classes in place of their indicators */
} regression;

/* The residuals from `offsets`. Under a log link they are those of one Newton step from the
 * effects, and so are the weights. */
static void find_targets(job *work, const folded_targets *on, dense effects, dense offsets,
                         dense targets, double *weights) {
    bool newton = loss_has_log_link(on->loss);
    double *curvatures = scratch_doubles(work, targets.cols, 1);
    for (size_t i = 0; i < targets.rows && job_ok(work); i++) {
        double *row = dense_row(targets, i);
        loss_slopes(on->loss, targets.cols, dense_row(newton ? effects : offsets, i),
                    dense_row(on->targets, i), row, curvatures);
        double curvature = newton ? fmax(curvatures[0], LEAST_CURVATURE) : 1;
        weights[i] = on->weights[i] * curvature;
        if (newton)
            row[0] = row[0] / curvature + dense_row(effects, i)[0] - dense_row(offsets, i)[0];
    }
}

static void set_up(job *work, const workset *w, dense points, const groundwork *under,
                   bool on_effects, regression *made) {
    dense targets = scores_scratch(work, points.rows, under->effects.cols);
    double *weights = scratch_doubles(work, points.rows, 1);
    find_targets(work, &w->on, under->effects, on_effects ? under->effects : under->trends, targets,
                 weights);
    made->tuned = made->rows = regression_of(work, points, targets, weights);
    if (!w->rows.classes || on_effects)
        return;
    double *labels = scratch_doubles(work, points.rows, 1);
    for (size_t i = 0; i < points.rows && labels; i++)
        labels[i] = w->rows.classes[dataset_class(&w->rows, i)];
    made->tuned.y = regression_matrix(work, dense_of(labels, points.rows, 1));
    made->tuned.classes = w->rows.classes;
    made->tuned.outputs = w->rows.outputs;
}

/* Keeps only the coordinates that are listed. */
static void narrow(job *work, regression *problem, dense points, const size_t *kept, size_t count) {
    dense chosen = dense_of(scratch_doubles(work, points.rows, count), points.rows, count);
    for (size_t i = 0; i < points.rows && chosen.at; i++)
        for (size_t j = 0; j < count; j++)
            dense_row(chosen, i)[j] = dense_row(points, i)[kept[j]];
    problem->rows.x = problem->tuned.x = regression_matrix(work, chosen);
    problem->rows.inputs = problem->tuned.inputs = count;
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

/* A patch might lie within one group, and would then have nothing to predict it from. */
static bool is_patched(const workset *w, double width) {
    double rows = (double)(w->rows.rows - validated_rows(&w->on.split));
    return !w->on.split.groups &&
           fmin(width, rows) >= (double)(MIN_PATCHES * w->effort->patch_landmarks);
}

/* Landmarks that take more bytes than usual are fewer, so that the file stays as small. */
static double most_patched(const workset *w, const dataset *rows, const metric_choice *found) {
    double bytes = sizeof(double) * (double)w->on.targets.cols;
    for (size_t j = 0; j < rows->inputs; j++)
        bytes += found->metric.warps[j].gain != 0;
    return fmax(w->effort->max_patched_landmarks * fmin(1, USUAL_LANDMARK_BYTES / bytes),
                (double)(MIN_PATCHES * w->effort->patch_landmarks));
}

/* As wide as the signal can use: detail that noise hides needs no landmarks. More rows support more
 * coefficients, though not in proportion. */
static double choose_width(const workset *w, const sample *drawn, const metric_choice *found) {
    double rows = (double)w->rows.rows, all_rows = (double)w->all_rows->rows;
    double most = fmax(rows, fmin(LANDMARKS_PER_ROW * rows, FEW_ROWS_LANDMARKS));
    if (setting_given(w->set, PARAM_N_COMPONENTS))
        return fmin(w->set->values[PARAM_N_COMPONENTS], most);
    double per_freedom =
        fmax(LEAST_UNITS_PER_FREEDOM, w->effort->units_per_freedom * pow(found->explained, 2));
    double useful = per_freedom * found->freedom * sqrt(all_rows / (double)drawn->rows.rows);
    double patched =
        fmin(fmin(useful, rows / ROWS_PER_PATCHED_LANDMARK), most_patched(w, &drawn->rows, found));
    if (is_patched(w, patched))
        return patched - fmod(patched, (double)w->effort->patch_landmarks);
    double affordable = fmax(sqrt(GRAM_FLOPS / all_rows), LARGE_TABLE_LANDMARKS);
    return fmin(16 * ceil(fmin(fmax(useful, MIN_LANDMARKS), affordable) / 16),
                fmin(most, w->effort->max_landmarks));
}

static plan plan_kernel(job *work, const workset *w, const dataset *rows, uint64_t seed) {
    const effort *how = w->effort;
    plan chosen = {.resolved = *w->set, .given_rows = rows, .rows = *rows};
    double growth = fmax(1, fmin((double)rows->rows / USUAL_ROWS, MAX_METRIC_GROWTH));
    size_t most = (size_t)(growth * (double)how->metric_rows);
    size_t seen = (size_t)(growth * SAMPLE_VALUES / (double)(rows->inputs + rows->outputs));
    seen = min_size(max_size(seen, MIN_METRIC_ROWS), most);
    chosen.drawn = sample_draw(work, rows, (double)seed, seen, most / 2);
    dataset thinned = few_per_group(work, &w->on.split, rows);
    sample drawn = thinned.rows < rows->rows
                       ? sample_draw(work, &thinned, (double)seed, seen, most / 2)
                       : chosen.drawn;
    if (!job_ok(work))
        return chosen;
    study on = study_new(work, &drawn, standard_warps(work, &chosen.drawn.rows, true), NAN);
    metric_choice found = search_metric(
        work, &on, ALL_KERNELS, rows->inputs > MAX_COLUMN_SCALES ? SCOPE_SHARED : how->scope);
    if (!job_ok(work))
        return chosen;
    chosen.metric = found.metric;
    chosen.first_alpha = found.noise * drawn.typical_weight;
    chosen.fitted_unknowns = found.fitted_unknowns;
    chosen.resolved.values[PARAM_METHOD] = METHOD_NYSTROM;
    chosen.resolved.values[PARAM_KERNEL] = found.kernel;
    chosen.resolved.values[PARAM_GAMMA] = found.gamma;
    chosen.resolved.values[PARAM_N_COMPONENTS] = choose_width(w, &drawn, &found);
    return chosen;
}

/* Lists the coordinates that the metric uses, and takes the others out of the plan. */
static size_t drop_ignored(plan *chosen, size_t *kept) {
    input_metric *metric = &chosen->metric;
    size_t count = 0;
    for (size_t j = 0; j < chosen->rows.inputs; j++) {
        if (metric->warps[j].gain == 0 && (count || j + 1 < chosen->rows.inputs))
            continue;
        metric->warps[count] = metric->warps[j];
        for (size_t l = 0; l < metric->mixing.cols; l++)
            dense_row(metric->mixing, count)[l] = dense_row(metric->mixing, j)[l];
        kept[count++] = j;
    }
    metric->mixing.rows = metric->mixing.at ? count : 0;
    chosen->rows.inputs = chosen->drawn.rows.inputs = chosen->drawn.pool.inputs = count;
    return count;
}

static const basis_matrix *all_targets(job *work, const workset *w, const effect_sum *lines) {
    const dataset *rows = w->all_rows;
    dense targets = scores_scratch(work, rows->x->rows, w->on.targets.cols);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++)
        regression_targets(w, lines, i, dense_row(targets, dataset_source_row(rows, i)));
    return regression_matrix(work, targets);
}

/* The workset is a sample, so the readout is fitted again on every row, read in place. */
static void refit_on_all(job *work, const workset *w, const effect_sum *lines, double alpha,
                         member *part) {
    dataset rows = member_view(part, w->all_rows);
    size_t first = rows.classes ? w->first_output : 0;
    if (!rows.classes) {
        rows.y = all_targets(work, w, lines);
        rows.outputs = part->outputs;
    }
    summary sums = {0};
    readout all = readout_new(work, part->map, rows.outputs);
    part->map->jitter *= (double)rows.rows / (double)w->rows.rows;
    ridge_system system = ridge_prepare(work, part->map, &rows, alpha / regression_weight_factor(w),
                                        REFIT_ROUNDOFF, &sums);
    ridge_system_assign(work, &system, ridge_system_slopes(work, &system), &all);
    for (size_t r = 0; r < part->outputs && job_ok(work); r++) {
        size_t own = first + r, width = all.slopes.cols;
        memcpy(dense_row(part->layer.slopes, r), dense_row(all.slopes, own),
               width * sizeof(double));
        double frequency = rows.classes ? sums.origin[width + own] + sums.mean[width + own] : 0;
        part->layer.intercepts[r] = all.intercepts[own] - frequency;
    }
    readout_fold(work, &part->layer, part->map);
    summary_free(&sums);
    readout_free(&all);
}

/* Learns the metric, and draws the map on the coordinates that it uses. Returns the number of
 * landmarks that are left for patches. */
static size_t draw_kernel(job *work, const workset *w, dense points, regression *problem,
                          entrant *fitted) {
    plan chosen = plan_kernel(work, w, &problem->tuned, w->on.seed + fitted->on_effects);
    if (!job_ok(work))
        return 0;
    size_t width = setting_size(&chosen.resolved, PARAM_N_COMPONENTS);
    size_t patched = is_patched(w, (double)width) ? width - w->effort->patch_landmarks : 0;
    chosen.resolved.values[PARAM_N_COMPONENTS] -= (double)patched;
    size_t count = drop_ignored(&chosen, fitted->coordinates);
    if (count < points.cols)
        narrow(work, problem, points, fitted->coordinates, count);
    chosen.rows.x = chosen.drawn.rows.x = chosen.drawn.pool.x = problem->rows.x;
    fitted->part.map = job_ok(work) ? draw_planned_map(work, &chosen, &chosen.resolved) : NULL;
    fitted->alpha = chosen.first_alpha;
    double rows = (double)w->rows.rows;
    fitted->optimism = FREE_SHARE * chosen.fitted_unknowns * (double)fitted->held_out.rows / rows *
                       (double)chosen.drawn.rows.rows / rows;
    return patched;
}

entrant fit_kernel(job *work, const workset *w, const embedding *space, const groundwork *under,
                   bool on_effects, const entrant *earlier) {
    const folds *split = &w->on.split;
    size_t outputs = w->on.targets.cols;
    entrant fitted = {.part = {.kind = &MAP_MEMBER, .outputs = outputs},
                      .held_out = scores_scratch(work, validated_rows(split), outputs),
                      .coordinates = earlier
                                         ? earlier->coordinates
                                         : scratch_new(work, space->points.cols, 1, sizeof(size_t)),
                      .on_effects = on_effects};
    member *part = &fitted.part;
    scratch_mark mark = scratch_top(work);
    regression problem;
    size_t patched = 0;
    set_up(work, w, space->points, under, on_effects, &problem);
    if (earlier) {
        part->map = map_copy(work, earlier->part.map);
        fitted.alpha = earlier->alpha;
        fitted.optimism = earlier->optimism;
        narrow(work, &problem, space->points, fitted.coordinates, earlier->part.map->inputs);
    } else if (job_ok(work)) {
        patched = draw_kernel(work, w, space->points, &problem, &fitted);
    }
    if (!job_ok(work))
        return fitted;
    part->layer = readout_new(work, part->map, outputs);
    part->axes = coordinates_select(work, &space->axes, fitted.coordinates, part->map->inputs);
    bool all_rows = w->sampled && !on_effects && !loss_has_log_link(w->on.loss);
    if (patched)
        fit_patches(work, w, &problem.rows, patched, all_rows, under->lines, &fitted);
    else
        fitted.alpha = fold_ridge_solve(work, part->map, &problem.rows, split, fitted.alpha,
                                        setting_is(w->set, PARAM_PRECISION, PRECISION_FLOAT32),
                                        &part->layer, fitted.held_out);
    scratch_release(work, mark);
    if (all_rows && !patched && job_ok(work))
        refit_on_all(work, w, under->lines, fitted.alpha, part);
    scratch_release(work, mark);
    return fitted;
}
