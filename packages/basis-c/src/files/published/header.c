#include "files/published/header.h"

#include <string.h>

header header_default(void) {
    header head = {{[FIELD_ITERATIONS] = 1, [FIELD_CONVERGED] = 1}};
    memcpy(head.fields, settings_default(BASIS_TRANSFORMER).values, PARAM_COUNT * sizeof(double));
    head.fields[PARAM_KERNEL] = KERNEL_RBF;
    return head;
}

header header_of(const basis_model *model) {
    header head = {{[FIELD_INPUTS] = (double)sole_member(model)->map->inputs,
                    [FIELD_UNITS] = (double)sole_member(model)->map->units,
                    [FIELD_OUTPUTS] = (double)model->outputs,
                    [FIELD_ITERATIONS] = (double)model->convergence.iterations,
                    [FIELD_CONVERGED] = model->convergence.converged}};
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
            map_kind_of(set)->has_landmarks ? units >= 1 && units <= requested : units == requested,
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
        if (param_is_stored(id, set.kind) || id == PARAM_TASK)
            require(work, param_accepts(id, set.kind, field[id]), PARAM_RULES[id].name, field[id]);
    if (job_ok(work) && settings_check(work, &set))
        check_sizes(work, field, &set);
    basis_model *model = model_new(work, &set, (size_t)field[FIELD_OUTPUTS]);
    if (model)
        model->convergence =
            (convergence){(size_t)field[FIELD_ITERATIONS], field[FIELD_CONVERGED] == 1};
    return model;
}
