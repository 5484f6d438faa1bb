#include "api/words.h"

#include "api/describe.h"
#include "model/evaluate.h"
#include "model/word_shares.h"

static void add_share(writer *out, const basis_model *model, size_t column, word_share share) {
    scratch_mark mark = scratch_top(out->work);
    size_t scores = model_scores(model);
    const char *word = scratch_text(out->work, share.word);
    json_raw(out, NULL, "{");
    describe_column_name(out, "column", model->schema, column);
    json_text(out, "word", word ? word : "");
    if (scores == 1)
        json_real(out, "value", *share.values);
    else
        json_matrix(out, "value", dense_of(share.values, 1, scores));
    write_text(out, "}");
    scratch_release(out->work, mark);
}

void describe_word_shares(writer *out, const basis_model *model, const basis_matrix *x) {
    job *work = out->work;
    dataset rows;
    if (!evaluation_open(work, model, BASIS_SCORES, &(basis_data){.x = x}, &rows))
        return;
    const schema *table = model->schema;
    word_shares *all = scratch_new(work, table->columns, 1, sizeof *all);
    const double *contributions = table->word_scores ? all_contributions(work, model, &rows) : NULL;
    for (size_t c = 0; c < table->columns && job_ok(work); c++)
        if (table->column[c].words)
            all[c] = share_among_words(work, model, &rows, c, contributions);
    write_text(out, "[");
    for (size_t i = 0; i < rows.rows && job_ok(work); i++) {
        json_raw(out, NULL, "[");
        for (size_t c = 0; c < table->columns; c++)
            for (size_t w = all[c].starts ? all[c].starts[i] : 0;
                 all[c].starts && w < all[c].starts[i + 1]; w++)
                add_share(out, model, c, all[c].each[w]);
        write_text(out, "]");
    }
    write_text(out, "]");
}

void describe_strong_words(writer *out, const basis_model *model, size_t column,
                           const basis_matrix *x) {
    job *work = out->work;
    dataset rows;
    if (!evaluation_open(work, model, BASIS_SCORES, &(basis_data){.x = x}, &rows) ||
        !dataset_require_rows(work, &rows))
        return;
    strong_words found = strongest_words(work, model, &rows, column);
    if (!job_ok(work))
        return;
    write_text(out, "{");
    json_count(out, "column", column);
    json_text(out, "kind", "words");
    json_raw(out, "points", "[");
    for (size_t k = 0; k < found.count; k++) {
        const char *word = scratch_text(work, found.words[k]);
        json_text(out, NULL, word ? word : "");
    }
    write_text(out, "]");
    json_raw(out, "lower", "null");
    json_raw(out, "upper", "null");
    json_matrix(out, "shares", dense_of(found.shares, found.count, 1));
    json_matrix(out, "values", found.values);
    write_text(out, "}");
}
