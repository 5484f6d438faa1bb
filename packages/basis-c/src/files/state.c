#include "files/state.h"

#include "files/digest.h"
#include "model/adaptive.h"
#include "model/pseudo_rows.h"
#include "validation/calibration.h"

static void adaptation_write(writer *out, const basis_model *model) {
    digest *blends = job_ok(out->work) ? pseudo_rows(out->work, model) : NULL;
    size_t start = begin_section(out, "KEPT");
    write_f64(out, model->adapting.later_rows);
    write_f64(out, model->adapting.later_share);
    if (blends)
        digest_write(out, blends);
    end_section(out, start);
    digest_release(blends);
}

void adaptation_read(sections *all, basis_model *model) {
    if (!open_optional(all, "KEPT"))
        return;
    reader *in = &all->body;
    model->adapting.later_rows = read_finite(in, "stream state");
    model->adapting.later_share = read_finite(in, "stream state");
    digest *blends = digest_load(in);
    bool valid = !model_has_state(model) && model->adapting.later_rows >= 0 &&
                 model->adapting.later_share >= 0;
    for (size_t i = 0; blends && i < blends->rows; i++)
        valid &= *digest_blended(blends, i) == 1;
    require_valid(in, valid, "stream state");
    adaptive_attach(in->work, model, blends);
}

void state_write(writer *out, const basis_model *model) {
    if (model->adapting.kept) {
        adaptation_write(out, model);
        return;
    }
    const summary *sums = &model->sums;
    size_t start = begin_section(out, "SUMS"), cols = sums->moments.cols;
    write_u32(out, sums->form);
    write_f64(out, sums->weight);
    write_doubles(out, sums->origin, cols);
    write_doubles(out, sums->mean, cols);
    for (size_t i = 0; i < sums->moments.rows; i++)
        write_doubles(out, dense_row(sums->moments, i) + i, cols - i);
    end_section(out, start);
    write_matrix(out, "LINK",
                 dense_of(sole_member(model)->map->link_gains, 1, sole_member(model)->map->inputs));
    write_matrix(out, "CLSW", dense_of(model->class_weights, 1, model->outputs));
    write_matrix(out, "CALI", dense_of(model->calibration, 1, CALIBRATION_BIASES + model->outputs));
}

static void read_summary(reader *in, basis_model *model) {
    size_t width = sole_member(model)->map->width, cols = width + model->outputs;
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

void state_read(sections *all, basis_model *model) {
    job *work = all->in->work;
    if (model->resolved.kind == BASIS_TRANSFORMER || !open_optional(all, "SUMS")) {
        if (!model_is_solved(model))
            job_reject(work, "the payload lacks its COEF section");
        return;
    }
    read_summary(&all->body, model);
    feature_map *map = sole_member(model)->map;
    if (map->kind->has_links && open_optional(all, "LINK")) {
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
