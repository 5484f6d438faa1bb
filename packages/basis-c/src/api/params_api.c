/* basis.h: documents and parameters. */
#include <stdlib.h>

#include "api/call.h"
#include "api/describe.h"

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

basis_status basis_params_check(basis_kind kind, const basis_document *params) {
    job work;
    job_begin(&work, NULL);
    parameters given = call_parameters(&work, kind, params);
    parameters_free(&given);
    return job_end(&work);
}

basis_status basis_kind_describe(basis_kind kind, char **json) {
    job work;
    writer out = begin_text(&work);
    describe_kind(&out, kind);
    return end_text(&out, json);
}
