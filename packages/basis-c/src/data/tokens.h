/* Cuts a text into *tokens*: its words, its pairs of neighbouring words, and the runs of three and
 * four letters in each word. Runs are what a misspelling has in common with the word. In a script
 * without spaces, each character counts as a word, and so does a symbol anywhere. Only a token's
 * hash is kept, so files depend on every detail here, which docs/formats.md defines. */
#ifndef BASIS_DATA_TOKENS_H
#define BASIS_DATA_TOKENS_H

#include "base/job.h"
#include "base/text.h"

/* A hash has this many bits. The lowest is 1 for a run of letters. */
enum { TOKEN_BITS = 26 };

typedef struct token {
    uint32_t hash;
    uint32_t word;    /* the word that it is, lies in or ends with, counted from 0 */
    uint32_t partner; /* the word that a pair starts with; otherwise the same */
} token;

/* One text's, in memory that the next text reuses. Start with a zeroed one. */
typedef struct token_list {
    size_t count, word_count;
    token *tokens;
    slice *words; /* folded */
    char *folded;
    size_t room; /* the bytes of text that the arrays suffice for */
} token_list;

/* A token that occurs twice is listed twice. */
void tokenise(job *work, slice text, bool with_runs, token_list *list);
void token_list_free(token_list *list);

#endif
