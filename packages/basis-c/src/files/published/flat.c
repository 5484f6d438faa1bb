#include "files/published/flat.h"

#include <string.h>

#include "files/published/arrays.h"
#include "maps/whitening.h"

static const int ESTIMATOR_LAYOUT[] = {
    FIELD_INPUTS,     FIELD_UNITS,     PARAM_TASK,     FIELD_OUTPUTS,      PARAM_METHOD,
    PARAM_ACTIVATION, PARAM_READOUT,   PARAM_SEED,     PARAM_N_COMPONENTS, PARAM_MAX_ITER,
    FIELD_ITERATIONS, FIELD_CONVERGED, PARAM_SAMPLING, PARAM_ALPHA,        PARAM_GAMMA,
    PARAM_SCALE,      PARAM_TOL,       FIELD_RESERVED, FIELD_RESERVED,     FIELD_END};
static const int TRANSFORMER_LAYOUT[] = {
    FIELD_INPUTS,       FIELD_UNITS,    PARAM_TASK,     PARAM_METHOD, PARAM_ACTIVATION, PARAM_SEED,
    PARAM_N_COMPONENTS, PARAM_SAMPLING, FIELD_RESERVED, PARAM_GAMMA,  PARAM_SCALE,      FIELD_END};

enum { ESTIMATOR_HEADER_BYTES = 96, TRANSFORMER_HEADER_BYTES = 56 };

static const char *magic_of(const settings *set) {
    return set->kind == BASIS_TRANSFORMER                   ? "BAM1"
           : setting_is(set, PARAM_SAMPLING, SAMPLING_SWIM) ? "BAS2"
                                                            : "BAS1";
}

/* Those of the published reader. Any choice that came later is beyond them. */
static bool within_limits(const header *head, basis_kind kind) {
    const double *field = head->fields;
    double inputs = field[FIELD_INPUTS], units = field[FIELD_UNITS], outputs = field[FIELD_OUTPUTS];
    double width = units + (field[PARAM_METHOD] == METHOD_RVFL ? inputs : 0);
    double values = units * (inputs + (field[PARAM_METHOD] == METHOD_NYSTROM ? units : 1)) +
                    (width + (kind == BASIS_CLASSIFIER ? 2 : 1)) * outputs;
    bool transformer = kind == BASIS_TRANSFORMER;
    return (transformer ? TRANSFORMER_HEADER_BYTES : ESTIMATOR_HEADER_BYTES) + 8 * values <=
               0x1p28 &&
           inputs <= 65536 && field[PARAM_N_COMPONENTS] <= 4096 &&
           field[PARAM_METHOD] <= METHOD_NYSTROM && field[PARAM_ACTIVATION] <= ACTIVATION_RELU &&
           field[PARAM_KERNEL] == KERNEL_RBF &&
           (transformer || (outputs <= (kind == BASIS_CLASSIFIER ? 1024 : 1) &&
                            field[PARAM_ALPHA] > 0 && field[PARAM_MAX_ITER] <= 10000));
}

bool flat_holds(const basis_model *model) {
    /* The published reader would ignore a threshold, and predict other labels. */
    if (setting_given(&model->given.given, PARAM_THRESHOLD) || model_is_ensemble(model) ||
        model->after.links || model->adapting.awaits_fit)
        return false;
    const feature_map *map = sole_member(model)->map;
    header head = header_of(model);
    return within_limits(&head, model->resolved.kind) && schema_is_numeric(model->schema) &&
           model->schema->target_form == FORM_PLAIN && !map->metric.warps &&
           !whitening_is_derived(map);
}

void flat_write(writer *out, const basis_model *model) {
    const feature_map *map = sole_member(model)->map;
    bool transformer = model->resolved.kind == BASIS_TRANSFORMER;
    header head = header_of(model);
    write_bytes(out, magic_of(&model->resolved), 4);
    header_write(out, &head, transformer ? TRANSFORMER_LAYOUT : ESTIMATOR_LAYOUT);
    write_doubles(out, map->table.at, map->table.rows * map->table.cols);
    write_doubles(out, map->whitening.at, map->whitening.rows * map->whitening.cols);
    if (!transformer)
        write_coefficients(out, model);
    write_doubles(out, model->classes, model->classes ? model->outputs : 0);
}

basis_model *flat_read(reader *in, const char magic[4]) {
    job *work = in->work;
    bool transformer = memcmp(magic, "BAM1", 4) == 0;
    header head = header_default();
    header_read(in, &head, transformer ? TRANSFORMER_LAYOUT : ESTIMATOR_LAYOUT);
    basis_model *model = header_model(work, &head, transformer);
    if (!model)
        return NULL;
    if (memcmp(magic, magic_of(&model->resolved), 4) != 0 ||
        !within_limits(&head, model->resolved.kind))
        job_reject(work, "the payload's header has a value that %.4s does not allow", magic);
    read_table(in, model, &head, &(input_metric){0});
    if (job_ok(work) && sole_member(model)->map->kind->has_landmarks)
        read_whitening(in, model);
    if (job_ok(work) && !transformer)
        read_coefficients(in, model);
    if (model->resolved.kind == BASIS_CLASSIFIER)
        read_labels(in, model);
    return model_if_ok(work, model);
}
