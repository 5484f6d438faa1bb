#include "maps/effects.h"

#include "base/numbers.h"
#include "maps/pair.h"

/* `above` is the value's position among the knots, if there are any. */
static inline term_place place_at(const effect *part, double value, size_t above) {
    size_t last = part->slots - 1;
    if (!part->knots || isnan(value))
        return (term_place){(uint32_t)(value < (double)last ? (size_t)value : last), 0};
    if (above == 0 || above == last || part->knots[above] == value)
        return (term_place){(uint32_t)min_size(above, last - 1), 0};
    double low = part->knots[above - 1], high = part->knots[above];
    return (term_place){(uint32_t)above - 1, (value - low) / (high - low)};
}

term_place term_find(const effect *part, double value) {
    return place_at(part, value,
                    part->knots ? sorted_position(part->knots, part->slots - 1, value) : 0);
}

static double span_of(const effect *part) {
    return part->knots[part->slots - 2] - part->knots[0];
}

/* How many spans the value lies above the knots; negative below them. */
static double spans_beyond(const effect *part, double value) {
    double low = part->knots[0], high = part->knots[part->slots - 2];
    return (value > high ? value - high : value < low ? value - low : 0) / span_of(part);
}

/* A cell far beyond the reach is more likely an accident than a case of the trend. */
static double followed_spans(const effect *part, double beyond) {
    double far = fabs(beyond), held = part->fades ? fmax(0, 2 * part->reach - far) : part->reach;
    return copysign(fmin(far, held), beyond);
}

static inline void add_at(const effect *part, size_t outputs, double value, term_place at,
                          double factor, double *scores) {
    const double *values = part->values + at.slot * outputs;
    for (size_t r = 0; r < outputs; r++) {
        scores[r] += factor * values[r];
        if (at.fraction != 0)
            scores[r] += at.fraction * (values[outputs + r] - values[r]);
    }
    if (part->trend && (value < part->knots[0] || value > part->knots[part->slots - 2])) {
        double beyond = followed_spans(part, spans_beyond(part, value));
        for (size_t r = 0; r < outputs && beyond != 0; r++)
            scores[r] += beyond * part->trend[r];
    }
}

void term_add(const effect *part, size_t outputs, variable_cells cells, double *scores) {
    double value = variable_value(&part->of, cells);
    add_at(part, outputs, value, term_find(part, value), pair_factor(&part->of, cells), scores);
}

void term_add_tile(const effect *part, row_tile *tile, dense scores) {
    const double *values = row_tile_values(tile, &part->of);
    uint32_t above[BINNED_ROWS];
    sorted_positions(part->knots, part->knots ? part->slots - 1 : 0, values, tile->count, above);
    if (scores.cols == 1 && !part->of.pair) {
        for (size_t i = 0; i < tile->count; i++)
            add_at(part, 1, values[i], place_at(part, values[i], above[i]), 1,
                   dense_row(scores, i));
        return;
    }
    for (size_t i = 0; i < tile->count; i++) {
        double factor =
            part->of.pair
                ? pair_factor(&part->of, (variable_cells){{tile->cells[0][i], tile->cells[1][i]}})
                : 1;
        add_at(part, scores.cols, values[i], place_at(part, values[i], above[i]), factor,
               dense_row(scores, i));
    }
}

void term_add_derivatives(const effect *part, size_t outputs, variable_cells cells, int side,
                          double *slopes, size_t step) {
    double value = variable_value(&part->of, cells),
           inner = variable_derivative(&part->of, cells, side);
    if (isnan(value) || inner == 0)
        return;
    if (!part->knots) { /* a slope by level */
        for (size_t r = 0; r < outputs; r++)
            slopes[r * step] += inner * part->values[(size_t)value * outputs + r];
        return;
    }
    double beyond = fabs(spans_beyond(part, value));
    double way = beyond < part->reach ? 1 : part->fades && beyond < 2 * part->reach ? -1 : 0;
    for (size_t r = 0; r < outputs && beyond > 0 && part->trend; r++)
        slopes[r * step] += way * part->trend[r] / span_of(part);
    if (beyond > 0)
        return;
    /* At a knot, the mean of the slopes on its two sides. */
    term_place at = term_find(part, value);
    size_t first = at.fraction == 0 && at.slot > 0 ? at.slot - 1 : at.slot;
    size_t last = min_size(at.slot, part->slots - 3);
    for (size_t k = first; k <= last; k++)
        for (size_t r = 0; r < outputs; r++)
            slopes[r * step] +=
                (part->values[(k + 1) * outputs + r] - part->values[k * outputs + r]) /
                (part->knots[k + 1] - part->knots[k]) * inner / (double)(last - first + 1);
}

void effects_scale(effect_sum *sum, const double *factors) {
    for (size_t r = 0; r < sum->outputs; r++) {
        sum->constant[r] *= factors[r];
        for (const effect *each = sum->terms; each < sum->terms + sum->count; each++) {
            for (size_t slot = 0; slot < each->slots; slot++)
                each->values[slot * sum->outputs + r] *= factors[r];
            if (each->trend)
                each->trend[r] *= factors[r];
        }
    }
}

void term_free(effect *part) {
    variable_free(&part->of);
    memory_free(part->knots);
    memory_free(part->values);
    memory_free(part->trend);
}

void effects_free(effect_sum *sum) {
    for (size_t t = 0; t < sum->count && sum->terms; t++)
        term_free(&sum->terms[t]);
    memory_free(sum->terms);
    memory_free(sum->constant);
    *sum = (effect_sum){0};
}

void effects_write(writer *out, const effect_sum *sum) {
    write_doubles(out, sum->constant, sum->outputs);
    write_u32(out, sum->count);
    for (size_t t = 0; t < sum->count; t++) {
        const effect *part = &sum->terms[t];
        variable_write(out, &part->of);
        if (part->knots) {
            write_u32(out, part->slots - 1);
            write_doubles(out, part->knots, part->slots - 1);
            write_f64(out, !part->trend ? 0 : part->fades ? -part->reach : part->reach);
            write_doubles(out, part->trend, part->trend ? sum->outputs : 0);
        }
        write_doubles(out, part->values, part->slots * sum->outputs);
    }
}

static void read_curve(reader *in, size_t outputs, effect *part) {
    size_t knots = read_count(in, sizeof(double));
    part->slots = knots + 1;
    part->knots = read_doubles(in, knots, 1, "knots");
    require_valid(in, knots > 1, "number of knots");
    for (size_t k = 1; k < knots && job_ok(in->work); k++)
        require_valid(
            in, part->knots[k] > part->knots[k - 1] && isfinite(part->knots[k] - part->knots[0]),
            "knot");
    double reach = read_finite(in, "trend");
    part->reach = fabs(reach);
    part->fades = reach < 0;
    require_valid(in, reach == 0 || part->of.kind == VARIABLE_NUMBER, "trend");
    if (part->reach > 0)
        part->trend = read_doubles(in, outputs, 1, "trend");
}

effect_sum effects_read(reader *in, const schema *table, size_t outputs, variable_scope scope) {
    effect_sum sum = {.outputs = outputs, .constant = read_doubles(in, outputs, 1, "effects")};
    size_t count = read_count(in, (1 + outputs) * sizeof(double));
    sum.terms = memory_new(in->work, count, 1, sizeof(effect));
    while (sum.count < count && job_ok(in->work)) {
        effect *part = &sum.terms[sum.count++];
        part->of = variable_read(in, table, scope);
        if (!job_ok(in->work))
            break;
        if (variable_has_levels(&part->of))
            part->slots = variable_levels(table, &part->of) + 1;
        else
            read_curve(in, outputs, part);
        part->values = read_doubles(in, part->slots, outputs, "effects");
    }
    return sum;
}
