#include "response/response.h"

void response_append(job *work, response *of, error_model *added) {
    size_t before = of->error_model_count;
    of->error_models =
        memory_append(work, of->error_models, &of->error_model_count, added, sizeof *added);
    if (of->error_model_count == before)
        error_model_free(added);
}

bool response_is_whole(const response *of, size_t outputs) {
    for (size_t r = 0; r < outputs && of->error_model_count; r++) {
        size_t counts[SIDES] = {0};
        for (size_t k = 0; k < of->error_model_count; k++)
            counts[of->error_models[k].valid.side] += of->error_models[k].output == r;
        if (counts[SIDE_BOTH] + counts[SIDE_WITHIN] != 1 ||
            counts[SIDE_BEYOND] != counts[SIDE_WITHIN])
            return false;
    }
    return true;
}

void response_free(response *of) {
    for (size_t k = 0; k < of->error_model_count; k++)
        error_model_free(&of->error_models[k]);
    memory_free(of->error_models);
    memory_free(of->links);
    memory_free(of->limits);
    memory_free(of->surprises);
    *of = (response){0};
}
