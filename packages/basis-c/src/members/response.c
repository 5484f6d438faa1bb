#include "members/response.h"

void response_append(job *work, response *of, error_spread *added) {
    error_spread *grown = memory_new(work, of->spread_count + 1, 1, sizeof *grown);
    if (!grown) {
        spread_free(added);
        return;
    }
    for (size_t k = 0; k < of->spread_count; k++)
        grown[k] = of->spreads[k];
    grown[of->spread_count++] = *added;
    memory_free(of->spreads);
    of->spreads = grown;
}

bool response_is_whole(const response *of, size_t outputs) {
    for (size_t r = 0; r < outputs && of->spread_count; r++) {
        size_t counts[SIDES] = {0};
        for (size_t k = 0; k < of->spread_count; k++)
            counts[of->spreads[k].valid.side] += of->spreads[k].output == r;
        if (counts[SIDE_BOTH] + counts[SIDE_WITHIN] != 1 ||
            counts[SIDE_BEYOND] != counts[SIDE_WITHIN])
            return false;
    }
    return true;
}

void response_free(response *of) {
    for (size_t k = 0; k < of->spread_count; k++)
        spread_free(&of->spreads[k]);
    memory_free(of->spreads);
    memory_free(of->links);
    *of = (response){0};
}
