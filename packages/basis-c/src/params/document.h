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

void document_add(job *work, basis_document *document, const char *key, basis_item type,
                  const char *text, double number);
void document_free(basis_document *document);
/* The value, if it is complete and of this type; otherwise the job fails. */
const entry *document_root(job *work, const basis_document *document, basis_item type,
                           const char *name);

#define FOR_EACH_ENTRY(child, parent)                                                              \
    for (const entry *child = (parent) + 1; child < (parent) + (parent)->span; child += child->span)

/* All that follow take NULL for an absent value. A member that is null counts as absent. */
const entry *entry_member(const entry *object, const char *key);
bool entry_is_text(const entry *value, const char *text);
/* NAN unless the value is a number. */
double entry_number(const entry *value);
param_value entry_as_param(const entry *value);

static inline bool entry_is(const entry *value, basis_item type) {
    return value && value->type == type;
}

#endif
