/* Trend and effects. Each term gives one feature per output: its value. */
#include "members/effects_member.h"

#include "base/build.h"
#include "members/shapley.h"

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
    row_tile tile;
    for (size_t done = 0; done < scores.rows; done += tile.count) {
        row_tile_open(&tile, rows, first + done, scores.rows - done);
        for (const effect *each = sum->terms; each < sum->terms + sum->count; each++)
            term_add_tile(each, &tile, dense_block(scores, done, 0, tile.count, scores.cols));
    }
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense slopes) {
    (void)work;
    const effect_sum *sum = part->state;
    for (const effect *each = sum->terms; each < sum->terms + sum->count; each++)
        for (size_t i = 0; i < slopes.rows / sum->outputs; i++)
            for (int side = 0; side < (each->of.pair ? 2 : 1); side++)
                term_add_derivatives(
                    each, sum->outputs, variable_cells_of(&each->of, rows, first + i), side,
                    dense_row(slopes, i * sum->outputs) + variable_column(&each->of, side),
                    slopes.step);
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    (void)work;
    const effect_sum *sum = part->state;
    dense_clear(out);
    for (size_t t = 0; t < sum->count; t++)
        for (size_t i = 0; i < out.rows; i++)
            term_add(&sum->terms[t], sum->outputs,
                     variable_cells_of(&sum->terms[t].of, rows, first + i),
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
    dense worth = dense_scratch(work, 4, sum->outputs);
    for (size_t t = 0; t < sum->count && job_ok(work); t++) {
        const effect *each = &sum->terms[t];
        size_t players[] = {variable_column(&each->of, 0), variable_column(&each->of, 1)};
        size_t count = players[0] == players[1] ? 1 : 2;
        variable_cells usual = variable_cells_of(&each->of, typical, 0);
        for (size_t i = 0; i < contributions.rows / columns; i++) {
            variable_cells own = variable_cells_of(&each->of, rows, first + i);
            dense_clear(worth);
            for (unsigned set = 0; set < 1u << count; set++)
                term_add(each, sum->outputs, mixed_cells(own, usual, count == 1 ? 3 * set : set),
                         dense_row(worth, set));
            shapley_add(worth, players, count,
                        dense_block(contributions, i * columns, 0, columns, sum->outputs));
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
    *(effect_sum *)part->state = effects_read(in, context->table, part->outputs, READS_PAIR);
}

const member_kind EFFECTS_MEMBER = {
    .tag = "EFCT",
    .role = ROLE_EFFECTS,
    .state_size = sizeof(effect_sum),
    .clear = clear,
    .write = UNLESS_SCORING(write_terms),
    .read = read_terms,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = add_contributions,
    .add_derivatives = UNLESS_SCORING(add_derivatives),
    .width = width,
    .features = UNLESS_SCORING(features),
    .coefficients = UNLESS_SCORING(coefficients),
};

member effects_member_of(job *work, effect_sum *terms) {
    member part = member_new(work, &EFFECTS_MEMBER, terms->outputs);
    if (part.kind)
        *(effect_sum *)part.state = *terms;
    else
        effects_free(terms);
    *terms = (effect_sum){0};
    return part;
}
