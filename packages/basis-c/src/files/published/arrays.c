#include "files/published/arrays.h"

#include <string.h>

void read_table(reader *in, basis_model *model, const header *head, const input_metric *metric) {
    size_t inputs = (size_t)head->fields[FIELD_INPUTS], units = (size_t)head->fields[FIELD_UNITS];
    if (!reader_holds(in, (double)units * (double)metric_depth(metric, inputs)))
        return;
    feature_map *map = sole_member(model)->map =
        map_new(in->work, &model->resolved, inputs, units, metric);
    if (!map)
        return;
    read_doubles_into(in, map->table.at, units * map->table.cols, "units");
    map_pack(in->work, map);
}

void read_whitening(reader *in, basis_model *model) {
    size_t units = sole_member(model)->map->units;
    sole_member(model)->map->whitening =
        dense_of(read_doubles(in, units, units, "whitening"), units, units);
}

void write_coefficients(writer *out, const basis_model *model) {
    for (size_t j = 0; j < sole_member(model)->map->width; j++)
        for (size_t r = 0; r < model->outputs; r++)
            write_f64(out, dense_row(sole_member(model)->layer.slopes, r)[j]);
    write_doubles(out, sole_member(model)->layer.intercepts, model->outputs);
}

void read_coefficients(reader *in, basis_model *model) {
    size_t width = sole_member(model)->map->width, outputs = model->outputs;
    double *values = read_doubles(in, width + 1, outputs, "coefficients");
    sole_member(model)->layer = readout_new(in->work, sole_member(model)->map, outputs);
    if (job_ok(in->work)) {
        dense_assign(sole_member(model)->layer.slopes, (strided){values, 1, outputs});
        memcpy(sole_member(model)->layer.intercepts, values + width * outputs,
               outputs * sizeof *values);
        readout_fold(in->work, &sole_member(model)->layer, sole_member(model)->map);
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
