#include <string.h>

#include "symbolic/files/formats.h"

bool payload_check_range(job *work, const char *name, double value, double low, double high) {
    if (isnan(value))
        return job_reject(work, "the payload's %s is not a number", name);
    if (value >= low && value <= high && value == floor(value))
        return job_ok(work);
    return low == high
               ? job_reject(work, "the payload's %s must be %.0f; got %.15g", name, low, value)
               : job_reject(work,
                            "the payload's %s must be an integer from %.0f to %.0f; got %.15g",
                            name, low, high, value);
}

uint32_t payload_read_version(reader *in, const char *magic, uint32_t first, uint32_t last) {
    char found[4];
    read_bytes(in, found, sizeof found);
    if (memcmp(found, magic, sizeof found) != 0)
        return job_reject(in->work, "the payload does not start with %s", magic);
    uint32_t version = read_u32(in);
    return payload_check_range(in->work, "version", version, first, last) ? version : 0;
}

bool payload_check_end(const reader *in) {
    return in->left ? job_reject(in->work, "the payload has %zu trailing bytes", in->left)
                    : job_ok(in->work);
}
