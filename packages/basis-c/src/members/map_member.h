/* A feature map and its readout as a member: a kernel, a patch of one, or a layer of units. */
#ifndef BASIS_MEMBERS_MAP_MEMBER_H
#define BASIS_MEMBERS_MAP_MEMBER_H

#include "maps/coordinates.h"
#include "maps/window.h"
#include "members/member.h"
#include "solvers/readout.h"

typedef struct map_state {
    coordinates axes; /* without them, the map sees the schema's inputs */
    feature_map *map;
    readout layer;
    window within; /* of a patch; it has no ramps otherwise */
} map_state;

/* These three differ in their sections of a file. A model of one map has its own sections, and uses
 * KERNEL_MEMBER whatever that map is. */
extern const member_kind KERNEL_MEMBER, PATCH_MEMBER, TANH_MEMBER;

/* Patches follow the kernel whose coordinates and metric they share. */
enum { MAX_PATCHES = 64 };

/* NULL if the member is of another kind. */
static inline map_state *map_state_of(const member *part) {
    bool is_map =
        part->kind == &KERNEL_MEMBER || part->kind == &PATCH_MEMBER || part->kind == &TANH_MEMBER;
    return is_map ? part->state : NULL;
}

void map_state_clear(void *state);

/* Gets the raw features of the rows that follow the first `done`, and may change them. */
typedef void (*feature_visitor)(job *work, void *context, size_t done, dense raw);
/* Passes over `count` rows from `first` on, at most map_tile_rows() at a time. */
void map_visit_features(job *work, const map_state *state, const dataset *rows, size_t first,
                        size_t count, feature_visitor visit, void *context);

/* The rows as the map sees them. */
static inline dataset map_view(const map_state *own, const dataset *rows) {
    return own->axes.each ? coordinates_view(&own->axes, rows) : *rows;
}

#endif
