/* A feature map: units that each compare an input with their weights or landmark and apply a curve.
 *
 * *Raw* features are the units' values, then RVFL's direct links. They are the map's features,
 * except that Nyström's are raw features times a whitening matrix (whitening.h). Everything that
 * passes over rows uses raw features, and folds the whitening into its small matrices.
 */
#ifndef BASIS_MAPS_MAP_H
#define BASIS_MAPS_MAP_H

#include "base/random.h"
#include "linalg/panels.h"
#include "maps/metric.h"
#include "params/params.h"

/* What a unit computes: curve(gain, compare(input, unit)). */
typedef struct unit_shape {
    comparison compare;
    curve curve;
    double gain;
} unit_shape;

unit_shape kernel_shape(map_kernel kernel, double gamma);

/* The jitter of a derived whitening, unless tuning needs more. */
#define LEAST_JITTER 1e-8

typedef struct feature_map feature_map;

/* Each kind of map is one file that fills this in. */
typedef struct map_kind {
    /* The units are points that a kernel compares inputs with. Such a map keeps its metric, is
     * whitened, and may have fewer units than were asked for. */
    bool has_landmarks;
    bool has_links; /* the inputs are features too */
    unit_shape (*shape)(const settings *set, size_t units);
    /* Fills the table. map_draw describes the arguments. */
    void (*draw)(job *work, const settings *set, const input_metric *metric, const dataset *rows,
                 random_stream *stream, feature_map *map);
} map_kind;

extern const map_kind ELM_MAP, RVFL_MAP, FOURIER_MAP, NYSTROM_MAP;

/* The method must be resolved. */
const map_kind *map_kind_of(const settings *set);

struct feature_map {
    atomic_size_t references; /* the models of a stream share one map */

    const map_kind *kind;
    size_t inputs, units, width;
    size_t depth; /* the inputs after the metric */
    unit_shape shape;

    input_metric metric; /* only Nyström keeps one; the others fold it into their weights */
    dense table;         /* per unit: its landmark, or its weights and then its bias */
    dense whitening;     /* Nyström: units × units, unless it is left to be derived */
    map_kernel kernel;   /* Nyström: what `shape` was made from */
    double gamma;
    double landmark_step; /* 0, or blended landmarks are whole multiples of this */
    double jitter;        /* Nyström: what a derived whitening adds to the kernel's diagonal */
    double *link_gains;   /* RVFL with a metric: the scale at which each direct link is penalised */
    panels packed;        /* the table, for the kernels */
};

/* A map with a zeroed table. Fill that, and the whitening if it is stored, then call map_pack. */
feature_map *map_new(job *work, const settings *set, size_t inputs, size_t units,
                     const input_metric *metric);
/* The same for tanh units whose weights are learnt, and which keep their metric. */
feature_map *network_map_new(job *work, size_t inputs, size_t units, const input_metric *metric);
void map_pack(job *work, feature_map *map);
/* These two are for a Nyström map that stores no whitening. */
feature_map *map_new_like(job *work, const feature_map *map, size_t units);
feature_map *map_copy(job *work, const feature_map *map);
feature_map *map_retain(feature_map *map);
void map_release(feature_map *map);

/* The table for the kernels of either precision, for inputs from which `origin` is subtracted. */
void map_pack_into(job *work, const feature_map *map, const double *origin, panels packed);

/* A tile of rows on its way through the map, in scratch memory. */
typedef struct feature_tile {
    dense inputs; /* after the metric */
    dense raw;    /* padded with finite values */
} feature_tile;

/* The row step of raw features, and of coefficients that multiply them. */
size_t map_step(const feature_map *map);
/* The rows in a full tile. */
size_t map_tile_rows(const feature_map *map);
/* The operations that raw features cost per row. */
double map_row_flops(const feature_map *map);

feature_tile tile_new(job *work, const feature_map *map, size_t rows);
/* Reads and expands `count` rows, no more than the tile was made for. */
bool tile_fill(job *work, const feature_map *map, const dataset *rows, size_t first, size_t count,
               feature_tile *tile);
/* Writes one curve of each unit's comparison into rows of map_step(). */
bool map_apply_units(job *work, const feature_map *map, curve kind, double gain, dense inputs,
                     dense out);
bool map_reject_overflow(job *work);

#endif
