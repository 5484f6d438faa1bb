/* The two kinds of local search, and the archives that they fill. */
#ifndef BASIS_TREE_SEARCH_CLIMB_H
#define BASIS_TREE_SEARCH_CLIMB_H

#include "symbolic/tree_search/moves.h"

enum { CLIMBERS = 8, ARCHIVE_SIZE = 64 };

/* Sketches by rising complexity and falling loss. */
typedef struct archive {
    int count;
    sketch entries[ARCHIVE_SIZE + 1];
    bool proposed[ARCHIVE_SIZE + 1];
} archive;

/* The least misfit among entries that are no more complex. */
double archive_misfit(const archive *kept, sample_loss loss, double complexity);
void archive_add(archive *kept, sample_loss loss, const sketch *s);

/* What all tasks of a generation share, and only read. */
typedef struct terrain {
    arena scout, main;
    archive scouted, found;
} terrain;

/* One task's state between generations, and its finds. */
typedef struct climber {
    sketch current;
    int max_nodes, idle_steps;
    tariff price;
    double credit[2]; /* work left for scouting and for walking; negative after an overrun */
    uint64_t seed;
    size_t next_start; /* counts the starts of all climbers, in steps of CLIMBERS */
    archive scouted, found;
} climber;

/* Hunts for an exact law: short greedy climbs from fresh starts, on the scout sample. */
void climb_scout(lab *l, const terrain *shared, climber *own);
/* Improves the accuracy for a given size: an annealed walk on the main sample. */
void climb_walk(lab *l, const terrain *shared, climber *own);

#endif
