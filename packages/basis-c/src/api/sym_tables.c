#include "api/sym_tables.h"

#include "data/labels.h"
#include "data/names.h"
#include "params/parameters.h"
#include "symbolic/model/inputs.h"

/* A file keeps these parameters as they were given. */
static void require_storable(job *work, const entry *label, const char *name) {
    scalar value;
    if (scalar_of_entry(work, label, &value) && value.type == SCALAR_DIGITS)
        job_reject(work, "%s names %s, but a file's parameters hold numbers only up to 2^53 - 1",
                   name, phrase_of_scalar(value).text);
}

/* The table is in the order of the list, which is that of the scores. */
static void read_classes(job *work, const entry *list, label_table *labels) {
    if (!label_table_read(work, list, labels))
        job_reject(work, "classes must be a list of 2 to %d distinct labels of one type; got %s",
                   SYM_MAX_CLASSES, phrase_of_entry(list).text);
    FOR_EACH_ENTRY(label, list) {
        require_storable(work, label, "classes");
    }
    label_table_simplify(labels);
}

static void add_coded_classes(job *work, basis_document *coded, const entry *list) {
    document_open(work, coded, list->key, BASIS_LIST);
    for (size_t code = 0; code < list->children; code++)
        document_add(work, coded, NULL, BASIS_INTEGER, NULL, (double)code);
    document_close(work, coded);
}

static void add_pair(job *work, basis_document *coded, double code, const entry *weight) {
    document_open(work, coded, NULL, BASIS_LIST);
    document_add(work, coded, NULL, BASIS_REAL, NULL, code);
    document_add_copy(work, coded, NULL, weight);
    document_close(work, coded);
}

static void add_coded_weights(job *work, basis_document *coded, const entry *pairs,
                              const label_table *labels) {
    size_t count = 0;
    document_open(work, coded, pairs->key, BASIS_LIST);
    FOR_EACH_ENTRY(pair, pairs) {
        require_storable(work, pair + 1, pairs->key);
        if (!labels)
            add_pair(work, coded, (double)count++, pair_value(pair));
    }
    const weighted_value *weights = labels ? labels_weigh(work, pairs, labels, &count) : NULL;
    for (size_t i = 0; i < count && weights; i++)
        add_pair(work, coded, weights[i].value,
                 &(entry){.type = BASIS_REAL, .number = weights[i].weight, .span = 1});
    document_close(work, coded);
}

/* `labels` is NULL before there is a y. Whatever is malformed is left for the rules to refuse. */
static void code_params(job *work, const entry *given, const label_table *labels,
                        bool coded_classes, sym_input *input) {
    input->document = document_new(work);
    document_open(work, input->document, NULL, BASIS_OBJECT);
    if (given)
        FOR_EACH_ENTRY(member, given) {
            sym_param id = sym_param_named(member->key);
            if (id == SYM_CLASSES && coded_classes)
                add_coded_classes(work, input->document, member);
            else if (id == SYM_CLASS_WEIGHT && is_pair_list(work, member))
                add_coded_weights(work, input->document, member, labels);
            else
                document_add_copy(work, input->document, member->key, member);
        }
    document_close(work, input->document);
    input->params = job_ok(work) ? document_value(input->document) : NULL;
}

sym_input sym_input_new(job *work, basis_kind kind, const basis_document *params,
                        const basis_data *data) {
    const entry *given = document_root(work, params, BASIS_OBJECT, "params");
    const entry *classes = kind == BASIS_CLASSIFIER ? sym_given(given, SYM_CLASSES) : NULL;
    sym_input input = {0};
    if (!data || dataset_check_width(work, data->x))
        input.schema = schema_new(work, data ? data->x->cols : 0);
    if (!input.schema)
        return input;
    label_table *labels = &input.schema->labels;
    if (classes)
        read_classes(work, classes, labels);
    bool labelled = data && data->y && kind == BASIS_CLASSIFIER;
    if (data && schema_take_names(work, input.schema, data->x))
        input.data = *data;
    if (labelled && job_ok(work))
        input.data.y = classes ? labels_recall(work, data->y, labels)
                               : labels_learn(work, data->y, "y", labels);
    code_params(work, given, labelled ? labels : NULL, classes && labels->count, &input);
    return input;
}

sym_input sym_input_for(job *work, const basis_sym_model *model, const basis_document *params,
                        const basis_data *data) {
    const label_table *labels = &model->schema->labels;
    sym_input input = {.schema = schema_retain(model->schema), .data = *data};
    input.data.x = model_inputs(work, model, data->x);
    if (model->class_count && data->y)
        input.data.y = labels_recall(work, data->y, labels);
    code_params(work, document_root(work, params, BASIS_OBJECT, "params"),
                model->class_count ? labels : NULL, false, &input);
    return input;
}

void sym_input_free(sym_input *input) {
    schema_release(input->schema);
    document_free(input->document);
}

basis_sym_model *sym_with_schema(basis_sym_model *model, const schema *table) {
    if (model)
        model->schema = schema_retain(table);
    return model;
}
