/* Trend and effects. Each term gives one feature per output: its value. */
#include "members/effects_member.h"

static const effect_sum *terms_of(const member *part) {
    return part->state;
}

static size_t width(const member *part) {
    return terms_of(part)->count * part->outputs;
}

static double row_flops(const member *part) {
    return 200 * (double)terms_of(part)->count + 4 * (double)width(part);
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    (void)work;
    const effect_sum *sum = part->state;
    for (size_t i = 0; i < scores.rows; i++)
        for (size_t r = 0; r < sum->outputs; r++)
            dense_row(scores, i)[r] += sum->constant[r];
    for (const effect *each = sum->terms; each < sum->terms + sum->count; each++)
        for (size_t i = 0; i < scores.rows; i++)
            term_add(each, sum->outputs, dataset_cell(rows, first + i, each->of.column),
                     dense_row(scores, i));
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense slopes) {
    (void)work;
    const effect_sum *sum = part->state;
    for (const effect *each = sum->terms; each < sum->terms + sum->count; each++)
        for (size_t i = 0; i < slopes.rows / sum->outputs; i++)
            term_add_derivatives(each, sum->outputs, dataset_cell(rows, first + i, each->of.column),
                                 dense_row(slopes, i * sum->outputs) + each->of.column,
                                 slopes.step);
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    (void)work;
    const effect_sum *sum = part->state;
    dense_clear(out);
    for (size_t t = 0; t < sum->count; t++)
        for (size_t i = 0; i < out.rows; i++)
            term_add(&sum->terms[t], sum->outputs,
                     dataset_cell(rows, first + i, sum->terms[t].of.column),
                     dense_row(out, i) + t * sum->outputs);
}

static void coefficients(job *work, const member *part, dense slopes, double *intercepts) {
    (void)work;
    for (size_t j = 0; j < slopes.rows; j++)
        dense_row(slopes, j)[j % part->outputs] = 1;
    kernels_f64()->add_scaled(intercepts, 1, terms_of(part)->constant, part->outputs);
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    effects_scale(part->state, factors);
}

static void add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions) {
    scratch_mark mark = scratch_top(work);
    const effect_sum *sum = part->state;
    size_t columns = rows->schema->columns;
    dense values = dense_scratch(work, 2, sum->outputs);
    for (size_t t = 0; t < sum->count && job_ok(work); t++) {
        const effect *each = &sum->terms[t];
        size_t column = each->of.column;
        double *usual = dense_row(values, 0), *own = dense_row(values, 1);
        dense_clear(values);
        term_add(each, sum->outputs, dataset_cell(typical, 0, column), usual);
        for (size_t i = 0; i < contributions.rows / columns; i++) {
            term_add(each, sum->outputs, dataset_cell(rows, first + i, column), own);
            for (size_t r = 0; r < sum->outputs; r++) {
                dense_row(contributions, i * columns + column)[r] += own[r] - usual[r];
                own[r] = 0;
            }
        }
    }
    scratch_release(work, mark);
}

static void clear(void *state) {
    effects_free(state);
}

static void write_terms(writer *out, const member *part) {
    effects_write(out, part->state);
}

static void read_terms(reader *in, const member_context *context, member *part) {
    *(effect_sum *)part->state = effects_read(in, context->table, part->outputs, false);
}

const member_kind EFFECTS_MEMBER = {"EFCT",      ROLE_EFFECTS,      sizeof(effect_sum), clear,
                                    write_terms, read_terms,        row_flops,          add_scores,
                                    scale,       add_contributions, add_derivatives,    width,
                                    features,    coefficients};

member effects_member_of(job *work, effect_sum *terms) {
    member part = member_new(work, &EFFECTS_MEMBER, terms->outputs);
    if (part.kind)
        *(effect_sum *)part.state = *terms;
    else
        effects_free(terms);
    *terms = (effect_sum){0};
    return part;
}
