#include "words/documents.h"

#include <stdlib.h>

#include "base/order.h"
#include "base/sizes.h"
#include "data/levels.h"
#include "data/table.h"

enum {
    /* Longer texts have words enough, and their runs would take five times as long. */
    MAX_WORDS_WITH_RUNS = 24,
    SAMPLED_TEXTS = 256,

    FIRST_SLOTS = 1 << 10,
    /* A rarity is this many times the inverse document frequency, 1 + ln(n/count). */
    RARITY_UNIT = 16,
};

typedef struct token_count {
    uint32_t hash, count; /* a count of 0 marks a free slot */
    uint32_t last;        /* the observation that it was last met in */
} token_count;

/* A hash table with linear probing, at most half full. */
typedef struct token_counts {
    token_count *slots;
    size_t used, size;
    size_t listed; /* an upper bound on the tokens of all the distinct texts */
} token_counts;

static token_count *slot_of(const token_counts *all, uint32_t hash) {
    size_t at = hash & (all->size - 1);
    while (all->slots[at].count && all->slots[at].hash != hash)
        at = (at + 1) & (all->size - 1);
    return &all->slots[at];
}

static bool make_room(job *work, token_counts *all, size_t more) {
    size_t size = max_size(all->size, FIRST_SLOTS);
    while (size < 2 * (all->used + more))
        size *= 2;
    if (size == all->size)
        return true;
    token_counts grown = {memory_new(work, size, 1, sizeof *all->slots), all->used, size,
                          all->listed};
    if (!grown.slots)
        return false;
    for (size_t at = 0; at < all->size; at++)
        if (all->slots[at].count)
            *slot_of(&grown, all->slots[at].hash) = all->slots[at];
    memory_free(all->slots);
    *all = grown;
    return true;
}

static bool suits_runs(job *work, const dataset *rows, size_t column, const factor *texts) {
    size_t sampled = min_size(texts->count, SAMPLED_TEXTS), words = 0;
    token_list list = {0};
    char room[NUMBER_TEXT];
    for (size_t k = 0; k < sampled; k++) {
        scalar value = texts->values[part_start(texts->count, sampled, k)].value;
        tokenise(work, column_text(work, rows, column, value, room), false, &list);
        words += list.word_count;
    }
    token_list_free(&list);
    return words <= MAX_WORDS_WITH_RUNS * sampled;
}

/* Each text is counted only as often as it takes to keep its tokens, so a common one costs little.
 * Returns the observations that were counted. */
static size_t count_tokens(job *work, const dataset *rows, const folds *split, size_t column,
                           const factor *texts, bool with_runs, token_counts *all) {
    token_count *met = scratch_new(work, texts->count, 1, sizeof *met);
    token_list list = {0};
    char room[NUMBER_TEXT];
    size_t counted = 0;
    for (size_t i = 0; i < rows->rows && job_continues(work, 64 * i); i++) {
        int32_t code = factor_code(texts, dataset_source_row(rows, i));
        uint32_t observation = (uint32_t)(split->groups ? split->groups[i] : i) + 1;
        if (code < 0 || met[code].count == MIN_OBSERVATIONS || met[code].last == observation)
            continue;
        tokenise(work, column_text(work, rows, column, texts->values[code].value, room), with_runs,
                 &list);
        if (!make_room(work, all, list.count))
            break;
        all->listed += met[code].count++ ? 0 : list.count;
        met[code].last = observation;
        counted++;
        for (size_t t = 0; t < list.count; t++) {
            token_count *slot = slot_of(all, list.tokens[t].hash);
            all->used += !slot->count;
            *slot = (token_count){list.tokens[t].hash, slot->count + (slot->last != observation),
                                  observation};
        }
    }
    token_list_free(&list);
    return counted;
}

static int by_hash(const void *a, const void *b) {
    uint32_t first = ((const token_count *)a)->hash, second = ((const token_count *)b)->hash;
    return (first > second) - (first < second);
}

static int commonest_first(const void *a, const void *b) {
    uint32_t first = ((const token_count *)a)->count, second = ((const token_count *)b)->count;
    return first == second ? by_hash(a, b) : first > second ? -1 : 1;
}

static lexicon *keep_tokens(job *work, token_counts *all, size_t observations, size_t scores,
                            size_t most) {
    size_t kept = 0;
    for (size_t at = 0; at < all->size; at++)
        if (all->slots[at].count >= MIN_OBSERVATIONS)
            all->slots[kept++] = all->slots[at];
    if (kept > most)
        qsort(all->slots, kept, sizeof *all->slots, commonest_first);
    kept = min_size(kept, most);
    lexicon *words = kept ? lexicon_new(work, kept, scores) : NULL;
    if (!words)
        return NULL;
    qsort(all->slots, kept, sizeof *all->slots, by_hash);
    for (size_t t = 0; t < kept; t++) {
        double rarity = 1 + log((double)observations / all->slots[t].count);
        words->hashes[t] = all->slots[t].hash;
        words->rarities[t] = (uint8_t)fmin(RARITY_UNIT * rarity, UINT8_MAX);
    }
    lexicon_index(work, words);
    return words;
}

static void list_tokens(job *work, const dataset *rows, size_t column, const factor *texts,
                        documents *made) {
    text_reader from = {.words = made->words};
    char room[NUMBER_TEXT];
    for (size_t d = 0, next = 0; d < made->count && job_continues(work, 64 * d); d++) {
        const factor_value *one = &texts->values[d];
        text_read(work, &from,
                  one->rows ? column_text(work, rows, column, one->value, room) : slice_of(""));
        for (size_t part = 0; part < 2; part++) {
            for (size_t t = 0; t < from.list.count; t++)
                if ((made->words->hashes[from.list.tokens[t].hash] & 1) == part)
                    made->tokens[next++] = from.list.tokens[t].hash;
            made->starts[2 * d + part + 1] = next;
            made->gains[2 * d + part] = (float)from.gains[part];
        }
    }
    text_reader_free(&from);
}

documents documents_of(job *work, const dataset *rows, const folds *split, size_t column,
                       const factor *texts, size_t scores, size_t most_bytes) {
    bool with_runs = suits_runs(work, rows, column, texts);
    token_counts all = {0};
    size_t observations = count_tokens(work, rows, split, column, texts, with_runs, &all);
    documents made = {
        keep_tokens(work, &all, observations, scores, most_bytes / lexicon_bytes(1, scores)),
        texts->count, .codes = texts->codes};
    memory_free(all.slots);
    if (!made.words)
        return made;
    made.words->with_runs = with_runs;
    made.starts = scratch_new(work, 2 * made.count + 1, 1, sizeof *made.starts);
    made.tokens = scratch_uninitialised(work, all.listed, 1, sizeof *made.tokens);
    made.gains = scratch_new(work, made.count, 2, sizeof *made.gains);
    if (job_ok(work))
        list_tokens(work, rows, column, texts, &made);
    return made;
}
