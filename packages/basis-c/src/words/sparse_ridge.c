/* With the documents' matrix A, each text's weight W and weighted targets b, and the rarities R,
 *
 *     (AᵀWA + α·R⁻²)·c = Aᵀb.
 *
 * That is ridge regression on TF-IDF features, with the coefficients c/R. Conjugate gradients solve
 * it, with the diagonal as a preconditioner. Each step passes over the tokens twice, and serves a
 * block of lanes, since finding a token's place costs more than a few additions there.
 *
 * Memory is a few numbers per lane for each text and token. The arithmetic is plain float32 in a
 * fixed order, so that every machine gets the same scores.
 */
#include "words/sparse_ridge.h"

#include "base/parallel.h"
#include "base/sizes.h"

enum { BLOCK = 8, MAX_STEPS = 24 };

/* Of the preconditioned residual's square. The scores then differ from the exact ones by far less
 * than their error. */
static const float TOLERANCE = 1e-4f;

typedef struct block {
    float at[BLOCK];
} block;

ridge_lanes ridge_lanes_new(job *work, size_t texts, size_t width) {
    width = round_up(width, BLOCK);
    ridge_lanes lanes = {width, scratch_new(work, texts, width, sizeof(float)),
                         scratch_new(work, texts, width, sizeof(float)),
                         scratch_new(work, width, 1, sizeof(float))};
    for (size_t lane = 0; lane < width && job_ok(work); lane++)
        lanes.alphas[lane] = 1;
    return lanes;
}

static inline block gather(const documents *texts, size_t d, const block *by_token) {
    block total = {{0}};
    for (size_t part = 2 * d; part < 2 * d + 2; part++) {
        block sum = {{0}};
        for (size_t at = texts->starts[part]; at < texts->starts[part + 1]; at++)
            for (size_t lane = 0; lane < BLOCK; lane++)
                sum.at[lane] += by_token[texts->tokens[at]].at[lane];
        for (size_t lane = 0; lane < BLOCK; lane++)
            total.at[lane] += texts->gains[part] * sum.at[lane];
    }
    return total;
}

static inline void scatter(const documents *texts, size_t d, block value, bool squared,
                           block *by_token) {
    for (size_t part = 2 * d; part < 2 * d + 2; part++) {
        float gain = texts->gains[part] * (squared ? texts->gains[part] : 1);
        block scaled;
        for (size_t lane = 0; lane < BLOCK; lane++)
            scaled.at[lane] = gain * value.at[lane];
        for (size_t at = texts->starts[part]; at < texts->starts[part + 1]; at++)
            for (size_t lane = 0; lane < BLOCK; lane++)
                by_token[texts->tokens[at]].at[lane] += scaled.at[lane];
    }
}

typedef struct problem {
    const documents *texts;
    ridge_lanes lanes;
    float *coefficients, *scores;
} problem;

/* One task's vectors, each with a block per token. */
typedef struct solver {
    const problem *all;
    size_t first; /* lane */
    block *solution, *residual, *direction, *image, *diagonal;
} solver;

static block block_at(const solver *s, const float *values, size_t row) {
    block found;
    memcpy(&found, values + row * s->all->lanes.width + s->first, sizeof found);
    return found;
}

static void set_penalties(const solver *s, const block *factors, block *out) {
    const lexicon *words = s->all->texts->words;
    block alphas = block_at(s, s->all->lanes.alphas, 0);
    for (size_t t = 0; t < words->count; t++) {
        float inverse = 1 / (float)(words->rarities[t] * words->rarities[t]);
        for (size_t lane = 0; lane < BLOCK; lane++)
            out[t].at[lane] = alphas.at[lane] * inverse * (factors ? factors[t].at[lane] : 1);
    }
}

static void multiply(const solver *s) {
    const documents *texts = s->all->texts;
    set_penalties(s, s->direction, s->image);
    for (size_t d = 0; d < texts->count; d++) {
        block value = gather(texts, d, s->direction),
              weights = block_at(s, s->all->lanes.weights, d);
        for (size_t lane = 0; lane < BLOCK; lane++)
            value.at[lane] *= weights.at[lane];
        scatter(texts, d, value, false, s->image);
    }
}

/* Σ a·b/divisor for each lane. The divisors may be NULL. */
static block inner_product(size_t count, const block *a, const block *b, const block *divisors) {
    block sum = {{0}};
    for (size_t t = 0; t < count; t++)
        for (size_t lane = 0; lane < BLOCK; lane++)
            sum.at[lane] += a[t].at[lane] * b[t].at[lane] / (divisors ? divisors[t].at[lane] : 1);
    return sum;
}

static block ratio(block a, block b) {
    for (size_t lane = 0; lane < BLOCK; lane++)
        a.at[lane] = b.at[lane] > 0 ? a.at[lane] / b.at[lane] : 0;
    return a;
}

static void iterate(job *worker, const solver *s, size_t count) {
    block size = inner_product(count, s->residual, s->residual, s->diagonal), first = size;
    block kept = {{0}};
    for (int step = 0; step < MAX_STEPS && job_poll(worker); step++) {
        for (size_t t = 0; t < count; t++)
            for (size_t lane = 0; lane < BLOCK; lane++)
                s->direction[t].at[lane] = s->residual[t].at[lane] / s->diagonal[t].at[lane] +
                                           kept.at[lane] * s->direction[t].at[lane];
        multiply(s);
        block length = ratio(size, inner_product(count, s->direction, s->image, NULL));
        for (size_t t = 0; t < count; t++)
            for (size_t lane = 0; lane < BLOCK; lane++) {
                s->solution[t].at[lane] += length.at[lane] * s->direction[t].at[lane];
                s->residual[t].at[lane] -= length.at[lane] * s->image[t].at[lane];
            }
        block next = inner_product(count, s->residual, s->residual, s->diagonal);
        kept = ratio(next, size);
        size = next;
        bool done = true;
        for (size_t lane = 0; lane < BLOCK; lane++)
            done &= size.at[lane] <= TOLERANCE * first.at[lane];
        if (done)
            return;
    }
}

static void solve_block(job *worker, void *context, size_t task) {
    const problem *all = context;
    const documents *texts = all->texts;
    size_t count = texts->words->count, width = all->lanes.width;
    block *room = scratch_new(worker, count, 5, sizeof *room);
    if (!room)
        return;
    solver s = {all,
                task * BLOCK,
                room,
                room + count,
                room + 2 * count,
                room + 3 * count,
                room + 4 * count};
    set_penalties(&s, NULL, s.diagonal);
    for (size_t d = 0; d < texts->count; d++) {
        scatter(texts, d, block_at(&s, all->lanes.sums, d), false, s.residual);
        scatter(texts, d, block_at(&s, all->lanes.weights, d), true, s.diagonal);
    }
    iterate(worker, &s, count);
    for (size_t t = 0; t < count; t++)
        memcpy(all->coefficients + t * width + s.first, &s.solution[t], sizeof(block));
    for (size_t d = 0; d < texts->count; d++) {
        block scores = gather(texts, d, s.solution);
        memcpy(all->scores + d * width + s.first, &scores, sizeof scores);
    }
}

float *sparse_ridge(job *work, const documents *texts, ridge_lanes lanes, float *scores) {
    problem all = {texts, lanes, scratch_new(work, texts->words->count, lanes.width, sizeof(float)),
                   scores};
    parallel_for(work, lanes.width / BLOCK,
                 20.0 * MAX_STEPS * (double)lanes.width * (double)texts->starts[2 * texts->count],
                 solve_block, &all);
    return all.coefficients;
}
