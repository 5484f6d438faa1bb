#include "symbolic/family_search/span.h"

#include "base/memory.h"
#include "kernels/kernels.h"

/* The squared share of a term that must lie outside the basis for it to add anything. */
static const double NOVEL = 1e-11;

/* Puts the part of the values that lies outside the basis in the basis's next place, and returns
 * its squared length, or 0. */
static double project_out(const term_span *terms, const double *values) {
    const kernels *ops = kernels_f64();
    const double *roots = terms->roots;
    size_t rows = terms->block.rows;
    double *rest = terms->basis + terms->rank * GUIDE_ROWS, origin = values[0];
    for (size_t i = 0; i < rows; i++)
        rest[i] = (values[i] - origin) * roots[i];
    double whole = ops->dot(rest, rest, rows);
    for (const double *unit = terms->basis; unit < rest; unit += GUIDE_ROWS)
        ops->add_scaled(rest, -ops->dot(unit, rest, rows), unit, rows);
    double square = ops->dot(rest, rest, rows);
    return square > NOVEL * whole ? square : 0;
}

/* Takes the vector in the basis's next place, of that length, into the basis. */
static void extend_basis(term_span *terms, double length) {
    const kernels *ops = kernels_f64();
    size_t rows = terms->block.rows;
    double *unit = terms->basis + terms->rank++ * GUIDE_ROWS, factor = 1 / length;
    for (size_t i = 0; i < rows; i++)
        unit[i] *= factor;
    ops->add_scaled(terms->residual, -ops->dot(unit, terms->residual, rows), unit, rows);
}

bool span_open(job *work, const guide *from, term_span *terms) {
    *terms = (term_span){
        guide_block(work, from), from->sample.roots,
        .basis = scratch_uninitialised(work, from->terms + 2, GUIDE_ROWS, sizeof(double)),
        .residual = scratch_uninitialised(work, 1, GUIDE_ROWS, sizeof(double))};
    if (!job_ok(work))
        return false;
    for (size_t i = 0; i < terms->block.rows; i++) {
        terms->basis[i] = terms->roots[i];
        terms->residual[i] = terms->roots[i] * from->sample.targets[i];
    }
    extend_basis(terms, 1);
    return true;
}

double span_gain(const term_span *terms, const double *values) {
    double square = project_out(terms, values);
    double overlap = kernels_f64()->dot(terms->residual, terms->basis + terms->rank * GUIDE_ROWS,
                                        terms->block.rows);
    return square > 0 ? overlap * overlap / square : 0;
}

double span_take(term_span *terms, const family_term *term, size_t position) {
    double *values = family_column(&terms->block, position);
    fast_term_values(term, &terms->block, values);
    double length = sqrt(project_out(terms, values));
    if (length > 0)
        extend_basis(terms, length);
    return length;
}
