#include "symbolic/files/legacy.h"

#include <string.h>

#include "base/memory.h"
#include "symbolic/files/formats.h"

const char LEGACY_MEDIA[] = "application/vnd.wlearn.sym.pg-family+json";
const sym_selection LEGACY_SELECTION = {STRATEGY_FAMILY, BACKEND_POLYGRAD};

static const char ENGINE[] = "pg-family";
static const char REGRESSOR[] = "wlearn.sym.pg-family.regressor@1";
static const char CLASSIFIER[] = "wlearn.sym.pg-family.classifier@1";

bool legacy_is_stated(const entry *manifest, const char *media_type) {
    return strcmp(media_type, LEGACY_MEDIA) == 0 ||
           entry_is_text(entry_member(entry_member(manifest, "metadata"), "engine"), ENGINE);
}

void legacy_write_metadata(writer *out) {
    json_text(out, "engine", ENGINE);
}

static size_t read_count(job *work, const entry *object, const char *key, double low, double high) {
    double value = entry_number(entry_member(object, key));
    return payload_check_range(work, key, value, low, high) ? (size_t)value : 0;
}

static const entry *read_list(job *work, const entry *object, const char *key, size_t low,
                              size_t high) {
    const entry *list = entry_member(object, key);
    if (entry_is(list, BASIS_LIST) && list->children >= low && list->children <= high)
        return job_ok(work) ? list : NULL;
    job_reject(work, "the payload's %s must be a list of at least %zu and at most %zu items", key,
               low, high);
    return NULL;
}

/* SYM2 checks what this imposes. */
static void normalise(job *work, family_term *term) {
    bool unary = family_is_unary(term->op);
    term->b = unary ? 0 : term->b;
    term->p0 = unary ? to_float32(term->p0) : 1;
    term->p1 = unary ? to_float32(term->p1) : 0;
    term->coefficient = to_float32(term->coefficient);
    if (!isfinite(term->p0 + term->p1 + term->coefficient))
        job_reject(work, "the payload has a term whose numbers overflow float32");
}

static void read_candidate(job *work, const basis_sym_model *model, const entry *candidate,
                           size_t terms, family_formula *formula) {
    static const char *const TERM_KEYS[TERM_VALUES] = {"fa", "fb", "op", "p0", "p1", "coef"};
    double values[FAMILY_MAX_TERMS * TERM_VALUES + CANDIDATE_VALUES];
    read_count(work, candidate, "terms", (double)terms, (double)terms);
    for (size_t field = 0; field < TERM_VALUES; field++) {
        const entry *list = read_list(work, candidate, TERM_KEYS[field], terms, terms);
        if (!list)
            return;
        size_t t = 0;
        FOR_EACH_ENTRY(item, list) {
            values[t++ * TERM_VALUES + field] = entry_number(item);
        }
    }
    const entry *loss = entry_member(candidate, "loss"),
                *valid = entry_member(candidate, "validLoss");
    const entry *generation = entry_member(candidate, "generation");
    double *rest = values + terms * TERM_VALUES;
    rest[0] = entry_number(entry_member(candidate, "bias"));
    rest[1] = entry_number(loss);
    rest[2] = entry_number(valid ? valid : loss);
    rest[3] = entry_number(entry_member(candidate, "complexity"));
    rest[4] = entry_number(entry_member(candidate, "objective"));
    rest[5] = generation ? entry_number(generation) : 0;
    if (candidate_from_values(work, model, values, terms, formula))
        for (size_t t = 0; t < terms; t++)
            normalise(work, &formula->terms[t]);
}

static bool check_fitted(job *work, const entry *object, const char *kind) {
    const entry *fitted = entry_member(object, "fitted");
    if (!entry_is_text(entry_member(object, "kind"), kind))
        return job_reject(work, "the payload's kind must be '%s'", kind);
    return (entry_is(fitted, BASIS_BOOLEAN) && fitted->number != 0) ||
           job_reject(work, "the payload's model is not fitted");
}

static void read_head(job *work, basis_sym_model *model, const entry *object, family_head *head) {
    check_fitted(work, object, REGRESSOR);
    read_count(work, object, "nFeatures", (double)model->inputs, (double)model->inputs);
    const entry *best = entry_member(object, "best");
    size_t terms = head == model->heads ? read_count(work, best, "terms", 1, FAMILY_MAX_TERMS)
                   : job_ok(work)       ? model->heads->formulas->count
                                        : 0;
    const entry *archive = read_list(work, object, "archive", 0, FAMILY_MAX_ARCHIVE);
    head->formulas =
        archive ? memory_new(work, 1 + archive->children, 1, sizeof *head->formulas) : NULL;
    if (!head->formulas)
        return;
    read_candidate(work, model, best, terms, head->formulas);
    FOR_EACH_ENTRY(candidate, archive) {
        read_candidate(work, model, candidate, terms, &head->formulas[++head->archived]);
    }
}

bool legacy_read(job *work, basis_sym_model *model, const entry *parsed) {
    bool classifier = entry_is_text(entry_member(parsed, "kind"), CLASSIFIER);
    check_fitted(work, parsed, classifier ? CLASSIFIER : REGRESSOR);
    model->legacy = true;
    model->kind = classifier ? BASIS_CLASSIFIER : BASIS_REGRESSOR;
    model->inputs = read_count(work, parsed, "nFeatures", 1, INT32_MAX);
    model->outputs = 1;
    if (!classifier) {
        read_head(work, model, parsed, model->heads);
        return job_ok(work);
    }
    model->class_count = sym_read_labels(entry_member(parsed, "classes"), model->classes);
    if (!model->class_count)
        return job_reject(work, "the payload's classes must be 2 to 128 distinct finite numbers");
    model->outputs = sym_head_count(model->class_count);
    const entry *heads = read_list(work, parsed, "models", model->outputs, model->outputs);
    family_head *head = model->heads;
    if (heads)
        FOR_EACH_ENTRY(object, heads) {
            read_head(work, model, object, head++);
        }
    return job_ok(work);
}
