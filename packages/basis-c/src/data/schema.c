#include "data/schema.h"

#include "base/memory.h"
#include "data/labels.h"
#include "data/levels.h"
#include "data/lexicon.h"

const column_ops *const COLUMN_KINDS[COLUMN_KIND_COUNT] = {&NUMBER_COLUMN,   &CATEGORY_COLUMN,
                                                           &TIME_COLUMN,     &ORDERED_COLUMN,
                                                           &DURATION_COLUMN, &TEXT_COLUMN};

schema *schema_new(job *work, size_t columns) {
    schema *table = memory_new(work, 1, 1, sizeof *table);
    column_schema *column = memory_new(work, columns, 1, sizeof *column);
    if (!column) {
        memory_free(table);
        return NULL;
    }
    for (size_t c = 0; c < columns; c++)
        column[c] = (column_schema){.fill = NAN, .scale = 1, .first_input = c};
    *table = (schema){1, columns, column, .inputs = columns};
    return table;
}

bool schema_count_inputs(job *work, schema *table) {
    size_t inputs = 0;
    for (size_t c = 0; c < table->columns && inputs <= MAX_INPUTS; c++) {
        table->column[c].first_input = inputs;
        inputs += kind_of(&table->column[c])->width(&table->column[c]);
    }
    table->inputs = inputs ? inputs : 1;
    table->word_scores = 0;
    for (column_schema *each = table->column; each < table->column + table->columns; each++) {
        each->first_score = table->columns + table->word_scores;
        table->word_scores += each->words ? each->words->scores : 0;
    }
    return inputs <= MAX_INPUTS
               ? job_ok(work)
               : job_reject(work, "X has more than %d columns and levels in all", MAX_INPUTS);
}

schema *schema_retain(const schema *table) {
    schema *shared = (schema *)table;
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

void schema_release(schema *table) {
    if (!table || atomic_fetch_sub(&table->references, 1) > 1)
        return;
    for (size_t c = 0; c < table->columns; c++) {
        memory_free(table->column[c].name);
        level_set_free(table->column[c].known);
        lexicon_free(table->column[c].words);
        zone_free(table->column[c].zone);
    }
    label_table_free(&table->labels);
    memory_free(table->column);
    memory_free(table);
}

bool schema_is_numeric(const schema *table) {
    for (size_t c = 0; c < table->columns; c++)
        if (table->column[c].kind != COLUMN_NUMBER || table->column[c].has_gaps ||
            !spelling_is_plain(&table->column[c].spelt))
            return false;
    return true;
}

void column_take_spelling(job *work, column_schema *column, const column_schema *from) {
    zone_free(column->zone);
    column->spelt = from->spelt;
    column->zone = zone_copy(work, from->zone);
}

size_t schema_column_of(const schema *table, size_t input) {
    size_t low = 0, high = table->columns;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(table->column[middle].first_input <= input ? &low : &high) = middle;
    }
    return low;
}

/* A number's fill moves only gaps, but other quantities are measured from theirs. */
static bool columns_agree(const column_schema *a, const column_schema *b) {
    return a->kind == b->kind && a->has_gaps == b->has_gaps && same_levels(a, b) &&
           a->cycles == b->cycles && zones_are_equal(a->zone, b->zone) && a->scale == b->scale &&
           (a->kind == COLUMN_NUMBER || !column_is_quantity(a) || a->fill == b->fill);
}

bool schemas_agree(const schema *a, const schema *b) {
    bool same = a->columns == b->columns && a->labels.count == b->labels.count;
    for (size_t c = 0; c < a->columns && same; c++)
        same = columns_agree(&a->column[c], &b->column[c]);
    for (size_t code = 0; code < a->labels.count && same; code++)
        same = scalar_compare(a->labels.values[code], b->labels.values[code]) == 0;
    return same;
}
