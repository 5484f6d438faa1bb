/* A sum of small networks of one shape. Each warped coordinate z gives the features z and a few
 * waves cos(ω·z + φ), on which two layers of units stand. A unit is (t ± √(t² + 1))/2 of its
 * weighted sum t: a smooth ramp, convex in the even units and concave in the odd ones. Both kinds
 * rise, so positive weights keep a network monotone and still let it bend either way. */
#ifndef BASIS_MEMBERS_NETWORK_MEMBER_H
#define BASIS_MEMBERS_NETWORK_MEMBER_H

#include "maps/coordinates.h"
#include "maps/metric.h"
#include "members/member.h"

enum { NETWORK_LAYERS = 3, MAX_WAVES = 16 };

typedef struct network_layer {
    dense weights; /* a row per input, and a last one for the biases */
    double step;   /* of which all the weights are whole multiples */
} network_layer;

typedef struct network {
    double *waves; /* ω and φ for each wave */
    network_layer layers[NETWORK_LAYERS];
} network;

typedef struct network_state {
    coordinates axes;
    column_warp *warps;
    uint8_t
        *wave_counts; /* per coordinate; the features are every z, and then the waves in order */
    size_t waves, units, count;
    network *networks;
    double *gains; /* per output: a factor on the whole sum */
} network_state;

extern const member_kind NETWORK_MEMBER;

/* Makes zeroed networks, with gains of 1, for a state that has its coordinates and sizes. */
void networks_allocate(job *work, network_state *state, size_t outputs);

static inline double unit_sign(size_t unit) {
    return unit % 2 ? -1 : 1;
}

static inline size_t network_features(const network_state *state) {
    return state->axes.encoder.width + state->waves;
}

/* Computes the waves from the z. `features` is by feature, with `rows` values for each. */
void network_waves(job *work, const network_state *state, const network *net, double *features,
                   size_t rows);

/* The units of a layer, or the scores of the last, for as many rows as `out` has. */
void network_apply(const network *net, size_t layer, strided inputs, dense out);

/* Zeroed, with rows that share no cache sets. */
static inline dense layer_matrix(double *(*allocate)(job *, size_t, size_t), job *work, size_t rows,
                                 size_t cols) {
    size_t step = (divide_up(cols, 8) | 1) * 8;
    return (dense){allocate(work, rows, step), rows, cols, step};
}

/* member_kind's add_contributions. */
void networks_add_contributions(job *work, const member *part, const dataset *rows, size_t first,
                                const dataset *typical, dense contributions);

#endif
