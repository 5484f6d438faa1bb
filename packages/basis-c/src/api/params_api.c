/* basis.h: documents and parameters. */
#include <stdlib.h>

#include "api/call.h"
#include "api/describe.h"
#include "params/document.h"

basis_document *basis_document_new(void) {
    return calloc(1, sizeof(basis_document));
}

void basis_document_free(basis_document *document) {
    document_free(document);
}

basis_status basis_document_add(basis_document *document, const char *key, basis_item item,
                                const char *text, double number) {
    job work;
    job_begin(&work, NULL);
    document_add(&work, document, key, item, text, number);
    return job_end(&work);
}

basis_params *basis_params_new(basis_kind kind) {
    basis_params *params = malloc(sizeof *params);
    if (params)
        *params = (basis_params){.given = settings_default(kind)};
    return params;
}

void basis_params_free(basis_params *params) {
    if (params)
        free(params->class_weights);
    free(params);
}

static basis_status assign(basis_params *params, const char *name, param_value value) {
    job work;
    job_begin(&work, NULL);
    settings_assign(&work, &params->given, name, value);
    return job_end(&work);
}

basis_status basis_params_set_text(basis_params *params, const char *name, const char *value) {
    return assign(params, name, (param_value){VALUE_TEXT, value, 0});
}

basis_status basis_params_set_integer(basis_params *params, const char *name, double value) {
    return assign(params, name, (param_value){VALUE_INTEGER, NULL, value});
}

basis_status basis_params_set_real(basis_params *params, const char *name, double value) {
    return assign(params, name, (param_value){VALUE_REAL, NULL, value});
}

basis_status basis_params_set_null(basis_params *params, const char *name) {
    return assign(params, name, (param_value){VALUE_NULL, NULL, 0});
}

basis_status basis_params_set_other(basis_params *params, const char *name, const char *shown) {
    return assign(params, name, (param_value){VALUE_OTHER, shown, 0});
}

static void add_class_weight(job *work, basis_params *params, weighted_value pair) {
    size_t size = (params->class_weight_count + 1) * sizeof pair;
    weighted_value *grown = realloc(params->class_weights, size);
    if (!grown) {
        job_fail(work, BASIS_RESOURCE_LIMIT, "out of memory: %zu bytes are needed", size);
        return;
    }
    params->class_weights = grown;
    grown[params->class_weight_count++] = pair;
}

basis_status basis_params_set_class_weight(basis_params *params, int32_t label, double weight) {
    job work;
    job_begin(&work, NULL);
    if (!(weight >= 0 && weight <= MAX_REAL))
        job_reject(&work, "each %s must be a number from 0 to below 2^53; got %.15g",
                   CALLERS_NAME("class_weight", "classWeight"), isnan(weight) ? NAN : weight);
    else if (settings_assign(&work, &params->given, "class_weight",
                             (param_value){.type = VALUE_NULL}))
        add_class_weight(&work, params, (weighted_value){label, weight});
    return job_end(&work);
}

basis_status basis_params_check(const basis_params *params) {
    job work;
    job_begin(&work, NULL);
    settings_check(&work, &params->given);
    return job_end(&work);
}

basis_status basis_kind_describe(basis_kind kind, char **json) {
    job work;
    writer out = begin_text(&work);
    describe_kind(&out, kind);
    return end_text(&out, json);
}
