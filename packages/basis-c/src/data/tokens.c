#include "data/tokens.h"

#include "base/folding.h"
#include "base/memory.h"
#include "base/random.h"

/* A character ends at most two runs, and a word adds itself, a pair, and two runs at its end. */
enum { SHORTEST_RUN = 3, LONGEST_RUN = 4, TOKENS_PER_BYTE = 6 };

/* Stands before and after a word in its runs. */
enum { EDGE = ' ' };

/* FNV-1a on code points. */
static const uint64_t FIRST_HASH = 0xCBF29CE484222325u;

static uint64_t hash_step(uint64_t hash, uint64_t value) {
    return (hash ^ value) * 0x100000001B3u;
}

static void add_token(token_list *list, uint64_t hash, bool is_run, size_t partner) {
    uint32_t bits = (uint32_t)(random_hash(hash) >> (64 - TOKEN_BITS)) & ~1u;
    list->tokens[list->count++] =
        (token){bits | is_run, (uint32_t)list->word_count, (uint32_t)partner};
}

static void add_runs(token_list *list, slice word) {
    int32_t window[LONGEST_RUN] = {0, 0, 0, EDGE};
    for (size_t seen = 2, ended = 0; !ended; seen++) {
        memmove(window, window + 1, (LONGEST_RUN - 1) * sizeof *window);
        ended = !word.length;
        window[LONGEST_RUN - 1] = ended ? EDGE : slice_take_character(&word);
        for (size_t length = SHORTEST_RUN; length <= LONGEST_RUN && length <= seen; length++) {
            uint64_t hash = FIRST_HASH;
            for (size_t k = LONGEST_RUN - length; k < LONGEST_RUN; k++)
                hash = hash_step(hash, (uint64_t)window[k]);
            add_token(list, hash, true, list->word_count);
        }
    }
}

/* Words on the two sides of these are no pair, so the order of tags does not matter. */
static bool ends_phrase(int32_t point) {
    return point > 0 && point < 128 && strchr(",;|.!?\n", point);
}

/* Such as "!", "#" or an emoji, at the start of this text. A comma only parts tags. */
static bool is_symbol(slice text, int32_t point) {
    return point > ' ' && point != ',' && !slice_skip_space(&text);
}

static bool make_room(job *work, size_t bytes, token_list *list) {
    if (bytes <= list->room && list->tokens)
        return true;
    token_list_free(list);
    list->room = 2 * bytes;
    list->tokens = memory_new(work, list->room + 1, TOKENS_PER_BYTE, sizeof *list->tokens);
    list->words = memory_new(work, list->room + 1, 1, sizeof *list->words);
    list->folded = memory_new(work, list->room + 1, 1, 1);
    return job_ok(work);
}

/* Moves past the word or the symbol that a text starts with. */
static uint64_t take_word(slice *text, character_class kind) {
    uint64_t hash = hash_step(FIRST_HASH, (uint64_t)slice_take_character(text));
    while (text->length && kind == CHARACTER_OF_WORD) {
        slice rest = *text;
        int32_t point = slice_take_character(&rest);
        if (character_class_of(point) != CHARACTER_OF_WORD)
            break;
        hash = hash_step(hash, (uint64_t)point);
        *text = rest;
    }
    return hash;
}

void tokenise(job *work, slice text, bool with_runs, token_list *list) {
    list->count = list->word_count = 0;
    if (!job_ok(work) || !make_room(work, FOLD_GROWTH * text.length, list))
        return;
    uint64_t before = 0; /* the hash of the word that the next one pairs with */
    size_t partner = 0;
    for (text = slice_fold(text, list->folded); text.length;) {
        slice word = text, rest = text;
        int32_t point = slice_take_character(&rest);
        character_class kind = character_class_of(point);
        before = ends_phrase(point) ? 0 : before;
        if (kind == CHARACTER_SEPARATOR && !is_symbol(text, point)) {
            text = rest;
            continue;
        }
        uint64_t hash = take_word(&text, kind);
        word.length -= text.length;
        add_token(list, hash, false, list->word_count);
        if (before && kind != CHARACTER_SEPARATOR)
            add_token(list, hash_step(random_hash(before), hash), false, partner);
        if (with_runs && kind == CHARACTER_OF_WORD)
            add_runs(list, word);
        if (kind != CHARACTER_SEPARATOR) {
            before = hash;
            partner = list->word_count;
        }
        list->words[list->word_count++] = word;
    }
}

void token_list_free(token_list *list) {
    memory_free(list->tokens);
    memory_free(list->words);
    memory_free(list->folded);
    *list = (token_list){0};
}
