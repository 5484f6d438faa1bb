#include "tuning/map_tuning.h"

#include "tuning/columns.h"
#include "tuning/metric_search.h"
#include "tuning/tuned_map.h"
#include "validation/copies.h"
#include "validation/left_out.h"

enum { MIN_METRIC_ROWS = 512, MAX_METRIC_ROWS = 4096, MAX_BANDWIDTH_STEPS = 4 };
enum { MIN_TUNING_ROWS = 30 };
/* One map has no other member to fall back on if its metric learns the groups, so it sees the
 * fewest rows that will do. */
enum { GROUPED_ROWS = 128 };

/* The values that the seen rows may hold, and the operations that the final Gram matrix may cost.
 */
static const double SAMPLE_VALUES = 4e5, FIT_FLOPS = 2e11;
static const double MIN_WIDTH = 256, LARGE_TABLE_WIDTH = 1024, MAX_WIDTH = 2048;
static const double TRANSFORMER_WIDTH = 256, TRIAL_WIDTH = 512;
/* A map gets these units per effective degree of freedom that tuning found, and fewer the more
 * of y is noise. Tuning sees only a
 * sample, and may miss detail that all the rows support, so the rows set a least width too. */
static const double UNITS_PER_FREEDOM = 6, LEAST_UNITS_PER_FREEDOM = 1.5, MAX_ROWS_PER_UNIT = 200;
/* The ratios between trial bandwidths. Gamma goes as the square of a scale, so both are the same
 * step in length. A step is kept if it brings the error below this share. */
static const double SCALE_RATIO = 1.7, GAMMA_RATIO = 3, BANDWIDTH_GAIN = 0.99;

static bool is_swim(const settings *set) {
    return setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM);
}

/* Resolves method "auto" to one that uses every setting that the caller gave. */
static map_method choose_method(const settings *set, bool enough_landmarks) {
    if (setting_given(set, PARAM_METHOD))
        return (map_method)setting_size(set, PARAM_METHOD);
    if (setting_given(set, PARAM_SCALE) || is_swim(set) ||
        !setting_is(set, PARAM_ACTIVATION, ACTIVATION_TANH))
        return METHOD_RVFL;
    /* A transformer's width should not depend on its rows. */
    return setting_given(set, PARAM_KERNEL) || (enough_landmarks && set->kind != BASIS_TRANSFORMER)
               ? METHOD_NYSTROM
               : METHOD_RFF;
}

static bool needs_metric(const settings *set) {
    return !setting_given(set, is_network(set) ? PARAM_SCALE : PARAM_GAMMA);
}

bool needs_tuning(const settings *given) {
    settings set = *given;
    set.values[PARAM_METHOD] = choose_method(given, true);
    return needs_metric(&set) ||
           (set.kind != BASIS_TRANSFORMER && !setting_given(&set, PARAM_ALPHA));
}

bool tuning_check_first_rows(job *work, const settings *set, const dataset *rows,
                             double total_rows) {
    bool calibrated = set->kind == BASIS_CLASSIFIER && !setting_given(set, PARAM_READOUT);
    bool nystrom = choose_method(set, false) == METHOD_NYSTROM;
    double count = (double)rows->rows;
    if (count == total_rows)
        return true;
    if ((needs_tuning(set) || calibrated) && count < MIN_TUNING_ROWS)
        return job_reject(work,
                          "the first batch has %zu rows, too few to choose "
                          "automatic settings from; give at least %d, or set "
                          "method, gamma or scale, alpha and readout",
                          rows->rows, MIN_TUNING_ROWS);
    double wanted = nystrom && setting_given(set, PARAM_N_COMPONENTS)
                        ? set->values[PARAM_N_COMPONENTS]
                    : nystrom || is_swim(set) ? MIN_TUNING_ROWS
                                              : 1;
    return count >= wanted || job_reject(work,
                                         "the first batch has %zu rows, too few to draw the map "
                                         "from; give at least %.0f",
                                         rows->rows, wanted);
}

/* More rows support more coefficients, though not in proportion. */
double useful_width(const metric_choice *found, double rows, double units_per_freedom) {
    return fmax(LEAST_UNITS_PER_FREEDOM, units_per_freedom * pow(found->explained, 2)) *
           found->freedom * sqrt(rows / (double)found->rows);
}

double affordable_width(double useful, double least, double rows, double flops) {
    return 16 * ceil(fmin(fmax(useful, least), fmax(sqrt(flops / rows), LARGE_TABLE_WIDTH)) / 16);
}

/* A stream's later rows are unknown, so it gets the width of a large table. */
static double width_of_one_map(const settings *set, double rows, double total_rows, double useful) {
    if (set->kind == BASIS_TRANSFORMER)
        return TRANSFORMER_WIDTH;
    double least = fmax(MIN_WIDTH, total_rows / MAX_ROWS_PER_UNIT);
    double width = total_rows > 0 ? affordable_width(fmin(useful, total_rows), least, rows,
                                                     total_rows == rows ? FIT_FLOPS : 0)
                                  : LARGE_TABLE_WIDTH;
    return fmin(width, map_kind_of(set)->has_landmarks ? fmin(rows, MAX_WIDTH) : MAX_WIDTH);
}

/* The held-out error of a small map with these settings. The metric was learnt for the exact
 * kernel, whose best bandwidth is not quite that of random features. */
static double trial_error(job *work, map_tuning *chosen, const settings *set, double *alpha) {
    scratch_mark mark = scratch_top(work);
    feature_map *map = draw_tuned_map(work, chosen, set);
    if (!map)
        return INFINITY;
    dataset rows = sample_with_limited_weights(work, &chosen->drawn);
    double error = job_ok(work)
                       ? validate_folds(work, map, &rows, (uint64_t)set->values[PARAM_SEED],
                                        ALPHA_GUESSED, alpha)
                             .mean_square
                       : INFINITY;
    map_release(map);
    scratch_release(work, mark);
    return error;
}

static void refine_bandwidth(job *work, map_tuning *chosen) {
    settings trial = chosen->resolved;
    param_id id = is_network(&trial) ? PARAM_SCALE : PARAM_GAMMA;
    double factor = is_network(&trial) ? SCALE_RATIO : GAMMA_RATIO,
           *best = &chosen->resolved.values[id], start = *best;
    trial.values[PARAM_N_COMPONENTS] = fmin(trial.values[PARAM_N_COMPONENTS], TRIAL_WIDTH);
    double least = trial_error(work, chosen, &trial, &chosen->first_alpha);
    for (int upwards = 0; upwards < 2 && *best == start; upwards++)
        for (int step = 0; step < MAX_BANDWIDTH_STEPS; step++) {
            double alpha = chosen->first_alpha;
            trial.values[id] = upwards ? *best * factor : *best / factor;
            double error = trial_error(work, chosen, &trial, &alpha);
            if (!(error < BANDWIDTH_GAIN * least))
                break;
            least = error;
            *best = trial.values[id];
            chosen->first_alpha = alpha;
        }
}

static unsigned allowed_kernels(const settings *set) {
    if (setting_given(set, PARAM_KERNEL))
        return 1u << setting_size(set, PARAM_KERNEL);
    bool free = map_kind_of(set)->has_landmarks && set->kind != BASIS_TRANSFORMER;
    return 1u << KERNEL_RBF | (free ? 1u << KERNEL_MATERN32 | 1u << KERNEL_LAPLACE : 0);
}

metric_choice tune_metric(job *work, map_tuning *chosen, metric_request request) {
    const dataset *rows = &chosen->rows;
    size_t most = (size_t)(request.growth * (double)request.most_rows);
    size_t seen = (size_t)(request.growth * SAMPLE_VALUES / (double)(rows->inputs + rows->outputs));
    seen = min_size(max_size(seen, MIN_METRIC_ROWS), most);
    sample drawn = chosen->drawn = sample_draw(work, rows, request.seed, seen, most / 2);
    /* Rows of one group would teach the metric to tell groups apart, so it sees few of each. */
    dataset thinned = request.together.groups
                          ? few_of_each_group(work, rows, request.together, request.grouped_rows)
                          : *rows;
    if (thinned.rows < rows->rows)
        drawn = sample_draw(work, &thinned, request.seed, seen, most / 2);
    if (!job_ok(work))
        return (metric_choice){0};
    metric_problem on =
        metric_problem_new(work, &drawn, standard_warps(work, &chosen->drawn.rows, request.bends),
                           request.alpha / drawn.typical_weight);
    if (chosen->resolved.kind == BASIS_TRANSFORMER)
        on.targets.cols = 0;
    metric_choice found = search_metric(work, &on, request.kernels, request.scope);
    chosen->metric = found.metric;
    chosen->fitted_unknowns = found.fitted_unknowns;
    chosen->first_alpha = found.noise * drawn.typical_weight;
    chosen->resolved.values[PARAM_KERNEL] = found.kernel;
    if (!is_network(&chosen->resolved))
        chosen->resolved.values[PARAM_GAMMA] = found.gamma;
    return found;
}

static metric_choice metric_of_one_map(job *work, map_tuning *chosen) {
    settings *set = &chosen->resolved;
    bool nystrom = map_kind_of(set)->has_landmarks;
    bool ridge_kernel = !is_network(set) && !setting_is(set, PARAM_READOUT, READOUT_LOGISTIC);
    metric_choice found =
        tune_metric(work, chosen,
                    (metric_request){given_groups(work, &chosen->rows), set->values[PARAM_SEED],
                                     MAX_METRIC_ROWS, 1, nystrom, allowed_kernels(set), SCOPE_ALL,
                                     ridge_kernel ? set->values[PARAM_ALPHA] : NAN, GROUPED_ROWS});
    chosen->start = nystrom && !chosen->rows.group_count ? ALPHA_ESTIMATED : ALPHA_GUESSED;
    double depth = (double)metric_depth(&found.metric, chosen->rows.inputs);
    if (is_network(set))
        set->values[PARAM_SCALE] =
            is_swim(set) || found.fitted_unknowns == 0 ? 1 : fmin(4, sqrt(2 * found.gamma * depth));
    return found;
}

map_tuning map_tuning_new(job *work, const settings *given, const dataset *rows,
                          double total_rows) {
    map_tuning chosen = {
        .resolved = *given, .given_rows = rows, .rows = *rows, .start = ALPHA_GUESSED};
    settings *set = &chosen.resolved;
    bool whole = total_rows == (double)rows->rows;
    double wanted =
        setting_given(set, PARAM_N_COMPONENTS) ? set->values[PARAM_N_COMPONENTS] : MIN_WIDTH;
    set->values[PARAM_METHOD] = choose_method(given, whole || (double)rows->rows >= wanted);
    bool metric = needs_metric(set);
    if (needs_tuning(set)) {
        job_stage(work, "tuning", 0);
        /* Copies within a group are held out together anyway. */
        chosen.rows = rows->group_count ? *rows : independent_rows(work, rows);
    }
    double count = (double)chosen.rows.rows, useful = INFINITY;
    if (whole)
        total_rows = count;
    if (metric && job_ok(work)) {
        metric_choice found = metric_of_one_map(work, &chosen);
        useful = useful_width(&found, total_rows, UNITS_PER_FREEDOM);
    } else if (needs_tuning(set) && job_ok(work)) {
        chosen.drawn =
            sample_draw(work, &chosen.rows, set->values[PARAM_SEED], 0, MAX_METRIC_ROWS / 2);
        chosen.first_alpha = 0.1 * chosen.drawn.typical_weight;
    }
    setting_fill(set, PARAM_N_COMPONENTS, width_of_one_map(set, count, total_rows, useful));
    setting_fill(set, PARAM_READOUT, READOUT_RIDGE);
    /* Files hold these even where the method ignores them. */
    setting_fill(set, PARAM_KERNEL, KERNEL_RBF);
    setting_fill(set, PARAM_GAMMA, 0.1);
    setting_fill(set, PARAM_SCALE, 1);
    bool learnt = chosen.fitted_unknowns > 0;
    if (units_see_targets(&chosen, set))
        chosen.fitted_unknowns += set->values[PARAM_N_COMPONENTS] / 8;
    if (learnt && chosen.drawn.rows.rows >= MIN_ROWS_TO_JUDGE && !map_kind_of(set)->has_landmarks)
        refine_bandwidth(work, &chosen);
    return chosen;
}
