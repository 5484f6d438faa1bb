#include "response/error_model.h"

#include "base/numbers.h"
#include "members/map_member.h"

void error_model_free(error_model *of) {
    effects_free(&of->log_scale);
    memory_free(of->variances.each);
    memory_free(of->means);
    memory_free(of->quantiles);
    *of = (error_model){0};
}

typedef struct nearest_search {
    size_t units, rank;
    double *likeness;
} nearest_search;

/* Four running maxima, since each comparison would otherwise wait for the last. */
static double largest_value(const double *values, size_t count) {
    double tops[4] = {0};
    size_t at = 0;
    for (; at + 4 <= count; at += 4)
        for (size_t k = 0; k < 4; k++)
            tops[k] = values[at + k] > tops[k] ? values[at + k] : tops[k];
    for (; at < count; at++)
        tops[0] = values[at] > tops[0] ? values[at] : tops[0];
    return tops[largest_position(tops, 4)];
}

static void find_nearest(job *work, void *context, size_t done, dense raw) {
    (void)work;
    const nearest_search *all = context;
    for (size_t i = 0; i < raw.rows; i++) {
        double *values = dense_row(raw, i);
        for (size_t taken = 1; taken < all->rank; taken++)
            values[largest_position(values, all->units)] = 0;
        all->likeness[done + i] = largest_value(values, all->units);
    }
}

void nearest_kernel_values(job *work, const member *part, const dataset *rows, size_t first,
                           size_t count, size_t rank, double *likeness) {
    const map_state *state = part->state;
    map_visit_features(work, state, rows, first, count, find_nearest,
                       &(nearest_search){state->map->units, rank, likeness});
}

/* Each row's usual size of error, as its logarithm. `m` are the standardised predictions. */
static void find_log_sizes(const error_model *of, const dataset *rows, size_t first,
                           const double *m, dense sizes) {
    const effect_sum *sum = &of->log_scale;
    dense_assign(sizes, (strided){sum->constant, 0, 0});
    row_tile tile;
    for (size_t done = 0; done < sizes.rows; done += tile.count) {
        row_tile_open(&tile, rows, first + done, sizes.rows - done);
        for (size_t t = 0; t < sum->count; t++)
            if (sum->terms[t].of.column < rows->schema->columns)
                term_add_tile(&sum->terms[t], &tile, dense_block(sizes, done, 0, tile.count, 1));
            else
                for (size_t i = done; i < done + tile.count; i++)
                    term_add(&sum->terms[t], 1, one_cell(m[i]), sizes.at + i);
    }
}

static double quantile_at(const double *quantiles, double log_odds) {
    double position = log_odds / ERROR_LOG_ODDS_STEP + ERROR_QUANTILES / 2;
    size_t below = position >= ERROR_QUANTILES - 2 ? ERROR_QUANTILES - 2
                   : position > 0                  ? (size_t)position
                                                   : 0;
    double fraction = position - (double)below, gap = quantiles[below + 1] - quantiles[below];
    /* Rounding must not carry one step past the start of the next. */
    return fraction <= 1 ? fmin(quantiles[below] + fraction * gap, quantiles[below + 1])
                         : quantiles[below + 1] + (fraction - 1) * gap;
}

static double shape_at(const error_model *of, double m, double log_odds) {
    size_t above = sorted_position(of->means, of->anchors, m);
    if (above == 0 || above == of->anchors)
        return quantile_at(of->quantiles + (above - (above > 0)) * ERROR_QUANTILES, log_odds);
    double share = (m - of->means[above - 1]) / (of->means[above] - of->means[above - 1]);
    return (1 - share) * quantile_at(of->quantiles + (above - 1) * ERROR_QUANTILES, log_odds) +
           share * quantile_at(of->quantiles + above * ERROR_QUANTILES, log_odds);
}

static double kernel_variance_at(kernel_variance of, double likeness) {
    double unexplained = fmax(0, of.usual * of.usual - likeness * likeness);
    return of.limit > 0 ? -of.limit * expm1(-of.amplitude * unexplained / of.limit) : 0;
}

void error_model_add_quantiles(job *work, const error_model *of, const member_sum *sum,
                               link_kind link, const dataset *rows, size_t first,
                               const double *predictions, size_t step, const double *log_odds,
                               nearest_landmarks *nearest, dense out) {
    scratch_mark mark = scratch_top(work);
    double *standard = scratch_doubles(work, out.rows, 1),
           *log_sizes = scratch_doubles(work, out.rows, 1);
    const double *variances = column_variances_of_rows(work, &of->variances, rows, first, out.rows);
    if (!job_ok(work))
        return;
    if (of->distant.limit > 0 && nearest->of != &sum->members[of->distant.member]) {
        nearest->of = &sum->members[of->distant.member];
        nearest_kernel_values(work, nearest->of, rows, first, out.rows, 1, nearest->likeness);
    }
    for (size_t i = 0; i < out.rows; i++)
        standard[i] = (predictions[i * step] / 2 - of->centre / 2) / of->scale * 2;
    find_log_sizes(of, rows, first, standard, dense_of(log_sizes, out.rows, 1));
    for (size_t i = 0; i < out.rows && job_ok(work); i++) {
        double share = horizon_share(&of->valid, rows, first + i, NULL),
               mean = predictions[i * step];
        if (share == 0)
            continue;
        double m = standard[i];
        double variance = variances[i] + kernel_variance_at(of->distant, nearest->likeness[i]);
        double own = MEAN_ERROR_SIZE * sqrt(variance) * (link == LINK_LOG ? m : 1);
        double usual = exp(log_sizes[i]), size = of->scale * (own != 0 ? hypot(usual, own) : usual);
        for (const member *part = sum->members; part < sum->members + sum->count; part++)
            if (part->kind->error_size && part->first_output == of->output &&
                part->valid.side == of->valid.side)
                size = hypot(size, part->kind->error_size(part, rows, first + i, mean));
        for (size_t q = 0; q < out.cols; q++) {
            double value = mean + size * shape_at(of, m, log_odds[q]);
            dense_row(out, i)[q] +=
                share * fmax(fmin(of->low, mean), fmin(value, fmax(of->high, mean)));
        }
    }
    scratch_release(work, mark);
}
