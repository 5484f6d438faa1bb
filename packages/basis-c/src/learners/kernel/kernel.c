/* Ridge on a Nyström map with a learnt metric, for smooth interactions among any of the variables.
 * A classifier's scores are least-squares ones, which a temperature turns into logits. */

#include <string.h>

#include "learners/kernel/patches.h"
#include "learners/kernel/regression.h"
#include "solvers/ridge.h"
#include "tuning/tuned_map.h"
#include "validation/calibration.h"
#include "validation/fold_ridge.h"

enum { MAX_COLUMN_SCALES = 1024, MIN_LANDMARKS = 64, GROUPED_METRIC_ROWS = 512 };
/* In fewer dimensions the metric is quick to learn, and more landmarks find detail that a trial
 * misses. */
enum { TRIAL_WIDTH = 16 };

enum {
    MIN_PATCHES = 4,               /* below their landmarks, one kernel costs little more */
    ROWS_PER_PATCHED_LANDMARK = 3, /* as in the widest single kernel of a table of 6000 rows */
    USUAL_LANDMARK_BYTES = 32,     /* which keeps the default's patches within half a megabyte */
};

/* This leaves the other members room within the effort's bytes. */
static const double MAX_LANDMARK_BYTES = 1e6;
/* The operations that a Gram matrix may cost. */
static const double GRAM_FLOPS = 1e12;
/* More rows than usual can show finer detail, if the metric's sample grows with them. */
static const double MAX_METRIC_GROWTH = 8;
/* A landmark is a blend of rows, so fitting every row of a small table takes more landmarks than it
 * has rows. */
static const double LANDMARKS_PER_ROW = 2, FEW_ROWS_LANDMARKS = 1024;
/* Under a log link, a row whose mean is near 0 would otherwise get a wild working target. */
static const double LEAST_CURVATURE = 0.02;
/* A prior holds back each unknown of a metric, so it is only this share of a degree of freedom. */
static const double FREE_SHARE = 0.5;
/* Where the metric explains this share of the variance, what a narrow kernel leaves is often detail
 * and not noise. */
static const double STRONG_SHARE = 0.5;
/* Predictions need only a few digits of the coefficients. */
static const double REFIT_ROUNDOFF = 1e-2;

typedef struct regression {
    dataset rows;
    dataset tuned;    /* the same, with classes in place of their indicators */
    dataset *by_fold; /* as fold_ridge.h has them */
} regression;

/* The residuals from `offsets`. Under any loss of a regressor but the squared error, they are those
 * of one Newton step from the effects, and so are the weights. */
static void find_targets(job *work, const folded_targets *on, dense effects, dense offsets,
                         dense targets, double *weights) {
    bool newton = !on->loss->is_quadratic && !loss_is_for_labels(on->loss);
    /* One step under a narrow knee would hardly leave the effects. */
    loss_kind loss = *on->loss;
    loss.knee = loss_is_robust(&loss) ? HUBER_LOSS.knee : 0;
    double *curvatures = scratch_doubles(work, targets.cols, 1);
    for (size_t i = 0; i < targets.rows && job_ok(work); i++) {
        double *row = dense_row(targets, i);
        loss_gradients(&loss, 1, targets.cols, dense_row(newton ? effects : offsets, i),
                       dense_row(on->targets, i), NULL, row, curvatures);
        double curvature = newton ? fmax(curvatures[0], LEAST_CURVATURE) : 1;
        weights[i] = on->weights[i] * curvature;
        if (newton)
            row[0] = row[0] / curvature + dense_row(effects, i)[0] - dense_row(offsets, i)[0];
    }
}

static void set_up(job *work, const learner_input *input, regression *made) {
    const training_set *w = input->set;
    dense points = input->space->points,
          targets = scores_scratch(work, points.rows, input->effects.cols);
    double *weights = scratch_doubles(work, points.rows, 1);
    find_targets(work, &w->on, input->effects, input->offsets, targets, weights);
    made->tuned = made->rows = regression_of(work, points, targets, weights);
    if (!w->rows.classes || input->on_effects)
        return;
    double *labels = scratch_doubles(work, points.rows, 1);
    for (size_t i = 0; i < points.rows && labels; i++)
        labels[i] = w->rows.classes[dataset_class(&w->rows, i)];
    made->tuned.y = regression_matrix(work, dense_of(labels, points.rows, 1));
    made->tuned.classes = w->rows.classes;
    made->tuned.outputs = w->rows.outputs;
}

/* Whether any of the coordinates is made from targets. */
static bool reads_targets(const encoding *space, const size_t *kept, size_t count) {
    for (size_t j = 0; j < count; j++)
        if (space->by_fold[kept ? kept[j] : j])
            return true;
    return false;
}

/* Keeps only the coordinates that are listed. With one validated fold, its own coordinates serve
 * the final fit too, so that both share one Gram matrix. */
static void narrow(job *work, const learner_input *input, regression *problem, const size_t *kept,
                   size_t count) {
    const folds *split = &input->set->on.split;
    problem->rows.inputs = count;
    problem->rows.encoder = encoding_view(work, input->space, split,
                                          split->validated > 1 ? split->validated : 0, kept, count);
    if (split->validated == 1 || !reads_targets(input->space, kept, count))
        return;
    problem->by_fold = scratch_new(work, split->validated, 1, sizeof(dataset));
    for (size_t f = 0; f < split->validated && job_ok(work); f++) {
        problem->by_fold[f] = problem->rows;
        problem->by_fold[f].encoder = encoding_view(work, input->space, split, f, kept, count);
    }
}

/* A patch might lie within one group, and would then have nothing to predict it from. Its window
 * also needs coordinates that are the same for every validated fold. */
static bool is_patched(const learner_input *input, double width) {
    const training_set *w = input->set;
    double rows = (double)(w->rows.rows - validated_rows(&w->on.split));
    return !w->on.split.groups &&
           (w->on.split.validated == 1 ||
            !reads_targets(input->space, NULL, input->space->points.cols)) &&
           fmin(width, rows) >= (double)(MIN_PATCHES * w->effort->patch_landmarks);
}

static double landmark_bytes(const training_set *w, const dataset *rows,
                             const metric_choice *found) {
    double bytes = sizeof(double) * (double)w->on.targets.cols;
    for (size_t j = 0; j < rows->inputs; j++)
        bytes += found->metric.warps[j].gain != 0;
    return bytes;
}

/* Landmarks that take more bytes than usual are fewer, so that the file stays as small. */
static double most_patched(const training_set *w, const dataset *rows, const metric_choice *found) {
    return fmax(w->effort->max_patched_landmarks *
                    fmin(1, USUAL_LANDMARK_BYTES / landmark_bytes(w, rows, found)),
                (double)(MIN_PATCHES * w->effort->patch_landmarks));
}

/* One kernel as wide as the signal can use, or else a narrow one and its patches. */
static double count_landmarks(const learner_input *input, const dataset *inputs,
                              const metric_choice *found, double useful) {
    const training_set *w = input->set;
    double rows = (double)w->rows.rows, all_rows = (double)w->all_rows->rows;
    double most = fmax(rows, fmin(LANDMARKS_PER_ROW * rows, FEW_ROWS_LANDMARKS));
    if (setting_given(w->set, PARAM_N_COMPONENTS))
        return fmin(w->set->values[PARAM_N_COMPONENTS], most);
    double patched =
        fmin(fmin(useful, rows / ROWS_PER_PATCHED_LANDMARK), most_patched(w, inputs, found));
    if (is_patched(input, patched))
        return patched - fmod(patched, (double)w->effort->patch_landmarks);
    most = fmin(most,
                fmax(MIN_LANDMARKS, floor(MAX_LANDMARK_BYTES / landmark_bytes(w, inputs, found))));
    return fmin(affordable_width(useful, MIN_LANDMARKS, all_rows, GRAM_FLOPS),
                fmin(most, w->effort->max_landmarks));
}

static map_tuning tune_kernel(job *work, const learner_input *input, const dataset *rows,
                              bool *too_small) {
    const training_set *w = input->set;
    const folds *split = &w->on.split;
    map_tuning chosen = {.resolved = *w->set, .given_rows = rows, .rows = *rows};
    chosen.resolved.values[PARAM_METHOD] = METHOD_NYSTROM;
    metric_choice found =
        tune_metric(work, &chosen,
                    (metric_request){
                        .together = {split->groups, split->group_count, .alike = split->alike},
                        .seed = (double)(w->on.seed + input->on_effects),
                        .most_rows = w->effort->metric_rows,
                        .growth = fmax(1, fmin((double)rows->rows / USUAL_ROWS, MAX_METRIC_GROWTH)),
                        .bends = true,
                        .kernels = ALL_KERNELS,
                        .scope = rows->inputs > MAX_COLUMN_SCALES ? SCOPE_SHARED : w->effort->scope,
                        .alpha = NAN,
                        .grouped_rows = GROUPED_METRIC_ROWS});
    if (!job_ok(work))
        return chosen;
    double useful = useful_width(&found, (double)w->all_rows->rows, w->effort->units_per_freedom);
    double width = count_landmarks(input, rows, &found, useful);
    chosen.resolved.values[PARAM_N_COMPONENTS] = width;
    *too_small = found.explained > STRONG_SHARE && width < useful;
    return chosen;
}

/* Lists the coordinates that the metric uses, and takes the others out of the plan. */
static size_t drop_ignored(map_tuning *chosen, size_t *kept) {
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

static const basis_matrix *all_targets(job *work, const training_set *w, const effect_sum *lines) {
    const dataset *rows = w->all_rows;
    dense targets = scores_scratch(work, rows->x->rows, w->on.targets.cols);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++)
        regression_targets(w, lines, i, dense_row(targets, dataset_source_row(rows, i)));
    return regression_matrix(work, targets);
}

/* The training set is a sample, so the readout is fitted again on every row, read in place. */
static void refit_on_all(job *work, const training_set *w, const effect_sum *lines, double alpha,
                         map_state *part) {
    dataset rows = map_view(part, w->all_rows);
    size_t outputs = w->on.targets.cols;
    size_t first = rows.classes ? w->first_output : 0;
    if (!rows.classes) {
        rows.y = all_targets(work, w, lines);
        rows.outputs = outputs;
    }
    summary sums = {0};
    readout all = readout_new(work, part->map, rows.outputs);
    part->map->jitter *= (double)rows.rows / (double)w->rows.rows;
    ridge_system system = ridge_prepare(work, part->map, &rows, alpha / regression_weight_factor(w),
                                        REFIT_ROUNDOFF, &sums);
    ridge_system_assign(work, &system, ridge_system_slopes(work, &system), &all);
    for (size_t r = 0; r < outputs && job_ok(work); r++) {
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

/* A kernel whose landmarks are drawn, and whose readout is still to be fitted. */
typedef struct drawn_kernel {
    feature_map *map;
    size_t *coordinates; /* those of the encoding that it uses */
    double alpha, optimism;
    size_t patched; /* the landmarks that are left for patches */
    bool too_small;
} drawn_kernel;

/* Learns the metric, and draws the map on the coordinates that it uses. */
static void draw_kernel(job *work, const learner_input *input, regression *problem,
                        drawn_kernel *drawn) {
    const training_set *w = input->set;
    map_tuning chosen = tune_kernel(work, input, &problem->tuned, &drawn->too_small);
    if (!job_ok(work))
        return;
    size_t width = setting_size(&chosen.resolved, PARAM_N_COMPONENTS);
    drawn->patched = is_patched(input, (double)width) ? width - w->effort->patch_landmarks : 0;
    chosen.resolved.values[PARAM_N_COMPONENTS] -= (double)drawn->patched;
    size_t count = drop_ignored(&chosen, drawn->coordinates);
    narrow(work, input, problem, drawn->coordinates, count);
    chosen.rows.encoder = chosen.drawn.rows.encoder = chosen.drawn.pool.encoder =
        problem->rows.encoder;
    drawn->map = job_ok(work) ? draw_tuned_map(work, &chosen, &chosen.resolved) : NULL;
    drawn->alpha = chosen.first_alpha;
    double rows = (double)w->rows.rows;
    drawn->optimism = FREE_SHARE * chosen.fitted_unknowns * (double)validated_rows(&w->on.split) /
                      rows * (double)chosen.drawn.rows.rows / rows;
}

static base_model fit(job *work, const learner_input *input) {
    const training_set *w = input->set;
    const drawn_kernel *earlier = input->restart;
    base_model fitted = base_model_new(work, &KERNEL_MEMBER, w);
    drawn_kernel *drawn = scratch_new(work, 1, 1, sizeof *drawn);
    size_t *used = scratch_new(work, input->space->points.cols, 1, sizeof *used);
    scratch_mark mark = scratch_top(work);
    regression problem = {0};
    set_up(work, input, &problem);
    if (!job_ok(work))
        return fitted;
    if (earlier) {
        *drawn = *earlier;
        drawn->map = map_copy(work, earlier->map);
        drawn->patched = 0;
        narrow(work, input, &problem, drawn->coordinates, earlier->map->inputs);
    } else {
        drawn->coordinates = used;
        draw_kernel(work, input, &problem, drawn);
    }
    map_state *part = fitted.members.members->state;
    part->map = drawn->map;
    if (!job_ok(work))
        return fitted;
    part->layer = readout_new(work, part->map, fitted.held_out.cols);
    part->axes =
        coordinates_select(work, &input->space->axes, drawn->coordinates, part->map->inputs);
    bool all_rows =
        w->sampled && !input->on_effects && (w->on.loss->is_quadratic || w->rows.classes);
    if (drawn->patched)
        drawn->alpha = fit_patches(work, input, &problem.rows, drawn->alpha, drawn->patched,
                                   all_rows, &fitted);
    else
        drawn->alpha =
            fold_ridge_solve(work,
                             (fold_ridge){part->map, &problem.rows, &w->on.split, drawn->alpha,
                                          ALPHA_ESTIMATED, wants_float32(w), problem.by_fold, NULL},
                             &part->layer, fitted.held_out);
    scratch_release(work, mark);
    if (all_rows && !drawn->patched && job_ok(work))
        refit_on_all(work, w, input->lines, drawn->alpha, part);
    scratch_release(work, mark);
    if (!job_ok(work))
        return fitted;
    if (loss_is_for_labels(w->on.loss))
        base_model_scale(work, &fitted,
                         calibration_temperature(work, &w->on, input->offsets, fitted.held_out));
    fitted.landmarks = sum_units(&fitted.members);
    fitted.values = (double)(fitted.landmarks * part->map->depth);
    fitted.optimism = drawn->optimism;
    fitted.noise_ratio = drawn->alpha;
    fitted.too_small = drawn->too_small;
    fitted.restart = drawn;
    return fitted;
}

/* Under constraints, the first kernel is on the effects already. */
static bool second_applies(const training_set *w) {
    return w->effort->others_on_effects && !w->rows.directions;
}

static bool wide_applies(const training_set *w) {
    return w->effort->wide_kernel && has_weak_variables(w);
}

const learner KERNEL_LEARNER = {"kernel", .max_outputs = SIZE_MAX, .fit = fit,
                                .trial_width = TRIAL_WIDTH};
const learner KERNEL_ON_EFFECTS_LEARNER = {"kernel_on_effects", .on_effects = true,
                                           .max_outputs = SIZE_MAX, second_applies, fit};
const learner WIDE_KERNEL_LEARNER = {"wide_kernel", .sees = WITH_WEAK, .max_outputs = SIZE_MAX,
                                     wide_applies, fit};
