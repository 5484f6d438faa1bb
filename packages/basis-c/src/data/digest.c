#include "data/digest.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "data/inference.h"
#include "data/labels.h"
#include "data/levels.h"
#include "data/names.h"
#include "data/readings.h"
#include "data/recognition.h"
#include "data/table.h"
#include "data/thinning.h"

/* Rows are read this many at a time or more, so that thinning costs each of them little. */
enum { LEAST_CHUNK = 1 << 14 };

digest *digest_new(job *work, schema *table, size_t targets, size_t room) {
    digest *made = memory_new(work, 1, 1, sizeof *made);
    if (!made) {
        schema_release(table);
        return NULL;
    }
    *made = (digest){.references = 1, .table = table, .targets = targets};
    made->values = memory_doubles(work, room, digest_width(made));
    made->totals = memory_doubles(work, digest_total_count(made), 1);
    return digest_if_ok(work, made);
}

digest *digest_retain(const digest *shared) {
    digest *same = (digest *)shared;
    if (same)
        atomic_fetch_add(&same->references, 1);
    return same;
}

void digest_release(digest *old) {
    if (!old || atomic_fetch_sub(&old->references, 1) > 1)
        return;
    schema_release(old->table);
    memory_free(old->values);
    memory_free(old->totals);
    digest_release(old->earlier);
    memory_free(old);
}

digest *digest_if_ok(job *work, digest *made) {
    if (job_ok(work))
        return made;
    digest_release(made);
    return NULL;
}

dataset digest_dataset(job *work, const digest *all) {
    size_t columns = all->table->columns, step = digest_width(all);
    const double *targets = all->values + columns;
    return (dataset){
        .x = matrix_in_scratch(work, matrix_of_rows(all->values, all->rows, columns, step)),
        .y = matrix_in_scratch(work, matrix_of_rows(targets, all->rows, all->targets, step)),
        .weights =
            matrix_in_scratch(work, matrix_of_rows(targets + all->targets, all->rows, 1, step)),
        .rows = all->rows,
        .inputs = columns,
        .outputs = all->targets,
        .schema = all->table};
}

scalar label_of_class(const label_table *labels, double code) {
    return labels->count ? labels->values[(size_t)code] : (scalar){SCALAR_NUMBER, code, NULL};
}

/* The same names, and the kinds and spellings that are known. */
static schema *table_like(job *work, const schema *other) {
    schema *table = schema_new(work, other->columns);
    for (size_t c = 0; c < other->columns && job_ok(work); c++) {
        table->column[c] =
            (column_schema){.name = text_copy(work, other->column[c].name, "a column's name"),
                            .kind = other->column[c].kind,
                            .has_gaps = other->column[c].has_gaps,
                            .scale = 1};
        column_take_spelling(work, &table->column[c], &other->column[c]);
    }
    if (table)
        table->target_form = other->target_form;
    return table;
}

/* Whether all its levels are such as "NA", which are gaps if the other rows have numbers or times.
 */
static bool may_be_gaps(const column_schema *column) {
    for (size_t l = 0; l < column->levels; l++)
        if (!is_gap_text(column->known->exact[l].text))
            return false;
    return column->has_gaps || (column->kind == COLUMN_CATEGORY && column->levels);
}

/* Whether a column of both parts is as the second has it. */
static bool yields_to(const column_schema *first, const column_schema *second) {
    return first->has_gaps ||
           (!second->has_gaps && !column_has_levels(second) && may_be_gaps(first));
}

/* Whether no part has settled the column's kind. */
static bool is_undecided(const digest *parts, size_t c) {
    while (parts && may_be_gaps(&parts->table->column[c]))
        parts = parts->earlier;
    return !parts;
}

static void set_levels(job *work, column_schema *column, const slice *texts, size_t count) {
    column->known = level_set_new(work, texts, count);
    column->levels = column->known ? count : 0;
}

static void list_levels(job *work, const dataset *rows, size_t c, column_schema *column) {
    basis_column source = matrix_column(rows->x, c);
    factor found = factor_of(work, &source, rows);
    tally all = tally_of(work, &found);
    size_t first = all.count && all.texts[0].length == 0;
    for (size_t t = first; t < all.count; t++)
        check_level(work, rows, c, all.texts[t]);
    if (job_ok(work))
        set_levels(work, column, all.texts + first, all.count - first);
}

/* Makes the rows readable through the table. */
static void open_columns(job *work, schema *table, dataset *rows, const digest *like) {
    rows->schema = table;
    rows->x = matrix_as_block(work, rows->x);
    table_conventions conventions = {.rows = rows};
    for (size_t c = 0; c < table->columns && job_ok(work); c++) {
        column_schema *column = &table->column[c];
        scratch_mark mark = scratch_top(work);
        if (column->has_gaps && !column_has_levels(column))
            recognise_column(work, &conventions, c, column);
        else if (!column_has_levels(column))
            recognise_spelling(work, rows, c, column);
        /* A scale is kept whole for as long as it has every cell. */
        if (column_is_scale(column) &&
            !learn_scale(work, rows, c, like ? like->table->column[c].known : NULL, column))
            column->kind = COLUMN_CATEGORY;
        if (column_has_levels(column) && !column->known)
            list_levels(work, rows, c, column);
        column->has_gaps &= column_has_levels(column) && column->levels == 0;
        scratch_release(work, mark);
    }
    table_attach(work, rows, schema_is_numeric(table) && matrix_is_complete(work, rows->x));
}

static schema *table_for(job *work, dataset *rows, const label_table *labels,
                         const parameters *params, const digest *like) {
    schema *table = like ? table_like(work, like->table) : schema_new(work, rows->x->cols);
    scalar *values = scratch_new(work, rows->classes ? rows->outputs : 0, 1, sizeof *values);
    if (!job_ok(work))
        return table;
    for (size_t c = 0; c < table->columns; c++)
        if (is_undecided(like, c))
            table->column[c] =
                (column_schema){.name = table->column[c].name, .has_gaps = true, .scale = 1};
    table->target_form = rows->target_form;
    if (like || schema_take_names(work, table, rows->x))
        mark_categorical(work, table, params);
    for (size_t c = 0; c < rows->outputs && rows->classes; c++)
        values[c] = label_of_class(labels, rows->classes[c]);
    if (rows->classes)
        table->labels = label_table_new(work, values, rows->outputs);
    if (job_ok(work))
        open_columns(work, table, rows, like);
    return table;
}

static void add_row(digest *into, const dataset *rows, size_t row, bool is_survey) {
    double *values = digest_row(into, into->rows), *targets = values + into->table->columns;
    size_t label = rows->classes ? dataset_class(rows, row) : 0;
    dataset_cells(rows, row, values);
    if (rows->classes)
        *targets = (double)label;
    else
        dataset_targets(rows, row, targets);
    into->totals[label] += *digest_weight(into, into->rows) = dataset_weight(rows, row);
    *digest_own_weight(into, into->rows++) = is_survey ? dataset_weight(rows, row) : 0;
    into->seen++;
}

digest *digest_read(job *work, const dataset *given, const label_table *labels,
                    const parameters *params, const digest *like, digest_limit limit) {
    scratch_mark mark = scratch_top(work);
    dataset rows = *given;
    size_t count = limit.rows ? rows.rows : 0,
           room = min_size(count, limit.rows + max_size(limit.rows, LEAST_CHUNK));
    digest *all = digest_new(work, table_for(work, &rows, labels, params, like),
                             rows.classes ? 1 : rows.outputs, room);
    for (size_t row = 0; row < count && job_continues(work, row); row++) {
        add_row(all, &rows, row, limit.is_survey);
        if (all->rows == room || row + 1 == count)
            thin_rows(work, all, limit);
    }
    scratch_release(work, mark);
    /* This sheds the spare room, and the levels of the rows that were left out. */
    digest *made = digest_merge(work, all, NULL, limit);
    digest_release(all);
    return made;
}

/* One part may have shown less of a spelling than another. */
static bool spellings_agree(const spelling *a, const spelling *b) {
    return (!a->unit[0] || !b->unit[0] || strcmp(a->unit, b->unit) == 0) &&
           (a->form == FORM_PLAIN || b->form == FORM_PLAIN ||
            convention_of(a->form) == convention_of(b->form));
}

/* Keeps whichever tells more. */
static void join_spellings(job *work, column_schema *column, const column_schema *other) {
    spelling both = column->spelt.unit[0] ? column->spelt : other->spelt;
    both.form = column->spelt.form > other->spelt.form ? column->spelt.form : other->spelt.form;
    if (!column->zone.values || other->zone.changes > column->zone.changes)
        column_take_spelling(work, column, other);
    column->spelt = both;
}

static bool require_same_columns(job *work, const digest *a, const digest *b) {
    const schema *one = a->table, *other = b->table;
    if (one->columns != other->columns || a->targets != b->targets)
        return job_reject(work,
                          "the partitions differ in their columns: X and y have %zu and %zu in "
                          "one, but %zu and %zu in another",
                          one->columns, a->targets, other->columns, b->targets);
    for (size_t c = 0; c < one->columns && job_ok(work); c++) {
        const column_schema *x = &one->column[c], *y = &other->column[c];
        if (!x->name != !y->name || (x->name && strcmp(x->name, y->name) != 0))
            job_reject(
                work,
                "the partitions of X differ in their columns: one has %s where another has %s",
                phrase_of_column(one, c).text, phrase_of_column(other, c).text);
        else if (yields_to(x, y) || yields_to(y, x))
            continue;
        else if (x->kind != y->kind && !(column_has_levels(x) && column_has_levels(y)))
            job_reject(work,
                       "column %s of X is a %s in one partition and a %s in another; convert "
                       "it, or list it in categorical",
                       phrase_of_column(one, c).text, kind_of(x)->name, kind_of(y)->name);
        else if (!spellings_agree(&x->spelt, &y->spelt) || !zones_are_compatible(x->zone, y->zone))
            job_reject(work,
                       "column %s of X has one spelling, unit or time zone in one partition, and "
                       "another in another; convert it",
                       phrase_of_column(one, c).text);
    }
    return job_ok(work);
}

/* The labels of both, ascending. */
static label_table merge_labels(job *work, const label_table *a, const label_table *b) {
    size_t count = a->count + b->count;
    scalar *all = scratch_new(work, count, 1, sizeof *all);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        all[i] = i < a->count ? a->values[i] : b->values[i - a->count];
        if (!scalars_are_alike(all[0], all[i]))
            job_reject(work, "y mixes types of label: %s in one partition and %s in another",
                       phrase_of_scalar(all[0]).text, phrase_of_scalar(all[i]).text);
    }
    return label_table_sorted(work, all, count, "y");
}

/* A second part's levels follow the first's, until join_levels. */
static void take_rows(job *work, digest *into, const digest *part, const schema *before) {
    const label_table *own = &part->table->labels, *all = &into->table->labels;
    const placed_scalar *sorted = scalars_sorted(work, all->values, all->count);
    size_t *places = scratch_new(work, digest_total_count(part), 1, sizeof *places);
    size_t columns = into->table->columns;
    if (!job_ok(work))
        return;
    for (size_t l = 0; l < digest_total_count(part); l++) {
        places[l] = own->count ? scalars_find(sorted, all->count, own->values[l]) : 0;
        into->totals[places[l]] += part->totals[l];
    }
    for (size_t i = 0; i < part->rows; i++) {
        double *row = memcpy(digest_row(into, into->rows++), digest_row(part, i),
                             digest_width(part) * sizeof *row);
        for (size_t c = 0; c < columns; c++)
            if (part->table->column[c].levels && !column_has_levels(&into->table->column[c]))
                row[c] = NAN;
            else if (before && part->table->column[c].levels && row[c] >= 0)
                row[c] += (double)before->column[c].levels;
        if (own->count)
            row[columns] = (double)places[(size_t)row[columns]];
    }
    into->seen += part->seen;
}

/* Whether a part has this scale, or no value yet. */
static bool fits_scale(const column_schema *part, const column_schema *scale) {
    return part->has_gaps || (column_is_scale(part) && same_levels(part, scale));
}

/* Lists each text that either part uses once, and points the cells at that list. A scale that both
 * have stays as it is, and one that they disagree on becomes a category. */
static void join_levels(job *work, digest *into, size_t c, const column_schema *a,
                        const column_schema *b) {
    const column_schema *scale = a->has_gaps && b ? b : a;
    bool whole = fits_scale(a, scale) && (!b || fits_scale(b, scale));
    size_t both = a->levels + (b ? b->levels : 0), used = 0, count = 0;
    placed_slice *sorted = scratch_new(work, both, 1, sizeof *sorted);
    slice *texts = scratch_new(work, both, 1, sizeof *texts);
    size_t *places = scratch_new(work, both, 1, sizeof *places);
    if (!job_ok(work))
        return;
    for (size_t row = 0; row < into->rows; row++)
        if (digest_row(into, row)[c] >= 0)
            places[(size_t)digest_row(into, row)[c]] = 1;
    for (size_t l = 0; l < both; l++) {
        slice text = l < a->levels ? a->known->exact[l].text : b->known->exact[l - a->levels].text;
        if (whole)
            texts[places[l] = l < a->levels ? l : l - a->levels] = text;
        else if (places[l])
            sorted[used++] = (placed_slice){text, l};
    }
    sort_placed(sorted, used);
    for (size_t i = 0; i < used; i++) {
        if (count == 0 || slice_compare(texts[count - 1], sorted[i].text) != 0)
            texts[count++] = sorted[i].text;
        places[sorted[i].place] = count - 1;
    }
    for (size_t row = 0; row < into->rows; row++)
        if (digest_row(into, row)[c] >= 0)
            digest_row(into, row)[c] = (double)places[(size_t)digest_row(into, row)[c]];
    into->table->column[c].kind = whole ? scale->kind : COLUMN_CATEGORY;
    set_levels(work, &into->table->column[c], texts, whole ? scale->levels : count);
}

/* Every row of both, and only the levels that they use. */
static digest *join(job *work, const digest *first, const digest *second) {
    if (!job_ok(work) || (second && !require_same_columns(work, first, second)))
        return NULL;
    scratch_mark mark = scratch_top(work);
    schema *table = table_like(work, first->table);
    for (size_t c = 0; c < first->table->columns && job_ok(work); c++) {
        column_schema *column = &table->column[c];
        if (second && yields_to(&first->table->column[c], &second->table->column[c])) {
            column->kind = second->table->column[c].kind;
            column->has_gaps = second->table->column[c].has_gaps;
        }
        if (second)
            join_spellings(work, column, &second->table->column[c]);
        if (column->has_gaps)
            column->kind = COLUMN_NUMBER;
    }
    if (table && second && table->target_form == FORM_PLAIN)
        table->target_form = second->table->target_form;
    if (table)
        table->labels = merge_labels(work, &first->table->labels,
                                     second ? &second->table->labels : &(label_table){0});
    digest *both =
        digest_new(work, table, first->targets, first->rows + (second ? second->rows : 0));
    if (both)
        take_rows(work, both, first, NULL);
    if (both && second)
        take_rows(work, both, second, first->table);
    for (size_t c = 0; c < first->table->columns && job_ok(work); c++) {
        if (column_has_levels(&table->column[c]))
            join_levels(work, both, c, &first->table->column[c],
                        second ? &second->table->column[c] : NULL);
        scratch_release(work, mark);
    }
    double total = 0;
    for (size_t l = 0; job_ok(work) && l < digest_total_count(both); l++)
        total += both->totals[l];
    if (!isfinite(total))
        job_reject(work, "the sample weights must have a finite sum");
    return digest_if_ok(work, both);
}

digest *digest_merge(job *work, const digest *first, const digest *second, digest_limit limit) {
    digest *both = join(work, first, second);
    if (!both || both->rows <= limit.rows)
        return both;
    thin_rows(work, both, limit);
    digest *fewer = join(work, both, NULL);
    digest_release(both);
    return fewer;
}

digest *digest_append(job *work, const digest *older, digest *added, digest_limit limit) {
    for (; added && older && 2 * added->rows >= older->rows; older = older->earlier) {
        digest *both = digest_merge(work, older, added, limit);
        digest_release(added);
        added = both;
    }
    if (added)
        added->earlier = digest_retain(older);
    return added;
}

digest *digest_whole(job *work, const digest *parts, digest_limit limit) {
    digest *all = digest_merge(work, parts, NULL, limit);
    while (all && (parts = parts->earlier)) {
        digest *more = digest_merge(work, parts, all, limit);
        digest_release(all);
        all = more;
    }
    return all;
}
