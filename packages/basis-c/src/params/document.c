#include "params/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

basis_document *document_new(job *work) {
    basis_document *document = job_ok(work) ? calloc(1, sizeof *document) : NULL;
    if (!document)
        job_fail(work, BASIS_RESOURCE_LIMIT, "out of memory: %zu bytes are needed",
                 sizeof *document);
    return document;
}

static bool make_room(job *work, basis_document *document) {
    if (document->count < document->capacity)
        return true;
    size_t capacity = 2 * document->capacity + 32;
    entry *grown = memory_new(work, capacity, 1, sizeof *grown);
    if (!grown)
        return false;
    if (document->count)
        memcpy(grown, document->entries, document->count * sizeof *grown);
    memory_free(document->entries);
    document->entries = grown;
    document->capacity = capacity;
    return true;
}

static bool check_place(job *work, const basis_document *document, const entry *parent,
                        const char *key, basis_item type, const char *text) {
    if ((unsigned)type > BASIS_END)
        return job_reject(work, "%d is not a type of item", (int)type);
    if (!parent && (document->count > 0 || type == BASIS_END))
        return job_reject(work, "a document holds one value, and no list or object is open");
    if (type != BASIS_END && entry_is(parent, BASIS_OBJECT) != (key != NULL))
        return job_reject(work, "the members of an object, and only they, have keys");
    if ((type == BASIS_TEXT || type == BASIS_OTHER) && !text)
        return job_reject(work, "an item of this type needs a text");
    if ((type == BASIS_LIST || type == BASIS_OBJECT) && document->depth == DOCUMENT_DEPTH)
        return job_reject(work, "a value is nested more than %d deep", DOCUMENT_DEPTH);
    return true;
}

void document_add(job *work, basis_document *document, const char *key, basis_item type,
                  const char *text, double number) {
    if (!job_ok(work) || !make_room(work, document))
        return;
    entry *parent =
        document->depth ? &document->entries[document->open[document->depth - 1]] : NULL;
    if (!check_place(work, document, parent, key, type, text))
        return;
    if (type == BASIS_END) {
        parent->span = document->count - document->open[--document->depth];
        return;
    }
    bool has_text = type == BASIS_TEXT || type == BASIS_OTHER;
    entry added = {.type = type, .key = text_copy(work, key, "a key"), .number = number, .span = 1};
    added.text = has_text ? text_copy(work, text, "a text") : NULL;
    if (!job_ok(work)) {
        memory_free(added.key);
        return;
    }
    if (parent)
        parent->children++;
    if (type == BASIS_LIST || type == BASIS_OBJECT)
        document->open[document->depth++] = document->count;
    document->entries[document->count++] = added;
}

void document_add_copy(job *work, basis_document *document, const char *key, const entry *value) {
    if (!job_ok(work))
        return;
    document_add(work, document, key, value->type, value->text, value->number);
    FOR_EACH_ENTRY(child, value) {
        document_add_copy(work, document, child->key, child);
    }
    if (entry_is_container(value))
        document_close(work, document);
}

void document_add_setting(job *work, basis_document *document, const char *key,
                          const param_rule *rule, double value) {
    if (isnan(value))
        document_add(work, document, key, rule->automatic ? BASIS_TEXT : BASIS_NULL, "auto", 0);
    else if (rule_is_choice(rule, value))
        document_add(work, document, key, BASIS_TEXT, rule->choices[(size_t)value], 0);
    else
        document_add(work, document, key, rule->type == PARAM_REAL ? BASIS_REAL : BASIS_INTEGER,
                     NULL, value);
}

basis_document *document_of(job *work, const entry *value) {
    basis_document *document = value ? document_new(work) : NULL;
    if (document)
        document_add_copy(work, document, NULL, value);
    return document;
}

void json_entry(writer *out, const char *key, const entry *value) {
    if (entry_is_container(value)) {
        json_raw(out, key, value->type == BASIS_LIST ? "[" : "{");
        FOR_EACH_ENTRY(child, value) {
            json_entry(out, child->key, child);
        }
        write_text(out, value->type == BASIS_LIST ? "]" : "}");
    } else if (value->text) {
        json_text(out, key, value->text);
    } else if (value->type == BASIS_BOOLEAN) {
        json_boolean(out, key, value->number != 0);
    } else {
        (value->type == BASIS_INTEGER ? json_number : json_real)(out, key, entry_number(value));
    }
}

void json_take_members(writer *out, basis_document *object) {
    document_close(out->work, object);
    if (job_ok(out->work))
        FOR_EACH_ENTRY(member, document_value(object)) {
            json_entry(out, member->key, member);
        }
    document_free(object);
}

void document_free(basis_document *document) {
    if (!document)
        return;
    for (size_t i = 0; i < document->count; i++) {
        memory_free(document->entries[i].key);
        memory_free(document->entries[i].text);
    }
    memory_free(document->entries);
    free(document);
}

const entry *document_root(job *work, const basis_document *document, basis_item type,
                           const char *name) {
    if (document && document->depth == 0 && document->count && document->entries->type == type)
        return document->entries;
    job_reject(work, "%s must be %s", name, type == BASIS_LIST ? "a list" : "an object");
    return NULL;
}

const entry *entry_find(const entry *object, const char *key) {
    if (entry_is(object, BASIS_OBJECT))
        FOR_EACH_ENTRY(member, object) {
            if (strcmp(member->key, key) == 0)
                return member;
        }
    return NULL;
}

const entry *entry_member(const entry *object, const char *key) {
    const entry *member = entry_find(object, key);
    return entry_is(member, BASIS_NULL) ? NULL : member;
}

bool entry_is_text(const entry *value, const char *text) {
    return entry_is(value, BASIS_TEXT) && strcmp(value->text, text) == 0;
}

double entry_number(const entry *value) {
    return entry_is(value, BASIS_INTEGER) || entry_is(value, BASIS_REAL) ? value->number : NAN;
}

param_value entry_as_param(const entry *value) {
    switch (value ? value->type : BASIS_NULL) {
    case BASIS_NULL:
        return (param_value){VALUE_NULL, NULL, 0};
    case BASIS_BOOLEAN:
        return (param_value){VALUE_OTHER, value->number != 0 ? "true" : "false", 0};
    case BASIS_INTEGER:
        return (param_value){VALUE_INTEGER, NULL, value->number};
    case BASIS_REAL:
        return (param_value){VALUE_REAL, NULL, value->number};
    case BASIS_TEXT:
        return (param_value){VALUE_TEXT, value->text, 0};
    case BASIS_OTHER:
        return (param_value){VALUE_OTHER, value->text, 0};
    case BASIS_LIST:
        return (param_value){VALUE_OTHER, value->children ? "a list" : "an empty list", 0};
    default:
        return (param_value){VALUE_OTHER, "a mapping", 0};
    }
}

phrase phrase_of_entry(const entry *value) {
    enum { ROOM = 100 };
    if (!entry_is(value, BASIS_LIST))
        return phrase_of_value(entry_as_param(value));
    phrase items = {""}, list;
    FOR_EACH_ENTRY(item, value) {
        bool full = strlen(items.text) > ROOM;
        phrase_append(&items, "%.80s", full ? "..." : phrase_of_entry(item).text);
        if (full)
            break;
    }
    snprintf(list.text, sizeof list.text, "[%.250s]", items.text);
    return list;
}
