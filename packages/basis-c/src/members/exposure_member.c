#include "members/exposure_member.h"

#include "base/build.h"
#include "data/matrix.h"
#include "data/names.h"

/* Stands for the logarithm of 0. With any rate, its exponential is exactly 0. */
static const double NO_EXPOSURE = -2000;

typedef struct exposure_state {
    size_t column;
    double constant;
} exposure_state;

double exposure_at(job *work, const dataset *rows, size_t row, size_t column) {
    double cell = dataset_cell(rows, row, column);
    if (cell >= 0)
        return cell;
    job_reject(work, "X has %s at row %zu, column %s; an exposure must be a number from 0 up",
               isnan(cell) ? "a gap" : "a negative number", dataset_source_row(rows, row),
               phrase_of_column(rows->schema, column).text);
    return 1;
}

dataset exposed_rows(job *work, const dataset *rows, size_t column) {
    size_t *kept = scratch_new(work, rows->rows, 1, sizeof *kept), count = 0;
    for (size_t i = 0; i < rows->rows && job_continues(work, i); i++) {
        size_t source = dataset_source_row(rows, i);
        bool exposed = exposure_at(work, rows, i, column) > 0;
        for (size_t r = 0; r < rows->outputs && !exposed; r++)
            if (matrix_at(rows->y, source, r) > 0)
                job_reject(
                    work,
                    "y is above 0 at row %zu, where the exposure %s is 0; correct or drop that row",
                    source, phrase_of_column(rows->schema, column).text);
        kept[count] = i;
        count += exposed;
    }
    return dataset_subset(work, rows, kept, count, NULL);
}

static double log_exposure(job *work, const member *part, const dataset *rows, size_t row) {
    double cell = exposure_at(work, rows, row, ((const exposure_state *)part->state)->column);
    return cell > 0 ? log(cell) : NO_EXPOSURE;
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const exposure_state *state = part->state;
    for (size_t i = 0; i < scores.rows && job_ok(work); i++)
        *dense_row(scores, i) += state->constant + log_exposure(work, part, rows, first + i);
}

static void add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions) {
    const exposure_state *state = part->state;
    size_t columns = rows->schema->columns;
    for (size_t i = 0; i < contributions.rows / columns && job_ok(work); i++)
        *dense_row(contributions, i * columns + state->column) +=
            log_exposure(work, part, rows, first + i) - log_exposure(work, part, typical, 0);
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense slopes) {
    const exposure_state *state = part->state;
    for (size_t i = 0; i < slopes.rows && job_ok(work); i++) {
        double cell = exposure_at(work, rows, first + i, state->column);
        dense_row(slopes, i)[state->column] += cell > 0 ? 1 / cell : 0;
    }
}

static double row_flops(const member *part) {
    (void)part;
    return 100;
}

static void clear(void *state) {
    (void)state;
}

static void write_exposure(writer *out, const member *part) {
    const exposure_state *state = part->state;
    write_u32(out, state->column);
    write_f64(out, state->constant);
}

static void read_exposure(reader *in, const member_context *context, member *part) {
    exposure_state *state = part->state;
    state->column = read_below(in, context->table->columns, "column");
    state->constant = read_finite(in, "exposure");
    require_valid(in, part->outputs == 1, "exposure");
}

/* Scores under a log link are never scaled. */
const member_kind EXPOSURE_MEMBER = {.tag = "EXPO",
                                     .role = ROLE_EFFECTS,
                                     .state_size = sizeof(exposure_state),
                                     .clear = clear,
                                     .write = UNLESS_SCORING(write_exposure),
                                     .read = read_exposure,
                                     .row_flops = row_flops,
                                     .add_scores = add_scores,
                                     .add_contributions = add_contributions,
                                     .add_derivatives = UNLESS_SCORING(add_derivatives)};

member exposure_member_of(job *work, size_t column, double constant) {
    member part = member_new(work, &EXPOSURE_MEMBER, 1);
    if (part.kind)
        *(exposure_state *)part.state = (exposure_state){column, constant};
    return part;
}

size_t sum_exposure_column(const member_sum *sum) {
    for (const member *part = sum->members; part < sum->members + sum->count; part++)
        if (part->kind == &EXPOSURE_MEMBER)
            return ((const exposure_state *)part->state)->column;
    return SIZE_MAX;
}
