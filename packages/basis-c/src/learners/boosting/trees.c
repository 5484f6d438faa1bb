/* Boosted trees that grow leaf by leaf and cut on groups of levels, for interactions that are
 * deeper or more local than a grid can follow. */
#include <string.h>

#include "learners/boosting/tree_search.h"
#include "learners/learner.h"

/* A leaf holds a byte per output, and a cut about four. */
enum { CUT_BYTES = 4 };
/* Of the effort's bytes. */
static const double BYTES_SHARE = 0.4;
/* With fewer levels, any group of them is one level or all but one, which an indicator cuts off. */
enum { MIN_CODED_LEVELS = 4 };
/* A leaf stands on several rows, so that it is no person. */
enum { MIN_LEAVES = 8, MIN_LEAF_ROWS = 5 };
/* Each cut is the best of a random few inputs, which is quicker than of all, and makes trees
 * differ. */
enum { MAX_TRIED_CODES = 8 };
static const double TRIED_SHARE = 0.15;
/* So does a search on part of the rows. */
static const double SEARCHED_SHARE = 0.75;

/* The inputs that a tree may cut: the encoding's coordinates, and then the codes of levels. */
typedef struct tree_inputs {
    const encoding *space;
    coordinates codes;
    tree_problem problem;
} tree_inputs;

static bool is_coded(const training_variable *of) {
    return of->levels >= MIN_CODED_LEVELS && !of->of.pair;
}

/* The commonest levels get a code each. The others share the code 0 with gaps. */
static coded_input code_levels(job *work, const training_variable *of, size_t rows,
                               coordinate *axis) {
    *axis = (coordinate){of->of, COORDINATE_TABLE, .levels = of->levels,
                         .table = memory_new(work, of->levels, 1, sizeof(float))};
    uint8_t *codes = scratch_new(work, rows, 1, 1);
    weighted_value *ranked = scratch_new(work, of->levels, 1, sizeof *ranked);
    if (!job_ok(work))
        return (coded_input){0};
    for (size_t level = 0; level < of->levels; level++)
        ranked[level].weight = (double)level;
    for (size_t i = 0; i < rows; i++)
        if (!isnan(of->values[i]))
            ranked[(size_t)of->values[i]].value--;
    sort_weighted(ranked, of->levels);
    size_t count = min_size(of->levels + 1, SET_LEVELS);
    for (size_t code = 1; code < count; code++)
        axis->table[(size_t)ranked[code - 1].weight] = (float)code;
    for (size_t i = 0; i < rows; i++)
        codes[i] = (uint8_t)coordinate_of_value(axis, of->values[i]);
    return (coded_input){codes, count};
}

static void add_codes(job *work, const training_set *w, tree_inputs *all) {
    size_t count = 0, binned = all->space->points.cols;
    for (size_t v = 0; v < w->count; v++)
        count += is_coded(&w->variables[v]);
    all->codes = coordinates_new(work, count);
    coded_input *coded = scratch_new(work, count, 1, sizeof *coded);
    bool *is_pair = scratch_new(work, binned + count, 1, sizeof *is_pair);
    for (size_t v = 0, k = 0; v < w->count && job_ok(work); v++)
        if (is_coded(&w->variables[v])) {
            coded[k] = code_levels(work, &w->variables[v], w->rows.rows, &all->codes.each[k]);
            k++;
        }
    for (size_t j = 0; j < binned && is_pair; j++)
        is_pair[j] = all->space->axes.each[j].of.pair != NULL;
    all->problem.coded = coded;
    all->problem.coded_count = count;
    all->problem.is_pair = is_pair;
}

/* Deals the inputs to the lanes in random order, again and again until those are full. */
static void lay_out_lanes(job *work, const training_set *w, const binned_inputs *inputs,
                          tree_problem *problem) {
    size_t last = w->on.split.validated, usable = 0;
    uint16_t *lanes = scratch_new(work, round_up(inputs->count, CUT_LANES), 1, sizeof *lanes);
    for (size_t j = 0; j < inputs->count && lanes; j++)
        if (inputs[last].each[j].border_count)
            lanes[usable++] = (uint16_t)j;
    if (!usable)
        return;
    random_shuffle(&(random_stream){w->on.seed}, lanes, usable, sizeof *lanes);
    problem->lane_inputs = lanes;
    problem->lanes = round_up(usable, CUT_LANES);
    for (size_t lane = usable; lane < problem->lanes; lane++)
        lanes[lane] = lanes[lane - usable];
    for (size_t f = 0; f <= last && job_ok(work); f++) {
        bool same = f > 0;
        for (size_t j = 0; j < inputs->count && same; j++)
            same = inputs[f].each[j].bins == inputs->each[j].bins;
        uint8_t *bins = same ? NULL : scratch_uninitialised(work, inputs->rows, problem->lanes, 1);
        for (size_t i = 0; i < inputs->rows && bins; i++)
            for (size_t lane = 0; lane < problem->lanes; lane++)
                bins[i * problem->lanes + lane] = inputs[f].each[lanes[lane]].bins[i];
        problem->lane_bins[f] = same ? problem->lane_bins[0] : bins;
    }
}

/* Keeps only the inputs and the borders that the cuts use, and renumbers the cuts to match. */
static void keep_inputs(job *work, const tree_inputs *all, const binned_inputs *inputs,
                        tree_state *state) {
    size_t total = inputs->count + all->codes.encoder.width, cuts = state->cut_starts[state->count],
           used = 0, borders = 0;
    struct {
        size_t place;
        bool is_used;
        uint8_t borders[MAX_BINS];
    } *uses = scratch_new(work, total, 1, sizeof *uses);
    for (tree_cut *cut = state->cuts; cut < state->cuts + cuts && uses; cut++) {
        used += !uses[cut->input].is_used;
        borders += !cut->set && !uses[cut->input].borders[cut->border];
        uses[cut->input].is_used = true;
        uses[cut->input].borders[cut->border] = 1;
    }
    state->axes = coordinates_new(work, used);
    state->border_starts = memory_new(work, used + 1, 1, sizeof *state->border_starts);
    state->borders = memory_doubles(work, borders, 1);
    for (size_t j = 0, place = 0, next = 0; j < total && job_ok(work); j++) {
        if (!uses[j].is_used)
            continue;
        for (size_t b = 0; j < inputs->count && b < inputs->each[j].border_count; b++)
            if (uses[j].borders[b]) {
                uses[j].borders[b] = (uint8_t)(next - state->border_starts[place]);
                state->borders[next++] = inputs->each[j].borders[b];
            }
        state->axes.each[uses[j].place = place++] =
            coordinate_copy(work, j < inputs->count ? &all->space->axes.each[j]
                                                    : &all->codes.each[j - inputs->count]);
        state->border_starts[place] = next;
    }
    for (tree_cut *cut = state->cuts; cut < state->cuts + cuts && job_ok(work); cut++) {
        cut->border = cut->set ? cut->border : uses[cut->input].borders[cut->border];
        cut->input = (uint16_t)uses[cut->input].place;
    }
}

/* A tree whose random cuts all failed is a constant. It is kept as one cut with that on both sides.
 */
static void keep_trees(job *work, const boosted *found, const boosting *how, size_t outputs,
                       uint16_t any_input, tree_state *state) {
    size_t cuts = 0;
    for (size_t t = 0; t < found->count; t++)
        cuts += max_size(1, ((const tree_shape *)(found->shapes + t * how->shape_size))->count);
    trees_allocate(work, state, found->count, cuts, outputs);
    for (size_t t = 0; t < found->count && job_ok(work); t++) {
        const tree_shape *tree = (const tree_shape *)(found->shapes + t * how->shape_size);
        int8_t *values = (int8_t *)tree_values(state, t, outputs);
        state->cuts[state->cut_starts[t]].input = any_input;
        memcpy(state->cuts + state->cut_starts[t], tree->cuts, tree->count * sizeof *tree->cuts);
        memcpy(values + outputs, found->values + t * how->cells * outputs, outputs);
        memcpy(values, found->values + t * how->cells * outputs, (tree->count + 1) * outputs);
        state->cut_starts[t + 1] = state->cut_starts[t] + max_size(1, tree->count);
        state->steps[t] = found->steps[t];
    }
}

static base_model fit(job *work, const learner_input *input) {
    const training_set *w = input->set;
    size_t outputs = w->on.targets.cols, rows = w->rows.rows;
    base_model fitted = base_model_new(work, &TREE_MEMBER, w);
    scratch_mark mark = scratch_top(work);
    size_t leaves = max_size(MIN_LEAVES, (size_t)(w->effort->leaves_per_root * sqrt((double)rows)));
    tree_inputs all = {input->space, .problem = {min_size(leaves, w->effort->max_leaves),
                                                 .least_rows = MIN_LEAF_ROWS}};
    tree_problem *problem = &all.problem;
    const binned_inputs *inputs = bin_encoding(work, input->space, &w->on.split);
    add_codes(work, w, &all);
    if (job_ok(work))
        lay_out_lanes(work, w, inputs, problem);
    problem->tried_blocks =
        min_size(problem->lanes / CUT_LANES,
                 max_size(2, (size_t)(TRIED_SHARE * (double)(problem->lanes / CUT_LANES))));
    problem->tried_coded = min_size(problem->coded_count, MAX_TRIED_CODES);
    boosting how = {
        .cells = problem->leaves,
        .max_count = min_size(w->effort->max_trees, (size_t)(BYTES_SHARE * w->effort->max_bytes) /
                                                        (problem->leaves * (CUT_BYTES + outputs))),
        .rate = w->effort->tree_rate,
        .max_channels = MAX_TREE_CHANNELS,
        .searched_share = SEARCHED_SHARE,
        .max_searched_rows = 1 << 17,
        .shape_size = sizeof(tree_shape) + problem->leaves * sizeof(tree_cut),
        .context = problem,
        .search = tree_search};
    boosted found =
        job_ok(work) && problem->lanes
            ? boosting_solve(work, inputs, &w->on, input->offsets, &how, fitted.held_out)
            : (boosted){0};
    if (found.count && job_ok(work)) {
        tree_state *state = fitted.members.members->state;
        keep_trees(work, &found, &how, outputs, problem->lane_inputs[0], state);
        if (job_ok(work))
            keep_inputs(work, &all, found.inputs, state);
        if (job_ok(work))
            trees_link(state);
    } else {
        sum_free(&fitted.members);
    }
    coordinates_free(&all.codes);
    scratch_release(work, mark);
    return fitted;
}

static bool second_applies(const training_set *w) {
    return w->effort->others_on_effects && !w->rows.directions;
}

/* A cut names its input in 16 bits, and a variable has a few coordinates. */
static bool wide_applies(const training_set *w) {
    return has_weak_variables(w) && w->count <= UINT16_MAX / 8;
}

const learner WIDE_TREES_LEARNER = {"wide_trees", .sees = WITH_WEAK, MAX_TREE_OUTPUTS, wide_applies,
                                    fit};
const learner TREES_LEARNER = {"trees", .sees = WITH_PAIRS, MAX_TREE_OUTPUTS, .fit = fit};
const learner TREES_ON_EFFECTS_LEARNER = {"trees_on_effects", .on_effects = true,
                                          .sees = WITH_PAIRS, MAX_TREE_OUTPUTS,
                                          second_applies,     fit};
