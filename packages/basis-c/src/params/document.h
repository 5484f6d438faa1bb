/* JSON-like values that a binding has walked: parameters, manifests, names and legacy files. */
#ifndef BASIS_PARAMS_DOCUMENT_H
#define BASIS_PARAMS_DOCUMENT_H

#include "params/rules.h"

enum { DOCUMENT_DEPTH = 32 };

/* A container's contents follow it in memory. */
typedef struct entry {
    basis_item type;
    char *key, *text;
    double number;
    size_t children, span; /* span counts the entry and all that it holds */
} entry;

struct basis_document {
    entry *entries;
    size_t count, capacity;
    size_t open[DOCUMENT_DEPTH], depth;
};

/* Once the job has failed, these give NULL or add nothing. */
basis_document *document_new(job *work);
/* A copy of a value; NULL for NULL. */
basis_document *document_of(job *work, const entry *value);
void document_add(job *work, basis_document *document, const char *key, basis_item type,
                  const char *text, double number);
void document_add_copy(job *work, basis_document *document, const char *key, const entry *value);
/* A parameter's value, in the type of its rule. */
void document_add_setting(job *work, basis_document *document, const char *key,
                          const param_rule *rule, double value);

static inline void document_open(job *work, basis_document *document, const char *key,
                                 basis_item type) {
    document_add(work, document, key, type, NULL, 0);
}

static inline void document_close(job *work, basis_document *document) {
    document_add(work, document, NULL, BASIS_END, NULL, 0);
}

void document_free(basis_document *document);

/* The value of a document that is known to be complete; NULL for NULL. */
static inline const entry *document_value(const basis_document *document) {
    return document ? document->entries : NULL;
}

/* The value, if it is complete and of this type; otherwise the job fails. */
const entry *document_root(job *work, const basis_document *document, basis_item type,
                           const char *name);

#define FOR_EACH_ENTRY(child, parent)                                                              \
    for (const entry *child = (parent) + 1; child < (parent) + (parent)->span; child += child->span)

/* All that follow take NULL for an absent value. A member that is null counts as absent. */
const entry *entry_member(const entry *object, const char *key);
/* The same, but it finds a member that is null too. */
const entry *entry_find(const entry *object, const char *key);
bool entry_is_text(const entry *value, const char *text);
/* NAN unless the value is a number. */
double entry_number(const entry *value);
param_value entry_as_param(const entry *value);
/* With the first few items of a list. */
phrase phrase_of_entry(const entry *value);

static inline bool entry_is(const entry *value, basis_item type) {
    return value && value->type == type;
}

static inline bool entry_is_container(const entry *value) {
    return entry_is(value, BASIS_LIST) || entry_is(value, BASIS_OBJECT);
}

/* For values that the engine built, whose keys need no escapes. */
void json_entry(writer *out, const char *key, const entry *value);
/* Writes the members of an object that is still open, and frees it. */
void json_take_members(writer *out, basis_document *object);

#endif
