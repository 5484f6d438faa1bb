#include "symbolic/files/bundle.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "symbolic/files/formats.h"
#include "symbolic/files/legacy.h"
#include "symbolic/files/unguarded.h"

static const char TREE_MEDIA[] = "application/vnd.wlearn.sym.raw";
static const char PLAIN_TREE_MEDIA[] = "application/vnd.wlearn.sym.tree";
static const char FAMILY_MEDIA[] = "application/vnd.wlearn.sym.family";
static const char *const TASK_NAMES[] = {"regression", "classification", "transformer"};

typedef struct type_id {
    basis_kind kind;
    int version;
} type_id;

static phrase spell(type_id type) {
    phrase id;
    snprintf(id.text, sizeof id.text, "wlearn.sym.%s@%d", KIND_NAMES[type.kind], type.version);
    return id;
}

/* That of SYM3, which follows the versions of the published package. */
static int last_version(basis_kind kind) {
    return kind == BASIS_TRANSFORMER ? 2 : 4;
}

static bool holds_families(type_id type) {
    return type.version > 1 && type.version < last_version(type.kind);
}

static const char *media_of(type_id type) {
    return type.version == 1 ? TREE_MEDIA : holds_families(type) ? FAMILY_MEDIA : PLAIN_TREE_MEDIA;
}

static type_id type_of(const basis_sym_model *model) {
    if (sym_is_family(model))
        return (type_id){model->kind, model->legacy ? 1 : 2 + model->hierarchical};
    return (type_id){model->kind, sym1_settings_of(model) ? 1 : last_version(model->kind)};
}

/* Version 0 if the manifest's is not a symbolic type. */
static type_id read_type(const entry *manifest) {
    for (basis_kind kind = BASIS_REGRESSOR; kind <= BASIS_TRANSFORMER; kind++)
        for (int version = 1; version <= last_version(kind); version++)
            if (entry_is_text(entry_member(manifest, "typeId"),
                              spell((type_id){kind, version}).text))
                return (type_id){kind, version};
    return (type_id){0};
}

bool bundle_is_legacy(const entry *manifest, const char *media_type) {
    return read_type(manifest).version == 1 && strcmp(media_type, FAMILY_MEDIA) != 0 &&
           legacy_is_stated(manifest, media_type);
}

static bool read_selection(job *work, const entry *params, type_id type, bool legacy,
                           sym_selection *selected) {
    *selected = legacy ? LEGACY_SELECTION : (sym_selection){STRATEGY_TREE, BACKEND_C};
    if (params && params->type != BASIS_OBJECT)
        return job_reject(work, "the manifest's params must be an object");
    sym_strategy needed = legacy || holds_families(type) ? STRATEGY_FAMILY : STRATEGY_TREE;
    return sym_select(work, type.kind, params, selected) &&
           ((selected->strategy == needed &&
             (!holds_families(type) || sym_given(params, SYM_STRATEGY))) ||
            job_reject(work, "the manifest's params must have strategy '%s' for this payload",
                       STRATEGY_NAMES[needed]));
}

static void check_count(job *work, const entry *metadata, const char *key, size_t count,
                        bool required) {
    const entry *stated = entry_member(metadata, key);
    if ((stated || required) && entry_number(stated) != (double)count)
        job_reject(work, "the manifest's %s must be the payload's %zu; got %s", key, count,
                   phrase_of_value(entry_as_param(stated)).text);
}

static void read_classes(job *work, const entry *stated, basis_sym_model *model, bool required) {
    double labels[SYM_MAX_CLASSES];
    size_t count = model->class_count;
    if (!stated && !required && (count == 0 || model->legacy))
        return;
    if (!entry_is(stated, BASIS_LIST) || stated->children != count ||
        sym_read_labels(stated, labels) != count)
        job_reject(work, "the manifest's classes must be a list of %zu distinct finite numbers",
                   count);
    else if (!model->legacy)
        memcpy(model->classes, labels, count * sizeof *labels);
    else if (memcmp(model->classes, labels, count * sizeof *labels) != 0)
        job_reject(work, "the manifest's classes are not those of the payload");
}

static void check_manifest(job *work, const entry *manifest, type_id type, basis_sym_model *model) {
    const entry *metadata = entry_member(manifest, "metadata"),
                *task = entry_member(metadata, "task");
    if (type_of(model).kind != type.kind || type_of(model).version != type.version)
        job_reject(work, "the manifest's typeId is %s, but the payload is a %s", spell(type).text,
                   spell(type_of(model)).text);
    if (task && !entry_is_text(task, TASK_NAMES[model->kind]))
        job_reject(work, "the manifest's task must be '%s'", TASK_NAMES[model->kind]);
    bool required = type.version > 1;
    check_count(work, metadata, "nFeatures", model->inputs, required);
    check_count(work, metadata, "nClasses", model->class_count, required);
    check_count(work, metadata, "nOutputs", model->outputs, required);
    read_classes(work, entry_member(metadata, "classes"), model, required);
    if (!sym_is_family(model) && type.version == 1)
        unguarded_read(work, metadata, model);
    if (job_ok(work) && !model->legacy)
        constants_read(work, metadata, model);
}

basis_sym_model *bundle_load(job *work, const entry *manifest, const char *media_type,
                             const uint8_t *payload, size_t size, const basis_document *parsed) {
    type_id type = read_type(manifest);
    bool legacy = bundle_is_legacy(manifest, media_type);
    const char *media = media_of(type);
    if (type.version == 0)
        job_reject(work, "the manifest's typeId is not that of a symbolic model; got %s",
                   phrase_of_value(entry_as_param(entry_member(manifest, "typeId"))).text);
    if (!legacy && strcmp(media_type, media) != 0)
        job_reject(work, "a %s must have the mediaType %s; got %s", spell(type).text, media,
                   phrase_quoted(media_type, "'").text);
    sym_selection selected;
    read_selection(work, entry_member(manifest, "params"), type, legacy, &selected);
    basis_sym_model *model = sym_model_new(work, selected, payload, size);
    if (model &&
        (legacy ? legacy_read(work, model, document_root(work, parsed, BASIS_OBJECT, "the payload"))
         : holds_families(type) ? sym2_read(work, model)
                                : trees_read(work, model, type.version == 1)))
        check_manifest(work, manifest, type, model);
    return sym_model_if_ok(work, model);
}

void bundle_write_manifest(writer *out, const basis_sym_model *model) {
    write_text(
        out,
        "{\"typeId\":\"%.40s\",\"artifact\":{\"id\":\"model\",\"mediaType\":\"%s\"},\"params\":{",
        spell(type_of(model)).text, model->legacy ? LEGACY_MEDIA : media_of(type_of(model)));
    json_selection(out, model->selected);
    write_text(out, "},\"metadata\":{");
    json_count(out, "nFeatures", model->inputs);
    json_count(out, "nOutputs", model->outputs);
    json_count(out, "nClasses", model->class_count);
    json_labels(out, "classes", model->classes, model->class_count);
    json_text(out, "task", TASK_NAMES[model->kind]);
    if (model->legacy)
        legacy_write_metadata(out);
    else if (sym_is_family(model))
        json_selection(out, model->selected);
    else
        unguarded_write(out, model);
    constants_write(out, model);
    write_text(out, "}");
}
