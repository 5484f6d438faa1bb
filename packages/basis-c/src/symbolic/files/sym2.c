/* SYM2: families. */
#include "base/memory.h"
#include "data/matrix.h"
#include "symbolic/files/formats.h"

enum { FLAT = 2, HIERARCHICAL = 3 };

bool candidate_from_values(job *work, const basis_sym_model *model, const double *values,
                           size_t terms, family_formula *formula) {
    if (!all_finite(values, terms * TERM_VALUES + CANDIDATE_VALUES))
        return job_reject(work, "the payload has a candidate with a missing or non-finite value");
    for (size_t t = 0; t < terms; t++, values += TERM_VALUES) {
        double last_source = (double)(model->inputs + (model->hierarchical ? t : 0)) - 1;
        if (!payload_check_range(work, "source", values[0], 0, last_source) ||
            !payload_check_range(work, "source", values[1], 0, last_source) ||
            !payload_check_range(work, "operator", values[2], 0, FAMILY_OP_COUNT - 1))
            return false;
        formula->terms[t] =
            (family_term){(uint32_t)values[0], (uint32_t)values[1], (family_op)values[2],
                          values[3],           values[4],           values[5]};
    }
    formula->count = terms;
    formula->bias = values[0];
    formula->train_loss = values[1];
    formula->valid_loss = values[2];
    formula->complexity = values[3];
    formula->objective = values[4];
    formula->generation = values[5];
    if (values[1] < 0 || values[2] < 0 || values[3] < 0 || values[4] < 0)
        return job_reject(work, "the payload has a negative loss, complexity or objective");
    return payload_check_range(work, "generation", formula->generation, 0, INT32_MAX);
}

static bool check_candidate(job *work, const family_formula *formula, double penalty) {
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        if (term->p0 != to_float32(term->p0) || term->p1 != to_float32(term->p1) ||
            term->coefficient != to_float32(term->coefficient))
            return job_reject(work,
                              "the payload has a term whose numbers are not exact in float32");
        if (family_is_unary(term->op) ? term->b != 0 : term->p0 != 1 || term->p1 != 0)
            return job_reject(work, "the payload has a term with a value in an unused field");
    }
    if (formula->complexity != family_complexity(formula))
        return job_reject(work, "the payload has a complexity that its terms do not give");
    return formula->objective == family_objective(formula, penalty) ||
           job_reject(work,
                      "the payload has an objective that its loss and complexity do not give");
}

static size_t read_count(reader *in, const char *name, double low, double high) {
    uint32_t value = read_u32(in);
    return payload_check_range(in->work, name, value, low, high) ? value : 0;
}

bool sym2_read(job *work, basis_sym_model *model) {
    reader in = {work, model->payload, model->payload_size};
    payload_read_version(&in, "SYM2", 2, 2);
    read_count(&in, "kind", 1, 1);
    model->hierarchical = read_count(&in, "semantics", FLAT, HIERARCHICAL) == HIERARCHICAL;
    model->inputs = read_count(&in, "feature count", 1, INT32_MAX);
    model->class_count = read_count(&in, "class count", 0, SYM_MAX_CLASSES);
    if (model->class_count == 1)
        job_reject(work, "the payload has only one class");
    model->kind = model->class_count ? BASIS_CLASSIFIER : BASIS_REGRESSOR;
    size_t terms = read_count(&in, "term count", 1, FAMILY_MAX_TERMS);
    if (model->hierarchical)
        payload_check_range(work, "feature count", (double)model->inputs, 1,
                            INT32_MAX - (double)terms);
    size_t capacity = read_count(&in, "archive capacity", 1, FAMILY_MAX_ARCHIVE);
    double heads = (double)sym_head_count(model->class_count), penalty;
    model->outputs = read_count(&in, "head count", heads, heads);
    read_doubles_into(&in, &penalty, 1, "penalty");
    if (penalty < 0)
        job_reject(work, "the payload has a negative penalty");
    model->archive_capacity = capacity;
    model->penalty = penalty;

    double values[FAMILY_MAX_TERMS * TERM_VALUES + CANDIDATE_VALUES];
    for (family_head *head = model->heads; head < model->heads + model->outputs; head++) {
        head->archived = read_count(&in, "archive length", 0, (double)capacity);
        head->formulas = memory_new(work, 1 + head->archived, 1, sizeof *head->formulas);
        for (size_t i = 0; i <= head->archived && job_ok(work); i++) {
            read_bytes(&in, values, (terms * TERM_VALUES + CANDIDATE_VALUES) * sizeof *values);
            if (candidate_from_values(work, model, values, terms, &head->formulas[i]))
                check_candidate(work, &head->formulas[i], penalty);
        }
    }
    return payload_check_end(&in);
}

void sym2_write_header(writer *out, const sym_settings *set, size_t inputs, size_t class_count,
                       double penalty) {
    write_bytes(out, "SYM2", 4);
    write_u32(out, 2);
    write_u32(out, 1);
    write_u32(out, sym_size(set, SYM_HIERARCHICAL) ? HIERARCHICAL : FLAT);
    write_u32(out, inputs);
    write_u32(out, class_count);
    write_u32(out, sym_size(set, SYM_TERMS));
    write_u32(out, sym_size(set, SYM_FRONTIER_SIZE));
    write_u32(out, sym_head_count(class_count));
    write_f64(out, penalty);
}

static void write_candidate(writer *out, const family_formula *formula) {
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++)
        write_doubles(out,
                      (double[]){term->a, term->b, term->op, term->p0, term->p1, term->coefficient},
                      TERM_VALUES);
    write_doubles(out,
                  (double[]){formula->bias, formula->train_loss, formula->valid_loss,
                             formula->complexity, formula->objective, formula->generation},
                  CANDIDATE_VALUES);
}

void sym2_write_head(writer *out, const family_head *head) {
    write_u32(out, head->archived);
    for (size_t i = 0; i <= head->archived; i++)
        write_candidate(out, &head->formulas[i]);
}
