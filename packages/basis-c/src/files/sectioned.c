#include "files/sectioned.h"

#include <string.h>

#include "files/arrays.h"
#include "tuning/calibration.h"

static const int MAP_LAYOUT[] = {FIELD_INPUTS,       FIELD_UNITS,    PARAM_TASK,   PARAM_METHOD,
                                 PARAM_ACTIVATION,   PARAM_SAMPLING, PARAM_KERNEL, PARAM_SEED,
                                 PARAM_N_COMPONENTS, PARAM_GAMMA,    PARAM_SCALE,  FIELD_END};
static const int READOUT_LAYOUT[] = {FIELD_OUTPUTS,    PARAM_READOUT,   PARAM_MAX_ITER,
                                     FIELD_ITERATIONS, FIELD_CONVERGED, PARAM_ALPHA,
                                     PARAM_TOL,        FIELD_END};

enum { TAG_BYTES = 4, WARP_VALUES = sizeof(column_warp) / sizeof(double) };

/* Returns where the body starts, for end_section to fill in its length. */
static size_t begin_section(writer *out, const char *tag) {
    write_bytes(out, tag, TAG_BYTES);
    write_u32(out, 0);
    return out->size;
}

static void end_section(writer *out, size_t start) {
    uint32_t length = (uint32_t)(out->size - start);
    if (length != out->size - start)
        job_fail(out->work, BASIS_RESOURCE_LIMIT, "a section of %zu bytes is too large for a file",
                 out->size - start);
    if (job_ok(out->work))
        memcpy(out->bytes + start - sizeof length, &length, sizeof length);
}

static void write_fields(writer *out, const char *tag, const header *head, const int *layout) {
    size_t start = begin_section(out, tag);
    header_write(out, head, layout);
    end_section(out, start);
}

/* Writes nothing for a matrix that is not there. */
static void write_matrix(writer *out, const char *tag, dense matrix) {
    if (!matrix.at)
        return;
    size_t start = begin_section(out, tag);
    for (size_t i = 0; i < matrix.rows; i++)
        write_doubles(out, dense_row(matrix, i), matrix.cols);
    end_section(out, start);
}

static void write_state(writer *out, const basis_model *model) {
    const summary *sums = &model->sums;
    size_t start = begin_section(out, "SUMS"), cols = sums->moments.cols;
    write_u32(out, sums->form);
    write_f64(out, sums->weight);
    write_doubles(out, sums->origin, cols);
    write_doubles(out, sums->mean, cols);
    for (size_t i = 0; i < sums->moments.rows; i++)
        write_doubles(out, dense_row(sums->moments, i) + i, cols - i);
    end_section(out, start);
    write_matrix(out, "LINK", dense_of(model->map->link_gains, 1, model->map->inputs));
    write_matrix(out, "CLSW", dense_of(model->class_weights, 1, model->outputs));
    write_matrix(out, "CALI", dense_of(model->calibration, 1, CALIBRATION_BIASES + model->outputs));
}

void sectioned_write(writer *out, const basis_model *model, bool with_state) {
    const feature_map *map = model->map;
    header head = header_of(model);
    write_bytes(out, "BAS3", TAG_BYTES);
    write_fields(out, "HEAD", &head, MAP_LAYOUT);
    if (model->resolved.kind != BASIS_TRANSFORMER)
        write_fields(out, "READ", &head, READOUT_LAYOUT);
    write_matrix(out, "WARP", dense_of((double *)map->metric.warps, map->inputs, WARP_VALUES));
    write_matrix(out, "MIXM", map->metric.mixing);
    write_matrix(out, "UNIT", map->table);
    write_matrix(out, "WHIT", map->whitening);
    if (map->method == METHOD_NYSTROM && !map->whitening.at)
        write_matrix(out, "JITR", dense_of(&(double){map->jitter}, 1, 1));
    write_matrix(out, "LABL", dense_of(model->classes, 1, model->outputs));
    if (model->layer.intercepts) {
        size_t start = begin_section(out, "COEF");
        write_coefficients(out, model);
        end_section(out, start);
    }
    if (with_state)
        write_state(out, model);
}

/* The payload, and the body of the section that was opened last. */
typedef struct sections {
    reader *in, body;
} sections;

static void close_section(sections *all) {
    if (all->body.left)
        job_reject(all->in->work, "a section of the payload has %zu bytes too many",
                   all->body.left);
}

/* Opens the next section if it has this tag. */
static bool open_optional(sections *all, const char *tag) {
    reader *in = all->in;
    close_section(all);
    if (!job_ok(in->work) || in->left < TAG_BYTES || memcmp(in->bytes, tag, TAG_BYTES) != 0)
        return false;
    read_u32(in);
    size_t length = read_u32(in);
    if (!reader_holds(in, (double)length / sizeof(double)))
        return false;
    all->body = (reader){in->work, in->bytes, length};
    in->bytes += length;
    in->left -= length;
    return true;
}

static bool open_required(sections *all, const char *tag) {
    return open_optional(all, tag) ||
           job_reject(all->in->work, "the payload lacks its %s section", tag);
}

static input_metric read_metric(sections *all, size_t inputs) {
    input_metric metric = {0};
    if (!open_optional(all, "WARP"))
        return metric;
    metric.warps = (column_warp *)read_doubles(&all->body, inputs, WARP_VALUES, "warps");
    for (size_t j = 0; j < inputs && job_ok(all->in->work); j++)
        if (metric.warps[j].knee < 0)
            job_reject(all->in->work, "the payload has a negative knee in its warps");
    if (open_optional(all, "MIXM")) {
        size_t depth = max_size(1, all->body.left / sizeof(double) / inputs);
        metric.mixing = dense_of(read_doubles(&all->body, inputs, depth, "mixing"), inputs, depth);
    }
    return metric;
}

static void require_positive(job *work, const double *values, size_t count, const char *name) {
    for (size_t i = 0; i < count && job_ok(work); i++)
        if (values[i] <= 0)
            job_reject(work, "the payload's %s must be above 0", name);
}

static void read_map(sections *all, basis_model *model, const header *head) {
    bool nystrom = setting_is(&model->resolved, PARAM_METHOD, METHOD_NYSTROM);
    input_metric metric =
        nystrom ? read_metric(all, (size_t)head->fields[FIELD_INPUTS]) : (input_metric){0};
    if (open_required(all, "UNIT"))
        read_table(&all->body, model, head, &metric);
    metric_free(&metric);
    bool transformer = model->resolved.kind == BASIS_TRANSFORMER;
    if (nystrom && (transformer ? open_required(all, "WHIT") : open_optional(all, "WHIT"))) {
        read_whitening(&all->body, model);
    } else if (nystrom && open_required(all, "JITR")) {
        read_doubles_into(&all->body, &model->map->jitter, 1, "jitter");
        require_positive(all->in->work, &model->map->jitter, 1, "jitter");
    }
}

static void read_summary(reader *in, basis_model *model) {
    size_t width = model->map->width, cols = width + model->outputs;
    uint32_t form = read_u32(in);
    double weight = read_f64(in);
    if (form > SUMMARY_GRAM || !(weight >= 0 && isfinite(weight)) ||
        !setting_is(&model->resolved, PARAM_READOUT, READOUT_RIDGE))
        job_reject(in->work, "the payload has an invalid stream state");
    if (!reader_holds(in, (double)width * ((double)cols - (double)width / 2)))
        return;
    summary *sums = &model->sums;
    *sums = summary_new(in->work, (summary_form)form, width, model->outputs);
    if (!job_ok(in->work))
        return;
    sums->weight = weight;
    read_doubles_into(in, sums->origin, cols, "stream state");
    read_doubles_into(in, sums->mean, cols, "stream state");
    for (size_t i = 0; i < width; i++)
        read_doubles_into(in, dense_row(sums->moments, i) + i, cols - i, "stream state");
}

static void read_state(sections *all, basis_model *model) {
    job *work = all->in->work;
    read_summary(&all->body, model);
    feature_map *map = model->map;
    if (map->method == METHOD_RVFL && open_optional(all, "LINK")) {
        map->link_gains = read_doubles(&all->body, map->inputs, 1, "link gains");
        require_positive(work, map->link_gains, map->inputs, "link gains");
    }
    if (model->classes && open_optional(all, "CLSW"))
        model->class_weights = read_doubles(&all->body, model->outputs, 1, "class weights");
    for (size_t c = 0; c < model->outputs && model->class_weights; c++)
        if (model->class_weights[c] < 0)
            job_reject(work, "the payload has a negative class weight");
    if (model->classes && open_optional(all, "CALI"))
        model->calibration =
            read_doubles(&all->body, CALIBRATION_BIASES + model->outputs, 1, "calibration");
}

static void read_estimator(sections *all, basis_model *model) {
    if (model->resolved.kind == BASIS_CLASSIFIER && open_required(all, "LABL"))
        read_labels(&all->body, model);
    bool solved = open_optional(all, "COEF");
    if (solved)
        read_coefficients(&all->body, model);
    if (open_optional(all, "SUMS"))
        read_state(all, model);
    else if (!solved)
        job_reject(all->in->work, "the payload lacks its COEF section");
}

basis_model *sectioned_read(reader *in) {
    sections all = {.in = in};
    header head = header_default();
    if (open_required(&all, "HEAD"))
        header_read(&all.body, &head, MAP_LAYOUT);
    bool estimator = open_optional(&all, "READ");
    if (estimator)
        header_read(&all.body, &head, READOUT_LAYOUT);
    basis_model *model = header_model(in->work, &head, !estimator);
    if (!model)
        return NULL;
    model->read_as_sectioned = true;
    read_map(&all, model, &head);
    if (estimator)
        read_estimator(&all, model);
    close_section(&all);
    return model_if_ok(in->work, model);
}
