#include "symbolic/family_search/scorer.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/sizes.h"
#include "symbolic/problem/strategy.h"

enum { MAX_SLOTS = 4096, CURVE_FLOPS = 40 };

/* Each term has one slot that it may occupy. */
typedef struct cache_slot {
    family_term term;
    uint64_t batch; /* the latest to use it, during which it stays */
    bool filled;
} cache_slot;

typedef struct scoring {
    family_scorer *scorer;
    const family_formula *candidates;
    const double **known; /* a column or NULL per term of each candidate */
    size_t *unfilled;
    double *results;
} scoring;

static size_t all_rows(const family_scorer *scorer) {
    return scorer->training.count + scorer->held_out.count;
}

static size_t column_step(const family_scorer *scorer) {
    return round_up(all_rows(scorer), 8);
}

static void open_cache(job *work, family_scorer *scorer) {
    size_t count = min_size(MAX_SLOTS, scorer->cache_bytes / sizeof(double) / column_step(scorer));
    if (!scorer->slots)
        scorer->slots = memory_new(work, count, 1, sizeof *scorer->slots);
    if (!scorer->cached)
        scorer->cached = memory_doubles(work, count, column_step(scorer));
    scorer->slot_count = count;
}

static uint64_t constant_bits(const family_term *term) {
    float constants[2] = {(float)term->p0, (float)term->p1};
    uint64_t bits;
    memcpy(&bits, constants, sizeof bits);
    return bits;
}

/* Only a curve of an input costs more to compute than to copy, and is the same in any formula. */
static const double *reserve(const scoring *run, const family_term *term, size_t *unfilled_count) {
    family_scorer *scorer = run->scorer;
    if (!scorer->slot_count || !family_is_unary(term->op) || term->a >= scorer->training.inputs)
        return NULL;
    random_stream hash = {constant_bits(term) ^ ((uint64_t)term->a * FAMILY_OP_COUNT + term->op)};
    size_t index = (size_t)(random_raw(&hash) % scorer->slot_count);
    cache_slot *slot = &scorer->slots[index];
    bool same = slot->term.op == term->op && slot->term.a == term->a &&
                constant_bits(&slot->term) == constant_bits(term);
    if (slot->batch == scorer->batches && !same)
        return NULL;
    if (slot->batch != scorer->batches && !(same && slot->filled)) {
        *slot = (cache_slot){.term = *term};
        run->unfilled[(*unfilled_count)++] = index;
    }
    slot->batch = scorer->batches;
    return scorer->cached + index * column_step(scorer);
}

static void fill_slot(job *worker, void *context, size_t task) {
    (void)worker;
    const scoring *run = context;
    family_scorer *scorer = run->scorer;
    size_t index = run->unfilled[task];
    family_block block = family_tile(&scorer->training, 0, NULL);
    block.rows = all_rows(scorer);
    fast_term_values(&scorer->slots[index].term, &block,
                     scorer->cached + index * column_step(scorer));
    scorer->slots[index].filled = true;
}

static double held_out_loss(job *work, const family_scorer *scorer, const double *const *known,
                            const family_formula *formula) {
    const family_rows *rows = &scorer->held_out;
    double *terms = scratch_uninitialised(work, formula->count, FAMILY_TILE, sizeof *terms);
    double sums[FAMILY_TILE], loss = 0;
    for (size_t first = 0; first < rows->count && job_poll(work); first += FAMILY_TILE) {
        family_block tile = family_tile(rows, first, terms);
        fill_terms(formula, known, scorer->training.count + first, &tile);
        family_sum(formula, &tile, sums);
        for (size_t i = 0; i < tile.rows; i++) {
            double error = rows->roots[first + i] * (sums[i] - rows->targets[first + i]);
            loss += error * error;
        }
    }
    return loss;
}

static void score_candidate(job *worker, void *context, size_t candidate) {
    const scoring *run = context;
    const family_scorer *scorer = run->scorer;
    family_formula formula = run->candidates[candidate];
    size_t terms = formula.count;
    const double *const *known = run->known + candidate * terms;
    readout_fit(worker, &scorer->training, known, scorer->ridge, &formula);
    double valid_loss = scorer->held_out.count ? held_out_loss(worker, scorer, known, &formula)
                                               : formula.train_loss;
    bool usable = formula.train_loss < UNUSABLE_LOSS && valid_loss < UNUSABLE_LOSS;
    double *result = run->results + candidate * (terms + 3);
    for (size_t t = 0; t < terms; t++)
        result[t] = formula.terms[t].coefficient;
    result[terms] = formula.bias;
    result[terms + 1] = usable ? formula.train_loss : UNUSABLE_LOSS;
    result[terms + 2] = usable ? valid_loss : UNUSABLE_LOSS;
}

void scorer_score(job *work, family_scorer *scorer, const family_formula *candidates, size_t count,
                  double *results) {
    size_t terms = candidates->count, unfilled_count = 0;
    scratch_mark mark = scratch_top(work);
    open_cache(work, scorer);
    scoring run = {scorer, candidates, scratch_new(work, count, terms, sizeof *run.known),
                   scratch_new(work, count, terms, sizeof *run.unfilled), results};
    scorer->batches++;
    for (size_t i = 0; i < count * terms && job_ok(work); i++)
        run.known[i] = reserve(&run, &candidates[i / terms].terms[i % terms], &unfilled_count);
    double rows = (double)all_rows(scorer);
    parallel_for(work, unfilled_count, rows * (double)(unfilled_count * CURVE_FLOPS), fill_slot,
                 &run);
    parallel_for(work, count, rows * (double)(count * terms * (CURVE_FLOPS + 2 * terms)),
                 score_candidate, &run);
    scratch_release(work, mark);
}

void scorer_free(family_scorer *scorer) {
    memory_free(scorer->slots);
    memory_free(scorer->cached);
}
