#include <string.h>

#include "symbolic/tree_search/climb.h"

/* Smaller falls in misfit are not worth a place. */
static const double LEAST_STEP = 1e-4;

static double entry_misfit(sym_loss loss, const expression *s) {
    return misfit(loss, is_exact(loss, s->loss) ? 0 : s->loss);
}

double archive_misfit(const archive *kept, sym_loss loss, double length) {
    int count = 0;
    while (count < kept->count && kept->entries[count].length <= length)
        count++;
    return count ? entry_misfit(loss, &kept->entries[count - 1]) : INFINITY;
}

const expression *archive_best(const archive *kept, const fitness *rule) {
    const expression *best = kept->entries;
    for (int i = 1; i < kept->count; i++)
        if (fitness_of(rule, &kept->entries[i]) < fitness_of(rule, best))
            best = &kept->entries[i];
    return best;
}

/* Moves the entries from `from` onwards so that they start at `to`. */
static void slide(archive *kept, int from, int to) {
    size_t moved = (size_t)(kept->count - from);
    memmove(kept->entries + to, kept->entries + from, moved * sizeof(expression));
    memmove(kept->proposed + to, kept->proposed + from, moved * sizeof(bool));
    kept->count += to - from;
}

void archive_add(archive *kept, sym_loss loss, const expression *s) {
    double own = entry_misfit(loss, s);
    if (!(own < archive_misfit(kept, loss, s->length) - LEAST_STEP))
        return;
    int place = 0;
    while (place < kept->count && kept->entries[place].length < s->length)
        place++;
    int next = place;
    while (next < kept->count && entry_misfit(loss, &kept->entries[next]) >= own)
        next++;
    slide(kept, next, place + 1);
    kept->entries[place] = *s;
    kept->proposed[place] = false;
    if (kept->count <= ARCHIVE_SIZE)
        return;
    int weakest = 1;
    double least = INFINITY;
    for (int i = 1; i < kept->count - 1; i++) {
        const expression *entry = &kept->entries[i];
        double area = (entry_misfit(loss, entry - 1) - entry_misfit(loss, entry)) *
                      (entry[1].length - entry->length);
        if (area < least)
            weakest = i, least = area;
    }
    slide(kept, weakest + 1, weakest);
}
