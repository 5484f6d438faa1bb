#include "base/json.h"

#include <string.h>

void write_quoted(writer *out, const char *text) {
    write_bytes(out, "\"", 1);
    while (*text) {
        size_t plain = 0;
        while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        write_bytes(out, text, plain);
        text += plain;
        if (*text == '"' || *text == '\\')
            write_text(out, "\\%c", *text++);
        else if (*text)
            write_text(out, "\\u%04x", (unsigned)*text++);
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
