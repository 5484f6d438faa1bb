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

#endif
