#include "ensemble/texts.h"

#include "data/levels.h"
#include "data/table.h"
#include "training/clusters.h"
#include "training/screening.h"
#include "words/documents.h"
#include "words/word_scores.h"

/* Fewer distinct texts are learnt as levels about as well. */
enum { MIN_TEXTS = 20 };
/* For all the lexicons of a file. */
enum { LEXICON_BYTES = 600000 };

/* In scratch memory, but for the lexicon. */
typedef struct text_candidate {
    size_t column;
    factor texts;
    bool forced;
    lexicon *words;
    dense held_out;
} text_candidate;

/* Words tell about texts that training has seen once or never. Where nearly every row has a common
 * level, there is nothing for them to add. */
static bool has_rare_texts(const factor *texts, size_t rows) {
    size_t distinct = 0, rare = 0;
    for (const factor_value *each = texts->values; each < texts->values + texts->count; each++) {
        distinct += each->value.text && each->rows;
        rare += each->value.text && each->rows && each->rows <= 2;
    }
    return distinct >= MIN_TEXTS && rare >= MIN_TEXTS / 2 && 1000 * rare >= rows;
}

static size_t list_candidates(job *work, const dataset *rows, text_candidate *found) {
    size_t count = 0;
    for (size_t c = 0; c < rows->schema->columns && job_poll(work); c++) {
        basis_column source = matrix_column(rows->x, c);
        bool forced = rows->roles->as_words[c];
        if (kind_of(&rows->schema->column[c]) != &CATEGORY_COLUMN ||
            (!forced && (rows->roles->as_levels[c] || source.text_count < MIN_TEXTS)))
            continue;
        scratch_mark mark = scratch_top(work);
        factor texts = factor_of(work, &source, rows);
        if (texts.codes && job_ok(work) && (forced || has_rare_texts(&texts, rows->rows)))
            found[count++] = (text_candidate){c, texts, .forced = forced};
        else
            scratch_release(work, mark);
    }
    return count;
}

/* Keeps the candidates whose words help, and returns how many. A lexicon's unused bytes go to the
 * next. */
static size_t learn_candidates(job *work, const word_targets *on, text_candidate *all,
                               size_t count) {
    size_t kept = 0, bytes = LEXICON_BYTES;
    for (size_t k = 0; k < count; k++) {
        text_candidate each = all[k];
        lexicon_free(each.words);
        each.held_out = scores_scratch(work, on->targets.rows, on->targets.cols);
        each.words = job_ok(work) && on->split.count > 1
                         ? learn_words(work, on, each.column, &each.texts,
                                       bytes / min_size(count - k, 2), each.forced, each.held_out)
                         : NULL;
        if (!each.words)
            continue;
        bytes -= lexicon_bytes(each.words->count, each.words->scores);
        all[kept++] = each;
    }
    return kept;
}

/* The rows' clusters, by working row, if the fit will hold those out together. */
static grouping clusters_of(job *work, const settings *set, const dataset *rows) {
    training_set w = training_set_screened(work, set, rows, rows->classes && rows->outputs == 2,
                                           rows->classes ? rows->outputs - (rows->outputs == 2) : 1,
                                           (grouping){0});
    grouping found = job_ok(work) ? find_clusters(work, &w) : (grouping){0};
    size_t *by_source = found.groups ? scratch_new(work, rows->x->rows, 1, sizeof(size_t)) : NULL;
    size_t *groups = by_source ? scratch_new(work, rows->rows, 1, sizeof *groups) : NULL;
    for (size_t i = 0; i < rows->rows && groups; i++)
        by_source[dataset_source_row(&w.rows, i)] = found.groups[i];
    for (size_t i = 0; i < rows->rows && groups; i++)
        groups[i] = by_source[dataset_source_row(rows, i)];
    found.groups = groups;
    return found;
}

/* A level is saved as its whole text, so it must be as common as a word that is saved. The rows of
 * one group lie side by side. */
static void drop_rare_levels(job *work, const word_targets *on, size_t c, column_schema *column) {
    struct {
        size_t count, last;
    } *seen = scratch_new(work, column->levels, 1, sizeof *seen);
    bool *kept = scratch_new(work, column->levels, 1, sizeof *kept);
    for (size_t i = 0; i < on->rows.rows && job_continues(work, i); i++) {
        double cell = dataset_cell(&on->rows, i, c);
        if (isnan(cell))
            continue;
        size_t level = (size_t)cell, observation = (on->split.groups ? on->split.groups[i] : i) + 1;
        seen[level].count += seen[level].last != observation;
        seen[level].last = observation;
        kept[level] = seen[level].count >= MIN_OBSERVATIONS || !column_level(column, cell).length;
    }
    if (job_ok(work))
        column_keep_levels(work, column, kept);
}

static void attach_scores(job *work, const word_targets *on, const text_candidate *all,
                          size_t count, dataset *rows) {
    const schema *table = rows->schema;
    column_reader *readers = scratch_new(work, schema_cells(table), 1, sizeof *readers);
    if (readers)
        memcpy(readers, rows->readers, table->columns * sizeof *readers);
    for (size_t k = 0; k < count && job_ok(work); k++)
        readers[all[k].column] = reader_new(work, rows, all[k].column);
    for (const text_candidate *each = all; each < all + count; each++)
        for (size_t k = 0; k < each->held_out.cols && job_ok(work); k++) {
            float *scores = scratch_new(work, rows->x->rows, 1, sizeof *scores);
            for (size_t i = 0; i < on->rows.rows && scores; i++)
                scores[dataset_source_row(&on->rows, i)] = (float)dense_row(each->held_out, i)[k];
            readers[table->column[each->column].first_score + k].source =
                (basis_column){.data = scores, .dtype = BASIS_FLOAT32, .stride = sizeof *scores};
        }
    rows->readers = readers;
    rows->inputs = table->inputs;
}

void find_texts(job *work, const settings *set, ensemble_rows *rows) {
    dataset *working = &rows->working;
    uint64_t seed = (uint64_t)set->values[PARAM_SEED];
    scratch_mark mark = scratch_top(work);
    text_candidate *all = scratch_new(work, working->schema->columns, 1, sizeof *all);
    size_t count = list_candidates(work, working, all);
    word_targets on =
        count ? word_targets_of(work, working, rows->together, seed) : (word_targets){0};
    count = learn_candidates(work, &on, all, count);
    /* Rows of one cluster share their words and their noise. */
    grouping clusters =
        count && !rows->together.groups ? clusters_of(work, set, working) : (grouping){0};
    if (clusters.groups) {
        on = word_targets_of(work, working, clusters, seed);
        count = learn_candidates(work, &on, all, count);
    }
    if (!count) {
        scratch_release(work, mark);
        return;
    }
    /* No model holds the schema yet. */
    schema *table = (schema *)working->schema;
    for (size_t k = 0; k < count; k++) {
        table->column[all[k].column].kind = COLUMN_TEXT;
        table->column[all[k].column].words = all[k].words;
        drop_rare_levels(work, &on, all[k].column, &table->column[all[k].column]);
    }
    if (schema_count_inputs(work, table))
        attach_scores(work, &on, all, count, working);
}
