#include "files/pieces.h"

void write_varint(writer *out, uint32_t value) {
    for (; value >= 128; value >>= 7)
        write_bytes(out, &(uint8_t){(uint8_t)(value | 128)}, 1);
    write_bytes(out, &(uint8_t){(uint8_t)value}, 1);
}

uint32_t read_varint(reader *in) {
    uint32_t value = 0;
    uint8_t byte = 128;
    for (int shift = 0; byte >= 128 && job_ok(in->work); shift += 7) {
        read_bytes(in, &byte, 1);
        require_valid(in, (shift < 21 || byte < 128) && (shift == 0 || byte > 0), "varint");
        value |= (uint32_t)(byte & 127) << shift;
    }
    return job_ok(in->work) ? value : 0;
}

void write_short_values(writer *out, const double *values, size_t count, double step) {
    for (size_t i = 0; i < count; i++)
        if (step != 0)
            write_varint(out, 2 * (uint32_t)rint(fabs(values[i]) / step) - (values[i] < 0));
        else
            write_bytes(out, &(float){(float)values[i]}, sizeof(float));
}

void read_short_values(reader *in, double *values, size_t count, double step) {
    for (size_t i = 0; i < count && job_ok(in->work); i++) {
        uint32_t code = step != 0 ? read_varint(in) : 0, size = (code + 1) / 2;
        float value = 0;
        if (step == 0)
            read_bytes(in, &value, sizeof value);
        require_valid(in, isfinite(value), "landmark");
        values[i] = step == 0 ? value : (code % 2 ? -step : step) * size;
    }
}

void horizon_write(writer *out, const horizon *of) {
    write_u32(out, of->side);
    if (of->side == SIDE_BOTH)
        return;
    write_u32(out, of->column);
    write_doubles(out, (double[]){of->first, of->last, of->ramp}, 3);
}

horizon horizon_read(reader *in, const schema *table) {
    horizon of = {.side = (horizon_side)read_below(in, SIDES, "side of a horizon")};
    if (of.side == SIDE_BOTH)
        return of;
    of.column = read_below(in, table->columns, "column");
    of.first = read_finite(in, "horizon");
    of.last = read_finite(in, "horizon");
    of.ramp = read_finite(in, "horizon");
    require_valid(in, of.first <= of.last && of.ramp > 0, "horizon");
    return of;
}

enum { DOUBT_VALUES = 5 };

void doubts_write(writer *out, const doubts *all) {
    write_u32(out, all->count);
    for (size_t c = 0; c < all->count; c++) {
        column_doubt of = all->each[c];
        write_u32(out, of.column);
        write_doubles(out, (double[]){of.low, of.high, of.drift, of.trend, of.unknown},
                      DOUBT_VALUES);
    }
}

doubts doubts_read(reader *in, const schema *table) {
    size_t count = read_count(in, DOUBT_VALUES * sizeof(double));
    doubts all = {0, memory_new(in->work, count, 1, sizeof(column_doubt))};
    while (all.count < count && job_ok(in->work)) {
        size_t column = read_below(in, table->columns, "column");
        double v[DOUBT_VALUES];
        read_doubles_into(in, v, DOUBT_VALUES, "doubts");
        require_valid(in, v[0] <= v[1] && v[2] >= 0 && v[3] >= 0 && v[4] >= 0, "doubt");
        all.each[all.count++] = (column_doubt){column, v[0], v[1], v[2], v[3], v[4]};
    }
    return all;
}

static void variable_write(writer *out, variable of) {
    write_u32(out, of.column);
    write_u32(out, of.kind);
    if (of.kind == VARIABLE_PHASE)
        write_doubles(out, (double[]){of.origin, of.period}, 2);
}

static variable variable_read(reader *in, const schema *table, bool extra) {
    variable of = {.column = read_below(in, table->columns + extra, "column")};
    of.kind = (variable_kind)read_below(in, VARIABLE_KINDS, "kind of variable");
    if (of.kind == VARIABLE_PHASE) {
        of.origin = read_finite(in, "period");
        of.period = read_finite(in, "period");
        require_valid(in, of.period > 0, "period");
    }
    column_kind kind = of.column < table->columns ? table->column[of.column].kind : COLUMN_NUMBER;
    bool plain = of.kind == VARIABLE_NUMBER || of.kind == VARIABLE_PHASE;
    require_valid(in,
                  of.kind == VARIABLE_LEVEL ? kind == COLUMN_CATEGORY
                  : plain                   ? kind != COLUMN_CATEGORY
                                            : kind == COLUMN_TIME,
                  "variable for its column");
    return job_ok(in->work) ? of : (variable){0};
}

void coordinates_write(writer *out, const coordinates *set) {
    write_u32(out, set->encoder.width);
    for (size_t j = 0; j < set->encoder.width; j++) {
        const coordinate *axis = &set->each[j];
        variable_write(out, axis->of);
        write_u32(out, axis->kind);
        write_doubles(out, (double[]){axis->low, axis->high, axis->fill}, 3);
        write_bytes(out, axis->table, axis->levels * sizeof *axis->table);
    }
}

static void read_level_table(reader *in, const schema *table, coordinate *axis) {
    require_valid(in, variable_has_levels(axis->of), "table of levels");
    size_t levels = variable_levels(table, axis->of);
    if (!reader_holds(in, (double)levels / 2))
        return;
    axis->table = memory_new(in->work, axis->levels = levels, 1, sizeof *axis->table);
    for (size_t level = 0; level < levels && job_ok(in->work); level++) {
        read_bytes(in, &axis->table[level], sizeof *axis->table);
        require_valid(in, isfinite(axis->table[level]), "table of levels");
    }
}

coordinates coordinates_read(reader *in, const schema *table) {
    coordinates set = coordinates_new(in->work, read_count(in, 3 * sizeof(double)));
    require_valid(in, set.encoder.width > 0, "number of coordinates");
    for (size_t j = 0; j < set.encoder.width && job_ok(in->work); j++) {
        coordinate *axis = &set.each[j];
        axis->of = variable_read(in, table, false);
        axis->kind = (coordinate_kind)read_below(in, COORDINATE_KINDS, "kind of coordinate");
        axis->low = read_finite(in, "coordinates");
        axis->high = read_finite(in, "coordinates");
        axis->fill = read_finite(in, "coordinates");
        if (axis->kind == COORDINATE_TABLE)
            read_level_table(in, table, axis);
    }
    return set;
}

void effects_write(writer *out, const effect_sum *sum) {
    write_doubles(out, sum->constant, sum->outputs);
    write_u32(out, sum->count);
    for (size_t t = 0; t < sum->count; t++) {
        const effect *part = &sum->terms[t];
        variable_write(out, part->of);
        if (part->knots) {
            write_u32(out, part->slots - 1);
            write_doubles(out, part->knots, part->slots - 1);
            write_f64(out, part->trend ? part->reach : 0);
            write_doubles(out, part->trend, part->trend ? sum->outputs : 0);
        }
        write_doubles(out, part->values, part->slots * sum->outputs);
    }
}

static void read_curve(reader *in, size_t outputs, effect *part) {
    size_t knots = read_count(in, sizeof(double));
    part->slots = knots + 1;
    part->knots = read_doubles(in, knots, 1, "knots");
    require_valid(in, knots > 1, "number of knots");
    for (size_t k = 1; k < knots && job_ok(in->work); k++)
        require_valid(
            in, part->knots[k] > part->knots[k - 1] && isfinite(part->knots[k] - part->knots[0]),
            "knot");
    part->reach = read_finite(in, "trend");
    require_valid(in, part->reach == 0 || (part->reach > 0 && part->of.kind == VARIABLE_NUMBER),
                  "trend");
    if (part->reach > 0)
        part->trend = read_doubles(in, outputs, 1, "trend");
}

effect_sum effects_read(reader *in, const schema *table, size_t outputs, bool extra) {
    effect_sum sum = {.outputs = outputs, .constant = read_doubles(in, outputs, 1, "effects")};
    size_t count = read_count(in, (1 + outputs) * sizeof(double));
    sum.terms = memory_new(in->work, count, 1, sizeof(effect));
    while (sum.count < count && job_ok(in->work)) {
        effect *part = &sum.terms[sum.count++];
        part->of = variable_read(in, table, extra);
        if (variable_has_levels(part->of))
            part->slots = variable_levels(table, part->of) + 1;
        else
            read_curve(in, outputs, part);
        part->values = read_doubles(in, part->slots, outputs, "effects");
    }
    return sum;
}
