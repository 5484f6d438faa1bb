#include "api/search_space.h"

#include <string.h>

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char *const MAP_SPACE = JSON(
    "method": {"type": "categorical", "values": ["elm", "rvfl", "rff", "nystrom"]},
    "n_components": {"type": "int_uniform", "low": 32, "high": 256});
static const char *const ALPHA_SPACE = JSON(
    "alpha": {"type": "log_uniform", "low": 0.0001, "high": 10.0});
static const char *const UNIT_SPACE = JSON(
    "gamma": {"type": "log_uniform", "low": 0.001, "high": 1.0},
    "sampling": {"type": "categorical", "values": ["gaussian", "swim"], "condition": {"method": "elm"}},
    "activation": {"type": "categorical", "values": ["tanh", "relu"], "condition": {"method": "elm"}},
    "scale": {"type": "log_uniform", "low": 0.25, "high": 4.0, "condition": {"method": "elm"}});
static const char *const READOUT_SPACE = JSON(
    "readout": {"type": "categorical", "values": ["ridge", "logistic"]});
static const char *const PORTFOLIO = JSON(
    [{"method": "rff"}, {"method": "rvfl"}, {"method": "nystrom"}, {"method": "elm", "sampling": "swim"}]);
/* clang-format on */

static void write_part(writer *out, const char *before, const char *json) {
    write_text(out, "%s", before);
    write_bytes(out, json, strlen(json));
}

void write_search_space(writer *out, basis_kind kind) {
    write_part(out, "{", MAP_SPACE);
    if (kind != BASIS_TRANSFORMER)
        write_part(out, ",", ALPHA_SPACE);
    write_part(out, ",", UNIT_SPACE);
    if (kind == BASIS_CLASSIFIER)
        write_part(out, ",", READOUT_SPACE);
    write_text(out, "}");
}

void write_portfolio(writer *out, basis_kind kind) {
    write_part(out, "", kind == BASIS_TRANSFORMER ? "[]" : PORTFOLIO);
}
