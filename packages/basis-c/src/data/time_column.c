/* A column of dates and times, whose cells are seconds since 1970 on the clock of its zone. Its
 * inputs are the trend (seconds − fill)/scale, a sine and a cosine per cycle, and a flag for gaps
 * if training had any. */
#include "base/build.h"
#include "base/random.h"
#include "data/inference.h"
#include "data/timestamps.h"

/* Hours, weekdays and months. */
static const unsigned CYCLE_PARTS[CYCLE_COUNT] = {24, 7, 12};

/* A cycle can be learnt if the times span it, some lie less than half of it apart, and they fall in
 * more of its parts than two neighbours, between which summer time alone could move them. */
static bool supports_cycle(const weighted_value *sorted, size_t count, time_cycle cycle) {
    unsigned parts = CYCLE_PARTS[cycle], seen = 0;
    bool dense = false;
    for (size_t i = 0; i < count; i++) {
        double step = i ? sorted[i].value - sorted[i - 1].value : 0;
        dense |= step > 0 && step <= CYCLE_SECONDS[cycle] / 2;
        seen |= 1u << (unsigned)(time_phase(sorted[i].value, cycle) * parts);
    }
    for (unsigned part = 0; part < parts; part++)
        if (!(seen & ~(1u << part | 1u << (part + 1) % parts)))
            return false;
    return dense && sorted[count - 1].value - sorted[0].value >= CYCLE_SECONDS[cycle];
}

static void learn(job *work, const dataset *rows, size_t column, bool complete,
                  column_schema *facts) {
    (void)complete;
    sorted_cells times = learn_quantity(work, rows, reader_new(work, rows, column), false, facts);
    if (!times.count)
        return;
    /* The trend of evenly spread times then has a standard deviation of 1. */
    double scale = (times.at[times.count - 1].value / 2 - times.at[0].value / 2) / sqrt(3);
    facts->scale = scale > 0 ? scale : 1;
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT && job_poll(work); cycle++)
        facts->cycles |= (unsigned)supports_cycle(times.at, times.count, cycle) << cycle;
}

/* A time without an offset or a zone is on the column's own clock. */
static double parse(slice text, const column_schema *column, time_zone named) {
    timestamp stamp;
    double clock = timestamp_of(text, &stamp) ? timestamp_clock(&stamp, column->spelt.form) : NAN;
    if (isnan(stamp.offset) && stamp.names_zone) {
        if (!named.values)
            return NAN;
        stamp.offset = clock - zone_instant(named, clock);
    }
    if (!isnan(stamp.offset))
        clock = zone_clock(column->zone, clock - stamp.offset, stamp.offset);
    return clock + stamp.fraction;
}

static size_t width(const column_schema *column) {
    return 1 + 2 * (size_t)__builtin_popcount(column->cycles) + column->has_gaps;
}

/* The cycle whose sine or cosine is input j > 0, or CYCLE_COUNT for the flag. */
static time_cycle cycle_of(const column_schema *column, size_t j) {
    time_cycle cycle = 0;
    for (size_t last = 0; cycle < CYCLE_COUNT && (last += 2 * (column->cycles >> cycle & 1)) < j;)
        cycle++;
    return cycle;
}

static double input(const column_schema *column, double cell, size_t j) {
    bool flag = j > 0 && cycle_of(column, j) == CYCLE_COUNT;
    if (flag || isnan(cell))
        return flag && isnan(cell);
    if (j == 0)
        return (cell - column->fill) / column->scale;
    double angle = 2 * PI * time_phase(cell, cycle_of(column, j));
    return j % 2 ? sin(angle) : cos(angle);
}

static double slope(const column_schema *column, double cell, size_t j) {
    time_cycle cycle = cycle_of(column, j);
    if (j == 0 || cycle == CYCLE_COUNT)
        return (j == 0) / column->scale;
    double angle = 2 * PI * time_phase(cell, cycle);
    return 2 * PI * time_phase_rate(cell, cycle) * (j % 2 ? cos(angle) : -sin(angle));
}

static void write_time(writer *out, const column_schema *column) {
    write_f64(out, column->fill);
    write_f64(out, column->scale);
    write_u32(out, column->cycles);
}

static bool read_time(reader *in, column_schema *column) {
    column->fill = read_f64(in);
    column->scale = read_f64(in);
    column->cycles = read_u32(in);
    return isfinite(column->fill) && isfinite(column->scale) && column->scale > 0 &&
           column->cycles < 1u << CYCLE_COUNT;
}

const column_ops TIME_COLUMN = {
    .name = "time",
    .is_quantity = true,
    .type = BASIS_LOCAL_TIMES,
    .parse = parse,
    .bare_number = "a time",
    .remedy = "that column held times in training, so give a date, or ISO 8601 "
              "text such as '2024-01-31T09:30:00Z'",
    .learn = UNLESS_SCORING(learn),
    .width = width,
    .input = input,
    .slope = UNLESS_SCORING(slope),
    .write = write_time,
    .read = read_time};
