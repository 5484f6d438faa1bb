#include "sym_support.h"

#include <stdarg.h>
#include <stdlib.h>

static const char *read_word(const char *text, char *word, bool *quoted) {
    *quoted = *text == '"';
    size_t length = *quoted ? strcspn(text + 1, "\"") : strcspn(text, " ,:[]{}");
    memcpy(word, text + *quoted, length);
    word[length] = 0;
    return text + length + (*quoted ? 2 : 0);
}

static void add_word(basis_document *document, const char *key, const char *word, bool quoted) {
    char *end;
    double number = strtod(word, &end);
    bool truth = strcmp(word, "true") == 0;
    basis_item item = quoted                                ? BASIS_TEXT
                      : truth || strcmp(word, "false") == 0 ? BASIS_BOOLEAN
                      : strcmp(word, "null") == 0           ? BASIS_NULL
                      : *end                                ? BASIS_TEXT
                      : strpbrk(word, ".en")                ? BASIS_REAL
                                                            : BASIS_INTEGER;
    CHECK_OK(basis_document_add(document, key, item, word, truth ? 1 : number));
}

basis_document *parse_document(const char *format, ...) {
    char source[4096], word[sizeof source], name[sizeof source];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(source, sizeof source, format, arguments);
    va_end(arguments);
    basis_document *document = basis_document_new();
    const char *key = NULL;
    for (const char *text = source; *(text += strspn(text, " ,"));) {
        if (strchr("[]{}", *text)) {
            basis_item item = *text == '[' ? BASIS_LIST : *text == '{' ? BASIS_OBJECT : BASIS_END;
            CHECK_OK(basis_document_add(document, key, item, NULL, 0));
            text++;
        } else {
            bool quoted;
            text = read_word(text, word, &quoted);
            if (*text == ':') {
                key = strcpy(name, word);
                text++;
                continue;
            }
            add_word(document, key, word, quoted);
        }
        key = NULL;
    }
    return document;
}

basis_status sym_try_fit(basis_kind kind, const char *params, table rows, int threads,
                         basis_sym_model **model) {
    basis_document *given = parse_document("{%s}", params);
    basis_sym_model *fitted;
    basis_status status =
        basis_sym_fit(kind, given, data_of(rows), &(basis_run){.threads = threads}, &fitted);
    basis_document_free(given);
    if (model)
        *model = fitted;
    else
        basis_sym_model_free(fitted);
    return status;
}

static basis_sym_model *fit_or_exit(basis_kind kind, const char *params, table rows, int threads) {
    basis_sym_model *model;
    CHECK_OK(sym_try_fit(kind, params, rows, threads, &model));
    if (!model)
        exit(EXIT_FAILURE);
    return model;
}

basis_sym_model *sym_fitted(basis_kind kind, const char *params, table rows) {
    return fit_or_exit(kind, params, rows, 1);
}

dense sym_outputs(const basis_sym_model *model, basis_output output, dense x) {
    dense result =
        zeros(x.rows, output == BASIS_PROBABILITIES                       ? model->class_count
                      : output == BASIS_PREDICTIONS && model->class_count ? 1
                                                                          : model->outputs);
    CHECK_OK(basis_sym_evaluate(model, output, view_of(x), NULL, result.at));
    return result;
}

payload sym_saved(const basis_sym_model *model) {
    uint8_t *bytes;
    size_t size;
    CHECK_OK(basis_sym_save(model, &bytes, &size));
    payload saved = {memcpy(scratch_new(test_job, size, 1, 1), bytes, size), size};
    basis_free(bytes);
    return saved;
}

payload sym_fitted_bytes(basis_kind kind, const char *params, table rows, int threads) {
    basis_sym_model *model = fit_or_exit(kind, params, rows, threads);
    payload saved = sym_saved(model);
    basis_sym_model_free(model);
    return saved;
}

const char *kept_text(char *text) {
    char *copy = scratch_new(test_job, text ? strlen(text) + 1 : 1, 1, 1);
    if (text)
        strcpy(copy, text);
    basis_free(text);
    return copy;
}

static double quotient(double a, double b, double least) {
    return a / (b <= -least || b >= least ? b : b < 0 ? -least : least);
}

double plain_tree(const tree_node *nodes, size_t at, const double *row) {
    tree_node node = nodes[at];
    double a = node.left < 0 ? 0 : plain_tree(nodes, (size_t)node.left, row);
    double b = node.right < 0 ? 0 : plain_tree(nodes, (size_t)node.right, row);
    const double values[] = {node.value,
                             node.feature < 0 ? 0 : row[node.feature],
                             a + b,
                             a - b,
                             a * b,
                             quotient(a, b, 1e-12),
                             -a,
                             fabs(a),
                             sqrt(fabs(a)),
                             log(fabs(a) + 1e-12),
                             exp(fmin(fmax(a, -40), 40)),
                             sin(a),
                             cos(a),
                             tanh(a),
                             fmin(a, b),
                             fmax(a, b)};
    return isfinite(values[node.op]) ? fmin(fmax(values[node.op], -1e12), 1e12) : 0;
}

void plain_terms(const family_formula *formula, const double *row, size_t inputs, double *terms) {
    for (size_t t = 0; t < formula->count; t++) {
        family_term term = formula->terms[t];
        double a = term.a < inputs ? (float)row[term.a] : terms[term.a - inputs];
        double b = term.b < inputs ? (float)row[term.b] : terms[term.b - inputs];
        double z = a * term.p0 + term.p1;
        const double values[] = {a + b,         a - b,
                                 a * b,         quotient(a, b, 1e-6),
                                 sin(z),        cos(z),
                                 tanh(z),       log(fabs(z) + 1e-6),
                                 sqrt(fabs(z)), exp(fmin(fmax(z, -6), 6))};
        terms[t] = values[term.op];
    }
}

double plain_sum(const family_formula *formula, const double *row, size_t inputs) {
    double terms[FAMILY_MAX_TERMS], sum = formula->bias;
    plain_terms(formula, row, inputs, terms);
    for (size_t t = 0; t < formula->count; t++)
        sum += formula->terms[t].coefficient * terms[t];
    return sum;
}

table draw_law(size_t rows, double noise) {
    table drawn = {zeros(rows, 3), zeros(rows, 1), {0}};
    for (size_t i = 0; i < rows; i++) {
        double *x = dense_row(drawn.x, i);
        for (size_t j = 0; j < 3; j++)
            x[j] = draw_between(-2, 2);
        drawn.y.at[i] = 1.5 * x[0] * x[1] + sin(2.3 * x[2] + 0.4) + noise * draw_normal();
    }
    return drawn;
}
