/* The narrow kernel g is fitted without the validated rows. Each window p then gets a kernel f_p of
 * its own landmarks, fitted to y − g on the rows in it, and the score is
 *
 *     g + Σ share_p·f_p.
 *
 * Few rows lie in two windows. So n rows cost about 2·n·m² operations for patches of m landmarks,
 * however many the patches are, where one kernel with all their M landmarks would cost n·M².
 */
#include "learners/kernel/patches.h"

#include "base/parallel.h"
#include "learners/kernel/regression.h"
#include "learners/kernel/windows.h"
#include "maps/draw.h"
#include "validation/fold_ridge.h"

/* The share of its rows on which the narrow kernel's alpha is judged. */
static const double JUDGING_SHARE = 0.1;

/* The rows with, as their targets, what the narrow kernel leaves of them. Its scores for the first
 * rows go to `kept`. */
static dataset residuals_of(job *work, const map_state *narrow, const dataset *rows, dense kept) {
    dense left = scores_scratch(work, rows->rows, rows->outputs);
    double *targets = scratch_doubles(work, rows->outputs, 1);
    readout_score_rows(work, &narrow->layer, narrow->map, rows, 0, left);
    if (job_ok(work))
        dense_assign(kept, as_is(left));
    for (size_t i = 0; i < rows->rows && job_ok(work); i++) {
        dataset_targets(rows, i, targets);
        for (size_t r = 0; r < left.cols; r++)
            dense_row(left, i)[r] = targets[r] - dense_row(left, i)[r];
    }
    dataset residuals = *rows;
    residuals.y = regression_matrix(work, left);
    return residuals;
}

typedef struct patchwork {
    const training_set *w;
    const map_state *narrow;
    const member *patches;
    size_t count;
    double alpha;
    dataset residuals;
    size_t landmarks;
    dense *held_out; /* per patch, for the validated rows in its window */
    double *alphas;
    const effect_sum *lines;
    double weight_factor;
} patchwork;

static folds folds_within(folds split, const size_t *inside, size_t count) {
    for (size_t f = 0, i = 0; f <= split.count; f++) {
        while (i < count && inside[i] < split.start[f])
            i++;
        split.start[f] = i;
    }
    return split;
}

static feature_map *draw_patch(job *work, const patchwork *all, const dataset *rows, size_t index) {
    const feature_map *narrow = all->narrow->map;
    size_t count = all->count;
    settings set = *all->w->set;
    set.values[PARAM_METHOD] = METHOD_NYSTROM;
    set.values[PARAM_KERNEL] = narrow->kernel;
    set.values[PARAM_GAMMA] = narrow->gamma;
    set.values[PARAM_N_COMPONENTS] = (double)(part_start(all->landmarks, count, index + 1) -
                                              part_start(all->landmarks, count, index));
    /* Other draws than the narrow kernel's, so that no two blends have the same shares. */
    set.secret += index + 1;
    return map_draw(work, &set, &narrow->metric, rows, rows);
}

static void fit_patch(job *worker, void *context, size_t index) {
    const patchwork *all = context;
    map_state *patch = all->patches[index].state;
    size_t *inside = scratch_uninitialised(worker, all->residuals.rows, 1, sizeof *inside);
    if (!inside)
        return;
    size_t count = window_rows(&patch->within, &all->residuals, 0, all->residuals.rows, inside);
    dataset rows = dataset_subset(worker, &all->residuals, inside, count, NULL);
    patch->map = job_ok(worker) ? draw_patch(worker, all, &rows, index) : NULL;
    if (!patch->map)
        return;
    patch->layer = readout_new(worker, patch->map, all->residuals.outputs);
    folds split = folds_within(all->w->on.split, inside, count);
    all->alphas[index] =
        fold_ridge_solve(worker,
                         (fold_ridge){patch->map, &rows, &split, all->alpha, ALPHA_ESTIMATED,
                                      .float32 = wants_float32(all->w)},
                         &patch->layer, all->held_out[index]);
}

static void refit_patch(job *worker, void *context, size_t index) {
    const patchwork *all = context;
    map_state *patch = all->patches[index].state;
    const dataset *whole = all->w->all_rows;
    dataset view = map_view(patch, whole);
    size_t *inside = scratch_uninitialised(worker, whole->rows, 1, sizeof *inside);
    size_t count = inside ? window_rows(&patch->within, &view, 0, whole->rows, inside) : 0;
    dense points = scores_scratch(worker, count, view.inputs);
    dense targets = scores_scratch(worker, count, all->residuals.outputs);
    double *weights = scratch_doubles(worker, count, 1);
    for (size_t i = 0; i < count && job_continues(worker, i); i++) {
        dataset_inputs(&view, inside[i], dense_row(points, i));
        regression_targets(all->w, all->lines, inside[i], dense_row(targets, i));
        weights[i] = all->weight_factor * dataset_weight(whole, inside[i]);
    }
    dataset rows = regression_of(worker, points, targets, weights);
    rows = residuals_of(worker, all->narrow, &rows, (dense){0});
    if (job_ok(worker))
        fold_ridge_solve(worker,
                         (fold_ridge){patch->map, &rows, &(folds){0}, all->alphas[index],
                                      ALPHA_ESTIMATED, .float32 = wants_float32(all->w)},
                         &patch->layer, (dense){0});
}

static double fit_narrow(job *work, const training_set *w, const dataset *rows, double alpha,
                         map_state *narrow) {
    scratch_mark mark = scratch_top(work);
    size_t first = validated_rows(&w->on.split), count = rows->rows - first;
    dataset rest = dataset_range(work, rows, first, count);
    folds split = {2, {0, (size_t)(JUDGING_SHARE * (double)count), count}, .validated = 1};
    dense unused = scores_scratch(work, validated_rows(&split), rows->outputs);
    if (job_ok(work))
        alpha = fold_ridge_solve(work,
                                 (fold_ridge){narrow->map, &rest, &split, alpha, ALPHA_ESTIMATED,
                                              .float32 = wants_float32(w)},
                                 &narrow->layer, unused);
    scratch_release(work, mark);
    return alpha;
}

static void add_windows(job *work, const dataset *rows, size_t wanted, member_sum *members) {
    const map_state *narrow = members->members->state;
    window windows[MAX_PATCHES];
    size_t count = cut_windows(work, rows, &narrow->map->metric, wanted, windows);
    for (size_t p = 0; p < count && job_ok(work); p++) {
        member patch = member_new(work, &PATCH_MEMBER, rows->outputs);
        if (patch.kind)
            *(map_state *)patch.state =
                (map_state){coordinates_copy(work, &narrow->axes), .within = windows[p]};
        sum_append(work, members, &patch);
    }
}

double fit_patches(job *work, const learner_input *input, const dataset *rows, double alpha,
                   size_t landmarks, bool all_rows, base_model *fitted) {
    const training_set *w = input->set;
    scratch_mark mark = scratch_top(work);
    dense held_out = fitted->held_out;
    map_state *narrow = fitted->members.members->state;
    alpha = fit_narrow(work, w, rows, alpha, narrow);
    add_windows(work, rows, min_size(divide_up(landmarks, w->effort->patch_landmarks), MAX_PATCHES),
                &fitted->members);
    size_t count = fitted->members.count - 1;
    patchwork all = {w,
                     narrow,
                     fitted->members.members + 1,
                     count,
                     alpha,
                     residuals_of(work, narrow, rows, held_out),
                     landmarks,
                     scratch_new(work, count, 1, sizeof(dense)),
                     scratch_doubles(work, count, 1),
                     input->lines,
                     all_rows ? regression_weight_factor(w) : 1};
    size_t *inside = scratch_uninitialised(work, held_out.rows, 1, sizeof *inside);
    for (size_t p = 0; p < count && job_ok(work); p++)
        all.held_out[p] = scores_scratch(
            work,
            window_rows(&map_state_of(&all.patches[p])->within, rows, 0, held_out.rows, inside),
            held_out.cols);
    double flops = (double)rows->rows * pow((double)w->effort->patch_landmarks, 2);
    parallel_for(work, count, flops, fit_patch, &all);
    for (size_t p = 0; p < count && job_ok(work); p++) {
        const window *within = &map_state_of(&all.patches[p])->within;
        for (size_t i = 0, found = window_rows(within, rows, 0, held_out.rows, inside); i < found;
             i++)
            kernels_f64()->add_scaled(dense_row(held_out, inside[i]),
                                      window_share(within, rows, inside[i]),
                                      dense_row(all.held_out[p], i), held_out.cols);
    }
    if (all_rows)
        parallel_for(work, count, flops, refit_patch, &all);
    scratch_release(work, mark);
    return alpha;
}
