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

void nearest_kernel_values(job *work, const member *part, const dataset *rows, size_t first,
                           size_t count, size_t rank, double *likeness) {
    const map_state *state = part->state;
    scratch_mark mark = scratch_top(work);
    size_t tile_rows = min_size(map_tile_rows(state->map), count), units = state->map->units;
    dataset view = map_view(state, rows);
    feature_tile tile = tile_new(work, state->map, tile_rows);
    for (size_t i = 0; i < count; i++) {
        if (i % tile_rows == 0 &&
            !tile_fill(work, state->map, &view, first + i, min_size(tile_rows, count - i), &tile))
            break;
        double *values = dense_row(tile.raw, i % tile_rows);
        for (size_t taken = 0; taken < rank; taken++) {
            size_t top = largest_position(values, units);
            likeness[i] = values[top];
            values[top] = 0;
        }
    }
    scratch_release(work, mark);
}

static double usual_size(const error_model *of, const dataset *rows, size_t row, double m) {
    const effect_sum *sum = &of->log_scale;
    double score = sum->constant[0];
    for (size_t index = 0; index < sum->count; index++) {
        const effect *each = &sum->terms[index];
        size_t column = each->of.column;
        term_add(each, 1,
                 one_cell(column < rows->schema->columns ? dataset_cell(rows, row, column) : m),
                 &score);
    }
    return exp(score);
}

static double quantile_at(const double *quantiles, double log_odds) {
    double position = log_odds / ERROR_LOG_ODDS_STEP + ERROR_QUANTILES / 2;
    size_t below = (size_t)fmax(0, fmin(position, ERROR_QUANTILES - 2));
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
                               dense out) {
    scratch_mark mark = scratch_top(work);
    double *likeness = scratch_doubles(work, out.rows, 1);
    if (likeness && of->distant.limit > 0)
        nearest_kernel_values(work, &sum->members[of->distant.member], rows, first, out.rows, 1,
                              likeness);
    for (size_t i = 0; i < out.rows && job_ok(work); i++) {
        double share = horizon_share(&of->valid, rows, first + i, NULL),
               mean = predictions[i * step];
        if (share == 0)
            continue;
        double m = (mean / 2 - of->centre / 2) / of->scale * 2;
        double variance = column_variances_at(&of->variances, rows, first + i, NULL) +
                          kernel_variance_at(of->distant, likeness[i]);
        double own = MEAN_ERROR_SIZE * sqrt(variance) * (link == LINK_LOG ? m : 1);
        double size = of->scale * hypot(usual_size(of, rows, first + i, m), own);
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
