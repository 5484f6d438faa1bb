#include "files/header.h"

#include <string.h>

header header_default(void) {
    header head = {{[FIELD_ITERATIONS] = 1, [FIELD_CONVERGED] = 1}};
    memcpy(head.fields, settings_default(BASIS_TRANSFORMER).values, PARAM_COUNT * sizeof(double));
    head.fields[PARAM_KERNEL] = KERNEL_RBF;
    return head;
}

header header_of(const basis_model *model) {
    header head = {{[FIELD_INPUTS] = (double)model->map->inputs,
                    [FIELD_UNITS] = (double)model->map->units,
                    [FIELD_OUTPUTS] = (double)model->outputs,
                    [FIELD_ITERATIONS] = (double)model->report.iterations,
                    [FIELD_CONVERGED] = model->report.converged}};
    memcpy(head.fields, model->resolved.values, sizeof model->resolved.values);
    return head;
}

static bool is_real(int field) {
    return field < PARAM_COUNT && PARAM_RULES[field].type == PARAM_REAL;
}

void header_write(writer *out, const header *head, const int *layout) {
    for (; *layout != FIELD_END; layout++) {
        if (is_real(*layout))
            write_f64(out, head->fields[*layout]);
        else
            write_u32(out, (size_t)head->fields[*layout]);
    }
}

void header_read(reader *in, header *head, const int *layout) {
    for (; *layout != FIELD_END; layout++) {
        head->fields[*layout] = is_real(*layout) ? read_f64(in) : read_u32(in);
        if (head->fields[FIELD_RESERVED] != 0)
            job_reject(in->work, "the payload's reserved bytes are not zero");
    }
}

static void require(job *work, bool valid, const char *name, double value) {
    if (!valid)
        job_reject(work, "the payload has an invalid %s: %.15g", name, value);
}

static void check_sizes(job *work, const double *field, const settings *set) {
    double inputs = field[FIELD_INPUTS], units = field[FIELD_UNITS], outputs = field[FIELD_OUTPUTS];
    double requested = field[PARAM_N_COMPONENTS], iterations = field[FIELD_ITERATIONS];
    double converged = field[FIELD_CONVERGED];
    bool ridge = setting_is(set, PARAM_READOUT, READOUT_RIDGE);
    require(work, inputs >= 1 && inputs <= MAX_INPUTS, "number of inputs", inputs);
    require(work,
            setting_is(set, PARAM_METHOD, METHOD_NYSTROM) ? units >= 1 && units <= requested
                                                          : units == requested,
            "number of units", units);
    if (set->kind == BASIS_TRANSFORMER)
        return;
    require(work, outputs >= (set->kind == BASIS_CLASSIFIER ? 2 : 1) && outputs <= MAX_OUTPUTS,
            "number of outputs", outputs);
    require(work, ridge ? iterations == 1 : iterations <= field[PARAM_MAX_ITER], "iteration count",
            iterations);
    require(work, converged == 1 || (converged == 0 && !ridge), "convergence flag", converged);
}

basis_model *header_model(job *work, const header *head, bool transformer) {
    const double *field = head->fields;
    settings set = {.kind = transformer                                ? BASIS_TRANSFORMER
                            : field[PARAM_TASK] == TASK_CLASSIFICATION ? BASIS_CLASSIFIER
                                                                       : BASIS_REGRESSOR};
    memcpy(set.values, field, sizeof set.values);
    for (param_id id = 0; id < PARAM_COUNT; id++)
        if (PARAM_RULES[id].in_payload && (param_applies(id, set.kind) || id == PARAM_TASK))
            require(work, param_accepts(id, set.kind, field[id]), PARAM_RULES[id].name, field[id]);
    if (job_ok(work) && settings_check(work, &set))
        check_sizes(work, field, &set);
    basis_model *model = model_new(work, &set);
    if (model) {
        model->outputs = (size_t)field[FIELD_OUTPUTS];
        model->report = (fit_report){(size_t)field[FIELD_ITERATIONS], field[FIELD_CONVERGED] == 1};
    }
    return model;
}

void read_table(reader *in, basis_model *model, const header *head, const input_metric *metric) {
    size_t inputs = (size_t)head->fields[FIELD_INPUTS], units = (size_t)head->fields[FIELD_UNITS];
    if (!reader_holds(in, (double)units * (double)metric_depth(metric, inputs)))
        return;
    feature_map *map = model->map = map_new(in->work, &model->resolved, inputs, units, metric);
    if (!map)
        return;
    read_doubles_into(in, map->table.at, units * map->table.cols, "units");
    map_pack(in->work, map);
}

void read_whitening(reader *in, basis_model *model) {
    size_t units = model->map->units;
    model->map->whitening = dense_of(read_doubles(in, units, units, "whitening"), units, units);
}

void write_coefficients(writer *out, const basis_model *model) {
    for (size_t j = 0; j < model->map->width; j++)
        for (size_t r = 0; r < model->outputs; r++)
            write_f64(out, dense_row(model->layer.slopes, r)[j]);
    write_doubles(out, model->layer.intercepts, model->outputs);
}

void read_coefficients(reader *in, basis_model *model) {
    size_t width = model->map->width, outputs = model->outputs;
    double *values = read_doubles(in, width + 1, outputs, "coefficients");
    model->layer = readout_new(in->work, model->map, outputs);
    if (job_ok(in->work)) {
        dense_assign(model->layer.slopes, (strided){values, 1, outputs});
        memcpy(model->layer.intercepts, values + width * outputs, outputs * sizeof *values);
        readout_fold(in->work, &model->layer, model->map);
    }
    memory_free(values);
}

void read_labels(reader *in, basis_model *model) {
    double *labels = model->classes = read_doubles(in, model->outputs, 1, "labels");
    for (size_t c = 0; c < model->outputs && job_ok(in->work); c++)
        if (!is_label(labels[c]) || (c > 0 && labels[c] <= labels[c - 1]))
            job_reject(in->work,
                       "the payload's labels must be ascending whole numbers within int32");
}
