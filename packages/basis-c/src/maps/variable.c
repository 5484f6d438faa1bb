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

double variable_slope(variable of) {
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
