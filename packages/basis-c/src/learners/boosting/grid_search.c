/* With sums G and H of the residuals and curvatures in each box, a grid gains Σ G²/(H + λ). Cuts
 * are chosen one at a time, each across all the boxes so far. Noise of the size that chance would
 * give is added to the gains, so that among weak cuts no one is taken again and again.
 *
 * After a cut, only the rows on its smaller side are passed over; the others' sums follow by
 * subtraction, which is exact in whole numbers.
 */
#include "learners/boosting/grid_search.h"

#include <math.h>
#include <string.h>

/* Inputs whose histograms are filled together, so that a row is fetched once for them. */
enum { INPUTS_AT_ONCE = 4 };

typedef struct moved_row {
    uint32_t row, histogram;
    gradient_sum gradient;
} moved_row;

/* A box's histogram has a slot for each bin of each listed input: the sum of that bin and those
 * below it. Boxes are numbered here by the smaller sides of the cuts. */
typedef struct search {
    const grid_problem *on;
    size_t *starts, slots; /* of each listed input, and of all */
    gradient_sum *histograms, totals[1 << (MAX_CUTS - 1)];
    uint8_t *boxes, flips; /* by the upper sides; and the cuts whose lower side is the smaller */
    uint64_t *sides;       /* a bit per row */
    moved_row *moved;
    size_t searched;
    float *gains;
} search;

static size_t list_moved(search *s, const uint64_t *chosen) {
    const gradient_sum *gradients = s->on->gradients;
    const uint8_t *boxes = s->boxes, flips = s->flips;
    uint32_t slots = (uint32_t)s->slots;
    moved_row *next = s->moved;
    for (size_t word = 0, words = divide_up(s->on->inputs->rows, WORD_ROWS); word < words; word++)
        for (uint64_t bits = chosen[word]; bits; bits &= bits - 1) {
            uint32_t row = (uint32_t)(word * WORD_ROWS) + (uint32_t)__builtin_ctzll(bits);
            *next++ = (moved_row){row, (uint32_t)(boxes[row] ^ flips) * slots, gradients[row]};
        }
    return (size_t)(next - s->moved);
}

static inline void add_rows(const search *s, size_t first, size_t count, size_t moved) {
    const uint8_t *bins[INPUTS_AT_ONCE];
    gradient_sum *sums[INPUTS_AT_ONCE];
    for (size_t c = 0; c < count; c++) {
        bins[c] = s->on->inputs->each[s->on->listed[first + c]].bins;
        sums[c] = s->histograms + s->starts[first + c];
    }
    for (const moved_row *each = s->moved, *end = each + moved; each < end; each++) {
        moved_row row = *each;
#pragma GCC unroll 4
        for (size_t c = 0; c < count; c++)
            sums[c][(size_t)row.histogram + bins[c][row.row]] += row.gradient;
    }
}

/* Sums the rows that have moved to the second half of the boxes, and takes them from the first. */
static void update_histograms(search *s, size_t boxes, size_t moved) {
    size_t half = boxes / 2, slots = s->slots, count = s->on->count, c = 0;
    memset(s->histograms + half * slots, 0, (boxes - half) * slots * sizeof(gradient_sum));
    for (; c + INPUTS_AT_ONCE <= count; c += INPUTS_AT_ONCE)
        add_rows(s, c, INPUTS_AT_ONCE, moved);
    for (; c < count; c++)
        add_rows(s, c, 1, moved);
    for (size_t box = half; box < boxes; box++) {
        gradient_sum *sums = s->histograms + box * slots, total = 0, running = 0;
        for (size_t slot = 0; slot < s->starts[1]; slot++)
            total += sums[slot];
        s->totals[box] = total;
        if (!total && half)
            continue;
        /* Every input's bins add up to the total, so one running sum serves them all. */
        for (c = 1; c < count; c++)
            sums[s->starts[c]] -= total;
#pragma GCC unroll 4
        for (size_t slot = 0; slot < slots; slot++)
            sums[slot] = running += sums[slot];
        if (half) {
            gradient_sum *restrict parent = sums - half * slots;
            s->totals[box - half] -= total;
            for (size_t slot = 0; slot < slots; slot++)
                parent[slot] -= sums[slot];
        }
    }
}

static bin_cut choose_cut(const search *s, size_t boxes, float noise, random_stream *stream) {
    const grid_problem *on = s->on;
    memset(s->gains, 0, s->slots * sizeof *s->gains);
    for (size_t box = 0; box < boxes; box++)
        if (s->totals[box])
            kernels_f32()->add_gains(s->gains, s->histograms + box * s->slots, s->totals[box],
                                     (float)on->penalty, s->slots);
    bin_cut best = {on->listed[0], 0};
    float most = -INFINITY;
    for (size_t c = 0; c < on->count; c++) {
        /* An input's borders share one draw, and each has another of its own. The sum of three
         * random bytes is nearly normal, with mean 382 and standard deviation 128. */
        uint64_t bits = random_raw(stream);
        float shared =
            (float)((int)((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255)) - 382) / 128;
        const float *gains = s->gains + s->starts[c], *own = on->draws + (bits >> 24) % MAX_BINS;
        for (size_t b = 0, borders = s->starts[c + 1] - s->starts[c] - 1; b < borders; b++) {
            float gain = gains[b] + noise * (shared + own[b]);
            if (__builtin_expect(gain > most, 0)) {
                most = gain;
                best = (bin_cut){on->listed[c], b};
            }
        }
    }
    return best;
}

/* Sets the cut's bit in the boxes of the rows above it, and marks the searched rows on its smaller
 * side. */
static void apply_cut(search *s, bin_cut at, size_t level) {
    size_t words = divide_up(s->on->inputs->rows, WORD_ROWS), above = 0;
    const uint8_t *restrict bins = s->on->inputs->each[at.input].bins;
    uint8_t *restrict boxes = s->boxes, border = (uint8_t)at.border, bit = (uint8_t)(1 << level);
    for (size_t i = 0; i < words * WORD_ROWS; i++)
        boxes[i] |= bins[i] > border ? bit : 0;
    if (level + 1 == s->on->depth)
        return;
    for (size_t word = 0; word < words; word++) {
        uint64_t side = 0;
        for (size_t eighth = 0; eighth < 8; eighth++) {
            uint64_t eight;
            memcpy(&eight, boxes + word * WORD_ROWS + 8 * eighth, 8);
            /* The product gathers the lowest bit of each byte into its top byte. */
            side |=
                (eight >> level & 0x0101010101010101u) * 0x0102040810204080u >> 56 << 8 * eighth;
        }
        above += (size_t)__builtin_popcountll(s->sides[word] = side & s->on->searched[word]);
    }
    if (2 * above <= s->searched)
        return;
    s->flips |= bit;
    for (size_t word = 0; word < words; word++)
        s->sides[word] ^= s->on->searched[word];
}

/* Under chance, each box gains this times a χ² with one degree of freedom. */
static double chance_gain(const search *s) {
    double squares = 0;
    for (size_t i = 0; i < s->searched; i++)
        squares +=
            gradient_residual(s->moved[i].gradient) * gradient_residual(s->moved[i].gradient);
    return squares / (gradient_curvature(s->totals[0]) + s->on->penalty);
}

void grid_search(job *work, const grid_problem *on, random_stream *stream, bin_cut *cuts,
                 uint8_t *boxes) {
    scratch_mark mark = scratch_top(work);
    size_t rows = binned_step(on->inputs->rows);
    search s = {.on = on,
                .starts = scratch_new(work, on->count + 1, 1, sizeof(size_t)),
                .boxes = memset(boxes, 0, rows),
                .sides = scratch_uninitialised(work, rows / WORD_ROWS, 1, sizeof(uint64_t)),
                .moved = scratch_uninitialised(work, rows, 1, sizeof(moved_row))};
    for (size_t c = 0; c < on->count && s.starts; c++)
        s.slots = s.starts[c + 1] = s.starts[c] + on->inputs->each[on->listed[c]].border_count + 1;
    s.histograms =
        scratch_uninitialised(work, (size_t)1 << (on->depth - 1), s.slots, sizeof(gradient_sum));
    s.gains = scratch_uninitialised(work, s.slots, 1, sizeof(float));
    double chance = 0;
    for (size_t level = 0; level < on->depth && job_ok(work); level++) {
        size_t count = (size_t)1 << level, moved = list_moved(&s, level ? s.sides : on->searched);
        update_histograms(&s, count, moved);
        if (level == 0) {
            s.searched = moved;
            chance = chance_gain(&s);
        }
        cuts[level] =
            choose_cut(&s, count, (float)(on->luck * chance * sqrt(2 * (double)count)), stream);
        apply_cut(&s, cuts[level], level);
    }
    scratch_release(work, mark);
}
