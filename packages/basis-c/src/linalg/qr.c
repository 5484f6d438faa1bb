/* Streaming Householder QR of [R; B]. Column c is cleared by
 *
 *     H = I − τ·v·vᵀ,    v = (lead in row c of R, column c of B),    τ = 2 / vᵀv,
 *
 * and a panel's reflectors reach each later panel together, as two matrix products:
 *
 *     w_c = τ_c·(lead_c·R_c + v_cᵀB − Σ_{l<c} (v_cᵀv_l)·w_l),   R_c −= lead_c·w_c,   B −= V·W.
 *
 * It costs 2·rows·q² operations and no memory beyond R and B. It is backward stable at any rank.
 */
#include "linalg/qr.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

/* Below this a column is what rounding left of zero, and its reflector would overflow. */
static const double NEGLIGIBLE_SQUARE = 1e-290;

enum { PANELS_PER_TASK = 4, MAX_PANEL_F64 = MAX_PANEL / 2 };

typedef struct reflectors {
    dense triangle;
    panels block;
    size_t panel, count;
    double lead[MAX_PANEL_F64], tau[MAX_PANEL_F64];
    double overlaps[MAX_PANEL_F64][MAX_PANEL_F64]; /* v_cᵀv_l for l < c */
} reflectors;

static void factor_panel(reflectors *h) {
    const kernels *cpu = h->block.cpu;
    size_t width = cpu->panel, cols = panel_cols(h->block, h->panel), first = h->panel * width;
    double *b = panel_at(h->block, h->panel);
    for (size_t c = 0; c < h->count; c++) {
        double *r = dense_row(h->triangle, first + c) + first, *products = h->overlaps[c];
        memset(products, 0, sizeof h->overlaps[c]);
        cpu->multiply((strided){b + c, 0, width}, b, width, h->block.rows, 1, width, 1, products,
                      0);
        h->lead[c] = h->tau[c] = 0;
        if (products[c] < NEGLIGIBLE_SQUARE)
            continue;
        double length = sqrt(r[c] * r[c] + products[c]), w[MAX_PANEL_F64] = {0};
        h->tau[c] = 1 / length / (length + fabs(r[c]));
        h->lead[c] = r[c] + copysign(length, r[c]);
        r[c] = -copysign(length, r[c]);
        for (size_t j = c + 1; j < cols; j++) {
            w[j] = -h->tau[c] * (h->lead[c] * r[j] + products[j]);
            r[j] += h->lead[c] * w[j];
        }
        cpu->update_panel(b, b + c, w, h->block.rows, 1);
    }
}

static void reflect_panel(const reflectors *h, size_t index) {
    const kernels *cpu = h->block.cpu;
    size_t width = cpu->panel, cols = panel_cols(h->block, index);
    const double *v = panel_at(h->block, h->panel);
    double *b = panel_at(h->block, index);
    _Alignas(64) double w[MAX_PANEL_F64 * MAX_PANEL_F64]; /* ends as −W */
    memset(w, 0, h->count * width * sizeof *w);
    for (size_t c = 0; c < h->count; c++)
        for (size_t j = 0; j < cols; j += 8)
            __builtin_prefetch(dense_row(h->triangle, h->panel * width + c) + index * width + j, 1);
    cpu->multiply_panels(v, b, h->block.rows, h->count, width, false, 1, w, width);
    for (size_t c = 0; c < h->count; c++) {
        double *r = dense_row(h->triangle, h->panel * width + c) + index * width;
        double *row = w + c * width;
        double tau = h->tau[c], lead = h->lead[c];
        cpu->update_panel(row, h->overlaps[c], w, 1, c);
        for (size_t j = 0; j < cols; j++) {
            row[j] = -tau * (lead * r[j] + row[j]);
            r[j] += lead * row[j];
        }
    }
    cpu->update_panel(b, v, w, h->block.rows, h->count);
}

static void reflect_panels(job *worker, void *context, size_t task) {
    (void)worker;
    const reflectors *h = context;
    size_t first = h->panel + 1 + task * PANELS_PER_TASK;
    for (size_t i = first; i < min_size(first + PANELS_PER_TASK, panels_count(h->block)); i++)
        reflect_panel(h, i);
}

void qr_absorb_panels(job *work, dense triangle, panels block) {
    size_t width = block.cpu->panel;
    reflectors h = {.triangle = triangle, .block = block};
    for (h.panel = 0; h.panel * width < triangle.rows && job_ok(work); h.panel++) {
        h.count = min_size(width, triangle.rows - h.panel * width);
        factor_panel(&h);
        size_t later = panels_count(block) - h.panel - 1;
        parallel_for(work, divide_up(later, PANELS_PER_TASK),
                     4 * (double)block.rows * (double)(width * width * later), reflect_panels, &h);
    }
}

void qr_absorb_rows(job *work, dense triangle, dense rows, bool upper) {
    scratch_mark mark = scratch_top(work);
    panels block =
        panels_scratch(work, kernels_f64(), min_size(QR_BLOCK_ROWS, rows.rows), rows.cols);
    for (size_t first = 0; first < rows.rows && job_ok(work); first += QR_BLOCK_ROWS) {
        size_t skip = upper ? first : 0;
        block.rows = min_size(QR_BLOCK_ROWS, rows.rows - first);
        block.cols = rows.cols - skip;
        panels_pack(block, as_is(dense_block(rows, first, skip, block.rows, block.cols)));
        qr_absorb_panels(work, dense_block(triangle, skip, skip, triangle.rows - skip, block.cols),
                         block);
    }
    scratch_release(work, mark);
}
