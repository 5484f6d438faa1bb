/* A kernel that counts only within a window: its scores times the row's share in that. */
#include "base/build.h"
#include "maps/row_tile.h"
#include "members/map_file.h"
#include "members/map_shapley.h"

/* The last feature is the share itself, for the intercepts. */
static size_t width(const member *part) {
    const map_state *state = part->state;
    return state->map->width + 1;
}

/* Each ramp keeps about half of the rows. */
static double row_flops(const member *part) {
    const map_state *state = part->state;
    return KERNEL_MEMBER.row_flops(part) / (double)((size_t)1 << state->within.count);
}

/* The rows that have a share, in scratch memory. */
typedef struct inside {
    dataset view, rows;
    size_t *positions;
    dense scores; /* the kernel's own */
} inside;

/* As window_rows, but faster: a ramp is 0 on one side of its start, so one comparison tells. */
static size_t list_inside(const map_state *state, const dataset *rows, size_t first, size_t count,
                          size_t *positions) {
    size_t found = 0;
    row_tile tile;
    for (size_t done = 0; done < count; done += tile.count) {
        row_tile_open(&tile, rows, first + done, count - done);
        double values[BINNED_ROWS];
        uint8_t kept[BINNED_ROWS];
        size_t left = tile.count;
        for (size_t i = 0; i < left; i++)
            kept[i] = (uint8_t)i;
        for (size_t k = 0; k < state->within.count && left; k++) {
            ramp of = state->within.ramps[k];
            double way = of.to > of.from ? 1 : -1;
            size_t before = left;
            row_tile_coordinate(&tile, &state->axes.each[of.axis], values);
            for (size_t i = left = 0; i < before; i++) {
                kept[left] = kept[i];
                left += way * values[kept[i]] > way * of.from;
            }
        }
        for (size_t i = 0; i < left; i++)
            positions[found++] = tile.first + kept[i];
    }
    return found;
}

static inside score_inside(job *work, const member *part, const dataset *rows, size_t first,
                           size_t count) {
    const map_state *state = part->state;
    inside found = {.view = map_view(state, rows),
                    .positions = scratch_uninitialised(work, count, 1, sizeof(size_t))};
    count = found.positions ? list_inside(state, rows, first, count, found.positions) : 0;
    if (count == 0)
        return found;
    found.rows = dataset_subset(work, rows, found.positions, count, NULL);
    found.scores = dense_scratch(work, count, part->outputs);
    if (job_ok(work))
        KERNEL_MEMBER.add_scores(work, part, &found.rows, 0, found.scores);
    return found;
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    inside own = score_inside(work, part, rows, first, scores.rows);
    for (size_t i = 0; i < own.scores.rows && job_ok(work); i++) {
        double share = window_share(&state->within, &own.view, own.positions[i]);
        for (size_t r = 0; r < scores.cols; r++)
            dense_row(scores, own.positions[i] - first)[r] += share * dense_row(own.scores, i)[r];
    }
    scratch_release(work, mark);
}

static void add_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                            dense slopes) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t outputs = part->outputs;
    const window *within = &state->within;
    inside own = score_inside(work, part, rows, first, slopes.rows / outputs);
    dense inner = dense_scratch(work, own.scores.rows * outputs, slopes.cols);
    if (inner.rows && job_ok(work))
        KERNEL_MEMBER.add_derivatives(work, part, &own.rows, 0, inner);
    for (size_t at = 0; at < inner.rows && job_ok(work); at++) {
        size_t row = own.positions[at / outputs];
        double *to = dense_row(slopes, (row - first) * outputs + at % outputs);
        kernels_f64()->add_scaled(to, window_share(within, &own.view, row), dense_row(inner, at),
                                  slopes.cols);
        for (size_t k = 0; k < within->count; k++) {
            const coordinate *axis = &state->axes.each[within->ramps[k].axis];
            to[axis->of.column] +=
                dense_row(own.scores, at / outputs)[at % outputs] *
                window_derivative(within, k, &own.view, row) *
                coordinate_derivative(axis, variable_cells_of(&axis->of, rows, row), 0);
        }
    }
    scratch_release(work, mark);
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    const map_state *state = part->state;
    dataset view = map_view(state, rows);
    KERNEL_MEMBER.features(work, part, rows, first, dense_block(out, 0, 0, out.rows, out.cols - 1));
    for (size_t i = 0; i < out.rows && job_ok(work); i++) {
        double *row = dense_row(out, i), share = window_share(&state->within, &view, first + i);
        row[out.cols - 1] = 1;
        for (size_t j = 0; j < out.cols; j++)
            row[j] *= share;
    }
}

static void coefficients(job *work, const member *part, dense slopes, double *intercepts) {
    (void)intercepts;
    KERNEL_MEMBER.coefficients(work, part, dense_block(slopes, 0, 0, slopes.rows - 1, slopes.cols),
                               dense_row(slopes, slopes.rows - 1));
}

static void scale(job *work, member *part, const double *factors) {
    KERNEL_MEMBER.scale(work, part, factors);
}

const member_kind PATCH_MEMBER = {
    .tag = "PTCH",
    .role = ROLE_INTERACTIONS,
    .state_size = sizeof(map_state),
    .clear = map_state_clear,
    .write = UNLESS_SCORING(patch_write),
    .read = patch_read,
    .row_flops = row_flops,
    .add_scores = add_scores,
    .scale = UNLESS_SCORING(scale),
    .add_contributions = map_add_contributions,
    .add_derivatives = UNLESS_SCORING(add_derivatives),
    .width = width,
    .features = UNLESS_SCORING(features),
    .coefficients = UNLESS_SCORING(coefficients),
};
