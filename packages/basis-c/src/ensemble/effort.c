#include "ensemble/effort.h"

#include "solvers/folded.h" /* KNOB */

static effort EFFORTS[] = {
    [EFFORT_FAST] = {1000, 256, 512, SCOPE_COLUMNS, 2, 256, 0.2, 200, false},
    [EFFORT_BALANCED] = {4000, 640, 2048, SCOPE_ALL, 6, 2048, 0.12, 800, false},
    [EFFORT_BEST] = {16000, 1024, 4096, SCOPE_ALL, 8, 3072, 0.04, 2000, true},
};

const effort *effort_of(const settings *set) {
    effort *e = &EFFORTS[setting_size(set, PARAM_EFFORT)]; /* KNOB */
    e->validated_rows = (size_t)knob("VROWS", (double)e->validated_rows);
    e->knots = (size_t)knob("KNOTS", (double)e->knots);
    e->metric_rows = (size_t)knob("SEEN", (double)e->metric_rows);
    e->units_per_freedom = knob("UPF", e->units_per_freedom);
    e->max_landmarks = knob("MAXW", e->max_landmarks);
    e->rate = knob("RATE", e->rate);
    e->max_grids = (size_t)knob("GRIDS", (double)e->max_grids); /* KNOB */
    return &EFFORTS[setting_size(set, PARAM_EFFORT)];
}
