#include "files/columns.h"

#include "base/memory.h"
#include "data/labels.h"
#include "data/levels.h"
#include "data/names.h"
#include "files/spellings.h"

/* The least that a column and a level take in a payload, in doubles. */
static const double COLUMN_SIZE = 1.5, LEVEL_SIZE = 1.5;

static void write_column(writer *out, const column_schema *column) {
    write_u32(out, column->kind);
    write_u32(out, column->has_gaps);
    if (column_has_levels(column)) {
        write_u32(out, column->levels);
        for (size_t level = 0; level < column->levels; level++)
            write_slice(out, column->known->exact[level].text);
        write_doubles(out, column->known->shares, column->levels);
    }
    if (kind_of(column)->write)
        kind_of(column)->write(out, column);
}

static basis_document *labels_document(job *work, const schema *table) {
    basis_document *labels = document_new(work);
    document_add_labels(work, labels, NULL, &table->labels);
    return labels;
}

void columns_write(writer *out, const schema *table) {
    size_t start = begin_section(out, "COLS");
    write_u32(out, table->columns);
    for (size_t c = 0; c < table->columns; c++)
        write_column(out, &table->column[c]);
    end_section(out, start);
    if (schema_has_names(table)) {
        basis_document *names = document_new(out->work);
        document_add_names(out->work, names, NULL, table);
        write_document(out, "NAME", names);
    }
    if (table->labels.count)
        write_document(out, "TEXT", labels_document(out->work, table));
    spellings_write(out, table);
}

static bool read_levels(reader *in, column_schema *column) {
    size_t count = read_u32(in);
    if (count > MAX_LEVELS || !reader_holds(in, LEVEL_SIZE * (double)count))
        return false;
    scratch_mark mark = scratch_top(in->work);
    slice *texts = scratch_new(in->work, count, 1, sizeof *texts);
    bool valid = texts != NULL;
    for (size_t level = 0; level < count && valid; level++) {
        texts[level] = read_slice(in);
        valid = texts[level].length <= MAX_LEVEL_BYTES &&
                (column_is_quantity(column)
                     ? texts[level].length > 0
                     : level == 0 || slice_compare(texts[level - 1], texts[level]) < 0);
    }
    column->known = valid ? level_set_new(in->work, texts, count) : NULL;
    scratch_release(in->work, mark);
    if (!column->known)
        return false;
    column->levels = count;
    read_doubles_into(in, column->known->shares, count, "levels");
    for (size_t level = 0; level < count; level++)
        valid &= column->known->shares[level] >= 0 && column->known->shares[level] <= 1;
    return valid && level_set_is_distinct(column->known);
}

static bool read_column(reader *in, column_schema *column) {
    uint32_t kind = read_u32(in), gaps = read_u32(in);
    if (kind >= COLUMN_KIND_COUNT || gaps > 1)
        return false;
    column->kind = (column_kind)kind;
    column->has_gaps = gaps;
    return (!column_has_levels(column) || read_levels(in, column)) &&
           (!kind_of(column)->read || kind_of(column)->read(in, column));
}

static void read_names_and_labels(sections *all, schema *table) {
    job *work = all->in->work;
    basis_document *names = open_optional(all, "NAME") ? read_document(&all->body) : NULL;
    if (names && job_ok(work) && !schema_read_names(work, table, document_value(names)))
        job_reject(work, "the payload's names must be %zu distinct texts", table->columns);
    document_free(names);
    if (!open_optional(all, "TEXT"))
        return;
    reader bytes = all->body;
    basis_document *labels = read_document(&all->body);
    if (job_ok(work) && !label_table_read(work, document_value(labels), &table->labels))
        job_reject(work, "the payload's labels must be distinct, and of one type");
    document_free(labels);
    require_written_as(bytes, labels_document(work, table));
}

schema *columns_read(sections *all) {
    job *work = all->in->work;
    if (!open_required(all, "COLS"))
        return NULL;
    size_t count = read_u32(&all->body);
    if (count < 1 || count > MAX_INPUTS)
        job_reject(work, "the payload has an invalid number of columns: %zu", count);
    schema *table =
        reader_holds(&all->body, COLUMN_SIZE * (double)count) ? schema_new(work, count) : NULL;
    for (size_t c = 0; c < count && job_ok(work); c++)
        if (!read_column(&all->body, &table->column[c]))
            job_reject(work, "the payload's column %zu is invalid", c);
    if (job_ok(work) && schema_count_inputs(work, table))
        read_names_and_labels(all, table);
    if (job_ok(work))
        spellings_read(all, table);
    if (job_ok(work))
        return table;
    schema_release(table);
    return NULL;
}
