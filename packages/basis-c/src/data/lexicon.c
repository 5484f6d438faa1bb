#include "data/lexicon.h"

#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"

enum { MASK_BITS = 64 };
/* Scores are of order 1. This keeps those of any file finite. */
static const double MAX_STEP = 1e30;

lexicon *lexicon_new(job *work, size_t count, size_t scores) {
    lexicon *words = memory_new(work, 1, 1, sizeof *words);
    if (!words)
        return NULL;
    *words = (lexicon){.count = count, .scores = scores, .shift = TOKEN_BITS};
    while (words->shift && (size_t)1 << (TOKEN_BITS - words->shift) < count)
        words->shift--;
    words->hashes = memory_new(work, count, 1, sizeof *words->hashes);
    words->rarities = memory_new(work, count, 1, 1);
    words->weights = memory_new(work, count, scores, 1);
    if (job_ok(work))
        return words;
    lexicon_free(words);
    return NULL;
}

void lexicon_index(job *work, lexicon *words) {
    size_t buckets = (size_t)1 << (TOKEN_BITS - words->shift);
    for (size_t t = 0; t < words->count; t++)
        words->rarest = fmax(words->rarest, words->rarities[t]);
    words->starts = memory_new(work, buckets + 1, 1, sizeof *words->starts);
    for (size_t bucket = 0, t = 0; bucket <= buckets && words->starts; bucket++) {
        while (t < words->count && words->hashes[t] >> words->shift < bucket)
            t++;
        words->starts[bucket] = (uint32_t)t;
    }
}

void lexicon_free(lexicon *words) {
    if (!words)
        return;
    memory_free(words->hashes);
    memory_free(words->rarities);
    memory_free(words->weights);
    memory_free(words->starts);
    memory_free(words);
}

/* The count if the token is unknown. A bucket holds about one, but a crafted file's may hold all.
 */
static size_t find_token(const lexicon *words, uint32_t hash) {
    size_t low = words->starts[hash >> words->shift],
           high = words->starts[(hash >> words->shift) + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (words->hashes[middle] == hash)
            return middle;
        *(words->hashes[middle] < hash ? &low : &high) = middle + (words->hashes[middle] < hash);
    }
    return words->count;
}

void text_read(job *work, text_reader *from, slice text) {
    const lexicon *words = from->words;
    token_list *list = &from->list;
    if (!from->met)
        from->met = memory_new(work, divide_up(words->count, MASK_BITS), 1, sizeof *from->met);
    tokenise(work, text, words->with_runs, list);
    double squares[2] = {0};
    size_t kept = 0;
    for (token *each = list->tokens; each && each < list->tokens + list->count; each++) {
        size_t t = find_token(words, each->hash);
        if (t == words->count)
            squares[each->hash & 1] += words->rarest * words->rarest;
        if (t == words->count || from->met[t / MASK_BITS] >> t % MASK_BITS & 1)
            continue;
        from->met[t / MASK_BITS] |= (uint64_t)1 << t % MASK_BITS;
        squares[each->hash & 1] += words->rarities[t] * words->rarities[t];
        list->tokens[kept++] = (token){(uint32_t)t, each->word, each->partner};
    }
    list->count = kept;
    for (size_t k = 0; k < kept; k++)
        from->met[list->tokens[k].hash / MASK_BITS] = 0;
    for (size_t part = 0; part < 2; part++)
        from->gains[part] = squares[part] > 0 ? 1 / sqrt(squares[part]) : 0;
}

void text_reader_free(text_reader *from) {
    token_list_free(&from->list);
    memory_free(from->met);
}

void text_add_token(const text_reader *from, token each, double share, double *scores) {
    const lexicon *words = from->words;
    double size = share * words->rarities[each.hash] * from->gains[words->hashes[each.hash] & 1];
    for (size_t k = 0; k < words->scores; k++)
        scores[k] += size * words->steps[k] * words->weights[each.hash * words->scores + k];
}

/* The gaps between ascending hashes take about two bytes each as varints. */
void lexicon_write(writer *out, const lexicon *words) {
    write_u32(out, words->count);
    write_u32(out, words->scores);
    write_u32(out, words->with_runs);
    write_doubles(out, words->steps, words->scores);
    for (size_t t = 0; t < words->count; t++)
        write_varint(out, words->hashes[t] - (t ? words->hashes[t - 1] + 1 : 0));
    write_bytes(out, words->rarities, words->count);
    write_bytes(out, words->weights, words->count * words->scores);
}

static bool read_tokens(reader *in, lexicon *words) {
    read_doubles_into(in, words->steps, words->scores, "lexicon");
    bool valid = true;
    for (size_t k = 0; k < words->scores; k++)
        valid &= fabs(words->steps[k]) < MAX_STEP;
    for (size_t t = 0; t < words->count && valid && job_ok(in->work); t++) {
        words->hashes[t] = read_varint(in) + (t ? words->hashes[t - 1] + 1 : 0);
        valid = words->hashes[t] < 1u << TOKEN_BITS;
    }
    read_bytes(in, words->rarities, words->count);
    read_bytes(in, words->weights, words->count * words->scores);
    if (valid)
        lexicon_index(in->work, words);
    return valid && job_ok(in->work) && !memchr(words->rarities, 0, words->count);
}

lexicon *lexicon_read(reader *in) {
    size_t count = read_u32(in), scores = read_u32(in), runs = read_u32(in);
    if (!count || !scores || scores > MAX_WORD_SCORES || runs > 1 ||
        !reader_holds(in, (double)count * (double)(2 + scores) / sizeof(double)))
        return NULL;
    lexicon *words = lexicon_new(in->work, count, scores);
    if (words)
        words->with_runs = runs;
    if (words && read_tokens(in, words))
        return words;
    lexicon_free(words);
    return NULL;
}
