/* Coordinates in a payload. */
#include "maps/coordinates.h"

void coordinates_write(writer *out, const coordinates *set) {
    write_u32(out, set->encoder.width);
    for (size_t j = 0; j < set->encoder.width; j++) {
        const coordinate *axis = &set->each[j];
        variable_write(out, &axis->of);
        write_u32(out, axis->kind);
        write_doubles(out, (double[]){axis->low, axis->high, axis->fill}, 3);
        write_bytes(out, axis->table, axis->levels * sizeof *axis->table);
    }
}

static void read_level_table(reader *in, const schema *table, coordinate *axis) {
    require_valid(in, variable_has_levels(&axis->of), "table of levels");
    size_t levels = variable_levels(table, &axis->of);
    if (!reader_holds(in, (double)levels / 2))
        return;
    axis->table = memory_new(in->work, axis->levels = levels, 1, sizeof *axis->table);
    for (size_t level = 0; level < levels && job_ok(in->work); level++) {
        read_bytes(in, &axis->table[level], sizeof *axis->table);
        require_valid(in, isfinite(axis->table[level]), "table of levels");
    }
}

coordinates coordinates_read(reader *in, const schema *table, variable_scope scope) {
    coordinates set = coordinates_new(in->work, read_count(in, 3 * sizeof(double)));
    require_valid(in, set.encoder.width > 0, "number of coordinates");
    for (size_t j = 0; j < set.encoder.width && job_ok(in->work); j++) {
        coordinate *axis = &set.each[j];
        axis->of = variable_read(in, table, scope);
        axis->kind = (coordinate_kind)read_below(in, COORDINATE_KINDS, "kind of coordinate");
        axis->low = read_finite(in, "coordinates");
        axis->high = read_finite(in, "coordinates");
        axis->fill = read_finite(in, "coordinates");
        if (axis->kind == COORDINATE_TABLE)
            read_level_table(in, table, axis);
    }
    return set;
}
