#include "maps/metric.h"

#include <math.h>

double warp_value(column_warp warp, double x) {
    if (warp.gain == 0)
        return 0;
    return warp.gain * (warp.knee > 0 ? asinh((x - warp.centre) / warp.knee) : x - warp.centre);
}

void warp_values(column_warp warp, double *values, size_t count) {
    if (warp.gain == 0 || !(warp.knee > 0)) {
        for (size_t i = 0; i < count; i++)
            values[i] = warp.gain == 0 ? 0 : warp.gain * (values[i] - warp.centre);
        return;
    }
    const kernels *cpu = kernels_f64();
    double scaled[BINNED_ROWS], curved[BINNED_ROWS];
    for (size_t i = 0; i < count; i++)
        scaled[i] = (values[i] - warp.centre) / warp.knee;
    for (size_t i = count; i & (cpu->lanes - 1); i++)
        scaled[i] = 0;
    cpu->apply_asinh(scaled, count, curved);
    for (size_t i = 0; i < count; i++)
        values[i] = warp.gain * curved[i];
}

double warp_derivative(column_warp warp, double x) {
    return warp.knee > 0 ? warp.gain / hypot(x - warp.centre, warp.knee) : warp.gain;
}

void metric_read_rows(job *work, const input_metric *metric, const dataset *rows, size_t first,
                      size_t count, double *out) {
    size_t inputs = rows->inputs;
    dense mixing = metric->mixing;
    scratch_mark mark = scratch_top(work);
    double *warped = mixing.at ? scratch_uninitialised(work, count, inputs, sizeof *warped) : out;
    for (size_t i = 0; i < count && warped; i++) {
        double *row = warped + i * inputs;
        dataset_inputs(rows, first + i, row);
        for (size_t j = 0; j < inputs && metric->warps; j++)
            row[j] = warp_value(metric->warps[j], row[j]);
    }
    if (mixing.at && warped) {
        dense_clear(dense_of(out, count, mixing.cols));
        kernels_f64()->multiply((strided){warped, inputs, 1}, mixing.at, mixing.step, inputs, count,
                                mixing.cols, 1, out, mixing.cols);
    }
    scratch_release(work, mark);
}

void metric_pull_back(const input_metric *metric, const double *x, dense inner, dense outer) {
    for (size_t j = 0; j < outer.cols; j++) {
        double slope = metric->warps ? warp_derivative(metric->warps[j], x[j]) : 1;
        for (size_t r = 0; r < outer.rows; r++) {
            const double *from = dense_row(inner, r);
            dense_row(outer, r)[j] =
                slope * (metric->mixing.at
                             ? kernels_f64()->dot(dense_row(metric->mixing, j), from, inner.cols)
                             : from[j]);
        }
    }
}

input_metric metric_copy(job *work, const input_metric *metric, size_t inputs) {
    input_metric copy = *metric;
    copy.warps = memory_copy(work, metric->warps, inputs, sizeof *copy.warps);
    copy.mixing.at =
        memory_copy(work, metric->mixing.at, copy.mixing.rows * copy.mixing.step, sizeof(double));
    return copy;
}

void metric_free(input_metric *metric) {
    memory_free(metric->warps);
    memory_free(metric->mixing.at);
}

column_warp *warps_read(reader *in, size_t inputs) {
    column_warp *warps = (column_warp *)read_doubles(in, inputs, WARP_VALUES, "warps");
    for (size_t j = 0; j < inputs && job_ok(in->work); j++)
        if (warps[j].knee < 0)
            job_reject(in->work, "the payload has a negative knee in its warps");
    return warps;
}
