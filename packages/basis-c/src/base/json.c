#include "base/json.h"

#include <string.h>

/* The length of the character at `at` if JSON must escape it, and otherwise 0. */
static size_t escaped_length(const uint8_t *at) {
    if (at[0] == 0xED && at[1] >= 0xA0 && at[2])
        return 3;
    return at[0] == 0xC0 && at[1] == 0x80 ? 2 : at[0] < ' ' || at[0] == '"' || at[0] == '\\';
}

void write_quoted(writer *out, const char *text) {
    const uint8_t *at = (const uint8_t *)text;
    write_bytes(out, "\"", 1);
    while (*at) {
        size_t plain = 0;
        while (!escaped_length(at + plain))
            plain++;
        write_bytes(out, at, plain);
        at += plain;
        if (!*at)
            break;
        size_t length = escaped_length(at);
        if (*at == '"' || *at == '\\')
            write_text(out, "\\%c", *at);
        else if (length == 3) /* a lone surrogate */
            write_text(out, "\\u%04x", 0xD000u | (at[1] & 0x3Fu) << 6 | (at[2] & 0x3Fu));
        else
            write_text(out, "\\u%04x", length == 2 ? 0u : *at);
        at += length;
    }
    write_bytes(out, "\"", 1);
}

void json_raw(writer *out, const char *key, const char *json) {
    if (out->size && out->bytes[out->size - 1] != '[' && out->bytes[out->size - 1] != '{')
        write_bytes(out, ",", 1);
    if (key)
        write_text(out, "\"%s\":", key);
    write_bytes(out, json, strlen(json));
}

void json_text(writer *out, const char *key, const char *text) {
    json_raw(out, key, "");
    write_quoted(out, text);
}

void json_count(writer *out, const char *key, size_t count) {
    json_number(out, key, (double)count);
}

void json_boolean(writer *out, const char *key, bool value) {
    json_raw(out, key, value ? "true" : "false");
}

void json_real(writer *out, const char *key, double value) {
    json_raw(out, key, isnan(value) ? "null" : "");
    if (!isnan(value))
        write_real(out, value);
}

void json_number(writer *out, const char *key, double value) {
    if (value != floor(value) || fabs(value) > MAX_REAL) {
        json_real(out, key, value);
        return;
    }
    json_raw(out, key, "");
    write_text(out, "%.0f", value);
}

void json_labels(writer *out, const char *key, const double *labels, size_t count) {
    json_raw(out, key, "[");
    for (size_t c = 0; c < count; c++)
        json_number(out, NULL, labels[c]);
    write_text(out, "]");
}
