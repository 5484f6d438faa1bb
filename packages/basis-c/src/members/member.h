/* A model's scores are the sum of its members'. Each kind of member is one file of operations. */
#ifndef BASIS_MEMBERS_MEMBER_H
#define BASIS_MEMBERS_MEMBER_H

#include "maps/coordinates.h"
#include "maps/effects.h"
#include "maps/thresholds.h"
#include "maps/window.h"
#include "members/horizon.h"
#include "solvers/readout.h"

typedef struct member member;

/* What users call each kind. Payloads store shares in this order. */
typedef enum { ROLE_EFFECTS, ROLE_INTERACTIONS, ROLE_THRESHOLDS, MEMBER_ROLES } member_role;

/* Rows are the caller's, from `first` on. Results span the member's own outputs. */
typedef struct member_kind {
    /* The number of features, and the operations that a row's scores cost. */
    size_t (*width)(const member *part);
    double (*row_flops)(const member *part);
    void (*add_scores)(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores);
    /* Row i·outputs + r of `slopes` is for output r of row i, and has an entry per column of X. */
    void (*add_slopes)(job *work, const member *part, const dataset *rows, size_t first,
                       dense slopes);
    /* Scores are features × coefficients + intercepts. The last two are added to zeros, and to the
     * other members' intercepts. */
    void (*features)(job *work, const member *part, const dataset *rows, size_t first, dense out);
    void (*coefficients)(job *work, const member *part, dense slopes, double *intercepts);
    /* Multiplies each output's scores by a factor. */
    void (*scale)(job *work, member *part, const double *factors);
    /* Row i·columns + c of `contributions` is column c's part of the difference between the scores
     * of row i and those of the one row of `typical`: its Shapley value (shapley.h). */
    void (*add_contributions)(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions);
    member_role role;
} member_kind;

extern const member_kind MAP_MEMBER, PATCH_MEMBER, EFFECTS_MEMBER, THRESHOLDS_MEMBER;

/* Only what its kind uses is filled. */
struct member {
    const member_kind *kind;
    size_t first_output, outputs;
    horizon valid;
    coordinates axes; /* without them, a map sees the schema's inputs */
    feature_map *map;
    readout layer;
    window within; /* of a patch */
    effect_sum terms;
    thresholds grids;
};

/* Patches follow the kernel whose coordinates and metric they share. */
enum { MAX_PATCHES = 64 };

static inline bool member_is_kernel(const member *part) {
    return part->kind == &MAP_MEMBER && part->map && part->map->kind->has_landmarks;
}

void member_free(member *part);
/* The rows as the member's map or grids see them. */
dataset member_view(const member *part, const dataset *rows);

#endif
