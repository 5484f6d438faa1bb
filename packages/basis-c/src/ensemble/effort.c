#include "ensemble/effort.h"

static const effort EFFORTS[] = {
    [EFFORT_FAST] = {1000, 256, 512, SCOPE_COLUMNS, 2, 256, 4096, 256, 0.2, 200, false, false},
    [EFFORT_BALANCED] = {4000, 640, 2048, SCOPE_ALL, 6, 2048, 16384, 1024, 0.12, 800, true, false},
    [EFFORT_BEST] = {16000, 1024, 4096, SCOPE_ALL, 8, 3072, 65536, 1024, 0.04, 2000, true, true},
};

const effort *effort_of(const settings *set) {
    return &EFFORTS[setting_size(set, PARAM_EFFORT)];
}
