#include "maps/variable.h"

size_t variable_levels(const schema *columns, variable of) {
    return of.kind == VARIABLE_LEVEL     ? columns->column[of.column].levels
           : of.kind == VARIABLE_WEEKDAY ? WEEKDAYS
                                         : 0;
}

double variable_value(variable of, double cell) {
    if (of.kind <= VARIABLE_LEVEL || isnan(cell))
        return cell;
    if (of.kind == VARIABLE_PHASE) {
        double turns = (cell - of.origin) / of.period;
        return turns - floor(turns);
    }
    if (of.kind == VARIABLE_WEEKDAY) /* half a second keeps midnight on its own day */
        return fmin(floor(WEEKDAYS * time_phase(floor(cell) + 0.5, CYCLE_WEEK)), WEEKDAYS - 1);
    return time_phase(cell, of.kind == VARIABLE_TIME_OF_DAY ? CYCLE_DAY : CYCLE_YEAR);
}

double variable_derivative(variable of) {
    switch (of.kind) {
    case VARIABLE_NUMBER:
        return 1;
    case VARIABLE_TIME_OF_DAY:
        return 1 / CYCLE_SECONDS[CYCLE_DAY];
    case VARIABLE_TIME_OF_YEAR:
        return 1 / CYCLE_SECONDS[CYCLE_YEAR];
    case VARIABLE_PHASE:
        return 1 / of.period;
    case VARIABLE_LEVEL:
    case VARIABLE_WEEKDAY:
    case VARIABLE_KINDS:
        break;
    }
    return 0;
}

void variable_write(writer *out, variable of) {
    write_u32(out, of.column);
    write_u32(out, of.kind);
    if (of.kind == VARIABLE_PHASE)
        write_doubles(out, (double[]){of.origin, of.period}, 2);
}

variable variable_read(reader *in, const schema *table, bool extra) {
    variable of = {.column = read_below(in, table->columns + extra, "column")};
    of.kind = (variable_kind)read_below(in, VARIABLE_KINDS, "kind of variable");
    if (of.kind == VARIABLE_PHASE) {
        of.origin = read_finite(in, "period");
        of.period = read_finite(in, "period");
        require_valid(in, of.period > 0, "period");
    }
    const column_schema *column =
        of.column < table->columns ? &table->column[of.column] : &(column_schema){0};
    bool plain = of.kind == VARIABLE_NUMBER || of.kind == VARIABLE_PHASE;
    require_valid(in,
                  of.kind == VARIABLE_LEVEL ? column_has_levels(column)
                  : plain                   ? column_is_quantity(column)
                                            : column_is_time(column),
                  "variable for its column");
    return job_ok(in->work) ? of : (variable){0};
}
