/* Bandwidth, metric and alpha tune themselves, so a search spends its trials on the rest. Every
 * sample stays valid when a caller fixes `method` or `sampling`. */
#include "api/search_space.h"

#include <string.h>

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char *const MAP_SPACE = JSON(
    "method": {"type": "categorical", "values": ["auto", "elm", "rvfl"]},
    "n_components": {"type": "int_log_uniform", "low": 64, "high": 1024},
    "sampling": {"type": "categorical", "values": ["gaussian", "swim"], "condition": {"method": "elm"}},
    "activation": {"type": "categorical", "values": ["tanh", "relu"], "condition": {"method": "elm"}});
static const char *const READOUT_SPACE = JSON(
    "readout": {"type": "categorical", "values": ["auto", "logistic"]});
static const char *const PORTFOLIO = JSON(
    [{"method": "auto"}, {"method": "rff"}, {"method": "rvfl"}, {"method": "elm", "activation": "relu"}]);
/* clang-format on */

static void write_part(writer *out, const char *before, const char *json) {
    write_text(out, "%s", before);
    write_bytes(out, json, strlen(json));
}

void write_search_space(writer *out, basis_kind kind) {
    write_part(out, "{", MAP_SPACE);
    if (kind == BASIS_CLASSIFIER)
        write_part(out, ",", READOUT_SPACE);
    write_text(out, "}");
}

void write_portfolio(writer *out, basis_kind kind) {
    write_part(out, "", kind == BASIS_TRANSFORMER ? "[]" : PORTFOLIO);
}
