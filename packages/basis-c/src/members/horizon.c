#include "members/horizon.h"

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
