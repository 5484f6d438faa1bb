/* A unit is read by recursive descent:
 *
 *     product = factor {("*" | "/") factor}
 *     factor  = ("1" | symbol | "(" product ")") [("^" | "**") power]
 *     power   = ["-"] number | "(" ["-"] number ["/" number] ")"
 */
#include "symbolic/model/units.h"

#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"

enum { MAX_DEPTH = 8, POWER_DIGITS = 12 };
/* Far beyond any unit's, and small enough that rounding stays below LEAST_UNIT_POWER. */
static const double LARGEST_POWER = 1000;

typedef struct unit_parser {
    job *work;
    table_units *units;
    const char *text, *at;
} unit_parser;

static void fail(unit_parser *p, const char *fault) {
    job_reject(p->work, "units: %s cannot be read: %s; write it as in 'kg*m/s^2', or '1' for none",
               phrase_quoted(p->text, "'").text, fault);
}

static bool take(unit_parser *p, const char *token) {
    p->at += strspn(p->at, " ");
    bool found = job_ok(p->work) && strncmp(p->at, token, strlen(token)) == 0;
    p->at += found ? strlen(token) : 0;
    return found;
}

static double parse_number(unit_parser *p) {
    double sign = take(p, "-") ? -1 : 1, value;
    size_t length = read_number(p->at, &value);
    if (!length)
        fail(p, "expected a power");
    p->at += length;
    return sign * value;
}

static double parse_power(unit_parser *p) {
    if (!take(p, "^") && !take(p, "**"))
        return 1;
    if (!take(p, "("))
        return parse_number(p);
    double power = parse_number(p);
    power /= take(p, "/") ? parse_number(p) : 1;
    if (!take(p, ")"))
        fail(p, "expected ')'");
    return power;
}

/* Beyond ASCII, all but signs such as ·, ² and ⁻, which must not pass for part of a symbol. */
static bool is_symbol_byte(const char *text) {
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] == 0xC2)
        return byte[1] == 0xB0 || byte[1] == 0xB5;
    if (byte[0] == 0xE2)
        return byte[1] != 0x81 && byte[1] != 0x8B;
    return byte[0] >= 0x80 || (byte[0] && strchr(LETTERS "%$", byte[0]));
}

static size_t parse_symbol(unit_parser *p) {
    table_units *units = p->units;
    size_t length = 0, place = 0;
    while (is_symbol_byte(p->at + length))
        length++;
    if (length == 0 || length >= UNIT_SYMBOL_SIZE)
        return fail(p, "expected a symbol of 1 to 31 bytes"), 0;
    char symbol[UNIT_SYMBOL_SIZE] = {0};
    memcpy(symbol, p->at, length);
    p->at += length;
    while (place < units->symbol_count && strcmp(units->symbols[place], symbol) != 0)
        place++;
    if (place == MAX_UNIT_SYMBOLS)
        return fail(p, "the units have more than 24 symbols"), 0;
    strcpy(units->symbols[place], symbol);
    units->meanings[place] = meaning_of_symbol(symbol);
    units->symbol_count += place == units->symbol_count;
    return place;
}

static unit parse_product(unit_parser *p, int depth) {
    unit product = {.given = true};
    for (double sign = 1; sign != 0; sign = take(p, "*") ? 1 : take(p, "/") ? -1 : 0) {
        unit factor = {0};
        if (depth < MAX_DEPTH && take(p, "(")) {
            factor = parse_product(p, depth + 1);
            if (!take(p, ")"))
                fail(p, "expected '*', '/' or ')'");
        } else if (!take(p, "1")) {
            factor.powers[parse_symbol(p)] = 1;
        }
        double power = sign * parse_power(p);
        for (size_t k = 0; k < MAX_UNIT_SYMBOLS; k++)
            if (!(fabs(product.powers[k] += power * factor.powers[k]) <= LARGEST_POWER))
                fail(p, "a power is beyond 1000");
    }
    return product;
}

static unit parse_unit(job *work, table_units *units, const char *text) {
    unit_parser p = {work, units, text, text};
    unit parsed = parse_product(&p, 0);
    if (*p.at)
        fail(&p, "expected '*', '/' or '^'");
    return parsed;
}

bool units_have_their_form(const entry *given) {
    if (!entry_is_container(given))
        return false;
    FOR_EACH_ENTRY(item, given) {
        if (item->type != BASIS_TEXT)
            return false;
    }
    return true;
}

/* The number of columns if none has that name. */
static size_t column_called(column_names columns, const char *name) {
    size_t column = 0;
    for (phrase spare; column < columns.count; column++)
        if (strcmp(column_name(columns, column, &spare), name) == 0)
            break;
    return column;
}

/* A file sorts an object's keys, so the symbols are met in the columns' order either way. */
static void place_texts(job *work, const entry *given, column_names columns, const entry **texts) {
    if (given->type == BASIS_LIST && given->children != columns.count + 1)
        job_reject(work, "units must list %zu: one for each column of X, and then y's; got %zu",
                   columns.count + 1, given->children);
    size_t next = 0;
    FOR_EACH_ENTRY(item, given) {
        size_t place = given->type == BASIS_LIST ? next++ : column_called(columns, item->key);
        if (!job_ok(work))
            return;
        if (texts[place])
            job_reject(work, "units has the keys %s and %s, but only y's can be no column of X",
                       phrase_quoted(texts[place]->key, "'").text,
                       phrase_quoted(item->key, "'").text);
        texts[place] = item;
    }
}

table_units *units_read(job *work, const entry *given, column_names columns, const bool *needed) {
    const entry **texts = scratch_new(work, columns.count + 1, 1, sizeof *texts);
    place_texts(work, given, columns, texts);
    size_t header = divide_up(sizeof(table_units), sizeof(unit));
    table_units *units = memory_new(work, header + columns.count + 1, 1, sizeof(unit));
    for (size_t j = 0; j <= columns.count && job_ok(work); j++) {
        phrase spare;
        if (texts[j])
            units->of[j] = parse_unit(work, units, texts[j]->text);
        else if (j == columns.count)
            job_reject(work,
                       "units lacks y's; give it under a key that is no column of X, such as 'y'");
        else if (!needed || needed[j])
            job_reject(work, "units lacks the column %s; give '1' if it has none",
                       phrase_quoted(column_name(columns, j, &spare), "'").text);
    }
    if (!job_ok(work))
        return memory_free(units), NULL;
    units->columns = columns.count;
    return units;
}

void unit_dimension(const table_units *units, const unit *of, double dimension[MAX_DIMENSIONS]) {
    memset(dimension, 0, MAX_DIMENSIONS * sizeof *dimension);
    for (size_t k = 0; k < units->symbol_count; k++) {
        for (size_t base = 0; base < SI_DIMENSIONS; base++)
            dimension[base] += of->powers[k] * units->meanings[k].powers[base];
        if (units->meanings[k].size == 0)
            dimension[SI_DIMENSIONS + k] = of->powers[k];
    }
}

bool unit_has_dimension(const table_units *units, const unit *of) {
    double dimension[MAX_DIMENSIONS];
    unit_dimension(units, of, dimension);
    for (size_t base = 0; base < MAX_DIMENSIONS; base++)
        if (!(fabs(dimension[base]) < LEAST_UNIT_POWER))
            return true;
    return false;
}

bool unit_is_one(const table_units *units, const unit *of) {
    double log_size = 0;
    for (size_t k = 0; k < units->symbol_count; k++)
        log_size += units->meanings[k].size > 0 ? of->powers[k] * log(units->meanings[k].size) : 0;
    return !unit_has_dimension(units, of) && fabs(log_size) < LEAST_UNIT_POWER;
}

static size_t write_side(writer *out, const table_units *units, const unit *of, double sign) {
    size_t written = 0;
    for (size_t k = 0; k < units->symbol_count; k++) {
        double power = sign * of->powers[k];
        if (power < LEAST_UNIT_POWER)
            continue;
        if (out)
            write_text(out, "%s%s", written ? "*" : "", units->symbols[k]);
        if (out && fabs(power - 1) >= LEAST_UNIT_POWER) {
            write_text(out, "^");
            write_number(out, power, POWER_DIGITS);
        }
        written++;
    }
    return written;
}

void write_unit(writer *out, const table_units *units, const unit *of) {
    bool one = unit_is_one(units, of);
    if (one || write_side(out, units, of, 1) == 0)
        write_text(out, "1");
    size_t below = one ? 0 : write_side(NULL, units, of, -1);
    if (below == 0)
        return;
    write_text(out, below > 1 ? "/(" : "/");
    write_side(out, units, of, -1);
    write_text(out, "%s", below > 1 ? ")" : "");
}
