/* What scouts and walks keep of their finds. */
#include "symbolic/tree_search/climb.h"

static int count_constants(const expression *s) {
    int count = 0;
    for (int i = 1; i < s->count; i++)
        count += s->parts[i].loose ||
                 (s->parts[i].kind == PART_TERM && expression_pivot(s, s->parts[i].parent) != i);
    return count;
}

bool is_eligible(const fitness *rule, const expression *s) {
    return !s->barred && s->nodes <= rule->max_nodes && isfinite(s->loss + s->length) &&
           2 * count_constants(s) <= rule->rows->rows + 1;
}

bool beats_archives(const archive *shared, const archive *own, sym_loss loss, const expression *s,
                    double slack) {
    return misfit(loss, s->loss) < slack + fmin(archive_misfit(shared, loss, s->length),
                                                archive_misfit(own, loss, s->length));
}

void offer_find(evaluator *ev, const shared_state *shared, climber *own, const expression *s) {
    const sample *rows = shared->main.rows;
    if (is_eligible(&shared->main, s) &&
        beats_archives(&shared->found, &own->found, rows->loss, s, 0) && is_regular(ev, rows, s))
        archive_add(&own->found, rows->loss, s);
}
