#include "maps/window.h"

static double progress(ramp of, double value) {
    double t = (value - of.from) / (of.to - of.from);
    return t > 0 ? t < 1 ? t : 1 : 0;
}

double ramp_value(ramp of, double value) {
    double t = progress(of, value);
    return t * t * (3 - 2 * t);
}

double window_share(const window *of, const dataset *rows, size_t row) {
    double share = 1;
    for (const ramp *each = of->ramps; each < of->ramps + of->count && share > 0; each++)
        share *= ramp_value(*each, dataset_input(rows, row, each->axis));
    return share;
}

double window_derivative(const window *of, size_t ramp_index, const dataset *rows, size_t row) {
    window others = *of;
    ramp own = of->ramps[ramp_index];
    others.ramps[ramp_index] = others.ramps[--others.count];
    double t = progress(own, dataset_input(rows, row, own.axis));
    return 6 * t * (1 - t) / (own.to - own.from) * window_share(&others, rows, row);
}

size_t window_rows(const window *of, const dataset *rows, size_t first, size_t count,
                   size_t *inside) {
    size_t found = 0;
    for (size_t row = first; row < first + count; row++)
        if (window_share(of, rows, row) > 0)
            inside[found++] = row;
    return found;
}
