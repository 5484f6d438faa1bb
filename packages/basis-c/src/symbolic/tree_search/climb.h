/* The two kinds of local search, and the archives that they fill. */
#ifndef BASIS_TREE_SEARCH_CLIMB_H
#define BASIS_TREE_SEARCH_CLIMB_H

#include "symbolic/tree_search/moves.h"

enum { CLIMBERS = 8, ARCHIVE_SIZE = 64 };

/* Expressions by rising length and falling loss. */
typedef struct archive {
    int count;
    expression entries[ARCHIVE_SIZE + 1];
    bool proposed[ARCHIVE_SIZE + 1];
} archive;

/* The least misfit among entries that are no longer. */
double archive_misfit(const archive *kept, sym_loss loss, double length);
const expression *archive_best(const archive *kept, const fitness *rule);
void archive_add(archive *kept, sym_loss loss, const expression *s);

static inline const expression *draw_entry(evaluator *ev, const archive *kept) {
    return &kept->entries[draw_below(ev, kept->count)];
}

/* What all tasks of a generation share, and only read. */
typedef struct shared_state {
    fitness scouts[SCOUT_VIEWS], main;
    archive scouted[SCOUT_VIEWS], found;
} shared_state;

/* One task's state between generations, and its finds. */
typedef struct climber {
    expression current;
    int max_nodes, idle_steps;
    length_price price;
    double scout_credit, walk_credit; /* work left; negative after an overrun */
    uint64_t seed;
    size_t view;       /* its scout sample */
    size_t next_start; /* counts the starts of all climbers that have that view */
    archive scouted, found;
} climber;

/* Within the limits on size and operators, and with constants for at most half the rows: with more,
 * a fit shows nothing. */
bool is_eligible(const fitness *rule, const expression *s);
/* Whether its misfit is below the slack plus that of every entry that is no longer. */
bool beats_archives(const archive *shared, const archive *own, sym_loss loss, const expression *s,
                    double slack);
/* Keeps an expression fitted on the main sample, if it is eligible, regular and a gain. */
void offer_find(evaluator *ev, const shared_state *shared, climber *own, const expression *s);

/* Hunts for an exact law: short greedy climbs from fresh starts, on the scout sample. */
void climb_scout(evaluator *ev, const shared_state *shared, climber *own);
/* Improves the accuracy for a given size: an annealed walk on the main sample. */
void climb_walk(evaluator *ev, const shared_state *shared, climber *own);

#endif
