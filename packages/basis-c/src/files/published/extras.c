#include "files/published/extras.h"

#include <stdio.h>

#include "data/labels.h"
#include "data/names.h"
#include "files/published/flat.h"
#include "validation/conformal.h"

static const char KEY[] = "basis", HEX_DIGITS[] = "0123456789abcdef";

/* As hexadecimal bytes, since a manifest cannot hold every float64 as a number. */
static void add_hex(job *work, basis_document *fields, const char *key, const double *values,
                    size_t count) {
    char *text = scratch_new(work, count + 1, 2, sizeof *values);
    const uint8_t *bytes = (const uint8_t *)values;
    for (size_t i = 0; i < 2 * count * sizeof *values && text; i++)
        text[i] = HEX_DIGITS[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    document_add(work, fields, key, BASIS_TEXT, text, 0);
}

/* NULL unless the text holds that many. */
static double *read_hex(job *work, const char *text, size_t count) {
    size_t digits = 2 * count * sizeof(double);
    bool valid = strlen(text) == digits && strspn(text, HEX_DIGITS) == digits;
    double *values = valid ? memory_doubles(work, count, 1) : NULL;
    for (size_t i = 0; i < digits && values; i++)
        ((uint8_t *)values)[i / 2] |=
            (uint8_t)((strchr(HEX_DIGITS, text[i]) - HEX_DIGITS) << (i % 2 ? 0 : 4));
    return values;
}

/* The parameter that can be "auto" whose camelCase name is next after `last`, or PARAM_COUNT. */
static param_id next_automatic(basis_kind kind, param_id last) {
    param_id next = PARAM_COUNT;
    for (param_id id = 0; id < PARAM_COUNT; id++) {
        const char *name = PARAM_RULES[id].camel_name;
        if (PARAM_RULES[id].automatic && param_is_stored(id, kind) &&
            (last == PARAM_COUNT || strcmp(name, PARAM_RULES[last].camel_name) > 0) &&
            (next == PARAM_COUNT || strcmp(name, PARAM_RULES[next].camel_name) < 0))
            next = id;
    }
    return next;
}

#define FOR_EACH_AUTOMATIC(id, kind)                                                               \
    for (param_id id = PARAM_COUNT; (id = next_automatic(kind, id)) != PARAM_COUNT;)

/* A parameter that a published payload has no field for is listed unless it has its default. Class
 * weights have a spelling of their own, a threshold needs BAS4, and lists of columns and n_jobs are
 * not kept. */
static bool is_listed(param_id id) {
    return !PARAM_RULES[id].in_payload && PARAM_RULES[id].type != PARAM_LIST &&
           id != PARAM_CLASS_WEIGHT && id != PARAM_THRESHOLD && id != PARAM_N_JOBS;
}

static void add_given(job *work, basis_document *fields, const parameters *params) {
    const settings *set = &params->given;
    size_t listed = 0;
    FOR_EACH_AUTOMATIC(id, set->kind) {
        if (!setting_given(set, id) && listed++ == 0)
            document_open(work, fields, "auto", BASIS_LIST);
        if (!setting_given(set, id))
            document_add(work, fields, NULL, BASIS_TEXT, PARAM_RULES[id].camel_name, 0);
    }
    if (listed)
        document_close(work, fields);
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (is_listed(id) && setting_given(set, id) && set->values[id] != PARAM_RULES[id].initial)
            document_add_setting(work, fields, PARAM_RULES[id].camel_name, &PARAM_RULES[id],
                                 set->values[id]);
    if (params->class_weights)
        document_add_copy(work, fields, "classWeight", document_value(params->class_weights));
    else if (setting_given(set, PARAM_CLASS_WEIGHT))
        document_add(work, fields, "classWeight", BASIS_TEXT, "balanced", 0);
}

static void add_fills(job *work, basis_document *fields, const schema *table) {
    double *fills = scratch_doubles(work, table->columns, 1);
    for (size_t c = 0; c < table->columns && fills; c++)
        fills[c] = table->column[c].fill;
    if (fills && all_finite(fills, table->columns))
        add_hex(work, fields, "fills", fills, table->columns);
}

/* An object that is still open. Symbolic models have no more, and so link no basis parameters. */
static basis_document *open_with_names(job *work, const schema *table) {
    basis_document *fields = document_new(work);
    document_open(work, fields, NULL, BASIS_OBJECT);
    if (schema_has_names(table))
        document_add_names(work, fields, "featureNames", table);
    if (table->labels.count)
        document_add_labels(work, fields, "labels", &table->labels);
    return fields;
}

/* The caller frees the result. */
static basis_document *fields_of(job *work, const basis_model *model, bool with_fills) {
    basis_document *fields = open_with_names(work, model->schema);
    add_given(work, fields, &model->given);
    if (model->error_quantiles)
        add_hex(work, fields, "intervals", model->error_quantiles, model->outputs * QUANTILE_COUNT);
    if (with_fills)
        add_fills(work, fields, model->schema);
    document_close(work, fields);
    return fields;
}

static void add_fields(job *work, basis_document *manifest, basis_document *fields) {
    if (job_ok(work) && document_value(fields)->children)
        document_add_copy(work, manifest, KEY, document_value(fields));
    document_free(fields);
}

void extras_add(job *work, basis_document *manifest, const basis_model *model) {
    add_fields(work, manifest, fields_of(work, model, true));
}

void extras_add_names(job *work, basis_document *manifest, const schema *table) {
    basis_document *fields = open_with_names(work, table);
    document_close(work, fields);
    add_fields(work, manifest, fields);
}

void extras_settle(job *work, basis_model *model) {
    if (!flat_holds(model))
        return;
    basis_document *fields = fields_of(work, model, false);
    if (job_ok(work) && document_value(fields)->children == 0)
        for (size_t c = 0; c < model->schema->columns; c++)
            model->schema->column[c].fill = NAN;
    document_free(fields);
}

static void reject_field(job *work, const entry *field, const char *allowed) {
    job_reject(work, "the manifest's %s.%s must be %s; got %s", KEY, field->key, allowed,
               phrase_of_entry(field).text);
}

size_t extras_name_count(const entry *manifest) {
    const entry *names = entry_find(entry_find(manifest, KEY), "featureNames");
    return names ? names->children : 0;
}

void extras_read_names(job *work, const entry *manifest, basis_kind kind, size_t columns,
                       const double *classes, size_t class_count, schema *table) {
    const entry *fields = entry_find(manifest, KEY), *names = entry_find(fields, "featureNames"),
                *labels = entry_find(fields, "labels");
    phrase allowed;
    if (fields && fields->type != BASIS_OBJECT)
        job_reject(work, "the manifest's %s must be an object; got %s", KEY,
                   phrase_of_entry(fields).text);
    snprintf(allowed.text, sizeof allowed.text, "%zu distinct strings", columns);
    if (names && !schema_read_names(work, table, names))
        reject_field(work, names, allowed.text);
    snprintf(allowed.text, sizeof allowed.text, "absent from a %s", KIND_NAMES[kind]);
    if (labels && kind != BASIS_CLASSIFIER)
        reject_field(work, labels, allowed.text);
    else if (labels && !(label_table_read(work, labels, &table->labels) &&
                         label_table_covers(&table->labels, classes, class_count)))
        reject_field(work, labels, "distinct labels of one type, with one for each class");
}

static void read_automatic(job *work, const entry *list, settings *set) {
    size_t matched = 0;
    phrase known = {""}, allowed = {""};
    FOR_EACH_AUTOMATIC(id, set->kind) {
        phrase_append(&known, "%s", PARAM_RULES[id].camel_name);
        if (matched < list->children &&
            entry_is_text(list + 1 + matched, PARAM_RULES[id].camel_name)) {
            set->values[id] = NAN;
            matched++;
        }
    }
    phrase_append(&allowed, "a sorted list of names from %s", known.text);
    if (list->type != BASIS_LIST || matched < list->children)
        reject_field(work, list, allowed.text);
}

static void read_given(job *work, const entry *fields, basis_model *model) {
    parameters *params = &model->given;
    const entry *automatic = entry_find(fields, "auto"),
                *precision = entry_find(fields, "precision"),
                *weights = entry_find(fields, "classWeight");
    params->given = settings_default(model->resolved.kind);
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (param_is_stored(id, model->resolved.kind))
            params->given.values[id] = model->resolved.values[id];
    if (automatic)
        read_automatic(work, automatic, &params->given);
    if (precision && !entry_is_text(precision, "float32"))
        reject_field(work, precision, "\"float32\"");
    for (param_id id = 0; id < PARAM_COUNT; id++) {
        const entry *value = entry_find(fields, PARAM_RULES[id].camel_name);
        if (is_listed(id) && value)
            parameters_assign(work, params, PARAM_RULES[id].name, value);
    }
    if (weights && weights->type != BASIS_TEXT && !is_pair_list(work, weights))
        reject_field(work, weights, "\"balanced\" or a list of [label, weight]");
    else if (weights)
        parameters_assign(work, params, CALLERS_NAME("class_weight", "classWeight"), weights);
    if (job_ok(work))
        settings_check(work, &params->given);
}

static void read_fills(job *work, const entry *text, schema *table) {
    double *fills = text->type == BASIS_TEXT ? read_hex(work, text->text, table->columns) : NULL;
    if (!fills || !all_finite(fills, table->columns))
        reject_field(work, text, "a finite float64 per column, in hexadecimal");
    for (size_t c = 0; c < table->columns && fills; c++)
        table->column[c].fill = fills[c];
    memory_free(fills);
}

void extras_read(job *work, const entry *manifest, basis_model *model) {
    const entry *fields = entry_find(manifest, KEY), *intervals = entry_find(fields, "intervals"),
                *fills = entry_find(fields, "fills");
    extras_read_names(work, manifest, model->resolved.kind, model->schema->columns, model->classes,
                      model->classes ? model->outputs : 0, model->schema);
    read_given(work, fields, model);
    if (fills)
        read_fills(work, fills, model->schema);
    if (intervals && intervals->type != BASIS_TEXT) {
        reject_field(work, intervals, "a line of text");
    } else if (intervals) {
        model->error_quantiles = read_hex(work, intervals->text, model->outputs * QUANTILE_COUNT);
        model_check_intervals(work, model);
    }
}
