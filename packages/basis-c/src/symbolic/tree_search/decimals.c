/* Round constants for exact laws. */
#include "symbolic/tree_search/lower.h"

/* Only a decimal that is still the shortest at this many times the tolerance is no coincidence. */
static const double COINCIDENCE_MARGIN = 300;

double shortest_decimal(double value, double tolerance) {
    int magnitude = (int)floor(log10(fmin(fmax(fabs(value), 1e-280), 1e280)));
    for (int places = -magnitude; places < 15 - magnitude; places++) {
        double unit = pow(10, fabs((double)places));
        double rounded = places < 0 ? round(value / unit) * unit : round(value * unit) / unit;
        if (fabs(rounded - value) <= tolerance * fabs(value))
            return rounded;
    }
    return value;
}

int clean_constants(expression *s, double tolerance) {
    int untidy = 0;
    for (int i = 1; i < s->count; i++) {
        part *p = &s->parts[i];
        if (p->kind != PART_TERM)
            continue;
        double rounded = shortest_decimal(p->value, tolerance);
        if (rounded == shortest_decimal(p->value, COINCIDENCE_MARGIN * tolerance))
            p->value = rounded;
        else
            untidy++;
        for (int j = 1; j < i; j++)
            if (fabs(fabs(s->parts[j].value / p->value) - 1) <= tolerance)
                p->value = copysign(s->parts[j].value, p->value);
    }
    return untidy;
}
