/* Symbolic payloads laid out by hand, for tests that load one model at a time. */
#ifndef BASIS_TESTS_SYM_PAYLOADS_H
#define BASIS_TESTS_SYM_PAYLOADS_H

#include <stdlib.h>

#include "base/bytes.h"
#include "sym_support.h"

#define RAW "application/vnd.wlearn.sym.raw"
#define FAMILY "application/vnd.wlearn.sym.family"
#define LEGACY "application/vnd.wlearn.sym.pg-family+json"
#define TREE_REGRESSOR "typeId: wlearn.sym.regressor@1"
#define FAMILY_PARAMS " params: {strategy: family}"
#define FAMILY_METADATA " metadata: {nFeatures: 3 nClasses: 0 nOutputs: 1 classes: []}"
#define FLAT_REGRESSOR "typeId: wlearn.sym.regressor@2" FAMILY_PARAMS FAMILY_METADATA
#define NESTED_REGRESSOR "typeId: wlearn.sym.regressor@3" FAMILY_PARAMS FAMILY_METADATA

static basis_sym_model *loaded; /* by the latest load */

static basis_status load_with(const char *manifest, const char *media, payload file,
                              const basis_document *parsed) {
    basis_document *document = parse_document("{%s}", manifest);
    CHECK(basis_sym_is_legacy(document, media) == (parsed != NULL));
    basis_sym_model_free(loaded);
    basis_status status = basis_sym_load(document, media, file.bytes, file.size, parsed, &loaded);
    basis_document_free(document);
    CHECK((status == BASIS_OK) == (loaded != NULL));
    return status;
}

static basis_status load(const char *manifest, const char *media, payload file) {
    return load_with(manifest, media, file, NULL);
}

static payload copy_of(payload file) {
    return (payload){memcpy(scratch_new(test_job, file.size, 1, 1), file.bytes, file.size),
                     file.size};
}

static payload finish(writer *out) {
    payload file = copy_of((payload){out->bytes, out->size});
    free(out->bytes);
    return file;
}

/* One head over three inputs. */
static payload tree_file(int32_t classes, const tree_node *nodes, size_t count) {
    writer out = {.work = test_job};
    int32_t header[63] = {1, classes > 0, 3, classes, 1, [51] = 1, 0, (int32_t)count, 255};
    write_bytes(&out, "SYM1", 4);
    write_bytes(&out, header, sizeof header);
    write_bytes(&out, nodes, count * sizeof *nodes);
    return finish(&out);
}

static payload family_file(uint32_t semantics, uint32_t classes, const family_formula *formula) {
    writer out = {.work = test_job};
    uint32_t header[] = {2, 1, semantics, 3, classes, (uint32_t)formula->count, 1, 1};
    double complexity = 1;
    write_bytes(&out, "SYM2", 4);
    write_bytes(&out, header, sizeof header);
    write_f64(&out, 0.5);
    write_u32(&out, 0);
    for (const family_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        write_doubles(
            &out, (double[]){term->a, term->b, term->op, term->p0, term->p1, term->coefficient}, 6);
        complexity += term->op < 4 ? 2 : 3 + (term->p0 != 1) + (term->p1 != 0);
    }
    write_doubles(&out, (double[]){formula->bias, 1, 2, complexity, 2 + complexity / 2, 0}, 6);
    return finish(&out);
}

static const tree_node PRODUCT[] = {
    {TREE_VAR, -1, -1, 0, 0}, {TREE_CONST, -1, -1, -1, -2.5}, {TREE_MUL, 0, 1, -1, 0}};
static const family_formula NESTED = {
    .count = 2, .terms = {{0, 1, FAMILY_MUL, 1, 0, 2}, {3, 0, FAMILY_SIN, 0.5, -1, -3}}};

static const char *text_of(const char *names) {
    basis_document *list = names ? parse_document("[%s]", names) : NULL;
    char *text;
    basis_status status = basis_sym_formula(loaded, 0, BASIS_SYM_FORMAT_TEXT, list, &text);
    basis_document_free(list);
    return status == BASIS_OK ? kept_text(text) : basis_last_error();
}

#endif
