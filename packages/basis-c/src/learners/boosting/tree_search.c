/* With the sums G and H of the residuals and curvatures on each side, a cut gains
 *
 *     G₁²/(H₁ + λ) + G₂²/(H₂ + λ) − G²/(H + λ),
 *
 * and the leaf whose cut gains most is cut next. A leaf tries just one random border in each input,
 * as extremely randomised trees do (Geurts, Ernst and Wehenkel, 2006). The sum of many such trees
 * is smoother than one of the best cuts, and all inputs are tried at once with no histograms.
 *
 * A column's levels are cut into those whose step G/(H + λ) lies above a random level's, and the
 * rest.
 */
#include "learners/boosting/tree_search.h"

#include <string.h>

typedef struct leaf {
    size_t first[2], end[2]; /* in the lists of the searched rows, and of the others */
    size_t pair_cuts;        /* on the way to it */
    tree_cut cut;
    double gain;
} leaf;

typedef struct grower {
    const tree_problem *on;
    const boosting_step *step;
    uint32_t *lists[2], *spare;
    /* The searched rows of one leaf, with each channel's gradients side by side.
     */
    const uint32_t *rows;
    size_t count;
    gradient_sum *gradients, totals[MAX_TREE_CHANNELS];
    double uncut; /* their G²/(H + λ) */
} grower;

static double worth_of(const grower *g, gradient_sum sum) {
    return gradient_residual(sum) * gradient_residual(sum) /
           (gradient_curvature(sum) + g->step->penalty);
}

static bool may_cut(const grower *g, const leaf *own, size_t input, size_t taken) {
    return taken >= g->on->least_rows && g->count - taken >= g->on->least_rows &&
           (own->pair_cuts < MAX_PAIR_CUTS || !g->on->is_pair[input]);
}

static size_t random_place(const grower *g, size_t count) {
    return (size_t)((random_raw(g->step->stream) >> 32) * count >> 32);
}

/* Each border lies between the bins of two random rows, so it follows the leaf's own rows. */
static void try_borders(const grower *g, size_t block, leaf *own) {
    const tree_problem *on = g->on;
    const uint8_t *bins = on->lane_bins[g->step->fold] + block * CUT_LANES;
    const uint16_t *inputs = on->lane_inputs + block * CUT_LANES;
    const uint8_t *a = bins + g->rows[random_place(g, g->count)] * on->lanes,
                  *b = bins + g->rows[random_place(g, g->count)] * on->lanes;
    uint8_t borders[CUT_LANES];
    for (size_t lane = 0; lane < CUT_LANES; lane += sizeof(uint64_t))
        memcpy(borders + lane, &(uint64_t){random_raw(g->step->stream)}, sizeof(uint64_t));
    for (size_t lane = 0; lane < CUT_LANES; lane++) {
        size_t low = min_size(a[lane], b[lane]), high = max_size(a[lane], b[lane]);
        borders[lane] = (uint8_t)min_size(low + ((high - low) * borders[lane] >> 8),
                                          g->step->inputs->each[inputs[lane]].border_count - 1);
    }
    cut_sums sums;
    double worths[CUT_LANES] = {0}, penalty = g->step->penalty;
    for (size_t c = 0; c < g->step->channels; c++) {
        kernels_f32()->sum_above(bins, on->lanes, g->rows, g->gradients + c * g->count, g->count,
                                 borders, &sums);
        double residual = gradient_residual(g->totals[c]),
               curvature = gradient_curvature(g->totals[c]);
        for (size_t lane = 0; lane < CUT_LANES; lane++) {
            double high = sums.residuals[lane], low = residual - high;
            double high_weight = sums.curvatures[lane] + penalty,
                   low_weight = curvature - sums.curvatures[lane] + penalty;
            worths[lane] +=
                (high * high * low_weight + low * low * high_weight) / (low_weight * high_weight);
        }
    }
    for (size_t lane = 0; lane < CUT_LANES; lane++)
        if (worths[lane] - g->uncut > own->gain &&
            may_cut(g, own, inputs[lane], (size_t)sums.counts[lane])) {
            own->gain = worths[lane] - g->uncut;
            own->cut = (tree_cut){.input = inputs[lane], .border = borders[lane]};
        }
}

static void try_set(const grower *g, size_t index, leaf *own) {
    const coded_input *of = &g->on->coded[index];
    size_t channels = g->step->channels, input = g->step->inputs->count + index, taken = 0;
    gradient_sum sums[MAX_TREE_CHANNELS][SET_LEVELS], inside[MAX_TREE_CHANNELS] = {0};
    uint32_t counts[SET_LEVELS] = {0};
    for (size_t c = 0; c < channels; c++)
        memset(sums[c], 0, of->count * sizeof **sums);
    for (size_t k = 0; k < g->count; k++) {
        uint8_t code = of->codes[g->rows[k]];
        counts[code]++;
        sums[0][code] += g->gradients[k];
    }
    for (size_t c = 1; c < channels; c++)
        for (size_t k = 0; k < g->count; k++)
            sums[c][of->codes[g->rows[k]]] += g->gradients[c * g->count + k];
    const gradient_sum *guide = sums[random_place(g, channels)];
    gradient_sum pivot = guide[of->codes[g->rows[random_place(g, g->count)]]];
    double bar = gradient_residual(pivot) / (gradient_curvature(pivot) + g->step->penalty),
           worth = 0;
    /* The pivot's level joins the side of the steps that have its sign. */
    bar -= 1e-9 * bar;
    uint64_t set = 0, seen = 0;
    for (size_t code = 0; code < of->count; code++) {
        bool above = counts[code] && gradient_residual(guide[code]) >
                                         bar * (gradient_curvature(guide[code]) + g->step->penalty);
        seen |= (uint64_t)(counts[code] > 0) << code;
        set |= (uint64_t)above << code;

        taken += above ? counts[code] : 0;
        for (size_t c = 0; c < channels; c++)
            inside[c] += above ? sums[c][code] : 0;
    }
    for (size_t c = 0; c < channels; c++)
        worth += worth_of(g, inside[c]) + worth_of(g, g->totals[c] - inside[c]);
    double gain = worth - g->uncut;
    if (gain > own->gain && may_cut(g, own, input, taken)) {
        own->gain = gain;
        /* Levels that the leaf lacks stay with its larger side. */
        own->cut = (tree_cut){2 * taken <= g->count ? set : seen & ~set, (uint16_t)input,
                              .border = UINT8_MAX};
    }
}

static void find_cut(grower *g, leaf *own) {
    const tree_problem *on = g->on;
    size_t channels = g->step->channels;
    own->gain = 0;
    g->count = own->end[0] - own->first[0];
    g->rows = g->lists[0] + own->first[0];
    if (g->count < 2 * on->least_rows)
        return;
    g->uncut = 0;
    for (size_t c = 0; c < channels; c++) {
        gradient_sum total = 0, *restrict gradients = g->gradients + c * g->count;
        for (size_t k = 0; k < g->count; k++)
            total += gradients[k] = g->step->gradients[g->rows[k] * channels + c];
        g->uncut += worth_of(g, g->totals[c] = total);
    }
    size_t blocks = on->lanes / CUT_LANES;
    for (size_t k = 0, start = random_place(g, blocks); k < on->tried_blocks; k++)
        try_borders(g, (start + k) % blocks, own);
    for (size_t k = 0, start = random_place(g, on->coded_count); k < on->tried_coded; k++)
        try_set(g, (start + k) % on->coded_count, own);
}

/* Moves the rows that the cut takes to the end, keeping their order, and returns how many stay. */
static size_t partition(uint32_t *restrict rows, size_t count, const uint8_t *restrict bins,
                        const tree_cut *cut, uint32_t *restrict spare) {
    size_t stay = 0;
    uint8_t border = cut->border;
    uint64_t set = cut->set;
    for (size_t k = 0; k < count && !set; k++) {
        uint32_t row = rows[stay] = spare[k - stay] = rows[k];
        stay += bins[row] <= border;
    }
    for (size_t k = 0; k < count && set; k++) {
        uint32_t row = rows[stay] = spare[k - stay] = rows[k];
        stay += ~set >> bins[row] % SET_LEVELS & 1;
    }
    memcpy(rows + stay, spare, (count - stay) * sizeof *rows);
    return stay;
}

static void apply_cut(const grower *g, leaf *old, leaf *added) {
    const binned_inputs *inputs = g->step->inputs;
    size_t input = old->cut.input;
    const uint8_t *bins = input < inputs->count ? inputs->each[input].bins
                                                : g->on->coded[input - inputs->count].codes;
    old->pair_cuts += g->on->is_pair[input];
    *added = *old;
    for (int list = 0; list < 2; list++)
        added->first[list] = old->end[list] =
            old->first[list] + partition(g->lists[list] + old->first[list],
                                         old->end[list] - old->first[list], bins, &old->cut,
                                         g->spare);
}

void tree_search(job *work, const void *context, const boosting_step *step, void *shape,
                 uint8_t *cells) {
    size_t rows = step->inputs->rows;
    grower g = {context, step, .spare = scratch_uninitialised(work, rows, 3, sizeof(uint32_t))};
    g.gradients = scratch_uninitialised(work, rows, step->channels, sizeof(gradient_sum));
    leaf *leaves = scratch_new(work, g.on->leaves, 1, sizeof *leaves);
    tree_shape *tree = shape;
    if (!job_ok(work))
        return;
    for (int list = 0; list < 2; list++) {
        uint32_t *next = g.lists[list] = g.spare + (size_t)(list + 1) * rows;
        for (size_t first = 0; first < rows; first += WORD_ROWS) {
            uint64_t bits =
                list ? ~step->searched[first / WORD_ROWS] : step->searched[first / WORD_ROWS];
            for (bits &= UINT64_MAX >> (WORD_ROWS - min_size(rows - first, WORD_ROWS)); bits;
                 bits &= bits - 1)
                *next++ = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
        }
        leaves->end[list] = (size_t)(next - g.lists[list]);
    }
    find_cut(&g, leaves);
    while (tree->count + 1 < g.on->leaves) {
        leaf *best = leaves, *added = leaves + tree->count + 1;
        for (leaf *each = leaves; each < added; each++)
            best = each->gain > best->gain ? each : best;
        if (best->gain <= 0)
            break;
        best->cut.leaf = (uint8_t)(best - leaves);
        tree->cuts[tree->count++] = best->cut;
        apply_cut(&g, best, added);
        find_cut(&g, best);
        find_cut(&g, added);
    }
    for (size_t l = 0; l <= tree->count; l++)
        for (int list = 0; list < 2; list++)
            for (size_t k = leaves[l].first[list]; k < leaves[l].end[list]; k++)
                cells[g.lists[list][k]] = (uint8_t)l;
}
