#include "base/bytes.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"

void write_bytes(writer *out, const void *bytes, size_t size) {
    if (!job_ok(out->work))
        return;
    if (size > out->capacity - out->size) {
        if (!memory_require(out->work, (double)out->size + (double)size))
            return;
        size_t capacity = max_size(out->size + size, out->capacity + out->capacity / 4) + 1024;
        uint8_t *grown = realloc(out->bytes, capacity);
        if (!grown) {
            job_fail(out->work, BASIS_RESOURCE_LIMIT, "out of memory: %zu bytes are needed",
                     capacity);
            return;
        }
        out->bytes = grown;
        out->capacity = capacity;
    }
    if (size)
        memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

void write_u32(writer *out, size_t value) {
    write_bytes(out, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

void write_f64(writer *out, double value) {
    write_bytes(out, &value, sizeof value);
}

void write_doubles(writer *out, const double *values, size_t count) {
    write_bytes(out, values, count * sizeof *values);
}

void write_text(writer *out, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_bytes(out, text, strlen(text));
}

void write_real(writer *out, double value) {
    char text[40];
    snprintf(text, sizeof text, "%.16e", value);
    /* The locale may have spelt the point otherwise. */
    size_t head = text[0] == '-' ? 2 : 1;
    write_text(out, "%.*s.%s", (int)head, text, strpbrk(text + head, "0123456789"));
}

void *writer_finish(writer *out) {
    write_bytes(out, "", 1);
    if (job_ok(out->work)) {
        out->size--;
        return out->bytes;
    }
    free(out->bytes);
    return NULL;
}

static bool holds_bytes(reader *in, double size) {
    if (size > (double)in->left)
        job_reject(in->work, "the payload is truncated: %.0f more bytes are due, and %zu remain",
                   size, in->left);
    return job_ok(in->work);
}

bool reader_holds(reader *in, double count) {
    return holds_bytes(in, count * sizeof(double));
}

void read_bytes(reader *in, void *bytes, size_t size) {
    if (!holds_bytes(in, (double)size)) {
        memset(bytes, 0, size);
        return;
    }
    memcpy(bytes, in->bytes, size);
    in->bytes += size;
    in->left -= size;
}

uint32_t read_u32(reader *in) {
    uint32_t value;
    read_bytes(in, &value, sizeof value);
    return value;
}

double read_f64(reader *in) {
    double value;
    read_bytes(in, &value, sizeof value);
    return value;
}

void read_doubles_into(reader *in, double *values, size_t count, const char *name) {
    read_bytes(in, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            job_reject(in->work, "the payload has a non-finite value in its %s", name);
}

double *read_doubles(reader *in, size_t rows, size_t cols, const char *name) {
    if (!reader_holds(in, (double)rows * (double)cols))
        return NULL;
    double *values = memory_doubles(in->work, rows, cols);
    if (values)
        read_doubles_into(in, values, rows * cols, name);
    return values;
}

void write_varint(writer *out, uint32_t value) {
    for (; value >= 128; value >>= 7)
        write_bytes(out, &(uint8_t){(uint8_t)(value | 128)}, 1);
    write_bytes(out, &(uint8_t){(uint8_t)value}, 1);
}

uint32_t read_varint(reader *in) {
    uint32_t value = 0;
    uint8_t byte = 128;
    for (int shift = 0; byte >= 128 && job_ok(in->work); shift += 7) {
        read_bytes(in, &byte, 1);
        if ((shift >= 21 && byte >= 128) || (shift > 0 && byte == 0))
            job_reject(in->work, "the payload has an invalid varint");
        value |= (uint32_t)(byte & 127) << shift;
    }
    return job_ok(in->work) ? value : 0;
}
