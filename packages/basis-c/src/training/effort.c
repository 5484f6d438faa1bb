#include "training/effort.h"

static const effort EFFORTS[] = {
    [EFFORT_FAST] = {.validated_rows = 1000,
                     .knots = 256,
                     .metric_rows = 512,
                     .scope = SCOPE_COLUMNS,
                     .units_per_freedom = 2,
                     .max_landmarks = 256,
                     .max_patched_landmarks = 4096,
                     .patch_landmarks = 256,
                     .rate = 0.2,
                     .max_grids = 200},
    [EFFORT_BALANCED] = {.validated_rows = 4000,
                         .knots = 640,
                         .metric_rows = 2048,
                         .scope = SCOPE_ALL,
                         .units_per_freedom = 6,
                         .max_landmarks = 2048,
                         .max_patched_landmarks = 16384,
                         .patch_landmarks = 1024,
                         .rate = 0.12,
                         .max_grids = 800,
                         .grids_on_effects = true},
    [EFFORT_BEST] = {.validated_rows = 16000,
                     .knots = 1024,
                     .metric_rows = 4096,
                     .scope = SCOPE_ALL,
                     .units_per_freedom = 8,
                     .max_landmarks = 3072,
                     .max_patched_landmarks = 65536,
                     .patch_landmarks = 1024,
                     .rate = 0.04,
                     .max_grids = 2000,
                     .grids_on_effects = true,
                     .kernel_on_effects = true},
};

const effort *effort_of(const settings *set) {
    return &EFFORTS[setting_size(set, PARAM_EFFORT)];
}
