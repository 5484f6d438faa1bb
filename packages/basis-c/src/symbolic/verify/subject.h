/* The formula under test: read from its JSON, and evaluated by the code that predicts. */
#ifndef BASIS_SYMBOLIC_VERIFY_SUBJECT_H
#define BASIS_SYMBOLIC_VERIFY_SUBJECT_H

#include "params/document.h"
#include "symbolic/model/family.h"
#include "symbolic/model/tree.h"

enum { VERIFY_MAX_FEATURES = 100000 };

typedef struct subject {
    enum { SUBJECT_TREE, SUBJECT_FAMILY, SUBJECT_UNSUPPORTED } type;
    size_t inputs;      /* those that it needs; a family's terms are numbered from here */
    bool states_inputs; /* a point has exactly that many */
    tree_formula tree;
    family_formula family;
    double *workspace, *rounded;
} subject;

static inline bool subject_is_unguarded(const subject *formula) {
    return formula && formula->type == SUBJECT_TREE && !formula->tree.guarded;
}

/* A whole number from low to high. Otherwise the job fails, and the result is low. */
size_t verify_read_count(job *work, const entry *value, const char *name, size_t low, size_t high);
/* Fails with "NAME must be WANTED; got VALUE". */
bool verify_reject(job *work, const char *name, const char *wanted, const entry *value);

/* In scratch memory; NULL if the job has failed. */
subject *subject_read(job *work, const entry *formula, const char *name);

/* What the model predicts, before any link; not finite where predicting would fail. */
double subject_value(const subject *formula, const double *point);
/* The first protection that the evaluator reaches, in words, and its node or term; or NULL. */
const char *subject_protection(const subject *formula, const double *point, size_t *place);

#endif
