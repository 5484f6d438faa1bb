/* The rows of one day share its weather and its news, so the unit of evidence is a day. A day's
 * surprise is its mean residual less the median of those of the week on either side, in units of
 * the usual size of that difference.
 *
 * A holiday is a rule that picks one day of each year. The rules are tried greedily, and one is
 * kept if its days are surprising in the same direction. Surprises are clipped for that test, so
 * that one freak day cannot make a holiday. Where freak days are common, as with a rare label, many
 * rules pass by chance, so the holidays must also outnumber those that random days would give.
 */
#include "ensemble/special_days.h"

#include "base/numbers.h"
#include "base/random.h"

enum {
    NEARBY_DAYS = 7, /* on each side */
    MIN_DAYS = 80,
    MAX_DAYS = 200 * YEAR_DAYS,
    /* From Carnival to Corpus Christi. */
    DAYS_BEFORE_EASTER = 52,
    DAYS_AFTER_EASTER = 61,
    /* How far a long weekend reaches from a holiday. */
    BRIDGED_DAYS = 3,
    RULES = HOLIDAY_KINDS * YEAR_DAYS,
    CHANCE_DRAWS = 32, /* per rule */
};

static const double MAX_SURPRISE = 3;
/* Chance lifts one of the thousand or so rules above this in one table of 25. A holiday that is as
 * surprising as can be counted passes it in its second year. */
static const double HOLIDAY_Z = 4.1;
/* The 0.999 quantile of χ² with 30 degrees of freedom. */
static const double MONTH_CHI_SQUARE = 60;

typedef struct day {
    calendar_day date;
    double surprise; /* NAN if the day has no rows, or a holiday has it already */
} day;

static double clipped(double surprise) {
    return fmax(-MAX_SURPRISE, fmin(surprise, MAX_SURPRISE));
}

/* Per day, in scratch memory; NAN without rows. */
static double *daily_residuals(job *work, const training_variable *of, size_t count,
                               dense residuals, dense curvatures) {
    double *sums = scratch_doubles(work, count, 2), first = floor(of->low / DAY_SECONDS);
    for (size_t i = 0; i < residuals.rows && sums; i++)
        if (!isnan(of->values[i])) {
            size_t d = (size_t)(floor(of->values[i] / DAY_SECONDS) - first);
            sums[d] += *dense_row(residuals, i);
            sums[count + d] += *dense_row(curvatures, i);
        }
    for (size_t d = 0; d < count && sums; d++)
        sums[d] = sums[count + d] > 0 ? sums[d] / sums[count + d] : NAN;
    return sums;
}

/* False if too few days have rows. */
static bool measure_surprises(job *work, const double *residuals, size_t count, day *days) {
    double *sizes = scratch_doubles(work, count, 1), total = 0;
    size_t present = 0;
    for (size_t d = 0; d < count && sizes; d++) {
        double near[2 * NEARBY_DAYS];
        size_t found = 0;
        for (size_t k = d - min_size(d, NEARBY_DAYS); k <= d + NEARBY_DAYS && k < count; k++)
            if (k != d && !isnan(residuals[k]))
                near[found++] = residuals[k];
        days[d].surprise = found ? residuals[d] - select_smallest(near, found, found / 2) : NAN;
        if (!isnan(days[d].surprise))
            total += sizes[present++] = fabs(days[d].surprise);
    }
    if (present < MIN_DAYS || !(total > 0))
        return false;
    /* Two thirds of normal values lie within one deviation. Most days may have none at all. */
    double usual =
        fmax(select_smallest(sizes, present, 2 * present / 3), total / (double)present / 4);
    for (size_t d = 0; d < count; d++)
        days[d].surprise /= usual;
    return true;
}

/* Whether the days of the month differ together, or one of them does. If so, takes their medians
 * out of the surprises, or else each month's first day would pass for a holiday. */
static bool remove_month_days(job *work, day *days, size_t count) {
    double *own = scratch_doubles(work, count, 1), medians[MONTH_DAYS], squares = 0, largest = 0;
    double present = 0, mean = 0, variance = 0;
    for (const day *each = days; each < days + count; each++)
        if (!isnan(each->surprise)) {
            present++;
            mean += clipped(each->surprise);
            variance += pow(clipped(each->surprise), 2);
        }
    mean /= present;
    variance = variance / present - mean * mean;
    for (int month_day = 0; month_day < MONTH_DAYS && own; month_day++) {
        size_t found = 0;
        double sum = 0;
        for (const day *each = days; each < days + count; each++)
            if (each->date.month_day == month_day && !isnan(each->surprise))
                sum += clipped(own[found++] = each->surprise) - mean;
        medians[month_day] = found ? select_smallest(own, found, found / 2) : 0;
        double square = found ? sum * sum / (double)found / variance : 0;
        squares += square;
        largest = fmax(largest, square);
    }
    bool differ = squares > MONTH_CHI_SQUARE || sqrt(largest) > HOLIDAY_Z;
    for (day *each = days; each < days + count && differ; each++)
        each->surprise -= medians[each->date.month_day];
    return differ;
}

/* A few years cannot tell a month's fourth weekday from its last, or a date from its nearest
 * weekday. Each rule that is tried has a preference near 1, which settles such ties: the world has
 * several holidays on a last Monday, but Thanksgiving is a fourth Thursday. */
static void list_rules(double *preferences) {
    for (int d = 0; d < YEAR_DAYS; d++) {
        preferences[HOLIDAY_DATE * YEAR_DAYS + d] = 1.03;
        preferences[HOLIDAY_OBSERVED * YEAR_DAYS + d] = 1;
        if (d >= EASTER_DAY - DAYS_BEFORE_EASTER && d <= EASTER_DAY + DAYS_AFTER_EASTER)
            preferences[HOLIDAY_EASTER * YEAR_DAYS + d] = 1.02;
    }
    for (int weekday = 0; weekday < WEEKDAYS; weekday++)
        for (int month = 0; month < 12; month++) {
            double *own = preferences + weekday * YEAR_DAYS;
            for (int week = 0; week < 4; week++)
                own[month_start(month) + week * WEEKDAYS] = 1.01;
            own[month_start(month + 1) - WEEKDAYS] = weekday == 0 ? 1.015 : 1.005;
        }
}

/* The day after a fourth Thursday is not always a fourth Friday. */
static void list_bridges(holiday kept, double *preferences) {
    for (int shift = -BRIDGED_DAYS; shift <= BRIDGED_DAYS && kept.kind < WEEKDAYS; shift++)
        preferences[(kept.kind + shift + WEEKDAYS) % WEEKDAYS * YEAR_DAYS +
                    (kept.day + shift + YEAR_DAYS) % YEAR_DAYS] = 1.02;
}

typedef struct rule_sums {
    double count, sum, clipped_sum;
} rule_sums;

static holiday rule_at(size_t index) {
    return (holiday){(uint16_t)(index / YEAR_DAYS), (uint16_t)(index % YEAR_DAYS)};
}

/* Adds a day to the sums of every rule that falls on it, or with a sign of −1 takes it out. */
static void count_day(const day *each, double sign, rule_sums *sums) {
    for (size_t kind = 0; kind < HOLIDAY_KINDS; kind++)
        for (int back = -1; back < WEEKDAYS; back++) {
            int start =
                kind == HOLIDAY_EASTER ? each->date.after_easter + EASTER_DAY : each->date.year_day;
            size_t index = kind * YEAR_DAYS + (size_t)((start - back + YEAR_DAYS) % YEAR_DAYS);
            if (!holiday_falls_on(rule_at(index), each->date))
                continue;
            sums[index].count += sign;
            sums[index].sum += sign * each->surprise;
            sums[index].clipped_sum += sign * clipped(each->surprise);
        }
}

static bool passes(double clipped_sum, double count) {
    return count > 0 && fabs(clipped_sum) > HOLIDAY_Z * sqrt(count);
}

/* How many of the rules would pass, on average, if each fell on random days. */
static double passing_by_chance(const double *surprises, size_t count, const rule_sums *sums,
                                const double *preferences) {
    random_stream stream = {count};
    double passed = 0;
    for (size_t index = 0; index < RULES; index++)
        for (int draw = 0; draw < CHANCE_DRAWS && preferences[index] > 0; draw++) {
            double sum = 0;
            for (int k = 0; k < (int)sums[index].count; k++)
                sum += clipped(surprises[random_below(&stream, count)]);
            passed += passes(sum, sums[index].count);
        }
    return passed / CHANCE_DRAWS;
}

static void find_holidays(job *work, day *days, size_t count, variable *found) {
    rule_sums *sums = scratch_new(work, RULES, 1, sizeof *sums);
    double *preferences = scratch_doubles(work, RULES, 1),
           *surprises = scratch_doubles(work, count, 1);
    size_t present = 0;
    if (!job_ok(work))
        return;
    list_rules(preferences);
    for (const day *each = days; each < days + count; each++)
        if (!isnan(each->surprise)) {
            count_day(each, 1, sums);
            surprises[present++] = each->surprise;
        }
    double chance = passing_by_chance(surprises, present, sums, preferences);
    while (found->holiday_count < MAX_HOLIDAYS) {
        size_t best = 0;
        double most = 0;
        for (size_t index = 0; index < RULES; index++) {
            rule_sums own = sums[index];
            double gain = passes(own.clipped_sum, own.count)
                              ? preferences[index] * own.sum * own.sum / own.count
                              : 0;
            best = gain > most ? index : best;
            most = fmax(most, gain);
        }
        if (most == 0)
            break;
        found->holidays[found->holiday_count++] = rule_at(best);
        list_bridges(rule_at(best), preferences);
        for (day *each = days; each < days + count; each++)
            if (!isnan(each->surprise) && holiday_falls_on(rule_at(best), each->date)) {
                count_day(each, -1, sums);
                each->surprise = NAN;
            }
    }
    /* A count of rare events has a deviation of its root. */
    if ((double)found->holiday_count <= chance + 2 * sqrt(chance))
        found->holiday_count = 0;
}

/* Adds at most CALENDAR_VARIABLES. */
static void search_days(job *work, training_set *w, const additive_model *effects,
                        const training_variable *of) {
    double first = floor(of->low / DAY_SECONDS), span = floor(of->high / DAY_SECONDS) - first;
    if (!(span >= MIN_DAYS && span < MAX_DAYS))
        return;
    size_t count = (size_t)span + 1;
    scratch_mark mark = scratch_top(work);
    dense curvatures, residuals = effects_residuals(work, w, effects, &curvatures);
    const double *daily = daily_residuals(work, of, count, residuals, curvatures);
    day *days = scratch_new(work, count, 1, sizeof *days);
    for (size_t d = 0; d < count && days; d++)
        days[d].date = calendar_day_of((first + (double)d) * DAY_SECONDS);
    variable holidays = {.column = of->of.column, .kind = VARIABLE_HOLIDAY};
    bool measured = job_ok(work) && measure_surprises(work, daily, count, days);
    bool monthly = measured && remove_month_days(work, days, count);
    if (measured)
        find_holidays(work, days, count, &holidays);
    scratch_release(work, mark);
    if (monthly)
        training_set_add(work, w, (variable){.column = of->of.column, .kind = VARIABLE_MONTH_DAY});
    if (holidays.holiday_count)
        training_set_add(work, w, holidays);
}

additive_model add_special_days(job *work, training_set *w, additive_model effects) {
    size_t before = w->count;
    for (size_t v = 0; v < before && w->count == before && w->on.split.count && job_ok(work); v++) {
        const training_variable *of = &w->variables[v];
        if (of->of.kind == VARIABLE_NUMBER && !of->direction &&
            column_is_time(&w->rows.schema->column[of->of.column]))
            search_days(work, w, &effects, of);
    }
    if (w->count == before)
        return effects;
    effects_free(&effects.terms);
    return fit_effects(work, w);
}
