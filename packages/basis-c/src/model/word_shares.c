/* A word first gets what the score would lose without it. The rest of the contribution is what
 * words do only together, and what the text does as a level. That goes to the words by the sizes of
 * their own parts, so a word that the model does not know gets nothing, unless it knows none. */
#include "model/word_shares.h"

#include <stdlib.h>

#include "data/levels.h"
#include "data/lexicon.h"
#include "data/table.h"
#include "model/evaluate.h"
#include "model/explain.h"

enum { BATCH_WORDS = 255, SAMPLED_ROWS = 2048, STRONGEST_WORDS = 30 };

typedef struct sharing {
    const basis_model *model;
    const dataset *rows;
    size_t column, scores;
    factor texts;
    text_reader from;
    writer letters, lengths, values; /* of all the words so far */
} sharing;

static slice text_at(job *work, const sharing *all, size_t row, char *room) {
    int32_t code = factor_code(&all->texts, dataset_source_row(all->rows, row));
    return code < 0
               ? slice_of("")
               : column_text(work, all->rows, all->column, all->texts.values[code].value, room);
}

/* Per word of the text in hand: its place among the distinct ones. In scratch memory. */
static size_t *number_words(job *work, const token_list *list, size_t *distinct) {
    size_t count = list->word_count, *numbers = scratch_new(work, count, 2, sizeof *numbers);
    placed_slice *sorted = scratch_new(work, count, 1, sizeof *sorted);
    *distinct = 0;
    if (!job_ok(work))
        return NULL;
    size_t *kinds = numbers + count;
    for (size_t w = 0; w < count; w++)
        sorted[w] = (placed_slice){list->words[w], w};
    sort_placed(sorted, count);
    for (size_t k = 0, first = 0; k < count; k++) {
        first = slice_compare(sorted[first].text, sorted[k].text) ? k : first;
        kinds[sorted[k].place] = first;
        sorted[k].place = SIZE_MAX;
    }
    for (size_t w = 0; w < count; w++) {
        size_t *number = &sorted[kinds[w]].place;
        numbers[w] = *number = *number == SIZE_MAX ? (*distinct)++ : *number;
    }
    return numbers;
}

/* Each distinct word's part of the word scores. A pair's goes half to each. */
static dense word_parts(job *work, const text_reader *from, const size_t *numbers,
                        size_t distinct) {
    dense parts = dense_scratch(work, distinct, from->words->scores);
    for (size_t t = 0; t < from->list.count && job_ok(work); t++) {
        token each = from->list.tokens[t];
        text_add_token(from, each, each.partner == each.word ? 1 : 0.5,
                       dense_row(parts, numbers[each.word]));
        if (each.partner != each.word)
            text_add_token(from, each, 0.5, dense_row(parts, numbers[each.partner]));
    }
    return parts;
}

/* What the row's scores lose without each word's part. */
static dense losses_without(job *work, const sharing *all, size_t row, dense parts) {
    const schema *table = all->model->schema;
    size_t batch = min_size(parts.rows, BATCH_WORDS), outputs = all->model->outputs;
    dense losses = dense_scratch(work, parts.rows, all->scores);
    dense cells = dense_scratch(work, batch + 1, schema_cells(table));
    dataset view = dataset_of_cells(work, table, cells);
    double *scores = scratch_doubles(work, batch + 1, outputs);
    for (size_t first = 0; first < parts.rows && job_poll(work); first += batch) {
        size_t count = min_size(batch, parts.rows - first);
        for (size_t k = 0; k <= count; k++) {
            dataset_cells_and_scores(all->rows, row, dense_row(cells, k));
            if (k)
                kernels_f64()->add_scaled(dense_row(cells, k) +
                                              table->column[all->column].first_score,
                                          -1, dense_row(parts, first + k - 1), parts.cols);
        }
        evaluate_rows(work, all->model, BASIS_SCORES, &view, 0, count + 1, scores);
        for (size_t k = 0; k <= count; k++)
            outputs_to_scores(all->model, scores + k * outputs);
        for (size_t k = 0; k < count; k++)
            for (size_t r = 0; r < all->scores; r++)
                dense_row(losses, first + k)[r] = scores[r] - scores[(k + 1) * outputs + r];
    }
    return losses;
}

static void share_the_rest(dense shares, const double *contribution) {
    for (size_t r = 0; r < shares.cols; r++) {
        double rest = contribution[r], total = 0;
        for (size_t w = 0; w < shares.rows; w++) {
            rest -= dense_row(shares, w)[r];
            total += fabs(dense_row(shares, w)[r]);
        }
        for (size_t w = 0; w < shares.rows; w++) {
            double *own = dense_row(shares, w) + r;
            *own += rest * (total > 0 ? fabs(*own) / total : 1 / (double)shares.rows);
        }
    }
}

/* Returns the number of the row's words. */
static size_t share_row(job *work, sharing *all, size_t row, const double *contribution) {
    scratch_mark mark = scratch_top(work);
    char room[NUMBER_TEXT];
    size_t distinct;
    text_read(work, &all->from, text_at(work, all, row, room));
    const token_list *list = &all->from.list;
    const size_t *numbers = number_words(work, list, &distinct);
    dense shares = losses_without(work, all, row, word_parts(work, &all->from, numbers, distinct));
    if (job_ok(work))
        share_the_rest(shares, contribution);
    for (size_t w = 0, next = 0; w < list->word_count && job_ok(work); w++)
        if (numbers[w] == next) {
            write_bytes(&all->letters, list->words[w].at, list->words[w].length);
            write_u32(&all->lengths, list->words[w].length);
            write_doubles(&all->values, dense_row(shares, next++), all->scores);
        }
    scratch_release(work, mark);
    return distinct;
}

static void *moved_to_scratch(job *work, writer *from) {
    size_t size = from->size;
    void *bytes = writer_finish(from), *copy = scratch_new(work, size, 1, 1);
    if (job_ok(work))
        memcpy(copy, bytes, size);
    free(bytes);
    return copy;
}

word_shares share_among_words(job *work, const basis_model *model, const dataset *rows,
                              size_t column, const double *contributions) {
    basis_column source = matrix_column(rows->x, column);
    size_t scores = model_scores(model), columns = model->schema->columns;
    sharing all = {model,
                   rows,
                   column,
                   scores,
                   factor_of(work, &source, rows),
                   {.words = model->schema->column[column].words},
                   {.work = work},
                   {.work = work},
                   {.work = work}};
    word_shares found = {.starts = scratch_new(work, rows->rows + 1, 1, sizeof(size_t))};
    size_t count = 0;
    for (size_t i = 0; i < rows->rows && job_ok(work); i++)
        found.starts[i + 1] = count +=
            share_row(work, &all, i, contributions + (i * columns + column) * scores);
    text_reader_free(&all.from);
    const char *letters = moved_to_scratch(work, &all.letters);
    const uint32_t *lengths = moved_to_scratch(work, &all.lengths);
    double *values = moved_to_scratch(work, &all.values);
    found.each = scratch_new(work, count, 1, sizeof *found.each);
    for (size_t w = 0; w < count && job_ok(work); letters += lengths[w++])
        found.each[w] = (word_share){{letters, lengths[w]}, values + w * scores};
    return found;
}

double *all_contributions(job *work, const basis_model *model, const dataset *rows) {
    size_t scores = model_scores(model);
    double *values = scratch_doubles(work, rows->rows, model->schema->columns * scores);
    double *bases = scratch_doubles(work, rows->rows, scores);
    if (job_ok(work))
        explain_rows(work, model, rows, 0, rows->rows, values, bases);
    return values;
}

/* Sums the shares of each distinct word into `sums`, whose last column counts its rows. Returns how
 * many there are; `sorted` then starts with them. */
static size_t sum_by_word(word_shares all, size_t count, placed_slice *sorted, dense sums) {
    size_t distinct = 0;
    for (size_t w = 0; w < count; w++)
        sorted[w] = (placed_slice){all.each[w].word, w};
    sort_placed(sorted, count);
    for (size_t w = 0; w < count; w++)
        if (!distinct || slice_compare(sorted[distinct - 1].text, sorted[w].text))
            sorted[distinct++] = sorted[w];
    for (const word_share *each = all.each; each < all.each + count; each++) {
        double *sum = dense_row(sums, placed_position(sorted, distinct, each->word));
        kernels_f64()->add_scaled(sum, 1, each->values, sums.cols - 1);
        sum[sums.cols - 1]++;
    }
    return distinct;
}

strong_words strongest_words(job *work, const basis_model *model, const dataset *rows,
                             size_t column) {
    dataset sample = profile_sample(work, rows, SAMPLED_ROWS);
    const double *contributions = all_contributions(work, model, &sample);
    word_shares all = share_among_words(work, model, &sample, column, contributions);
    size_t count = job_ok(work) ? all.starts[sample.rows] : 0, scores = model_scores(model);
    placed_slice *sorted = scratch_new(work, count, 1, sizeof *sorted);
    weighted_value *ranked = scratch_new(work, count, 1, sizeof *ranked);
    dense sums = dense_scratch(work, count, scores + 1);
    size_t distinct = job_ok(work) ? sum_by_word(all, count, sorted, sums) : 0;
    /* A mean times the root of its rows: neither one odd row nor a common, idle word comes first.
     */
    for (size_t w = 0; w < distinct; w++) {
        const double *sum = dense_row(sums, w);
        ranked[w] =
            (weighted_value){-kernels_f64()->dot(sum, sum, scores) / sum[scores], (double)w};
    }
    if (distinct)
        sort_weighted(ranked, distinct);
    size_t kept = min_size(distinct, STRONGEST_WORDS);
    strong_words found = {kept, scratch_new(work, kept, 1, sizeof(slice)),
                          scratch_doubles(work, kept, 1), dense_scratch(work, kept, scores)};
    for (size_t k = 0; k < kept && job_ok(work); k++) {
        const double *sum = dense_row(sums, (size_t)ranked[k].weight);
        found.words[k] = sorted[(size_t)ranked[k].weight].text;
        found.shares[k] = sum[scores] / (double)sample.rows;
        kernels_f64()->add_scaled(dense_row(found.values, k), 1 / sum[scores], sum, scores);
    }
    return found;
}
