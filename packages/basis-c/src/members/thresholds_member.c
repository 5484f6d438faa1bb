/* Grids of boxes. Their sum is one feature per output, and is flat between thresholds. */
#include "members/member.h"

enum { TILE_ROWS = 64 };

static size_t width(const member *part) {
    return part->outputs;
}

static double row_flops(const member *part) {
    return 100 * (double)part->axes.encoder.width +
           10 * (double)part->grids.grids * (double)(part->grids.depth + part->outputs);
}

static void add_scores(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores) {
    scratch_mark mark = scratch_top(work);
    dataset view = member_view(part, rows);
    dense inputs = dense_scratch(work, min_size(TILE_ROWS, scores.rows), view.inputs);
    for (size_t done = 0; done < scores.rows && job_ok(work); done += TILE_ROWS) {
        inputs.rows = min_size(TILE_ROWS, scores.rows - done);
        for (size_t i = 0; i < inputs.rows; i++)
            dataset_inputs(&view, first + done + i, dense_row(inputs, i));
        thresholds_add(&part->grids, inputs,
                       dense_block(scores, done, 0, inputs.rows, scores.cols));
    }
    scratch_release(work, mark);
}

static void add_slopes(job *work, const member *part, const dataset *rows, size_t first,
                       dense slopes) {
    (void)work, (void)part, (void)rows, (void)first, (void)slopes;
}

static void features(job *work, const member *part, const dataset *rows, size_t first, dense out) {
    dense_clear(out);
    add_scores(work, part, rows, first, out);
}

static void coefficients(job *work, const member *part, dense slopes, double *intercepts) {
    (void)work, (void)intercepts;
    for (size_t r = 0; r < part->outputs; r++)
        dense_row(slopes, r)[r] = 1;
}

static void scale(job *work, member *part, const double *factors) {
    (void)work;
    for (size_t r = 0; r < part->outputs; r++)
        part->grids.gains[r] *= factors[r];
}

const member_kind THRESHOLDS_MEMBER = {width,    row_flops,    add_scores, add_slopes,
                                       features, coefficients, scale};
