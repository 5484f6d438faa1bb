#include "files/manifest.h"

#include <stdio.h>

#include "files/published/extras.h"

/* The published reader refuses a manifest with a parameter that its format does not have. */
static bool is_listed(param_id id, basis_kind kind, bool sectioned, int version) {
    if (id == PARAM_KERNEL)
        return sectioned;
    return id == PARAM_SAMPLING ? version > 1 || kind == BASIS_TRANSFORMER
                                : param_is_stored(id, kind);
}

static void add_count(job *work, basis_document *manifest, const char *key, double count) {
    document_add(work, manifest, key, BASIS_INTEGER, NULL, count);
}

static void add_metadata(job *work, basis_document *manifest, const basis_model *model,
                         bool sectioned) {
    document_open(work, manifest, "metadata", BASIS_OBJECT);
    add_count(work, manifest, "nComponents", (double)sum_units(&model->sum));
    add_count(work, manifest, "nFeatures", (double)model->schema->columns);
    if (model->resolved.kind == BASIS_TRANSFORMER) {
        add_count(work, manifest, "outputCols", (double)sum_width(&model->sum));
    } else {
        document_open(work, manifest, "classes", BASIS_LIST);
        for (size_t c = 0; c < model->outputs && model->classes; c++)
            add_count(work, manifest, NULL, model->classes[c]);
        document_close(work, manifest);
        if (sectioned)
            add_count(work, manifest, "nOutputs", (double)model->outputs);
    }
    document_close(work, manifest);
}

static basis_document *manifest_of(job *work, const basis_model *model, payload_format format,
                                   bool with_extras) {
    const settings *set = &model->resolved;
    bool transformer = set->kind == BASIS_TRANSFORMER, sectioned = format != FORMAT_PUBLISHED;
    int version = transformer ? 1 + (int)format
                  : sectioned ? 2 + (int)format
                              : 1 + setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM);
    phrase type;
    snprintf(type.text, sizeof type.text, "wlearn.basis.%s@%d", KIND_NAMES[set->kind], version);
    basis_document *manifest = document_new(work);
    document_open(work, manifest, NULL, BASIS_OBJECT);
    document_add(work, manifest, "typeId", BASIS_TEXT, type.text, 0);
    add_count(work, manifest, "seed", set->values[PARAM_SEED]);
    document_open(work, manifest, "artifact", BASIS_OBJECT);
    document_add(work, manifest, "id", BASIS_TEXT, transformer ? "map" : "model", 0);
    document_add(work, manifest, "mediaType", BASIS_TEXT,
                 transformer ? "application/vnd.wlearn.basis-map" : "application/vnd.wlearn.basis",
                 0);
    document_close(work, manifest);
    document_open(work, manifest, "params", BASIS_OBJECT);
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (is_listed(id, set->kind, sectioned, version))
            document_add_setting(work, manifest, PARAM_RULES[id].camel_name, &PARAM_RULES[id],
                                 set->values[id]);
    document_close(work, manifest);
    add_metadata(work, manifest, model, sectioned);
    if (with_extras)
        extras_add(work, manifest, model);
    document_close(work, manifest);
    return manifest;
}

void manifest_write(writer *out, const basis_model *model, payload_format format) {
    basis_document *manifest = manifest_of(out->work, model, format, format == FORMAT_PUBLISHED);
    if (job_ok(out->work))
        json_entry(out, NULL, document_value(manifest));
    document_free(manifest);
}

/* JavaScript spells a whole real as an integer. Nothing else may change its type. */
static bool is_same(const entry *stated, const entry *expected) {
    if (expected->type == BASIS_TEXT)
        return entry_is_text(stated, expected->text);
    if (expected->type == BASIS_REAL)
        return entry_number(stated) == expected->number;
    if (!entry_is(stated, expected->type) || stated->span != expected->span)
        return false;
    for (size_t i = 1; i < expected->span; i++)
        if (!is_same(stated + i, expected + i))
            return false;
    return expected->type == BASIS_LIST || stated->number == expected->number;
}

/* `parent` is the key of the object that holds them, or "" at the top. */
static void check_value(job *work, const char *parent, const entry *stated, const entry *expected) {
    if (expected->type != BASIS_OBJECT || !entry_is(stated, BASIS_OBJECT)) {
        if (!is_same(stated, expected))
            job_reject(work, "the manifest has %s%s%s = %s, but the payload has %s", parent,
                       *parent ? "." : "", expected->key, phrase_of_entry(stated).text,
                       phrase_of_entry(expected).text);
        return;
    }
    FOR_EACH_ENTRY(field, stated) {
        if (!entry_find(expected, field->key))
            job_reject(work, "the manifest must not have %s.%s", expected->key,
                       phrase_quoted(field->key, "").text);
    }
    FOR_EACH_ENTRY(field, expected) {
        if (!entry_find(stated, field->key))
            job_reject(work, "the manifest lacks %s.%s", expected->key, field->key);
    }
    FOR_EACH_ENTRY(field, expected) {
        check_value(work, expected->key, entry_find(stated, field->key), field);
    }
}

void manifest_check(job *work, const entry *stated, const basis_model *model,
                    payload_format format) {
    basis_document *expected = manifest_of(work, model, format, false);
    if (job_ok(work))
        FOR_EACH_ENTRY(field, document_value(expected)) {
            check_value(work, "", entry_find(stated, field->key), field);
        }
    document_free(expected);
}
