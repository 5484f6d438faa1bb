#include "sections/sections.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

size_t begin_section(writer *out, const char *tag) {
    write_bytes(out, tag, TAG_BYTES);
    write_u32(out, 0);
    return out->size;
}

void end_section(writer *out, size_t start) {
    uint32_t length = (uint32_t)(out->size - start);
    if (length != out->size - start)
        job_fail(out->work, BASIS_RESOURCE_LIMIT, "a section of %zu bytes is too large for a file",
                 out->size - start);
    if (job_ok(out->work))
        memcpy(out->bytes + start - sizeof length, &length, sizeof length);
}

void write_matrix(writer *out, const char *tag, dense matrix) {
    if (!matrix.at)
        return;
    size_t start = begin_section(out, tag);
    for (size_t i = 0; i < matrix.rows; i++)
        write_doubles(out, dense_row(matrix, i), matrix.cols);
    end_section(out, start);
}

void close_section(sections *all) {
    if (all->body.left)
        job_reject(all->in->work, "a section of the payload has %zu bytes too many",
                   all->body.left);
}

bool open_optional(sections *all, const char *tag) {
    reader *in = all->in;
    close_section(all);
    if (!job_ok(in->work) || in->left < TAG_BYTES || memcmp(in->bytes, tag, TAG_BYTES) != 0)
        return false;
    read_u32(in);
    size_t length = read_u32(in);
    if (!reader_holds(in, (double)length / sizeof(double)))
        return false;
    all->body = (reader){in->work, in->bytes, length};
    in->bytes += length;
    in->left -= length;
    return true;
}

bool open_required(sections *all, const char *tag) {
    return open_optional(all, tag) ||
           job_reject(all->in->work, "the payload lacks its %s section", tag);
}

void require_valid(reader *in, bool valid, const char *name) {
    if (!valid)
        job_reject(in->work, "the payload has an invalid %s", name);
}

size_t read_below(reader *in, size_t bound, const char *name) {
    size_t value = read_u32(in);
    require_valid(in, value < bound, name);
    return job_ok(in->work) ? value : 0;
}

size_t read_count(reader *in, size_t bytes) {
    size_t count = read_u32(in);
    return reader_holds(in, (double)count * (double)bytes / sizeof(double)) ? count : 0;
}

double read_finite(reader *in, const char *name) {
    double value;
    read_doubles_into(in, &value, 1, name);
    return value;
}

double read_error(reader *in) {
    double error = read_f64(in);
    require_valid(in, !isinf(error) && !(error < 0), "held-out error");
    return error;
}

void require_positive(job *work, const double *values, size_t count, const char *name) {
    for (size_t i = 0; i < count && job_ok(work); i++)
        if (values[i] <= 0)
            job_reject(work, "the payload's %s must be above 0", name);
}

void write_slice(writer *out, slice text) {
    write_u32(out, text.length);
    write_bytes(out, text.at, text.length);
}

slice read_slice(reader *in) {
    size_t length = read_u32(in);
    if (!reader_holds(in, (double)length / sizeof(double)))
        return slice_of("");
    slice text = {(const char *)in->bytes, length};
    in->bytes += length;
    in->left -= length;
    if (!slice_is_utf8(text))
        job_reject(in->work, "the payload has text that is not UTF-8");
    return text;
}

static void write_entry(writer *out, const entry *value) {
    if (value->key)
        write_slice(out, slice_of(value->key));
    write_u32(out, value->type);
    if (entry_is_container(value))
        write_u32(out, value->children);
    else if (value->text)
        write_slice(out, slice_of(value->text));
    else if (value->type != BASIS_NULL)
        write_f64(out, value->number);
    FOR_EACH_ENTRY(child, value) {
        write_entry(out, child);
    }
}

void write_document(writer *out, const char *tag, basis_document *document) {
    size_t start = begin_section(out, tag);
    if (job_ok(out->work))
        write_entry(out, document_value(document));
    end_section(out, start);
    document_free(document);
}

void require_written_as(reader bytes, basis_document *document) {
    writer out = {.work = bytes.work};
    if (job_ok(out.work))
        write_entry(&out, document_value(document));
    if (job_ok(out.work) &&
        (out.size != bytes.left || memcmp(out.bytes, bytes.bytes, out.size) != 0))
        job_reject(out.work, "the payload spells a label or a parameter as no writer does");
    free(out.bytes);
    document_free(document);
}

/* document_add limits the depth. */
static void read_entry(reader *in, basis_document *document, bool keyed) {
    job *work = in->work;
    scratch_mark mark = scratch_top(work);
    const char *key = keyed ? scratch_text(work, read_slice(in)) : NULL;
    uint32_t type = read_u32(in);
    bool container = type == BASIS_LIST || type == BASIS_OBJECT;
    if (type > BASIS_TEXT && !container)
        job_reject(work, "the payload has a value of the unknown type %u", (unsigned)type);
    const char *text = type == BASIS_TEXT ? scratch_text(work, read_slice(in)) : NULL;
    double number = type > BASIS_NULL && type < BASIS_TEXT ? read_f64(in) : 0;
    document_add(work, document, key, (basis_item)type, text, number);
    scratch_release(work, mark);
    if (!container)
        return;
    for (size_t left = read_u32(in); left > 0 && job_ok(work); left--)
        read_entry(in, document, type == BASIS_OBJECT);
    document_close(work, document);
}

basis_document *read_document(reader *in) {
    basis_document *document = document_new(in->work);
    read_entry(in, document, false);
    return document;
}

void write_short_values(writer *out, const double *values, size_t count, double step) {
    for (size_t i = 0; i < count; i++)
        if (step != 0)
            write_varint(out, 2 * (uint32_t)rint(fabs(values[i]) / step) - (values[i] < 0));
        else
            write_bytes(out, &(float){(float)values[i]}, sizeof(float));
}

void read_short_values(reader *in, double *values, size_t count, double step) {
    for (size_t i = 0; i < count && job_ok(in->work); i++) {
        uint32_t code = step != 0 ? read_varint(in) : 0, size = (code + 1) / 2;
        float value = 0;
        if (step == 0)
            read_bytes(in, &value, sizeof value);
        require_valid(in, isfinite(value), "landmark");
        values[i] = step == 0 ? value : (code % 2 ? -step : step) * size;
    }
}

double read_short_step(reader *in) {
    double step = read_finite(in, "step");
    require_valid(in, step == 0 || (step >= 0x1p-200 && step <= 0x1p200), "step of short values");
    return step;
}
