/* A scan of frequencies. With u an argument, d the formula's weighted derivative at a site and r
 * its weighted residuals, adding a·cos ωu + b·sin ωu there lowers the loss by gᵀG⁻¹g, where
 *
 *     g = Σ d·r·(cos, sin)    and    G = Σ d²·(cos, sin)ᵀ(cos, sin).
 *
 * That is the Lomb-Scargle periodogram. Each step of ω turns every row's (cos, sin) by its own
 * angle, so the scan needs no more sines. */
#include "base/order.h"
#include "symbolic/tree_search/moves.h"

enum { SCANNED_TILES = 2, SCANNED_ROWS = SCANNED_TILES * SAMPLE_TILE };

/* Frequencies per cycle over the range of u. Four leave a peak at least 95% of its height. */
static const double OVERSAMPLING = 4;
/* Per row. Irregular rows can tell more cycles apart than there are rows. */
static const double LEAST_CYCLES = 0.25, MOST_CYCLES = 8;
/* The chance that noise alone gives a peak which is taken. A search makes hundreds of scans. */
static const double FALSE_ALARM = 0.01;

typedef struct signal {
    int count;
    double loss, argument[SCANNED_ROWS], pull[SCANNED_ROWS],
        weight[SCANNED_ROWS]; /* u, d·r and d² */
} signal;

typedef struct wave {
    double frequency, of_cos, of_sin;
} wave;

/* The argument is the formula of its own expression. */
static bool read_signal(evaluator *ev, const sample *rows, const expression *s, int site,
                        const expression *argument, signal *into) {
    normal_system *system = &ev->systems[0];
    const part *at = &s->parts[site];
    into->count = 0;
    if (!system_open(system, s))
        return false;
    for (int first = 0; first < rows->stride && first < SCANNED_TILES * rows->tile;
         first += rows->tile) {
        if (!system_add_tile(ev, rows, s, first, system))
            return false;
        const double *residuals = ev->jacobian + system->count * rows->tile;
        for (int i = 0; i < rows->tile; i++) {
            double slope = site_slope(ev, at, site, i);
            into->pull[first + i] = slope * residuals[i];
            into->weight[first + i] = slope * slope;
        }
        const double *values = evaluate_tile(ev, rows, argument, first);
        for (int i = 0; values && i < rows->tile; i++)
            into->argument[into->count++] = values[i];
        if (!values)
            return false;
    }
    into->loss = system->loss;
    return true;
}

/* Evenly spaced rows cannot tell a frequency beyond half a cycle per gap from a lower one. */
static int count_frequencies(const signal *from, double cycles, double *step) {
    weighted_value sorted[SCANNED_ROWS];
    for (int i = 0; i < from->count; i++)
        sorted[i] = (weighted_value){from->argument[i], 0};
    sort_weighted(sorted, (size_t)from->count);
    double range = sorted[from->count - 1].value - sorted[0].value, gap = range;
    for (int i = 1; i < from->count; i++)
        if (sorted[i].value - sorted[i - 1].value > 1e-9 * range)
            gap = fmin(gap, sorted[i].value - sorted[i - 1].value);
    *step = 2 * PI / (OVERSAMPLING * range);
    return range > 0 && isfinite(range) ? (int)(OVERSAMPLING * fmin(cycles, range / gap / 2)) : 0;
}

static wave strongest_wave(evaluator *ev, const signal *from, double cycles) {
    double step, turn[2][SCANNED_ROWS], now[2][SCANNED_ROWS], weighted[SCANNED_ROWS];
    double total = 0, most = 0;
    int n = from->count, steps = count_frequencies(from, cycles, &step);
    for (int i = 0; i < n; i++) {
        turn[0][i] = cos(step * from->argument[i]), turn[1][i] = sin(step * from->argument[i]);
        now[0][i] = 1, now[1][i] = 0;
        total += from->weight[i];
    }
    wave best = {0};
    for (int k = 1; k <= steps; k++) {
        for (int i = 0; i < n; i++) {
            double turned = now[0][i] * turn[0][i] - now[1][i] * turn[1][i];
            now[1][i] = now[1][i] * turn[0][i] + now[0][i] * turn[1][i];
            now[0][i] = turned;
            weighted[i] = from->weight[i] * turned;
        }
        size_t count = (size_t)n;
        double c = ev->math->dot(from->pull, now[0], count),
               s = ev->math->dot(from->pull, now[1], count);
        double cc = ev->math->dot(weighted, now[0], count),
               cs = ev->math->dot(weighted, now[1], count);
        double ss = total - cc, determinant = cc * ss - cs * cs + 1e-9 * total * total;
        wave own = {k * step, (c * ss - s * cs) / determinant, (s * cc - c * cs) / determinant};
        if (own.of_cos * c + own.of_sin * s > most)
            best = own, most = own.of_cos * c + own.of_sin * s;
    }
    ev->spent += n * (60 + 1.5 * steps);
    return most * n > from->loss * 2 * log((steps + 1) / FALSE_ALARM) ? best : (wave){0};
}

void move_wave(evaluator *ev, const fitness *rule, expression *s, const power_product *m) {
    expression argument;
    expression_clear(&argument);
    add_power_product(ev, &argument, 0, 1, m, 1);
    expression_pack(&argument);
    int site = draw_coin(ev) ? draw_part(ev, s, PART_TERM) : 0;
    site = site < 0 ? 0 : site;
    signal found;
    wave best = {0};
    /* A short scan is cheap, and has fewer peaks that are only chance. */
    if (read_signal(ev, rule->rows, s, site, &argument, &found))
        best = strongest_wave(ev, &found,
                              found.count * draw_log_uniform(ev, LEAST_CYCLES, MOST_CYCLES));
    if (best.frequency == 0) {
        s->loss = INFINITY;
        return;
    }
    int sum = 0;
    if (site > 0) {
        sum = expression_add(s, site, PART_POWER, 1);
        expression_add(s, sum, PART_TERM, 1);
    }
    int factor = expression_add(
        s, expression_add(s, sum, PART_TERM, hypot(best.of_cos, best.of_sin)), PART_COS, 1);
    add_power_product(ev, s, factor, best.frequency, m, 1);
    expression_add(s, factor, PART_TERM, -atan2(best.of_sin, best.of_cos));
    expression_simplify(s, ev->data->facts.positive);
    fit_constants(ev, rule->rows, s, 3, rule->least_gain);
}
