#include "members/sum.h"

#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "members/map_member.h"

void sum_append(job *work, member_sum *sum, member *part) {
    size_t before = sum->count;
    if (part->kind)
        sum->members = memory_append(work, sum->members, &sum->count, part, sizeof *part);
    if (sum->count == before)
        member_free(part);
    *part = (member){0};
}

void sum_free(member_sum *sum) {
    for (size_t k = 0; k < sum->count; k++)
        member_free(&sum->members[k]);
    memory_free(sum->members);
    memory_free(sum->intercepts);
    memory_free(sum->variances.each);
    *sum = (member_sum){0};
}

#define FOR_EACH_MEMBER(part, sum)                                                                 \
    for (const member *part = (sum)->members; part && part < (sum)->members + (sum)->count; part++)

/* Whether a member's weight varies by row. Its intercepts then need a feature of their own. */
static bool fades(const member_sum *sum, const member *part) {
    return part->valid.side != SIDE_BOTH || sum->variances.count;
}

static size_t member_width(const member *part) {
    return part->kind->width ? part->kind->width(part) : part->outputs;
}

size_t sum_width(const member_sum *sum) {
    size_t width = 0;
    FOR_EACH_MEMBER(part, sum) {
        width += member_width(part) + fades(sum, part);
    }
    return width;
}

size_t sum_units(const member_sum *sum) {
    size_t units = 0;
    for (size_t k = 0; k < sum->count; k++)
        units += map_state_of(&sum->members[k]) ? map_state_of(&sum->members[k])->map->units : 0;
    return units;
}

double sum_row_flops(const member_sum *sum) {
    double flops = 0;
    FOR_EACH_MEMBER(part, sum) {
        flops += part->kind->row_flops(part);
    }
    return flops;
}

static double confidence_at(double variance) {
    return 1 / sqrt(1 + PI / 8 * variance);
}

static void scale_row(dense values, size_t row, double factor) {
    for (size_t j = 0; j < values.cols && factor != 1; j++)
        dense_row(values, row)[j] *= factor;
}

static bool has_share(const member *part, const dataset *rows, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (horizon_share(&part->valid, rows, first + i, NULL) > 0)
            return true;
    return false;
}

/* A member's own scores, in scratch memory; empty if it has no share in any of the rows. */
static dense scores_of(job *work, const member *part, const dataset *rows, size_t first,
                       size_t count) {
    dense own = has_share(part, rows, first, count) ? dense_scratch(work, count, part->outputs)
                                                    : (dense){0};
    if (own.at)
        part->kind->add_scores(work, part, rows, first, own);
    return own;
}

static void add_members(job *work, const member_sum *sum, const dataset *rows, size_t first,
                        dense scores) {
    FOR_EACH_MEMBER(part, sum) {
        dense block = dense_block(scores, 0, part->first_output, scores.rows, part->outputs);
        if (part->valid.side == SIDE_BOTH) {
            part->kind->add_scores(work, part, rows, first, block);
            continue;
        }
        scratch_mark mark = scratch_top(work);
        dense own = scores_of(work, part, rows, first, scores.rows);
        for (size_t i = 0; i < own.rows && job_ok(work); i++)
            for (size_t r = 0; r < own.cols; r++)
                dense_row(block, i)[r] +=
                    horizon_share(&part->valid, rows, first + i, NULL) * dense_row(own, i)[r];
        scratch_release(work, mark);
    }
}

void sum_scores(job *work, const member_sum *sum, const dataset *rows, size_t first, dense scores) {
    dense_clear(scores);
    add_members(work, sum, rows, first, scores);
    scratch_mark mark = scratch_top(work);
    const double *variances =
        sum->variances.count
            ? column_variances_of_rows(work, &sum->variances, rows, first, scores.rows)
            : NULL;
    for (size_t i = 0; i < scores.rows && sum->intercepts; i++) {
        if (variances && variances[i] != 0)
            scale_row(scores, i, confidence_at(variances[i]));
        for (size_t r = 0; r < scores.cols; r++)
            dense_row(scores, i)[r] += sum->intercepts[r];
    }
    scratch_release(work, mark);
}

enum { TASK_ROWS = 1536 };

typedef struct scoring {
    const member_sum *sum;
    const dataset *rows;
    dense scores;
} scoring;

static void score_rows(job *worker, void *context, size_t task) {
    const scoring *all = context;
    size_t first = task * TASK_ROWS, count = min_size(TASK_ROWS, all->scores.rows - first);
    sum_scores(worker, all->sum, all->rows, first,
               dense_block(all->scores, first, 0, count, all->scores.cols));
}

dense sum_all_scores(job *work, const member_sum *sum, const dataset *rows, size_t outputs) {
    scoring all = {sum, rows,
                   dense_of(scratch_doubles(work, rows->rows, outputs), rows->rows, outputs)};
    parallel_for(work, divide_up(rows->rows, TASK_ROWS), (double)rows->rows * sum_row_flops(sum),
                 score_rows, &all);
    return all.scores;
}

static void add_member_derivatives(job *work, const member *part, const dataset *rows, size_t first,
                                   size_t outputs, dense slopes) {
    size_t count = slopes.rows / outputs;
    scratch_mark mark = scratch_top(work);
    dense own = dense_scratch(work, count * part->outputs, slopes.cols);
    dense scores =
        part->valid.side == SIDE_BOTH ? (dense){0} : scores_of(work, part, rows, first, count);
    if (job_ok(work) && part->kind->add_derivatives)
        part->kind->add_derivatives(work, part, rows, first, own);
    for (size_t i = 0; i < count && job_ok(work); i++) {
        double slope, share = horizon_share(&part->valid, rows, first + i, &slope);
        for (size_t r = 0; r < part->outputs; r++) {
            double *to = dense_row(slopes, i * outputs + part->first_output + r);
            kernels_f64()->add_scaled(to, share, dense_row(own, i * part->outputs + r),
                                      slopes.cols);
            if (slope != 0)
                to[part->valid.column] += slope * dense_row(scores, i)[r];
        }
    }
    scratch_release(work, mark);
}

void sum_derivatives(job *work, const member_sum *sum, const dataset *rows, size_t first,
                     size_t outputs, dense slopes) {
    dense_clear(slopes);
    FOR_EACH_MEMBER(part, sum) {
        add_member_derivatives(work, part, rows, first, outputs, slopes);
    }
    if (!sum->variances.count)
        return;
    scratch_mark mark = scratch_top(work);
    dense scores = dense_scratch(work, slopes.rows / outputs, outputs);
    double *by_column = scratch_doubles(work, slopes.cols, 1);
    if (job_ok(work))
        add_members(work, sum, rows, first, scores);
    for (size_t i = 0; i < scores.rows && job_ok(work); i++) {
        double confidence =
            confidence_at(column_variances_at(&sum->variances, rows, first + i, by_column));
        for (size_t r = 0; r < outputs; r++) {
            scale_row(slopes, i * outputs + r, confidence);
            kernels_f64()->add_scaled(dense_row(slopes, i * outputs + r),
                                      -PI / 16 * pow(confidence, 3) * dense_row(scores, i)[r],
                                      by_column, slopes.cols);
        }
    }
    scratch_release(work, mark);
}

static void add_member_contributions(job *work, const member_sum *sum, const member *part,
                                     const dataset *rows, size_t first, const dataset *typical,
                                     dense contributions, dense bases) {
    scratch_mark mark = scratch_top(work);
    size_t columns = rows->schema->columns, outputs = part->outputs;
    dense own =
        dense_of(scratch_doubles(work, contributions.rows, outputs), contributions.rows, outputs);
    dense usual = dense_scratch(work, 1, outputs);
    const double *variances =
        column_variances_of_rows(work, &sum->variances, rows, first, bases.rows);
    if (job_ok(work)) {
        part->kind->add_scores(work, part, typical, 0, usual);
        part->kind->add_contributions(work, part, rows, first, typical, own);
    }
    for (size_t i = 0; i < bases.rows && job_ok(work); i++) {
        double factor =
            horizon_share(&part->valid, rows, first + i, NULL) * confidence_at(variances[i]);
        for (size_t r = 0; r < outputs; r++) {
            dense_row(bases, i)[part->first_output + r] += factor * usual.at[r];
            for (size_t at = i * columns; at < (i + 1) * columns; at++)
                dense_row(contributions, at)[part->first_output + r] +=
                    factor * dense_row(own, at)[r];
        }
    }
    scratch_release(work, mark);
}

void sum_contributions(job *work, const member_sum *sum, const dataset *rows, size_t first,
                       const dataset *typical, dense contributions, dense bases) {
    dense_clear(contributions);
    dense_clear(bases);
    if (sum->intercepts)
        dense_assign(bases, (strided){sum->intercepts, 0, 1});
    FOR_EACH_MEMBER(part, sum) {
        if (has_share(part, rows, first, bases.rows))
            add_member_contributions(work, sum, part, rows, first, typical, contributions, bases);
    }
}

void sum_features(job *work, const member_sum *sum, const dataset *rows, size_t first, dense out) {
    size_t done = 0;
    FOR_EACH_MEMBER(part, sum) {
        dense own = dense_block(out, 0, done, out.rows, member_width(part));
        if (!part->kind->features)
            dense_clear(own);
        (part->kind->features ? part->kind->features : part->kind->add_scores)(work, part, rows,
                                                                               first, own);
        own.cols += fades(sum, part);
        done += own.cols;
        for (size_t i = 0; i < own.rows && fades(sum, part); i++)
            dense_row(own, i)[own.cols - 1] = 1;
        for (size_t i = 0; i < own.rows && part->valid.side != SIDE_BOTH && job_ok(work); i++)
            scale_row(own, i, horizon_share(&part->valid, rows, first + i, NULL));
    }
    for (size_t i = 0; i < out.rows && sum->variances.count && job_ok(work); i++)
        scale_row(out, i,
                  confidence_at(column_variances_at(&sum->variances, rows, first + i, NULL)));
}

void sum_coefficients(job *work, const member_sum *sum, dense out) {
    size_t done = 0;
    double *intercepts = dense_row(out, out.rows - 1);
    dense_clear(out);
    if (sum->intercepts)
        memcpy(intercepts, sum->intercepts, out.cols * sizeof *intercepts);
    FOR_EACH_MEMBER(part, sum) {
        size_t width = member_width(part);
        double *own = fades(sum, part) ? dense_row(out, done + width) : intercepts;
        dense slopes = dense_block(out, done, part->first_output, width, part->outputs);
        if (part->kind->coefficients)
            part->kind->coefficients(work, part, slopes, own + part->first_output);
        for (size_t r = 0; r < part->outputs && !part->kind->coefficients; r++)
            dense_row(slopes, r)[r] = 1;
        done += width + fades(sum, part);
    }
}
