/* Defines the table named KERNEL_TABLE for the instruction set that the including file describes.
 * KERNEL_TARGET, if defined, lists the compiler features that it needs, so that every source file
 * builds with the same flags. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/build.h"
#include "base/sizes.h"
#include "kernels/kernels.h"

#define PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define PRAGMA(...) PRAGMA_TEXT(__VA_ARGS__)

#if defined(KERNEL_TARGET) && defined(__clang__)
PRAGMA(clang attribute push(__attribute__((target(KERNEL_TARGET))), apply_to = function))
#elif defined(KERNEL_TARGET)
PRAGMA(GCC target(KERNEL_TARGET))
#endif

#include "kernels/vector.h"

#include "kernels/curves.h"
#include "kernels/gains.h"
#include "kernels/network.h"
#include "kernels/tiles.h"

#include "kernels/scoring.h"
#include "kernels/symmetric.h"

#include "kernels/leave_one_out.h"

#if defined(KERNEL_TARGET) && defined(__clang__)
PRAGMA(clang attribute pop)
#endif

const kernels KERNEL_TABLE = {
    .real_size = sizeof(real),
    .lanes = LANES,
    .panel = PANEL,
#ifdef BASIS_FORMULAS_ONLY
/* The symbolic module of WebAssembly calls only these. A linker cannot drop a table's entries. */
#if REAL_BITS == 64
    .apply = apply,
    .dot_rows = dot_rows,
    .dot = dot,
    .add_scaled = add_scaled,
#endif
#elif REAL_BITS == 64
    .compare = compare,
    .apply = apply,
    .sum_rows = UNLESS_SCORING(sum_rows),
    .centre_rows = UNLESS_SCORING(centre_rows),
    .multiply_panels = UNLESS_SCORING(multiply_panels),
    .leave_one_out = UNLESS_SCORING(leave_one_out),
    .pack_rows = pack_rows,
    .multiply = multiply,
    .update_panel = UNLESS_SCORING(update_panel),
    .dot_rows = dot_rows,
    .dot = dot,
    .add_scaled = add_scaled,
    .rotate_rows = UNLESS_SCORING(rotate_rows),
    .find_boxes = find_boxes,
    .find_leaves = find_leaves,
    .add_cells = add_cells,
    .apply_ramps = apply_ramps,
    .apply_layer = apply_layer,
    .apply_asinh = apply_asinh,
#elif !SCORING_ONLY
    .compare = compare,
    .apply = apply,
    .sum_rows = sum_rows,
    .centre_rows = centre_rows,
    .multiply_panels = multiply_panels,
    .leave_one_out = leave_one_out,
    .add_gains = add_gains,
    .sum_above = sum_above,
    .product = product,
    .waves = waves,
    .squareplus = squareplus,
    .adam = adam,
#endif
};
