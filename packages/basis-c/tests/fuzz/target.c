/* The libFuzzer target for the reader of one MAGIC. */
#include "fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *payload, size_t size) {
    if (size < 4 || memcmp(payload, MAGIC, 4) != 0)
        return -1; /* another target's */
    exercise(payload, size);
    return 0;
}
