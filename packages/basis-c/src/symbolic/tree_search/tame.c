/* Refuses formulas that would misbehave on new rows, or under SYM1's protected evaluation. */
#include "symbolic/tree_search/lab.h"

static const double LARGEST_VALUE = 1e10, LEAST_DIVISOR = 1e-10;
/* How far beyond the targets' range a probe's prediction may lie, in widths of that range. */
static const double OVERSHOOT = 2;

typedef struct value_range {
    double low, high;
} value_range;

static void widen(value_range *range, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        range->low = values[i] < range->low ? values[i] : range->low;
        range->high = values[i] <= range->high ? range->high : values[i];
    }
}

/* The range of every factor's sum, and of every term. */
static bool survey(lab *l, const sample *rows, const sketch *s, value_range *ranges) {
    for (int first = 0; first < rows->length; first += rows->tile) {
        if (!evaluate_tile(l, rows, s, first))
            return false;
        for (int i = 0; i < s->count; i++)
            if (s->parts[i].kind != PART_COLUMN)
                widen(&ranges[i], is_factor(&s->parts[i]) ? l->inner[i] : l->value[i], rows->tile);
        l->spent += s->count * rows->tile;
    }
    return true;
}

bool is_tame(lab *l, const sample *rows, const sketch *s) {
    const table_facts *facts = &l->data->facts;
    bool exact = is_exact(rows->loss, s->loss);
    value_range ranges[MAX_PARTS];
    for (int i = 0; i < s->count; i++) {
        const column_facts *column = &facts->columns[s->parts[i].column];
        ranges[i] = s->parts[i].kind == PART_COLUMN ? (value_range){column->low, column->high}
                                                    : (value_range){INFINITY, -INFINITY};
    }
    if (!survey(l, rows, s, ranges) || (!exact && !survey(l, &l->data->probes, s, ranges)))
        return false;
    for (int i = 0; i < s->count; i++) {
        const part *p = &s->parts[i];
        double low = ranges[i].low, high = ranges[i].high, largest = fmax(-low, high);
        if (!(largest < LARGEST_VALUE) || (p->kind == PART_EXP && high > log(LARGEST_VALUE)))
            return false;
        if (p->kind != PART_POWER && p->kind != PART_COLUMN)
            continue;
        double least = exact ? largest : fmax(fmax(low, -high), 0);
        if (pow(largest, fabs(p->value)) > LARGEST_VALUE ||
            (p->value < 0 && pow(least, -p->value) < LEAST_DIVISOR))
            return false;
    }
    const column_facts *target = &facts->target;
    double room = OVERSHOOT * (target->high - target->low) + 1e-9;
    return exact || rows->loss == FIT_LOGISTIC ||
           (ranges[0].low >= target->low - room && ranges[0].high <= target->high + room);
}
