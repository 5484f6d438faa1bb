#include "symbolic/family_search/ranking.h"

#include <string.h>

#include "base/memory.h"
#include "symbolic/family_search/breed.h"
#include "symbolic/problem/strategy.h"

static const double RELATIVE_TIE = 1e-6;

bool ranks_before(const tie_rule *rule, const family_formula *a, const family_formula *b) {
    return a->objective + a->fragility <
           b->objective + b->fragility - RELATIVE_TIE * b->valid_loss - rule->noise;
}

/* Ties are not transitive, which qsort cannot take; insertion keeps them in order of arrival. */
static void sort_positions(const tie_rule *rule, const family_formula *formulas, size_t count,
                           size_t *sorted) {
    for (size_t i = 0; i < count; i++) {
        size_t low = 0, high = i;
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (ranks_before(rule, &formulas[i], &formulas[sorted[middle]]))
                high = middle;
            else
                low = middle + 1;
        }
        memmove(sorted + low + 1, sorted + low, (i - low) * sizeof *sorted);
        sorted[low] = i;
    }
}

void rank_formulas(job *work, const tie_rule *rule, const family_formula *formulas, size_t count,
                   size_t *order) {
    scratch_mark mark = scratch_top(work);
    size_t *repeats = scratch_new(work, count, 1, sizeof *repeats), distinct = 0;
    uint64_t *seen = scratch_new(work, count, 1, sizeof *seen);
    sort_positions(rule, formulas, count, order);
    if (!job_ok(work))
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = structure_hash(&formulas[order[i]], rule->inputs);
        size_t match = 0;
        while (match < distinct && seen[match] != hash)
            match++;
        if (match < distinct) {
            repeats[i - distinct] = order[i];
        } else {
            seen[distinct] = hash;
            order[distinct++] = order[i];
        }
    }
    memcpy(order + distinct, repeats, (count - distinct) * sizeof *order);
    scratch_release(work, mark);
}

void archive_offer(archive *best, const tie_rule *rule, const family_formula *formula) {
    size_t place = 0;
    while (place < best->count && !ranks_before(rule, formula, &best->formulas[place]))
        place++;
    if (place == best->capacity || formula->valid_loss == UNUSABLE_LOSS)
        return;
    uint64_t hash = structure_hash(formula, rule->inputs);
    size_t leaving = 0;
    while (leaving < best->count && structure_hash(&best->formulas[leaving], rule->inputs) != hash)
        leaving++;
    if (leaving < place)
        return;
    if (leaving == best->capacity)
        leaving--;
    else if (leaving == best->count)
        best->count++;
    memmove(best->formulas + place + 1, best->formulas + place,
            (leaving - place) * sizeof *formula);
    best->formulas[place] = *formula;
}

void archive_drop_fragile(archive *best) {
    const family_formula *leader = best->formulas;
    size_t count = best->count;
    best->count = 1;
    for (const family_formula *formula = leader + 1; formula < leader + count; formula++)
        if (formula->objective > leader->objective || formula->fragility <= leader->fragility)
            best->formulas[best->count++] = *formula;
}

void archive_replace(archive *best, const family_formula *formulas, size_t count) {
    best->count = 0;
    for (const family_formula *formula = formulas; formula < formulas + count; formula++) {
        if (formula->valid_loss == UNUSABLE_LOSS)
            continue;
        size_t place = best->count++;
        for (; place > 0 && best->formulas[place - 1].objective > formula->objective; place--)
            best->formulas[place] = best->formulas[place - 1];
        best->formulas[place] = *formula;
    }
}
