/* What a column's tokens say about the targets. A text's *word scores* are linear in them:
 *
 *     score_k = Σ step_k·weight_tk·rarity_t / norm,    norm = √Σ rarity_t²,
 *
 * over the distinct known tokens t of the text. Each unknown token adds the largest rarity to the
 * norm, so that a text of new words does not make its few known ones shout. Runs of letters have a
 * norm of their own, since they would outnumber the words. Learners see the scores as they see
 * numbers. */
#ifndef BASIS_DATA_LEXICON_H
#define BASIS_DATA_LEXICON_H

#include "base/bytes.h"
#include "data/tokens.h"

enum { MAX_WORD_SCORES = 64 };

typedef struct lexicon {
    size_t count, scores;
    bool with_runs;
    uint32_t *hashes;  /* ascending */
    uint8_t *rarities; /* above 0 */
    int8_t *weights;   /* count × scores */
    double steps[MAX_WORD_SCORES];
    double rarest;    /* the largest rarity */
    uint32_t *starts; /* where the hashes with each value of their top bits start */
    unsigned shift;   /* which leaves those bits */
} lexicon;

/* With zeroed tokens. Call lexicon_index once their hashes and rarities are set. */
lexicon *lexicon_new(job *work, size_t count, size_t scores);
void lexicon_index(job *work, lexicon *words);
void lexicon_free(lexicon *words);

/* The known tokens of one text after another. Start with only the lexicon set. */
typedef struct text_reader {
    const lexicon *words;
    token_list list; /* each hash is replaced by the token's place in the lexicon */
    double gains[2]; /* 1/norm for the words and pairs, and for the runs */
    uint64_t *met;   /* a bit per token, which is clear between texts */
} text_reader;

/* Keeps the first occurrence of each known token. */
void text_read(job *work, text_reader *from, slice text);
void text_reader_free(text_reader *from);
/* Adds `share` of what one of those tokens adds to the scores. */
void text_add_token(const text_reader *from, token each, double share, double *scores);

/* About what a file holds: two bytes for a hash, one for a rarity and one for each weight. */
static inline size_t lexicon_bytes(size_t count, size_t scores) {
    return count * (3 + scores);
}

void lexicon_write(writer *out, const lexicon *words);
/* NULL if it is invalid. */
lexicon *lexicon_read(reader *in);

#endif
