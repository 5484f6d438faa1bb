/* Each listed column has a flag for whether its list is complete, a count, and that many entries in
 * the order of their texts. A list that is not complete is empty. */
#include "model/vocabulary.h"

#include "data/inference.h"
#include "data/levels.h"
#include "data/repeats.h"
#include "data/table.h"

/* A column with more than this is mostly ids or free text, and keeps the sample's levels. */
enum { MAX_LIST_BYTES = 1 << 26, ENTRY_BYTES = 24 };

typedef struct listed_level {
    slice text;
    double weight;
    size_t rows;   /* counted up to MANY_COPIES */
    uint64_t hash; /* of its rows if they are all equal, and otherwise 0 */
} listed_level;

typedef struct level_list {
    bool complete;
    size_t count;
    listed_level *each;
} level_list;

static void add_rows(listed_level *to, listed_level more) {
    to->hash = !to->rows || to->hash == more.hash ? more.hash : 0;
    to->rows = min_size(to->rows + more.rows, MANY_COPIES);
    to->weight += more.weight;
    to->text = more.text;
}

static void write_list(writer *out, level_list list) {
    size_t bytes = 0;
    for (size_t l = 0; l < list.count; l++)
        bytes += ENTRY_BYTES + list.each[l].text.length;
    bool complete = list.complete && bytes <= MAX_LIST_BYTES;
    write_u32(out, complete);
    write_u32(out, complete ? list.count : 0);
    for (size_t l = 0; l < list.count && complete; l++) {
        write_slice(out, list.each[l].text);
        write_f64(out, list.each[l].weight);
        write_u32(out, list.each[l].rows);
        write_bytes(out, &list.each[l].hash, sizeof list.each[l].hash);
    }
}

/* In scratch memory, with texts that lie in the payload. */
static level_list read_list(reader *in) {
    level_list list = {.complete = read_below(in, 2, "list of levels")};
    size_t count = read_count(in, ENTRY_BYTES);
    list.each = scratch_new(in->work, count, 1, sizeof *list.each);
    while (list.count < count && job_ok(in->work)) {
        listed_level *level = &list.each[list.count++];
        level->text = read_slice(in);
        level->weight = read_finite(in, "list of levels");
        level->rows = read_below(in, MANY_COPIES + 1, "list of levels");
        read_bytes(in, &level->hash, sizeof level->hash);
        require_valid(in,
                      level->weight > 0 &&
                          (level == list.each || slice_compare(level[-1].text, level->text) < 0),
                      "list of levels");
    }
    list.count = job_ok(in->work) ? list.count : 0;
    return list;
}

/* In scratch memory. */
static uint64_t *hash_rows(job *work, const dataset *rows, const bool *ids) {
    size_t columns = rows->schema->columns;
    uint64_t *hashes = scratch_new(work, rows->rows, 1, sizeof *hashes);
    double *values = scratch_doubles(work, columns + rows->outputs, 1);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        dataset_cells(rows, i, values);
        for (size_t c = 0; c < columns; c++)
            values[c] = ids[c] ? 0 : values[c];
        dataset_targets(rows, i, values + columns);
        hashes[i] = hash_cells(values, columns + rows->outputs) | 1;
    }
    return hashes;
}

static level_list list_levels(job *work, const dataset *rows, size_t column,
                              const uint64_t *hashes) {
    basis_column source = matrix_column(rows->x, column);
    factor found = factor_of(work, &source, rows);
    tally all = tally_of(work, &found);
    listed_level *each = scratch_new(work, all.count, 1, sizeof *each);
    for (size_t t = 0; t < all.count && job_ok(work); t++)
        check_level(work, rows, column, all.texts[t]);
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        size_t t = all.by_code[factor_code(&found, dataset_source_row(rows, i))];
        add_rows(&each[t], (listed_level){all.texts[t], dataset_weight(rows, i), 1, hashes[i]});
    }
    return (level_list){true, job_ok(work) ? all.count : 0, each};
}

void vocabulary_write(writer *out, const dataset *rows, const bool *ids) {
    job *work = out->work;
    const uint64_t *hashes = hash_rows(work, rows, ids);
    scratch_mark mark = scratch_top(work);
    for (size_t c = 0; c < rows->schema->columns && job_ok(work); c++) {
        if (vocabulary_lists(&rows->schema->column[c]))
            write_list(out, list_levels(work, rows, c, hashes));
        scratch_release(work, mark);
    }
}

static level_list merge_lists(job *work, level_list a, level_list b) {
    level_list both = {a.complete && b.complete, 0,
                       scratch_new(work, a.count + b.count, 1, sizeof *both.each)};
    for (size_t i = 0, j = 0; (i < a.count || j < b.count) && job_ok(work); both.count++) {
        int order = i == a.count   ? 1
                    : j == b.count ? -1
                                   : slice_compare(a.each[i].text, b.each[j].text);
        if (order <= 0)
            add_rows(&both.each[both.count], a.each[i++]);
        if (order >= 0)
            add_rows(&both.each[both.count], b.each[j++]);
    }
    return both;
}

void vocabularies_merge(writer *out, reader *first, reader *second) {
    scratch_mark mark = scratch_top(out->work);
    while ((first->left || second->left) && job_ok(out->work)) {
        level_list a = read_list(first), b = read_list(second);
        write_list(out, merge_lists(out->work, a, b));
        scratch_release(out->work, mark);
    }
}

/* The sample has decided whether a mark such as "NA" is a level. If not, its rows are gaps. */
static level_list merge_gaps(job *work, level_list list, const level_set *known) {
    listed_level *each = scratch_new(work, list.count + 1, 1, sizeof *each);
    size_t count = 1;
    for (size_t l = 0; l < list.count && job_ok(work); l++)
        add_rows(&each[level_set_reads_as_gap(work, known, list.each[l].text) ? 0 : count++],
                 list.each[l]);
    if (!job_ok(work))
        return (level_list){0};
    each->text = slice_of("");
    size_t first = each->rows == 0;
    return (level_list){list.complete, count - first, each + first};
}

/* `by_chance` says that equal rows of this table are separate observations. */
static void adopt_list(job *work, level_list list, bool by_chance, column_schema *column) {
    list = merge_gaps(work, list, column->known);
    slice *texts = scratch_new(work, list.count, 1, sizeof *texts);
    double *weights = scratch_doubles(work, list.count, 1), total = 0;
    size_t count = 0, known = 0;
    for (size_t l = 0; l < list.count && job_ok(work); l++) {
        const listed_level *level = &list.each[l];
        bool in_sample = known < column->levels &&
                         slice_compare(column->known->exact[known].text, level->text) == 0;
        known += in_sample;
        if (in_sample || !level->hash || (by_chance && level->rows == MANY_COPIES)) {
            texts[count] = level->text;
            total += weights[count++] = level->weight;
        }
    }
    /* A list that lacks some of the sample's levels is incomplete. */
    level_set *more =
        known == column->levels && count <= MAX_LEVELS ? level_set_new(work, texts, count) : NULL;
    if (!more)
        return;
    for (size_t l = 0; l < count; l++)
        more->shares[l] = weights[l] / total;
    level_set_free(column->known);
    column->known = more;
    column->levels = count;
    column->has_gaps |= texts[0].length == 0;
}

void vocabulary_adopt(reader *in, schema *table, dataset *rows) {
    job *work = in->work;
    scratch_mark mark = scratch_top(work);
    bool by_chance = find_repeats(work, rows).by_chance;
    for (size_t c = 0; c < table->columns && job_ok(work); c++) {
        if (vocabulary_lists(&table->column[c]))
            adopt_list(work, read_list(in), by_chance, &table->column[c]);
        scratch_release(work, mark);
    }
    if (job_ok(work) && schema_count_inputs(work, table))
        table_attach(work, rows, false);
}
