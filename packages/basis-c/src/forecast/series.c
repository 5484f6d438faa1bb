/* Keys are added greedily. A true key splits the rows of each time, into series that each have
 * most of the times. A price or a temperature splits them too, but into series that have few. */
#include "forecast/series.h"

#include <string.h>

#include "base/random.h"

enum {
    MAX_CANDIDATES = 16,
    /* Some of the first keys may turn out to be needless. */
    MAX_TRIED_KEYS = MAX_SERIES_KEYS + 2,
    /* A series costs about 50 bytes, so these keep a file under a megabyte. */
    MAX_SERIES = 1 << 14,
    MIN_TIMES_PER_SERIES = 5,
    /* Where the rows are events, a series needs many of them to show how its level moves. */
    MIN_EVENTS_PER_SERIES = 256,
};

/* Real tables have a few duplicates. */
static const double UNIQUE_SHARE = 0.98;
/* The least share of the times that the series of a panel have, on average. */
static const double LEAST_DENSITY = 0.1;

/* Counts the distinct combinations of some variables' values. `numbers`, unless NULL, gets each
 * row's. Combinations are told apart by a 64-bit hash. */
static size_t count_combinations(job *work, const training_set *w, const size_t *variables,
                                 size_t count, size_t *numbers) {
    scratch_mark mark = scratch_top(work);
    size_t rows = w->rows.rows, slots = 2, found = 0;
    while (slots < 2 * rows)
        slots *= 2;
    struct {
        uint64_t hash;
        size_t number;
    } *table = scratch_new(work, slots, 1, sizeof *table);
    for (size_t i = 0; i < rows && table; i++) {
        uint64_t hash = 0, bits;
        for (size_t k = 0; k < count; k++) {
            double value = series_key(w->variables[variables[k]].values[i]);
            memcpy(&bits, &value, sizeof bits);
            hash = random_hash(hash ^ bits);
        }
        size_t slot = (size_t)(hash >> 1) & (slots - 1);
        while (table[slot].hash && table[slot].hash != (hash | 1))
            slot = (slot + 1) & (slots - 1);
        if (!table[slot].hash) {
            table[slot].hash = hash | 1;
            table[slot].number = found++;
        }
        if (numbers)
            numbers[i] = table[slot].number;
    }
    scratch_release(work, mark);
    return found;
}

size_t *number_series(job *work, const training_set *w, series_keys keys, size_t *count) {
    size_t *numbers = scratch_new(work, w->rows.rows, 1, sizeof *numbers);
    *count = count_combinations(work, w, keys.variables, keys.count, numbers);
    return numbers;
}

/* The time and then some keys. */
typedef struct key_trial {
    size_t keys, variables[1 + MAX_TRIED_KEYS];
    double series, points; /* the combinations without the time, and with it */
} key_trial;

static key_trial counted(job *work, const training_set *w, key_trial trial) {
    trial.series = (double)count_combinations(work, w, trial.variables + 1, trial.keys, NULL);
    trial.points = (double)count_combinations(work, w, trial.variables, trial.keys + 1, NULL);
    return trial;
}

static key_trial without_key(job *work, const training_set *w, key_trial trial, size_t k) {
    memmove(trial.variables + 1 + k, trial.variables + 2 + k, (--trial.keys - k) * sizeof(size_t));
    return counted(work, w, trial);
}

static bool is_unique(const training_set *w, key_trial trial) {
    return trial.points >= UNIQUE_SHARE * (double)w->rows.rows;
}

/* Levels first, and then whole numbers, such as a shop's id. */
static size_t list_candidates(const training_set *w, size_t *candidates) {
    size_t count = 0;
    for (int numbers = 0; numbers < 2; numbers++)
        for (size_t v = 0; v < w->count && count < MAX_CANDIDATES; v++) {
            const training_variable *of = &w->variables[v];
            const column_schema *column = &w->rows.schema->column[of->of.column];
            bool suits = numbers ? of->of.kind == VARIABLE_NUMBER && !column_is_time(column) &&
                                       !column_has_levels(column) && variable_is_whole(of)
                                 : of->of.kind == VARIABLE_LEVEL;
            if (suits && !of->direction)
                candidates[count++] = v;
        }
    return count;
}

/* Returns the trial as it was if no key splits its rows. */
static key_trial with_best_key(job *work, const training_set *w, key_trial so_far) {
    size_t candidates[MAX_CANDIDATES], count = list_candidates(w, candidates);
    key_trial best = so_far;
    double most = 0;
    for (size_t c = 0; c < count && job_poll(work); c++) {
        key_trial next = so_far;
        next.variables[++next.keys] = candidates[c];
        next = counted(work, w, next);
        double merit = next.points * pow(next.points / next.series, 3);
        if (UNIQUE_SHARE * next.points > so_far.points && next.series <= MAX_SERIES &&
            next.points >= MIN_TIMES_PER_SERIES * next.series && merit > most) {
            best = next;
            most = merit;
        }
    }
    return best;
}

series_keys find_series_keys(job *work, const training_set *w, const training_variable *time) {
    key_trial found = counted(work, w, (key_trial){.variables = {(size_t)(time - w->variables)}});
    double times = found.points;
    for (size_t k = 0; k == found.keys && k < MAX_TRIED_KEYS && !is_unique(w, found); k++)
        found = with_best_key(work, w, found);
    for (size_t k = 0; k < found.keys && is_unique(w, found);) {
        key_trial fewer = without_key(work, w, found, k);
        k += !is_unique(w, fewer);
        found = is_unique(w, fewer) ? fewer : found;
    }
    bool panel = is_unique(w, found) && found.keys <= MAX_SERIES_KEYS &&
                 found.points >= LEAST_DENSITY * times * found.series;
    for (size_t k = found.keys; k-- > 0 && !panel;)
        if (!w->variables[found.variables[1 + k]].levels)
            found = without_key(work, w, found, k);
    while (!panel && found.keys &&
           (found.keys > MAX_SERIES_KEYS ||
            found.series * MIN_EVENTS_PER_SERIES > (double)w->rows.rows))
        found = without_key(work, w, found, found.keys - 1);
    series_keys keys = {found.keys, .unique = panel};
    memcpy(keys.variables, found.variables + 1, keys.count * sizeof(size_t));
    return keys;
}
