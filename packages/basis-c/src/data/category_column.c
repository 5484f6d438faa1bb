/* A column of levels without an order. Its inputs are an indicator per level. An unknown level has
 * each level's share in place of its indicator, which for a linear model gives the mean of their
 * effects. */
#include "base/build.h"
#include "base/memory.h"
#include "data/inference.h"
#include "data/levels.h"
#include "data/lexicon.h"
#include "data/names.h"

/* A value that only one row has is no level, and missing cells are the level "". */
static void learn(job *work, const dataset *rows, size_t column, bool complete,
                  column_schema *facts) {
    (void)complete;
    basis_column source = matrix_column(rows->x, column);
    factor found = factor_of(work, &source, rows);
    const bool *is_gap = find_gap_marks(work, &found);
    for (size_t v = 0; v < found.count && job_ok(work); v++)
        if (is_gap[v])
            found.values[v].value.text = "";
    tally all = tally_of(work, &found);
    double *weights = scratch_doubles(work, all.count, 1), total = 0;
    for (size_t row = 0; row < rows->rows && job_continues(work, row); row++)
        weights[all.by_code[factor_code(&found, dataset_source_row(rows, row))]] +=
            dataset_weight(rows, row);
    facts->has_gaps = all.count && all.texts[0].length == 0;
    size_t kept = 0;
    for (size_t t = 0; t < all.count && job_ok(work); t++)
        if (all.rows[t] > 1 && !(facts->has_gaps && all.count == 1)) {
            all.texts[kept] = all.texts[t];
            total += weights[kept++] = weights[t];
            check_level(work, rows, column, all.texts[t]);
        }
    if (kept > MAX_LEVELS)
        job_reject(work, "column %s of X has more than %d levels; drop it, or merge some",
                   phrase_of_column(rows->schema, column).text, MAX_LEVELS);
    facts->known = level_set_new(work, all.texts, kept);
    facts->levels = facts->known ? kept : 0;
    for (size_t level = 0; level < facts->levels; level++)
        facts->known->shares[level] = weights[level] / total;
}

/* Missing cells are no one's name, so their level stays even if its rows are copies. */
static bool settle(job *work, const dataset *rows, size_t column, bool *stands,
                   column_schema *facts) {
    (void)rows, (void)column;
    stands[0] |= column_level(facts, 0).length == 0;
    return column_keep_levels(work, facts, stands);
}

static size_t width(const column_schema *column) {
    return column->levels;
}

static double input(const column_schema *column, double cell, size_t level) {
    return isnan(cell) ? column->known->shares[level] : cell == (double)level;
}

const column_ops CATEGORY_COLUMN = {.name = "category",
                                    .has_levels = true,
                                    .type = BASIS_CATEGORIES,
                                    .learn = UNLESS_SCORING(learn),
                                    .settle = UNLESS_SCORING(settle),
                                    .width = width,
                                    .input = input};

static void write_words(writer *out, const column_schema *column) {
    lexicon_write(out, column->words);
}

static bool read_words(reader *in, column_schema *column) {
    return (column->words = lexicon_read(in)) != NULL;
}

/* A category becomes a text once the default model has found that its words help. */
const column_ops TEXT_COLUMN = {.name = "text",
                                .has_levels = true,
                                .type = BASIS_CATEGORIES,
                                .width = width,
                                .input = input,
                                .write = write_words,
                                .read = read_words};
