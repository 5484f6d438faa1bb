/* Cuts the space of a kernel's coordinates into overlapping windows with similar numbers of rows.
 */
#ifndef BASIS_LEARNERS_KERNEL_WINDOWS_H
#define BASIS_LEARNERS_KERNEL_WINDOWS_H

#include "maps/metric.h"
#include "maps/window.h"

/* The rows' inputs are the coordinates, and their order is random. Returns the number of windows,
 * which is below `wanted` only if the rows cannot be cut further. */
size_t cut_windows(job *work, const dataset *rows, const input_metric *metric, size_t wanted,
                   window *windows);

#endif
