#include "maps/pair.h"

#include "base/numbers.h"

/* A cross may have more bins than any fit gives it, and its keys are still exact. */
enum { MAX_BORDERS = 1 << 20 };

size_t cross_code(const double *borders, size_t code_count, double value) {
    return isnan(value) ? code_count - 1
           : borders    ? sorted_position(borders, code_count - 2, value)
                        : (size_t)value;
}

static const double *borders_of(const variable_pair *of, int side) {
    return variable_has_levels(&of->sides[side]) ? NULL
                                                 : of->numbers + (side ? of->border_counts[0] : 0);
}

static const double *keys_of(const variable_pair *of) {
    return of->numbers + of->border_counts[0] + of->border_counts[1];
}

static double held_within(const variable_pair *of, double value) {
    return value < of->low ? of->low : value > of->high ? of->high : value;
}

double pair_value_of(const variable_pair *of, double a, double b) {
    if (of->form != PAIR_CROSS)
        return of->form == PAIR_SLOPE ? a : held_within(of, pair_combine(of->form, a, b));
    double key =
        (double)cross_code(borders_of(of, 0), of->code_counts[0], a) * (double)of->code_counts[1] +
        (double)cross_code(borders_of(of, 1), of->code_counts[1], b);
    size_t level = sorted_position(keys_of(of), of->levels, key);
    return level < of->levels && keys_of(of)[level] == key ? (double)level : NAN;
}

double pair_factor(const variable *of, variable_cells cells) {
    const variable_pair *pair = of->pair;
    if (!pair || pair->form != PAIR_SLOPE)
        return 1;
    double b = variable_value(&pair->sides[1], one_cell(cells.at[1]));
    return isnan(b) ? 0 : (held_within(pair, b) - pair->centre) * pair->gain;
}

double pair_derivative(const variable_pair *of, variable_cells cells, int side) {
    double a = variable_value(&of->sides[0], cells),
           b = variable_value(&of->sides[1], one_cell(cells.at[1]));
    double value = of->form == PAIR_SLOPE ? b : pair_combine(of->form, a, b);
    if (of->form == PAIR_CROSS || !(value >= of->low && value <= of->high))
        return 0;
    double by_side = of->form == PAIR_SLOPE        ? side * of->gain
                     : of->form == PAIR_DIFFERENCE ? 1 - 2 * side
                     : of->form == PAIR_PRODUCT    ? (side ? a : b)
                                                   : (side ? -value : 1) / b;
    return by_side * variable_derivative(&of->sides[side], one_cell(cells.at[side]), 0);
}

void pair_write(writer *out, const variable_pair *of) {
    write_u32(out, of->form);
    variable_write(out, &of->sides[0]);
    variable_write(out, &of->sides[1]);
    if (of->form != PAIR_CROSS) {
        write_doubles(out, (double[]){of->low, of->high, of->centre, of->gain},
                      of->form == PAIR_SLOPE ? 4 : 2);
        return;
    }
    write_u32(out, of->border_counts[0]);
    write_u32(out, of->border_counts[1]);
    write_u32(out, of->levels);
    write_doubles(out, of->numbers, of->border_counts[0] + of->border_counts[1]);
    for (uint64_t level = 0, before = 0; level < of->levels; level++) {
        uint64_t key = (uint64_t)keys_of(of)[level], first = key / of->code_counts[1];
        write_varint(out, (uint32_t)(first - before));
        write_varint(out, (uint32_t)(key % of->code_counts[1]));
        before = first;
    }
}

static void read_cross(reader *in, variable_pair *of) {
    size_t borders = of->border_counts[0] + of->border_counts[1];
    read_doubles_into(in, of->numbers, borders, "borders");
    for (size_t b = 1; b < borders; b++)
        require_valid(in, b == of->border_counts[0] || of->numbers[b] > of->numbers[b - 1],
                      "order of borders");
    double *keys = of->numbers + borders;
    for (size_t level = 0, first = 0; level < of->levels && job_ok(in->work); level++) {
        first += read_varint(in);
        size_t second = read_varint(in);
        keys[level] = (double)first * (double)of->code_counts[1] + (double)second;
        require_valid(in,
                      first < of->code_counts[0] && second < of->code_counts[1] &&
                          (level == 0 || keys[level] > keys[level - 1]),
                      "level of a cross");
    }
}

variable_pair *pair_read(reader *in, const schema *table) {
    variable_pair head = {.form = (pair_form)read_below(in, PAIR_FORMS, "form of a pair")};
    for (int side = 0; side < 2; side++)
        head.sides[side] = variable_read(in, table, READS_COLUMN);
    for (int side = 0; side < 2; side++) {
        bool levels = variable_has_levels(&head.sides[side]);
        if (head.form != PAIR_CROSS) {
            require_valid(in, levels == (head.form == PAIR_SLOPE && side == 0), "side of a pair");
            continue;
        }
        head.border_counts[side] = read_below(in, levels ? 1 : MAX_BORDERS, "number of borders");
        head.code_counts[side] =
            (levels ? variable_levels(table, &head.sides[side]) : head.border_counts[side] + 1) + 1;
    }
    head.levels =
        head.form == PAIR_CROSS ? read_count(in, 2) : variable_levels(table, &head.sides[0]);
    double *fields[] = {&head.low, &head.high, &head.centre, &head.gain};
    for (size_t f = 0; f < (head.form == PAIR_CROSS ? 0 : head.form == PAIR_SLOPE ? 4 : 2); f++)
        *fields[f] = read_finite(in, "pair");
    require_valid(in, head.low <= head.high, "pair");
    variable_pair *made = reader_holds(in, (double)(head.border_counts[0] + head.border_counts[1]))
                              ? memory_new(in->work, pair_bytes(&head), 1, 1)
                              : NULL;
    if (!made)
        return NULL;
    *made = head;
    if (head.form == PAIR_CROSS)
        read_cross(in, made);
    return made;
}
