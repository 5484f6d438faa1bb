#include "maps/coordinates.h"

double coordinate_of_value(const coordinate *axis, double value) {
    if (axis->kind == COORDINATE_GAP)
        return isnan(value) != 0;
    if (isnan(value))
        return axis->fill;
    if (axis->kind == COORDINATE_VALUE)
        return value < axis->low ? axis->low : value > axis->high ? axis->high : value;
    return axis->kind == COORDINATE_TABLE ? axis->table[(size_t)value] : value == axis->low;
}

double coordinate_value(const coordinate *axis, variable_cells cells) {
    return coordinate_of_value(axis, variable_value(&axis->of, cells));
}

double coordinate_derivative(const coordinate *axis, variable_cells cells, int side) {
    double value = variable_value(&axis->of, cells);
    return axis->kind == COORDINATE_VALUE && value >= axis->low && value <= axis->high
               ? variable_derivative(&axis->of, cells, side)
               : 0;
}

static double encode_cell(const row_encoder *encoder, const dataset *rows, size_t row, size_t j) {
    const coordinate *axis = &((const coordinates *)encoder)->each[j];
    return coordinate_value(axis, variable_cells_of(&axis->of, rows, row));
}

static bool read_same_cells(const variable *a, const variable *b) {
    return a->column == b->column && !a->pair && !b->pair && a->kind != VARIABLE_WORDS &&
           b->kind != VARIABLE_WORDS;
}

static void encode_row(const row_encoder *encoder, const dataset *rows, size_t row,
                       double *inputs) {
    const coordinate *each = ((const coordinates *)encoder)->each;
    variable_cells cells = {{0}};
    for (size_t j = 0; j < encoder->width; j++) {
        if (j == 0 || !read_same_cells(&each[j].of, &each[j - 1].of))
            cells = variable_cells_of(&each[j].of, rows, row);
        inputs[j] = coordinate_value(&each[j], cells);
    }
}

coordinates coordinates_new(job *work, size_t count) {
    coordinate *each = memory_new(work, count, 1, sizeof *each);
    return (coordinates){{each ? count : 0, encode_row, encode_cell}, each};
}

coordinate coordinate_copy(job *work, const coordinate *axis) {
    coordinate copy = *axis;
    copy.of = variable_copy(work, &axis->of);
    copy.table = memory_copy(work, axis->table, axis->levels, sizeof *axis->table);
    return copy;
}

coordinates coordinates_select(job *work, const coordinates *all, const size_t *chosen,
                               size_t count) {
    coordinates set = coordinates_new(work, count);
    for (size_t j = 0; j < set.encoder.width; j++)
        set.each[j] = coordinate_copy(work, &all->each[chosen ? chosen[j] : j]);
    return set;
}

coordinates coordinates_copy(job *work, const coordinates *all) {
    return coordinates_select(work, all, NULL, all->encoder.width);
}

void coordinates_free(coordinates *set) {
    for (size_t j = 0; j < set->encoder.width; j++) {
        variable_free(&set->each[j].of);
        memory_free(set->each[j].table);
    }
    memory_free(set->each);
    *set = (coordinates){0};
}

dataset coordinates_view(const coordinates *set, const dataset *rows) {
    dataset view = *rows;
    view.encoder = &set->encoder;
    view.inputs = set->encoder.width;
    return view;
}
