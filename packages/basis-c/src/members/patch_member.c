/* A kernel that counts only within a window: its scores times the row's share in that. */
#include "members/map_shapley.h"

/* The last feature is the share itself, for the intercepts. */
static size_t width(const member *part) {
    return part->map->width + 1;
}

/* Each ramp keeps about half of the rows. */
static double row_flops(const member *part) {
    return MAP_MEMBER.row_flops(part) / (double)((size_t)1 << part->within.count);
}

/* The rows that have a share, in scratch memory. */
typedef struct inside {
    dataset view, rows;
    size_t *positions;
    dense scores; /* the kernel's own */
} inside;

static inside score_inside(job *work, const member *part, const dataset *rows, size_t first,
                           size_t count) {
    inside found = {.view = member_view(part, rows),
                    .positions = scratch_uninitialised(work, count, 1, sizeof(size_t))};
    count = found.positions ? window_rows(&part->within, &found.view, first, count, found.positions)
                            : 0;
    if (count == 0)
        return found;
    found.rows = dataset_subset(work, rows, found.positions, count, NULL);
    found.scores = dense_scratch(work, count, part->outputs);
    if (job_ok(work))
        MAP_MEMBER.add_scores(work, part, &found.rows, 0, found.scores);
    return found;
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    scratch_mark mark = scratch_top(work);
    inside own = score_inside(work, part, rows, first, scores.rows);
    for (size_t i = 0; i < own.scores.rows && job_ok(work); i++) {
        double share = window_share(&part->within, &own.view, own.positions[i]);
        for (size_t r = 0; r < scores.cols; r++)
            dense_row(scores, own.positions[i] - first)[r] += share * dense_row(own.scores, i)[r];
    }
    scratch_release(work, mark);
}

static void add_slopes(job *work, const member *part, const dataset *rows, size_t first,
                       dense slopes) {
    scratch_mark mark = scratch_top(work);
    size_t outputs = part->outputs;
    const window *within = &part->within;
    inside own = score_inside(work, part, rows, first, slopes.rows / outputs);
    dense inner = dense_scratch(work, own.scores.rows * outputs, slopes.cols);
    if (inner.rows && job_ok(work))
        MAP_MEMBER.add_slopes(work, part, &own.rows, 0, inner);
    for (size_t at = 0; at < inner.rows && job_ok(work); at++) {
        size_t row = own.positions[at / outputs];
        double *to = dense_row(slopes, (row - first) * outputs + at % outputs);
        kernels_f64()->add_scaled(to, window_share(within, &own.view, row), dense_row(inner, at),
                                  slopes.cols);
        for (size_t k = 0; k < within->count; k++) {
            const coordinate *axis = &part->axes.each[within->ramps[k].axis];
            to[axis->of.column] += dense_row(own.scores, at / outputs)[at % outputs] *
                                   window_slope(within, k, &own.view, row) *
                                   coordinate_slope(axis, dataset_cell(rows, row, axis->of.column));
        }
    }
    scratch_release(work, mark);
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    dataset view = member_view(part, rows);
    MAP_MEMBER.features(work, part, rows, first, dense_block(out, 0, 0, out.rows, out.cols - 1));
    for (size_t i = 0; i < out.rows && job_ok(work); i++) {
        double *row = dense_row(out, i), share = window_share(&part->within, &view, first + i);
        row[out.cols - 1] = 1;
        for (size_t j = 0; j < out.cols; j++)
            row[j] *= share;
    }
}

static void coefficients(job *work, const member *part, dense slopes, double *intercepts) {
    (void)intercepts;
    MAP_MEMBER.coefficients(work, part, dense_block(slopes, 0, 0, slopes.rows - 1, slopes.cols),
                            dense_row(slopes, slopes.rows - 1));
}

static void scale(job *work, member *part, const double *factors) {
    MAP_MEMBER.scale(work, part, factors);
}

const member_kind PATCH_MEMBER = {width,
                                  row_flops,
                                  add_scores,
                                  add_slopes,
                                  features,
                                  coefficients,
                                  scale,
                                  map_add_contributions,
                                  ROLE_INTERACTIONS};
