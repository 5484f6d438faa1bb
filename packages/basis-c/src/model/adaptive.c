#include "model/adaptive.h"

#include "data/digest_view.h"
#include "data/matrix.h"
#include "data/names.h"
#include "data/recognition.h"
#include "data/table.h"
#include "members/exposure_member.h"
#include "model/fit.h"
#include "model/monotonic.h"
#include "model/roles.h"
#include "model/training.h"
#include "training/rows.h"
#include "tuning/map_tuning.h"

/* A stream is fitted many times, and saved with its rows, so it keeps a part of what a fit holds.
 */
enum { KEPT_PART = 4 };

/* A fit stands until this many rows have come since, or this share of any class's weight. */
static const double REFIT_ROWS = 32, REFIT_SHARE = 1.0 / 64;

bool stream_adapts(const settings *given) {
    return needs_tuning(given) ||
           (given->kind == BASIS_CLASSIFIER && !setting_given(given, PARAM_READOUT));
}

static digest_limit limit_of(const basis_model *stream) {
    const settings *set = &stream->given.given;
    size_t rows = ensemble_row_limit(stream->schema->columns, stream->outputs) / KEPT_PART;
    if (setting_given(set, PARAM_N_COMPONENTS))
        rows = max_size(rows, setting_size(set, PARAM_N_COMPONENTS));
    return (digest_limit){.rows = rows, .seed = (uint64_t)set->values[PARAM_SEED]};
}

/* A stream of these rows, which it takes over, and without a fit. */
static basis_model *unfitted(job *work, const basis_model *like, digest *rows) {
    basis_model *stream = model_new_ensemble(work, &like->given.given, like->outputs);
    if (!stream) {
        digest_release(rows);
        return NULL;
    }
    stream->adapting = (adaptation){.kept = rows, .awaits_fit = true};
    stream->given = parameters_copy(work, &like->given);
    stream->schema = schema_retain(like->schema);
    stream->classes = memory_copy(work, like->classes, like->outputs, sizeof(double));
    return model_if_ok(work, stream);
}

basis_model *adaptive_start(job *work, const parameters *params, const basis_data *first,
                            const basis_matrix *classes) {
    dataset rows;
    schema *table = training_open(work, params, first, classes, &rows);
    if (!table)
        return NULL;
    /* So that a constraint that cannot hold is refused now, and not at the first solve. */
    monotonic_attach(work, params, &rows);
    roles_attach(work, params, &rows);
    basis_model like = {.given = *params,
                        .schema = table,
                        .outputs = rows.outputs,
                        .classes = (double *)rows.classes};
    rows.readers = NULL;
    rows.x = first->x; /* Opening may have made its columns one block, which has no names. */
    basis_model *stream = unfitted(
        work, &like, digest_read(work, &rows, &table->labels, params, NULL, (digest_limit){0}));
    schema_release(table);
    return stream;
}

/* Refuses now what would make every later solve fail. Rows without exposure say nothing, and a
 * checkpoint could not blend them with others, so they are not kept. */
static bool apply_roles(job *work, const basis_model *stream, dataset *batch) {
    digest *columns = digest_read(work, batch, &stream->schema->labels, &stream->given,
                                  stream->adapting.kept, (digest_limit){0});
    if (!columns)
        return false;
    dataset rows = *batch;
    rows.schema = columns->table;
    if (roles_attach(work, &stream->given, &rows) && rows.roles->exposure &&
        table_attach(work, &rows, false)) {
        rows = exposed_rows(work, &rows, rows.roles->exposure - 1);
        batch->rows = rows.rows;
        batch->index = rows.index;
    }
    digest_release(columns);
    return job_ok(work);
}

static bool open_batch(job *work, const basis_model *stream, const basis_data *data,
                       dataset *rows) {
    basis_data coded = *data;
    if (!training_code_batch(work, stream, &coded))
        return false;
    coded.x = schema_align(work, stream->adapting.kept->table, data->x);
    return coded.x && dataset_open_later_rows(work, &coded, stream->adapting.kept->table, rows) &&
           training_check_batch(work, stream, rows) &&
           check_loss_range(work, &stream->given.given, rows, false) &&
           (!(stream->given.exposure || stream->given.time) || apply_roles(work, stream, rows));
}

/* The largest part of a class's weight, or of all weight, that is in the newer rows. */
static double share_of(job *work, const digest *newer, const digest *older) {
    double share = 0, all = 0;
    for (size_t l = 0; l < digest_total_count(newer); l++) {
        double total = newer->totals[l];
        for (const digest *part = older; part; part = part->earlier)
            total += part->totals[l];
        share = fmax(share, total > 0 ? newer->totals[l] / total : 0);
        all += total;
    }
    if (!isfinite(all))
        job_reject(work, "these rows overflow float64; rescale the sample weights");
    return share;
}

/* A first batch of one row, such as "pending", makes its column a category. So the batch with
 * which that column becomes ambiguous is refused, as a fit on all the rows would be. */
static void refuse_late_ambiguity(job *work, const basis_model *stream, const dataset *batch,
                                  const digest *newest) {
    for (size_t c = 0; c < batch->x->cols && job_ok(work); c++) {
        basis_column source = matrix_column(batch->x, c);
        bool turns = !COLUMN_KINDS[kind_of_type(source.type)]->has_levels &&
                     (source.data || source.codes) &&
                     levels_are_ambiguous(work, &newest->table->column[c]);
        /* Such levels got in earlier only if they were declared to be levels. */
        for (const digest *part = stream->adapting.kept; part && turns; part = part->earlier)
            turns = !levels_are_ambiguous(work, &part->table->column[c]);
        const bool *listed = turns ? declared_levels(work, newest->table, &stream->given) : NULL;
        if (listed && !listed[c])
            job_reject(work,
                       "column %s of X is ambiguous: it began with text, and most of its values "
                       "now read as numbers or dates; start again, and convert it or list it in "
                       "categorical",
                       phrase_of_column(newest->table, c).text);
    }
}

basis_model *adaptive_add(job *work, const basis_model *stream, const basis_data *data) {
    adaptation next = stream->adapting;
    dataset rows;
    digest *added = open_batch(work, stream, data, &rows)
                        ? digest_read(work, &rows, &stream->schema->labels, &stream->given,
                                      next.kept, limit_of(stream))
                        : NULL;
    if (!added)
        return NULL;
    /* A constrained column that loses its order here would make every later solve fail. */
    monotonic_attach(work, &stream->given, &(dataset){.schema = added->table});
    next.later_rows += added->seen;
    next.later_share += share_of(work, added, next.kept);
    next.kept = digest_append(work, next.kept, added, limit_of(stream));
    refuse_late_ambiguity(work, stream, &rows, next.kept);
    bool stands =
        !next.awaits_fit && next.later_rows < REFIT_ROWS && next.later_share < REFIT_SHARE;
    basis_model *same = stands ? memory_copy(work, stream, 1, sizeof *stream) : NULL;
    if (!same)
        return unfitted(work, stream, next.kept);
    same->adapting = next;
    atomic_fetch_add(next.owners, 1);
    return same;
}

digest *adaptive_rows(job *work, const basis_model *stream) {
    return digest_whole(work, stream->adapting.kept, limit_of(stream));
}

static bool rows_suit(const basis_model *model, const digest *rows) {
    const label_table *labels = &rows->table->labels;
    bool suit = rows->table->columns == model->schema->columns &&
                model->resolved.kind != BASIS_TRANSFORMER &&
                (model->classes ? labels->count == model->outputs
                                : !labels->count && rows->targets == model->outputs);
    for (size_t c = 0; c < labels->count && suit; c++) {
        scalar own = label_of_class(&model->schema->labels, model->classes[c]);
        suit = scalars_are_alike(own, labels->values[c]) &&
               scalar_compare(own, labels->values[c]) == 0 &&
               (c == 0 || scalar_compare(labels->values[c - 1], own) < 0);
    }
    return suit;
}

basis_model *adaptive_merge(job *work, const basis_model *first, const basis_model *second) {
    if (!second->adapting.kept || !rows_suit(first, second->adapting.kept)) {
        job_reject(work, "only streams from one start can be merged");
        return NULL;
    }
    digest *one = adaptive_rows(work, first), *other = adaptive_rows(work, second);
    digest *both = digest_merge(work, one, other, limit_of(first));
    digest_release(one);
    digest_release(other);
    return unfitted(work, first, both);
}

void adaptive_attach(job *work, basis_model *fitted, digest *rows) {
    fitted->adapting.kept = rows;
    if (job_ok(work) && !rows_suit(fitted, rows))
        job_reject(work, "the stream's rows are not those of its model");
    fitted->adapting.owners = memory_new(work, 1, 1, sizeof *fitted->adapting.owners);
    if (fitted->adapting.owners)
        atomic_init(fitted->adapting.owners, 1);
}

basis_model *adaptive_solve(job *work, const basis_model *stream) {
    digest *rows = adaptive_rows(work, stream);
    if (!rows)
        return NULL;
    if (rows->rows == 0)
        job_reject(work, "the stream has no rows of positive weight");
    /* A given alpha stands beside the weight of all the rows. */
    basis_data data = digest_data(work, rows, setting_given(&stream->given.given, PARAM_ALPHA));
    const basis_matrix *classes = digest_classes(work, rows, true);
    basis_model *fitted = job_ok(work) ? model_fit(work, &stream->given, &data, classes) : NULL;
    if (fitted)
        digest_lend_spellings(work, rows, fitted->schema);
    digest_release(rows);
    if (fitted)
        adaptive_attach(work, fitted, digest_retain(stream->adapting.kept));
    return model_if_ok(work, fitted);
}
