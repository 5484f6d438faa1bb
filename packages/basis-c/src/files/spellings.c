#include "files/spellings.h"

#include "base/memory.h"

static const double WEEK = 7 * DAY_SECONDS;

static bool has_spelling(const column_schema *column) {
    return !spelling_is_plain(&column->spelt);
}

static void write_spelling(writer *out, const column_schema *column) {
    write_varint(out, column->spelt.form);
    write_slice(out, slice_of(column->spelt.unit));
}

static bool read_spelling(reader *in, column_schema *column) {
    uint32_t form = read_varint(in);
    slice unit = read_slice(in);
    bool suits = column_is_time(column)
                     ? form >= FORM_DAY_FIRST && form < FORM_COUNT && !unit.length
                     : column->kind == COLUMN_NUMBER && form < FORM_DAY_FIRST;
    if (!job_ok(in->work) || !suits || unit.length >= UNIT_BYTES)
        return false;
    column->spelt.form = (spelling_form)form;
    memcpy(column->spelt.unit, unit.at, unit.length);
    return has_spelling(column) && strlen(column->spelt.unit) == unit.length;
}

static bool has_zone(const column_schema *column) {
    return column->zone.values;
}

/* Under a rule of summer time, a change repeats the last but one after 52 or 53 weeks, and so takes
 * one byte. This gives those weeks, or 0. A change is its instant and its offset. */
static uint32_t weeks_since_twin(const double *change, size_t position) {
    double weeks = position >= 2 && change[1] == change[-3] ? (change[0] - change[-4]) / WEEK : 0;
    return weeks == floor(weeks) && weeks > 0 && weeks < 128 ? (uint32_t)weeks : 0;
}

static void write_offset(writer *out, double offset) {
    write_varint(out, (uint32_t)(offset + DAY_SECONDS));
}

static void write_zone(writer *out, const column_schema *column) {
    write_u32(out, column->zone.changes);
    write_offset(out, column->zone.values[0]);
    for (size_t i = 0; i < column->zone.changes; i++) {
        const double *change = column->zone.values + 2 * i + 1;
        write_varint(out, weeks_since_twin(change, i));
        if (!weeks_since_twin(change, i)) {
            write_f64(out, change[0]);
            write_offset(out, change[1]);
        }
    }
}

static bool read_zone(reader *in, column_schema *column) {
    size_t changes = read_count(in, 1);
    double *values =
        changes <= MAX_ZONE_CHANGES ? memory_doubles(in->work, 2 * changes + 1, 1) : NULL;
    if (!values)
        return false;
    column->zone = (time_zone){values, changes};
    values[0] = read_varint(in) - DAY_SECONDS;
    for (size_t i = 0; i < changes; i++) {
        double *change = values + 2 * i + 1;
        uint32_t weeks = read_varint(in);
        bool repeats = weeks && i >= 2;
        change[0] = repeats ? change[-4] + weeks * WEEK : read_f64(in);
        change[1] = repeats ? change[-3] : read_varint(in) - DAY_SECONDS;
        if (weeks_since_twin(change, i) != weeks)
            return false;
    }
    return column_is_time(column) && zone_is_valid(column->zone) && (changes || values[0] != 0);
}

/* Both sections are entries up to their end, each after the position of its column. y counts as
 * a column of numbers after the last. */
static const struct {
    const char *tag, *name;
    bool (*applies)(const column_schema *);
    void (*write)(writer *, const column_schema *);
    bool (*read)(reader *, column_schema *);
} SECTIONS[2] = {{"SPEL", "spellings", has_spelling, write_spelling, read_spelling},
                 {"ZONE", "zones", has_zone, write_zone, read_zone}};

void spellings_write(writer *out, const schema *table) {
    const column_schema target = {.spelt.form = table->target_form};
    for (size_t s = 0; s < 2; s++) {
        size_t start = 0, count = 0;
        for (size_t c = 0; c <= table->columns; c++) {
            const column_schema *column = c < table->columns ? &table->column[c] : &target;
            if (!SECTIONS[s].applies(column))
                continue;
            start = count++ ? start : begin_section(out, SECTIONS[s].tag);
            write_u32(out, c);
            SECTIONS[s].write(out, column);
        }
        if (count)
            end_section(out, start);
    }
}

void spellings_read(sections *all, schema *table) {
    column_schema target = {.kind = COLUMN_NUMBER};
    for (size_t s = 0; s < 2; s++) {
        bool more = open_optional(all, SECTIONS[s].tag);
        for (size_t least = 0; more; more = all->body.left && job_ok(all->in->work)) {
            size_t c = read_below(&all->body, table->columns + 1, SECTIONS[s].name);
            column_schema *column = c < table->columns ? &table->column[c] : &target;
            require_valid(&all->body,
                          c >= least && SECTIONS[s].read(&all->body, column) &&
                              !target.spelt.unit[0],
                          SECTIONS[s].name);
            least = c + 1;
        }
    }
    zone_free(target.zone); /* which only an invalid file has */
    table->target_form = target.spelt.form;
}
