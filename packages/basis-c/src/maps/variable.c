#include "maps/variable.h"

#include "data/lexicon.h"
#include "maps/pair.h"

size_t variable_column(const variable *of, int side) {
    return of->pair ? of->pair->sides[side].column : of->column;
}

size_t variable_cell_column(const variable *of, const schema *table) {
    return of->kind == VARIABLE_WORDS ? table->column[of->column].first_score + of->word_score
                                      : of->column;
}

static double cell_of(const variable *of, const dataset *rows, size_t row) {
    return dataset_cell(rows, row, variable_cell_column(of, rows->schema));
}

variable_cells variable_cells_of(const variable *of, const dataset *rows, size_t row) {
    if (!of->pair)
        return one_cell(cell_of(of, rows, row));
    return (variable_cells){
        {cell_of(&of->pair->sides[0], rows, row), cell_of(&of->pair->sides[1], rows, row)}};
}

static size_t calendar_levels(const variable *of) {
    return of->kind == VARIABLE_WEEKDAY     ? WEEKDAYS
           : of->kind == VARIABLE_MONTH_DAY ? MONTH_DAYS
           : of->kind == VARIABLE_HOLIDAY   ? of->holiday_count + 1
                                            : 0;
}

bool variable_has_levels(const variable *of) {
    return of->pair ? of->pair->form >= PAIR_CROSS
                    : of->kind == VARIABLE_LEVEL || calendar_levels(of);
}

size_t variable_levels(const schema *columns, const variable *of) {
    if (of->pair)
        return of->pair->levels;
    return of->kind == VARIABLE_LEVEL ? columns->column[of->column].levels : calendar_levels(of);
}

static double holiday_level(const variable *of, calendar_day today) {
    for (size_t h = 0; h < of->holiday_count; h++)
        if (holiday_falls_on(of->holidays[h], today))
            return (double)h + 1;
    return 0;
}

double variable_value(const variable *of, variable_cells cells) {
    double cell = cells.at[0];
    if (of->pair)
        return pair_value_of(of->pair, variable_value(&of->pair->sides[0], cells),
                             variable_value(&of->pair->sides[1], one_cell(cells.at[1])));
    if (of->kind == VARIABLE_WORDS)
        return isnan(cell) ? 0 : cell;
    if (of->kind <= VARIABLE_LEVEL || isnan(cell))
        return cell;
    if (of->kind == VARIABLE_PHASE) {
        double turns = (cell - of->origin) / of->period;
        return turns - floor(turns);
    }
    if (of->kind == VARIABLE_MONTH)
        return calendar_day_of(cell).month;
    if (of->kind == VARIABLE_MONTH_DAY)
        return calendar_day_of(cell).month_day;
    if (of->kind == VARIABLE_HOLIDAY)
        return holiday_level(of, calendar_day_of(cell));
    if (of->kind == VARIABLE_WEEKDAY) /* half a second keeps midnight on its own day */
        return fmin(floor(WEEKDAYS * time_phase(floor(cell) + 0.5, CYCLE_WEEK)), WEEKDAYS - 1);
    return time_phase(cell, of->kind == VARIABLE_TIME_OF_DAY ? CYCLE_DAY : CYCLE_YEAR);
}

double variable_derivative(const variable *of, variable_cells cells, int side) {
    if (of->pair)
        return pair_derivative(of->pair, cells, side);
    if (side || variable_has_levels(of) || of->kind == VARIABLE_WORDS || of->kind == VARIABLE_MONTH)
        return 0;
    return 1 / (of->kind == VARIABLE_NUMBER ? 1
                : of->kind == VARIABLE_PHASE
                    ? of->period
                    : CYCLE_SECONDS[of->kind == VARIABLE_TIME_OF_DAY ? CYCLE_DAY : CYCLE_YEAR]);
}

variable variable_copy(job *work, const variable *of) {
    variable copy = *of;
    copy.pair = of->pair ? memory_copy(work, of->pair, pair_bytes(of->pair), 1) : NULL;
    return copy;
}

void variable_free(variable *of) {
    memory_free(of->pair);
}

void variable_write(writer *out, const variable *of) {
    write_u32(out, of->column);
    write_u32(out, of->kind);
    if (of->kind == VARIABLE_PHASE)
        write_doubles(out, (double[]){of->origin, of->period}, 2);
    if (of->pair)
        pair_write(out, of->pair);
    if (of->kind == VARIABLE_WORDS)
        write_u32(out, of->word_score);
    if (of->kind == VARIABLE_HOLIDAY)
        write_varint(out, (uint32_t)of->holiday_count);
    for (const holiday *rule = of->holidays; rule < of->holidays + of->holiday_count; rule++)
        write_varint(out, (uint32_t)rule->kind * YEAR_DAYS + rule->day);
}

static void read_holidays(reader *in, variable *of) {
    size_t count = read_varint(in);
    require_valid(in, count <= MAX_HOLIDAYS, "number of holidays");
    while (of->holiday_count < count && job_ok(in->work)) {
        uint32_t code = read_varint(in);
        require_valid(in, code < HOLIDAY_KINDS * YEAR_DAYS, "holiday");
        of->holidays[of->holiday_count++] =
            (holiday){(uint16_t)(code / YEAR_DAYS), (uint16_t)(code % YEAR_DAYS)};
    }
}

variable variable_read(reader *in, const schema *table, variable_scope scope) {
    variable of = {.column =
                       read_below(in, table->columns + (scope == READS_PREDICTION), "column")};
    of.kind = (variable_kind)read_below(in, VARIABLE_KINDS, "kind of variable");
    require_valid(in, of.kind != VARIABLE_PAIR || scope == READS_PAIR, "kind of variable");
    if (of.kind == VARIABLE_HOLIDAY)
        read_holidays(in, &of);
    if (of.kind == VARIABLE_PAIR && job_ok(in->work)) {
        of.pair = pair_read(in, table);
        require_valid(in, of.pair && of.pair->sides[0].column == of.column, "pair");
        return of;
    }
    if (of.kind == VARIABLE_PHASE) {
        of.origin = read_finite(in, "period");
        of.period = read_finite(in, "period");
        require_valid(in, of.period > 0, "period");
    }
    const column_schema *column =
        of.column < table->columns ? &table->column[of.column] : &(column_schema){0};
    if (of.kind == VARIABLE_WORDS) {
        of.word_score = read_below(in, column->words ? column->words->scores : 0, "word score");
        return job_ok(in->work) ? of : (variable){0};
    }
    bool plain = of.kind == VARIABLE_NUMBER || of.kind == VARIABLE_PHASE;
    require_valid(in,
                  of.kind == VARIABLE_LEVEL ? column_has_levels(column)
                  : plain                   ? column_is_quantity(column)
                                            : column_is_time(column),
                  "variable for its column");
    return job_ok(in->work) ? of : (variable){0};
}
