#include "maps/coordinates.h"

double coordinate_value(const coordinate *axis, double cell) {
    double value = variable_value(axis->of, cell);
    if (axis->kind == COORDINATE_GAP)
        return isnan(value) != 0;
    if (isnan(value))
        return axis->fill;
    if (axis->kind == COORDINATE_VALUE)
        return value < axis->low ? axis->low : value > axis->high ? axis->high : value;
    return axis->kind == COORDINATE_TABLE ? axis->table[(size_t)value] : value == axis->low;
}

double coordinate_derivative(const coordinate *axis, double cell) {
    double value = variable_value(axis->of, cell);
    return axis->kind == COORDINATE_VALUE && value >= axis->low && value <= axis->high
               ? variable_derivative(axis->of)
               : 0;
}

static double encode_cell(const row_encoder *encoder, const dataset *rows, size_t row, size_t j) {
    const coordinate *axis = &((const coordinates *)encoder)->each[j];
    return coordinate_value(axis, dataset_cell(rows, row, axis->of.column));
}

static void encode_row(const row_encoder *encoder, const dataset *rows, size_t row,
                       double *inputs) {
    const coordinate *each = ((const coordinates *)encoder)->each;
    double cell = 0;
    for (size_t j = 0; j < encoder->width; j++) {
        if (j == 0 || each[j].of.column != each[j - 1].of.column)
            cell = dataset_cell(rows, row, each[j].of.column);
        inputs[j] = coordinate_value(&each[j], cell);
    }
}

coordinates coordinates_new(job *work, size_t count) {
    coordinate *each = memory_new(work, count, 1, sizeof *each);
    return (coordinates){{each ? count : 0, encode_row, encode_cell}, each};
}

coordinates coordinates_select(job *work, const coordinates *all, const size_t *chosen,
                               size_t count) {
    coordinates set = coordinates_new(work, count);
    for (size_t j = 0; j < set.encoder.width; j++) {
        coordinate *axis = &set.each[j];
        *axis = all->each[chosen ? chosen[j] : j];
        axis->table = memory_copy(work, axis->table, axis->levels, sizeof *axis->table);
    }
    return set;
}

coordinates coordinates_copy(job *work, const coordinates *all) {
    return coordinates_select(work, all, NULL, all->encoder.width);
}

void coordinates_free(coordinates *set) {
    for (size_t j = 0; j < set->encoder.width; j++)
        memory_free(set->each[j].table);
    memory_free(set->each);
    *set = (coordinates){0};
}

dataset coordinates_view(const coordinates *set, const dataset *rows) {
    dataset view = *rows;
    view.encoder = &set->encoder;
    view.inputs = set->encoder.width;
    return view;
}
